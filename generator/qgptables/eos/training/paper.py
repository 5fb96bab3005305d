"""Training as printed in arXiv:2604.22352: the mean absolute errors of Eqs. (16) and (17)."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from qgptables.eos.physics.regions import points_at
from qgptables.eos.physics.susceptibilities import hessian_route
from qgptables.eos.training import jet, pressure
from qgptables.eos.training.mass_constraints import mass_constraints
from qgptables.eos.training.network import Weights
from qgptables.eos.training.spec import MassConstraints, PaperTraining, Run
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import FOURTH_ORDER, SECOND_ORDER

# Eq. (16) divides the trace anomaly by T once too often; we compare dimensionless quantities.
_FITTED = ("entropy", "trace", *SECOND_ORDER, *FOURTH_ORDER)
_FEWEST_TEMPERATURES = 2


def train(
    start: Weights,
    curves: Curves,
    spec: PaperTraining,
    constraints: MassConstraints,
    run: Run,
    on_step: Callable[[], None],
) -> Weights:
    loss = loss_function(curves, spec, constraints, density=run.density)
    weights = {name: weight.clone().requires_grad_() for name, weight in start.items()}
    optimiser = torch.optim.Adam(weights.values(), lr=spec.first_learning_rate)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(
        optimiser, run.steps, eta_min=spec.last_learning_rate
    )
    for _ in range(run.steps):
        optimiser.zero_grad()
        loss(weights).backward()
        optimiser.step()
        schedule.step()
        on_step()
    return {name: weight.detach() for name, weight in weights.items()}


def loss_function(
    curves: Curves, spec: PaperTraining, constraints: MassConstraints, *, density: float
) -> Callable[[Weights], Tensor]:
    """Return the loss as a function of the weights. It sees only zero chemical potential."""
    count = max(round(spec.temperatures * density), _FEWEST_TEMPERATURES)
    t_gev = np.linspace(*spec.t_range_gev, count)
    targets = torch.tensor(np.array([curves(name, t_gev) for name in _FITTED]))
    # The stencil: mu = 0, then a step up along each charge, then a step down.
    offsets = spec.step * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])
    points = torch.tensor(np.array([points_at(t_gev, offset) for offset in offsets]))

    def loss(weights: Weights) -> Tensor:
        partons, mass_jets = pressure.quasi_partons(weights, None, points)
        value, gradient, hessian = jet.unpack(partons)
        centre, up, down = hessian.split([1, 3, 3])
        curvature = (up + down - 2 * centre) / spec.step**2
        entropy = gradient[0, :, 0]
        model = [
            entropy,
            entropy - 4 * value[0],
            *(centre[0, :, row, column] for _, row, column in map(hessian_route, SECOND_ORDER)),
            *(curvature[axis, :, row, col] for axis, row, col in map(hessian_route, FOURTH_ORDER)),
        ]
        net_densities = gradient[0, :, 1:]
        misfits = [
            torch.stack(model) - targets,
            net_densities,
            mass_constraints(constraints, mass_jets[0, 0], points[0, :, 0]),
        ]
        return torch.stack([misfit.abs().sum() for misfit in misfits]).sum() / count

    return loss
