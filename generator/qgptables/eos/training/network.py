"""The three residual networks that give the light-quark, strange-quark and gluon masses."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from qgptables.eos.physics.evaluator.network import Network
from qgptables.eos.physics.spec import MASS_NETWORKS
from qgptables.eos.training import jet
from qgptables.eos.training.spec import Shape, Start

Weights = Mapping[str, Tensor]  # "gluon_weight_0", "gluon_bias_0", ...; the last is the output


class Layer(NamedTuple):
    weight: Tensor  # (inputs, outputs)
    bias: Tensor


def initial_weights(shape: Shape, start: Start, *, inputs: int, seed: int) -> Weights:
    """Return random weights, of networks whose outputs are all near `start.output`."""
    generator = torch.Generator().manual_seed(seed)

    def random_layer(rows: int, columns: int, gain: float) -> Layer:
        noise = torch.randn(rows + 1, columns, generator=generator, dtype=torch.float64)
        scaled = gain / rows**0.5 * noise
        return Layer(weight=scaled[1:], bias=scaled[0])

    def random_layers() -> list[Layer]:
        first = random_layer(inputs, shape.width, gain=1.0)
        residual = [
            random_layer(shape.width, shape.width, gain=shape.layers**-0.5)
            for _ in range(shape.layers - 1)
        ]
        last = random_layer(shape.width, 1, gain=start.output_gain)
        return [first, *residual, Layer(last.weight, torch.full_like(last.bias, start.output))]

    return _named({species: random_layers() for species in MASS_NETWORKS})


def layers_of(weights: Weights, species: str) -> list[Layer]:
    count = len(weights) // (len(Layer._fields) * len(MASS_NETWORKS))
    return [
        Layer(weights[f"{species}_weight_{i}"], weights[f"{species}_bias_{i}"])
        for i in range(count)
    ]


def weights_from(networks: Mapping[str, Network]) -> Weights:
    """Return a stored model's networks as weights to train on."""

    def layers(network: Network) -> list[Layer]:
        arrays = [
            (network.first_weight, network.first_bias),
            *zip(network.residual_weight, network.residual_bias, strict=True),
            (network.output_weight[:, None], np.array([network.output_bias])),
        ]
        return [Layer(torch.tensor(weight), torch.tensor(bias)) for weight, bias in arrays]

    return _named({species: layers(networks[species]) for species in MASS_NETWORKS})


def networks_from(weights: Weights) -> dict[str, Network]:
    """The inverse of `weights_from`."""

    def network(species: str) -> Network:
        first, *residual, last = layers_of(weights, species)
        units = len(first.bias)
        return Network(
            first_weight=first.weight.numpy(),
            first_bias=first.bias.numpy(),
            residual_weight=np.reshape(
                [each.weight.numpy() for each in residual], (-1, units, units)
            ),
            residual_bias=np.reshape([each.bias.numpy() for each in residual], (-1, units)),
            output_weight=last.weight[:, 0].numpy(),
            output_bias=last.bias.item(),
        )

    return {species: network(species) for species in MASS_NETWORKS}


def outputs(weights: Weights, inputs: Tensor) -> list[Tensor]:
    """Return the jet (15, ...) of each network's output, from the inputs' (15, ..., inputs)."""
    return [_output(layers_of(weights, species), inputs) for species in MASS_NETWORKS]


def _named(layers: Mapping[str, list[Layer]]) -> Weights:
    weights = {}
    for species in MASS_NETWORKS:
        for i, layer in enumerate(layers[species]):
            weights[f"{species}_weight_{i}"] = layer.weight
            weights[f"{species}_bias_{i}"] = layer.bias
    return weights


def _output(layers: list[Layer], inputs: Tensor) -> Tensor:
    """Carry only gradients forward, and find the Hessian in one backward pass.

    With one output, it is a sum over the SiLU units of (d output / d unit) SiLU''(z) grad z grad z.
    """
    *hidden_layers, last = layers
    inputs = inputs[..., : len(hidden_layers[0].weight)]  # the paper's networks take one fewer
    value = inputs[0]
    gradient = inputs[1:5]
    visited = []
    for index, (weight, bias) in enumerate(hidden_layers):
        z = value @ weight + bias
        dz = gradient @ weight
        s = z.sigmoid()
        bell = s * (1 - s)
        slope = torch.addcmul(s, z, bell)
        curvature = bell * (2 + z * (1 - 2 * s))
        visited.append((weight, dz, slope, curvature))
        is_residual = index > 0
        value = torch.addcmul(value, z, s) if is_residual else z * s
        gradient = torch.addcmul(gradient, slope, dz) if is_residual else slope * dz

    output_weight = last.weight[:, 0]
    influence = output_weight  # d output / d unit
    bends = []
    for index, (weight, dz, slope, curvature) in reversed(list(enumerate(visited))):
        bends.append((influence * curvature * dz).movedim(0, -2) @ dz.movedim(0, -1))
        through = (influence * slope) @ weight.T
        is_residual = index > 0
        influence = influence + through if is_residual else through

    of_units = jet.triangle(torch.stack(bends).sum(dim=0))
    of_inputs = (inputs[5:] * influence).sum(dim=-1)
    output = value @ output_weight + last.bias[0]
    return torch.cat([output[None], gradient @ output_weight, of_units + of_inputs])
