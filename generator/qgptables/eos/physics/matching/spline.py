"""Quartic splines with even knots on the unit cube, which are even about its centre."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline, NdBSpline
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.special import factorial

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.matching.spec import Penalties

_DEGREE = 4
_ORDER = _DEGREE + 1  # so many basis functions meet in a cell
_POWERS = range(_ORDER)
_CELL = BSpline(np.arange(-_DEGREE, _ORDER + 1), np.eye(_ORDER), _DEGREE)
# Their polynomials across a cell, with two derivatives: (derivative, function, power).
_TAYLOR = np.array(
    [np.transpose([_CELL(0, power + extra) for power in _POWERS]) for extra in range(3)]
) / factorial(_POWERS)
# How often each element of a jet is differentiated in each of its four variables.
_ORDERS = np.array(
    [
        np.bincount(np.array(variables, dtype=int), minlength=4)
        for variables in [(), *zip(range(4)), *zip(*np.triu_indices(4), strict=True)]
    ]
)


class Smoother:
    """Least squares at fixed places (n, 3), for any values there. Far from them it levels off."""

    def __init__(
        self, places: Array, cells: tuple[int, ...], penalties: Sequence[Penalties]
    ) -> None:
        """It fits as many groups of values as there are `penalties`."""
        self._shape = tuple(count + _DEGREE for count in cells)
        size = int(np.prod(self._shape))
        every = np.arange(size)
        self._mirror = sparse.csr_array((np.ones(size), (every, np.minimum(every, every[::-1]))))
        knots = tuple(np.arange(-_DEGREE, count + _ORDER) / count for count in cells)
        design = NdBSpline.design_matrix(np.ascontiguousarray(places), knots, _DEGREE)
        self._design = design @ self._mirror[: design.shape[1]]  # it ends at its last entry
        of_values = self._design.T @ self._design
        of_third, of_first = map(self._squared_differences, (3, 1))
        self._factors = [
            _cholesky(of_values + each.roughness**2 * of_third + each.levelling**2 * of_first)
            for each in penalties
        ]

    def coefficients(self, values: Array) -> Array:
        """Return those (*shape, k) of the splines through k sets of values, (n, k)."""
        groups = np.hsplit(self._design.T @ values, len(self._factors))
        halves = [
            cho_solve_banded((factor, True), group, check_finite=False)
            for factor, group in zip(self._factors, groups, strict=True)
        ]
        return (self._mirror @ np.hstack(halves)).reshape(*self._shape, -1)

    def _squared_differences(self, order: int) -> sparse.csr_array:
        rows = sparse.vstack([self._differences(order, axis) for axis in range(3)]) @ self._mirror
        return sparse.csr_array(rows.T @ rows)

    def _differences(self, order: int, axis: int) -> sparse.csr_array:
        first, second, third = (
            sparse.csr_array(np.diff(np.eye(size), order if each == axis else 0, axis=0))
            for each, size in enumerate(self._shape)
        )
        return sparse.csr_array(sparse.kron(sparse.kron(first, second), third))


def _cholesky(matrix: sparse.sparray) -> Array:
    lower = sparse.tril(matrix, format="coo")
    diagonals = lower.row - lower.col
    band = np.zeros((diagonals.max() + 1, lower.shape[1]), order="F")
    band[diagonals, lower.col] = lower.data
    return cholesky_banded(band, lower=True, overwrite_ab=True)


def weighted_sum(coefficients: Array, weights: Array, places: Array) -> Array:
    """Return the jet in (z, places) of Sum_k w_k(z) spline_k(places).

    `weights` (n, 3, k) holds each w with its two derivatives, and `places` is (n, 3).
    """
    result = np.empty((jet.SIZE, len(places)))
    _fill(result, coefficients, np.ascontiguousarray(weights), np.ascontiguousarray(places))
    return result


@compiled
def _fill(result: Array, coefficients: Array, weights: Array, places: Array) -> None:
    sets = coefficients.shape[3]
    rows = coefficients.reshape(coefficients.shape[0], coefficients.shape[1], -1)
    first = np.empty(3, dtype=np.intp)
    basis = np.empty((3, 3, _ORDER))  # axis, derivative, function
    planes = np.empty((3, _ORDER, _ORDER * sets))
    lines = np.empty((3, 3, _ORDER * sets))
    for n in range(len(places)):
        for axis in range(3):
            cells = coefficients.shape[axis] - _DEGREE
            place = places[n, axis] * cells
            first[axis] = min(int(place), cells - 1) if place > 0 else 0  # NaN goes to 0 too
            for order in range(3):
                for i in range(_ORDER):
                    value = 0.0
                    for power in range(_DEGREE, -1, -1):
                        value = value * (place - first[axis]) + _TAYLOR[order, i, power]
                    basis[axis, order, i] = value * cells**order
        # The sum runs over one axis at a time.
        planes[:] = 0
        lines[:] = 0
        for i in range(_ORDER):
            for j in range(_ORDER):
                row = rows[first[0] + i, first[1] + j, first[2] * sets :]
                for a in range(3):
                    for k in range(_ORDER * sets):
                        planes[a, j, k] += basis[0, a, i] * row[k]
        for a in range(3):
            for b in range(3 - a):
                for j in range(_ORDER):
                    for k in range(_ORDER * sets):
                        lines[a, b, k] += basis[1, b, j] * planes[a, j, k]
        for element in range(len(_ORDERS)):
            in_z, a, b, c = _ORDERS[element]
            total = 0.0
            for i in range(_ORDER):
                for k in range(sets):
                    total += lines[a, b, i * sets + k] * basis[2, c, i] * weights[n, in_z, k]
            result[element, n] = total
