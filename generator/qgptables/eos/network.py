"""The three residual networks that give the light-quark, strange-quark and gluon masses."""

from collections.abc import Mapping

import torch
from torch import Tensor

from qgptables.eos import jet

SPECIES = ("light", "strange", "gluon")
Weights = Mapping[str, Tensor]  # "gluon_weight_0", "gluon_bias_0", ...; the last layer is the output


def initial_weights(*, inputs: int, layers: int, width: int, output: float, seed: int) -> dict[str, Tensor]:
    """Return random weights of networks whose outputs all start near `output`."""
    generator = torch.Generator().manual_seed(seed)
    shapes = [(inputs, width), *[(width, width)] * (layers - 1), (width, 1)]
    weights = {}
    for species in SPECIES:
        for layer, shape in enumerate(shapes):
            last = layer == layers
            gain = (0.05 if last else 1.0 if layer == 0 else layers**-0.5) / shape[0] ** 0.5
            noise = torch.randn(shape[0] + 1, shape[1], generator=generator, dtype=torch.float64)
            weights[f"{species}_weight_{layer}"] = gain * noise[1:]
            weights[f"{species}_bias_{layer}"] = 0 * noise[0] + output if last else gain * noise[0]
    return weights


def layers_of(weights: Weights, species: str) -> list[tuple[Tensor, Tensor]]:
    count = len(weights) // (2 * len(SPECIES))
    return [(weights[f"{species}_weight_{i}"], weights[f"{species}_bias_{i}"]) for i in range(count)]


def outputs(weights: Weights, features: Tensor) -> Tensor:
    """Return the jets (15, ..., 3) of the three positive outputs, from those of the features."""
    results = []
    for species in SPECIES:
        (weight, bias), *blocks, last = layers_of(weights, species)
        hidden = jet.silu(features @ weight, bias)
        for weight, bias in blocks:
            hidden = hidden + jet.silu(hidden @ weight, bias)
        results.append(jet.add_constant(hidden @ last[0], last[1]))
    return jet.softplus(torch.cat(results, dim=-1))
