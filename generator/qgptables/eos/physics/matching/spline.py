"""Quartic splines with even knots on the unit cube, which are even about its centre."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline, NdBSpline
from scipy.linalg import cho_solve_banded, cholesky_banded
from scipy.special import factorial

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import helper, inlined
from qgptables.core.fours import ZERO, Four, Vector, dot, four_at
from qgptables.core.jet import Jet
from qgptables.eos.physics.matching.spec import Penalties

_DEGREE = 4
_ORDER = _DEGREE + 1  # so many basis functions meet in a cell
_POWERS = range(_ORDER)
_CELL = BSpline(np.arange(-_DEGREE, _ORDER + 1), np.eye(_ORDER), _DEGREE)
# SciPy 1.15 corrupts memory if asked for a derivative past the degree, so those zeros are padded.
_AT_START = np.pad(np.transpose([_CELL(0, power) for power in _POWERS]), [(0, 0), (0, 2)])
# Their polynomials across a cell, with two derivatives: (derivative, function, power).
_TAYLOR = np.array([_AT_START[:, extra:][:, :_ORDER] for extra in range(3)]) / factorial(_POWERS)
BASIS_SHAPE = (3, _ORDER, 3)  # axis, function, derivative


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


@inlined
def weighted_sum(
    coefficients: Array, weights: tuple[Vector, Vector, Vector], place: Vector, basis: Array
) -> Jet:
    """Return the jet in (z, place) of Sum_k w_k(z) spline_k(place), for four splines.

    `weights` holds the w with their two derivatives. The first element of `place` is not used, and
    `basis` is room to work in.
    """
    w, w_z, w_zz = weights
    row = _fill_basis(basis, 0, place.b, coefficients.shape[0] - _DEGREE)
    column = _fill_basis(basis, 1, place.q, coefficients.shape[1] - _DEGREE)
    layer = _fill_basis(basis, 2, place.s, coefficients.shape[2] - _DEGREE)
    total = jet.NOTHING
    for i in range(_ORDER):
        # The four splines on this plane, with their derivatives along it.
        f = f_q = f_s = f_qq = f_qs = f_ss = ZERO
        for j in range(_ORDER):
            line = coefficients[row + i, column + j]
            g = g_s = g_ss = ZERO
            for k in range(_ORDER):
                own = four_at(line, layer + k, 0)
                g = g + own * basis[2, k, 0]
                g_s = g_s + own * basis[2, k, 1]
                g_ss = g_ss + own * basis[2, k, 2]
            f = f + g * basis[1, j, 0]
            f_q = f_q + g * basis[1, j, 1]
            f_s = f_s + g_s * basis[1, j, 0]
            f_qq = f_qq + g * basis[1, j, 2]
            f_qs = f_qs + g_s * basis[1, j, 1]
            f_ss = f_ss + g_ss * basis[1, j, 0]
        hessian = Four(
            Four(dot(w_zz, f), 0.0, dot(w_z, f_q), dot(w_z, f_s)),
            ZERO,
            Four(dot(w_z, f_q), 0.0, dot(w, f_qq), dot(w, f_qs)),
            Four(dot(w_z, f_s), 0.0, dot(w, f_qs), dot(w, f_ss)),
        )
        plane = Jet(dot(w, f), Four(dot(w_z, f), 0.0, dot(w, f_q), dot(w, f_s)), hessian)
        across = jet.chain(jet.variables(place)[1], basis[0, i, 0], basis[0, i, 1], basis[0, i, 2])
        total = total + jet.multiply(plane, across)
    return total


@helper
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
            basis[axis, i, order] = value * stretch
        stretch *= cells
    return first
