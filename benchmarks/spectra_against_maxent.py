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
threadpool_limits(1)
warnings.simplefilter("ignore")


def ours(problem):
    """Set the problem up again, so that all of the work is timed."""
    return methods.default(Problem.of(problem.correlator, Kernel()))[0].rho


def maxent(problem, nodes):
    """Its fermionic kernel at a very low temperature is exp(-w tau). The default model is flat."""
    data, omega = problem.correlator, problem.omega[:nodes]
    theirs = AnalyticContinuationProblem(
        im_axis=data.tau, re_axis=omega, im_data=data.value, kernel_mode="time_fermionic", beta=BETA
    )
    model = np.full(len(omega), data.value[0] / (omega[-1] * BETA))  # it works in omega times beta
    errors = np.sqrt(data.covariance.diagonal())
    scan = {"alpha_determination": "chi2kink", "alpha_start": 1e12, "alpha_end": 1e-2}
    with contextlib.redirect_stdout(io.StringIO()):
        solution = theirs.solve(
            "maxent_svd", optimizer="newton", model=model, stdev=errors, interactive=False, verbose=False, **scan
        )
    return 2 * np.pi * solution[0].A_opt


cases = [(Problem.of(data, Kernel()), peaks) for peaks, data in mocks.survey(200, 1e-4, seed=0)]
contenders = {
    "default": ours,
    "ana_cont, window": lambda problem: maxent(problem, NODES),
    "ana_cont, window and tail": lambda problem: maxent(problem, None),
}
seconds = {}
for name, solve in contenders.items():
    start = time.process_time()
    errors = [mocks.relative_error(solve(p)[:NODES], mocks.breit_wigner(peaks, p.omega[:NODES])) for p, peaks in cases]
    seconds[name] = (time.process_time() - start) / len(cases)
    ratio = seconds[name] / seconds["default"]
    print(f"{name}: median error {np.nanmedian(errors):.3f}; {seconds[name]:.3f} s each, {ratio:.1f}x")
