"""Whether the emulators, the sampler and the fits can be believed."""

from collections.abc import Iterator

import numpy as np
import torch

from qgptables.core.arrays import Array
from qgptables.heavy_quark import diagnostics
from qgptables.heavy_quark.collisions import SYSTEMS
from qgptables.heavy_quark.fit_stages import CLOSURE, chi2_per_point, draws_from, fit_from
from qgptables.heavy_quark.forward_stages import emulator_from, held_out
from qgptables.heavy_quark.potential import PAPER_BEST_FIT, PAPER_MOCK
from qgptables.heavy_quark.tables import potential_quantiles
from qgptables.pipeline.product import Evidence
from qgptables.store.checks import Check, judge
from qgptables.store.result import Results

_T_GEV, _R_FM = 0.3, np.linspace(0.2, 1, 17)


def emulated_and_true(results: Results, system: str) -> tuple[Array, Array]:
    x, truth = held_out(results, system)
    return emulator_from(results, system).cnn(torch.tensor(x, dtype=torch.float32)).numpy(), truth


def checks(evidence: Evidence) -> Iterator[Check]:
    results = evidence.results
    for system in SYSTEMS:
        error = np.sqrt(np.mean(np.subtract(*emulated_and_true(results, system)) ** 2))
        yield judge(
            f"{system}: rms error of the CNN's R_AA on held-out potentials",
            "validation",
            error,
            0.01,
        )
    for fit in evidence.settings.fits:
        yield from _sampling(results, fit)
    ranks = results[CLOSURE].arrays["ranks"]
    covered = float(np.mean((ranks > 0.16) & (ranks < 0.84)))
    yield judge(
        "closure: how often 68% intervals hold the truth",
        "validation",
        covered,
        0.74,
        lower_limit=0.63,
    )

    joint = fit_from(results, "joint")
    yield judge("joint: chi-squared per point at the best fit", "finding", chi2_per_point(joint), 1)
    for data in joint.info["sets"]:
        name = f"joint: chi-squared per point of {data['system']}, {data['name']}"
        yield judge(name, "finding", data["chi2"] / data["points"], 1)
    for name, draws, potential in [
        (
            "paper: median V_I against the paper's best fit",
            draws_from(results, "paper"),
            PAPER_BEST_FIT,
        ),
        (
            "the paper's closure test: median V_I against the truth",
            results[CLOSURE].arrays["paper_draws"],
            PAPER_MOCK,
        ),
    ]:
        distance = np.abs(
            potential_quantiles(draws, _T_GEV, _R_FM)[1, 2] / potential(_T_GEV, _R_FM)[1] - 1
        ).max()
        yield judge(
            f"{name}, largest relative distance at 0.3 GeV and 0.2 to 1 fm",
            "finding",
            distance,
            0.35,
        )


def _sampling(results: Results, fit: str) -> Iterator[Check]:
    result, draws = fit_from(results, fit), draws_from(results, fit)
    by_parameter = np.moveaxis(result.arrays["draws"], -1, 0)
    yield judge(
        f"{fit}: largest R-hat", "validation", max(map(diagnostics.r_hat, by_parameter)), 1.01
    )
    size = min(map(diagnostics.effective_size, by_parameter))
    yield judge(f"{fit}: least effective sample size", "validation", size, None, lower_limit=1000)
    distance = np.abs(
        (draws.mean(axis=0) - result.arrays["importance_means"]) / draws.std(axis=0)
    ).max()
    yield judge(
        f"{fit}: means against importance sampling, largest distance in sigma",
        "validation",
        distance,
        0.1,
    )
