"""Residual SiLU networks with one output each, applied to jets.

Only values and gradients are carried forward. The output's Hessian is then a sum over the units of

    (d output / d unit) silu''(z) grad z grad z,

which takes one backward pass, and a third of the work of carrying whole jets through.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined
from qgptables.core.exponential import exp
from qgptables.core.fours import Four, Vector, outer

INPUTS = 5  # at most
_BLOCK = 30  # points at a time, so that their layers stay in the processor's cache
_CARRIED = jet.HESSIAN  # a jet's value and first derivatives


class Network(NamedTuple):
    """h = silu(x W + b), then h += silu(h W + b) in each residual layer, and the output h.w + b."""

    first_weight: Array  # (inputs, units)
    first_bias: Array  # (units,)
    residual_weight: Array  # (layers, units, units)
    residual_bias: Array  # (layers, units)
    output_weight: Array  # (units,)
    output_bias: float


class Stack(NamedTuple):
    """Networks of one shape. Zeros make all layers square, and a last one holds the output."""

    weights: Array  # (networks, layers + 1, units, units)
    biases: Array  # (networks, layers + 1, units)

    @classmethod
    def of(cls, networks: Sequence[Network]) -> Self:
        size = max(INPUTS, len(networks[0].first_bias))
        depth = len(networks[0].residual_weight) + 2
        weights = np.zeros((len(networks), depth, size, size))
        biases = np.zeros((len(networks), depth, size))
        for weight, bias, network in zip(weights, biases, networks, strict=True):
            inputs, units = network.first_weight.shape
            weight[0, :inputs, :units] = network.first_weight
            weight[1:-1, :units, :units] = network.residual_weight
            weight[-1, :units, 0] = network.output_weight
            bias[0, :units] = network.first_bias
            bias[1:-1, :units] = network.residual_bias
            bias[-1, 0] = network.output_bias
        return cls(weights, biases)


@compiled
def outputs(weights: Array, biases: Array, inputs: Array) -> Array:
    """Return a jet for each point and network of a `Stack`, from `INPUTS` jets for each point."""
    networks, depth, units, _ = weights.shape
    layers = depth - 1
    count = len(inputs) // INPUTS
    results = np.empty((count * networks, jet.SIZE))
    for start in range(0, count, _BLOCK):
        size = min(_BLOCK, count - start)
        # The rows are the points' values, and then their derivatives in each variable.
        hidden = np.empty((_CARRIED * size, units))
        z = np.empty((layers, _CARRIED * size, units))
        slope = np.empty((layers, size, units))  # silu'(z)
        curvature = np.empty((layers, size, units))
        influence = np.empty((size, units))  # d output / d unit
        for network in range(networks):
            weight = weights[network]
            bias = biases[network]
            _load(hidden, inputs, start)
            for i in range(layers):
                np.dot(hidden, weight[i], z[i])
                _activate(hidden, z[i], bias[i], slope[i], curvature[i], i > 0)

            for n in range(size):
                for unit in range(units):
                    influence[n, unit] = weight[layers, unit, 0]
            for i in range(layers - 1, -1, -1):
                _go_back(influence, weight[i], slope[i], curvature[i], i > 0)

            for n in range(size):
                result = jet.NOTHING
                for k in range(INPUTS):
                    result = result + jet.jet_at(inputs, (start + n) * INPUTS + k) * influence[n, k]
                value = bias[layers, 0]
                for unit in range(units):
                    value += weight[layers, unit, 0] * hidden[n, unit]
                hessian = result.hessian
                for i in range(layers):
                    for unit in range(units):
                        gradient = _gradient(z, i, n, unit)
                        hessian = hessian + outer(gradient * curvature[i, n, unit], gradient)
                row = (start + n) * networks + network
                jet.put_jet(results, row, jet.Jet(value, result.gradient, hessian))
    return results


@inlined
def _load(hidden: Array, inputs: Array, start: int) -> None:
    size = len(hidden) // _CARRIED
    flat = hidden.ravel()
    for k in range(len(flat)):
        flat[k] = 0
    for n in range(size):
        for k in range(INPUTS):
            for place in range(_CARRIED):
                hidden[place * size + n, k] = inputs[(start + n) * INPUTS + k, place]


@inlined
def _activate(
    hidden: Array, z: Array, bias: Array, slope: Array, curvature: Array, is_residual: bool
) -> None:
    """Put silu(z + bias) and its gradient into `hidden`, and keep its two derivatives."""
    for n in range(len(slope)):
        for unit in range(len(bias)):
            z[n, unit] += bias[unit]
    kept = 1.0 if is_residual else 0.0
    values, arguments = hidden.reshape(_CARRIED, -1), z.reshape(_CARRIED, -1)
    slopes, curvatures = slope.ravel(), curvature.ravel()
    for k in range(len(slopes)):
        x = arguments[0, k]
        s = 1 / (1 + exp(-x))
        values[0, k] = kept * values[0, k] + x * s
        slopes[k] = s + x * s * (1 - s)
        curvatures[k] = s * (1 - s) * (2 + x * (1 - 2 * s))
    for place in range(1, _CARRIED):
        for k in range(len(slopes)):
            values[place, k] = kept * values[place, k] + slopes[k] * arguments[place, k]


@inlined
def _go_back(
    influence: Array, weight: Array, slope: Array, curvature: Array, is_residual: bool
) -> None:
    """Weigh the layer's two derivatives by `influence`, which becomes that of its inputs."""
    influences, slopes, curvatures = influence.ravel(), slope.ravel(), curvature.ravel()
    for k in range(len(influences)):
        slopes[k] *= influences[k]
        curvatures[k] *= influences[k]
    through = np.dot(slope, weight.T).ravel()
    kept = 1.0 if is_residual else 0.0
    for k in range(len(influences)):
        influences[k] = kept * influences[k] + through[k]


@inlined
def _gradient(z: Array, layer: int, n: int, unit: int) -> Vector:
    size = z.shape[1] // _CARRIED
    return Four(
        z[layer, size + n, unit],
        z[layer, 2 * size + n, unit],
        z[layer, 3 * size + n, unit],
        z[layer, 4 * size + n, unit],
    )
