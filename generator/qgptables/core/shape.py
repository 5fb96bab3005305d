"""The shape of a curve, by which the checks find wiggles."""

import scipy  # so that `signal` loads on first use, and not with the products

from qgptables.core.arrays import Array


def turning_points(curve: Array, least_depth: float) -> int:
    """Return how many peaks and dips stand out from their surroundings by this much."""
    peaks = (scipy.signal.find_peaks(sign * curve, prominence=least_depth)[0] for sign in (1, -1))
    return sum(map(len, peaks))
