"""The plain dynamical quasi-particle model: arXiv:2311.15984, Eqs. (5) to (8). Everything is in units of T."""

import math
from typing import NamedTuple

import torch
from torch import Tensor

T_C_GEV = 0.158
T_MAX_GEV = 3.2 * T_C_GEV
MASS_SHIFT_GEV = 0.03
# m = A g T for gluons and light quarks. The paper's text gives the squares of these.
MASS_FACTORS = torch.tensor([3 / 4, 1 / 3], dtype=torch.float64).sqrt()
_CASIMIRS = torch.tensor([3, 4 / 3, 4 / 3], dtype=torch.float64)
_MAGNETIC_CUTOFF = 14.4
_LEAST = 1e-6  # keeps the integrals finite where a setup drives g to zero; such nodes are flagged


class Partons(NamedTuple):
    g2: Tensor  # (...)
    factors: Tensor  # A of gluons and light quarks, (..., 2)
    masses: Tensor  # gluon, light, strange: (..., 3)
    widths: Tensor


def coupling(entropy_over_t3: Tensor) -> Tensor:
    """Return g^2: Eq. (5)."""
    return 169.934 * ((entropy_over_t3 / (19 * math.pi**2 / 9)) ** -0.178434 - 1) ** 1.14631


def widths_at(g2: Tensor) -> Tensor:
    """Return the three widths: Eq. (8)."""
    g2 = g2[..., None].clamp(min=_LEAST**2)
    return _CASIMIRS / 3 * g2 / (8 * math.pi) * torch.log1p(2 * _MAGNETIC_CUTOFF / g2)


def partons(
    g: Tensor, shift: Tensor, factors: Tensor = MASS_FACTORS, widths: Tensor | None = None
) -> Partons:
    """Eqs. (6), (7) and (31). `shift` is (m_s - m_l)/T; the factors and widths default to the DQPM's."""
    gluon, light = (factors * g[..., None]).unbind(dim=-1)
    masses = torch.stack([gluon, light, light + shift], dim=-1)
    widths = widths_at(g**2) if widths is None else widths
    return Partons(
        g**2, factors.expand(*g.shape, 2), masses.clamp(min=_LEAST), widths.clamp(min=_LEAST)
    )
