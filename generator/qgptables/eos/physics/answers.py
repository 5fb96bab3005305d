"""The kernels of a look-up: what of the arguments is in the domain, and the rows that answer them.

A row has T, the three mu, p, e, s, the three n, cs2, the status, C_V/T^3, C_BS and the Hessian's
upper triangle over T^2. It is in GeV and fm.
"""

import math

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arguments import SINGLE_PRECISION
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, inlined
from qgptables.core.fours import Four, clipped, four_at, largest, put_four
from qgptables.core.status import Status
from qgptables.core.units import PER_FM3
from qgptables.eos.physics import limits, state
from qgptables.eos.physics.inverse.newton import MISS
from qgptables.eos.physics.trust import Rule, flag_at

_PRESSURE, _ENERGY, _GRADIENT = 4, 5, 6
_CS2, STATUS, _HEAT_CAPACITY, _C_BS, _HESSIAN = range(10, 15)
WIDTH = _HESSIAN + 10
# Densities that were rounded to single precision can lie this far past the domain's edge.
_ROUNDED_OVER_T = 3e-6

Some = tuple[NDArray[np.intp], Array]  # the numbers of some rows, and what they hold


@compiled
def points_inside(domain: Array, points: Array) -> Some:
    """What single precision rounded past the domain's edge is put back on it."""
    where = np.empty(len(points), dtype=np.intp)
    inside = np.empty((len(points), 4))
    count = 0
    for n in range(len(points)):
        point = four_at(points, n, 0)
        nearest = limits.held_inside(domain, point)
        if largest(point - nearest) <= SINGLE_PRECISION * largest(nearest):
            where[count] = n
            put_four(inside, count, 0, nearest)
            count += 1
    return where[:count], inside[:count]


@compiled
def pairs_inside(domain: Array, pairs: Array, is_isentrope: bool) -> Some:
    """The same for T and mu_B, or for T and s/n_B."""
    where = np.empty(len(pairs), dtype=np.intp)
    inside = np.empty((len(pairs), 2))
    count = 0
    for n in range(len(pairs)):
        t_gev = limits.held_temperature(domain, pairs[n, 0])
        other = pairs[n, 1]
        if is_isentrope:
            is_inside = abs(other) > 0
        else:
            most_gev = limits.most_mu_b_gev(domain, t_gev)
            other = clipped(other, -most_gev, most_gev)
            is_inside = _is_rounding(pairs[n, 1], other)
        if is_inside and _is_rounding(pairs[n, 0], t_gev):
            where[count] = n
            inside[count, 0] = t_gev
            inside[count, 1] = other
            count += 1
    return where[:count], inside[:count]


@compiled
def solved_states(searches: Array) -> Some:
    """Return those of the inverse's searches that have come close enough."""
    where = np.empty(len(searches), dtype=np.intp)
    states = np.empty((len(searches), state.WIDTH))
    count = 0
    for n in range(len(searches)):
        if searches[n, MISS] <= _ROUNDED_OVER_T * searches[n, state.POINT]:
            where[count] = n
            state.put_state(states, count, *state.state_at(searches, n))
            count += 1
    return where[:count], states[:count]


@compiled
def of_states(count: int, where: NDArray[np.intp], states: Array, rule: Rule) -> Array:
    """Return so many rows, with the physical ones of these states in their places, and else NaN."""
    rows = np.empty((count, WIDTH))
    for row in range(count):
        for column in range(WIDTH):
            rows[row, column] = math.nan
        rows[row, STATUS] = Status.UNPHYSICAL.value
    for n in range(len(where)):
        point, pressure = state.state_at(states, n)
        energy, cs2, heat_capacity, c_bs, is_physical = state.derive(point, pressure)
        if not is_physical:
            continue
        row = where[n]
        t3_per_fm3 = point.t * point.t * point.t * PER_FM3
        put_four(rows, row, 0, point)
        rows[row, _PRESSURE] = pressure.value * point.t * t3_per_fm3
        rows[row, _ENERGY] = energy * point.t * t3_per_fm3
        put_four(rows, row, _GRADIENT, pressure.gradient * t3_per_fm3)
        rows[row, _CS2] = cs2
        rows[row, STATUS] = flag_at(rule, point)
        rows[row, _HEAT_CAPACITY] = heat_capacity
        rows[row, _C_BS] = c_bs
        t, b, q, s = pressure.hessian
        put_four(rows, row, _HESSIAN, t)
        put_four(rows, row, _HESSIAN + 4, Four(b.b, b.q, b.s, q.q))
        rows[row, _HESSIAN + 8] = q.s
        rows[row, _HESSIAN + 9] = s.s
    return rows


@compiled
def put_densities(rows: Array, densities: Array) -> None:
    """Give the rows that have a state exactly the (e, n_B, n_Q, n_S) that were asked for."""
    for n in range(len(rows)):
        if not math.isnan(rows[n, 0]):
            rows[n, _ENERGY] = densities[n, 0]
            for i in range(1, 4):
                rows[n, _GRADIENT + i] = densities[n, i]


@inlined
def _is_rounding(given: float, nearest: float) -> bool:
    return abs(given - nearest) <= SINGLE_PRECISION * abs(nearest)
