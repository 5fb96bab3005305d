"""The terms that guide the model at finite density: the hadron gas, and the T' expansion."""

import numpy as np
import torch
from torch import Tensor

from qgptables.eos.training import jet
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.loss.points import Blend, Problem, predict, tensors
from qgptables.eos.training.loss.spec import GasMatch, TPrime
from qgptables.eos.training.network import Weights
from qgptables.eos.training.pressure import quasi_partons
from qgptables.lattice.flavour import QUARK_MU


def gas_match(problem: Problem, spec: GasMatch) -> Term:
    def residuals(
        weights: Weights,
        points: Tensor,
        gas_pressure: Tensor,
        gas_gradient: Tensor,
        metric: Tensor,
        tolerance: Tensor,
    ) -> Tensor:
        partons, _ = quasi_partons(weights, problem.model.features, points)
        pressure, gradient, _ = jet.unpack(partons)
        misfit = gradient * (gas_pressure / pressure)[..., None] - gas_gradient
        of_densities = (metric * misfit[..., None, :]).sum(dim=-1)
        of_pressure = (pressure / gas_pressure).log()[..., None]
        return torch.cat([of_pressure, of_densities], dim=-1) / tolerance[..., None]

    points = problem.sample(spec.patches)
    pressure, gradient, hessian = problem.gas.derivatives(points)
    # In the gas's own metric, a misfit of the densities counts by the T and mu that it would fake.
    metric = np.linalg.inv(np.linalg.cholesky(hessian * pressure[:, None, None]))
    shifted_gev = problem.model.window.shifted_temperature(points)
    depth = np.maximum(shifted_gev - spec.tight_until_gev, 0) / spec.loose_width_gev
    tolerance = spec.tolerance + spec.loose_tolerance * depth**2
    return Term("hadron gas", residuals, tensors(points, pressure, gradient, metric, tolerance))


def t_prime(problem: Problem, spec: TPrime, from_gev: float) -> Term:
    def residuals(weights: Weights, blend: Blend, target: Tensor, tolerance: Tensor) -> Tensor:
        gradient = predict(weights, problem.model.features, blend).gradient
        slope = (gradient[..., 1:] * blend.points[..., 1:]).sum(dim=-1) / blend.points[..., 0]
        return ((slope / target - 1) / tolerance)[..., None]

    points = problem.sample(spec.patches)
    points = points[points[:, 0] >= from_gev]
    t_gev = points[:, 0]
    mu_over_t = points[:, 1:] / points[:, :1]
    target = problem.radial_slope(t_gev, mu_over_t, spec)
    distance = ((mu_over_t @ QUARK_MU.T) ** 2).sum(axis=1)
    tolerance = spec.tolerance + spec.density_tolerance * distance * spec.loosening.at(t_gev)
    return Term("T' expansion", residuals, [problem.blend_at(points), *tensors(target, tolerance)])
