"""The stages that use measured R_AA: the posteriors, the closure tests and the posterior's own R_AA."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark import catalogue, diagnostics, sampling
from qgptables.heavy_quark.collisions import SYSTEMS
from qgptables.heavy_quark.forward_stages import dipoles_from, emulator_from, held_out, name
from qgptables.heavy_quark.likelihood import Likelihood
from qgptables.heavy_quark.measurements import DataSet
from qgptables.heavy_quark.potential import PAPER_MOCK, PARAMETERS, Potential
from qgptables.heavy_quark.settings import HeavyQuarkSettings
from qgptables.heavy_quark.suppression import raa
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.references import Reference
from qgptables.store.result import Result, Results

CLOSURE, PREDICTIVE = "hq_closure", "hq_predictive"


def stages(settings: HeavyQuarkSettings) -> list[Stage]:
    published = catalogue.RAA if settings.data.published else ()
    common = settings.model_dump(include={"prior", "data", "sampling"})
    inputs = [
        name(step, system) for system in SYSTEMS for step in ("dipoles", "design", "emulator")
    ]
    fits = [
        Stage(name("fit", fit), 2, common, partial(_fit, settings, fit), inputs, published)
        for fit in settings.fits
    ]
    closure = {
        "data": common["data"],
        "steps": settings.closure_steps,
        "seed": settings.sampling.seed,
    }
    return [
        *fits,
        Stage(CLOSURE, 2, closure, partial(_closure, settings), inputs, published),
        Stage(
            PREDICTIVE,
            1,
            {"draws": settings.predictive_draws},
            partial(_predictive, settings.predictive_draws),
            [*inputs, fits[0].name],
        ),
    ]


def fit_from(results: Results, fit: str) -> Result:
    return results[name("fit", fit)]


def draws_from(results: Results, fit: str) -> Array:
    """Return the draws of all chains together, (n, 6)."""
    return fit_from(results, fit).arrays["draws"].reshape(-1, len(PARAMETERS))


def chi2_per_point(fit: Result) -> float:
    return fit.info["chi2"] / sum(data["points"] for data in fit.info["sets"])


def data_sets(settings: HeavyQuarkSettings, files: Mapping[Reference, Path]) -> list[DataSet]:
    return [*(catalogue.read_raa(files) if settings.data.published else ()), *settings.data.sets]


def _likelihood(settings: HeavyQuarkSettings, fit: str, job: Job) -> Likelihood:
    sets = [
        data for data in data_sets(settings, job.files) if fit not in SYSTEMS or data.system == fit
    ]
    return Likelihood(
        sets,
        {system: emulator_from(job.results, system) for system in SYSTEMS},
        paper=fit == "paper",
    )


def _exact_bins(likelihood: Likelihood, results: Results, potential: Potential) -> Tensor:
    outputs = {system: raa(potential, dipoles_from(results, system)).ravel() for system in SYSTEMS}
    return likelihood.binned(
        {system: torch.tensor(values, dtype=torch.float32) for system, values in outputs.items()}
    )


def _fit(settings: HeavyQuarkSettings, fit: str, job: Job) -> Result:
    likelihood, design, prior = (
        _likelihood(settings, fit, job),
        settings.design.ranges.bounds(),
        settings.prior.bounds(),
    )
    low, high = torch.tensor(
        2 * (prior - design[0]) / (design[1] - design[0]) - 1, dtype=torch.float32
    )

    def in_prior(unit: Tensor) -> Tensor:
        return likelihood(low + unit * (high - low))

    def parameters(unit: Tensor | Array) -> Array:
        return prior[0] + np.asarray(unit, dtype=float) * (prior[1] - prior[0])

    options = settings.sampling.model_dump(exclude={"method"})
    sampler = (
        sampling.paper_sgld if settings.sampling.method == "sgld" else sampling.metropolis_langevin
    )
    draws = sampler(in_prior, report=job.report, **options)
    best = parameters(sampling.most_likely(in_prior, draws))
    means, size = diagnostics.importance_means(
        in_prior, count=min(5 * settings.sampling.steps, 50_000), seed=settings.sampling.seed
    )
    # The best fit's chi-squared comes from the Schroedinger equation, so that it owes nothing to the emulator.
    chi2, by_set = likelihood.chi2(_exact_bins(likelihood, job.results, Potential(*best)))
    sets = [
        {
            **d.model_dump(include={"name", "system", "state"}),
            "points": len(d.raa),
            "covers": d.covers(),
            "chi2": c,
        }
        for d, c in zip(likelihood.sets, by_set, strict=True)
    ]
    arrays = {
        "draws": parameters(draws.points),
        "log_likelihood": draws.log_likelihood.numpy(),
        "map": best,
    }
    return Result(
        arrays | {"importance_means": parameters(means)},
        {"chi2": chi2, "sets": sets, "importance_size": size},
    )


def _closure(settings: HeavyQuarkSettings, job: Job) -> Result:
    """Fit noisy mock data of each held-out potential as `joint` does, and the paper's noiseless mock as `paper` does.

    The prior is the whole design here, since the held-out potentials were drawn from that.
    """
    joint, paper = (_likelihood(settings, fit, job) for fit in ("joint", "paper"))
    tests = {system: held_out(job.results, system) for system in SYSTEMS}
    exact = joint.binned({system: torch.tensor(values) for system, (_, values) in tests.items()})
    mock = joint.mock(exact, np.random.default_rng(settings.sampling.seed))
    steps = settings.closure_steps
    sample = partial(
        sampling.metropolis_langevin,
        steps=steps,
        draws=min(steps // 2, 500),
        seed=settings.sampling.seed,
        report=job.report,
    )
    draws = sample(lambda unit: joint(2 * unit - 1, mock), chains=len(mock), one_posterior=False)
    truth = next(iter(tests.values()))[0]
    ranks = (2 * draws.points.numpy() - 1 < truth[:, None]).mean(axis=1)

    noiseless = _exact_bins(paper, job.results, PAPER_MOCK)
    unit = (
        sample(lambda unit: paper(2 * unit - 1, noiseless), chains=8)
        .points.flatten(0, 1)[::4]
        .double()
        .numpy()
    )
    low, high = settings.design.ranges.bounds()
    return Result({"ranks": ranks, "paper_draws": low + unit * (high - low)})


def _predictive(count: int, job: Job) -> Result:
    draws = draws_from(job.results, "joint")
    chosen = draws[np.linspace(0, len(draws) - 1, count).astype(int)]
    few = [dipoles_from(job.results, system) for system in SYSTEMS]
    return Result(
        {
            "raa": np.array(
                [[raa(Potential(*theta), d)[0] for d in few] for theta in job.track(chosen)],
                dtype=np.float32,
            )
        }
    )
