"""The break-up of a forming Upsilon by the nucleons of the two nuclei, in the Glauber model."""

from functools import lru_cache

import numpy as np
from numpy.polynomial import polynomial
from scipy.special import exprel

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import Nucleus

MOST_SIGMA_MB = 20.0
POWERS = (1, 2, 3, 4)  # of the cross section, in the logarithm of the survival
_FM2_PER_MB = 0.1
_QUADRANT_AXIS_FM = np.arange(0.1, 14, 0.2)
_FITTED_SIGMAS_MB = np.linspace(0, MOST_SIGMA_MB, 21)


def survival(nucleus: Nucleus, b_fm: float, sigma_mb: float) -> float:
    """Return the share that survives, averaged over the binary collisions.

    A pair forms evenly along a nucleus's column T_A, and meets the nucleons behind it. The mean of
    exp(-sigma t) over that column is (1 - exp(-sigma T_A))/(sigma T_A).
    """
    axis = _QUADRANT_AXIS_FM
    left, right = glauber.thicknesses(nucleus, b_fm, axis[:, None], axis)
    others = 1 - 1 / nucleus.mass_number  # a nucleon does not absorb what it made
    sigma_fm2 = _FM2_PER_MB * sigma_mb * others
    through_both = exprel(-sigma_fm2 * left) * exprel(-sigma_fm2 * right)
    return float(np.average(through_both, weights=left * right))


@lru_cache
def log_coefficients(nucleus: Nucleus, impact_fm: tuple[float, ...]) -> Array:
    """Return c (POWERS, impact parameter): ln survival = Sum c sigma^power, with sigma in mb."""
    survivals = [[survival(nucleus, b, sigma) for b in impact_fm] for sigma in _FITTED_SIGMAS_MB]
    return polynomial.polyfit(_FITTED_SIGMAS_MB, np.log(survivals), POWERS)[1:]
