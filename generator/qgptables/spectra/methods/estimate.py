"""What a method returns. Frequencies are in the inverse of tau's unit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array


class Measured(NamedTuple):
    value: float
    error: float  # one sigma

    def widened(self, factor: float) -> "Measured":
        return Measured(self.value, factor * self.error)


UNKNOWN = Measured(np.nan, np.nan)


class State(NamedTuple):
    """A sharp state, or a peak."""

    energy: Measured
    weight: Measured  # its integral of rho


NO_STATE = State(UNKNOWN, UNKNOWN)


@dataclass(frozen=True, kw_only=True)
class Description:
    """One of the spectra that the default method weighs."""

    kind: str
    share: float
    roughness: float
    rho: Array
    root: Array
    correlator: Array
    states: tuple[State, ...]
    threshold: float  # of a continuum above those; infinite if there is none
    integral: Callable[[Callable[[Array], Array]], Measured]  # of rho times a function, (1, omega)


@dataclass(frozen=True, kw_only=True)
class Estimate:
    rho: Array  # on every cell of the grid
    root: Array  # (omega, any): root @ root.T is the covariance of rho
    correlator: Array
    kind: str = ""  # of a method that can give several kinds of spectrum
    is_positive: bool = False  # by the method's assumption
    descriptions: tuple[Description, ...] = ()
    unresolved: Array | None = None  # the columns of `root` that come from none of those


def pooled(rivals: Sequence[Measured], shares: Sequence[float]) -> Measured:
    """Return the mean of rival values. Its error includes their disagreement."""
    values, errors = np.transpose(rivals)
    mean = np.average(values, weights=shares)
    variance = np.average(errors**2 + (values - mean) ** 2, weights=shares)
    return Measured(float(mean), float(np.sqrt(variance)))
