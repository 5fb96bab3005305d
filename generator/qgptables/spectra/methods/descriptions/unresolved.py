"""The error from fine structure that no description has, and that the data cannot rule out.

That structure is a linear Gaussian process, as large as the spectrum nearby. What is left of its
variance once the data are known is tight where they resolve rho, and wide where they do not.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.spec import Unresolved


class Allowance:
    """Changes to rho with this prior root, as (cells, any), and what the data make of them."""

    def __init__(self, frame: Frame, prior_root: Array) -> None:
        self._design = frame.problem.design
        self._prior_root = prior_root
        seen = self._design @ prior_root
        self._left, self._singular, self._right = np.linalg.svd(seen, full_matrices=False)
        self._modes = prior_root @ self._right.T

    def unseen_root(self) -> Array:
        """Return the root of the covariance that the data leave."""
        removed = 1 - 1 / np.hypot(1, self._singular)
        return self._prior_root - self._modes * removed @ self._right

    def seen_part(self, changes: Array) -> Array:
        """Return, for each column, the likeliest change that does the same to the correlator."""
        gain = self._singular / (1 + self._singular**2)
        return self._modes * gain @ (self._left.T @ self._design @ changes)


def fine_structure(frame: Frame, size: Array, spec: Unresolved) -> Array:
    """Return (cells, bumps), the root of its covariance before the data."""
    grid = frame.problem.grid
    position = frame.logarithm(grid.omega)
    centres = np.arange(position[0], position[-1] + spec.length, spec.length)
    distance = position[:, None] - centres
    # An integrand is smoothed, and not rho, since a thermal rho must vanish at w = 0.
    slope = frame.problem.kernel.vanishing(grid.omega)
    nearby = np.exp(-((distance / spec.reach) ** 2) / 2) * grid.widths[:, None]
    heights = size / slope @ nearby / nearby.sum(axis=0)
    return slope[:, None] * heights * np.exp(-((distance / spec.length) ** 2))
