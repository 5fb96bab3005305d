"""Matter with no net strangeness and the charge of a heavy nucleus, and its isentropes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, inlined
from qgptables.core.fours import (
    UNIT,
    ZERO,
    Four,
    Vector,
    clipped,
    dot,
    four_at,
    largest,
    put_four,
    solve,
)
from qgptables.core.jet import Jet
from qgptables.eos.physics import limits
from qgptables.eos.physics.model import HINT_SIZE, Model
from qgptables.eos.physics.searching import keep
from qgptables.eos.physics.state import state_at

CHARGE_PER_BARYON = 0.4  # Z/A of gold and lead
_ITERATIONS = 400  # each moves mu by about T at most, and in the cold mu can be 160 times T
_CONVERGED = 1e-8  # a step in mu/T; Newton's method then leaves about its square
_STUCK = 1e-12  # a move in mu/T, of a search that the edge of the domain holds back


class Found(NamedTuple):
    points: Array  # (n, 4) in GeV. Without a solution, some point of the domain with the given T.
    solved: NDArray[np.bool_]
    hints: Array  # for the model


def solve_neutral(
    model: Model,
    t_gev: Array,
    mu_b_gev: Array,
    *,
    charge_per_baryon: float | None = CHARGE_PER_BARYON,
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the points (n, 4) in GeV with n_S = 0 and n_Q = r n_B, or with mu_Q = 0 if r is None.

    The second result says where a solution was found. Elsewhere the point is just some point of
    the domain, with this T and mu_B.
    """
    return search(model, np.column_stack([t_gev, mu_b_gev]), charge_per_baryon)[:2]


def solve_isentrope(
    model: Model, t_gev: Array, entropy_per_baryon: Array
) -> tuple[Array, NDArray[np.bool_]]:
    """Return the neutral points with these T and s/n_B, in the manner of `solve_neutral`."""
    given = np.column_stack([t_gev, entropy_per_baryon])
    return search(model, given, CHARGE_PER_BARYON, is_isentrope=True)[:2]


def search(
    model: Model, given: Array, charge_per_baryon: float | None, *, is_isentrope: bool = False
) -> Found:
    """Newton's method, for each row of T and mu_B, or of T and s/n_B."""
    given = np.ascontiguousarray(given, dtype=float)
    ratio = math.nan if charge_per_baryon is None else float(charge_per_baryon)
    points, active = _begin(model.limits, given, is_isentrope)
    hints = np.zeros((len(given), HINT_SIZE))
    found = Found(points.copy(), np.zeros(len(given), dtype=bool), hints.copy())
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        states = model.rows_near(points, hints)
        count = _advance(
            *found, active, points, hints, states, model.limits, given, ratio, is_isentrope
        )
        active, points, hints = active[:count], points[:count], hints[:count]
    return found


@compiled
def _begin(domain: Array, given: Array, is_isentrope: bool) -> tuple[Array, NDArray[np.intp]]:
    points = np.empty((len(given), 4))
    active = np.empty(len(given), dtype=np.intp)
    for n in range(len(given)):
        start = Four(given[n, 0], 0.0 if is_isentrope else given[n, 1], 0.0, 0.0)
        put_four(points, n, 0, limits.held_at_mu_b(domain, start))
        active[n] = n
    return points, active


@compiled
def _advance(
    found: Array,
    solved: NDArray[np.bool_],
    last_hints: Array,
    active: NDArray[np.intp],
    points: Array,
    hints: Array,
    states: Array,
    domain: Array,
    given: Array,
    charge_per_baryon: float,
    is_isentrope: bool,
) -> int:
    """Take one step of each search, `keep` those that go on, and return their number."""
    count = 0
    for n in range(len(active)):
        row = active[n]
        here = four_at(points, n, 0)
        reached, pressure = state_at(states, n)
        step = _neutral_step(pressure, charge_per_baryon, pressure.gradient, 0.0)
        size = largest(step)
        step = step / max(size, 1.0)
        if is_isentrope:
            along_mu_b = _neutral_step(pressure, charge_per_baryon, ZERO, 1.0)
            wanted = _mu_b_step(pressure, step, along_mu_b, 1 / given[row, 1])
            most_gev = limits.most_mu_b_gev(domain, here.t)
            room = clipped(wanted, (-most_gev - here.b) / here.t, (most_gev - here.b) / here.t)
            if size <= 1:  # far from neutral matter, n_B/s says little about the way to go
                step = step + along_mu_b * clipped(room, -1.0, 1.0)
            size = largest(Four(size, wanted, 0.0, 0.0))
        target = here + step * here.t if largest(step) < math.inf else here
        point = limits.held_at_mu_b(domain, target)
        is_off = abs(reached.t - here.t) > _STUCK * here.t  # it was only near
        has_converged = size <= _CONVERGED and not is_off
        # A band need not hold mu_Q = 0.
        is_right = point.q == 0 or not math.isnan(charge_per_baryon)
        solved[row] = has_converged and is_right and limits.reach_to(domain, point) <= limits.SLACK
        put_four(found, row, 0, point)
        for i in range(HINT_SIZE):
            last_hints[row, i] = hints[n, i]
        if not has_converged and (is_off or largest(point - here) > _STUCK * here.t):
            count = keep(active, points, hints, n, count, point)
    return count


@helper
def _neutral_step(pressure: Jet, charge_per_baryon: float, excess: Vector, mu_b: float) -> Vector:
    """Return the change of (T, mu)/T, with this one of mu_B, that takes away the `excess`'s charge.

    `excess` is like the gradient. Without a `charge_per_baryon`, mu_Q stays as it is.
    """
    _, b, q, s = pressure.hessian
    if math.isnan(charge_per_baryon):
        charge, misfit = UNIT.q, 0.0
    else:
        charge, misfit = q - b * charge_per_baryon, excess.q - charge_per_baryon * excess.b
    return solve(Four(UNIT.t, UNIT.b, charge, s), Four(0.0, mu_b, -misfit, -excess.s))[0]


@inlined
def _mu_b_step(
    pressure: Jet, step: Vector, along_mu_b: Vector, baryons_per_entropy: float
) -> float:
    """Return the multiple of `along_mu_b` that, after `step`, gives this n_B/s."""
    entropy = pressure.gradient.t
    present = pressure.gradient.b / entropy
    slopes = (pressure.hessian.b - pressure.hessian.t * present) / entropy
    return (baryons_per_entropy - present - dot(slopes, step)) / dot(slopes, along_mu_b)
