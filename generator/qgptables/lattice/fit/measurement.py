"""One measured quantity as a function of temperature, and a model's distance from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array, rms
from qgptables.lattice.flavour import FOURTH_ORDER, PRESSURE

LABELS = {
    PRESSURE: "p/T^4",
    "entropy": "s/T^3",
    "energy": "e/T^4",
    "trace": "(e-3p)/T^4",
    "heat_capacity": "C_V/T^3",
    "cs2": "cs2",
    "c_bs": "C_BS",
    "baryon_density": "nB/T^3",
    "mu_s_over_mu_b": "muS/muB",
}
# Tables that quote errors of 0.1% differ from each other by this much.
PULL_FLOOR = 0.02
_FOURTH_ORDER_PULL_FLOOR = 0.10
_SLACK_GEV = 1e-9


def _pull_floor(quantity: str) -> float:
    return _FOURTH_ORDER_PULL_FLOOR if quantity in FOURTH_ORDER else PULL_FLOOR


def rms_pull_title(quantity: str) -> str:
    return f"rms pull, {_pull_floor(quantity):.0%} floor"


@dataclass(frozen=True)
class Measurement:
    """`quantity` is a susceptibility, named as in `flavour`, or one of the names in `LABELS`."""

    quantity: str
    source: str
    t_gev: Array
    value: Array
    error: Array
    mu_b_over_t: float = 0.0

    def between(self, low_gev: float, high_gev: float = np.inf) -> Self:
        """Return the points in this range of temperatures, both ends included."""
        is_warm_enough = self.t_gev >= low_gev - _SLACK_GEV
        return self.where(is_warm_enough & (self.t_gev <= high_gev + _SLACK_GEV))

    def where(self, keep: NDArray[np.bool_]) -> Self:
        return replace(self, t_gev=self.t_gev[keep], value=self.value[keep], error=self.error[keep])

    @property
    def tolerance(self) -> Array:
        """The error with a floor, which pulls are measured in."""
        return np.hypot(self.error, _pull_floor(self.quantity) * self.value)

    def pulls(self, model: Array) -> Array:
        return (model - self.value) / self.tolerance

    def rms_pull(self, model: Array) -> float:
        return float(rms(self.pulls(model)))
