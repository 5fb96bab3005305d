"""The linear methods: the RBF network of arXiv:2106.08168, truncated SVD, and Tikhonov's.

Their covariance is the noise that they pass on. It leaves out their bias, which is usually far
larger.
"""

from typing import Literal

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.problem import Problem

Basis = Literal["gaussian", "multiquadric", "points"]

# Over the largest squared singular value: from no fit at all down to rounding, ten to a decade.
_TIKHONOV_STRENGTHS = np.logspace(2, -26, 281)


def basis_matrix(basis: Basis, omega: Array, shape: float) -> Array:
    """Return Phi, whose columns are functions of the distance r from each node.

    They are exp(-r^2 / 2a^2) or sqrt(r^2 + a^2), with a = `shape`, or else single points.
    """
    r_squared = (omega[:, None] - omega) ** 2
    match basis:
        case "gaussian":
            return np.exp(-r_squared / (2 * shape**2))
        case "multiquadric":
            return np.sqrt(r_squared + shape**2)
        case "points":
            return np.eye(len(omega))


class TruncatedSvd:
    """Solves G = response @ Phi @ weights by the largest singular values, for rho = Phi @ weights.

    As in the paper, the data are not whitened.
    """

    def __init__(self, response: Array, phi: Array) -> None:
        self.left, self.singular, self.right = np.linalg.svd(response @ phi, full_matrices=False)
        self._modes = phi @ self.right.T

    def inverse(self, cutoff: int) -> Array:
        """Return the matrix that takes G to rho, from this many singular values."""
        kept = slice(cutoff)
        return self._modes[:, kept] / self.singular[kept] @ self.left[:, kept].T

    def picard(self, value: Array) -> Array:
        """Return ln(|u_i . G| / s_i). It falls while the data outweigh their noise, then rises."""
        return np.log(np.abs(self.left.T @ value) / self.singular)

    def picard_cutoff(self, correlator: Correlator, sigmas: float) -> int:
        """Return how many of the u_i . G come before two in a row are lost in their noise."""
        noise = np.sqrt(np.einsum("ik,ij,jk->k", self.left, correlator.covariance, self.left))
        is_lost = np.abs(self.left.T @ correlator.value) < sigmas * noise
        is_lost = np.r_[is_lost, True, True]  # if none is, all are kept
        return max(int(np.argmax(is_lost[:-1] & is_lost[1:])), 1)


def truncated_svd(
    problem: Problem, basis: Basis, *, shape: float, cutoff: int | None, picard_sigmas: float
) -> Estimate:
    """Return a spectrum that is zero above the window. With no cutoff, Picard's is taken."""
    grid = problem.grid
    svd = TruncatedSvd(problem.response[:, : grid.nodes], basis_matrix(basis, grid.window, shape))
    in_window = svd.inverse(cutoff or svd.picard_cutoff(problem.correlator, picard_sigmas))
    tail_nodes = len(grid.omega) - grid.nodes
    inverse = np.pad(in_window, [(0, tail_nodes), (0, 0)])
    noise_root = np.linalg.inv(problem.whitening.matrix)
    return problem.estimate(inverse @ problem.correlator.value, inverse @ noise_root, inverse)


def tikhonov(problem: Problem) -> Estimate:
    """Return the minimum of chi-squared + strength Int rho^2 dw, at the most likely strength."""
    scale = np.sqrt(problem.grid.widths)
    left, singular, right = np.linalg.svd(problem.design / scale, full_matrices=False)
    projections = left.T @ problem.data
    strength, _ = most_likely_strength(singular, projections)
    gain = right.T * (singular / (singular**2 + strength)) / scale[:, None]
    return problem.estimate(gain @ projections, gain, gain @ problem.projection)


def shrinkage(singular: Array, right: Array) -> Array:
    """Return the root of the covariance that data leave of a unit prior, by the design's SVD."""
    return np.eye(right.shape[1]) - right.T * (1 - 1 / np.hypot(1, singular)) @ right


def most_likely_strength(singular: Array, projections: Array) -> tuple[float, float]:
    """Return the weight of a penalty |x|^2 that has the greatest evidence, and its logarithm."""
    strengths = singular[0] ** 2 * _TIKHONOV_STRENGTHS
    variances = 1 + singular**2 / strengths[:, None]
    log_evidence = -(projections**2 / variances + np.log(variances)).sum(axis=1) / 2
    return strengths[log_evidence.argmax()], log_evidence.max()
