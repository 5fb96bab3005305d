"""The equation of state at zero density. Energy densities are in GeV fm^-3."""

import numpy as np
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.domain import COLLISION_T_GEV, Domain, at_zero_density
from qgptables.eos.physics.hydro.matter import Matter, require_physical
from qgptables.eos.physics.model import Model

HOTTEST_GEV = 3.0  # the line ends here
_TEMPERATURES = 2000
_SAMPLES = 1000


def past_the_top(domain: Domain, last_gev: float) -> str:
    """Return what to say of a table that ends at this temperature."""
    top_gev = domain.t_range_gev[1]
    if last_gev <= top_gev:
        return ""
    return f"Above T = {top_gev:g} GeV it continues at a constant speed of sound."


def at_temperature(model: Model, t_gev: Array) -> Matter:
    """Return the matter at any temperatures. Outside the domain it is continued."""
    points = at_zero_density(t_gev)
    state = at_points(model, points)
    require_physical(np.isfinite(state.pressure_over_t4))
    t4_per_fm3 = to_per_fm3(t_gev**4)
    return Matter(
        points=points,
        energy=state.energy_over_t4 * t4_per_fm3,
        pressure=state.pressure_over_t4 * t4_per_fm3,
        charges=np.zeros((len(t_gev), 3)),
    )


def whole_line(model: Model, temperatures: int) -> Matter:
    """Return the matter from the domain's lowest T to `HOTTEST_GEV`, evenly in ln T."""
    coldest_gev = model.domain.t_range_gev[0]
    return at_temperature(model, np.geomspace(coldest_gev, HOTTEST_GEV, temperatures))


def at_energy(model: Model, energy: Array) -> Matter:
    """Return the matter at energy densities of the `whole_line`."""
    line = whole_line(model, _TEMPERATURES)
    logs = np.log([line.pressure, line.t_gev])
    spline = CubicSpline(np.log(line.energy), logs, axis=1, extrapolate=False)
    pressure, t_gev = np.exp(spline(np.log(energy)))
    no_charges = np.zeros((len(energy), 3))
    return Matter(at_zero_density(t_gev), energy=energy, pressure=pressure, charges=no_charges)


def temperature_at(model: Model, energy: float) -> float:
    """Return the T in GeV of one energy density."""
    return at_energy(model, np.array([energy])).t_gev.item()


def samples(model: Model, t_range_gev: tuple[float, float]) -> dict[str, Matter]:
    """Return the states to compare a table of this range with."""
    ranges = {"collisions": COLLISION_T_GEV, "everywhere": t_range_gev}
    return {
        name: at_temperature(model, np.geomspace(*ends, _SAMPLES)) for name, ends in ranges.items()
    }
