"""Newton's method in ln T and mu/T, kept inside the domain and started from a nearby state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qgptables.core.arrays import Array
from qgptables.eos.physics.inverse import newton
from qgptables.eos.physics.model import HINT_SIZE, Model
from qgptables.eos.physics.state import WIDTH, State

EXACT_GEV = 2e-11  # the most that a solution's T or mu is off
_ITERATIONS = 40
_FEW_ITERATIONS = 6
_STALLS = 3  # a search ends once the boundary has held it back this often
_KNOWN_STATES = 8192  # inside the domain, and as many on its edges
_ROOM = 1.2  # the domain reaches no further than this times what the known states do
_ROUGHLY_NEAREST = 1.0  # a known state may be this much further than the nearest, relatively
_COLD_GEV = 0.08  # below, the gas is the better start even where it does not apply alone
_NEAR_MISS_GEV = 0.3  # a cold search that ends so near is repeated,
_RESTARTS = ((1.3, 1, 1, 1), (1.1, 1, 1, 0.7))  # from these multiples of its last T and mu,
_LATER_STALLS = 8  # and with more patience
_DENSE_EDGE_GEV = 0.11  # a search that ends colder than this,
_HELD_BACK_GEV = 0.04  # and so near,
_HEATINGS = (1.15, 1.06, 1.02, 1.005, 1.0)  # comes down again through these multiples of e,
_LEEWAY = 1.02  # in a domain that is so many times as wide
_NO_START = np.empty((0, 4))


class Solution(NamedTuple):
    rows: Array  # as in `newton`

    @property
    def state(self) -> State:
        """It is always in the domain, or NaN where there was no search."""
        return State(self.rows[:, :WIDTH])

    @property
    def points(self) -> Array:
        """One step further, which leaves only rounding."""
        return self.rows[:, newton.NEXT_POINT : newton.MISS]

    @property
    def miss_gev(self) -> Array:
        """How far the state's T and mu are from the solution; inf with no search."""
        return self.rows[:, newton.MISS]

    def is_solved(self, within_gev: float = EXACT_GEV) -> NDArray[np.bool_]:
        """Return where the state is physical, and has the given densities."""
        return (self.miss_gev <= within_gev) & self.state.is_physical


class Solver:
    """Finds a model's states by their densities. Keep it: making one takes a tenth of a second."""

    def __init__(self, model: Model) -> None:
        self.model = model
        domain = model.domain
        points = np.vstack(
            [domain.sample(_KNOWN_STATES, seed=0), domain.sample_edges(_KNOWN_STATES, seed=0)]
        )
        hints = np.zeros((len(points), HINT_SIZE))
        state = State(model.rows_near(points, hints))
        # Not all are usable, in an unphysical model.
        usable, places = newton.places_of(state.densities, np.inf)
        known = state.take(usable)
        self._tree = KDTree(places)
        self._most_quarks = _ROOM * float(np.linalg.norm(places[:, 1:], axis=1).max())
        is_cold = (model.is_gas(known.points) | (known.t_gev < _COLD_GEV)) & bool(model.gas)
        high = _ROOM * np.abs(known.points[is_cold]).max(axis=0, initial=0)
        low = [domain.t_range_gev[0] / _ROOM, *-high[1:]]
        self._known = (known.rows, hints[usable], is_cold, np.array([low, high]), model.sectors)

    def solve(self, densities: Array) -> Solution:
        """Search for densities (n, 4), which may be any numbers."""
        solution = self._search(densities, _NO_START, _STALLS, self.model.limits)
        self._restart(densities, solution)
        return solution

    def refine(self, densities: Array, start: Array, *, within_gev: float) -> Solution:
        """Give up on what a few steps do not find. `start` is NaN where no point is known."""
        return self._search(densities, start, 1, self.model.limits, within_gev, _FEW_ITERATIONS)

    def solve_to_the_edge(self, densities: Array) -> Solution:
        """Also find the states right on the edge that, in cold and dense matter, `solve` misses."""
        solution = self._search(densities, _NO_START, _STALLS, self.model.limits)
        if np.count_nonzero(solution.miss_gev > EXACT_GEV):
            self._restart(densities, solution)
            self._come_down(densities, solution)
        return solution

    def _restart(self, densities: Array, solution: Solution) -> None:
        """In dense matter just inside the window, the gas's start can be too cold or strange."""
        for factors in _RESTARTS:
            again = _near_misses(solution, _NEAR_MISS_GEV, _COLD_GEV)
            if len(again):
                again = again[~self.model.is_gas(solution.state.points[again])]
            if not len(again):
                break
            start = self.model.domain.nearest(solution.state.points[again] * factors)
            later = self._search(densities[again], start, _LATER_STALLS, self.model.limits)
            solution.rows[again] = later.rows

    def _come_down(self, densities: Array, solution: Solution) -> None:
        again = _near_misses(solution, _HELD_BACK_GEV, _DENSE_EDGE_GEV)
        if not len(again):
            return
        start = solution.state.points[again]
        roomy = self.model.domain.widened(_LEEWAY).limits
        for heating in _HEATINGS:
            later = self._search(densities[again] * [heating, 1, 1, 1], start, _LATER_STALLS, roomy)
            start = later.points
        found = (later.miss_gev <= EXACT_GEV) & self.model.domain.contains(later.state.points)
        solution.rows[again[found]] = later.rows[found]

    def _search(
        self,
        densities: Array,
        start: Array,
        most_stalls: int,
        domain: Array,
        within_gev: float = EXACT_GEV,
        iterations: int = _ITERATIONS,
    ) -> Solution:
        densities = np.ascontiguousarray(densities)
        start = np.ascontiguousarray(start)
        active, places = newton.places_of(densities, self._most_quarks)
        nearest = np.asarray(self._tree.query(places, eps=_ROUGHLY_NEAREST)[1])
        rows, points, hints = newton.begin(densities, start, active, nearest, *self._known, domain)
        for _ in range(iterations):
            if not len(active):
                break
            states = self.model.rows_near(points, hints)
            count = newton.advance(
                rows, active, points, hints, states, densities, domain, within_gev, most_stalls
            )
            active, points, hints = active[:count], points[:count], hints[:count]
        return Solution(rows)


def _near_misses(solution: Solution, within_gev: float, below_gev: float) -> NDArray[np.intp]:
    is_near = (solution.miss_gev > EXACT_GEV) & (solution.miss_gev < within_gev)
    return np.flatnonzero(is_near & (solution.state.t_gev < below_gev))
