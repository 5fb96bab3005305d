"""The inverse of the hadron gas in Boltzmann statistics, as a start in cold matter.

There a density spans up to 80 decades, and Newton's method would gain one e-fold a step. So each
net density is written as a balance of two positive sums, whose logarithms are nearly linear in
1/T and mu/T.
"""

import math

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled
from qgptables.core.linear import solve_each
from qgptables.eos.physics.domain import at_zero_density
from qgptables.lattice.hadrons.gas import HadronGas

_ITERATIONS = 25
_CAUTION = 8  # a second search takes steps this many times as short, and as many times more
_CLOSE = 1e-2  # a last step in ln T and mu/T, which leaves about its square
_STUCK = 1e-3  # a move in units of T, of a search that its bounds hold back
_LONGEST_COOLING = 0.3  # the relative change of 1/T in a step
_LONGEST_STEP_GEV = 0.2  # in mu


def solve(gas: HadronGas, densities: Array, start: Array, low: Array, high: Array) -> Array:
    """Return the points (n, 4) with about these densities. `low` and `high` bound the search."""
    points, is_close = _search(gas, densities, start, low, high, caution=1)
    # Where one hadron carries two charges nearly alone, a search can lose its way.
    lost = np.flatnonzero(~is_close)
    uncharged = at_zero_density(points[lost, 0])
    again, is_close = _search(gas, densities[lost], uncharged, low, high, caution=_CAUTION)
    points[lost[is_close]] = again[is_close]
    return points


def _search(
    gas: HadronGas, densities: Array, start: Array, low: Array, high: Array, *, caution: int
) -> tuple[Array, NDArray[np.bool_]]:
    points = start.copy()
    is_close = np.zeros(len(points), dtype=bool)
    active = np.arange(len(points))
    table = (gas.charges, gas.threshold_gev, gas.log_temperature, gas.log_pressure)
    for _ in range(caution * _ITERATIONS):
        if not len(active):
            break
        here = points[active]
        step = solve_each(*_balances(*table, here, densities[active]))
        is_close[active] = np.abs(step).max(axis=1) < _CLOSE
        step[~np.isfinite(step).all(axis=1)] = 0
        mu_step_gev = here[:, :1] * step[:, 1:] - here[:, 1:] * step[:, :1]
        excess = np.maximum(
            np.abs(step[:, 0]) / _LONGEST_COOLING,
            np.abs(mu_step_gev).max(axis=1) * caution / _LONGEST_STEP_GEV,
        )
        step /= np.maximum(excess, 1)[:, None]
        moved = here.copy()
        moved[:, 1:] += here[:, :1] * step[:, 1:]
        moved = (moved / (1 + step[:, :1])).clip(low, high)
        points[active] = moved
        is_stuck = np.abs(moved - here).max(axis=1) < _STUCK * here[:, 0]
        active = active[~is_close[active] & ~is_stuck]
    return points, is_close


@compiled
def _balances(
    charges: Array,
    threshold_gev: Array,
    log_temperature: Array,
    log_pressure: Array,
    points: Array,
    densities: Array,
) -> tuple[Array, Array]:
    """Return Newton's systems, for the relative change of 1/T and the change of mu/T."""
    jacobians = np.empty((len(points), 4, 4))
    misfits = np.empty((len(points), 4))
    # For each density, what adds to it and what takes from it: their sum, then its four slopes.
    sums = np.empty((4, 2, 5))
    spacing = log_temperature[1] - log_temperature[0]
    for n in range(len(points)):
        t_gev = points[n, 0]
        place = (math.log(t_gev) - log_temperature[0]) / spacing
        node = min(max(round(place), 1), len(log_temperature) - 2)
        offset = place - node
        sums[:] = 0
        for i in range(4):
            sums[i, 1 if densities[n, i] > 0 else 0, 0] = abs(densities[n, i])
        for sector in range(len(charges)):
            # A parabola through three nodes of ln F + threshold/T.
            rise = (log_pressure[sector, node + 1] - log_pressure[sector, node - 1]) / 2
            bend = 2 * (log_pressure[sector, node + 1] - log_pressure[sector, node] - rise)
            mass = threshold_gev[sector] / t_gev
            log_f = log_pressure[sector, node] + offset * (rise + offset * bend / 2) - mass
            energy = (rise + offset * bend) / spacing + mass - 1  # of a hadron, over T
            cooling = -energy - 1 + (mass - bend / spacing**2) / energy  # d ln e / d ln(1/T)
            mu = 0.0
            for i in range(3):
                mu += charges[sector, i] * points[n, 1 + i] / t_gev
            for sign in (-1, 1):
                pressure = math.exp(log_f + sign * mu) / 2
                for i in range(4):
                    carried = sign * charges[sector, i - 1] / t_gev if i else energy
                    side = 0 if carried > 0 else 1
                    amount = abs(carried) * pressure
                    sums[i, side, 0] += amount
                    sums[i, side, 1] += amount * (-energy if i else cooling)
                    for j in range(3):
                        sums[i, side, 2 + j] += amount * sign * charges[sector, j]
        for i in range(4):
            more = sums[i, 0, 0]
            less = sums[i, 1, 0]
            misfits[n, i] = math.log(less / more)
            for j in range(4):
                jacobians[n, i, j] = sums[i, 0, 1 + j] / more - sums[i, 1, 1 + j] / less
    return jacobians, misfits
