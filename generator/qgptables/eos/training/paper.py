"""Training as printed in arXiv:2604.22352: the mean absolute errors of Eqs. (16) and (17), at mu = 0 only."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from qgptables.eos.physics.susceptibilities import hessian_route
from qgptables.eos.training import jet, pressure
from qgptables.eos.training.mass_constraints import mass_constraints
from qgptables.eos.training.network import Weights
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import FOURTH_ORDER, SECOND_ORDER

T_RANGE_GEV = (0.05, 0.4)
_TEMPERATURES = 70
_STEP = 0.01  # in mu/T, of the second differences of the Hessian that give the fourth order
_LEARNING_RATES = (3e-3, 1e-5)  # first and last; the paper names no optimiser


def train(
    start: Weights, curves: Curves, *, steps: int, density: float, on_step: Callable[[], None]
) -> Weights:
    t_gev = np.linspace(*T_RANGE_GEV, max(round(_TEMPERATURES * density), 2))
    # Eq. (16) divides the trace anomaly by T once too often; we compare dimensionless quantities.
    names = ("entropy", "trace", *SECOND_ORDER, *FOURTH_ORDER)
    targets = torch.tensor(np.array([curves(name, t_gev) for name in names]))
    offsets = np.vstack([np.zeros(3), _STEP * np.eye(3), -_STEP * np.eye(3)])
    points = torch.tensor(np.column_stack([np.ones(7), offsets])[:, None] * t_gev[:, None])
    weights = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    first, last = _LEARNING_RATES
    optimiser = torch.optim.Adam(weights.values(), lr=first)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps, eta_min=last)
    for _ in range(steps):
        optimiser.zero_grad()
        _loss(weights, points, targets).backward()
        optimiser.step()
        schedule.step()
        on_step()
    return {name: weight.detach() for name, weight in weights.items()}


def _loss(weights: Weights, points: Tensor, targets: Tensor) -> Tensor:
    """`points` is (7, temperatures, 4): mu = 0, then a step up and a step down along each charge."""
    partons, masses = pressure.quasi_partons(weights, points, symmetric=False)
    value, gradient, hessian = jet.unpack(partons)
    curvature = (hessian[1:4] + hessian[4:] - 2 * hessian[0]) / _STEP**2
    model = [gradient[0, :, 0], gradient[0, :, 0] - 4 * value[0]]
    for charges in (*SECOND_ORDER, *FOURTH_ORDER):
        axis, row, column = hessian_route(charges)
        model.append((hessian[0] if len(charges) == 2 else curvature[axis])[:, row, column])
    misfits = (
        torch.stack(model) - targets,
        gradient[0, :, 1:],
        mass_constraints(masses[0, 0], points[0, :, 0]),
    )
    return torch.stack([misfit.abs().sum() for misfit in misfits]).sum() / points.shape[1]
