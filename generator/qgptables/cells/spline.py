"""The quadratic spline through values on a grid: (x_e, x_b, x_q, x_s, variable).

Its knots lie midway between the nodes, except beside the ends. So its slope is continuous, and it
takes 81 coefficients where a cubic would take 256.
"""

from collections.abc import Callable

import numpy as np
from scipy.interpolate import BSpline, NdBSpline, make_interp_spline

from qgptables.core.arrays import Array

_DEGREE = 2


class Spline:
    def __init__(self, values: Array) -> None:
        self._last = np.subtract(values.shape[:-1], 1)
        knots = tuple(_through_each_node(size).t for size in values.shape[:-1])
        self._spline = NdBSpline(knots, coefficients_of(values), _DEGREE)

    def __call__(self, places: Array) -> Array:
        """Return the values at fractional indices (n, 4). Past an axis's end they stay as there."""
        return self._spline(places.clip(0, self._last))


def coefficients_of(values: Array) -> Array:
    return _along_each_axis(lambda size: _through_each_node(size).c, values)


def values_of(coefficients: Array) -> Array:
    return _along_each_axis(lambda size: np.linalg.inv(_through_each_node(size).c), coefficients)


def _through_each_node(size: int) -> BSpline:
    return make_interp_spline(np.arange(size), np.eye(size), k=_DEGREE)


def _along_each_axis(matrix_for: Callable[[int], Array], values: Array) -> Array:
    shape = values.shape
    for dim, size in enumerate(shape[:-1]):
        values = matrix_for(size) @ values.reshape(np.prod(shape[:dim], dtype=int), size, -1)
    return values.reshape(shape)
