"""The inverse of the hadron gas in Boltzmann statistics, as a start in cold matter.

There a density spans up to 80 decades, and Newton's method would gain one e-fold a step. So each
net density is written as a balance of two positive sums, whose logarithms are nearly linear in
1/T and mu/T.
"""

import math

from qgptables.core.compiling import helper, inlined
from qgptables.core.fours import (
    UNIT,
    ZERO,
    Four,
    Matrix,
    Vector,
    clipped,
    dot,
    largest,
    outer,
    solve,
    with_t,
)
from qgptables.core.jet import FLAT
from qgptables.lattice.hadrons import series

_ITERATIONS = 25
_CAUTION = 8.0  # a second search takes steps this many times as short, and as many times more
_CLOSE = 1e-2  # a last step in ln T and mu/T, which leaves about its square
_STUCK = 1e-3  # a move in units of T, of a search that its bounds hold back
_LONGEST_COOLING = 0.3  # the relative change of 1/T in a step
_LONGEST_STEP_GEV = 0.2  # in mu


@inlined
def point_with(
    gas: series.Sectors, densities: Vector, start: Vector, low: Vector, high: Vector
) -> Vector:
    """Return the point with about these densities. `low` and `high` bound the search."""
    point, is_close = _search(gas, densities, start, low, high, 1.0)
    if is_close:
        return point
    # Where one hadron carries two charges nearly alone, a search can lose its way.
    again, is_close = _search(gas, densities, with_t(point.t, ZERO), low, high, _CAUTION)
    return again if is_close else point


@helper
def _search(
    gas: series.Sectors, densities: Vector, point: Vector, low: Vector, high: Vector, caution: float
) -> tuple[Vector, bool]:
    for _ in range(int(caution * _ITERATIONS)):
        step = solve(*_balances(gas, point, densities))[0]
        size = largest(step)
        if math.isnan(size):
            break
        mu_step_gev = with_t(0.0, step * point.t - point * step.t)
        excess = max(
            abs(step.t) / _LONGEST_COOLING, largest(mu_step_gev) * caution / _LONGEST_STEP_GEV
        )
        step = step / max(excess, 1.0)
        t, b, q, s = (point + with_t(0.0, step) * point.t) / (1 + step.t)
        moved = Four(
            clipped(t, low.t, high.t),
            clipped(b, low.b, high.b),
            clipped(q, low.q, high.q),
            clipped(s, low.s, high.s),
        )
        if size < _CLOSE or largest(moved - point) < _STUCK * point.t:
            return moved, size < _CLOSE
        point = moved
    return point, False


@inlined
def _balances(gas: series.Sectors, point: Vector, densities: Vector) -> tuple[Matrix, Vector]:
    """Return Newton's system, for the relative change of 1/T and the change of mu/T."""
    # For each density, what adds to it and what takes from it, with their slopes.
    more, less = _positive(densities * -1.0), _positive(densities)
    more_slopes = less_slopes = FLAT
    log_t = math.log(point.t)
    for sector in range(len(gas.properties)):
        log_f, slope, curvature = series.log_boltzmann(gas, sector, log_t, 1 / point.t)
        energy = slope - 1  # of a hadron, over T
        for sign in (-1.0, 1.0):
            charges = series.charges_of(gas, sector) * sign
            gap_gev = gas.properties[sector, series.THRESHOLD] - dot(charges, point)
            pressure = math.exp(log_f - gap_gev / point.t) / 2
            carried = with_t(energy, charges / point.t) * pressure
            rates = with_t(-energy, charges)  # of the logarithm of a charge's density
            cooling = outer(UNIT.t * (-pressure * (energy + curvature)), UNIT.t)  # e falls faster
            gain, loss = _positive(carried), _positive(carried * -1.0)
            more, less = more + gain, less + loss
            more_slopes = more_slopes + outer(gain, rates) + cooling
            less_slopes = less_slopes + outer(loss, rates)
    jacobian = Four(
        more_slopes.t / more.t - less_slopes.t / less.t,
        more_slopes.b / more.b - less_slopes.b / less.b,
        more_slopes.q / more.q - less_slopes.q / less.q,
        more_slopes.s / more.s - less_slopes.s / less.s,
    )
    return jacobian, Four(
        math.log(less.t / more.t),
        math.log(less.b / more.b),
        math.log(less.q / more.q),
        math.log(less.s / more.s),
    )


@helper
def _positive(v: Vector) -> Vector:
    return Four(max(v.t, 0.0), max(v.b, 0.0), max(v.q, 0.0), max(v.s, 0.0))
