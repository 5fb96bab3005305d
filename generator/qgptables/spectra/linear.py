"""The linear methods: the paper's RBF network, truncated SVD, and Tikhonov regularisation.

Their covariance is the noise that they pass on. It leaves out their bias, which is usually far larger.
"""

from typing import Literal

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.problem import NODES, Estimate, Problem

Basis = Literal["gaussian", "multiquadric", "points"]
SHAPE = 0.04  # of the window: the paper's a = 0.4, where omega runs to 10
CUTOFF = 10


class TruncatedSvd:
    """rho = Phi weights, from the largest singular values of K Phi. As in the paper, the data are not whitened."""

    def __init__(self, problem: Problem, basis: Basis, shape: float | None = None) -> None:
        omega, shape = problem.omega[:NODES], shape or SHAPE * problem.top
        squares = (omega[:, None] - omega) ** 2
        phi = (
            np.eye(NODES)
            if basis == "points"
            else np.exp(-squares / (2 * shape**2))
            if basis == "gaussian"
            else np.sqrt(squares + shape**2)
        )
        self._problem = problem
        self.left, self.singular, self.right = np.linalg.svd(
            problem.kernel[:, :NODES] @ phi, full_matrices=False
        )
        self._modes = np.pad(phi @ self.right.T, [(0, len(problem.omega) - NODES), (0, 0)])

    def picard(self) -> Array:
        """Return ln(|u_i . G| / s_i). It falls while the data outweigh their noise, and rises after."""
        return np.log(np.abs(self.left.T @ self._problem.correlator.value) / self.singular)

    def picard_cutoff(self) -> int:
        """Return how many components come before the data's coefficients sink into their noise, twice running."""
        correlator = self._problem.correlator
        noise = np.sqrt(np.einsum("ik,ij,jk->k", self.left, correlator.covariance, self.left))
        sunk = np.r_[np.abs(self.left.T @ correlator.value) < 2 * noise, True, True]
        return max(int(np.argmax(sunk[:-1] & sunk[1:])), 1)

    def solve(self, cutoff: int | None = CUTOFF) -> Estimate:
        """With no cutoff, the Picard criterion chooses it."""
        k = cutoff or self.picard_cutoff()
        inverse = self._modes[:, :k] / self.singular[:k] @ self.left[:, :k].T
        return Estimate(
            inverse @ self._problem.correlator.value,
            inverse @ np.linalg.inv(self._problem.whitening),
        )


def tikhonov(problem: Problem) -> Estimate:
    """Penalise Int rho^2 dw, with the strength of greatest evidence."""
    scale = np.sqrt(problem.widths)
    left, singular, right = np.linalg.svd(problem.design / scale, full_matrices=False)
    projections = left.T @ problem.data
    strengths = singular[0] ** 2 * np.logspace(2, -26, 281)[:, None]
    variances = 1 + singular**2 / strengths
    strength = strengths[(projections**2 / variances + np.log(variances)).sum(axis=1).argmin()]
    gain = right.T * (singular / (singular**2 + strength)) / scale[:, None]
    return Estimate(gain @ projections, gain)
