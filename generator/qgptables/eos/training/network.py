"""The three residual networks that give the light-quark, strange-quark and gluon masses."""

from collections.abc import Mapping

import torch
from torch import Tensor

from qgptables.eos.training import jet

SPECIES = ("light", "strange", "gluon")
Weights = Mapping[
    str, Tensor
]  # "gluon_weight_0", "gluon_bias_0", ...; the last layer is the output


def initial_weights(
    *, inputs: int, layers: int, width: int, output: float, seed: int
) -> dict[str, Tensor]:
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
    return [
        (weights[f"{species}_weight_{i}"], weights[f"{species}_bias_{i}"]) for i in range(count)
    ]


def outputs(weights: Weights, features: Tensor) -> Tensor:
    """Return the jets (15, 3, ...) of the three positive outputs, from those (15, ..., inputs) of the features."""
    return jet.softplus(
        torch.stack([_output(layers_of(weights, species), features) for species in SPECIES], dim=1)
    )


def _output(layers: list[tuple[Tensor, Tensor]], features: Tensor) -> Tensor:
    """Carry only gradients forward. With one output, the Hessian is then a sum over the SiLU units of

        (d output / d unit) SiLU''(z) grad z grad z,

    which takes one backward pass, and a third of the work of carrying whole jets through.
    """
    *hidden_layers, (last, last_bias) = layers
    value, gradient, units = features[0], features[1:5], []
    for index, (weight, bias) in enumerate(hidden_layers):
        z, dz = value @ weight + bias, gradient @ weight
        s = z.sigmoid()
        bell = s * (1 - s)
        slope = torch.addcmul(s, z, bell)
        units.append((weight, dz, slope, bell * (2 + z * (1 - 2 * s))))
        value, gradient = (
            (torch.addcmul(value, z, s), torch.addcmul(gradient, slope, dz))
            if index
            else (z * s, slope * dz)
        )
    influence, hessians = last[:, 0], []
    for index, (weight, dz, slope, curvature) in reversed(list(enumerate(units))):
        hessians.append((influence * curvature * dz).movedim(0, -2) @ dz.movedim(0, -1))
        through = (influence * slope) @ weight.T
        influence = influence + through if index else through
    hessian = jet.triangle(torch.stack(hessians).sum(dim=0)) + (features[5:] * influence).sum(
        dim=-1
    )
    return torch.cat([(value @ last[:, 0] + last_bias[0])[None], gradient @ last[:, 0], hessian])
