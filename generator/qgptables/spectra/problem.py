"""The discretised inverse problem that every method solves, and what a method returns."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.stats import chi2

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.spectra import positive
from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel

NODES = 500
_TAIL_NODES, _TAIL_REACH = 24, 8.0
WINDOW_TIMES_STEP = 3.5  # exp(-3.5) of a state survives one step in tau, so little is seen beyond
_WINDOW_TIMES_RANGE, _WINDOW_OVER_DECAY = (
    120.0,
    4.0,
)  # closer times add precision, not higher frequencies
_MOST_CELL_TIMES_TAU = 4.0
_REJECT_BELOW = 0.01  # the chance of a worse chi-squared
_UNCOMPRESSED_POINTS = 64


@dataclass(frozen=True)
class Problem:
    """The first `NODES` frequencies are the even window that is reported. Any others catch the weight above it."""

    correlator: Correlator
    omega: Array
    widths: Array
    positions: Array  # where each cell's weight sits: on its node, unless the data place a state more finely
    kernel: Array  # G = kernel @ rho
    whitening: Array

    @classmethod
    def of(
        cls, correlator: Correlator, kernel: Kernel, omega_max: float | None = None
    ) -> "Problem":
        """With `omega_max`, the spectrum is taken to end there."""
        tau, top = correlator.tau, omega_max or _window(correlator)
        if omega_max and omega_max > (most := NODES * _MOST_CELL_TIMES_TAU / tau[-1]):
            raise QgpTablesError(
                f"omega_max = {omega_max:g} leaves too coarse a grid for tau = {tau[-1]:g}. Give at most {most:.3g}."
            )
        omega = top * np.arange(1, NODES + 1) / NODES
        widths = np.full(NODES, top / NODES)
        if omega_max is None:
            edges = (top + widths[0] / 2) * _TAIL_REACH ** (np.linspace(0, 1, _TAIL_NODES + 1) ** 2)
            omega, widths = (
                np.r_[omega, (edges[1:] + edges[:-1]) / 2],
                np.r_[widths, np.diff(edges)],
            )
        plain = cls(
            correlator, omega, widths, omega, kernel(tau, omega) * widths, correlator.whitening()[0]
        )
        return (
            plain
            if plain.least_positive_chi2 < len(tau)
            else plain._with_states_between_nodes(kernel)
        )

    def _with_states_between_nodes(self, kernel: Kernel) -> "Problem":
        """Precise data fix a sharp state to far less than a cell, so that no positive sum over nodes fits them."""
        tau, whiten = self.correlator.tau, self._projection
        positions = positive.state_positions(
            lambda at: whiten @ kernel(tau, at), self.data, self.omega, self.widths
        )
        moved = replace(self, positions=positions, kernel=kernel(tau, positions) * self.widths)
        helps = moved.least_positive_chi2 < self.least_positive_chi2 - 4
        return moved if helps and moved.fits(moved.least_positive_chi2) else self

    @property
    def top(self) -> float:
        return float(self.omega[NODES - 1])

    @cached_property
    def _projection(self) -> Array:
        """Whiten, and of many points keep only the few dozen combinations that any spectrum can change."""
        if len(self.whitening) <= _UNCOMPRESSED_POINTS:
            return self.whitening
        design = self.whitening @ self.kernel
        left, singular, _ = np.linalg.svd(
            design / (np.abs(design).max(axis=0) + 1e-300), full_matrices=False
        )
        return left[:, singular > 1e-14 * singular[0]].T @ self.whitening

    @cached_property
    def design(self) -> Array:
        return self._projection @ self.kernel

    @cached_property
    def data(self) -> Array:
        return self._projection @ self.correlator.value

    def chi2(self, rho: Array) -> float:
        return float(np.sum((self.whitening @ (self.kernel @ rho - self.correlator.value)) ** 2))

    def fits(self, chi_squared: float) -> bool:
        return bool(chi2.sf(chi_squared, len(self.correlator.tau)) > _REJECT_BELOW)

    @cached_property
    def least_positive_chi2(self) -> float:
        return self.chi2(positive.best_weights(self.design, self.data))

    def sized_to_data(self, shape: Array) -> Array:
        """Scale a positive shape to the data, and cap it where one cell alone would far exceed them.

        Without the cap, a correlator that falls by twenty decades leaves the solvers no precision.
        """
        size = np.abs(self.correlator.value) + np.sqrt(self.correlator.covariance.diagonal())
        scaled = shape * np.max(size / (self.kernel @ shape))
        return scaled / np.maximum((self.kernel * scaled / size[:, None]).max(axis=0) / 10, 1)


@dataclass(frozen=True)
class Estimate:
    rho: Array
    root: Array  # (omega, any): root @ root.T is the covariance of rho


def _window(correlator: Correlator) -> float:
    tau, size = correlator.tau, np.maximum.accumulate(np.abs(correlator.value)[::-1])[::-1]
    fallen = np.flatnonzero(size < size[0] * np.exp(-2))
    decay = 2 / (tau[fallen[0]] - tau[0]) if len(fallen) else 0.0
    wanted = max(_WINDOW_TIMES_RANGE / tau[-1], _WINDOW_OVER_DECAY * decay)
    return float(min(WINDOW_TIMES_STEP / np.median(np.diff(tau)), wanted))
