"""The kernels of the search for the base's temperature.

A row of hints holds the factors of (ln T, alpha, 1) in the base's ln T less the matched model's,
near one state.
"""

import math

import numpy as np
from numpy.typing import NDArray

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, inlined
from qgptables.core.fours import Vector, clipped, dot, four_at, put_four, times, with_t
from qgptables.core.jet import Jet
from qgptables.eos.physics import state
from qgptables.eos.physics.matching import potential, spline
from qgptables.eos.physics.matching.correction import Terms, correction_at
from qgptables.lattice.hadrons import series

_NEAR = 1e-8  # in ln T. From there the first order leaves only rounding in p, s and n.
_MOST_HEATING = 0.15  # the base's ln T differs from the matched model's by less
_OFFSET = 4  # the column of the hints

Begun = tuple[Array, Array, NDArray[np.intp], Array]


@compiled
def begin(
    points: Array,
    hints: Array,
    gas: series.Sectors,
    hottest_gas_gev: float,
    switch_gev4: float,
    seam: float,
) -> Begun:
    """Return the gas's states, their z over the seam's, those above the switch, and their bases.

    Far above the switch a state is blank, and its z infinite.
    """
    rows = np.empty((len(points), state.WIDTH))
    depths = np.empty(len(points))
    active = np.empty(len(points), dtype=np.intp)
    tried = np.empty((len(points), 4))
    count = 0
    for n in range(len(points)):
        point = four_at(points, n, 0)
        is_cool = point.t <= hottest_gas_gev and not series.diverges(gas, point)
        pressure = series.pressure(gas, point) if is_cool else jet.NOTHING * math.nan
        state.put_state(rows, n, point, pressure)
        z = math.log(state.densities_of(point, pressure).t / switch_gev4)
        depths[n] = z / seam if is_cool else math.inf
        if depths[n] > 0:
            active[count] = n
            put_four(tried, count, 0, _base_point(point, hints, n))
            count += 1
    return rows, depths, active[:count], tried[:count]


@compiled
def advance(
    rows: Array,
    depths: Array,
    active: NDArray[np.intp],
    tried: Array,
    bases: Array,
    hints: Array,
    correction: Terms,
    switch_gev4: float,
    is_exact: bool,
) -> int:
    """Correct the bases' states. Move the searches that go on to the front, and count them."""
    basis = np.empty(spline.BASIS_SHAPE)
    count = 0
    for n in range(len(active)):
        row = active[n]
        wanted, gas = state.state_at(rows, row)
        alpha = with_t(0.0, wanted / wanted.t)
        base_point, base = state.state_at(bases, n)
        energy_gev4 = state.densities_of(base_point, base).t
        added = correction_at(correction, math.log(energy_gev4 / switch_gev4), alpha, basis)
        logarithm = potential.log_potential(base_point, base) + added
        point, pressure = potential.state_of(logarithm, energy_gev4, alpha)

        # Both have the same e, here and nearby.
        base_slopes = potential.energy_slopes(base_point, base)
        slopes = (potential.energy_slopes(point, pressure) - base_slopes) / base_slopes.t
        put_four(hints, row, 0, slopes)
        heating = math.log(base_point.t / point.t)
        hints[row, _OFFSET] = heating - dot(slopes, with_t(math.log(point.t), alpha))

        miss = math.log(wanted.t / point.t)
        if not (is_exact or depths[row] < 1):
            state.put_state(rows, row, point, pressure)
        elif abs(miss) > _NEAR:
            active[count] = row
            put_four(tried, count, 0, _base_point(wanted, hints, row))
            count += 1
        else:
            pressure = _faded(gas, _warmed(point, pressure, miss), depths[row])
            jet.put_jet(rows, row, pressure)
    return count


@helper
def _base_point(point: Vector, hints: Array, n: int) -> Vector:
    place = with_t(math.log(point.t), point / point.t)
    heating = hints[n, _OFFSET] + dot(four_at(hints, n, 0), place)
    if math.isnan(heating):
        return point
    return point * math.exp(clipped(heating, -_MOST_HEATING, _MOST_HEATING))


@inlined
def _warmed(point: Vector, pressure: Jet, step: float) -> Jet:
    """Return the state at the same mu/T, and a ln T that is greater by this tiny step."""
    trace = state.energy_over_t4(point, pressure) - 3 * pressure.value
    slopes = times(pressure.hessian, point / point.t) - pressure.gradient * 3.0
    return Jet(pressure.value + step * trace, pressure.gradient + slopes * step, pressure.hessian)


@inlined
def _faded(gas: Jet, corrected: Jet, depth: float) -> Jet:
    """Return a state that goes from the gas's to the corrected one, as the depth goes to 1."""
    if depth >= 1:
        return corrected
    share = depth * depth * (3 - 2 * depth)
    return gas * (1 - share) + corrected * share
