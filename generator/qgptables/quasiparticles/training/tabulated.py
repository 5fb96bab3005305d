"""A table of the thermodynamic integrals. It speeds up training, and gives no published number."""

from functools import cache

import torch
from torch import Tensor

from qgptables.quasiparticles.physics.setups.dqpm import LEAST_OVER_T
from qgptables.quasiparticles.physics.thermodynamics import PerState, closed_form

# The nodes are even in sqrt(m/T) and sqrt(gamma/T). These reach 36 T, and are good to 3e-4.
_NODES = 400
_LARGEST_ROOT = 6.0


def tabulated(mass: Tensor, width: Tensor) -> PerState:
    """Return the closed form at this m/T and gamma/T, interpolated bilinearly in its logarithm."""
    roots = torch.stack([mass, width], dim=-1).sqrt()
    places = roots * (2 / _LARGEST_ROOT) - 1  # the table spans -1 to 1
    logarithms = torch.nn.functional.grid_sample(
        _logarithms(), places.reshape(1, 1, -1, 2), padding_mode="border", align_corners=True
    )
    return PerState(*logarithms.reshape(-1, *mass.shape).exp())


@cache
def _logarithms() -> Tensor:
    """Return the table as `grid_sample` takes it: (1, integrals, widths, masses)."""
    roots = torch.linspace(0, _LARGEST_ROOT, _NODES, dtype=torch.float64)
    nodes = roots.square().clamp(min=LEAST_OVER_T)
    rows = [torch.stack(closed_form(nodes, width)) for width in nodes]
    return torch.stack(rows, dim=1).log()[None]
