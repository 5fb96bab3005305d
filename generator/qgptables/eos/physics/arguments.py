"""From what a caller passes to a look-up, to the points that the kernels take."""

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.labels import require_paired

_SINGLE_PRECISION = float(np.finfo(np.float32).eps)


def stacked(*arguments: ArrayLike) -> Array:
    """Return the arguments, broadcast, along a new first axis. Masked entries become NaN."""
    require_paired(*arguments)
    try:
        arrays: list[Array] = [
            np.ma.asarray(each, dtype=float).filled(np.nan) for each in arguments
        ]
        return np.array(np.broadcast_arrays(*arrays))
    except (TypeError, ValueError) as error:
        raise QgpTablesError(
            f"Give numbers, or arrays that broadcast against each other: {error}"
        ) from error


def rounded_onto_edges(points: Array, low: Array, high: Array) -> Array:
    """Put back on the box's edge what single precision rounded past it. `points` is (axes, ...)."""
    nearest = np.clip(points.T, low, high).T
    is_rounding = np.abs(points - nearest) <= _SINGLE_PRECISION * np.abs(nearest)
    return np.ascontiguousarray(np.where(is_rounding, nearest, points))
