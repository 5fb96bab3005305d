"""The inverse on a grid of tilde axes, with stand-ins where the domain has no state."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from qgptables.core.arrays import Array
from qgptables.eos.physics import tilde
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.inverse.solver import Solver
from qgptables.eos.physics.inverse.traits import UNSOLVED_RATIO, traits_of, with_mirror_images

_SMOOTHING_SWEEPS = 40


class GridSolution(NamedTuple):
    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S in GeV
    pressure_over_energy: Array
    cs2: Array
    solved: NDArray[np.bool_]  # where these are of a physical state with the given densities


def solve_on_grid(solver: Solver, t_tilde: float, mu_tildes: Sequence[Array]) -> GridSolution:
    """Solve on one T~ of a tilde grid, whose axes are in GeV.

    Nodes with no solution get smooth stand-ins from those around them.
    """
    shape = tuple(len(axis) for axis in mu_tildes)
    densities = tilde.densities_on_slab(t_tilde, mu_tildes)
    is_symmetric = all(np.array_equal(axis, -axis[::-1]) for axis in mu_tildes)
    mirrored = len(densities) // 2 if is_symmetric and solver.model.mirrors_antimatter else 0
    found = solver.solve(densities[mirrored:])
    traits = traits_of(found.state)
    traits[:, :4] = found.points  # one step more exact than the state's own
    values = with_mirror_images(traits, mirrored).reshape(*shape, -1)
    solved = found.is_solved()
    solved = np.r_[solved[::-1][:mirrored], solved].reshape(shape)
    values = filled(values, solved)
    if not solved.any():
        t_gev = np.clip([t_tilde], *solver.model.domain.t_range_gev)
        values[...] = [*at_zero_density(t_gev)[0], UNSOLVED_RATIO, UNSOLVED_RATIO]
    return GridSolution(values[..., :4], values[..., 4], values[..., 5], solved)


def filled(values: Array, solved: NDArray[np.bool_]) -> Array:
    """Return the values on a grid, with the unsolved ones smoothed in from the nearest solved."""
    if not solved.any():
        return values
    nearest = ndimage.distance_transform_edt(~solved, return_distances=False, return_indices=True)
    smooth = values[tuple(nearest)]
    for _ in range(_SMOOTHING_SWEEPS):
        smooth = ndimage.uniform_filter(smooth, size=3, mode="nearest", axes=(0, 1, 2))
        smooth[solved] = values[solved]
    return smooth
