"""What a method returns. Frequencies are in the inverse of tau's unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array

FULL_WIDTH_OVER_SIGMA = np.sqrt(8 * np.log(2))  # of a Gaussian, at half its maximum


class Measured(NamedTuple):
    value: float
    error: float  # one sigma
    response: Array | float = np.nan  # (tau,): the value's slopes by the data

    @classmethod
    def of(cls, value: float, root: Array, gain: Array) -> "Measured":
        """`root` is its change along each error of a fit, and `gain` their slopes by the data."""
        return cls(float(value), float(np.linalg.norm(root)), root @ gain)

    def widened(self, factor: float) -> "Measured":
        return self._replace(error=factor * self.error)

    def times(self, factor: float) -> "Measured":
        return Measured(factor * self.value, factor * self.error, factor * self.response)

    def moved(self, deviations: Array) -> Array:
        """Return the value for data that differ by each row of these, to first order."""
        return self.value + (deviations * self.response).sum(axis=1)


UNKNOWN = Measured(np.nan, np.nan)


class Peak(NamedTuple):
    """A sharp state is a peak of no width."""

    energy: Measured
    weight: Measured  # its integral of rho
    width: Measured  # the full width at half maximum of a Gaussian with its variance
    rises_again: float = np.inf  # the frequency at which the dip after it ends

    def shifted(self, shift: float) -> "Peak":
        energy = self.energy._replace(value=self.energy.value + shift)
        return self._replace(energy=energy, rises_again=self.rises_again + shift)


NO_PEAK = Peak(UNKNOWN, UNKNOWN, UNKNOWN)


@dataclass(frozen=True, kw_only=True)
class Description:
    """One of the spectra that the default method weighs."""

    kind: str
    share: float
    share_gain: Array  # (tau,): the slopes of its logarithm by the data, up to a common term
    rho: Array
    root: Array
    gain: Array  # rho changes by root @ gain @ (the data's change)
    blurs: Array  # (omega, parts): what is in rho, but was not fitted
    fine_structure: Array  # the size of what it may lack
    correlator: Array
    peaks: tuple[Peak, ...] | None  # None if it is smooth, so that they must be read off rho
    integral: Callable[[Callable[[Array], Array]], Measured]  # of rho times a function, (1, omega)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    rho: Array  # on every cell of the grid
    root: Array  # (omega, any): root @ root.T is the covariance of rho
    response: Array  # (omega, tau): rho's slopes by the data
    correlator: Array
    kind: str = ""  # of a method that can give several kinds of spectrum
    is_positive: bool = False  # by the method's assumption
    descriptions: tuple[Description, ...] = ()
    unresolved: Array | None = None  # the columns of `root` that come from none of those


def pooled(rivals: Sequence[Measured], descriptions: Sequence[Description]) -> Measured:
    """Return the mean of one value from each description. Its error includes their disagreement."""
    shares = np.array([each.share for each in descriptions])
    shares /= shares.sum()
    values, errors, responses = map(np.array, zip(*rivals, strict=True))
    mean = shares @ values
    variance = shares @ (errors**2 + (values - mean) ** 2)
    by_shares = (values - mean)[:, None] * [each.share_gain for each in descriptions]
    return Measured(float(mean), float(np.sqrt(variance)), shares @ (responses + by_shares))
