"""HotQCD's closed form of the pressure, for comparisons that need no download."""

import numpy as np
from numpy.polynomial.polynomial import polyval

from qgptables.core.arrays import Array

# arXiv:1407.6387, Table II. The polynomials are in Tc/T, from the constant term up.
_T_C_GEV = 0.154
_STEEPNESS = 3.8706
_MIDPOINT = 0.9761
_NUMERATOR = (95 * np.pi**2 / 180, -8.7704, 3.9200, 0, 0.3419)
_DENOMINATOR = (1, -1.2600, 0.8425, 0, -0.0475)


def hotqcd_pressure_over_t4(t_gev: Array) -> Array:
    """Return p/T^4 at zero density: arXiv:1407.6387, Eq. (16). It holds from 0.13 to 0.4 GeV."""
    t = t_gev / _T_C_GEV
    switch = (1 + np.tanh(_STEEPNESS * (t - _MIDPOINT))) / 2
    return switch * polyval(1 / t, _NUMERATOR) / polyval(1 / t, _DENOMINATOR)
