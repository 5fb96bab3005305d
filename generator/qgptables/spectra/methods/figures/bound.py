"""An upper bound on the energy at which a positive spectrum starts, whatever its shape."""

import numpy as np
from scipy.optimize import brentq

from qgptables.spectra.methods import positive
from qgptables.spectra.methods.problem import Problem

# Two sigma would be 4. A fit that is free to start lower also has a state more to fit noise with.
_CHI2_GAIN = 6
_TRIALS_TIMES_TAU = np.r_[0, np.geomspace(0.02, 2000, 150)]  # above the start
_TOLERANCE_TIMES_TAU = 1e-3


def upper_bound(problem: Problem) -> float:
    """Return the highest start of a spectrum that fits, or NaN if it is not in the window."""
    tau = problem.correlator.tau
    most_chi2 = problem.least_positive_chi2 - problem.unseen_chi2
    most_chi2 += _CHI2_GAIN * problem.whitening.error_factor**2

    def excess(start: float) -> float:
        trials = np.r_[
            start + _TRIALS_TIMES_TAU / tau[-1], problem.positions[problem.positions > start]
        ]
        design = problem.projection @ problem.kernel(tau, trials)
        return positive.least_chi2(design, problem.data) - most_chi2

    lowest, highest = problem.positions[0], problem.grid.top
    if not excess(lowest) < 0 < excess(highest):
        return np.nan
    return brentq(excess, lowest, highest, xtol=_TOLERANCE_TIMES_TAU / tau[-1])
