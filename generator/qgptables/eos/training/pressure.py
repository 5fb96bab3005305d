"""The pressure as a jet in torch, so that it can be differentiated in the weights too.

Its variables and units are those of `physics.evaluator.pressure`.
"""

import torch
from torch import Tensor

from qgptables.eos.physics.spec import WINDOW_EDGE, Features, Window
from qgptables.eos.training import jet, network
from qgptables.eos.training.ideal_gas import gluon_partials, quark_partials
from qgptables.lattice.flavour import QUARK_MU

_TO_QUARKS = torch.tensor(QUARK_MU)


def quasi_partons(
    weights: network.Weights, features: Features | None, points: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the jets of the quasi-partons' pressure (15, ...) and masses over T (15, ..., 3).

    `points` is (..., 4), in GeV. With no `features` the networks are the paper's.
    """
    # Short axes come before the points' own: torch is slow along a short last axis.
    t_gev = points[..., 0]
    scaled = jet.variables(points / points[..., :1])
    inverse_t = jet.power(scaled[:, :1], -1)
    scaled_quark_mu = torch.einsum("fc,jc...->jf...", _TO_QUARKS, scaled[:, 1:]).contiguous()
    quark_mu = jet.multiply(scaled_quark_mu, inverse_t)
    if features:
        inputs = _invariant_inputs(features, scaled[:, 0] * t_gev, quark_mu)
        masses = network.outputs(weights, inputs)
    else:
        masses_gev = network.outputs(weights, (scaled * t_gev).movedim(1, -1))
        masses = jet.multiply(masses_gev, inverse_t) / t_gev

    light, strange, gluon = masses.unbind(dim=1)
    total = jet.chain(gluon, *gluon_partials(gluon[0]))
    for mass, mu in zip((light, light, strange), quark_mu.unbind(dim=1), strict=True):
        total = total + jet.chain2(mass, mu, quark_partials(mass[0], mu[0]))
    return jet.multiply(total, jet.power(scaled[:, 0], 4)), masses.movedim(1, -1)


def parton_share(window: Window, points: Tensor) -> Tensor:
    """Return the jet of the quasi-partons' share of the pressure, as `Window` defines it."""
    variables = jet.variables(points / points[..., :1]) * points[..., 0]
    mu_gev = variables[:, 1:]
    bent_gev = torch.einsum("cd,jd...->jc...", torch.tensor(window.curvatures_per_gev), mu_gev)
    shifted_gev = variables[:, 0] + jet.multiply(mu_gev, bent_gev).sum(dim=1)
    low, high = window.t_range_gev
    across = jet.add_constant(shifted_gev, -(low + high) / 2) * 2 / (high - low)
    u = across[0].clamp(-WINDOW_EDGE, WINDOW_EDGE)
    pole = 1 / (1 - u**2)
    stretched = jet.chain(across, u * pole, (1 + u**2) * pole**2, 2 * u * (3 + u**2) * pole**3)
    return jet.sigmoid(window.steepness * stretched)


def blend(partons: Tensor, gas: Tensor, share: Tensor) -> Tensor:
    return jet.multiply(share, partons) + jet.multiply(jet.add_constant(-share, 1.0), gas)


def _invariant_inputs(features: Features, t_gev: Tensor, quark_mu: Tensor) -> Tensor:
    """Return the jets (15, ..., 5) of `BlendedModel.inputs`."""
    up, down, strange = quark_mu.unbind(dim=1)
    light = (up + down) / 2
    isospin = (up - down) / 2
    left = [
        light / features.light_scale,
        isospin / features.isospin_scale,
        strange / features.strange_scale,
        light / features.mixed_scale,
    ]
    right = [light, isospin, strange, strange]
    invariants = jet.asinh(jet.multiply(torch.stack(left, dim=1), torch.stack(right, dim=1)))
    log_t = features.log_t_factor * jet.log(t_gev / features.reference_gev)
    return torch.stack([log_t, *invariants.unbind(dim=1)], dim=-1)
