"""Backus-Gilbert in the form of Hansen, Lupo and Tantalo, arXiv:1903.06476.

A smeared value is Sum g(tau) G(tau). The coefficients minimise A + lambda B, where

    A = Int dw (w^2 + w0^2)^p (Sum g(tau) K(tau, w) - the smearing's Gaussian)^2

and B is the sum's variance. The paper has p = 0; more lets rho rise. The minimum is linear in the
Gaussian, so one unsmeared rho gives it for every centre and width. It is also the mean under a
prior of white noise with the variance (w^2 + w0^2)^p / lambda, whose evidence chooses p and lambda.
That prior turns A into an error.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.solvers.linear import most_likely_strength, shrinkage

_POWERS = (0, 1, 2, 3)
_W0_TIMES_LAST_TAU = 3


def hansen_lupo_tantalo(problem: Problem) -> Estimate:
    """Return the estimate whose error holds the noise, and the mismatch of the Gaussian."""
    _, prior_error = max(_priors(problem), key=lambda pair: pair[0])
    left, singular, right = np.linalg.svd(problem.design * prior_error, full_matrices=False)
    gain = prior_error[:, None] * right.T * (singular / (1 + singular**2)) @ left.T
    root = prior_error[:, None] * shrinkage(singular, right)
    return problem.estimate(gain @ problem.data, root, gain @ problem.projection)


def _priors(problem: Problem) -> list[tuple[float, Array]]:
    """Return, for each power, the log evidence and each cell's error at the best lambda."""
    grid = problem.grid
    softened = np.hypot(grid.omega * problem.correlator.tau[-1], _W0_TIMES_LAST_TAU)
    priors = []
    for power in _POWERS:
        shape = softened**power * problem.kernel.vanishing(grid.omega) / np.sqrt(grid.widths)
        left, singular, _ = np.linalg.svd(problem.design * shape, full_matrices=False)
        strength, log_evidence = most_likely_strength(singular, problem.data @ left)
        priors.append((log_evidence, shape / np.sqrt(strength)))
    return priors
