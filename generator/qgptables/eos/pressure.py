"""The one pressure from which everything follows, as a jet.

Each point is differentiated in (T, mu_B, mu_Q, mu_S)/T0, with T0 its own temperature, and the pressure is
p/T0^4. So the gradient is (s, n_B, n_Q, n_S)/T^3 and the Hessian is in units of T^2.
"""

import torch
from torch import Tensor

from qgptables.eos import jet, network
from qgptables.eos.domain import WINDOW_CURVATURE_PER_GEV, WINDOW_GEV
from qgptables.eos.ideal_gas import gluon_partials, quark_partials
from qgptables.lattice.flavour import QUARK_MU

_TO_QUARKS = torch.tensor(QUARK_MU.T)
# From (mu_u, mu_d, mu_s) to a = (mu_u + mu_d)/2, d = (mu_u - mu_d)/2 and z = mu_s.
_TO_ISOSPIN = torch.tensor([[0.5, 0.5, 0], [0.5, -0.5, 0], [0, 0, 1]], dtype=torch.float64)
_INVARIANT_SCALES = torch.tensor([2.0, 3.0, 8.0, 4.0], dtype=torch.float64)  # of a^2, d^2, z^2 and a z
WINDOW_STEEPNESS = 3.5


def quasi_partons(weights: network.Weights, points: Tensor, *, symmetric: bool) -> tuple[Tensor, Tensor]:
    """Return the jets of the quasi-parton pressure (15, ...) and of the masses over T (15, ..., 3)."""
    t_gev = points[..., :1]
    scaled = jet.variables(points / t_gev)
    inverse_t = jet.power(scaled[..., :1], -1)
    quark_mu = jet.multiply(scaled[..., 1:] @ _TO_QUARKS, inverse_t)
    if symmetric:
        masses = network.outputs(weights, _invariant_features(scaled[..., :1] * t_gev, quark_mu))
    else:  # as in the paper: T and mu in, masses out, all in GeV
        masses = jet.multiply(network.outputs(weights, scaled * t_gev), inverse_t) / t_gev
    quark_mass, gluon_mass = masses[..., [0, 0, 1]], masses[..., 2]
    quarks = jet.chain2(quark_mass, quark_mu, quark_partials(quark_mass[0], quark_mu[0]))
    gluons = jet.chain(gluon_mass, *gluon_partials(gluon_mass[0]))
    return jet.multiply(quarks.sum(dim=-1) + gluons, jet.power(scaled[..., 0], 4)), masses


def _invariant_features(t_gev: Tensor, quark_mu: Tensor) -> Tensor:
    """Return ln T and the four invariants of charge conjugation and isospin, each of order one."""
    isospin = quark_mu @ _TO_ISOSPIN
    invariants = jet.multiply(isospin[..., [0, 1, 2, 0]], isospin[..., [0, 1, 2, 2]])
    return torch.cat([3 * jet.log(t_gev / 0.17), jet.asinh(invariants / _INVARIANT_SCALES)], dim=-1)


def parton_share(points: Tensor) -> Tensor:
    """Return the jet of the quasi-partons' weight: infinitely smooth, and exactly 0 and 1 outside the window."""
    in_gev = jet.variables(points / points[..., :1]) * points[..., :1]
    shifted = in_gev[..., 0] + WINDOW_CURVATURE_PER_GEV * jet.multiply(in_gev[..., 1], in_gev[..., 1])
    low, high = WINDOW_GEV
    across = jet.add_constant(shifted, -(low + high) / 2) * 2 / (high - low)
    u = across[0].clamp(-0.999, 0.999)  # where the sigmoid is already 0 or 1 in float64
    edge = 1 / (1 - u**2)
    stretched = jet.chain(across, u * edge, (1 + u**2) * edge**2, 2 * u * (3 + u**2) * edge**3)
    return jet.sigmoid(WINDOW_STEEPNESS * stretched)


def blend(partons: Tensor, gas: Tensor, share: Tensor) -> Tensor:
    return jet.multiply(share, partons) + jet.multiply(jet.add_constant(-share, 1.0), gas)
