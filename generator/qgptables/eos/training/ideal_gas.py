"""Ideal quantum gases by 50-point quadrature: arXiv:2604.22352, Eq. (4).

With everything in units of T, and after one integration by parts, a degree of freedom has

    P(m, mu) = 1/(6 pi^2) Int dk k^4 f(E - mu) / E,    E = sqrt(k^2 + m^2).

The partial derivatives are those of the quadrature sum itself, so they agree with it to rounding.
"""

import numpy as np
import torch
from torch import Tensor

GLUON_STATES = 16
QUARK_STATES = 6  # per flavour; antiquarks have as many again


def _quadrature() -> tuple[Tensor, Tensor]:
    """Gauss-Legendre in u, with k = 64 sinh(3u)/sinh(3): dense at the Fermi surface, and reaching far."""
    nodes, weights = np.polynomial.legendre.leggauss(50)
    u, scale = (nodes + 1) / 2, 64 / np.sinh(3)
    k = scale * np.sinh(3 * u)
    return torch.tensor(k), torch.tensor(
        weights / 2 * scale * 3 * np.cosh(3 * u) * k**4 / (6 * np.pi**2)
    )


MOMENTA, WEIGHTS = _quadrature()


def _mass_partials(
    mass: Tensor, inverse: Tensor, f: Tensor, df: Tensor, ddf: Tensor
) -> tuple[Tensor, ...]:
    """Return P, P_m and P_mm from 1/E, the occupation f, -df/dE and d2f/dE2."""
    square = inverse * inverse
    ratio = f * inverse
    fall = (ratio + df) * square
    first = fall @ WEIGHTS
    second = ((3 * fall + ddf * inverse) * square) @ WEIGHTS
    return ratio @ WEIGHTS, -mass * first, mass**2 * second - first


def gluon_partials(mass: Tensor) -> tuple[Tensor, ...]:
    """Return the gluons' p/T^4 and its first two derivatives in m/T."""
    energy = (MOMENTA**2 + mass[..., None] ** 2).sqrt()
    boltzmann = (-energy).exp()
    f = boltzmann / (1 - boltzmann)
    df = f * (1 + f)
    return tuple(
        GLUON_STATES * p for p in _mass_partials(mass, 1 / energy, f, df, df * (1 + 2 * f))
    )


def quark_partials(mass: Tensor, mu: Tensor) -> tuple[Tensor, ...]:
    """Return (P, P_m, P_mu, P_mm, P_m_mu, P_mu_mu) of one flavour, quarks and antiquarks together."""
    energy = (MOMENTA**2 + mass[..., None] ** 2).sqrt()
    inverse = 1 / energy
    quark, antiquark = (mu[..., None] - energy).sigmoid(), (-mu[..., None] - energy).sigmoid()
    d_quark, d_antiquark = quark * (1 - quark), antiquark * (1 - antiquark)
    dd_quark, dd_antiquark = d_quark * (1 - 2 * quark), d_antiquark * (1 - 2 * antiquark)
    dd_sum = dd_quark + dd_antiquark
    p, p_m, p_mm = _mass_partials(mass, inverse, quark + antiquark, d_quark + d_antiquark, dd_sum)
    net = (d_quark - d_antiquark) * inverse
    p_m_mu = -mass * (((net + dd_quark - dd_antiquark) * inverse * inverse) @ WEIGHTS)
    partials = (p, p_m, net @ WEIGHTS, p_mm, p_m_mu, (dd_sum * inverse) @ WEIGHTS)
    return tuple(QUARK_STATES * partial for partial in partials)
