"""Newton's method in ln T and mu/T, kept inside the domain and started from a nearby state."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from qgptables.core.arrays import Array
from qgptables.core.linear import solve_each
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.inverse import dilute
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State
from qgptables.lattice.flavour import QUARK_MU

EXACT_GEV = 2e-11  # the most that a solution's T or mu is off
_ITERATIONS = 40
_FEW_ITERATIONS = 6
_LONGEST_STEP = np.array([0.15, 1.0, 1.0, 1.0])  # in ln T and mu/T
# A search ends once the boundary has held it back this often, without its step shrinking by this.
_STALLS = 3
_PROGRESS = 0.7
_BLOCKED = 0.2  # the share of a step that the boundary must take away for that
_KNOWN_STATES = 8192  # inside the domain, and as many on its edges
_ROOM = 1.2  # the domain reaches no further than this times what the known states do
_ENERGY_WEIGHT = 0.05  # an e-fold of e is as far as this much of n_quark / e^(3/4)
_ROUGHLY_NEAREST = 1.0  # a known state may be this much further than the nearest, relatively
_COLD_GEV = 0.08  # below, the gas is the better start even where it does not apply alone
_NEAR_MISS_GEV = 0.3  # a cold search that ends so near is repeated,
_RESTARTS = ((1.3, 1, 1, 1), (1.1, 1, 1, 0.7))  # from these multiples of its last T and mu,
_LATER_STALLS = 8  # and with more patience
_DENSE_EDGE_GEV = 0.11  # a search that ends colder than this,
_HELD_BACK_GEV = 0.04  # and so near,
_HEATINGS = (1.15, 1.06, 1.02, 1.005, 1.0)  # comes down again through these multiples of e,
_LEEWAY = 1.02  # in a domain that is so many times as wide
_TO_QUARKS = np.linalg.inv(QUARK_MU)


class Solution(NamedTuple):
    state: State  # always in the domain; NaN where there was no search
    points: Array  # one step further, which leaves only rounding
    miss_gev: Array  # how far the state's T and mu are from the solution; inf with no search

    def is_solved(self, within_gev: float | Array = EXACT_GEV) -> NDArray[np.bool_]:
        """Return where the state is physical, and has the given densities."""
        return (self.miss_gev <= within_gev) & self.state.is_physical

    def take(self, rows: NDArray[np.intp]) -> "Solution":
        return Solution(self.state.take(rows), self.points[rows], self.miss_gev[rows])

    def put(self, rows: NDArray[np.intp], others: "Solution") -> None:
        self.state.put(rows, others.state)
        self.points[rows] = others.points
        self.miss_gev[rows] = others.miss_gev


class Solver:
    """Finds a model's states by their densities. Keep it: making one takes a tenth of a second."""

    def __init__(self, model: Model) -> None:
        self.model = model
        domain = model.domain
        points = np.vstack(
            [domain.sample(_KNOWN_STATES, seed=0), domain.sample_edges(_KNOWN_STATES, seed=0)]
        )
        state, hints = model.near(points, None)
        # Not all are, in an unphysical model.
        usable = np.flatnonzero((state.densities[:, 0] > 0) & (state.t_gev > 0))
        self._known = state.take(usable)
        self._hints = hints[usable]
        self._tree = KDTree(_places(self._known.densities))
        self._most_quarks = _ROOM * float(_quarks_per_energy(self._known.densities).max())
        self._is_cold = model.is_gas(self._known.points) | (self._known.t_gev < _COLD_GEV)
        self._high = _ROOM * np.abs(self._known.points[self._is_cold]).max(axis=0, initial=0)
        self._low = np.array([domain.t_range_gev[0] / _ROOM, *-self._high[1:]])

    def solve(
        self, densities: Array, start: Array | None = None, *, within_gev: float = EXACT_GEV
    ) -> Solution:
        """Search for densities (n, 4), which may be any numbers.

        `start` holds points of the domain to start from, and NaN where none is known.
        """
        domain = self.model.domain
        solution = self._search(densities, start, within_gev, _STALLS, domain)
        # Just inside the window in dense matter, the gas's start can be too cold or too strange.
        for factors in _RESTARTS:
            ended = solution.state.points
            is_near = (solution.miss_gev > within_gev) & (solution.miss_gev < _NEAR_MISS_GEV)
            again = np.flatnonzero(is_near & (ended[:, 0] < _COLD_GEV) & ~self.model.is_gas(ended))
            if not len(again):
                break
            restart = _held_inside(domain, ended[again] * factors)
            later = self._search(densities[again], restart, within_gev, _LATER_STALLS, domain)
            solution.put(again, later)
        return solution

    def refine(self, densities: Array, start: Array, *, within_gev: float) -> Solution:
        """Search as `solve` does, but give up on what a few steps do not find."""
        return self._search(densities, start, within_gev, 1, self.model.domain, _FEW_ITERATIONS)

    def solve_to_the_edge(self, densities: Array) -> Solution:
        """Also find the states right on the edge that, in cold and dense matter, `solve` misses."""
        solution = self.solve(densities)
        is_near = (solution.miss_gev > EXACT_GEV) & (solution.miss_gev < _HELD_BACK_GEV)
        again = np.flatnonzero(is_near & (solution.state.t_gev < _DENSE_EDGE_GEV))
        if len(again):
            start = solution.state.points[again]
            roomy = self.model.domain.widened(_LEEWAY)
            for heating in _HEATINGS:
                warmer = densities[again] * [heating, 1, 1, 1]
                later = self._search(warmer, start, EXACT_GEV, _LATER_STALLS, roomy)
                start = later.points
            found = (later.miss_gev <= EXACT_GEV) & self.model.domain.contains(later.state.points)
            solution.put(again[found], later.take(np.flatnonzero(found)))
        return solution

    def _search(
        self,
        densities: Array,
        start: Array | None,
        within_gev: float,
        most_stalls: int,
        domain: Domain,
        iterations: int = _ITERATIONS,
    ) -> Solution:
        count = len(densities)
        found = State.blank(count)
        latest = np.full((count, 4), np.nan) if start is None else start.copy()
        miss_gev = np.full(count, np.inf)
        shortest = np.full(count, np.inf)
        stalls = np.zeros(count, dtype=int)

        with np.errstate(all="ignore"):
            is_plausible = _quarks_per_energy(densities) < self._most_quarks
        active = np.flatnonzero(is_plausible & np.isfinite(densities[:, 0]))
        points = latest[active]
        unknown = np.isnan(points[:, 0])
        nearest = self._nearest(densities[active])
        points[unknown] = self._start(densities[active[unknown]], nearest[unknown])
        hints = self._hints[nearest]
        for _ in range(iterations):
            if not len(active):
                break
            state, hints = self.model.near(points, hints)
            found.put(active, state)
            target, size, miss_gev[active] = newton_step(state, densities[active])
            points = latest[active] = _held_inside(domain, target)
            lost_gev = np.abs(target - points).max(axis=1)
            is_blocked = lost_gev > _BLOCKED * np.abs(target - state.points).max(axis=1)
            stalls[active] += is_blocked & (size > _PROGRESS * shortest[active])
            shortest[active] = np.minimum(shortest[active], size)
            goes_on = (
                (miss_gev[active] > within_gev) & (stalls[active] < most_stalls) & (size < np.inf)
            )
            active = active[goes_on]
            points = points[goes_on]
            hints = hints[goes_on]
        return Solution(found, latest, miss_gev)

    def _nearest(self, densities: Array) -> NDArray[np.intp]:
        """Return the rows of the known states that are most like these densities."""
        return np.asarray(self._tree.query(_places(densities), eps=_ROUGHLY_NEAREST)[1])

    def _start(self, densities: Array, nearest: NDArray[np.intp]) -> Array:
        points, _, _ = newton_step(self._known.take(nearest), densities)
        cold = np.flatnonzero(self._is_cold[nearest])
        gas = self.model.gas
        if gas is not None and len(cold):
            known = self._known.points[nearest[cold]]
            points[cold] = dilute.solve(gas, densities[cold], known, self._low, self._high)
        points[~densities[:, 1:].any(axis=1), 1:] = 0  # so that mu is exactly 0 without charges
        return _held_inside(self.model.domain, points)


