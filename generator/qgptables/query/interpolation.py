"""Local cubic interpolation on any rectangular grid."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array


class Stencil(NamedTuple):
    """Per point, the nodes of one axis that its value comes from: (points, up to 4)."""

    indices: NDArray[np.intp]
    cubic: Array  # Lagrange weights
    linear: Array
    roughness: Array  # weights of the highest divided difference

    @classmethod
    def around(cls, axis: Array, x: Array) -> "Stencil":
        size = min(len(axis), 4)
        indices = (np.searchsorted(axis, x)[:, None] - 2).clip(0, len(axis) - size) + np.arange(
            size
        )
        nodes, others = axis[indices], ~np.eye(size, dtype=bool)
        roughness = 1 / np.prod(nodes[:, :, None] - nodes[:, None], axis=2, where=others)
        cubic = roughness * np.prod(
            np.broadcast_to((x[:, None] - nodes)[:, None], (len(x), size, size)),
            axis=2,
            where=others,
        )
        linear = np.maximum(
            1 - np.abs(np.interp(x, axis, np.arange(len(axis)))[:, None] - indices), 0
        )
        return cls(indices, cubic, np.where(linear > 1e-9, linear, 0), roughness)

    @classmethod
    def at(cls, indices: NDArray[np.intp]) -> "Stencil":
        """For an axis of labels."""
        ones = np.ones((len(indices), 1))
        return cls(indices[:, None], ones, ones, ones)


def gather(values: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return each point's block of nodes: (points, nodes of the first axis, nodes of the second, ...)."""
    return values[tuple(_along(s.indices, axis, len(stencils)) for axis, s in enumerate(stencils))]


def worst_status(block: NDArray[Any], stencils: Sequence[Stencil]) -> NDArray[Any]:
    """Return the highest flag among the corners of each point's cell."""
    for stencil in stencils:
        block = (block * _along(stencil.linear > 0, 0, block.ndim - 1)).max(axis=1)
    return block


def interpolate(block: Array, stencils: Sequence[Stencil], smooth: NDArray[np.bool_]) -> Array:
    """Reduce one axis after another: by cubics where `smooth`, and else linearly.

    Cold matter changes exponentially, so a cubic goes through the logarithms wherever that is the smoother curve.
    """
    block = block.astype(float)
    for stencil in stencils:
        cubic, linear, roughness = (_along(weights, 0, block.ndim - 1) for weights in stencil[1:])
        one_sign = np.asarray((block * block[:, :1] > 0).all(axis=1))
        logs = np.log(np.abs(np.where(one_sign[:, None], block, 1)))
        from_logs = np.sign(block[:, 0]) * np.exp((cubic * logs).sum(axis=1))
        smoother = np.abs(from_logs * (roughness * logs).sum(axis=1)) < np.abs(
            (roughness * block).sum(axis=1)
        )
        curved = np.where(one_sign & smoother, from_logs, (cubic * block).sum(axis=1))
        between = smooth & (
            stencil.linear.max(axis=1) < 1 - 1e-9
        )  # on a node, return the node's own value
        block = np.where(
            between.reshape(-1, *[1] * (curved.ndim - 1)), curved, (linear * block).sum(axis=1)
        )
    return block


def _along(per_point: NDArray[Any], axis: int, ndim: int) -> NDArray[Any]:
    return per_point.reshape(len(per_point), *(-1 if i == axis else 1 for i in range(ndim)))
