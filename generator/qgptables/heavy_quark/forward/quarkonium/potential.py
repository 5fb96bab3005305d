"""The complex potential between a bottom quark and its antiquark: Eqs. (10) to (12)."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.labels import is_data_array
from qgptables.core.quantities import numbers_in
from qgptables.core.spec import Interval, Spec
from qgptables.core.units import from_fm

_DEBYE_FACTOR = 6 * np.pi  # (m_D/T)^2/alpha = 4 pi N_c (1 + N_f/6)/3, with N_c = N_f = 3
_NO_MEDIUM_GEV = np.float64(1e-4)


class Cornell(Spec):
    """The potential in the vacuum, V = -alpha/r + sigma r."""

    alpha: float = Field(gt=0, le=1)
    """The strength of the Coulomb term."""
    sigma_gev2: float = Field(gt=0, le=1)
    """The string tension."""

    def __call__(self, r_fm: Any) -> Array:
        """Return V in GeV."""
        r = from_fm(r_fm)
        return -self.alpha / r + self.sigma_gev2 * r

    def screened(self, a4_t_gev: Any, r_fm: Any, exp: Callable[[Any], Any] = np.exp) -> Any:
        """Return V_R in GeV, where the product of a4 and T has this value."""
        r = from_fm(r_fm)
        debye_gev = a4_t_gev * math.sqrt(_DEBYE_FACTOR * self.alpha)
        screening = exp(-debye_gev * r)
        coulomb = -self.alpha * (debye_gev + screening / r)
        string = self.sigma_gev2 * (2 - screening * (2 + debye_gev * r)) / debye_gev
        return coulomb + string


class _Parameters(NamedTuple):
    a0: Any
    a1: Any
    a2: Any
    a3: Any
    a4: Any
    t_switch: Any  # GeV


PARAMETERS = _Parameters._fields


class Potential(_Parameters):
    """The complex potential V_R + i V_I between a bottom quark and its antiquark in the plasma.

    Call it with T in GeV and r in fm, or pass it to `upsilon_raa`. Its parameters may be arrays
    that broadcast against T and r. On its own it has the vacuum potential of arXiv:2604.09198, and
    a model that evolves it gives it the model's.

    Args:
        a0: The power of T in V_I = -T^a0 (a1 r + a2 r^a3), with V_I and T in GeV and r in fm.
        a1: The factor of the term that is linear in r.
        a2: The factor of the term r^a3.
        a3: The power of r in that term.
        a4: The strength of screening in V_R: the Debye mass over its leading-order value.
        t_switch: The temperature in GeV below which the potential is that of the vacuum.

    Example:
        >>> potential = qgptables.Potential(a0=1.2, a1=0.1, a2=0.5, a3=2.5, a4=0.6, t_switch=0.175)
        >>> real, imaginary = potential(0.3, 0.5)
        >>> print(f"V_R = {real:.3f} GeV, V_I = {imaginary:.3f} GeV")
        V_R = 0.311 GeV, V_I = -0.033 GeV
    """

    vacuum = Cornell(alpha=np.pi / 12, sigma_gev2=0.2)

    def hot(self, t_gev: Any, r_fm: Any) -> tuple[Array, Array]:
        """Return V_R and V_I in GeV, as if the medium never switched off.

        V_R = -alpha (m + exp(-m r)/r) + sigma (2 - exp(-m r) (2 + m r))/m, where m is a4 times
        the leading-order Debye mass. V_I = -T^a0 (a1 r + a2 r^a3), with T in GeV and r in fm.
        Source: arXiv:2604.09198, Eqs. (10) to (12). Data probe it up to about 1 fm and 0.5 GeV.
        """
        imaginary = -(t_gev**self.a0) * (self.a1 * r_fm + self.a2 * r_fm**self.a3)
        return self.vacuum.screened(self.a4 * t_gev, r_fm), imaginary

    def cold(self, r_fm: Any) -> Array:
        """Return V in GeV in the vacuum. For a form of the user's own, that is its limit T -> 0."""
        if type(self).hot is Potential.hot:
            return self.vacuum(r_fm)
        real, _ = self.hot(_NO_MEDIUM_GEV, r_fm)
        return np.broadcast_to(real, np.shape(r_fm))

    def __call__(self, t_gev: Any, r_fm: Any) -> tuple[Array, Array]:
        """Return V_R and V_I in GeV. Below `t_switch` the potential is that of the vacuum."""
        t_gev = _plain(t_gev, "t_gev", "GeV")
        r_fm = _plain(r_fm, "r_fm", "fm")
        real, imaginary = self.hot(t_gev, r_fm)
        is_hot = t_gev >= self.t_switch
        return np.where(is_hot, real, self.cold(r_fm)), np.where(is_hot, imaginary, 0.0)

    def with_vacuum(self, vacuum: Cornell) -> Self:
        """Return a copy, of the same class, that has this alpha and sigma."""
        copy = self._replace()
        vars(copy).update(vars(self), vacuum=vacuum)
        return copy


def _plain(given: Any, name: str, unit: str) -> Any:
    """A DataArray keeps its dimensions, by which it broadcasts."""
    if is_data_array(given):
        return given.copy(data=numbers_in(unit, given, name)).drop_attrs()
    return numbers_in(unit, given, name)


# The paper's Table 4, and its Eq. (20).
PAPER_BEST_FIT = Potential(a0=1.018, a1=0.109, a2=0.429, a3=2.029, a4=0.103, t_switch=0.17)
PAPER_MOCK = Potential(a0=1.6, a1=0.2, a2=0.3, a3=2.7, a4=0.3, t_switch=0.18)


class Ranges(Spec):
    """A box of potentials: [low, high] of each parameter."""

    a0: Interval
    """The power of T in V_I = -T^a0 (a1 r + a2 r^a3), with V_I and T in GeV and r in fm."""
    a1: Interval
    """The factor of the term of V_I that is linear in r."""
    a2: Interval
    """The factor of the term r^a3 of V_I."""
    a3: Interval
    """The power of r in that term."""
    a4: Interval
    """The strength of screening in V_R: the Debye mass over its leading-order value."""
    t_switch: Interval
    """The temperature below which the potential is that of the vacuum, in GeV."""

    def bounds(self) -> Array:
        """Return the lows and the highs, (2, parameters)."""
        return np.array([getattr(self, name) for name in PARAMETERS]).T

    def from_unit_cube(self, unit: Array) -> Array:
        """Return the parameters (..., parameters) that lie at these shares of their ranges."""
        low, high = self.bounds()
        return low + unit * (high - low)

    def require_within(self, outer: "Ranges", what_outer_is: str) -> None:
        for name in PARAMETERS:
            low, high = getattr(self, name)
            least, most = getattr(outer, name)
            if low < least or high > most:
                raise ValueError(
                    f"{name} from {low:g} to {high:g} is outside {least:g} to {most:g}, "
                    f"which is {what_outer_is}"
                )
