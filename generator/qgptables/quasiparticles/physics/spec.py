"""The numbers that define the quasi-particle model. Equations are those of arXiv:2311.15984."""

from typing import Annotated

import numpy as np
from numpy.typing import NDArray
from pydantic import AfterValidator, Field

from qgptables.core.arguments import SINGLE_PRECISION
from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec

CALIBRATED = "calibrated"
COLLISIONS = "collisions"
_LARGEST_MASS_SHIFT_GEV = 0.5
_CALIBRATED_MU_GEV = 0.32  # that is mu_B = 0.6 GeV, as far as the DQPM claims to hold
_CALIBRATED_MU_OVER_T = 2.0
_FLAVOUR_WEIGHTS = np.array([1, 1, 0.5])  # strange quarks move the crossover less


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
    """The overall factor d of g^2."""
    entropy_power: float = Field(lt=0)
    """The power e of the entropy over its Stefan-Boltzmann limit."""
    coupling_power: Positive
    """The outer power f."""
    mass_shift: MassShift
    """The strange quarks' mass less the light quarks', in GeV."""


class PhysicalLimits(Spec):
    """A node past these limits is flagged as unphysical."""

    least_width_over_t: Positive
    """The transport coefficients diverge as a width collapses."""
    highest_cs2: float = Field(gt=0, le=1)
    """The squared speed of sound must lie between 0 and this."""


class SurrogateCentre(Spec):
    """What is subtracted from the inputs of the surrogate networks."""

    mass_over_t: float
    """What is subtracted from m/T."""
    width_over_t: float
    """What is subtracted from gamma/T."""


class Series(Spec):
    """The functions of `calibrated` and `collisions` are Chebyshev series in 1/T."""

    degree: int = Field(ge=2, le=16)
    """The degree of each series. A higher one follows the lattice curves better, and their ripples
    too."""
    lowest_gev: float = Field(ge=0.1, le=0.25)
    """The series' lowest temperature. A margin past the domain keeps the slopes good, for zeta."""
    highest_gev: float = Field(ge=0.3, le=2)
    """The series' highest temperature."""


class Reach(Spec):
    """Where `Transport` and `transport_dense` have values. It holds the equation of state's."""

    t_range_gev: Interval
    """The lowest and the highest temperature."""
    mu_gev: float = Field(gt=0, le=0.5)
    """The reach in the quarks' chemical potentials in cold matter."""
    mu_over_t: float = Field(gt=0, le=5)
    """sqrt(mu_u^2 + mu_d^2 + mu_s^2/2) goes up to the larger of mu_gev and this times T."""

    def holds(self, t_gev: Array, quark_mu_gev: Array) -> NDArray[np.bool_]:
        """Take T, and the three flavours' mu on a last axis. Rounding puts no point outside."""
        low_gev, high_gev = self.t_range_gev
        slack = 1 + SINGLE_PRECISION
        with np.errstate(all="ignore"):  # the points may be any numbers
            size_gev = np.sqrt(quark_mu_gev**2 @ _FLAVOUR_WEIGHTS)
            most_gev = np.maximum(self.mu_gev, self.mu_over_t * t_gev)
        is_in_range = (t_gev >= low_gev / slack) & (t_gev <= high_gev * slack)
        return is_in_range & (size_gev <= most_gev * slack)

    def __str__(self) -> str:
        low_gev, high_gev = self.t_range_gev
        return (
            f"T from {low_gev:g} to {high_gev:g} GeV, where the quarks' chemical potentials have "
            f"sqrt(mu_u^2 + mu_d^2 + mu_s^2/2) <= max({self.mu_gev:g} GeV, {self.mu_over_t:g} T)"
        )


class Carriers(Spec):
    """The effective masses of the hadrons that carry each charge."""

    baryon_gev: Positive
    """The mass that carries baryon number."""
    charge_gev: Positive
    """The mass that carries electric charge."""
    strange_gev: Positive
    """The mass that carries strangeness."""


class HadronicPhase(Spec):
    """How the coefficients go on below the crossover. It is no part of the model."""

    easing_gev: float = Field(ge=0, le=0.008)
    """The model is evaluated at T* = Tc - easing tanh((Tc - T)/easing), so it levels off."""
    bulk_width_gev: float
    """zeta then falls as exp(-((Tc - T)/width)^2)."""
    carriers: Carriers
    """kappa_aa falls as exp(-m_a/T), kappa_bb also with cosh(mu_B/T), and kappa_ab in between."""

    def eased_gev(self, t_gev: Array, t_c_gev: Array | float) -> Array:
        """Return T*, which is T itself above the crossover."""
        depth_gev = np.maximum(t_c_gev - t_gev, 0)
        kept_gev = self.easing_gev and self.easing_gev * np.tanh(depth_gev / self.easing_gev)
        return np.maximum(t_gev, t_c_gev) - kept_gev

    def bulk_share(self, t_gev: Array, t_c_gev: Array | float) -> Array:
        """Return zeta/s over its value at T*."""
        with np.errstate(divide="ignore", invalid="ignore"):  # the width may be zero
            share = np.exp(-(((t_c_gev - t_gev) / self.bulk_width_gev) ** 2))
        return np.where(t_gev < t_c_gev, share, 1.0)

    def current_shares(self, t_gev: Array, eased_gev: Array, mu_b_gev: Array) -> Array:
        """Return the root of kappa_aa/T^2 over its value at T*, with B, Q and S on a first axis."""
        masses_gev = [mass_gev for _, mass_gev in self.carriers]
        log_shares = np.multiply.outer(masses_gev, 1 / eased_gev - 1 / t_gev)
        log_shares[0] += np.log(np.cosh(mu_b_gev / t_gev) / np.cosh(mu_b_gev / eased_gev))
        return np.exp(log_shares / 2)


class ModelKeys(Spec):
    """Those of a recipe's keys that evaluation needs beside the trained results."""

    recommended: str
    """The setup that the tables recommend, and that `eval` and `export` take by default."""
    domain: Domain
    dqpm: Dqpm
    plain_setup: PlainSetup
    physical: PhysicalLimits
    hadronic: HadronicPhase
    reach: Reach

    @property
    def dense_setup(self) -> str:
        """The one of `Transport` and `transport_dense`. The paper's have no finite density."""
        return CALIBRATED if self.recommended == CALIBRATED else COLLISIONS

    def reach_of(self, setup: str) -> Reach:
        """`calibrated` ends with the paper's domain, and before its mean field runs away."""
        reach = self.reach
        if setup != CALIBRATED:
            return reach
        low_gev, high_gev = reach.t_range_gev
        narrower = {
            "t_range_gev": (low_gev, min(high_gev, self.domain.highest_gev)),
            "mu_gev": min(reach.mu_gev, _CALIBRATED_MU_GEV),
            "mu_over_t": min(reach.mu_over_t, _CALIBRATED_MU_OVER_T),
        }
        return reach.model_copy(update=narrower)
