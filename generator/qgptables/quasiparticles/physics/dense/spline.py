"""Cubic splines with even knots, which compiled code can evaluate. Past the knots they give NaN."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import helper

_DEGREE = 3


class Knots(NamedTuple):
    start: float
    stop: float
    cells: int

    def sites(self) -> Array:
        """Return one for each coefficient: the knots, and the middles of the two end cells."""
        return self.start + (self.stop - self.start) * self._places() / self.cells

    def _places(self) -> Array:
        return np.sort(np.r_[: self.cells + 1, 0.5, self.cells - 0.5])

    def design(self) -> Array:
        """Return the matrix that takes the coefficients to the values at the sites."""
        places = self._places()
        matrix = np.zeros((len(places), len(places)))
        for row, place in zip(matrix, places, strict=True):
            first, weights = _cell.py_func(Knots(0, self.cells, self.cells), place)  # type: ignore[attr-defined]
            row[first:][: len(weights)] = weights
        return matrix


class Spline(NamedTuple):
    coefficients: Array  # (functions, *axes)
    knots: tuple[Knots, ...]

    @classmethod
    def of(cls, functions: Callable[..., Array], knots: Sequence[Knots]) -> Self:
        """`functions` takes each axis's sites, and returns (functions, *axes)."""
        values = functions(*(each.sites() for each in knots))
        for each in knots:  # each turn solves along the first axis, and moves it to the end
            values = np.tensordot(values, np.linalg.inv(each.design()), axes=(1, 1))
        return cls(np.ascontiguousarray(values), tuple(knots))


@helper
def fill_on_line(values: Array, spline: Spline, x: float) -> None:
    """Write the first functions at x, as many as there is room for."""
    first, weights = _cell(spline.knots[0], x)
    for function in range(len(values)):
        total = 0.0
        for i in range(_DEGREE + 1):
            total += weights[i] * spline.coefficients[function, first + np.uintp(i)]
        values[function] = total


@helper
def in_box(spline: Spline, function: int, x: float, y: float, z: float) -> float:
    row, x_weights = _cell(spline.knots[0], x)
    column, y_weights = _cell(spline.knots[1], y)
    layer, z_weights = _cell(spline.knots[2], z)
    total = 0.0
    for i in range(_DEGREE + 1):
        plane = 0.0  # short sums can run side by side in the processor
        for j in range(_DEGREE + 1):
            line = 0.0
            for k in range(_DEGREE + 1):
                at = (function, row + np.uintp(i), column + np.uintp(j), layer + np.uintp(k))
                line += z_weights[k] * spline.coefficients[at]
            plane += y_weights[j] * line
        total += x_weights[i] * plane
    return total


@helper
def _cell(knots: Knots, x: float) -> tuple[np.uintp, tuple[float, float, float, float]]:
    """Return the first of the coefficients that count at x, and their weights.

    The index is unsigned, which spares the compiled code a check.
    """
    place = (x - knots.start) * (knots.cells / (knots.stop - knots.start))
    is_inside = 0 <= place <= knots.cells
    first = min(int(place), knots.cells - 1) if is_inside else 0
    right = place - first if is_inside else np.nan
    left = 1 - right
    weights = (
        left**3 / 6,
        2 / 3 - right**2 + right**3 / 2,
        2 / 3 - left**2 + left**3 / 2,
        right**3 / 6,
    )
    return np.uintp(first), weights
