"""The curves and the hadron gas that a member is fitted to.

Where the window closes, the gas's share of the pressure vanishes within a few MeV. No network can
make up for so fast a change, so a gas that misses the curves there leaves a kink in cs2. The
central curves meet their gas, but shifted ones do not. A member's gas is therefore shifted too.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.training.spec import Easing
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import PRESSURE, weights
from qgptables.lattice.hadrons.gas import HadronGas

_NODES_PER_FUNCTION = 10  # of the curves' basis, to fit a change of the pressure in it
_PENALISED_ORDER = 3  # of ln p in ln T, which is the slope of cs2


class Targets(NamedTuple):
    curves: Curves
    gas: HadronGas


def member_targets(drawn: Targets, central: Targets, easing: Easing) -> Targets:
    """Return what to fit, given a member's shifted curves and the gas of its hadron list."""
    curves = _with_eased_pressure(drawn.curves, central.curves, easing)
    return Targets(curves, _shifted_gas(drawn, central, easing))


def _with_eased_pressure(curves: Curves, central: Curves, easing: Easing) -> Curves:
    basis = curves.basis
    t_gev = np.geomspace(*basis.t_range_gev, num=_NODES_PER_FUNCTION * basis.size)
    pressure = curves(PRESSURE, t_gev)
    shift = np.log(pressure / central(PRESSURE, t_gev))
    change = pressure * np.expm1(_eased(shift, t_gev, easing) - shift)
    coefficients = np.linalg.lstsq(basis.at(t_gev), change)[0]
    return curves.shifted(np.outer(weights(PRESSURE), coefficients))


def _shifted_gas(drawn: Targets, central: Targets, easing: Easing) -> HadronGas:
    """Rescale the hadrons at each T, until the gas is as near its curves as the central one is."""
    gas = drawn.gas
    is_warm = np.exp(gas.log_temperature) > drawn.curves.basis.t_range_gev[0]
    t_gev = np.exp(gas.log_temperature[is_warm])
    # Each sector's p/T^4. The rest of its series lies at T/2 and below, where nothing changes.
    boltzmann = np.exp(gas.log_pressure[:, is_warm] - gas.threshold_gev[:, None] / t_gev) / t_gev**4

    baryon_number, _, strangeness = gas.charges.T
    is_meson = baryon_number == 0
    # A quantity, each sector's factor in it, and the sectors that are scaled to meet it.
    # In this order, no kind of hadron disturbs a quantity that is already met.
    kinds = [
        ("BB", baryon_number**2, ~is_meson),
        ("SS", strangeness**2, is_meson & (strangeness != 0)),
        (PRESSURE, np.ones_like(baryon_number), is_meson & (strangeness == 0)),
    ]
    growth = np.zeros_like(boltzmann)
    for quantity, factors, is_scaled in kinds:
        shift = _excess(drawn, quantity, t_gev, easing) - _excess(central, quantity, t_gev, easing)
        wanted = gas.susceptibility(quantity, t_gev) * np.expm1(_eased(shift, t_gev, easing))
        missing = wanted - factors @ (growth * boltzmann)
        if is_scaled.any():
            growth[is_scaled] = missing / (factors[is_scaled] @ boltzmann[is_scaled])

    log_pressure = gas.log_pressure.copy()
    log_pressure[:, is_warm] += np.log1p(growth)
    return replace(gas, log_pressure=log_pressure)


def _excess(targets: Targets, quantity: str, t_gev: Array, easing: Easing) -> Array:
    """Return ln(curve/gas). In the cold, that would only be the error of the curve's spline."""
    is_warm = t_gev > easing.cold_gev
    warm_gev = t_gev[is_warm]
    ratio = targets.curves(quantity, warm_gev) / targets.gas.susceptibility(quantity, warm_gev)
    excess = np.zeros_like(t_gev)
    excess[is_warm] = np.log(ratio)
    return excess


def _eased(shift: Array, t_gev: Array, easing: Easing) -> Array:
    """Return the smoothed shift that `Easing` defines, at temperatures that are even in ln T."""
    step = np.log(t_gev[1] / t_gev[0])
    differences = np.diff(np.eye(len(t_gev)), _PENALISED_ORDER, axis=0)
    roughness = differences * (easing.length / step) ** _PENALISED_ORDER
    hold = (easing.cold_gev / t_gev) ** easing.power + (t_gev / easing.hot_gev) ** easing.power
    return np.linalg.solve(np.diag(hold) + roughness.T @ roughness, hold * shift)
