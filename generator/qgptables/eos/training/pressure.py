"""The pressure of `physics.composition` in torch, to be differentiated in the weights too."""

import torch
from torch import Tensor

from qgptables.eos.physics import composition
from qgptables.eos.physics.spec import Features, Window
from qgptables.eos.training import ideal_gas, jet, network


def quasi_partons(
    weights: network.Weights, features: Features | None, points: Tensor
) -> tuple[Tensor, Tensor]:
    """Return the jets of the quasi-partons' pressure (15, ...) and masses over T (15, ..., 3).

    `points` is (..., 4), in GeV. With no `features` the networks are the paper's.
    """
    point = points.unbind(dim=-1)
    scales = features.scales if features else None
    inputs = torch.stack(composition.network_inputs(jet, scales, point), dim=-1)
    outputs = network.outputs(weights, inputs)
    masses = tuple(composition.mass_over_t(jet, scales, output, point) for output in outputs)
    return composition.quasi_partons(jet, ideal_gas, masses, point), torch.stack(masses, dim=-1)


def parton_share(window: Window, points: Tensor) -> Tensor:
    return composition.parton_share(jet, window.bounds, points.unbind(dim=-1))


def blend(partons: Tensor, gas: Tensor, share: Tensor) -> Tensor:
    return composition.blend(jet, partons, gas, share)
