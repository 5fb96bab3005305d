"""How far multilinear interpolation of a solved tilde grid is from the model."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics import tilde
from qgptables.eos.physics.inverse.grid import GridSolution
from qgptables.eos.physics.inverse.solver import Solver


def interpolation_errors(
    solver: Solver,
    t_tilde: float,
    axes: Sequence[Array],
    solution: GridSolution,
    chosen: NDArray[np.bool_],
) -> Array:
    """Estimate the `sized` errors (n, 5) in the cells around the chosen nodes of one T~.

    They are the sums over the four axes of what the second differences give for the middle of the
    wider step. Beside a node with no solution, or at the end of an axis, they are infinite.
    """
    indices = np.argwhere(chosen)
    nodes = np.column_stack(
        [np.full(len(indices), t_tilde), *(axes[1 + i][indices[:, i]] for i in range(3))]
    )
    pressure = solution.pressure_over_energy * tilde.energy_at(np.array(t_tilde))
    slab = np.concatenate([solution.points, pressure[..., None]], axis=-1)
    slab[~solution.solved] = np.nan
    padded = np.pad(slab, [(1, 1)] * 3 + [(0, 0)], constant_values=np.nan)
    here = slab[chosen]

    total = np.zeros(here.shape)
    for dim, axis in enumerate(axes):
        place = np.searchsorted(axis, nodes[:, dim]) + 1
        slopes = []
        steps = []
        for side in (-1, 1):
            beside = nodes.copy()
            beside[:, dim] = np.pad(axis, 1, constant_values=np.nan).take(place + side, mode="clip")
            if dim == 0:
                there = _values_at(solver, beside, here[:, :4])
            else:
                there = padded[tuple((indices + 1 + side * np.eye(3, dtype=int)[dim - 1]).T)]
            step = (beside - nodes)[:, [dim]]
            steps.append(np.abs(step))
            slopes.append((there - here) / step)
        curvature = 2 * (slopes[1] - slopes[0]) / (steps[0] + steps[1])
        total += np.abs(curvature) * np.maximum(*steps) ** 2 / 8
    return np.nan_to_num(sized(total, here), nan=np.inf)


def sized(errors: Array, values: Array) -> Array:
    """Return the sizes of errors (n, 5) in T, mu and p: relative, but those of mu in GeV."""
    return np.abs(errors / np.where([True, False, False, False, True], values, 1))


def _values_at(solver: Solver, nodes: Array, start: Array) -> Array:
    found = solver.solve(tilde.densities_at(nodes), start)
    values = np.column_stack([found.state.points, found.state.pressure_gev4])
    return np.where(found.is_solved()[:, None], values, np.nan)