def _held_inside(domain: Domain, points: Array) -> Array:
    held = points.copy()
    has_left = ~domain.contains(points)
    if has_left.any():
        held[has_left] = domain.nearest(points[has_left])
    return held


def _quarks_per_energy(densities: Array) -> Array:
    """Return the length of the net quark densities over e^(3/4), which has no dimension."""
    return np.linalg.norm(_places(densities)[:, 1:], axis=1)


def _places(densities: Array) -> Array:
    """Return coordinates in which the domain's states are spread about evenly."""
    energy = densities[:, :1]
    return np.hstack(
        [_ENERGY_WEIGHT * np.log(energy), densities[:, 1:] @ _TO_QUARKS / energy**0.75]
    )


def newton_step(state: State, densities: Array) -> tuple[Array, Array, Array]:
    """Return the next points, and the full step: as a share of the longest, and in GeV."""
    t_gev = state.points[:, :1]
    mu_over_t = state.points[:, 1:] / t_gev
    with np.errstate(all="ignore"):  # densities may be absurd, and a model singular
        step = solve_each(state.hessian, state.gradient_change(densities - state.densities))
        miss_gev = np.abs(step * t_gev).max(axis=1)
        step[:, 1:] -= mu_over_t * step[:, :1]  # from d(mu)/T to d(mu/T)
        size = np.abs(step / _LONGEST_STEP).max(axis=1)
        step = np.where(np.isfinite(size)[:, None], step / np.maximum(size, 1)[:, None], 0)
    next_t_gev = t_gev * np.exp(step[:, :1])
    return np.hstack([next_t_gev, next_t_gev * (mu_over_t + step[:, 1:])]), size, miss_gev
