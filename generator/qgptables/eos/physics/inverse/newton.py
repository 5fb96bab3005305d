"""The kernels of Newton's method in ln T and mu/T.

A search's row holds its last state, as in `State`, and then the columns below.
"""

import math

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper
from qgptables.core.fours import ZERO, Four, Vector, dot, four_at, largest, put_four, times, with_t
from qgptables.core.jet import Jet
from qgptables.eos.physics import state
from qgptables.eos.physics.inverse import dilute
from qgptables.eos.physics.limits import held_inside
from qgptables.eos.physics.model import HINT_SIZE
from qgptables.eos.physics.searching import keep
from qgptables.lattice.flavour import QUARK_MU
from qgptables.lattice.hadrons.series import Sectors

NEXT_POINT = state.WIDTH
MISS, _SHORTEST, _STALLS, _WIDTH = range(NEXT_POINT + 4, NEXT_POINT + 8)
_HOT_GEV = 0.12
_LONGEST_WARMING = 0.15  # in ln T. The longest step in mu/T is 1.
# The boundary holds a search back if it takes away this share of a step, and the step has not
# shrunk by the next.
_BLOCKED = 0.2
_PROGRESS = 0.7
_ENERGY_WEIGHT = 0.05  # an e-fold of e is as far as this much of n_quark / e^(3/4)
_TO_QUARKS = Four(ZERO, *(Four(0.0, *each) for each in np.linalg.inv(QUARK_MU).T.tolist()))


@compiled
def places_of(densities: Array, most_quarks: float) -> tuple[NDArray[np.intp], Array]:
    """Return the rows with fewer quarks than this, and coordinates in which states lie evenly.

    The last three are the net quark densities over e^(3/4), which has no dimension.
    """
    rows = np.empty(len(densities), dtype=np.intp)
    places = np.empty((len(densities), 4))
    count = 0
    for n in range(len(densities)):
        own = four_at(densities, n, 0)
        quarks = times(_TO_QUARKS, own) / own.t**0.75
        if 0 < own.t < math.inf and math.sqrt(dot(quarks, quarks)) < most_quarks:
            rows[count] = n
            put_four(places, count, 0, with_t(_ENERGY_WEIGHT * math.log(own.t), quarks))
            count += 1
    return rows[:count], places[:count]


@compiled
def begin(
    densities: Array,
    start: Array,
    active: NDArray[np.intp],
    nearest: NDArray[np.intp],
    known: Array,
    known_hints: Array,
    is_cold: NDArray[np.bool_],
    cold_bounds: Array,
    gas: Sectors,
    domain: Array,
) -> tuple[Array, Array, Array]:
    """Return the rows of all searches, and the first points and hints of the active ones.

    Where `start` has no point, a search starts from its nearest known state.
    """
    rows = np.empty((len(densities), _WIDTH))
    for row in range(len(rows)):
        for column in range(MISS):
            rows[row, column] = math.nan
        rows[row, MISS] = rows[row, _SHORTEST] = math.inf
        rows[row, _STALLS] = 0
    points = np.empty((len(active), 4))
    hints = np.empty((len(active), HINT_SIZE))
    for n in range(len(active)):
        for i in range(HINT_SIZE):
            hints[n, i] = known_hints[nearest[n], i]
        if len(start) and not math.isnan(start[active[n], 0]):
            put_four(points, n, 0, four_at(start, active[n], 0))
            continue
        wanted = four_at(densities, active[n], 0)
        point, pressure = state.state_at(known, nearest[n])
        if is_cold[nearest[n]]:
            low, high = four_at(cold_bounds, 0, 0), four_at(cold_bounds, 1, 0)
            point = dilute.point_with(gas, wanted, point, low, high)
        else:
            point = _step(point, pressure, wanted)[0]
        if largest(with_t(0.0, wanted)) == 0:  # so that mu is exactly 0 without charges
            point = with_t(point.t, ZERO)
        put_four(points, n, 0, held_inside(domain, point))
    return rows, points, hints


@compiled
def advance(
    rows: Array,
    active: NDArray[np.intp],
    points: Array,
    hints: Array,
    states: Array,
    densities: Array,
    domain: Array,
    within_gev: float,
    most_stalls: int,
) -> int:
    """Take one step of each search, `keep` those that go on, and return their number."""
    count = 0
    for n in range(len(active)):
        row = active[n]
        here, pressure = state.state_at(states, n)
        state.put_state(rows, row, here, pressure)
        target, size, miss_gev = _step(here, pressure, four_at(densities, row, 0))
        point = held_inside(domain, target)
        put_four(rows, row, NEXT_POINT, point)
        rows[row, MISS] = miss_gev
        is_blocked = largest(target - point) > _BLOCKED * largest(target - here)
        if is_blocked and size > _PROGRESS * rows[row, _SHORTEST]:
            rows[row, _STALLS] += 1
        rows[row, _SHORTEST] = min(rows[row, _SHORTEST], size)
        if miss_gev > within_gev and rows[row, _STALLS] < most_stalls and size < math.inf:
            count = keep(active, points, hints, n, count, point)
    return count


@helper
def _step(point: Vector, pressure: Jet, densities: Vector) -> tuple[Vector, float, float]:
    """Return the next point, and the full step: as a share of the longest, and in GeV.

    In hot matter it aims at ln e and n / e^(3/4), which are nearly linear in ln T and mu/T.
    """
    present = state.densities_of(point, pressure)
    missing = densities - present
    if point.t > _HOT_GEV:
        growth = math.log(densities.t / present.t)
        charges = densities * math.exp(-0.75 * growth) - present * (1 - 0.75 * growth)
        missing = with_t(present.t * growth, charges)
    full = state.step_to(point, pressure, missing)
    mu_over_t = with_t(0.0, point / point.t)
    step = full - mu_over_t * full.t  # from d(mu)/T to d(mu/T)
    size = largest(with_t(step.t / _LONGEST_WARMING, step))
    step = step / max(size, 1.0) if size < math.inf else ZERO
    target = with_t(1.0, mu_over_t + step) * (point.t * math.exp(step.t))
    return target, size, largest(full) * point.t
