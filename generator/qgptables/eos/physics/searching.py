"""What the searches share. Each asks a model for all its `points` at once, and then steps on.

`active` holds the rows of the searches under way. `points` and `hints` have a row for each.
"""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import helper
from qgptables.core.fours import Vector, put_four


@helper
def keep(
    active: NDArray[np.intp], points: Array, hints: Array, n: int, count: int, point: Vector
) -> int:
    """Put search n behind the `count` that go on, at its next point, and count them anew."""
    active[count] = active[n]
    put_four(points, count, 0, point)
    for i in range(hints.shape[1]):
        hints[count, i] = hints[n, i]
    return count + 1
