"""The temperature field of one collision."""

import math
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

import numpy as np
from pydantic import Field
from scipy.ndimage import map_coordinates

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.core.units import to_per_fm3
from qgptables.heavy_quark.forward.collision import glauber, hydro
from qgptables.heavy_quark.forward.collision.systems import Collision
from qgptables.lattice.fit.curves import PressureCurve
from qgptables.lattice.flavour import PRESSURE

_STEPS_PER_CELL = 4  # light takes at least this many time steps to cross a cell, for stability


class Hydro(Spec):
    """The built-in medium: Glauber initial conditions with no flow, then ideal hydrodynamics."""

    start_fm: float = Field(ge=0.1, le=3)
    """The proper time at which the hydrodynamics starts."""
    binary_share: float = Field(ge=0, le=1)
    """The initial entropy density follows (1 - share) n_part/2 + share n_coll."""
    stop_gev: float = Field(ge=0.1, le=0.25)
    """The evolution ends when no cell is hotter than this."""
    extent_fm: float = Field(ge=5, le=30)
    """How far the grid reaches from the centre."""
    longest_step_fm: float = Field(ge=0.005, le=0.25)
    """The longest time step. Small cells make it shorter."""
    stored_step_fm: float = Field(ge=0.02, le=1)
    """The time between the frames that are kept."""
    limiter: float = Field(ge=1, le=2)
    """The limiter of the slopes between cells: 1 is minmod, and 2 the least diffusive."""
    fluid_t_range_gev: Interval
    """The lattice pressure is tabulated over this range, and continued with a constant p/e."""
    fluid_nodes: int = Field(ge=20, le=10_000)
    """The number of temperatures in that table."""

    def time_step_fm(self, dx_fm: float) -> float:
        """Return the longest stable step that divides the time between frames."""
        longest_fm = min(self.longest_step_fm, dx_fm / _STEPS_PER_CELL)
        return self.stored_step_fm / math.ceil(self.stored_step_fm / longest_fm)


class Storage(Spec):
    """How temperatures are kept."""

    floor_gev: Positive
    """Colder matter is stored as this. It must be far below any switch."""
    quantum_gev: float = Field(ge=4e-5, le=1e-3)
    """Temperatures are whole multiples of this, which compress well."""


@dataclass(frozen=True, kw_only=True)
class Medium:
    """T on an even grid. If x starts above zero, it is one quadrant of a symmetric field."""

    t_gev: Array  # (tau, x, y)
    origin_fm: Array  # of those three axes
    step_fm: Array
    floor_gev: float

    @property
    def times_fm(self) -> Array:
        return self.origin_fm[0] + self.step_fm[0] * np.arange(len(self.t_gev))

    @property
    def end_fm(self) -> float:
        return float(self.times_fm[-1])

    def __call__(self, tau_fm: Array, x_fm: Any, y_fm: Any) -> Array:
        """Return T in GeV. It interpolates T tau^(1/3), which barely changes at early times."""
        is_quadrant = self.origin_fm[1] > 0
        if is_quadrant:
            x_fm = np.abs(x_fm)
            y_fm = np.abs(y_fm)
        place = np.broadcast_arrays(tau_fm, x_fm, y_fm)
        indices = [
            (axis - origin) / step
            for axis, origin, step in zip(place, self.origin_fm, self.step_fm, strict=True)
        ]
        field = self.t_gev * np.cbrt(self.times_fm)[:, None, None]
        interpolated = map_coordinates(field, indices, order=1, mode="nearest")
        return np.maximum(interpolated / np.cbrt(tau_fm), self.floor_gev)


def lattice_fluid(curve: PressureCurve, spec: Hydro) -> hydro.Fluid:
    """Return the equation of state that the lattice pressure gives at zero density."""
    t_gev = np.geomspace(*spec.fluid_t_range_gev, spec.fluid_nodes)
    t4_gev_fm3 = to_per_fm3(t_gev**4)
    return hydro.Fluid(
        energy_gev_fm3=curve("energy", t_gev) * t4_gev_fm3,
        pressure_gev_fm3=curve(PRESSURE, t_gev) * t4_gev_fm3,
        t_gev=t_gev,
    )


def simulate(
    collision: Collision,
    b_fm: float,
    fluid: hydro.Fluid,
    spec: Hydro,
    *,
    dx_fm: float,
    floor_gev: float,
) -> Medium:
    """Return one quadrant of the medium, from the start until all of it has cooled."""
    axis = np.arange(dx_fm / 2, spec.extent_fm, dx_fm)
    profile = glauber.densities(collision, b_fm, axis[:, None], axis).entropy(spec.binary_share)
    central_profile = glauber.densities(collision, 0, 0, 0).entropy(spec.binary_share)
    entropy = fluid.entropy_at(collision.central_temperature_gev) * (profile / central_profile)

    scheme = hydro.Scheme(dx_fm=dx_fm, dt_fm=spec.time_step_fm(dx_fm), limiter=spec.limiter)
    steps_per_frame = round(spec.stored_step_fm / scheme.dt_fm)
    steps = hydro.evolve(fluid, fluid.energy_at(entropy), scheme, tau_fm=spec.start_fm)
    frames = islice(steps, 0, None, steps_per_frame)
    hot_frames = takewhile(lambda t_gev: t_gev.max() > spec.stop_gev, frames)
    cold_frame = np.zeros_like(entropy)
    return Medium(
        t_gev=np.maximum([*hot_frames, cold_frame], floor_gev),
        origin_fm=np.array([spec.start_fm, axis[0], axis[0]]),
        step_fm=np.array([spec.stored_step_fm, dx_fm, dx_fm]),
        floor_gev=floor_gev,
    )
