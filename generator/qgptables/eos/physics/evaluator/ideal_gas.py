"""Ideal quantum gases by 50-point quadrature: arXiv:2604.22352, Eq. (4).

With everything in units of T, and after one integration by parts, a degree of freedom has

    P(m, mu) = 1/(6 pi^2) Int dk k^4 f(E - mu) / E,    E = sqrt(k^2 + m^2).

The partial derivatives are those of the quadrature sum itself, so they agree with it to rounding.
"""

import math

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import helper_with, inlined
from qgptables.core.exponential import exp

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


_summed_in_any_order = helper_with(fastmath={"contract", "reassoc"})  # and so, several at once


@_summed_in_any_order
def gluon_partials(mass: float) -> tuple[float, float, float]:
    """Return (P, P_m, P_mm) of the gluons."""
    p = p_m = p_mm = 0.0
    for k in range(_NODES):
        energy = math.sqrt(MOMENTA[k] * MOMENTA[k] + mass * mass)
        boltzmann = exp(-energy)
        f = boltzmann / (1 - boltzmann)
        df = f * (1 + f)
        value, slope, curvature = _by_mass(mass, 1 / energy, f, df, df * (1 + 2 * f))
        weight = GLUON_STATES * WEIGHTS[k]
        p += weight * value
        p_m += weight * slope
        p_mm += weight * curvature
    return p, p_m, p_mm


@_summed_in_any_order
def quark_partials(mass: float, mu: float) -> tuple[float, ...]:
    """Return (P, P_m, P_mu, P_mm, P_m_mu, P_mu_mu) of one flavour with its antiquarks."""
    fugacity = math.exp(mu)
    anti_fugacity = math.exp(-mu)
    p = p_m = p_mu = p_mm = p_m_mu = p_mu_mu = 0.0
    for k in range(_NODES):
        energy = math.sqrt(MOMENTA[k] * MOMENTA[k] + mass * mass)
        inverse = 1 / energy
        boltzmann = exp(-energy)
        f, df, ddf = _fermi(boltzmann * fugacity)
        anti_f, anti_df, anti_ddf = _fermi(boltzmann * anti_fugacity)
        value, slope, curvature = _by_mass(mass, inverse, f + anti_f, df + anti_df, ddf + anti_ddf)
        net = (df - anti_df) * inverse
        weight = QUARK_STATES * WEIGHTS[k]
        p += weight * value
        p_m += weight * slope
        p_mu += weight * net
        p_mm += weight * curvature
        p_m_mu -= weight * mass * (net + (ddf - anti_ddf)) * inverse * inverse
        p_mu_mu += weight * (ddf + anti_ddf) * inverse
    if mu == 0:  # else rounding would leave a trace of charge
        p_mu = p_m_mu = 0.0
    return p, p_m, p_mu, p_mm, p_m_mu, p_mu_mu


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
    square = inverse_energy * inverse_energy
    ratio = f * inverse_energy
    fall = (ratio + df) * square
    bend = (3 * fall + ddf * inverse_energy) * square
    return ratio, -mass * fall, mass * mass * bend - fall
