"""Ideal quantum gases by 50-point quadrature: arXiv:2604.22352, Eq. (4).

With everything in units of T, and after one integration by parts, a degree of freedom has

    P(m, mu) = 1/(6 pi^2) Int dk k^4 f(E - mu) / E,    E = sqrt(k^2 + m^2).

The partial derivatives are those of the quadrature sum itself, so they agree with it to rounding.
"""

import math

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined
from qgptables.eos.physics.evaluator.exponential import exponentiate

GLUON_STATES = 16
QUARK_STATES = 6  # per flavour; antiquarks have as many again
_NODES = 50
_LAST_MOMENTUM = 64
_STRETCH = 3


def _quadrature() -> tuple[Array, Array]:
    """Gauss-Legendre in u, with k ~ sinh(stretch u): dense at the Fermi surface, yet long."""
    nodes, weights = np.polynomial.legendre.leggauss(_NODES)
    u = (nodes + 1) / 2
    scale = _LAST_MOMENTUM / np.sinh(_STRETCH)
    k = scale * np.sinh(_STRETCH * u)
    dk = weights / 2 * scale * _STRETCH * np.cosh(_STRETCH * u)
    return k, dk * k**4 / (6 * np.pi**2)


MOMENTA, WEIGHTS = _quadrature()


@compiled
def boltzmann_factors(mass: Array) -> tuple[Array, Array]:
    """Return 1/E and exp(-E), each (momenta, n), for the masses over T (n,)."""
    inverse_energy = np.empty((_NODES, len(mass)))
    boltzmann = np.empty((_NODES, len(mass)))
    for k in range(_NODES):
        for n in range(len(mass)):
            energy = math.sqrt(MOMENTA[k] ** 2 + mass[n] ** 2)
            inverse_energy[k, n] = 1 / energy
            boltzmann[k, n] = -energy
        exponentiate(boltzmann[k])
    return inverse_energy, boltzmann


@compiled
def gluon_partials(mass: Array, inverse_energy: Array, boltzmann: Array) -> Array:
    """Return (P, P_m, P_mm) of the gluons, (3, n). The last arguments are `boltzmann_factors`."""
    partials = np.zeros((3, len(mass)))
    for k in range(_NODES):
        weight = GLUON_STATES * WEIGHTS[k]
        for n in range(len(mass)):
            f = boltzmann[k, n] / (1 - boltzmann[k, n])
            df = f * (1 + f)
            p, p_m, p_mm = _by_mass(mass[n], inverse_energy[k, n], f, df, df * (1 + 2 * f))
            partials[0, n] += weight * p
            partials[1, n] += weight * p_m
            partials[2, n] += weight * p_mm
    return partials


@compiled
def quark_partials(mass: Array, mu: Array, inverse_energy: Array, boltzmann: Array) -> Array:
    """Return (P, P_m, P_mu, P_mm, P_m_mu, P_mu_mu) of one flavour with its antiquarks, (6, n)."""
    partials = np.zeros((6, len(mass)))
    fugacity = np.empty((2, len(mass)))
    for n in range(len(mass)):
        fugacity[0, n] = math.exp(mu[n])
        fugacity[1, n] = math.exp(-mu[n])
    for k in range(_NODES):
        weight = QUARK_STATES * WEIGHTS[k]
        for n in range(len(mass)):
            inverse = inverse_energy[k, n]
            f, df, ddf = _fermi(boltzmann[k, n] * fugacity[0, n])
            anti_f, anti_df, anti_ddf = _fermi(boltzmann[k, n] * fugacity[1, n])
            p, p_m, p_mm = _by_mass(mass[n], inverse, f + anti_f, df + anti_df, ddf + anti_ddf)
            p_mu = (df - anti_df) * inverse
            p_m_mu = -mass[n] * (p_mu + (ddf - anti_ddf)) * inverse**2
            p_mu_mu = (ddf + anti_ddf) * inverse
            partials[0, n] += weight * p
            partials[1, n] += weight * p_m
            partials[2, n] += weight * p_mu
            partials[3, n] += weight * p_mm
            partials[4, n] += weight * p_m_mu
            partials[5, n] += weight * p_mu_mu
    return partials


@inlined
def _fermi(boltzmann: float) -> tuple[float, float, float]:
    """Return the occupation f, -df/dE and d2f/dE2, from exp(mu - E)."""
    empty = 1 / (1 + boltzmann)
    f = boltzmann * empty
    df = f * empty
    return f, df, df * (empty - f)


@inlined
def _by_mass(
    mass: float, inverse_energy: float, f: float, df: float, ddf: float
) -> tuple[float, float, float]:
    """Return f/E and its first two derivatives in the mass, from f, -df/dE and d2f/dE2."""
    ratio = f * inverse_energy
    fall = (ratio + df) * inverse_energy**2
    bend = (3 * fall + ddf * inverse_energy) * inverse_energy**2
    return ratio, -mass * fall, mass**2 * bend - fall
