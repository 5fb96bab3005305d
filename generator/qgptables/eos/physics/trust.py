"""Where a model has status 0: where lattice data agree with it, and where it is a dilute gas."""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, inlined
from qgptables.core.fours import Four, Vector, clipped, four_at
from qgptables.core.spec import NonNegative, Positive, Spec
from qgptables.core.status import Status
from qgptables.core.units import PER_FM3
from qgptables.eos.physics.limits import SLACK
from qgptables.eos.physics.spec import Bounds, shifted_temperature
from qgptables.lattice.hadrons import series

# Of the thermodynamics; of the charges' second-order susceptibilities; of chi3_B and chi4_B; and
# of all other fourth and higher orders.
Flag = Literal["status", "status_second_order", "status_cumulants", "status_higher_orders"]
NODE_DECIMALS = 9  # a node on a boundary is inside it, however it was rounded
_PER_DECIMAL = 10.0**NODE_DECIMALS


class TestedRegion(NamedTuple):
    """The largest |mu|/T at each of some temperatures. It is NaN where nothing is tested."""

    t_gev: Array
    mu_b_over_t: Array
    mu_q_over_t: Array
    mu_s_over_t: Array  # counted from the nearest mu_S between 0 and that of neutral matter
    neutral_mu_s_over_mu_b: Array


class DiluteGas(Spec):
    """Where an ideal gas can stand for QCD. It has no nuclear forces, so baryons must be few."""

    until_gev: NonNegative
    """The highest shifted temperature. Above it, the lattice must speak."""
    most_baryons_per_fm3: Positive
    """The highest density of baryons and antibaryons together."""
    most_baryon_share: Positive
    """Their largest share of the pressure."""


class Trust(NamedTuple):
    tested: Mapping[Flag, TestedRegion]
    gas: DiluteGas


class Rule(NamedTuple):
    """What decides one flag, as kernels take it."""

    tested: Array  # the fields of a `TestedRegion`, in columns
    until_gev: float  # this and the next two are those of `DiluteGas`
    most_baryons_per_fm3: float
    most_baryon_share: float
    window: Bounds
    gas: series.Sectors


@compiled
def flags_at(rule: Rule, points: Array, is_physical: NDArray[np.bool_]) -> NDArray[np.int8]:
    flags = np.empty(len(points), dtype=np.int8)
    for n in range(len(points)):
        flags[n] = (
            flag_at(rule, four_at(points, n, 0)) if is_physical[n] else Status.UNPHYSICAL.value
        )
    return flags


@inlined
def flag_at(rule: Rule, point: Vector) -> int:
    """Return the flag of a physical state."""
    is_earned = _is_tested(rule.tested, point) or _is_dilute_gas(rule, point)
    return Status.CONSTRAINED.value if is_earned else Status.EXTRAPOLATED.value


@helper
def _is_tested(region: Array, point: Vector) -> bool:
    most_b, most_q, most_s, neutral_ratio = _interpolated(region, _rounded(point.t))
    _, mu_b, mu_q, mu_s = point / point.t
    neutral = neutral_ratio * mu_b
    off_the_wedge = mu_s - clipped(mu_s, min(neutral, 0.0), max(neutral, 0.0))
    is_near = _rounded(abs(mu_q)) <= most_q and _rounded(abs(off_the_wedge)) <= most_s
    return is_near and _rounded(abs(mu_b)) <= most_b and not math.isnan(neutral)


@inlined
def _interpolated(region: Array, t_gev: float) -> Vector:
    """Return the region's bounds at this T. On a node they are that node's, even beside a NaN."""
    low = 0
    high = len(region) - 1
    if not region[low, 0] <= t_gev <= region[high, 0]:
        return Four(math.nan, math.nan, math.nan, math.nan)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if region[middle, 0] <= t_gev else (low, middle)
    below = four_at(region, low, 1)
    above = four_at(region, high, 1)
    share = (t_gev - region[low, 0]) / (region[high, 0] - region[low, 0])
    return below if share == 0 else above if share == 1 else below + (above - below) * share


@inlined
def _is_dilute_gas(rule: Rule, point: Vector) -> bool:
    """In a Boltzmann gas, chi2_B is both the baryons' n/T^3 and their p/T^4."""
    has_gas = len(rule.gas.properties) > 0
    if not (has_gas and 0 <= shifted_temperature(rule.window, point) <= rule.until_gev * SLACK):
        return False
    pressure = series.pressure(rule.gas, point)
    baryons = pressure.hessian.b.b
    is_thin = baryons * point.t**3 * PER_FM3 <= rule.most_baryons_per_fm3
    return is_thin and baryons <= rule.most_baryon_share * pressure.value


@helper
def _rounded(x: float) -> float:
    return np.rint(x * _PER_DECIMAL) / _PER_DECIMAL
