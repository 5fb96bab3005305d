"""G(tau) = Int dw measure K(tau, w) rho(w), with tau in any unit and w in its inverse."""

from dataclasses import dataclass
from typing import get_args

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.core.quantities import one_number
from qgptables.spectra.methods.names import KernelName

_MEASURES = {"dw/2pi": 1 / (2 * np.pi), "dw/pi": 1 / np.pi, "dw": 1.0}


@dataclass(frozen=True)
class Kernel:
    """How a correlator follows from its spectrum: G(tau) = Int dw measure K(tau, w) rho(w).

    zero:          K = exp(-w tau)
    periodic:      K = exp(-w tau) + exp(-w (period - tau))
    antiperiodic:  K = exp(-w tau) - exp(-w (period - tau))
    thermal:       K = that of periodic, over 1 - exp(-w period)

    Args:
        name: One of those four.
        period: 1/T, or the lattice's extent in time, in the unit of tau. "zero" has none.
        measure: "dw/2pi", "dw/pi" or "dw", which decides how rho is normalised.
    """

    name: KernelName = "zero"
    period: float | None = None  # 1/T, or the lattice's extent in time
    measure: str = "dw/2pi"

    def __post_init__(self) -> None:
        require_choice("kernel", self.name, get_args(KernelName))
        require_choice("measure", self.measure, _MEASURES)
        if self.name == "zero" and self.period is not None:
            raise QgpTablesError(
                "The kernel zero has no period. Choose thermal, periodic or antiperiodic."
            )
        has_period = self.period is not None and one_number(self.period, "period") > 0
        if self.name != "zero" and not has_period:
            raise QgpTablesError(
                f"The kernel {self.name} needs a positive period: 1/T, in the unit of tau."
            )

    def __call__(self, tau: Array, omega: Array) -> Array:
        """Return measure times K, dimensionless, as (tau, omega).

        With a period, it needs omega > 0.
        """
        # Unlike cosh and sinh, these exponentials only fall, so none overflows.
        times = np.reshape(tau, (-1, 1))
        kernel = np.exp(-times * omega)
        if self.period:
            kernel += self.mirror_sign * np.exp((times - self.period) * omega)
        kernel *= _MEASURES[self.measure] / self.vanishing(omega)
        return kernel

    @property
    def mirror_sign(self) -> int:
        """G(period - tau) is this times G(tau)."""
        return -1 if self.name == "antiperiodic" else 1

    def vanishing(self, omega: Array) -> Array:
        """Return a factor that rho must have at w = 0 for G to be finite. It goes over to 1."""
        if self.name == "thermal" and self.period:
            return -np.expm1(-self.period * omega)
        return np.ones_like(omega)
