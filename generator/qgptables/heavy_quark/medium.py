"""The temperature field of one collision."""

from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np
from scipy.ndimage import map_coordinates

from qgptables.core.arrays import Array
from qgptables.core.units import HBARC_GEV_FM
from qgptables.heavy_quark import hydro
from qgptables.heavy_quark.collisions import System
from qgptables.heavy_quark.schroedinger import START_FM
from qgptables.lattice.fit.curves import Curves

FLOOR_GEV = 0.14  # colder matter is stored as this: it is far below any switch
_EXTENT_FM, _STORED_STEP_FM, _DT_FM = 15.0, 0.2, 0.05


@dataclass(frozen=True)
class Medium:
    t_gev: Array  # (tau, x, y)
    origin_fm: (
        Array  # of the three axes. If x starts above zero, this is a quadrant of a symmetric field
    )
    step_fm: Array

    @property
    def end_fm(self) -> float:
        return float(self.origin_fm[0] + self.step_fm[0] * (len(self.t_gev) - 1))

    def __call__(self, tau: Array, x: Array, y: Array) -> Array:
        """Interpolate T tau^(1/3), which barely changes at early times."""
        place = np.broadcast_arrays(
            tau, *((np.abs(x), np.abs(y)) if self.origin_fm[1] > 0 else (x, y))
        )
        indices = [
            (axis - origin) / step
            for axis, origin, step in zip(place, self.origin_fm, self.step_fm, strict=True)
        ]
        times = self.origin_fm[0] + self.step_fm[0] * np.arange(len(self.t_gev))
        scaled = map_coordinates(
            self.t_gev * np.cbrt(times)[:, None, None], indices, order=1, mode="nearest"
        )
        return np.maximum(scaled / np.cbrt(tau), FLOOR_GEV)


def lattice_fluid(curves: Curves) -> hydro.Fluid:
    t_gev = np.geomspace(0.05, 1.0, 300)
    unit = t_gev**4 / HBARC_GEV_FM**3
    return hydro.Fluid(curves("energy", t_gev) * unit, curves("", t_gev) * unit, t_gev)


def simulate(system: System, b_fm: float, fluid: hydro.Fluid, *, dx_fm: float) -> Medium:
    """Evolve Glauber initial conditions, with no initial flow, until all is colder than any switch."""
    axis = np.arange(dx_fm / 2, _EXTENT_FM, dx_fm)
    entropy = fluid.entropy_at(system.central_t_gev) * system.entropy_profile(
        b_fm, axis[:, None], axis
    )
    substeps = int(np.ceil(_STORED_STEP_FM / min(_DT_FM, dx_fm / 4)))
    steps = hydro.evolve(
        fluid,
        fluid.energy_at(entropy),
        tau_fm=START_FM,
        dx_fm=dx_fm,
        dt_fm=_STORED_STEP_FM / substeps,
    )
    frames = list(takewhile(lambda t_gev: t_gev.max() > 0.155, islice(steps, 0, None, substeps)))
    t_gev = np.maximum([*frames, np.zeros_like(entropy)], FLOOR_GEV)
    return Medium(
        t_gev, np.array([START_FM, axis[0], axis[0]]), np.array([_STORED_STEP_FM, dx_fm, dx_fm])
    )
