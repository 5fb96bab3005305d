"""Values for cells that the model has no state for, down to the vacuum.

A cell takes the state on the domain's edge that it reaches by two changes:

- If it is hotter or colder than the domain, it is rescaled like conformal matter: T and mu by a
  factor k, densities by k^3, and e and p by k^4.
- If it has too much charge, it loses the same share of each net density, at its own e.

Some parts of the edge are hidden from that line of falling charge. So near the domain the values
fade into those of the nearest state, to join the model's. At cold corners that is very steep.

T >= 0, s >= 0 and 0 <= p <= e hold as on the edge, and all vanish with e. The first law does not
hold: T, p and s ignore the charge that was dropped. Nor is the domain convex: where the line just
touches a corner, the values jump from one part of the edge to another.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.inverse.solver import Solver, quarks_per_energy
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import DENSITY_DIMENSIONS, State

_E_FOLDS = 64.0  # of the net densities. So little charge changes no digit of T, p or s.
_RESOLUTION = 1e-6  # of the edge, in the logarithm of a density
_NEAR = 0.1  # from so near, in the same measure, the last state is a good start
_FADE = 0.05  # the nearest state has a share up to this distance in T or mu, over T
_INSIDE_GEV = 1e-9  # a state that the solver misses by no more counts as found

Path = Callable[[Array, NDArray[np.intp]], Array]  # the densities of these cells, so far along


class Continued(NamedTuple):
    """In powers of GeV. All are NaN where the state on the edge is unphysical."""

    points: Array  # (n, 4): T, mu_B, mu_Q, mu_S
    pressure: Array
    energy: Array
    gradient: Array  # (n, 4): s, and the net densities that were kept
    cs2: Array


def at_points(model: Model, points: Array) -> Continued:
    """Continue to finite points (n, 4) with T >= 0: rescale T, and take the nearest mu."""
    t_gev = points[:, 0].clip(*model.domain.t_range_gev)
    scale = points[:, 0] / t_gev
    # Each mu is capped far outside any domain, so that the division cannot overflow.
    most_gev = _E_FOLDS * scale[:, None]
    mu_gev = points[:, 1:].clip(-most_gev, most_gev) / np.where(scale > 0, scale, 1)[:, None]
    edge = model.domain.nearest(np.column_stack([t_gev, mu_gev]))
    return _rescaled(model(edge), points[:, 0] / edge[:, 0])


def at_densities(solver: Solver, densities: Array) -> Continued:
    """Continue to finite (e, n_B, n_Q, n_S) with e >= 0, in powers of GeV: (n, 4)."""
    continued = _with_less_charge(solver, densities)
    found = solver.solve(densities)
    distance = found.miss_gev / (_FADE * found.state.t_gev)
    near = np.flatnonzero((distance < 1) & found.state.is_physical)
    edge = found.state.take(near)
    nearest = _rescaled(edge, (densities[near, 0] / edge.densities[:, 0]) ** 0.25)
    share = (1 - distance[near]) ** 2
    for values, others in zip(continued, nearest, strict=True):
        values[near] += (share * (others - values[near]).T).T
    return continued


def _rescaled(edge: State, scale: Array) -> Continued:
    points = edge.points * np.where(edge.is_physical, scale, np.nan)[:, None]
    t_gev = points[:, 0]
    with np.errstate(over="ignore"):
        return Continued(
            points=points,
            pressure=edge.pressure_over_t4 * t_gev * t_gev**3,
            energy=edge.energy_over_t4 * t_gev * t_gev**3,
            gradient=edge.gradient * t_gev[:, None] ** 3,
            cs2=np.where(edge.is_physical, edge.cs2, np.nan),
        )


def _with_less_charge(solver: Solver, densities: Array) -> Continued:
    model = solver.model
    coldest, hottest = model(at_zero_density(np.array(model.domain.t_range_gev))).densities[:, 0]
    energy = densities[:, 0].clip(coldest, hottest)
    scale = densities[:, 0] ** 0.25 / energy**0.25
    uncharged = np.column_stack([energy, np.zeros((len(energy), 3))])
    edge = solver.solve(uncharged).state
    rescaled = np.column_stack([energy, _rescaled_charges(solver, densities, energy)])

    def charging(along: Array, cells: NDArray[np.intp]) -> Array:
        charges = rescaled[cells, 1:] * np.exp(along - _E_FOLDS)[:, None]
        return np.column_stack([energy[cells], charges])

    def heating(along: Array, cells: NDArray[np.intp]) -> Array:
        return rescaled[cells] * np.exp(along[:, None] * DENSITY_DIMENSIONS)

    charged = np.flatnonzero(rescaled[:, 1:].any(axis=1))
    along = _follow(solver, edge, charging, charged, np.full(len(charged), _E_FOLDS))
    # With charge, the domain holds more energy than `hottest`, so less rescaling may do.
    hot = charged[(along == _E_FOLDS) & (scale[charged] > 1)]
    scale[hot] /= np.exp(_follow(solver, edge, heating, hot, np.log(scale[hot]).clip(max=1)))
    return _rescaled(edge, scale)


def _rescaled_charges(solver: Solver, densities: Array, energy: Array) -> Array:
    """Return the net densities rescaled to this e, and cut to what the solver would try."""
    largest = np.abs(densities[:, 1:]).max(axis=1)
    charges = np.zeros((len(densities), 3))
    cells = (largest > 0) & (densities[:, 0] > 0)
    direction = densities[cells, 1:] / largest[cells, None]
    with np.errstate(over="ignore"):
        size = largest[cells] / densities[cells, 0] ** 0.75
    most = solver.most_quarks / quarks_per_energy(np.insert(direction, 0, 1, axis=1))
    charges[cells] = direction * (np.minimum(size, most) * energy[cells] ** 0.75)[:, None]
    return charges


def _follow(solver: Solver, edge: State, path: Path, cells: NDArray[np.intp], end: Array) -> Array:
    """Move these cells' states along a path until it leaves the domain, and return how far.

    The path starts inside. Its end is tried first, and then the edge is found by bisection.
    """
    inside = np.zeros(len(cells))
    outside = end.copy()
    trial = end.copy()
    active = np.arange(len(cells))
    while len(active):
        rows = cells[active]
        is_near = (outside - inside)[active] < _NEAR
        start = np.where(is_near[:, None], edge.points[rows], np.nan)
        found = solver.solve(path(trial[active], rows), start)
        is_inside = found.is_solved(_INSIDE_GEV)
        edge.put(rows[is_inside], found.state.take(np.flatnonzero(is_inside)))
        inside[active[is_inside]] = trial[active[is_inside]]
        outside[active[~is_inside]] = trial[active[~is_inside]]
        trial = (inside + outside) / 2
        active = np.flatnonzero(outside - inside > _RESOLUTION)
    return inside
