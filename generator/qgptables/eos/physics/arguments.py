"""From what a caller passes to a look-up, to the points that the kernels take."""

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.labels import require_paired

SINGLE_PRECISION = float(np.finfo(np.float32).eps)  # so much past an edge is on it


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
