"""Local cubic interpolation on any rectangular grid.

The points are on the last axis of every array, where NumPy's loops are quickest.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array

_CUBIC_NODES = 4
_ON_NODE = 1e-9  # a point this close to a node, in steps of the axis, is on it


class Stencil(NamedTuple):
    """Per point, the nodes of one axis that its value comes from: (up to 4, points)."""

    indices: NDArray[np.intp]
    cubic: Array  # Lagrange weights
    linear: Array
    roughness: Array  # weights of the highest divided difference

    @classmethod
    def around(cls, axis: Array, x: Array) -> Self:
        size = min(len(axis), _CUBIC_NODES)
        first = (np.searchsorted(axis, x) - _CUBIC_NODES // 2).clip(0, len(axis) - size)
        indices = first + np.arange(size)[:, None]
        nodes = axis[indices]
        others = ~np.eye(size, dtype=bool)[..., None]
        roughness = 1 / np.where(others, nodes[:, None] - nodes, 1).prod(axis=1)
        cubic = roughness * np.where(others, x - nodes, 1).prod(axis=1)
        position = np.interp(x, axis, np.arange(len(axis)))
        linear = 1 - np.abs(position - indices)
        return cls(indices, cubic, np.where(linear > _ON_NODE, linear, 0), roughness)

    @classmethod
    def at(cls, indices: NDArray[np.intp]) -> Self:
        """For an axis of labels."""
        ones = np.ones((1, len(indices)))
        return cls(indices[None], ones, ones, ones)


def gather(values: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return each point's block of nodes: (nodes of the first axis, of the second, ..., points)."""
    places: Any = 0
    for size, stencil in zip(values.shape, stencils, strict=True):
        places = np.atleast_1d(places)[..., None, :] * size + stencil.indices
    return values.take(places)


def worst_status(block: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return the highest flag among the corners of each point's cell."""
    for stencil in stencils:
        block = (block * _against(block, stencil.linear > 0)).max(axis=0)
    return block


def interpolate(block: Array, stencils: Sequence[Stencil], smooth: NDArray[np.bool_]) -> Array:
    """Reduce one axis after another: by cubics where `smooth`, and else linearly."""
    block = block.astype(float)
    for stencil in stencils:
        block = block[0] if len(block) == 1 else _along_first_axis(block, stencil, smooth)
    return block


def _along_first_axis(block: Array, stencil: Stencil, smooth: NDArray[np.bool_]) -> Array:
    straight = _weighted(block, stencil.linear)
    on_node = stencil.linear.max(axis=0) >= 1 - _ON_NODE  # it keeps the node's own value
    wants_cubic = smooth & ~on_node
    if not wants_cubic.any():
        return straight
    curved = _cubic(block, stencil)
    return np.where(wants_cubic & _keeps_shape(curved, block, stencil), curved, straight)


def _keeps_shape(curved: Array, block: Array, stencil: Stencil) -> NDArray[np.bool_]:
    """A cubic overshoots beside a jump. It may leave its two nodes' range only at an extremum.

    Even there it may not take a sign that neither of the two has.
    """
    beyond_corners = _against(block, np.where(stencil.linear > 0, 0, np.inf))
    lowest = (block + beyond_corners).min(axis=0)
    highest = (block - beyond_corners).max(axis=0)
    steps = np.diff(block, axis=0)
    has_extremum = (steps > 0).any(axis=0) & (steps < 0).any(axis=0)
    is_between = (lowest <= curved) & (curved <= highest)
    keeps_sign = np.where(curved > 0, highest > 0, lowest < 0)
    return is_between | (has_extremum & keeps_sign)


def _cubic(block: Array, stencil: Stencil) -> Array:
    """Cold matter changes exponentially, so go through the logarithms where they are smoother."""
    one_sign = (block * block[0] > 0).all(axis=0)
    logs = np.log(np.abs(np.where(one_sign, block, 1)))
    from_logs = np.sign(block[0]) * np.exp(_weighted(logs, stencil.cubic))
    error_from_logs = np.abs(from_logs * _weighted(logs, stencil.roughness))
    plain_error = np.abs(_weighted(block, stencil.roughness))
    use_logs = one_sign & (error_from_logs < plain_error)
    return np.where(use_logs, from_logs, _weighted(block, stencil.cubic))


def _weighted(block: Array, weights: Array) -> Array:
    return (block * _against(block, weights)).sum(axis=0)


def _against(block: NDArray[Any], per_node: NDArray[Any]) -> NDArray[Any]:
    """Make (nodes, points) broadcast against a block whose first axis has these nodes."""
    return np.expand_dims(per_node, tuple(range(1, block.ndim - 1)))
