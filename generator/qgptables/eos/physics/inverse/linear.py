"""Many small linear systems. NumPy's solver is slower, and stops at the first singular one."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled


@compiled
def solve_each(matrices: Array, sides: Array) -> Array:
    """Solve (n, 4, 4) x = (n, 4) by elimination. A singular system gives infinities or NaN.

    There is no pivoting. These matrices need none, being positive definite up to the scale of
    their rows, and without it a row keeps its digits beside one that is 1e80 times as large.
    """
    solutions = sides.copy()
    a = np.empty((4, 4))
    for n in range(len(sides)):
        for i in range(4):
            for j in range(4):
                a[i, j] = matrices[n, i, j]
        for pivot in range(4):
            for row in range(pivot + 1, 4):
                factor = a[row, pivot] / a[pivot, pivot]
                solutions[n, row] -= factor * solutions[n, pivot]
                for column in range(pivot + 1, 4):
                    a[row, column] -= factor * a[pivot, column]
        for row in range(3, -1, -1):
            for column in range(row + 1, 4):
                solutions[n, row] -= a[row, column] * solutions[n, column]
            solutions[n, row] /= a[row, row]
    return solutions
