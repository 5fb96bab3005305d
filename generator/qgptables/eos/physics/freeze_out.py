"""Where central collisions of heavy nuclei freeze out chemically."""

import numpy as np
from scipy.special import expit

from qgptables.core.arrays import Array

LOWEST_ENERGY_GEV = 2.7  # of the hadron yields behind the line
_HOTTEST_GEV = 0.1584
_RISE_OFFSET = 2.60
_RISE_WIDTH = 0.45
_DENSEST_GEV = 1.3075
_DILUTION_PER_GEV = 0.288


def freeze_out_line(energy_gev: Array) -> tuple[Array, Array]:
    """Return T and mu_B in GeV at these sqrt(s_NN), and NaN below `LOWEST_ENERGY_GEV`.

    This is the fit to hadron yields of Andronic et al., arXiv:1710.09425.
    """
    energy_gev = np.where(energy_gev >= LOWEST_ENERGY_GEV, energy_gev, np.nan)
    t_gev = _HOTTEST_GEV * expit(np.log(energy_gev) / _RISE_WIDTH - _RISE_OFFSET)
    return t_gev, _DENSEST_GEV / (1 + _DILUTION_PER_GEV * energy_gev)
