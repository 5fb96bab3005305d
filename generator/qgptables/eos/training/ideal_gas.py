"""The ideal gases of `physics.evaluator.ideal_gas` in torch, on the same quadrature."""

import torch
from torch import Tensor

from qgptables.eos.physics.evaluator.ideal_gas import GLUON_STATES, MOMENTA, QUARK_STATES, WEIGHTS

_MOMENTA = torch.tensor(MOMENTA)
_WEIGHTS = torch.tensor(WEIGHTS)


def gluon_partials(mass: Tensor) -> tuple[Tensor, ...]:
    """Return the gluons' p/T^4 and its first two derivatives in m/T."""
    energy = _energy(mass)
    boltzmann = (-energy).exp()
    f = boltzmann / (1 - boltzmann)
    df = f * (1 + f)
    partials = _by_mass(mass, 1 / energy, f, df, df * (1 + 2 * f))
    return tuple(GLUON_STATES * partial for partial in partials)


def quark_partials(mass: Tensor, mu: Tensor) -> tuple[Tensor, ...]:
    """Return (P, P_m, P_mu, P_mm, P_m_mu, P_mu_mu) of one flavour with its antiquarks."""
    energy = _energy(mass)
    inverse = 1 / energy
    f, df, ddf = _fermi(mu[..., None] - energy)
    anti_f, anti_df, anti_ddf = _fermi(-mu[..., None] - energy)
    total_ddf = ddf + anti_ddf
    net = (df - anti_df) * inverse
    p, p_m, p_mm = _by_mass(mass, inverse, f + anti_f, df + anti_df, total_ddf)
    p_mu = net @ _WEIGHTS
    p_m_mu = -mass * (((net + ddf - anti_ddf) * inverse * inverse) @ _WEIGHTS)
    p_mu_mu = (total_ddf * inverse) @ _WEIGHTS
    return tuple(QUARK_STATES * partial for partial in (p, p_m, p_mu, p_mm, p_m_mu, p_mu_mu))


def _energy(mass: Tensor) -> Tensor:
    return (_MOMENTA**2 + mass[..., None] ** 2).sqrt()


def _fermi(mu_less_energy: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the occupation f, -df/dE and d2f/dE2."""
    f = mu_less_energy.sigmoid()
    df = f * (1 - f)
    return f, df, df * (1 - 2 * f)


def _by_mass(
    mass: Tensor, inverse: Tensor, f: Tensor, df: Tensor, ddf: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """Return P, P_m and P_mm from 1/E, the occupation f, -df/dE and d2f/dE2."""
    square = inverse * inverse
    ratio = f * inverse
    fall = (ratio + df) * square
    first = fall @ _WEIGHTS
    second = ((3 * fall + ddf * inverse) * square) @ _WEIGHTS
    return ratio @ _WEIGHTS, -mass * first, mass**2 * second - first
