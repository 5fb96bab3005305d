"""B-splines in 1/T. There a Boltzmann factor is a plain exponential, and even steps crowd at Tc."""

from functools import cache
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.interpolate import BSpline

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.spec import Interval, Spec

_SLACK = 1e-12  # a temperature on an end is inside, however it was rounded


class Basis(Spec):
    """The splines in 1/T of which every curve is made."""

    inverse_t_per_gev: Interval
    """The range of 1/T."""
    step_per_gev: float = Field(ge=0.1, le=2)
    """The distance of the knots in 1/T."""
    degree: Literal[3, 5, 7]
    """The polynomial degree of the splines."""

    @property
    def t_range_gev(self) -> tuple[float, float]:
        low, high = self.inverse_t_per_gev
        return 1 / high, 1 / low

    @property
    def knots(self) -> Array:
        low, high = self.inverse_t_per_gev
        step = self.step_per_gev
        margin = self.degree * step
        return np.arange(low - margin, high + margin + step / 2, step)

    @property
    def centres_per_gev(self) -> Array:
        """The 1/T at which each function peaks."""
        half_width = (self.degree + 1) // 2
        return self.knots[half_width:-half_width]

    @property
    def size(self) -> int:
        return len(self.centres_per_gev)

    def at(self, t_gev: Array, order: int = 0) -> Array:
        """Return the functions, or their first or second derivative in ln T: (..., size)."""
        low, high = self.t_range_gev
        if np.any(t_gev < low * (1 - _SLACK)) or np.any(t_gev > high * (1 + _SLACK)):
            raise OutOfRangeError(f"The lattice fit covers T from {low:.3f} to {high:g} GeV.")
        splines = _splines(self)
        inverse_t = 1 / t_gev
        if order == 0:
            return splines(inverse_t)
        first = inverse_t[..., None] * splines(inverse_t, 1)
        return -first if order == 1 else first + inverse_t[..., None] ** 2 * splines(inverse_t, 2)


@cache
def _splines(basis: Basis) -> BSpline:
    return BSpline(basis.knots, np.eye(basis.size), basis.degree)
