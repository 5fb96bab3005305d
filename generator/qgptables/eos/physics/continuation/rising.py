"""Smooths a spline's coefficients where e^power times the spline might fall with e.

A spline's slope lies between the differences of its coefficients. So it is enough that each
coefficient passes with the worse of its two differences along every axis.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from qgptables.cells.axes import Axes
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled
from qgptables.eos.physics.continuation.extension import Mask

# The share of the power's own rise that the spline may take away. Past the ends of the charges'
# axes only x_e changes much, and the rest is left for what the other three do there.
_LEEWAY = 0.85
_LEEWAY_AT_THE_ENDS = 0.5
_SWEEPS = 60
_STEP = 0.25  # the share of a difference that one sweep moves


def make_rising(coefficients: Array, power: float, axes: Axes, movable: Iterable[Mask]) -> Array:
    """Return the coefficients (x_e, x_b, x_q, x_s). The masks say in turn which may move."""
    row, *places = np.indices(axes.shape).reshape(4, -1)
    drifts = [axes.energy.slope_at(axes.nodes[0])[row]]  # of each x with ln e, at fixed densities
    is_end = np.zeros(len(row), dtype=bool)
    for axis, x, y, place in zip(
        axes.charges, axes.nodes[1:], axes.node_charges, places, strict=True
    ):
        drifts.append(axis.drift_at(y, axes.energies[:, None])[row, place])
        is_end |= np.abs(x[place]) == x[-1]

    numbers = np.arange(len(row), dtype=np.int32).reshape(axes.shape)
    neighbours = [
        [numbers.take(np.arange(size) + side, dim, mode="clip").ravel() for side in (-1, 1)]
        for dim, size in enumerate(axes.shape)
    ]
    grid = (np.array(neighbours), np.array(drifts) / power, is_end)
    smoothed = coefficients.flatten()
    for may_move in movable:
        _relax(smoothed, *grid, may_move.ravel())
    return smoothed.reshape(axes.shape)


@compiled
def _relax(
    values: Array, neighbours: NDArray[np.int32], drifts: Array, is_end: Mask, may_move: Mask
) -> None:
    """Level the worst difference of each node that fails, until none does.

    `neighbours` is (axis, below or above, node). At an end a node is its own.
    """
    is_due = np.ones(len(values), dtype=np.bool_)
    worse = np.zeros(4, dtype=np.intp)
    losses = np.zeros(4)
    for _ in range(_SWEEPS):
        due = np.flatnonzero(is_due)
        is_due[:] = False
        for here in due:
            for dim in range(4):
                below, above = neighbours[dim, 0, here], neighbours[dim, 1, here]
                from_below = drifts[dim, here] * (values[below] - values[here])
                to_above = drifts[dim, here] * (values[here] - values[above])
                worse[dim] = below if from_below > to_above else above
                losses[dim] = max(from_below, to_above)
            if losses.sum() > _LEEWAY * values[here]:
                other = worse[losses.argmax()]
            elif is_end[here] and losses[0] > _LEEWAY_AT_THE_ENDS * values[here]:
                other = worse[0]
            else:
                continue
            change = _STEP * (values[other] - values[here])
            for node, sign in ((here, 1), (other, -1)):
                if may_move[node]:
                    values[node] += sign * change
                    is_due[node] = True
                    for dim in range(4):
                        is_due[neighbours[dim, 0, node]] = True
                        is_due[neighbours[dim, 1, node]] = True
