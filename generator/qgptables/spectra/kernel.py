"""G(tau) = Int_0^inf dw measure K(tau, w) rho(w). Times and frequencies are in any one unit and its inverse."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError

KernelName = Literal["zero", "thermal", "periodic"]
MEASURES = {"dw/2pi": 1 / (2 * np.pi), "dw/pi": 1 / np.pi, "dw": 1.0}


@dataclass(frozen=True)
class Kernel:
    """zero: exp(-w tau). periodic: that plus exp(-w (period - tau)). thermal: that over 1 - exp(-w period)."""

    name: KernelName = "zero"
    period: float | None = None  # 1/T, or the lattice's extent in time
    measure: str = "dw/2pi"

    def __post_init__(self) -> None:
        if self.name not in ("zero", "thermal", "periodic"):
            raise QgpTablesError(
                f"There is no kernel {self.name!r}. Choose from zero, thermal, periodic."
            )
        if self.measure not in MEASURES:
            raise QgpTablesError(
                f"There is no measure {self.measure!r}. Choose from {', '.join(MEASURES)}."
            )
        if self.name == "zero" and self.period is not None:
            raise QgpTablesError(
                "The kernel zero has no period. Choose the kernel thermal or periodic."
            )
        if self.name != "zero" and not 0 < (self.period or 0) < np.inf:
            raise QgpTablesError(
                f"The kernel {self.name} needs a positive period: 1/T, in the unit of tau."
            )

    def __call__(self, tau: Array, omega: Array) -> Array:
        """Return measure times K, as (tau, omega), for omega > 0. Exponentials only fall, so none overflows."""
        kernel = np.exp(-np.outer(tau, omega))
        if self.period:
            kernel += np.exp(-np.outer(self.period - tau, omega))
            if self.name == "thermal":
                kernel /= -np.expm1(-self.period * omega)
        return MEASURES[self.measure] * kernel
