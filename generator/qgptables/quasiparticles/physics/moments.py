"""The integrals over one state that all transport coefficients are made of, in units of T.

Each is a mean over a particle and its antiparticle, whose chemical potential changes only the
factor F. An integral that is odd in mu is divided by mu, so all are even and positive.
"""

import math

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.integrals import (
    CURRENT,
    GLUON_SHEAR,
    QUARK_SHEAR,
    Spectrum,
    momentum_quadrature,
    occupation_slope,
)

COUNT = 11
(
    ENTROPY,
    DENSITY,  # odd
    SHEAR,  # the Kubo integral K of eta
    CURRENT_1,  # K[p^2/3]
    CURRENT_W,  # K[w p^2/3], odd
    CURRENT_W2,
    SHELL_E2,  # Int d^3p/(2 pi)^3 F E^2, on the mass shell
    SHELL_E,  # odd
    SHELL_1,
    SHELL_OVER_E,  # odd
    SHELL_OVER_E2,
) = range(COUNT)
_LEAST_MU = 1e-5  # here an odd integral over mu has reached its limit, and still has its digits


def closed_moments(mass: Array, width: Array, mu: Array, *, boson: bool) -> Array:
    """Take m/T and gamma/T, as (...), and values of mu/T to the integrals (..., mu, COUNT).

    Gluons carry no charge: their mu counts as zero, and their odd integrals, never used, as 1.
    """
    mu = np.zeros_like(mu) if boson else np.maximum(np.abs(mu), _LEAST_MU)
    spectrum = Spectrum.of(mass, width)
    w = spectrum.energy
    current = spectrum.kubo_integrand(CURRENT)
    shear = spectrum.kubo_integrand(GLUON_SHEAR if boson else QUARK_SHEAR)
    even, odd = _occupations(w, spectrum.weights / math.pi, mu, boson=boson)
    momentum, measure = momentum_quadrature()
    energy = np.hypot(momentum, mass[..., None])
    even_on_shell, odd_on_shell = _occupations(energy, measure, mu, boson=boson)

    def integral(occupation: Array | None, integrand: Array) -> Array:
        return np.ones(1) if occupation is None else (occupation @ integrand[..., None])[..., 0]

    density = integral(odd, spectrum.phase_space)
    moments = [
        integral(even, w * spectrum.phase_space) - mu**2 * density,
        density,
        integral(even, shear),
        integral(even, current),
        integral(odd, current * w),
        integral(even, current * w**2),
        integral(even_on_shell, energy**2),
        integral(odd_on_shell, energy),
        integral(even_on_shell, np.ones_like(energy)),
        integral(odd_on_shell, 1 / energy),
        integral(even_on_shell, 1 / energy**2),
    ]
    return np.stack(np.broadcast_arrays(*moments), axis=-1)


def _occupations(
    energy: Array, weights: Array, mu: Array, *, boson: bool
) -> tuple[Array, Array | None]:
    """Return the even part of F, and its odd part over mu, times the weights: (..., mu, nodes)."""
    energy, weights, mu = energy[..., None, :], weights[..., None, :], mu[:, None]
    particles = weights * occupation_slope(energy - mu, boson=boson)
    if boson:
        return particles, None
    antiparticles = weights * occupation_slope(energy + mu, boson=boson)
    return (particles + antiparticles) / 2, (particles - antiparticles) / (2 * mu)
