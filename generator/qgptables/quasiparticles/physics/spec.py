"""The numbers that define the quasi-particle model. Equations are those of arXiv:2311.15984."""

from typing import Annotated

import numpy as np
from pydantic import AfterValidator, Field

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec

_LARGEST_MASS_SHIFT_GEV = 0.5


def _plausible_shift(shift_gev: float) -> float:
    if not 0 <= shift_gev <= _LARGEST_MASS_SHIFT_GEV:
        raise ValueError(
            f"mass_shift must lie between 0 and {_LARGEST_MASS_SHIFT_GEV}; give GeV, not MeV"
        )
    return shift_gev


MassShift = Annotated[float, AfterValidator(_plausible_shift)]


class Domain(Spec):
    """The temperatures at which the model holds, and the pressure that it starts from."""

    t_c_gev: float = Field(ge=0.1, le=0.25)
    """The crossover temperature, which is the lowest."""
    highest_over_t_c: float = Field(ge=1.5, le=10)
    """The highest temperature, over Tc."""
    pressure_at_t_c_gev4: Positive
    """The lattice value from which Eq. (18) integrates the entropy. Change it with Tc."""

    @property
    def highest_gev(self) -> float:
        return self.highest_over_t_c * self.t_c_gev

    def holds(self, low_gev: float, high_gev: float) -> bool:
        """Return whether this range of temperatures lies within the domain."""
        return self.t_c_gev <= low_gev and high_gev <= self.highest_gev

    def even_temperatures_gev(self, count: int) -> Array:
        """Return this many temperatures, from one end to the other."""
        return np.linspace(self.t_c_gev, self.highest_gev, count)

    def __str__(self) -> str:
        return f"{self.t_c_gev:g} to {self.highest_gev:g} GeV"


class Dqpm(Spec):
    """How the dynamical quasi-particle model gets masses and widths from the coupling g."""

    gluon_factor_squared: Positive
    """A^2 in the gluon's mass m = A g T."""
    light_factor_squared: Positive
    """The same for the light quarks."""
    magnetic_cutoff: Positive
    """The constant c in the logarithm ln(1 + 2c/g^2) of the widths, Eq. (8)."""


class PlainSetup(Spec):
    """The setup `dqpm`, which is not trained: g^2 = d ((s/s_SB)^e - 1)^f, Eq. (5)."""

    coupling_scale: Positive
    """The constant d."""
    entropy_power: float = Field(lt=0)
    """The constant e."""
    coupling_power: Positive
    """The constant f."""
    mass_shift: MassShift
    """m_s - m_l in GeV."""


class PhysicalLimits(Spec):
    """A node past these limits is flagged as unphysical."""

    least_width_over_t: Positive
    """The transport coefficients diverge as a width collapses."""
    highest_cs2: float = Field(gt=0, le=1)
    """The squared speed of sound must lie between 0 and this."""


class SurrogateCentre(Spec):
    """What is subtracted from the inputs of the surrogate networks."""

    mass_over_t: float
    """From m/T."""
    width_over_t: float
    """From gamma/T."""


class Series(Spec):
    """The functions of the setup `calibrated` are Chebyshev series in 1/T."""

    degree: int = Field(ge=2, le=16)
    """A higher one follows the lattice curves more closely, and their ripples too."""
    lowest_gev: float = Field(ge=0.1, le=0.25)
    """Where they start. A margin past the domain keeps the slopes good, which zeta needs."""
    highest_gev: float = Field(ge=0.3, le=1.2)
    """Where they end."""


class HadronicPhase(Spec):
    """How the exports go on below Tc. This is a parametrisation, and no part of the model."""

    bulk_width_gev: float
    """zeta/s falls as exp(-((Tc - T)/width)^2). eta/s keeps its value."""

    def bulk_share(self, t_gev: Array, t_c_gev: float) -> Array:
        """Return zeta/s over its value at Tc below it, and 1 above."""
        is_below = t_gev < t_c_gev
        share = np.ones_like(t_gev)
        share[is_below] = np.exp(-(((t_c_gev - t_gev[is_below]) / self.bulk_width_gev) ** 2))
        return share


class ModelKeys(Spec):
    """Those of a recipe's keys that evaluation needs beside the trained results."""

    recommended: str
    """The setup that the tables recommend, and that `eval` and `export` take by default."""
    domain: Domain
    dqpm: Dqpm
    plain_setup: PlainSetup
    physical: PhysicalLimits
    hadronic: HadronicPhase
