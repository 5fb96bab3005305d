"""What the fit and the mixture need of a batch of descriptions. Slopes are by parameter, last."""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.estimate import Peak

Function = Callable[[Array], Array]  # of frequencies (n,), with values as (any, n)
Mask = NDArray[np.bool_]


class Group(NamedTuple):
    """What the descriptions of a batch share."""

    kind: str
    frame: Frame
    roughness: float  # the relative size of the fine structure that the band allows for
    signed: bool = False
    is_cut_off: bool = False  # whether it goes on to where a lattice distorts it


class Picture(NamedTuple):
    """One fitted description, on the problem's cells."""

    rho: Array
    root: Array  # (cells, parameters)
    blurs: Array  # (cells, parts): what rho has gained by drawing each with its energy's error
    peaks: tuple[Peak, ...] | None  # None if they must be read off rho


class Batch(Protocol):
    @property
    def group(self) -> Group: ...

    @property
    def log_odds(self) -> Array:
        """Of each description, before the data."""

    def prior_means(self) -> Array: ...

    def take(self, chosen: Mask) -> Self: ...

    def correlator(self, parameters: Array) -> Array:
        """Return G as (batch, tau)."""

    def correlator_and_slopes(self, parameters: Array) -> tuple[Array, Array]: ...

    def integral(self, parameters: Array, function: Function) -> tuple[Array, Array]:
        """Return Int dw function(w) rho(w) as (batch, any), and its slopes."""

    def is_possible(self, parameters: Array) -> Mask:
        """Return whether each lies within the range that the spectrum is known to have."""

    def picture(self, index: int, parameters: Array, root: Array, gain: Array) -> Picture:
        """The arguments are those of one description, as `Fits` holds them."""
