"""Local cubic interpolation on any rectangular grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array

_CUBIC_NODES = 4
_ON_NODE = 1e-9  # a point this close to a node, in steps of the axis, is on it


class Stencil(NamedTuple):
    """Per point, the nodes of one axis that its value comes from: (points, up to 4)."""

    indices: NDArray[np.intp]
    cubic: Array  # Lagrange weights
    linear: Array
    roughness: Array  # weights of the highest divided difference

    @classmethod
    def around(cls, axis: Array, x: Array) -> Self:
        size = min(len(axis), _CUBIC_NODES)
        first = (np.searchsorted(axis, x) - _CUBIC_NODES // 2).clip(0, len(axis) - size)
        indices = first[:, None] + np.arange(size)
        nodes = axis[indices]
        others = ~np.eye(size, dtype=bool)
        roughness = 1 / np.prod(nodes[:, :, None] - nodes[:, None], axis=2, where=others)
        distances = np.broadcast_to((x[:, None] - nodes)[:, None], (len(x), size, size))
        cubic = roughness * np.prod(distances, axis=2, where=others)
        position = np.interp(x, axis, np.arange(len(axis)))
        linear = 1 - np.abs(position[:, None] - indices)
        return cls(indices, cubic, np.where(linear > _ON_NODE, linear, 0), roughness)

    @classmethod
    def at(cls, indices: NDArray[np.intp]) -> Self:
        """For an axis of labels."""
        ones = np.ones((len(indices), 1))
        return cls(indices[:, None], ones, ones, ones)


def gather(values: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return each point's block of nodes: (points, nodes of the first axis, of the second, ...)."""
    ndim = len(stencils)
    return values[tuple(_along(each.indices, axis, ndim) for axis, each in enumerate(stencils))]


def worst_status(block: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return the highest flag among the corners of each point's cell."""
    for stencil in stencils:
        block = (block * _along(stencil.linear > 0, 0, block.ndim - 1)).max(axis=1)
    return block


def interpolate(block: Array, stencils: Sequence[Stencil], smooth: NDArray[np.bool_]) -> Array:
    """Reduce one axis after another: by cubics where `smooth`, and else linearly."""
    block = block.astype(float)
    for stencil in stencils:
        straight = (_along(stencil.linear, 0, block.ndim - 1) * block).sum(axis=1)
        on_node = stencil.linear.max(axis=1) >= 1 - _ON_NODE  # it keeps the node's own value
        wants_cubic = (smooth & ~on_node).reshape(-1, *[1] * (straight.ndim - 1))
        if wants_cubic.any():
            curved = _cubic(block, stencil)
            straight = np.where(
                wants_cubic & _keeps_shape(curved, block, stencil), curved, straight
            )
        block = straight
    return block


def _keeps_shape(curved: Array, block: Array, stencil: Stencil) -> NDArray[np.bool_]:
    """A cubic overshoots beside a jump. It may leave its two nodes' range only at an extremum.

    Even there it may not take a sign that neither of the two has.
    """
    is_corner = _along(stencil.linear > 0, 0, block.ndim - 1)
    lowest = block.min(axis=1, where=is_corner, initial=np.inf)
    highest = block.max(axis=1, where=is_corner, initial=-np.inf)
    steps = np.diff(block, axis=1)
    has_extremum = (steps > 0).any(axis=1) & (steps < 0).any(axis=1)
    is_between = (lowest <= curved) & (curved <= highest)
    keeps_sign = np.where(curved > 0, highest > 0, lowest < 0)
    return is_between | (has_extremum & keeps_sign)


def _cubic(block: Array, stencil: Stencil) -> Array:
    """Cold matter changes exponentially, so go through the logarithms where they are smoother."""
    weights = _along(stencil.cubic, 0, block.ndim - 1)
    roughness = _along(stencil.roughness, 0, block.ndim - 1)
    one_sign = np.asarray((block * block[:, :1] > 0).all(axis=1))
    logs = np.log(np.abs(np.where(one_sign[:, None], block, 1)))
    from_logs = np.sign(block[:, 0]) * np.exp((weights * logs).sum(axis=1))
    error_from_logs = np.abs(from_logs * (roughness * logs).sum(axis=1))
    plain_error = np.abs((roughness * block).sum(axis=1))
    use_logs = one_sign & (error_from_logs < plain_error)
    return np.where(use_logs, from_logs, (weights * block).sum(axis=1))


def _along(per_point: NDArray[Any], axis: int, ndim: int) -> NDArray[Any]:
    return per_point.reshape(len(per_point), *(-1 if i == axis else 1 for i in range(ndim)))
