"""Solves a model on the nodes of a grid, outwards from zero density and somewhat past its domain.

Each layer of nodes starts from those before it. That is fast, and keeps to the model's own branch.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from qgptables.cells.axes import OVERLAP, Axes
from qgptables.cells.state import CONJUGATION, PRESSURE, T_SQUARED, points_of, shapes_of
from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.threads import threaded_map
from qgptables.core.units import from_per_fm3, to_per_fm3
from qgptables.eos.physics.continuation.extension import Mask, beside, extrapolated, mirrored
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.inverse.solver import Solution, Solver
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State

UNSTABLE = "An unstable model cannot be continued. Use a validated release."
_MARGIN = 1.6  # the model is followed in a domain that is widened by this factor,
_COLDEST_SHARE = 0.11  # and down to this share of the T^2 that the same e has without charge
_HOPELESS = 0.5  # a node that is expected under this share of that is not tried
_MOST_SURPRISE = 0.05  # past the domain, T^2 and p must be this near what was expected, relatively
_CLOSE_GEV = 1e-4  # one more step of Newton's method leaves about 1e-7 GeV
_PARTS = 2  # of a layer, for as many threads
_STEEP_GEV_FM3 = 0.01  # below, mu changes so much in one step that a neighbour is a poor start


def grow(model: Model, axes: Axes) -> tuple[Array, Mask]:
    """Return the shapes of `cells.state` at all nodes, and which of them are solved."""
    solver = Solver(model.widened(_MARGIN))
    shapes = np.zeros((*axes.shape, len(CONJUGATION)))
    solved = np.zeros(axes.shape, dtype=bool)

    uncharged = axes.uncharged
    without_charge = np.outer(axes.energies, [1, 0, 0, 0])
    seeds = solver.solve(from_per_fm3(without_charge))
    shapes[uncharged], solved[uncharged] = _shapes_in(seeds, axes.energies)
    if not solved.any():
        raise OutOfRangeError(UNSTABLE)
    least_t_squared = np.where(
        solved[uncharged], _COLDEST_SHARE * shapes[uncharged][:, T_SQUARED], np.inf
    )

    is_tried = solved.copy()
    is_tried[:, :OVERLAP] = True
    while (layer := beside(solved) & ~is_tried).any():
        is_tried |= layer
        nodes = np.argwhere(layer)
        expected = extrapolated(shapes, solved, nodes, is_curved=True)
        warm = np.flatnonzero(expected[:, T_SQUARED] > _HOPELESS * least_t_squared[nodes[:, 0]])
        energy = axes.energies[nodes[warm, 0]]
        is_near = solver.model.domain.contains(points_of(expected[warm], energy))
        hopeful = warm[is_near | (energy < _STEEP_GEV_FM3)]
        parts = [hopeful[start::_PARTS] for start in range(_PARTS)]
        solve = partial(_solve_part, solver, model.domain, axes, nodes, expected)
        for part, (found, is_found) in zip(parts, threaded_map(solve, parts), strict=True):
            is_found &= found[:, T_SQUARED] > least_t_squared[nodes[part, 0]]
            new = tuple(nodes[part[is_found]].T)
            shapes[new] = found[is_found]
            solved[new] = True
    return mirrored(shapes, CONJUGATION), mirrored(solved, 1) == 1


def shapes_of_states(state: State) -> Array:
    pressure, energy = to_per_fm3(state.pressure_gev4), to_per_fm3(state.densities[:, 0])
    return shapes_of(state.points, pressure, state.cs2, energy)


def _solve_part(
    solver: Solver,
    domain: Domain,
    axes: Axes,
    nodes: NDArray[np.intp],
    expected: Array,
    part: NDArray[np.intp],
) -> tuple[Array, Mask]:
    densities = axes.densities_at(nodes[part])
    start = points_of(expected[part], densities[:, 0])
    start[densities[:, 0] < _STEEP_GEV_FM3] = np.nan
    with np.errstate(all="ignore"):  # past its domain the model may be wild
        found = solver.refine(from_per_fm3(densities), start, within_gev=_CLOSE_GEV)
        shapes, is_solved = _shapes_in(found, densities[:, 0])
        surprise = np.abs(shapes / expected[part] - 1)[:, [T_SQUARED, PRESSURE]].max(axis=1)
    return shapes, is_solved & (domain.contains(found.points) | (surprise < _MOST_SURPRISE))


def _shapes_in(found: Solution, energy: Array) -> tuple[Array, Mask]:
    """Take T, mu and p one step further than the state."""
    state = found.state
    last_step_gev = found.points - state.points
    pressure_gev4 = state.pressure_gev4 + (state.gradient * last_step_gev).sum(1) * state.t_gev**3
    shapes = shapes_of(found.points, to_per_fm3(pressure_gev4), state.cs2, energy)
    is_solved = found.is_solved(_CLOSE_GEV)
    return np.where(is_solved[:, None], shapes, 0), is_solved
