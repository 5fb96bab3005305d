"""The default method against ana_cont's MaxEnt, on the survey's random spectra. It needs `pip install ana_cont`."""

import contextlib
import io
import time
import warnings

import numpy as np
from ana_cont.continuation import AnalyticContinuationProblem
from threadpoolctl import threadpool_limits

from qgptables.spectra import methods, mocks
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.problem import NODES, Problem

BETA = 1000
np.trapz = np.trapezoid  # noqa: NPY201 - ana_cont 1.1.2 still calls it
threadpool_limits(1)
warnings.simplefilter("ignore")


def ours(problem):
    """Set the problem up again, so that all of the work is timed."""
    return methods.default(Problem.of(problem.correlator, Kernel()))[0].rho


def maxent(problem):
    """Its fermionic kernel at a very low temperature is exp(-w tau). The default model is flat."""
    data, omega = problem.correlator, problem.omega[:NODES]
    theirs = AnalyticContinuationProblem(
        im_axis=data.tau, re_axis=omega, im_data=data.value, kernel_mode="time_fermionic", beta=BETA
    )
    model = np.full(len(omega), data.value[0] / (omega[-1] * BETA))  # it works in omega times beta
    errors = np.sqrt(data.covariance.diagonal())
    scan = {
        "alpha_determination": "chi2kink",
        "alpha_start": 1e12,
        "alpha_end": 1,
    }  # it stalls below
    with contextlib.redirect_stdout(io.StringIO()):
        solution = theirs.solve(
            "maxent_svd",
            optimizer="newton",
            model=model,
            stdev=errors,
            interactive=False,
            verbose=False,
            **scan,
        )
    return 2 * np.pi * solution[0].A_opt


cases = [(Problem.of(data, Kernel()), peaks) for peaks, data in mocks.survey(200, 1e-4, seed=0)]
seconds = {}
for name, solve in {"default": ours, "ana_cont": maxent}.items():
    errors, times = [], []
    for problem, peaks in cases:
        start = time.process_time()
        rho = solve(problem)[:NODES]
        times.append(time.process_time() - start)
        errors.append(mocks.relative_error(rho, mocks.breit_wigner(peaks, problem.omega[:NODES])))
    seconds[name] = np.median(times)
    ratio = seconds[name] / seconds["default"]
    print(
        f"{name}: median error {np.median(errors):.3f}; median time {seconds[name]:.3f} s, {ratio:.1f}x"
    )
