"""The error from fine structure that no description has, and that the data cannot rule out.

That structure is a linear Gaussian process, as large as the spectrum nearby. What is left of its
variance once the data are known is tight where they resolve rho, and wide where they do not.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.descriptions.spec import Unresolved


def unresolved_root(frame: Frame, size: Array, spec: Unresolved) -> Array:
    """Return (cells, any), the root of its covariance. `size` is roughness times |rho|."""
    prior_root = fine_structure(frame, size, spec)
    seen = frame.problem.design @ prior_root
    _, singular, right = np.linalg.svd(seen)
    shrinkage = 1 / np.hypot(1, np.pad(singular, (0, len(right) - len(singular))))
    return prior_root @ right.T * shrinkage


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
