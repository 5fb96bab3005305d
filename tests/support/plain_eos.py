"""The default model written the obvious way, and differentiated by nested autograd."""

import numpy as np
import torch
from torch.nn.functional import silu, softplus

from qgptables.eos.training.ideal_gas import MOMENTA, WEIGHTS
from qgptables.eos.training.network import SPECIES, layers_of


def masses(model, points):
    t, mu_b, mu_q, mu_s = points.T
    if model.symmetric:
        a, d, z = (mu_b / 3 + mu_q / 6) / t, mu_q / 2 / t, (mu_b / 3 - mu_q / 3 - mu_s) / t
        invariants = torch.stack([a**2 / 2, d**2 / 3, z**2 / 8, a * z / 4], dim=1)
        features = torch.column_stack([3 * torch.log(t / 0.17), invariants.asinh()])
    else:
        features = points
    for species in SPECIES:
        first, *blocks, last = layers_of(model.weights, species)
        hidden = silu(features @ first[0] + first[1])
        for weight, bias in blocks:
            hidden = hidden + silu(hidden @ weight + bias)
        yield softplus(hidden @ last[0] + last[1], threshold=50)[:, 0] * (
            t if model.symmetric else 1
        )


def parton_pressure(model, points):
    """In GeV^4."""
    t, mu_b, mu_q, mu_s = points.T
    light, strange, gluon = (
        torch.sqrt(MOMENTA**2 + (m / t)[:, None] ** 2) for m in masses(model, points)
    )
    total = 16 / (gluon * torch.expm1(gluon))
    for energy, mu in [
        (light, (mu_b + 2 * mu_q) / 3),
        (light, (mu_b - mu_q) / 3),
        (strange, (mu_b - mu_q) / 3 - mu_s),
    ]:
        x = (mu / t)[:, None]
        total = total + 6 * (torch.sigmoid(x - energy) + torch.sigmoid(-x - energy)) / energy
    return total @ WEIGHTS * t**4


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
    k, weights = 40 * (k + 1), 40 * weights
    energy = np.hypot(k, hadrons.mass_gev[:, None] / point[0])
    boltzmann = np.exp((hadrons.charges @ point[1:])[:, None] / point[0] - energy)
    sign = np.where(hadrons.charges[:, :1] == 0, -1, 1)
    return (
        hadrons.degeneracy @ (sign * np.log1p(sign * boltzmann)) @ (weights * k**2) / (2 * np.pi**2)
    )
