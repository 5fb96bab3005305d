"""The mean of rho/w under a half Gaussian at w = 0. The value at w = 0 is not in the data."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.estimate import Estimate, Measured, pooled
from qgptables.spectra.methods.problem import Problem

# No correlator resolves rho/w within this many T of zero. Under a narrower Gaussian, a sharp peak
# there raises the mean as the inverse width. This share of that is added to the error.
_RESOLVED_OVER_T = 3
_HIDDEN_PEAK_SHARE = 0.35


def half_gaussian(omega: Array, width: float) -> Array:
    """It has unit area above w = 0, and `width` is its standard deviation."""
    return np.sqrt(2 / np.pi) / width * np.exp(-((omega / width) ** 2) / 2)


def smeared_transport(problem: Problem, estimate: Estimate, width: float) -> Measured:
    def weight(omega: Array) -> Array:
        return (half_gaussian(omega, width) / omega)[None]

    on_cells = weight(problem.positions)[0] * problem.grid.widths
    if estimate.unresolved is None:
        error = float(np.linalg.norm(on_cells @ estimate.root))
        mean = Measured(float(on_cells @ estimate.rho), error, on_cells @ estimate.response)
        unresolved = 0.0
    else:
        rivals = [each.integral(weight) for each in estimate.descriptions]
        mean = pooled(rivals, estimate.descriptions)
        unresolved = float(np.linalg.norm(on_cells @ estimate.unresolved))
    narrowing = max(_RESOLVED_OVER_T / (width * (problem.kernel.period or np.inf)) - 1, 0)
    hidden_peak = _HIDDEN_PEAK_SHARE * narrowing * mean.value
    error = float(np.linalg.norm([mean.error, unresolved, hidden_peak]))
    return mean._replace(error=error).widened(problem.whitening.error_factor)


def resolution(problem: Problem, estimate: Estimate, width: float) -> Array:
    """Return, on the cells, the weight of rho/w that the data can make of the half Gaussian.

    It is the combination of the kernels that errs least, with the data's noise, if rho may be off
    by its own size. Where the two differ, the estimate rests on rho's smoothness.
    """
    grid = problem.grid
    per_cell = grid.widths / problem.positions
    size = np.abs(estimate.rho) * np.sqrt(width / grid.widths)
    left, singular, right = np.linalg.svd(problem.design * size, full_matrices=False)
    target = half_gaussian(problem.positions, width) * per_cell * size
    coefficients = left @ (singular / (1 + singular**2) * (right @ target))
    return coefficients @ problem.design / per_cell
