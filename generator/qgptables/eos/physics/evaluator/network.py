"""A residual SiLU network with one output, applied to jets.

Only values and gradients are carried forward. The output's Hessian is then a sum over the units of

    (d output / d unit) silu''(z) grad z grad z,

which takes one backward pass, and a third of the work of carrying whole jets through.
"""

from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled
from qgptables.eos.physics.evaluator.exponential import exponentiate

# Points at a time, so that a layer's jets stay in the processor's cache. With a power of two,
# their rows would compete for the same lines of it.
_BLOCK = 120
_CARRIED = 5  # a jet's value and first derivatives; its second derivatives follow


class Network(NamedTuple):
    """h = silu(x W + b), then h += silu(h W + b) in each residual layer, and the output h.w + b."""

    first_weight: Array  # (inputs, units)
    first_bias: Array  # (units,)
    residual_weight: Array  # (layers, units, units)
    residual_bias: Array  # (layers, units)
    output_weight: Array  # (units,)
    output_bias: float


class _Layer(NamedTuple):
    """What the backward pass needs of the forward one."""

    weight: Array
    z: Array  # (units, 5, n): the argument of silu without its bias, and its gradient
    slope: Array  # (units, n): silu'(z)
    curvature: Array


def output(network: Network, inputs: Array) -> Array:
    """Return the jet (15, n) of the output, from the jets (inputs, 15, n) of the inputs."""
    result = np.empty(inputs.shape[1:])
    for start in range(0, inputs.shape[2], _BLOCK):
        block = slice(start, start + _BLOCK)
        carried = inputs[:, :_CARRIED, block].copy()
        hessians = inputs[:, _CARRIED:, block].copy()
        result[:_CARRIED, block], result[_CARRIED:, block] = _apply(network, carried, hessians)
    result[0] += network.output_bias
    return result


@compiled
def _apply(network: Network, carried: Array, hessians: Array) -> tuple[Array, Array]:
    """Return the two parts of the output's jet, without its bias, from those of the inputs'."""
    inputs, pairs, count = hessians.shape
    units = len(network.first_bias)

    hidden = np.zeros((units, _CARRIED, count))
    layers = [_forward(hidden, carried, network.first_weight, network.first_bias)]
    for i in range(len(network.residual_bias)):
        layers.append(
            _forward(hidden, hidden, network.residual_weight[i], network.residual_bias[i])
        )

    result = np.zeros((_CARRIED, count))
    influence = np.empty((units, count))  # d output / d unit
    for unit in range(units):
        weight = network.output_weight[unit]
        for n in range(count):
            influence[unit, n] = weight
        for place in range(_CARRIED):
            for n in range(count):
                result[place, n] += weight * hidden[unit, place, n]

    hessian = np.zeros((pairs, count))
    for i in range(len(layers) - 1, 0, -1):
        through = _backward(hessian, influence, layers[i])
        for unit in range(units):
            for n in range(count):
                influence[unit, n] += through[unit, n]
    input_influence = _backward(hessian, influence, layers[0])
    for row in range(inputs):
        for pair in range(pairs):
            for n in range(count):
                hessian[pair, n] += input_influence[row, n] * hessians[row, pair, n]
    return result, hessian


@compiled
def _forward(hidden: Array, inputs: Array, weight: Array, bias: Array) -> _Layer:
    """Add silu(inputs @ weight + bias) and its gradient to `hidden`. Both are (units, 5, n)."""
    units, _, count = hidden.shape
    z = np.dot(weight.T, inputs.reshape(len(inputs), -1)).reshape(hidden.shape)
    slope = np.empty((units, count))
    curvature = np.empty((units, count))
    decay = np.empty(count)
    for unit in range(units):
        for n in range(count):
            decay[n] = -(z[unit, 0, n] + bias[unit])
        exponentiate(decay)
        for n in range(count):
            x = z[unit, 0, n] + bias[unit]
            s = 1 / (1 + decay[n])
            hidden[unit, 0, n] += x * s
            slope[unit, n] = s + x * s * (1 - s)
            curvature[unit, n] = s * (1 - s) * (2 + x * (1 - 2 * s))
        for i in range(1, _CARRIED):
            for n in range(count):
                hidden[unit, i, n] += slope[unit, n] * z[unit, i, n]
    return _Layer(weight, z, slope, curvature)


@compiled
def _backward(hessian: Array, influence: Array, layer: _Layer) -> Array:
    """Add the layer's part of the Hessian (10, n), and return d output / d input through it."""
    weight, z, slope, curvature = layer
    units, count = influence.shape
    through = np.empty((units, count))
    bend = np.empty(count)
    for unit in range(units):
        for n in range(count):
            through[unit, n] = influence[unit, n] * slope[unit, n]
            bend[n] = influence[unit, n] * curvature[unit, n]
        place = 0
        for i in range(1, _CARRIED):
            for j in range(i, _CARRIED):
                for n in range(count):
                    hessian[place, n] += bend[n] * z[unit, i, n] * z[unit, j, n]
                place += 1
    return np.dot(weight, through)
