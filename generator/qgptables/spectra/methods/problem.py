"""The discretised inverse problem that every method solves, and what a method returns."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import chdtrc

from qgptables.core.arrays import Array
from qgptables.spectra.methods import positive
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.preparation import Whitening, whitening_of
from qgptables.spectra.methods.spec import FitRules

_MOST_UNCOMPRESSED_TIMES = 64
_SINGULAR_ROUNDING = 1e-14
_NOT_ZERO = 1e-300  # for a cell whose kernel underflows at every time


@dataclass(frozen=True)
class Estimate:
    rho: Array  # on every cell of the grid
    root: Array  # (omega, any): root @ root.T is the covariance of rho
    kind: str = ""  # of a method that can give several kinds of spectrum


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Find rho, one value per cell of the grid, such that `response @ rho` is the correlator."""

    correlator: Correlator
    kernel: Kernel
    grid: Grid
    rules: FitRules
    whitening: Whitening
    positions: Array  # where each cell's weight sits: on its node, unless the data say otherwise

    @classmethod
    def on_nodes(cls, correlator: Correlator, kernel: Kernel, grid: Grid, rules: FitRules) -> Self:
        """Return the problem with each cell's weight on its node. This fits nothing."""
        return cls(
            correlator=correlator,
            kernel=kernel,
            grid=grid,
            rules=rules,
            whitening=whitening_of(correlator, rules.trusted_share),
            positions=grid.omega,
        )

    def with_sharp_states_placed(self) -> Self:
        """Return the problem with cells' weights moved onto sharp states, if the data need that.

        Precise data fix a state to far less than a cell, so that no positive sum over the nodes
        fits them.
        """
        tau = self.correlator.tau
        if self.least_positive_chi2 < len(tau):
            return self
        positions = positive.state_positions(
            lambda omega: self._projection @ self.kernel(tau, omega), self.data, self.grid
        )
        moved = replace(self, positions=positions)
        helps = moved.least_positive_chi2 < self.least_positive_chi2 - self.rules.off_node_gain
        return moved if helps and moved.positive_fits else self

    @cached_property
    def response(self) -> Array:
        """As (tau, omega): G = response @ rho."""
        return self.kernel(self.correlator.tau, self.positions) * self.grid.widths

    @cached_property
    def design(self) -> Array:
        """The response, whitened: `design @ rho - data` is in units of the errors."""
        return self._projection @ self.response

    @cached_property
    def data(self) -> Array:
        return self._projection @ self.correlator.value

    @cached_property
    def least_positive_chi2(self) -> float:
        return self.chi2(positive.best_weights(self.design, self.data))

    @property
    def positive_fits(self) -> bool:
        """Whether any spectrum that is nowhere negative describes the data."""
        return self.fits(self.least_positive_chi2)

    def chi2(self, rho: Array) -> float:
        pulls = self.whitening.matrix @ (self.response @ rho - self.correlator.value)
        return float(np.sum(pulls**2))

    def fits(self, chi2: float) -> bool:
        p_value = chdtrc(len(self.correlator.tau), chi2)
        return bool(p_value > self.rules.least_p_value)

    def sized_to_data(self, shape: Array) -> Array:
        """Return a positive shape, scaled to the data and capped where one cell far exceeds them.

        Without the cap, a correlator that falls by twenty decades leaves the solvers no precision.
        """
        size = np.abs(self.correlator.value) + self.correlator.error
        scaled = shape * np.max(size / (self.response @ shape))
        cell_over_data = (self.response * scaled / size[:, None]).max(axis=0)
        return scaled / np.maximum(cell_over_data / self.rules.most_cell_over_data, 1)

    @cached_property
    def _projection(self) -> Array:
        """Whitens, and of many times keeps only the combinations that a spectrum can change."""
        whiten = self.whitening.matrix
        if len(whiten) <= _MOST_UNCOMPRESSED_TIMES:
            return whiten
        design = whiten @ self.response
        balanced = design / (np.abs(design).max(axis=0) + _NOT_ZERO)
        left, singular, _ = np.linalg.svd(balanced, full_matrices=False)
        return left[:, singular > _SINGULAR_ROUNDING * singular[0]].T @ whiten
