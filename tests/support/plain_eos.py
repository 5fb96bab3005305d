"""The model written the obvious way and differentiated by nested autograd, and the torch model."""

import numpy as np
import torch
from torch.nn.functional import silu, softplus

from qgptables.eos.physics.evaluator.ideal_gas import MOMENTA, WEIGHTS
from qgptables.eos.physics.spec import MASS_NETWORKS
from qgptables.eos.training import jet, network, pressure


def network_inputs(features, points):
    t, mu_b, mu_q, mu_s = points.T
    light = (mu_b / 3 + mu_q / 6) / t
    isospin = mu_q / 2 / t
    strange = (mu_b / 3 - mu_q / 3 - mu_s) / t
    invariants = [
        light**2 / features.light_scale,
        isospin**2 / features.isospin_scale,
        strange**2 / features.strange_scale,
        light * strange / features.mixed_scale,
    ]
    log_t = features.log_t_factor * torch.log(t / features.reference_gev)
    return torch.column_stack([log_t, *map(torch.asinh, invariants)])


def masses_over_t(model, points):
    inputs = network_inputs(model.features, points) if model.features else points
    weights = network.weights_from(model.networks)
    for species in MASS_NETWORKS:
        first, *residual, last = network.layers_of(weights, species)
        hidden = silu(inputs @ first.weight + first.bias)
        for weight, bias in residual:
            hidden = hidden + silu(hidden @ weight + bias)
        output = softplus(hidden @ last.weight + last.bias, threshold=50)[:, 0]
        yield output if model.features else output / points[:, 0]


def parton_pressure(model, points):
    """In GeV^4."""
    t, mu_b, mu_q, mu_s = points.T
    light, strange, gluon = (
        torch.sqrt(torch.tensor(MOMENTA) ** 2 + mass[:, None] ** 2)
        for mass in masses_over_t(model, points)
    )
    total = 16 / (gluon * torch.expm1(gluon))
    for energy, mu in [
        (light, (mu_b + 2 * mu_q) / 3),
        (light, (mu_b - mu_q) / 3),
        (strange, (mu_b - mu_q) / 3 - mu_s),
    ]:
        x = (mu / t)[:, None]
        total = total + 6 * (torch.sigmoid(x - energy) + torch.sigmoid(-x - energy)) / energy
    return total @ torch.tensor(WEIGHTS) * t**4


def torch_jets(model, points):
    """Return p/T^4, its two derivatives and the partons' masses in GeV, as training sees them."""
    tensor = torch.tensor(points)
    weights = network.weights_from(model.networks)
    total, masses = pressure.quasi_partons(weights, model.features, tensor)
    if model.blend:
        gas, window = model.blend
        cold = window.needs_gas(points)
        hadrons = jet.pack(*map(torch.tensor, gas.derivatives(points[cold])))
        share = pressure.parton_share(window, tensor[cold])
        total[:, cold] = pressure.blend(total[:, cold], hadrons, share)
    return [part.numpy() for part in (*jet.unpack(total), masses[0] * tensor[:, :1])]


def nested_autograd(pressure, points):
    """Return p/T^4, the gradient over T^3 and the Hessian over T^2, as NumPy arrays."""
    x = torch.tensor(points, requires_grad=True)
    value = pressure(x)
    (gradient,) = torch.autograd.grad(value.sum(), x, create_graph=True)
    rows = [torch.autograd.grad(gradient[:, i].sum(), x, retain_graph=True)[0] for i in range(4)]
    t = points[:, 0]
    parts = (value, gradient, torch.stack(rows, dim=1))
    return [(part.detach().numpy().T / t ** (4 - order)).T for order, part in enumerate(parts)]


def exact_gas_pressure(hadrons, point):
    """p/T^4 of a hadron list, by integrating each state's Bose or Fermi distribution."""
    k, weights = np.polynomial.legendre.leggauss(400)
    k = 40 * (k + 1)
    weights = 40 * weights
    energy = np.hypot(k, hadrons.mass_gev[:, None] / point[0])
    boltzmann = np.exp((hadrons.charges @ point[1:])[:, None] / point[0] - energy)
    sign = np.where(hadrons.charges[:, :1] == 0, -1, 1)
    return (
        hadrons.degeneracy @ (sign * np.log1p(sign * boltzmann)) @ (weights * k**2) / (2 * np.pi**2)
    )
