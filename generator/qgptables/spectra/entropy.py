"""The maximum entropy method, with the entropy's weight alpha chosen by its evidence.

The maximum has rho = m link(K^T y), with exp for a positive spectrum and 2 sinh for the difference of two. The dual
problem in y is convex, and has only as many unknowns as there are data. Sharp peaks cost it little.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.problem import Estimate, Problem

_ALPHA_RATIO, _MOST_ALPHAS, _PAST_THE_BEST = 3.0, 90, 10.0


def maximum_entropy(problem: Problem, *, positive: bool = True) -> Estimate:
    """The default model m is flat, from a linear start at w = 0, and as large as the data."""
    x, points = problem.omega / problem.top, len(problem.correlator.tau)
    model = problem.sized_to_data(x / np.hypot(x, 0.05))
    mass, kernel = (
        model * problem.widths,
        problem.design / problem.widths,
    )  # G = kernel @ (weight in each cell)
    size = np.linalg.norm(kernel * np.sqrt(mass), 2) ** 2
    y: Array = np.zeros(len(problem.data))
    best: tuple[Array, Array, float]
    best_evidence, best_chi2, best = -np.inf, np.inf, (mass, mass, size)
    for alpha in size / _ALPHA_RATIO ** np.arange(_MOST_ALPHAS):
        y = _newton(kernel, problem.data, mass, alpha, y, positive=positive)
        weight, total = _weights(kernel.T @ y, mass, positive=positive)
        entropy = (total - (1 if positive else 2) * mass - weight * (kernel.T @ y)).sum()
        curvatures = np.linalg.svd(kernel * np.sqrt(total / alpha), compute_uv=False) ** 2
        chi2 = problem.chi2(weight / problem.widths)
        evidence = alpha * entropy - (chi2 + np.log1p(curvatures).sum()) / 2
        # A poor default model makes the evidence stop short of a fit. Then go on while chi-squared still falls.
        if evidence > best_evidence or points < best_chi2 > chi2 + 1:
            best_evidence, best_chi2, best = evidence, chi2, (weight, total, alpha)
        elif evidence < best_evidence - _PAST_THE_BEST:
            break
    weight, total, alpha = best
    spread = np.sqrt(total / alpha)
    _, singular, right = np.linalg.svd(kernel * spread, full_matrices=False)
    root = np.eye(len(x)) - right.T * (1 - 1 / np.hypot(1, singular)) @ right
    return Estimate(weight / problem.widths, (spread / problem.widths)[:, None] * root)


def _weights(exponent: Array, mass: Array, *, positive: bool) -> tuple[Array, Array]:
    """Return each cell's net weight, and the sum of its positive and negative parts."""
    up = mass * np.exp(exponent.clip(max=200))
    down = 0 * up if positive else mass * np.exp(-exponent.clip(min=-200))
    return up - down, up + down


def _newton(
    kernel: Array, data: Array, mass: Array, alpha: float, y: Array, *, positive: bool
) -> Array:
    for _ in range(60):
        weight, total = _weights(kernel.T @ y, mass, positive=positive)
        slope = alpha * y - data + kernel @ weight
        if slope @ slope < 1e-3:  # in units of the data's errors
            break
        left, singular, _ = np.linalg.svd(kernel * np.sqrt(total), full_matrices=False)
        move = -left @ (left.T @ slope / (alpha + singular**2))
        for length in 0.5 ** np.arange(40):
            growth = (
                _weights(kernel.T @ (y + length * move), mass, positive=positive)[1] - total
            ).sum()
            if growth + length * move @ (alpha * (y + length * move / 2) - data) < 0:
                break
        else:  # rounding allows no further gain
            break
        y = y + length * move
    return y
