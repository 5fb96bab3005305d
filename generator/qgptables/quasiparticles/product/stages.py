"""One stage per setup, which trains all of its seeds."""

from functools import partial

import torch
from torch import Tensor

from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.product.results import fit_from
from qgptables.pipeline.stage import Job, Stage
from qgptables.quasiparticles.data.comparisons import LATTICE_REFERENCES, lattice_points
from qgptables.quasiparticles.physics import dqpm, network, plasma
from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.product.settings import (
    PLAIN,
    QuasiparticleSettings,
    Setup,
    Surrogate,
    Training,
)
from qgptables.quasiparticles.training import stand_ins
from qgptables.quasiparticles.training.loss import Loss
from qgptables.store.result import Result, Results

SURROGATE = "quasiparticles_surrogate"


def stages(settings: QuasiparticleSettings) -> list[Stage]:
    surrogates = []
    if settings.training.integrals == "surrogate":
        surrogates = [
            Stage(
                SURROGATE,
                1,
                settings.surrogate.model_dump(),
                partial(_train_surrogate, settings.surrogate),
            )
        ]
    return surrogates + [
        Stage(
            _name(name),
            1,
            settings.training.model_dump() | setup.model_dump(),
            partial(_train, settings.training, setup),
            [stage.name for stage in surrogates],
            LATTICE_REFERENCES,
        )
        for name, setup in settings.setups.items()
    ]


def ensemble_from(results: Results, setup: str) -> Ensemble:
    if setup == PLAIN:
        return Ensemble(
            partial(_plain_partons, fit_from(results).central), best=0, data_end_gev=dqpm.T_MAX_GEV
        )
    result = results[_name(setup)]
    partons = partial(
        network.partons, weights_of(result), mass_shift_gev=result.info["mass_shift_gev"]
    )
    losses = result.info["losses"]
    return Ensemble(partons, losses.index(min(losses)), result.info["data_end_gev"])


def weights_of(result: Result) -> network.Weights:
    return {name: torch.tensor(array) for name, array in result.arrays.items()}


def _name(setup: str) -> str:
    return f"quasiparticles_setup_{setup}"


def _plain_partons(curves: Curves, t_gev: Tensor) -> dqpm.Partons:
    g2 = dqpm.coupling(torch.tensor(curves("entropy", t_gev.numpy())))
    return dqpm.partons(g2.sqrt()[None], dqpm.MASS_SHIFT_GEV / t_gev)


def _train_surrogate(settings: Surrogate, job: Job) -> Result:
    weights = stand_ins.train_surrogate(steps=settings.steps, seed=settings.seed, report=job.report)
    return Result({name: weight.numpy() for name, weight in weights.items()})


def _train(training: Training, setup: Setup, job: Job) -> Result:
    data, free = lattice_points(job.files), setup.outputs == "all"
    loss = Loss(
        data,
        setup.data_weights,
        regulariser=setup.regulariser * free,
        mass_shift_gev=setup.mass_shift,
    )
    integrals = (
        stand_ins.surrogate(weights_of(job.results[SURROGATE]))
        if job.results
        else stand_ins.tabulated()
    )
    start = network.initial_weights(
        1, 6 if free else 1, range(training.first_seed, training.first_seed + training.seeds)
    )
    weights = network.adam(
        start, partial(loss, integrals=integrals), steps=training.steps, report=job.report
    )
    info = {
        "losses": loss(weights, plasma.closed_form).tolist(),
        "mass_shift_gev": setup.mass_shift,
        "data_end_gev": min(
            float(data[name].t_gev[-1]) for name, weight in setup.data_weights.items() if weight
        ),
    }
    return Result({name: weight.numpy() for name, weight in weights.items()}, info)
