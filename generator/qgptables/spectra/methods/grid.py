"""The frequencies at which a spectrum is sought, in the inverse of tau's unit."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.spec import Tail, WindowRule

_MOST_CELL_TIMES_TAU = 4.0  # the kernel may fall by this many e-folds across a cell
_LABEL_DECIMALS = 12


@dataclass(frozen=True)
class Grid:
    """The first `nodes` cells are the even window that is reported. Any others are its tail."""

    omega: Array
    widths: Array
    nodes: int

    @classmethod
    def even(cls, top: float, nodes: int) -> Self:
        """Return a window with no tail, so that a spectrum on it ends at `top`."""
        omega = top * np.arange(1, nodes + 1) / nodes
        return cls(omega, np.full(nodes, top / nodes), nodes)

    def with_tail(self, tail: Tail) -> Self:
        """Return the window and, above it, cells that start narrow and grow ever faster."""
        start = self.top + self.step / 2
        edges = start * tail.reach ** (np.linspace(0, 1, tail.nodes + 1) ** 2)
        centres = (edges[1:] + edges[:-1]) / 2
        return replace(
            self,
            omega=np.r_[self.omega, centres],
            widths=np.r_[self.widths, np.diff(edges)],
        )

    @property
    def window(self) -> Array:
        return self.omega[: self.nodes]

    @property
    def labels(self) -> Array:
        """The window, rounded so that `table.sel(omega=0.14)` finds its own."""
        return self.window.round(_LABEL_DECIMALS)

    @property
    def top(self) -> float:
        return float(self.window[-1])

    @property
    def step(self) -> float:
        return float(self.widths[0])


def closed_grid(tau: Array, omega_max: float, nodes: int) -> Grid:
    """Return the grid of a spectrum that ends at `omega_max`, if it is fine enough for `tau`."""
    most = nodes * _MOST_CELL_TIMES_TAU / tau[-1]
    if omega_max > most:
        raise QgpTablesError(
            f"omega_max = {omega_max:g} leaves too coarse a grid for tau = {tau[-1]:g}. "
            f"Give at most {most:.3g}."
        )
    return Grid.even(omega_max, nodes)


def open_grid(correlator: Correlator, rule: WindowRule, tail: Tail, nodes: int) -> Grid:
    """Return a window over the frequencies that the data can see, and a tail for the rest."""
    tau = correlator.tau
    visible = rule.top_times_step / np.median(np.diff(tau))
    wanted = max(
        rule.top_times_last_tau / tau[-1],
        rule.top_over_decay_rate * _first_decay_rate(correlator, rule.decay_e_folds),
    )
    return Grid.even(float(min(visible, wanted)), nodes).with_tail(tail)


def _first_decay_rate(correlator: Correlator, e_folds: float) -> float:
    """Return the mean rate at which |G| falls by its first `e_folds`, or 0 if it never does."""
    largest_from_here = np.maximum.accumulate(np.abs(correlator.value)[::-1])[::-1]
    fallen = np.flatnonzero(largest_from_here < largest_from_here[0] * np.exp(-e_folds))
    if not len(fallen):
        return 0.0
    return e_folds / (correlator.tau[fallen[0]] - correlator.tau[0])
