"""HotQCD's closed form of the pressure, for comparisons that need no download."""

import numpy as np

from qgptables.core.constants import Array


def hotqcd_pressure_over_t4(t_gev: Array) -> Array:
    """Return p/T^4 at zero density: arXiv:1407.6387, Eq. (16). It is valid from 0.13 to 0.4 GeV only."""
    t = t_gev / 0.154
    numerator = 95 * np.pi**2 / 180 - 8.7704 / t + 3.9200 / t**2 + 0.3419 / t**4
    denominator = 1 - 1.2600 / t + 0.8425 / t**2 - 0.0475 / t**4
    return (1 + np.tanh(3.8706 * (t - 0.9761))) / 2 * numerator / denominator
