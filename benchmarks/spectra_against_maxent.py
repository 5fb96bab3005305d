"""The default method against ana_cont's MaxEnt, on the survey's random spectra.

It needs `pip install ana_cont`.
"""

import contextlib
import io
import time
import warnings

import numpy as np
from ana_cont.continuation import AnalyticContinuationProblem
from threadpoolctl import threadpool_limits

from qgptables.pipeline.recipe import default_section
from qgptables.spectra.data import mocks
from qgptables.spectra.methods.algorithms import solve_by_default
from qgptables.spectra.methods.grid import open_grid
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.product.settings import SpectraSettings

BETA = 1000  # ana_cont's fermionic kernel at so low a temperature is exp(-w tau)
SETTINGS = SpectraSettings.model_validate(default_section("spectra"))
METHOD = SETTINGS.method


def ours(correlator, grid):
    problem = Problem.on_nodes(correlator, mocks.KERNEL, grid, METHOD.fit)
    estimate = solve_by_default(problem.with_sharp_states_placed(), METHOD.solvers.default)
    return estimate.rho[: grid.nodes]


def maxent(correlator, grid):
    problem = AnalyticContinuationProblem(
        im_axis=correlator.tau,
        re_axis=grid.window,
        im_data=correlator.value,
        kernel_mode="time_fermionic",
        beta=BETA,
    )
    # ana_cont works in omega times beta.
    flat_model = np.full(grid.nodes, correlator.value[0] / (grid.top * BETA))
    with contextlib.redirect_stdout(io.StringIO()):
        best, _ = problem.solve(
            "maxent_svd",
            optimizer="newton",
            model=flat_model,
            stdev=correlator.error,
            interactive=False,
            verbose=False,
            alpha_determination="chi2kink",
            alpha_start=1e12,
            alpha_end=1,  # it stalls below
        )
    return 2 * np.pi * best.A_opt


def median_error_and_seconds(solve, random_mocks):
    errors = []
    seconds = []
    for peaks, correlator in random_mocks:
        grid = open_grid(correlator, METHOD.window, METHOD.tail, METHOD.nodes)
        start = time.process_time()
        rho = solve(correlator, grid)
        seconds.append(time.process_time() - start)
        errors.append(mocks.relative_error(rho, mocks.breit_wigner(peaks, grid.window)))
    return np.median(errors), np.median(seconds)


def main():
    np.trapz = np.trapezoid  # noqa: NPY201 - ana_cont 1.1.2 still calls it
    threadpool_limits(1)
    warnings.simplefilter("ignore")
    survey = SETTINGS.survey
    random_mocks = mocks.random_mocks(
        survey.peaks,
        SETTINGS.benchmark.tau(),
        count=survey.spectra,
        noise=survey.noise,
        seed=survey.seed,
    )
    medians = {}
    for name, solve in {"default": ours, "ana_cont": maxent}.items():
        error, medians[name] = median_error_and_seconds(solve, random_mocks)
        ratio = medians[name] / medians["default"]
        print(f"{name}: median error {error:.3f}; median time {medians[name]:.3f} s, {ratio:.1f}x")


if __name__ == "__main__":
    main()
