"""Stand-ins for a T~ with no solved node: where a search from zero density meets the edge.

They depend on every detail of the search, so it shares only Newton's step with `Solver`, and
starts and ends by its own rules.
"""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.eos.physics import tilde
from qgptables.eos.physics.domain import at_zero_density, grid_points
from qgptables.eos.physics.inverse.grid import GridSolution, filled
from qgptables.eos.physics.inverse.solver import newton_step, quarks_per_energy
from qgptables.eos.physics.inverse.traits import UNSOLVED_RATIO
from qgptables.eos.physics.model import Model

_ITERATIONS = 30
_EXACT = 1e-10  # the last step, as a share of the longest
_ROUGH = 0.01  # the same, for a solution that is only a start
# A search ends once the boundary has held it back this often, without its step shrinking by this.
_STALLS = 3
_PROGRESS = 0.7
_ROUNDING = 1e-12
_START_TEMPERATURES = 60
_FEW_NODES = 5  # a grid with longer axes starts from the solution on every other node


def _search(
    model: Model, densities: Array, start: Array | None, most_quarks: float, tolerance: float
) -> GridSolution:
    count = len(densities)
    points = model.domain.nearest(_cold_start(model, densities[:, 0]) if start is None else start)
    pressure_over_energy = np.full(count, UNSOLVED_RATIO)
    cs2 = np.full(count, UNSOLVED_RATIO)
    solved = np.zeros(count, dtype=bool)
    shortest = np.full(count, np.inf)
    stalls = np.zeros(count, dtype=int)

    active = np.flatnonzero(quarks_per_energy(densities) < most_quarks)
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = model(points[active])
        pressure_over_energy[active] = state.pressure_over_t4 / state.energy_over_t4
        cs2[active] = state.cs2

        target, size, _ = newton_step(state, densities[active])
        solved[active] = (size < tolerance) & state.is_physical
        points[active] = model.domain.nearest(target)

        is_blocked = np.abs(_natural(points[active]) - _natural(target)).max(axis=1) > _ROUNDING
        is_no_nearer = size > _PROGRESS * shortest[active]
        stalls[active] += is_blocked & is_no_nearer
        shortest[active] = np.minimum(shortest[active], size)
        active = active[(size >= tolerance) & (stalls[active] < _STALLS)]
    return GridSolution(points, pressure_over_energy, cs2, solved)


def search_on_grid(
    model: Model,
    t_tilde: float,
    mu_tildes: Sequence[Array],
    most_quarks: float,
    tolerance: float = _EXACT,
) -> GridSolution:
    """Search from the nodes of one T~ whose |n_quark| / e^(3/4) is under `most_quarks`."""
    shape = tuple(len(axis) for axis in mu_tildes)
    nodes = grid_points(np.array([t_tilde]), *mu_tildes).reshape(-1, 4)
    start = None
    if max(shape) > _FEW_NODES:
        coarse = tuple(_every_other_node(axis) for axis in mu_tildes)
        rough = search_on_grid(model, t_tilde, coarse, most_quarks, _ROUGH)
        start = RegularGridInterpolator(coarse, rough.points)(nodes[:, 1:])
    found = _search(model, tilde.densities_at(nodes), start, most_quarks, tolerance)
    solved = found.solved.reshape(shape)
    return GridSolution(
        points=filled(found.points.reshape(*shape, 4), solved),
        pressure_over_energy=filled(found.pressure_over_energy.reshape(shape), solved),
        cs2=filled(found.cs2.reshape(shape), solved),
        solved=solved,
    )


def _natural(points: Array) -> Array:
    """Return ln T and mu/T."""
    return np.column_stack([np.log(points[:, 0]), points[:, 1:] / points[:, :1]])


def _cold_start(model: Model, energy_gev4: Array) -> Array:
    """Return the points that have these energy densities at zero density."""
    line = model(at_zero_density(np.geomspace(*model.domain.t_range_gev, _START_TEMPERATURES)))
    roots = np.abs(line.densities[:, 0]) ** 0.25
    return at_zero_density(np.interp(energy_gev4**0.25, roots, line.t_gev))


def _every_other_node(axis: Array) -> Array:
    """Both ends stay, and so does the node nearest to zero."""
    return axis[np.unique([*range(0, len(axis), 2), np.abs(axis).argmin(), len(axis) - 1])]
