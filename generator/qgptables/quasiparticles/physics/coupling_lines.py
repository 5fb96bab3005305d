"""The lines in T and mu_B on which the coupling is constant: T^2 = T0^2 - 2 kappa(T0) mu_B^2.

The curvature kappa follows from Maxwell's relation ds/dmu_B = dn_B/dT, at lowest order in mu_B. So
the curves at zero density fix it. The line that starts at Tc is the crossover, Tc(mu_B).
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.optimize import newton

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.quasiparticles.physics.gas import gas_of
from qgptables.quasiparticles.physics.species import Partons
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics

_NODES = 120
_SMALL_MU_B_OVER_T = 0.01  # at which the entropy's gain is still quadratic
_SOLVED_GEV = 1e-13


@dataclass(frozen=True)
class CouplingLines:
    curvature: CubicSpline  # against T0 in GeV

    @classmethod
    def of(cls, partons: Callable[[Array], Partons], *, t_c_gev: float, highest_gev: float) -> Self:
        t_gev = np.geomspace(t_c_gev, highest_gev, _NODES)
        at_zero = partons(t_gev)
        values = thermodynamics(at_zero.masses, at_zero.widths, mu_gain=at_zero.mu_gain)
        entropy = values["entropy_over_t3"]
        chi = values["chi2_b"]

        def log_slope(curve: Array) -> Array:
            return t_gev * CubicSpline(t_gev, curve)(t_gev, 1)

        # What s/T^3 gains over (mu_B/T)^2: by Maxwell's relation, and at a fixed coupling.
        needed = chi + log_slope(chi) / 2
        dense = gas_of(at_zero, np.full(_NODES, _SMALL_MU_B_OVER_T))
        at_fixed_coupling = (dense.entropy - entropy) / _SMALL_MU_B_OVER_T**2
        return cls(CubicSpline(t_gev, (needed - at_fixed_coupling) / log_slope(entropy)))

    def crossover_gev(self, mu_b_gev: Array) -> Array:
        return np.sqrt(self._squared_gev2(self.curvature.x[0], mu_b_gev))

    def foot_gev(self, t_gev: Array, mu_b_gev: Array) -> Array:
        """Return T0, at which zero density has the coupling of these points."""

        def excess(foot_gev: Any) -> Any:
            return self._squared_gev2(foot_gev, mu_b_gev) - t_gev**2

        def slope(foot_gev: Any) -> Any:
            return 2 * (foot_gev - self.curvature(foot_gev, 1) * mu_b_gev**2)

        start_gev: Any = np.maximum(t_gev, self.curvature.x[0])
        return np.asarray(newton(excess, start_gev, slope, tol=_SOLVED_GEV))

    def require_inside(self, t_gev: Array, mu_b_gev: Array) -> None:
        if np.any(t_gev < self.crossover_gev(mu_b_gev)):
            raise OutOfRangeError("The quasi-particle model does not hold below Tc(mu_B).")
        lines_gev2 = self._squared_gev2(self.curvature.x, mu_b_gev.max())
        if np.any(np.diff(lines_gev2) <= 0) or t_gev.max() ** 2 > lines_gev2[-1]:
            raise OutOfRangeError(
                "This fit's lines of constant coupling cross, or end, within the grid. Narrow "
                "quasiparticles.dense, or raise quasiparticles.calibrated.series.highest_gev."
            )

    def _squared_gev2(self, foot_gev: Array, mu_b_gev: Array) -> Array:
        return foot_gev**2 - 2 * self.curvature(foot_gev) * mu_b_gev**2
