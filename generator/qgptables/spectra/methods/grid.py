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
    start: float  # the spectrum is zero below
    scale: float  # the highest frequency that the data see well, whichever window is reported

    @classmethod
    def even(cls, top: float, nodes: int, start: float = 0.0) -> Self:
        """Return a window with no tail, so that a spectrum on it ends at `top`."""
        if start >= top:
            raise QgpTablesError(
                f"omega_min = {start:g} is not below the window's top, {top:.4g}. Give it in the "
                "inverse of tau's unit."
            )
        omega = start + (top - start) * np.arange(1, nodes + 1) / nodes
        return cls(omega, np.full(nodes, (top - start) / nodes), nodes, start=start, scale=top)

    def with_tail(self, tail: Tail) -> Self:
        """Return the window and, above it, cells that start narrow and grow ever faster."""
        start = self.top + self.step / 2
        reach = tail.reach * max(self.scale / self.top, 1)
        count = round(tail.nodes * np.log(reach) / np.log(tail.reach))
        edges = start * reach ** (np.linspace(0, 1, count + 1) ** 2)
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
    def has_tail(self) -> bool:
        return len(self.omega) > self.nodes

    @property
    def labels(self) -> Array:
        """The window, rounded so that `table.sel(omega=0.14)` finds its own."""
        return self.window.round(_LABEL_DECIMALS)

    @property
    def top(self) -> float:
        return float(self.window[-1])

    @property
    def end(self) -> float:
        """The spectrum is zero above."""
        return float(self.omega[-1] + self.widths[-1] / 2)

    @property
    def step(self) -> float:
        return float(self.widths[0])


def closed_grid(tau: Array, omega_max: float, nodes: int, start: float = 0.0) -> Grid:
    """Return the grid of a spectrum that ends at `omega_max`."""
    _require_fine_enough("omega_max", omega_max, tau, nodes)
    return Grid.even(omega_max, nodes, start)


def open_grid(
    correlator: Correlator,
    rule: WindowRule,
    tail: Tail,
    nodes: int,
    *,
    start: float = 0.0,
    top: float | None = None,
) -> Grid:
    """Return a window, and a tail for the rest. By default it holds what the data can see."""
    tau = correlator.tau
    visible = rule.top_times_step / np.median(np.diff(tau))
    wanted = max(
        rule.top_times_last_tau / tau[-1],
        rule.top_over_decay_rate * _first_decay_rate(correlator, rule.decay_e_folds),
    )
    scale = float(min(visible, wanted))
    if top:
        _require_fine_enough("omega_top", top, tau, nodes)
    else:
        size = np.abs(correlator.value) + correlator.error
        mean_rate = np.log(size[0] / size[-1]) / np.ptp(tau)
        most = max(rule.most_top_times_last_tau / tau[-1], rule.top_over_decay_rate * mean_rate)
        top = min(scale, float(most))
    return replace(Grid.even(top, nodes, start), scale=scale).with_tail(tail)


def _require_fine_enough(name: str, top: float, tau: Array, nodes: int) -> None:
    most = nodes * _MOST_CELL_TIMES_TAU / tau[-1]
    if top > most:
        raise QgpTablesError(
            f"{name} = {top:g} leaves too coarse a grid for tau = {tau[-1]:g}. "
            f"Give at most {most:.3g}."
        )


def _first_decay_rate(correlator: Correlator, e_folds: float) -> float:
    """Return the mean rate at which |G| falls by its first `e_folds`, or 0 if it never does."""
    largest_from_here = np.maximum.accumulate(np.abs(correlator.value)[::-1])[::-1]
    fallen = np.flatnonzero(largest_from_here < largest_from_here[0] * np.exp(-e_folds))
    if not len(fallen):
        return 0.0
    return e_folds / (correlator.tau[fallen[0]] - correlator.tau[0])
