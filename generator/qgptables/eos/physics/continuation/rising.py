"""Smooths a spline's coefficients where e^power times the spline might fall with e.

A spline's slope lies between the differences of its coefficients. So it is enough that each
coefficient passes with the worse of its two differences along every axis.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from qgptables.cells.axes import Axes
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper
from qgptables.eos.physics.continuation.extension import Mask

_LEEWAY = 0.85  # the share of the power's own rise that the spline may take away
# A cell past the end of a charge's axis slides along that face, by up to this share of its drift.
_SLIDING = 0.25
_SWEEPS = 60
_STEP = 0.25  # the share of a difference that one sweep moves


def make_rising(coefficients: Array, power: float, axes: Axes, movable: Iterable[Mask]) -> Array:
    """Return the coefficients (x_e, x_b, x_q, x_s). The masks say in turn which may move."""
    row, *places = np.indices(axes.shape).reshape(4, -1)
    drifts = [axes.energy.slope_at(axes.nodes[0])[row]]  # of each x with ln e, at fixed densities
    faces = np.zeros(len(row), dtype=np.int8)
    for axis, x, y, place in zip(
        axes.charges, axes.nodes[1:], axes.node_charges, places, strict=True
    ):
        drifts.append(axis.drift_at(y, axes.energies[:, None])[row, place])
        faces[np.abs(x[place]) == x[-1]] = len(drifts) - 1

    numbers = np.arange(len(row), dtype=np.int32).reshape(axes.shape)
    neighbours = [
        [numbers.take(np.arange(size) + side, dim, mode="clip").ravel() for side in (-1, 1)]
        for dim, size in enumerate(axes.shape)
    ]
    grid = (np.array(neighbours), np.array(drifts) / power, faces)
    smoothed = coefficients.flatten()
    for may_move in movable:
        _relax(smoothed, *grid, may_move.ravel())
    return smoothed.reshape(axes.shape)


@compiled
def _relax(
    values: Array,
    neighbours: NDArray[np.int32],
    drifts: Array,
    faces: NDArray[np.int8],
    may_move: Mask,
) -> None:
    """Level the worst difference of each node that fails, until none does.

    `neighbours` is (axis, below or above, node). At an end a node is its own. `faces` is the axis
    of charge whose end a node lies on, or else 0.
    """
    is_due = np.ones(len(values), dtype=np.bool_)
    for _ in range(_SWEEPS):
        due = np.flatnonzero(is_due)
        is_due[:] = False
        for here in due:
            other = _culprit(values, neighbours, drifts, here, 0)
            if other == here and faces[here]:
                other = _culprit(values, neighbours, drifts, here, faces[here])
            if other == here:
                continue
            change = _STEP * (values[other] - values[here])
            for node, sign in ((here, 1), (other, -1)):
                if may_move[node]:
                    values[node] += sign * change
                    is_due[node] = True
                    for dim in range(4):
                        is_due[neighbours[dim, 0, node]] = True
                        is_due[neighbours[dim, 1, node]] = True


@helper
def _culprit(
    values: Array, neighbours: NDArray[np.int32], drifts: Array, here: np.intp, face: int
) -> np.intp:
    """Return the neighbour that does most to make a node fail, or else that node itself.

    With a `face`, it is judged for the cells past that, which may slide either way.
    """
    total = 0.0
    largest = 0.0
    culprit = here
    for dim in range(4):
        below, above = neighbours[dim, 0, here], neighbours[dim, 1, here]
        from_below = drifts[dim, here] * (values[below] - values[here])
        to_above = drifts[dim, here] * (values[here] - values[above])
        if face and dim:
            share = 0.0 if dim == face else _SLIDING
            from_below, to_above = share * abs(from_below), share * abs(to_above)
        loss = max(from_below, to_above)
        total += loss
        if loss > largest:
            largest = loss
            culprit = below if from_below > to_above else above
    return culprit if total > _LEEWAY * values[here] else here
