"""How the joint fit moves with the assumptions that it does not vary. It needs the references.

Each variant is fitted on the shipped emulators, corrected by its ratio to them at the posterior's
mean, which the Schroedinger equation gives. That is repeated, so that the two agree.
"""

from dataclasses import replace

import numpy as np
import torch
from timing import shipped

from qgptables.heavy_quark.data import catalogue, comparisons
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.suppression import ForwardModel
from qgptables.heavy_quark.inference import sampling
from qgptables.heavy_quark.inference.fitting import best_point, space_of, target_of
from qgptables.heavy_quark.inference.likelihood import Likelihood, SystemModel
from qgptables.heavy_quark.inference.spec import Ascent
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.assembly import HEAVY_QUARK
from qgptables.heavy_quark.product.stages.forward import forward_stages
from qgptables.pipeline.stage import Job
from qgptables.store.recipe_file import default_section, merged
from qgptables.store.references import References

ROUNDS = 3
RUN = sampling.Run(chains=16, steps=1500, draws=100, seed=0)
ASCENT = Ascent(starts=8, steps=100, learning_rate=0.01, solved=40)
T_GEV = 0.3
R_FM = 0.3
VISCOUS_HEATING = 1.02  # eta/s = 0.08 raises MUSIC's central temperature by 1 to 2%
VARIANTS = {
    "none": {},
    "time dilation": {"dipoles": {"timing": {"time_dilation": True}}},
    "formation at 1.5 fm": {"dipoles": {"timing": {"formation_fm": 1.5}}},
    "half the P states": {"bottomonium": {"feed_down": {"direct_nb": {"1P": 22.1, "2P": 18.84}}}},
    "viscous heating": {},
    "vacuum binding in Saha": {"bottomonium": {"regeneration": {"binding_share": 1.0}}},
    "no error of extraction": {"assumptions": {"joint": {"wilson_lines": {"extraction_steps": 0}}}},
    "four times that error": {"assumptions": {"joint": {"wilson_lines": {"extraction_steps": 2}}}},
}

torch.set_num_threads(1)
STORED = shipped()
FILES = References().paths(HEAVY_QUARK.references)


class Corrected(Likelihood):
    factor = 1

    def predict(self, point):
        return self.factor * super().predict(point)


def dipoles_of(variant, settings, name):
    stored = STORED
    if "dipoles" in VARIANTS[variant]:
        _, stage, *_ = forward_stages(settings, name)
        result = stage.compute(stage.spec, Job(stage.given(STORED), FILES, lambda _: None))
        stored = {stage.name: stage.stamp(result, STORED)}
    dipoles = results.dipoles_from(stored, name)
    heating = VISCOUS_HEATING if variant == "viscous heating" else 1
    histories = dipoles.histories._replace(t_gev=heating * dipoles.histories.t_gev)
    return replace(dipoles, histories=histories)


def summary(values):
    low, middle, high = np.quantile(values, [0.16, 0.5, 0.84])
    return f"{middle:.3g} ({low:.3g} to {high:.3g})"


for variant, changes in VARIANTS.items():
    settings = HEAVY_QUARK.settings(**merged(default_section("heavy_quark"), changes))
    models = {
        name: SystemModel(
            system=settings.systems[name],
            nodes=settings.nodes,
            forward=ForwardModel(settings.bottomonium, dipoles_of(variant, settings, name)),
            emulator=results.emulator_from(STORED, name),
        )
        for name in settings.measured_systems
    }
    likelihood = Corrected(catalogue.read_raa(FILES), models, settings.assumptions.joint)
    assumptions = settings.assumptions.joint
    lattice = comparisons.read_wilson_lines(FILES, assumptions.wilson_lines.extraction_steps)
    space = space_of(likelihood, settings.prior, assumptions, lattice)
    target = target_of(likelihood, space, likelihood.observed)
    for _ in range(ROUNDS):
        draws = sampling.metropolis_langevin(
            target, RUN, settings.sampling.tempering, report=lambda _: None
        )
        unit = draws.points.flatten(0, 1)
        mean = space.point(unit.mean(axis=0))
        typical = Potential(*space.potential_at(unit.mean(axis=0).double().numpy()))
        exact = likelihood.predict_exactly(typical, mean.ingredients)
        likelihood.factor = exact / Likelihood.predict(likelihood, mean)

    best = best_point(likelihood, space, draws, ASCENT)
    best_potential = Potential(*space.potential_at(best.double().numpy()))
    chi2, _ = likelihood.chi2(
        likelihood.predict_exactly(best_potential, space.point(best).ingredients)
    )
    parameters = space.potential_at(unit.double().numpy())
    _, imaginary = Potential(*parameters.T).hot(T_GEV, R_FM)
    print(
        f"{variant}: chi-squared {chi2:.0f}; -V_I {summary(-1000 * imaginary)} MeV; "
        f"a4 {summary(parameters[:, 4])}; "
        f"sigma_abs {summary(space.point(unit).ingredients.sigma_abs)} mb",
        flush=True,
    )
