"""Quartic splines with even knots on the unit cube, which are even about its centre."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline, NdBSpline
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.special import factorial

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled_with, inlined
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.matching.spec import Penalties

_DEGREE = 4
_ORDER = _DEGREE + 1  # so many basis functions meet in a cell
_SETS = 4  # splines in a sum
_LINE = _ORDER * _SETS
_POWERS = range(_ORDER)
_CELL = BSpline(np.arange(-_DEGREE, _ORDER + 1), np.eye(_ORDER), _DEGREE)
# SciPy 1.15 corrupts memory if asked for a derivative past the degree, so those zeros are padded.
_AT_START = np.pad(np.transpose([_CELL(0, power) for power in _POWERS]), [(0, 0), (0, 2)])
# Their polynomials across a cell, with two derivatives: (derivative, function, power).
_TAYLOR = np.array([_AT_START[:, extra:][:, :_ORDER] for extra in range(3)]) / factorial(_POWERS)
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


@compiled_with(fastmath={"contract", "reassoc"})
def _fill(result: Array, coefficients: Array, weights: Array, places: Array) -> None:
    """The sum runs over one axis at a time. A line holds the last axis, and the sets."""
    rows, columns, depth, _ = coefficients.shape
    flat = coefficients.reshape(-1)
    basis = np.empty((3, 3, _ORDER))  # axis, derivative, function
    near = np.empty((_ORDER, _ORDER * _LINE))
    planes = np.empty((3, _ORDER * _LINE))
    lines = np.empty((3, 3, _LINE))
    for n in range(len(places)):
        row = _fill_basis(basis, 0, places[n, 0], rows - _DEGREE)
        column = _fill_basis(basis, 1, places[n, 1], columns - _DEGREE)
        layer = _fill_basis(basis, 2, places[n, 2], depth - _DEGREE)
        for i in range(_ORDER):
            for j in range(_ORDER):
                start = (((row + i) * columns + column + j) * depth + layer) * _SETS
                for k in range(_LINE):
                    near[i, j * _LINE + k] = flat[np.uintp(start + k)]  # unsigned needs no check
        for a in range(3):
            for k in range(_ORDER * _LINE):
                total = 0.0
                for i in range(_ORDER):
                    total += basis[0, a, i] * near[i, k]
                planes[a, k] = total
            for b in range(3 - a):
                for k in range(_LINE):
                    total = 0.0
                    for j in range(_ORDER):
                        total += basis[1, b, j] * planes[a, j * _LINE + k]
                    lines[a, b, k] = total
        for element in range(len(_ORDERS)):
            in_z, a = _ORDERS[element, 0], _ORDERS[element, 1]
            b, c = _ORDERS[element, 2], _ORDERS[element, 3]
            total = 0.0
            for i in range(_ORDER):
                for k in range(_SETS):
                    total += lines[a, b, i * _SETS + k] * basis[2, c, i] * weights[n, in_z, k]
            result[element, n] = total


@inlined
def _fill_basis(basis: Array, axis: int, place: float, cells: int) -> int:
    """Fill in one axis's functions that meet at this place, and return the number of the first."""
    first = min(int(place * cells), cells - 1) if place > 0 else 0  # NaN goes to 0 too
    offset = place * cells - first
    stretch = 1.0
    for order in range(3):
        for i in range(_ORDER):
            value = 0.0
            for power in range(_DEGREE, -1, -1):
                value = value * offset + _TAYLOR[order, i, power]
            basis[axis, order, i] = value * stretch
        stretch *= cells
    return first
