"""The vector spectrum of a heavy quark of mass M: a transport peak under a free continuum.

This is the mock of arXiv:2106.08168, summed over the three spatial components. The peak holds for
M well above T. Spectra are in GeV^2, times in GeV^-1 and correlators in GeV^3.
"""

import numpy as np
from pydantic import Field
from scipy.special import roots_legendre, voigt_profile

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec
from qgptables.spectra.methods.figures.transport import half_gaussian
from qgptables.spectra.methods.kernel import Kernel

_COLOURS = 3
_STATES = 4 * _COLOURS  # of quarks and antiquarks, with their spins
_KUBO = 6  # rho/w = 6 chi D at w = 0

_QUADRATURE_ORDER = 400
_LEGENDRE_NODES, _LEGENDRE_WEIGHTS = roots_legendre(_QUADRATURE_ORDER)
_NODES = (_LEGENDRE_NODES + 1) / 2  # from 0 to 1
_WEIGHTS = _LEGENDRE_WEIGHTS / 2


class DiffusionModel(Spec):
    """The mock spectrum: a transport peak under a continuum."""

    mass_gev: float = Field(ge=0.5, le=5)
    """The mass M of the heavy quark."""
    drag_factor: Positive
    """The drag is this times T^2/M."""
    momentum_max_gev: float = Field(ge=5, le=50)
    """Where the susceptibility's integral ends."""
    reach_over_t: float = Field(ge=50, le=2000)
    """The peak and the continuum each end this many T above their start, or G(0) would diverge."""

    @property
    def two_pi_t_d(self) -> float:
        """The true 2 pi T D, dimensionless and the same at every T, from D = T/(M drag)."""
        return 2 * np.pi / self.drag_factor

    def drag_gev(self, t_gev: float) -> float:
        return self.drag_factor * t_gev**2 / self.mass_gev

    def susceptibility_gev2(self, t_gev: float) -> float:
        """Return chi = (12/T) Int d^3p/(2 pi)^3 n (1 - n), with the Fermi distribution n."""
        p_gev = self.momentum_max_gev * _NODES
        energy_gev = np.hypot(p_gev, self.mass_gev)
        integrand = (p_gev / (2 * np.cosh(energy_gev / (2 * t_gev)))) ** 2  # p^2 n (1 - n)
        weights = _STATES / t_gev * self.momentum_max_gev * _WEIGHTS
        return float(weights @ integrand / (2 * np.pi**2))

    def kubo_two_pi_t_d(self, rho_over_omega_gev: Array, t_gev: float) -> Array:
        """Return 2 pi T rho / (6 chi w), dimensionless. At w = 0 it is 2 pi T D."""
        return 2 * np.pi * t_gev * rho_over_omega_gev / (_KUBO * self.susceptibility_gev2(t_gev))

    def peak(self, omega_gev: Array, t_gev: float, drag_gev: float) -> Array:
        """Return rho = 6 chi (T/M) w drag / (w^2 + drag^2)."""
        strength = _KUBO * self.susceptibility_gev2(t_gev) * t_gev / self.mass_gev
        return strength * omega_gev * drag_gev / (omega_gev**2 + drag_gev**2)

    def peak_correlator(
        self, tau: Array, t_gev: float, drag_gev: float, *, above_gev: float = 0.0
    ) -> Array:
        """Return G of the peak, or of its part above some frequency."""
        # With w = drag tan(angle), a peak of any width is resolved. Nodes crowd into its tail.
        first = np.arctan(above_gev / drag_gev)
        span = np.arctan(self.reach_over_t * t_gev / drag_gev) - first
        angle = first + span * (1 - (1 - _NODES) ** 3)
        omega_gev = drag_gev * np.tan(angle)
        weights = drag_gev / np.cos(angle) ** 2 * span * 3 * (1 - _NODES) ** 2 * _WEIGHTS
        rho = self.peak(omega_gev, t_gev, drag_gev)
        return thermal_kernel(t_gev)(tau, omega_gev) @ (weights * rho)

    def continuum_correlator(
        self, tau: Array, t_gev: float, *, mass_error_gev: float = 0.0
    ) -> Array:
        """Return G of the free continuum, for a mass that may be off the true one.

        Above w = 2M, rho = (3 / 2 pi) w^2 tanh(w / 4T) sqrt(1 - r) (1 + r/2), with r = (2M/w)^2.
        """
        omega_gev, weights = self._continuum(t_gev, self.mass_gev + mass_error_gev)
        return thermal_kernel(t_gev)(tau, omega_gev) @ weights

    def correlator(self, tau: Array, t_gev: float) -> Array:
        peak = self.peak_correlator(tau, t_gev, self.drag_gev(t_gev))
        return peak + self.continuum_correlator(tau, t_gev)

    def smeared_transport_gev(self, t_gev: float, width_gev: float) -> float:
        """Return the mean of rho/w under a half Gaussian. The peak's is a Voigt profile's top."""
        area = np.pi * _KUBO * self.susceptibility_gev2(t_gev) * t_gev / self.mass_gev
        omega_gev, weights = self._continuum(t_gev, self.mass_gev)
        continuum = half_gaussian(omega_gev, width_gev) / omega_gev @ weights
        return float(area * voigt_profile(0, width_gev, self.drag_gev(t_gev)) + continuum)

    def _continuum(self, t_gev: float, mass_gev: float) -> tuple[Array, Array]:
        """Return a quadrature's nodes, and its weights times rho."""
        threshold_gev = 2 * mass_gev
        reach_gev = self.reach_over_t * t_gev
        omega_gev = threshold_gev + reach_gev * _NODES**2  # smooths the threshold's square root
        weights = 2 * reach_gev * _NODES * _WEIGHTS
        r = (threshold_gev / omega_gev) ** 2
        massless = _COLOURS / (2 * np.pi) * omega_gev**2 * np.tanh(omega_gev / (4 * t_gev))
        rho = massless * np.sqrt(1 - r) * (1 + r / 2)
        return omega_gev, weights * rho


def thermal_kernel(t_gev: float) -> Kernel:
    return Kernel("thermal", period=1 / t_gev)
