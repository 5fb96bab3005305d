"""The hard-thermal-loop constraints on the masses: arXiv:2604.22352, Eq. (17)."""

import torch
from torch import Tensor

from qgptables.eos.training.spec import MassConstraints


def mass_constraints(spec: MassConstraints, masses_over_t: Tensor, t_gev: Tensor) -> Tensor:
    """Return two dimensionless residuals (..., 2), from the masses (..., 3) of `MASS_NETWORKS`."""
    light, strange, gluon = masses_over_t.unbind(dim=-1)
    ratio = (gluon / light - spec.gluon_over_quark) * (t_gev > spec.perturbative_from_gev)
    gap = (strange - light) * t_gev / spec.strange_gap_gev - 1
    return torch.stack([ratio, gap], dim=-1)
