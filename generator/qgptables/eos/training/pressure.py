"""The one pressure from which everything follows, as a jet.

Each point is differentiated in (T, mu_B, mu_Q, mu_S)/T0, with T0 its own temperature, and the pressure is
p/T0^4. So the gradient is (s, n_B, n_Q, n_S)/T^3 and the Hessian is in units of T^2.
"""

import torch
from torch import Tensor

from qgptables.eos.physics.domain import WINDOW_CURVATURE_PER_GEV, WINDOW_GEV
from qgptables.eos.training import jet, network
from qgptables.eos.training.ideal_gas import gluon_partials, quark_partials
from qgptables.lattice.flavour import QUARK_MU

_TO_QUARKS = torch.tensor(QUARK_MU)
WINDOW_STEEPNESS = 3.5


def quasi_partons(
    weights: network.Weights, points: Tensor, *, symmetric: bool
) -> tuple[Tensor, Tensor]:
    """Return the jets of the quasi-parton pressure (15, ...) and of the masses over T (15, ..., 3)."""
    # Short axes come before the points' own: torch is slow along a short last axis.
    t_gev, scaled = points[..., 0], jet.variables(points / points[..., :1])
    inverse_t = jet.power(scaled[:, :1], -1)
    quark_mu = jet.multiply(
        torch.einsum("fc,jc...->jf...", _TO_QUARKS, scaled[:, 1:]).contiguous(), inverse_t
    )
    if symmetric:
        masses = network.outputs(weights, _invariant_features(scaled[:, 0] * t_gev, quark_mu))
    else:  # as in the paper: T and mu in, masses out, all in GeV
        masses = (
            jet.multiply(network.outputs(weights, (scaled * t_gev).movedim(1, -1)), inverse_t)
            / t_gev
        )
    light, strange, gluon = masses.unbind(dim=1)
    total = jet.chain(gluon, *gluon_partials(gluon[0]))
    for mass, mu in zip((light, light, strange), quark_mu.unbind(dim=1), strict=True):
        total = total + jet.chain2(mass, mu, quark_partials(mass[0], mu[0]))
    return jet.multiply(total, jet.power(scaled[:, 0], 4)), masses.movedim(1, -1)


def _invariant_features(t_gev: Tensor, quark_mu: Tensor) -> Tensor:
    """Return ln T and the four invariants of charge conjugation and isospin, each of order one."""
    up, down, z = quark_mu.unbind(dim=1)
    a, d = (up + down) / 2, (up - down) / 2
    invariants = jet.multiply(
        torch.stack([a / 2, d / 3, z / 8, a / 4], dim=1), torch.stack([a, d, z, z], dim=1)
    )
    return torch.stack([3 * jet.log(t_gev / 0.17), *jet.asinh(invariants).unbind(dim=1)], dim=-1)


def parton_share(points: Tensor) -> Tensor:
    """Return the jet of the quasi-partons' weight: infinitely smooth, and exactly 0 and 1 outside the window."""
    t_gev, mu_b, *_ = (jet.variables(points / points[..., :1]) * points[..., 0]).unbind(dim=1)
    shifted = t_gev + WINDOW_CURVATURE_PER_GEV * jet.multiply(mu_b, mu_b)
    low, high = WINDOW_GEV
    across = jet.add_constant(shifted, -(low + high) / 2) * 2 / (high - low)
    u = across[0].clamp(-0.999, 0.999)  # where the sigmoid is already 0 or 1 in float64
    edge = 1 / (1 - u**2)
    stretched = jet.chain(across, u * edge, (1 + u**2) * edge**2, 2 * u * (3 + u**2) * edge**3)
    return jet.sigmoid(WINDOW_STEEPNESS * stretched)


def blend(partons: Tensor, gas: Tensor, share: Tensor) -> Tensor:
    return jet.multiply(share, partons) + jet.multiply(jet.add_constant(-share, 1.0), gas)
