"""A trained emulator of R_AA. It runs on NumPy's arrays, and on torch's for gradients."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.observables import UPSILONS, ByNode, Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import Ranges

# The convolutions' widths. The first is padded with zeros, and keeps the number of positions.
FIRST_WINDOW = 3
SECOND_WINDOW = 2


@dataclass(frozen=True)
class OutputLayout:
    """How R_AA is lined up as one vector. No other code, and no stored result, knows the order."""

    nodes: Nodes

    def flatten(self, values: ByNode) -> Array:
        """Take (..., PARTS, UPSILONS, node) to (..., output)."""
        joined = values.joined()
        return np.ascontiguousarray(joined).reshape(*joined.shape[:-3], -1)

    def unflatten(self, outputs: Any) -> ByNode:
        """Take (..., output) to (..., PARTS, UPSILONS, node)."""
        impacts = len(self.nodes.impact_fm)
        joined = outputs.reshape(
            *outputs.shape[:-1], -1, len(UPSILONS), impacts + len(self.nodes.pt_gev)
        )
        return ByNode(joined[..., :impacts], joined[..., impacts:])


class Operations(NamedTuple):
    """The few that NumPy and torch spell differently."""

    relu: Callable[[Any], Any]
    exp: Callable[[Any], Any]
    join: Callable[[list[Any]], Any]  # along the last axis
    padded_windows: Callable[[Any], Any]  # from (..., position) to (..., position, FIRST_WINDOW)


def _padded_windows(values: Array) -> Array:
    padding = [(0, 0)] * (values.ndim - 1) + [(FIRST_WINDOW // 2, FIRST_WINDOW // 2)]
    return sliding_window_view(np.pad(values, padding), FIRST_WINDOW, axis=-1)


NUMPY = Operations(
    relu=partial(np.maximum, 0),
    exp=np.exp,
    join=partial(np.concatenate, axis=-1),
    padded_windows=_padded_windows,
)


class Layer(NamedTuple):
    weight: Any  # (input, output)
    bias: Any

    def __call__(self, inputs: Any) -> Any:
        return inputs @ self.weight + self.bias


class Layers(NamedTuple):
    first: Layer
    second: Layer
    dense: Layer
    output: Layer

    def map(self, function: Callable[[Any], Any]) -> "Layers":
        """Apply the function to every weight and bias."""
        return Layers(*(Layer(function(weight), function(bias)) for weight, bias in self))


@dataclass(frozen=True)
class Cnn:
    """Takes scaled parameters (..., parameter) to outputs (..., output)."""

    layers: Layers
    offset: float
    operations: Operations = NUMPY

    def __call__(self, scaled: Any) -> Any:
        """Return R_AA."""
        return self.operations.exp(self.logs(scaled)) - self.offset

    def logs(self, scaled: Any) -> Any:
        """Return ln(R_AA + offset)."""
        relu, _, join, padded_windows = self.operations
        # For so few positions, products with sliding windows are far quicker than conv1d.
        hidden = relu(self.layers.first(padded_windows(scaled)))
        neighbours = join([hidden[..., :-1, :], hidden[..., 1:, :]])
        hidden = relu(self.layers.second(neighbours))
        hidden = relu(self.layers.dense(hidden.reshape(*hidden.shape[:-2], -1)))
        return self.layers.output(hidden)


@dataclass(frozen=True, kw_only=True)
class Emulator:
    cnn: Cnn
    layout: OutputLayout
    ranges: Ranges  # of the design, across which the parameters are scaled
    residuals: Array  # (potential, output): the CNN's errors where it was not trained

    def __call__(self, scaled: Array) -> ByNode:
        """Return R_AA as (..., PARTS, UPSILONS, node)."""
        return self.layout.unflatten(self.cnn(scaled.astype(np.float32)))
