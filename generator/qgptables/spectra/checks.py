"""The default method against known answers."""

from collections.abc import Iterator

import numpy as np

from qgptables.core.status import Status
from qgptables.pipeline.product import Evidence
from qgptables.spectra import catalogue, diffusion, mocks, stages
from qgptables.spectra.tables import diffusion_values
from qgptables.store.checks import Check, judge

_TARGETS = {
    "para_i": {1e-3: 0.18, 1e-4: 0.14, 1e-5: 0.13},
    "para_ii": {1e-3: 0.29, 1e-4: 0.24, 1e-5: 0.23},
}


def checks(evidence: Evidence) -> Iterator[Check]:
    results = evidence.results
    for (case, peaks), by_algorithm in zip(
        mocks.CASES.items(), results[stages.MOCKS].arrays["rho"], strict=True
    ):
        for noise, draws in zip(evidence.settings.mocks.noise, by_algorithm[0], strict=True):
            if noise in _TARGETS[case]:
                error = mocks.relative_error(draws, mocks.breit_wigner(peaks, mocks.OMEGA)).mean()
                yield judge(
                    f"default on {case} at noise {noise:g}: mean relative error",
                    "finding",
                    error,
                    _TARGETS[case][noise],
                )
    survey = results[stages.SURVEY].arrays
    yield judge(
        "default on random spectra: median relative error",
        "finding",
        np.median(survey["errors"]),
        0.18,
    )
    name = "default on random spectra: how often the smeared 95% band holds the truth"
    yield judge(name, "validation", survey["covered"].mean(), 0.98, lower_limit=0.9)
    lowest = dict(
        zip(catalogue.CORRELATORS, results[stages.LATTICE].info["lowest_peak"], strict=True)
    )
    for name, known in catalogue.GROUND_STATES.items():
        yield judge(
            f"{name}: relative distance of the lowest peak from aE = {known}",
            "validation",
            abs(lowest[name] / known - 1),
            0.02,
        )

    values = diffusion_values(evidence.settings, results, {})
    pulls = ((values["two_pi_t_d"] - diffusion.TRUE_2PI_T_D) / values["two_pi_t_d_error"])[
        values["status"] == Status.CONSTRAINED
    ]
    if len(pulls):
        yield judge(
            "diffusion: rms pull of the model fit, where it is constrained",
            "validation",
            np.sqrt(np.mean(pulls**2)),
            1.5,
        )
    distance = np.abs(values["two_pi_t_d_paper"] / diffusion.TRUE_2PI_T_D - 1).max()
    yield judge(
        "diffusion: largest relative error of the paper's procedure", "finding", distance, 0.3
    )
