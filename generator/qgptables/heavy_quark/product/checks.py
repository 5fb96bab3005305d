"""Whether the emulators, the sampler and the fits can be believed."""

from collections.abc import Iterator

import numpy as np

from qgptables.core.arrays import Array, rms
from qgptables.heavy_quark.forward.observables import VARIANTS
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT, PAPER_MOCK, Potential
from qgptables.heavy_quark.inference.posterior import Posterior
from qgptables.heavy_quark.product.bands import COMPARISON_T_GEV, PotentialDraws, median
from qgptables.heavy_quark.product.data_checks import data_checks
from qgptables.heavy_quark.product.results import (
    closure_from,
    emulator_from,
    posterior_from,
    solved_from,
    subjects_in,
)
from qgptables.heavy_quark.product.settings import JOINT, PAPER
from qgptables.pipeline.product import Built
from qgptables.store.contents.checks import Check, Evidence, judge
from qgptables.store.result import Results

_MOST_EMULATOR_ERROR = 0.01  # half of the smallest experimental error
_MOST_R_HAT = 1.01
_LEAST_EFFECTIVE_SIZE = 1000
_MOST_SIGMAS_FROM_IMPORTANCE = 0.1
_ONE_SIGMA_RANKS = (0.16, 0.84)
_ALLOWED_COVERAGE = (0.63, 0.74)
_MOST_CHI2_PER_POINT = 1
_MOST_DISTANCE_FROM_PAPER = 0.35
_COMPARISON_RADII_FM = np.linspace(0.2, 1, 17)


def checks(built: Built) -> Iterator[Check]:
    results = built.results
    for system in built.settings.emulated_systems:
        yield from _emulator_error(results, system)
    for fit in subjects_in(results, "fit"):
        yield from _convergence(fit, posterior_from(results, fit))
    yield _coverage(closure_from(results).ranks)
    yield from data_checks(built)
    yield from _goodness_of_fit(JOINT, posterior_from(results, JOINT))
    yield _distance(
        f"{PAPER}: median V_I against the paper's best fit",
        PotentialDraws.of_fit(results, PAPER),
        PAPER_BEST_FIT,
        "fitted",
    )
    yield _distance(
        "the paper's closure test: median V_I against the truth",
        PotentialDraws.of_paper_mock(results),
        PAPER_MOCK,
        "identity",
    )


def emulated_and_true(results: Results, system: str) -> tuple[Array, Array]:
    """Return R_AA of the held-out potentials: by the emulator, and by the Schroedinger equation.

    Each is (potential, part, state, node).
    """
    held_out = solved_from(results, system, "held_out")
    emulated = emulator_from(results, system)(held_out.scaled)
    return emulated.joined(), held_out.raa.joined()


def _emulator_error(results: Results, system: str) -> Iterator[Check]:
    errors = np.subtract(*emulated_and_true(results, system))
    parts = np.split(errors, [len(VARIANTS)], axis=1)
    for subject, part in zip(("R_AA", "regenerated R_AA"), parts, strict=True):
        name = f"{system}: rms error of the CNN's {subject} on held-out potentials"
        yield judge(name, "validation", "identity", rms(part), _MOST_EMULATOR_ERROR)


def _convergence(fit: str, posterior: Posterior) -> Iterator[Check]:
    """R-hat is the rank-normalised split one, and the sample size that of the bulk."""
    from arviz_stats.base.array import array_stats  # here, so that no other command waits for it

    free = [draws for draws in posterior.extras.values() if np.ptp(draws)]
    everything = np.dstack([posterior.draws, *free])
    r_hat = array_stats.rhat(everything, chain_axis=0, draw_axis=1, method="rank")
    yield judge(f"{fit}: largest R-hat", "validation", "identity", r_hat.max(), _MOST_R_HAT)

    sizes = array_stats.ess(everything, chain_axis=0, draw_axis=1, method="bulk")
    name = f"{fit}: least effective sample size"
    yield judge(
        name, "validation", "identity", sizes.min(), None, lower_limit=_LEAST_EFFECTIVE_SIZE
    )

    draws = posterior.pooled_draws
    sigmas = np.abs(draws.mean(axis=0) - posterior.importance_means) / draws.std(axis=0)
    name = f"{fit}: means against importance sampling, largest distance in sigma"
    yield judge(name, "validation", "identity", sigmas.max(), _MOST_SIGMAS_FROM_IMPORTANCE)


def _coverage(ranks: Array) -> Check:
    low, high = _ONE_SIGMA_RANKS
    covered = float(np.mean((ranks > low) & (ranks < high)))
    least, most = _ALLOWED_COVERAGE
    name = "closure: how often 68% intervals hold the truth"
    return judge(name, "validation", "identity", covered, most, lower_limit=least)


def _goodness_of_fit(fit: str, posterior: Posterior) -> Iterator[Check]:
    name = f"{fit}: chi-squared per point at the best fit"
    yield judge(name, "finding", "fitted", posterior.chi2_per_point, _MOST_CHI2_PER_POINT)
    for data in posterior.sets:
        name = f"{fit}: chi-squared per point of {data.system}, {data.name}"
        yield judge(name, "finding", "fitted", data.chi2 / data.points, _MOST_CHI2_PER_POINT)


def _distance(
    subject: str, draws: PotentialDraws, reference: Potential, evidence: Evidence
) -> Check:
    r_fm = _COMPARISON_RADII_FM
    found = median(draws.bands(COMPARISON_T_GEV, r_fm).imaginary)
    _, expected = reference(COMPARISON_T_GEV, r_fm)
    where = f"{COMPARISON_T_GEV:g} GeV and {r_fm[0]:g} to {r_fm[-1]:g} fm"
    name = f"{subject}, largest relative distance at {where}"
    return judge(
        name, "finding", evidence, np.abs(found / expected - 1).max(), _MOST_DISTANCE_FROM_PAPER
    )
