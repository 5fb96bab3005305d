"""Poses a correlator's problem on the frequencies that the user and the data ask for."""

from dataclasses import dataclass, replace

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.grid import closed_grid, open_grid
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.spec import MethodSpec

_MOST_E_FOLDS = 200  # by which moving the zero of energy may change G
_SURE_SIGMAS = 2


@dataclass(frozen=True, kw_only=True)
class Window:
    """What is known of a spectrum's range, in the inverse of tau's unit."""

    omega_min: float | None = None  # rho is zero below
    omega_max: float | None = None  # and above
    omega_top: float | None = None  # it is reported up to here

    def problem(
        self, correlator: Correlator, kernel: Kernel, spec: MethodSpec, *, oscillating: bool = False
    ) -> Problem:
        """The methods count energies from 0. So for a start below, G is given a new origin."""
        tau = correlator.tau
        origin = min(self.omega_min or 0.0, 0.0)
        if origin and kernel.period:
            raise QgpTablesError(
                f"omega_min = {origin:g} is negative, but the kernel {kernel.name} has no negative "
                "frequencies. Give 0 or more, or choose the kernel zero."
            )
        if -origin * tau[-1] > _MOST_E_FOLDS:
            raise QgpTablesError(
                f"omega_min = {origin:g} is too far below zero for tau = {tau[-1]:g}. Give at "
                f"least {-_MOST_E_FOLDS / tau[-1]:.3g}, in the inverse of tau's unit."
            )
        for name, end in [("omega_max", self.omega_max), ("omega_top", self.omega_top)]:
            if end is not None and end <= origin:
                raise QgpTablesError(f"{name} must be positive, or above omega_min, not {end:g}.")
        start = (self.omega_min or 0.0) - origin
        end, top = (
            None if each is None else each - origin for each in (self.omega_max, self.omega_top)
        )
        moved = correlator.scaled(np.exp(origin * tau))
        if end is None:
            grid = open_grid(moved, spec.window, spec.tail, spec.nodes, start=start, top=top)
        else:
            grid = closed_grid(tau, end, spec.nodes, start)
        problem = Problem.on_nodes(moved, kernel, grid, spec.fit, oscillating=oscillating)
        return replace(problem, origin=origin).with_sharp_states_placed()

    def lowered(self, correlator: Correlator, reach_times_tau: float) -> "Window | None":
        """Return it, starting this far below G's slowest sure decay, if that is below zero.

        Weight that is lower still would show at the last time unless it is negligible.
        """
        tau = correlator.tau
        low, high = (correlator.value + k * correlator.error for k in (-_SURE_SIGMAS, _SURE_SIGMAS))
        has_signal = (low[2:] > 0) & (high[:-2] > 0)  # two steps apart, in case G oscillates
        falls = np.log(high[:-2][has_signal] / low[2:][has_signal])
        slowest = np.min(falls / (tau[2:] - tau[:-2])[has_signal], initial=np.inf)
        start = float(slowest - reach_times_tau / tau[-1])
        is_possible = -_MOST_E_FOLDS < start * tau[-1] < 0
        return replace(self, omega_min=start) if is_possible else None
