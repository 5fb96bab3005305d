"""The temperature and chemical potentials at which the model has given densities.

Densities are (..., 4): e in GeV^4, then n_B, n_Q and n_S in GeV^3. A stable model has at most one
solution.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.eos.physics import tilde
from qgptables.eos.physics.domain import at_zero_density, grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import points_at
from qgptables.lattice.flavour import QUARK_MU

_ITERATIONS = 30
_LONGEST_STEP = np.array([0.15, 1.0, 1.0, 1.0])  # in ln T and mu/T
_EXACT = 1e-10  # the last step, as a share of the longest
_ROUGH = 0.01  # the same, for a solution that is only a start
# A search ends once the boundary has held it back this often, without its step shrinking by this.
_STALLS = 3
_PROGRESS = 0.7
_ROUNDING = 1e-12
# Denser nodes need no search: |n_quark| / e^(3/4) stays under 0.55 in the default domain, and a
# check of `eos_inverse` fails if the states of another domain are missed.
_MOST_QUARKS = 0.65
_UNSOLVED_RATIO = 0.2  # stands in for p/e and cs2 where there was no search
_START_TEMPERATURES = 60
_FEW_NODES = 5  # a grid with longer axes starts from the solution on every other node
_SMOOTHING_SWEEPS = 40


class Solution(NamedTuple):
    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S in GeV
    pressure_over_energy: Array
    cs2: Array
    solved: NDArray[np.bool_]  # where these are of a physical state with the given densities


def solve(
    model: Model, densities: Array, start: Array | None = None, *, tolerance: float = _EXACT
) -> Solution:
    """Solve for densities (n, 4) by Newton's method in ln T and mu/T, kept inside the domain."""
    count = len(densities)
    points = model.domain.nearest(_cold_start(model, densities[:, 0]) if start is None else start)
    pressure_over_energy = np.full(count, _UNSOLVED_RATIO)
    cs2 = np.full(count, _UNSOLVED_RATIO)
    solved = np.zeros(count, dtype=bool)
    shortest = np.full(count, np.inf)
    stalls = np.zeros(count, dtype=int)

    quarks = np.linalg.norm(densities[:, 1:] @ np.linalg.inv(QUARK_MU), axis=1)
    active = np.flatnonzero(quarks < _MOST_QUARKS * densities[:, 0] ** 0.75)
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = model(points[active])
        pressure_over_energy[active] = state.pressure_over_t4 / state.energy_over_t4
        cs2[active] = state.cs2

        here = _natural(state.points)
        step = state.step_to(densities[active] - state.densities)
        step[:, 1:] -= here[:, 1:] * step[:, :1]  # from d(mu)/T to d(mu/T)
        size = np.abs(step / _LONGEST_STEP).max(axis=1)
        solved[active] = (size < tolerance) & state.is_physical
        target = here + step / np.maximum(size, 1)[:, None]
        points[active] = model.domain.nearest(points_at(np.exp(target[:, 0]), target[:, 1:]))

        is_blocked = np.abs(_natural(points[active]) - target).max(axis=1) > _ROUNDING
        is_no_nearer = size > _PROGRESS * shortest[active]
        stalls[active] += is_blocked & is_no_nearer
        shortest[active] = np.minimum(shortest[active], size)
        active = active[(size >= tolerance) & (stalls[active] < _STALLS)]
    return Solution(points, pressure_over_energy, cs2, solved)


def solve_on_grid(
    model: Model, t_tilde: float, mu_tildes: Sequence[Array], *, tolerance: float = _EXACT
) -> Solution:
    """Solve on one T~ of a tilde grid, whose axes are in GeV.

    Nodes with no solution get smooth stand-ins from those around them.
    """
    shape = tuple(len(axis) for axis in mu_tildes)
    nodes = grid_points(np.array([t_tilde]), *mu_tildes).reshape(-1, 4)
    start = None
    if max(shape) > _FEW_NODES:
        coarse = tuple(_every_other_node(axis) for axis in mu_tildes)
        rough = solve_on_grid(model, t_tilde, coarse, tolerance=_ROUGH)
        start = RegularGridInterpolator(coarse, rough.points)(nodes[:, 1:])
    found = solve(model, tilde.densities_at(nodes), start, tolerance=tolerance)
    solved = found.solved.reshape(shape)
    return Solution(
        points=_filled(found.points.reshape(*shape, 4), solved),
        pressure_over_energy=_filled(found.pressure_over_energy.reshape(shape), solved),
        cs2=_filled(found.cs2.reshape(shape), solved),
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


def _filled(values: Array, solved: NDArray[np.bool_]) -> Array:
    """Return the values on a grid, with the unsolved ones smoothed in from the nearest solved."""
    if not solved.any():
        return values
    nearest = ndimage.distance_transform_edt(~solved, return_distances=False, return_indices=True)
    filled = values[tuple(nearest)]
    for _ in range(_SMOOTHING_SWEEPS):
        filled = ndimage.uniform_filter(filled, size=3, mode="nearest", axes=(0, 1, 2))
        filled[solved] = values[solved]
    return filled
