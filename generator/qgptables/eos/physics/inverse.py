"""The temperature and chemical potentials at which the model has given densities.

Densities are (..., 4): e in GeV^4, then n_B, n_Q and n_S in GeV^3. A stable model has at most one solution.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.eos.physics import domain, tilde
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.susceptibilities import at_zero_density
from qgptables.lattice.flavour import QUARK_MU

_ITERATIONS, _STALLS = 30, 3
_LONGEST_STEP = np.array([0.15, 1.0, 1.0, 1.0])  # in ln T and mu/T
_MOST_QUARKS = (
    0.65  # |n_quark| / e^(3/4) stays under 0.55 in the domain, so denser nodes need no search
)
_SMOOTHING_SWEEPS = 40


class Solution(NamedTuple):
    values: Array  # (..., 6): T, mu_B, mu_Q, mu_S in GeV, p/e and cs2
    solved: NDArray[np.bool_]  # where the values are those of a physical state with these densities


def solve(
    model: Model, densities: Array, start: Array | None = None, *, tolerance: float = 1e-10
) -> Solution:
    """Newton's method in 1/T and mu/T, where the problem is convex, kept inside the model's domain."""
    points = domain.nearest(_cold_start(model, densities[:, 0]) if start is None else start)
    ratios, solved = np.full((len(points), 2), 0.2), np.zeros(len(points), dtype=bool)
    quarks = np.linalg.norm(densities[:, 1:] @ np.linalg.inv(QUARK_MU), axis=1)
    active = np.flatnonzero(quarks < _MOST_QUARKS * densities[:, 0] ** 0.75)
    shortest, stalls = np.full(len(points), np.inf), np.zeros(len(points), dtype=int)
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = model(points[active])
        ratios[active] = np.column_stack([state.pressure / state.energy, state.cs2])
        here, step = _natural(state.points), state.step_to(densities[active] - state.densities)
        step[:, 1:] -= here[:, 1:] * step[:, :1]
        size = np.abs(step / _LONGEST_STEP).max(axis=1)
        solved[active] = (size < tolerance) & state.physical
        target = here + step / np.maximum(size, 1)[:, None]
        points[active] = domain.nearest(
            np.exp(target[:, :1]) * np.column_stack([np.ones(len(target)), target[:, 1:]])
        )
        # A point that keeps hitting the boundary and comes no nearer has its solution outside the domain.
        blocked = np.abs(_natural(points[active]) - target).max(axis=1) > 1e-12
        stalls[active] += blocked & (size > 0.7 * shortest[active])
        shortest[active] = np.minimum(shortest[active], size)
        active = active[(size >= tolerance) & (stalls[active] < _STALLS)]
    return Solution(np.hstack([points, ratios]), solved)


def solve_on_grid(
    model: Model, t_tilde: float, mu_tildes: Sequence[Array], *, tolerance: float = 1e-10
) -> Solution:
    """Solve on one T~ of a tilde grid. Nodes with no solution get smooth stand-ins from those around them."""
    mesh = np.stack(np.meshgrid(*mu_tildes, indexing="ij"), axis=-1)
    start = None
    if max(map(len, mu_tildes)) > 5:  # start from the solution on every other node
        coarse = [
            axis[np.unique([*range(0, len(axis), 2), np.abs(axis).argmin(), len(axis) - 1])]
            for axis in mu_tildes
        ]
        rough = solve_on_grid(model, t_tilde, coarse, tolerance=0.01).values[..., :4]
        start = RegularGridInterpolator(tuple(coarse), rough)(mesh.reshape(-1, 3))
    nodes = np.insert(mesh.reshape(-1, 3), 0, t_tilde, axis=1)
    values, solved = solve(model, tilde.densities_at(nodes), start, tolerance=tolerance)
    values, solved = values.reshape(*mesh.shape[:-1], -1), solved.reshape(mesh.shape[:-1])
    return Solution(_filled(values, solved) if solved.any() else values, solved)


def _natural(points: Array) -> Array:
    return np.column_stack([np.log(points[:, 0]), points[:, 1:] / points[:, :1]])


def _cold_start(model: Model, energy: Array) -> Array:
    line = model(at_zero_density(np.geomspace(*domain.T_RANGE_GEV, 60)))
    return at_zero_density(
        np.interp(energy**0.25, np.abs(line.densities[:, 0]) ** 0.25, line.points[:, 0])
    )


def _filled(values: Array, solved: NDArray[np.bool_]) -> Array:
    nearest = ndimage.distance_transform_edt(~solved, return_distances=False, return_indices=True)
    filled = values[tuple(nearest)]
    for _ in range(_SMOOTHING_SWEEPS):
        filled = np.where(
            solved[..., None], values, ndimage.uniform_filter(filled, (3, 3, 3, 1), mode="nearest")
        )
    return filled
