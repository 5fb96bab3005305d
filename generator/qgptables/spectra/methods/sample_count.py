"""How many samples a covariance was estimated from, as its own noise shows.

The partial correlation of two times, given those between them, changes slowly along a correlator.
From N samples, each also scatters by 1/sqrt(N), independently of all others.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from qgptables.core.arrays import Array

_LONGEST_LAG = 8
_STRIDE = 2  # so that a staggered correlator's even and odd times are not compared
_LEAST_PAIRS = 10
_PLENTY_PER_TIME = 30  # with more samples than this, their number changes nothing
_LOST_SAMPLES = 2  # Fisher's z at a lag has the variance 1 / (N - this - lag)
_MOST_CORRELATION = 1 - 1e-9


def sample_count(correlation: Array, rank: int) -> int | None:
    """Return None if the matrix shows too little noise to matter, or is too small to tell."""
    times = len(correlation)
    lags = range(2, min(_LONGEST_LAG, rank // 2, times - _STRIDE - 1) + 1)
    by_lag = [_fishers_z(correlation, lag) for lag in lags]
    changes = [z[_STRIDE:] - z[:-_STRIDE] for z in by_lag]
    sizes = [len(each) for each in changes]
    if sum(sizes) < _LEAST_PAIRS:
        return None
    variance = np.mean(np.concatenate(changes) ** 2) / 2
    if variance * _PLENTY_PER_TIME * times < 1:
        return None
    count = round(1 / variance + _LOST_SAMPLES + np.average(lags, weights=sizes))
    return max(count, rank + 1)


def _fishers_z(correlation: Array, lag: int) -> Array:
    """Return artanh of the partial correlation of each time with that `lag` steps later."""
    windows = sliding_window_view(np.arange(len(correlation)), lag + 1)
    precision = np.linalg.pinv(correlation[windows[:, :, None], windows[:, None]], hermitian=True)
    partial = -precision[:, 0, -1] / np.sqrt(np.abs(precision[:, 0, 0] * precision[:, -1, -1]))
    return np.arctanh(partial.clip(-_MOST_CORRELATION, _MOST_CORRELATION))
