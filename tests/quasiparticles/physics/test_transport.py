import math

import numpy as np
import pytest
from scipy.integrate import quad
from support.plain_quasiparticles import fast_integrals, slope

from qgptables.quasiparticles.physics.coefficients import at_zero_density
from qgptables.quasiparticles.physics.integrals import spectra_of
from qgptables.quasiparticles.physics.kubo import kubo_transport
from qgptables.quasiparticles.physics.thermodynamics import entropy_over_t3


def kinetic(mass, width, power, *, boson=False):
    """Int d^3p/(2 pi)^3 f (1 +- f) p^power / E^2, times the relaxation time."""

    def integrand(p):
        energy = math.hypot(p, mass)
        return p ** (2 + power) * slope(energy, boson) / energy**2

    integral, _ = quad(integrand, 0, 80, epsrel=1e-10)
    return integral / (2 * np.pi**2) / (2 * width)


def kinetic_shear(masses, widths):
    """Return eta/T^3 of the gluons, and of the quarks."""
    gluon, light, strange = zip(masses, widths, strict=True)
    of_gluons = 16 * kinetic(*gluon, power=4, boson=True) / 15
    of_quarks = (24 * kinetic(*light, power=4) + 12 * kinetic(*strange, power=4)) / 15
    return of_gluons, of_quarks


def zeta_of(masses, widths, cs2, mass_slopes):
    """The slopes are d ln(m/T)/d ln T."""
    return at_zero_density(masses, widths, np.array(cs2), mass_slopes)["zeta"]


def test_narrow_widths_give_kinetic_theory():
    masses = np.array([1e-3, 3.0, 3.5])
    widths = np.array([1e-5, 2e-3, 3e-3])
    entropy = entropy_over_t3(spectra_of(masses, widths))
    result = kubo_transport(masses, widths)

    gluons, quarks = kinetic_shear(masses, widths)
    assert result["eta_over_s"] * entropy == pytest.approx(gluons + quarks, rel=1e-4)
    assert result["eta_over_s_paper"] * entropy == pytest.approx(2 * gluons + quarks / 2, rel=1e-4)

    def conductivity(charge, place):
        return 4 * np.pi / 137.036 * charge**2 * 12 * kinetic(masses[place], widths[place], 2) / 3

    up_and_down = conductivity(2 / 3, place=1) + conductivity(-1 / 3, place=1)
    strange = conductivity(-1 / 3, place=2)
    assert result["sigma_over_t"] == pytest.approx(up_and_down + strange, rel=2e-5)
    assert result["sigma_strange_over_t"] == pytest.approx(strange, rel=2e-5)


def test_one_narrow_quark_gives_kinetic_theory():
    _, _, _, quark_shear, *_ = fast_integrals(3, 0.005)
    assert quark_shear == pytest.approx(kinetic(3, 0.005, power=4) / 15, rel=5e-5)


def test_bulk_viscosity_vanishes_for_a_conformal_plasma():
    masses = np.array([3.0, 2.0, 2.0])
    widths = np.array([0.5, 0.2, 0.2])
    zeta = zeta_of(masses, widths, 1 / 3, mass_slopes=np.zeros(3))
    assert zeta == pytest.approx(0, abs=1e-25)


def test_massless_particles_give_weinbergs_bulk_viscosity():
    zeros = np.zeros(3)
    widths = np.array([0.5, 0.2, 0.2])
    cs2 = 0.3
    eta = sum(kinetic_shear(zeros, widths))
    zeta = zeta_of(zeros + 1e-12, widths, cs2, mass_slopes=zeros)
    assert zeta == pytest.approx(15 * eta * (1 / 3 - cs2) ** 2, rel=1e-8)
