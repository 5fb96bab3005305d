"""The terms that hold the model to the lattice curves at zero chemical potential."""

import math

import numpy as np
import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.regions import points_at
from qgptables.eos.training import jet
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.loss.points import Blend, Problem, predict, tensors
from qgptables.eos.training.loss.spec import Loss
from qgptables.eos.training.mass_constraints import mass_constraints
from qgptables.eos.training.network import Weights
from qgptables.eos.training.spec import MassConstraints
from qgptables.lattice.flavour import PRESSURE, STEFAN_BOLTZMANN, weights_along


def second_order(problem: Problem, loss: Loss, constraints: MassConstraints) -> Term:
    spec = loss.second_order
    coldest_gev = problem.model.window.t_range_gev[0]
    t_gev = np.geomspace(coldest_gev, loss.hottest_gev, problem.count(spec.temperatures))
    thermal_tolerances = {
        PRESSURE: spec.pressure_tolerance,
        "entropy": spec.entropy_tolerance,
        "heat_capacity": spec.heat_capacity_tolerance,
    }
    thermal = np.column_stack([problem.curves(name, t_gev) for name in thermal_tolerances])
    thermal_sigma = thermal * list(thermal_tolerances.values())

    directions = np.array(spec.directions)
    chi = np.column_stack(
        [problem.curves.combination(weights_along(each, each), t_gev) for each in directions]
    )
    chi_sigma = spec.chi_tolerance * chi + spec.chi_floor * (directions**2).sum(axis=1)
    along = torch.from_numpy(directions)

    def residuals(weights: Weights, blend: Blend, target: Tensor, sigma: Tensor) -> Tensor:
        pressure, gradient, hessian, masses = predict(weights, problem.model.features, blend)
        model_chi = ((along @ hessian[..., 1:, 1:]) * along).sum(dim=-1)
        model = [pressure[..., None], gradient[..., :1], hessian[..., 0, :1], model_chi]
        mass, _, mass_hessian = jet.unpack(masses)
        drift = mass_hessian[..., 1:, 1:].diagonal(dim1=-2, dim2=-1).sum(dim=-1) / mass
        misfits = [
            (torch.cat(model, dim=-1) - target) / sigma,
            mass_constraints(constraints, mass, blend.points[..., 0]) / spec.mass_tolerance,
            drift / spec.mass_drift_tolerance,
        ]
        return torch.cat(misfits, dim=-1)

    target = np.hstack([thermal, chi])
    sigma = np.hstack([thermal_sigma, chi_sigma]) * spec.loosening.at(t_gev[:, None])
    blend = problem.blend_at(at_zero_density(t_gev))
    return Term("second order", residuals, [blend, *tensors(target, sigma)])


def fourth_order(problem: Problem, loss: Loss) -> Term:
    """At a small step h, P' = X2 h + X4 h^3/6 and P'' = X2 + X4 h^2/2: one point gives X4."""
    spec = loss.fourth_order
    temperatures = _even_in_inverse(problem, spec.coldest_gev, loss.hottest_gev, spec.temperatures)
    units = spec.directions / np.linalg.norm(spec.directions, axis=1, keepdims=True)
    t_gev = temperatures.repeat(len(units))
    directions = np.tile(units, (len(temperatures), 1))

    def residuals(
        weights: Weights, blend: Blend, direction: Tensor, target: Tensor, sigma: Tensor
    ) -> Tensor:
        model = predict(weights, problem.model.features, blend)
        curvature = (model.hessian[..., 1:, 1:] * direction[..., None, :]).sum(dim=-1)
        excess = curvature - model.gradient[..., 1:] / spec.step
        fourth = 3 * (excess * direction).sum(dim=-1) / spec.step**2
        return ((fourth - target) / sigma)[..., None]

    flavour_weights = weights_along(*[directions] * 4)
    target = problem.curves.combination(flavour_weights, t_gev)
    sigma = spec.tolerance.at(t_gev) * (np.abs(target) + flavour_weights @ STEFAN_BOLTZMANN)
    blend = problem.blend_at(points_at(t_gev, spec.step * directions))
    return Term("fourth order", residuals, [blend, *tensors(directions, target, sigma)])


def higher_orders(problem: Problem, loss: Loss) -> Term:
    spec = loss.higher_orders
    temperatures = _even_in_inverse(problem, spec.coldest_gev, loss.hottest_gev, spec.temperatures)
    ray = np.array(spec.mu_b_over_t)
    t_gev = temperatures.repeat(len(ray))
    mu_over_t = np.outer(np.tile(ray, len(temperatures)), [1, 0, 0])
    blend = problem.blend_at(points_at(t_gev, mu_over_t))

    slope = problem.radial_slope(t_gev, mu_over_t, loss.t_prime)
    _, gas_gradient, _ = jet.unpack(blend.gas.T)
    expansion = torch.tensor(slope / mu_over_t[:, 0])
    baryons = torch.lerp(gas_gradient[:, 1], expansion, blend.parton_share[:, 0])
    to_chi = torch.tensor(np.column_stack([_chi_from_baryons(ray, order) for order in (6, 8)]))

    def residuals(weights: Weights, blend: Blend, baryons: Tensor, sigma: Tensor) -> Tensor:
        model = predict(weights, problem.model.features, blend)
        return (model.gradient[..., 1] - baryons) @ to_chi / sigma

    sigma = np.outer(spec.factor.at(temperatures), [spec.chi_600_tolerance, spec.chi_800_tolerance])
    data = [blend.in_groups(len(ray)), baryons.reshape(-1, len(ray)), torch.tensor(sigma)]
    return Term("higher orders", residuals, data)


def _even_in_inverse(problem: Problem, coldest_gev: float, hottest_gev: float, count: int) -> Array:
    return 1 / np.linspace(1 / coldest_gev, 1 / hottest_gev, problem.count(count))


def _chi_from_baryons(mu_b_over_t: Array, order: int) -> Array:
    """Return the weights that take n_B/T^3 at these points to chi_B of an even order."""
    odd_powers = np.arange(1, 2 * len(mu_b_over_t), 2)
    to_coefficients = np.linalg.inv(mu_b_over_t[:, None] ** odd_powers)
    return math.factorial(order - 1) * to_coefficients[order // 2 - 1]
