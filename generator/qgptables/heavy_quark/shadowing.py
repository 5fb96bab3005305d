"""Nuclear shadowing of Upsilon production at mid-rapidity, from the spatial gluon ratios of EPS09s."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.heavy_quark.collisions import PT_GEV, UPSILON_MASS_GEV, System, thickness

_X = np.r_[np.geomspace(1e-6, 0.1, 26), np.linspace(0.1, 1, 26)[1:]]
_LOG_LOG_Q2 = np.linspace(np.log(np.log(1.69)), np.log(np.log(1e6)), 51)


@dataclass(frozen=True)
class Shadowing:
    system: System
    coefficients: Array  # (PT_GEV, 4): one nucleus's ratio is 1 + Sum c_j T_A^j

    @classmethod
    def from_grid(cls, system: System, gluon: Array) -> "Shadowing":
        """`gluon` is EPS09s's (Q, x, 4). It is read at x = mT/sqrt(s) and Q = mT."""
        mt = np.hypot(UPSILON_MASS_GEV, PT_GEV)
        grid = RegularGridInterpolator((_LOG_LOG_Q2, np.log(_X)), gluon)
        return cls(system, grid((np.log(np.log(mt**2)), np.log(mt / system.sqrt_s_gev))))

    def __call__(self, b_fm: float, pt_index: int, x: Array, y: Array) -> Array:
        cube_root = np.cbrt(self.system.mass_number)
        profile = thickness(
            self.system.mass_number, 1.12 * cube_root - 0.86 / cube_root, 0.54
        )  # EPS09s's own nucleus
        ratios = [
            np.polyval(
                [*self.coefficients[pt_index, ::-1], 1], profile(np.hypot(x + side * b_fm / 2, y))
            )
            for side in (1, -1)
        ]
        return ratios[0] * ratios[1]
