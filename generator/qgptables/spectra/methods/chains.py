"""Bins the samples of a Monte Carlo chain, of which each remembers those before it."""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError

_INDEPENDENT = 0.5  # the integrated autocorrelation time of independent samples
_TESTED_LAGS = np.array([1, 4, 16])
_SIGNIFICANT_SIGMAS = 3.5
_WANTED_SHARE = 0.75  # of the mean's variance, that the bins should show by themselves
_LEAST_LENGTH_IN_TIMES = 20
_LEAST_BINS = 10
MOST_BINS = 10_000  # each gets a spectrum of its own


class Binning(NamedTuple):
    size: int
    widening: float  # of the errors, for the correlation that is left between neighbouring bins
    note: str


class Memory(NamedTuple):
    """1/2 + Sum_t rho(t) of the autocorrelation rho, over no lags, over one, and so on."""

    sums: Array

    @property
    def time(self) -> float:
        """The integrated autocorrelation time."""
        return float(self.sums[-1])

    def share_of_variance(self, size: int) -> float:
        """Return how much of the mean's variance bins of this size show."""
        return float(1 - np.sum(1 - self.sums[:size] / self.time) / size)


def chosen_binning(chain: Array) -> Binning:
    """Return the bins that suit the measured autocorrelation of (samples, times)."""
    count = len(chain)
    memory = memory_of(chain)
    least_size = math.ceil(count / MOST_BINS)
    if memory.time == _INDEPENDENT:
        done = f"are in bins of {least_size}" if least_size > 1 else "were not binned"
        return Binning(least_size, 1.0, f"The samples show no autocorrelation, and {done}.")
    if count < _LEAST_LENGTH_IN_TIMES * memory.time:
        raise QgpTablesError(
            f"The chain is too short: its {count} samples have an autocorrelation time of at least "
            f"{memory.time:.2g}, and errors need {_LEAST_LENGTH_IN_TIMES} times that many. Run it "
            "for longer. If the rows are not in the chain's order, give them as raw samples with "
            "bin."
        )
    size = least_size
    while memory.share_of_variance(size) < _WANTED_SHARE and size < count // _LEAST_BINS:
        size += 1
    widening = memory.share_of_variance(size) ** -0.5
    note = (
        f"The samples have an autocorrelation time of {memory.time:.2g}. Their errors come from "
        f"{count // size} bins of {size}, widened by {widening - 1:.0%} for the correlation that "
        "is left."
    )
    return Binning(size, widening, note)


def given_binning(chain: Array, size: int) -> Binning:
    note = f"The samples are in {len(chain) // size} bins of {size}, as asked."
    memory = memory_of(chain)
    if (share := memory.share_of_variance(size)) < _WANTED_SHARE:
        is_long = len(chain) >= _LEAST_LENGTH_IN_TIMES * memory.time
        cure = "Give a larger bin, or none" if is_long else "Only a longer chain mends that"
        note += (
            f" Their autocorrelation time is {memory.time:.2g}, so the errors are too small, by a "
            f"factor of about {share**-0.5:.1f}. {cure}."
        )
    return Binning(size, 1.0, note)


def bin_means(chain: Array, size: int) -> Array:
    """No sample is dropped: those that would be left over are spread among the bins."""
    edges = np.linspace(0, len(chain), len(chain) // size + 1).round().astype(int)
    return np.add.reduceat(chain, edges[:-1]) / np.diff(edges)[:, None]


def memory_of(chain: Array) -> Memory:
    """Return that of the early or the late half of the times, whichever is slower.

    Its time is 1/2 unless the autocorrelation is significant.
    """
    deviations = chain - chain.mean(axis=0)
    standard = deviations / np.linalg.norm(deviations, axis=0)
    halves = map(_mean_memory, np.array_split(standard, 2, axis=1))
    return max(halves, key=lambda memory: memory.time)


def _mean_memory(standard: Array) -> Memory:
    """The sum ends where rho is lost in its noise: at the first pair of lags that adds nothing.

    That is Geyer's rule. A window of a few autocorrelation times would miss a weak, slow mode.
    """
    count, times = standard.shape
    power = np.abs(np.fft.rfft(standard, 2 * count, axis=0)) ** 2
    sums = np.fft.irfft(power.mean(axis=1))[:count].cumsum() - 1
    lags = np.arange(count)
    noise = np.linalg.norm(standard.T @ standard) / times * np.sqrt(lags / count)
    if not np.any((sums > _SIGNIFICANT_SIGMAS * noise) & np.isin(lags, _TESTED_LAGS)):
        return Memory(np.array([_INDEPENDENT]))
    last = 1 + 2 * np.argmax(np.diff(sums[1::2]) <= 0)
    return Memory(_INDEPENDENT + np.maximum.accumulate(sums[: last + 1]).clip(min=0))
