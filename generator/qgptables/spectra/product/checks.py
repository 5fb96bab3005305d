"""The default method and the diffusion fits, against known answers."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from qgptables.core.status import Status
from qgptables.pipeline.product import Built
from qgptables.spectra.data.mocks import relative_error
from qgptables.spectra.product import lattice, results, trials
from qgptables.spectra.product.tables import diffusion_with_status, mocks_with_truth
from qgptables.store.contents.checks import Check, judge

# By case and noise. Other cases and noises have no target, and are not judged.
_MOST_MOCK_ERRORS = {
    "para_i": {1e-3: 0.18, 1e-4: 0.14, 1e-5: 0.13},
    "para_ii": {1e-3: 0.29, 1e-4: 0.24, 1e-5: 0.23},
}
_MOST_SURVEY_ERROR = 0.18
_LEAST_COVERAGE = 0.9
_MOST_COVERAGE = 0.98  # a band that always holds the truth is too wide
_MOST_RMS_PULL = 1.5
_MOST_PAPER_ERROR = 0.3


def checks(built: Built) -> Iterator[Check]:
    yield from _mock_checks(built)
    yield from _survey_checks(built)
    if results.TRIALS in built.results:
        yield from trials.checks(built.results[results.TRIALS])
    yield from lattice.checks(built)
    yield from _diffusion_checks(built)


def _mock_checks(built: Built) -> Iterator[Check]:
    data = mocks_with_truth(built.results)
    if "default" not in data["algorithm"]:
        return
    for case, noise in product(data["case"].values.tolist(), data["noise"].values.tolist()):
        limit = _MOST_MOCK_ERRORS.get(case, {}).get(noise)
        if limit is None:
            continue
        runs = data.sel(case=case, algorithm="default", noise=noise).transpose("draw", "omega")
        errors = relative_error(runs["rho"].values, runs["rho_true"].values)
        name = f"default on {case} at noise {noise:g}: mean relative error"
        yield judge(name, "finding", "prior", errors.mean(), limit)


def _survey_checks(built: Built) -> Iterator[Check]:
    survey = built.results[results.SURVEY].data
    yield judge(
        "default on random spectra: median relative error",
        "finding",
        "prior",
        np.median(survey["relative_error"].values),
        _MOST_SURVEY_ERROR,
    )
    yield judge(
        "default on random spectra: how often the smeared 95% band holds the truth",
        "validation",
        "prior",
        survey["coverage"].values.mean(),
        _MOST_COVERAGE,
        lower_limit=_LEAST_COVERAGE,
    )


def _diffusion_checks(built: Built) -> Iterator[Check]:
    data = diffusion_with_status(built.settings, built.results)
    pulls = (data["two_pi_t_d"] - data["two_pi_t_d_true"]) / data["two_pi_t_d_error"]
    is_constrained = data["status"] == Status.CONSTRAINED
    if is_constrained.any():
        yield judge(
            "diffusion: rms pull of the model fit, where it is constrained",
            "validation",
            "identity",
            np.sqrt((pulls.where(is_constrained) ** 2).mean().item()),
            _MOST_RMS_PULL,
        )
    misses = data["two_pi_t_d_smeared"] - data["two_pi_t_d_smeared_true"]
    if misses.notnull().any():
        yield judge(
            "diffusion: rms pull of the smeared transport coefficient",
            "validation",
            "identity",
            np.sqrt(((misses / data["two_pi_t_d_smeared_error"]) ** 2).mean().item()),
            _MOST_RMS_PULL,
        )
    paper_errors = abs(data["two_pi_t_d_paper"] / data["two_pi_t_d_true"] - 1)
    yield judge(
        "diffusion: largest relative error of the paper's procedure",
        "finding",
        "identity",
        paper_errors.values.max(),
        _MOST_PAPER_ERROR,
    )
