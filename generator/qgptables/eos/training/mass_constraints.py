"""The hard-thermal-loop constraints on the masses: arXiv:2604.22352, Eq. (17)."""

import torch
from torch import Tensor

_PERTURBATIVE_FROM_GEV = 2.5 * 0.150
_GLUON_OVER_QUARK = 1.5  # sqrt(3/2 (N_c/3 + N_f/6))
_CURRENT_MASS_GAP_GEV = 0.09  # m_s - m_ud in the MS-bar scheme at 2 GeV; the paper gives no figure


def mass_constraints(masses_over_t: Tensor, t_gev: Tensor) -> Tensor:
    """Return the two residuals (..., 2), from the light, strange and gluon masses (..., 3)."""
    light, strange, gluon = masses_over_t.unbind(dim=-1)
    ratio = (gluon / light - _GLUON_OVER_QUARK) * (t_gev > _PERTURBATIVE_FROM_GEV)
    return torch.stack([ratio, (strange - light) * t_gev / _CURRENT_MASS_GAP_GEV - 1], dim=-1)
