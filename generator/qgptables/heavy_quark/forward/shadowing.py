"""Nuclear shadowing of Upsilon production at mid-rapidity, from EPS09s (arXiv:1205.5359)."""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.collision.glauber import thicknesses
from qgptables.heavy_quark.forward.collision.systems import Nucleus, System
from qgptables.heavy_quark.forward.observables import UPSILON_MASS_GEV

# The grid of EPS09s's files, and the nucleus that its coefficients were fitted with.
_X = np.r_[np.geomspace(1e-6, 0.1, 26), np.linspace(0.1, 1, 26)[1:]]
_LOG_LOG_Q2 = np.linspace(np.log(np.log(1.69)), np.log(np.log(1e6)), 51)
_RADIUS_SLOPE_FM = 1.12  # R = slope A^(1/3) - correction A^(-1/3)
_RADIUS_CORRECTION_FM = 0.86
_SKIN_FM = 0.54


@dataclass(frozen=True)
class Shadowing:
    """One nucleus's gluon ratio is 1 + Sum c_j T_A^j, for j from 1 to 4."""

    system: System
    gluon_coefficients: Array  # (Q, x, j)

    def __call__(self, b_fm: float, pt_gev: float, x_fm: Array, y_fm: Array) -> Array:
        """Return the product of both nuclei's gluon ratios, read at x = mT/sqrt(s) and Q = mT."""
        mt_gev = np.hypot(UPSILON_MASS_GEV, pt_gev)
        grid = RegularGridInterpolator((_LOG_LOG_Q2, np.log(_X)), self.gluon_coefficients)
        place = (np.log(np.log(mt_gev**2)), np.log(mt_gev / self.system.energy_gev))
        ratio = np.polynomial.Polynomial([1, *grid(place)])
        left, right = thicknesses(self._nucleus, b_fm, x_fm, y_fm)
        return ratio(left) * ratio(right)

    @property
    def _nucleus(self) -> Nucleus:
        mass_number = self.system.nucleus.mass_number
        cube_root = float(np.cbrt(mass_number))
        radius_fm = _RADIUS_SLOPE_FM * cube_root - _RADIUS_CORRECTION_FM / cube_root
        return Nucleus(mass_number=mass_number, radius_fm=radius_fm, skin_fm=_SKIN_FM)
