"""Many small linear systems. NumPy's solver is slower, and stops at the first singular one."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined


@compiled
def solve_each(matrices: Array, sides: Array) -> Array:
    """Solve (n, 4, 4) x = (n, 4) by elimination. A singular system gives infinities or NaN.

    There is no pivoting. These matrices need none, being positive definite up to the scale of
    their rows, and without it a row keeps its digits beside one that is 1e80 times as large.
    """
    solutions = sides.copy()
    scratch = np.empty((4, 4))
    for n in range(len(sides)):
        solve_in_place(matrices[n], solutions[n], scratch)
    return solutions


@inlined
def solve_in_place(matrix: Array, side: Array, scratch: Array) -> None:
    """Replace the side of one such system by its solution."""
    _eliminate(matrix, scratch, side)
    for row in range(3, -1, -1):
        for column in range(row + 1, 4):
            side[row] -= scratch[row, column] * side[column]
        side[row] /= scratch[row, row]


@compiled
def have_positive_pivots(matrices: Array) -> NDArray[np.bool_]:
    """Return which symmetric matrices (n, 4, 4) are finite and positive definite."""
    are_positive = np.ones(len(matrices), dtype=np.bool_)
    a = np.empty((4, 4))
    unused = np.zeros(4)
    for n in range(len(matrices)):
        _eliminate(matrices[n], a, unused)
        for i in range(4):
            are_positive[n] &= 0 < a[i, i] < np.inf
    return are_positive


@inlined
def _eliminate(matrix: Array, a: Array, side: Array) -> None:
    """Make `a` the matrix's upper triangular form, and treat the side alike in place."""
    for i in range(4):
        for j in range(4):
            a[i, j] = matrix[i, j]
    for pivot in range(4):
        for row in range(pivot + 1, 4):
            factor = a[row, pivot] / a[pivot, pivot]
            side[row] -= factor * side[pivot]
            for column in range(pivot + 1, 4):
                a[row, column] -= factor * a[pivot, column]
