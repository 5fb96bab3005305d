"""The discretised inverse problem that every method solves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import fdtrc

from qgptables.core.arrays import Array
from qgptables.spectra.methods import positive
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.kernel import Kernel
from qgptables.spectra.methods.partners import allowing_partners
from qgptables.spectra.methods.preparation import Whitening, whitening_of
from qgptables.spectra.methods.spec import FitRules

_MOST_UNCOMPRESSED_TIMES = 64
_SINGULAR_ROUNDING = 1e-14
# The size of the signed spectra that a positive one is tested against.
_SIGNED_CELL_OVER_DATA = 0.03
_NOT_ZERO = 1e-300  # for a cell whose kernel underflows at every time


@dataclass(frozen=True, kw_only=True)
class Problem:
    """Find rho, one value per cell of the grid, such that `response @ rho` is the correlator."""

    correlator: Correlator
    kernel: Kernel
    grid: Grid
    rules: FitRules
    whitening: Whitening
    positions: Array  # where each cell's weight sits: on its node, unless the data say otherwise
    origin: float = 0.0  # the user's frequency that is 0 here: their G was times exp(origin tau)

    @classmethod
    def on_nodes(
        cls,
        correlator: Correlator,
        kernel: Kernel,
        grid: Grid,
        rules: FitRules,
        *,
        oscillating: bool = False,
    ) -> Self:
        """Return the problem with each cell's weight on its node. This fits nothing."""
        whitening = whitening_of(correlator, rules.trusted_share)
        if oscillating:
            whitening = allowing_partners(whitening, correlator, kernel)
        return cls(
            correlator=correlator,
            kernel=kernel,
            grid=grid,
            rules=rules,
            whitening=whitening,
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
            lambda omega: self.projection @ self.kernel(tau, omega), self.data, self.grid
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
        return self.projection @ self.response

    @cached_property
    def data(self) -> Array:
        return self.projection @ self.correlator.value

    @cached_property
    def best_positive(self) -> Array:
        """The spectrum that fits best, of all that are nowhere negative."""
        return positive.best_weights(self.design, self.data)

    @cached_property
    def positive_correlator(self) -> Array:
        return self.response @ self.best_positive

    @cached_property
    def least_positive_chi2(self) -> float:
        return self.chi2(self.positive_correlator)

    @property
    def unseen_chi2(self) -> float:
        """The part of every chi-squared that `design` and `data` leave out."""
        misfit = self.design @ self.best_positive - self.data
        return self.least_positive_chi2 - float(misfit @ misfit)

    @cached_property
    def positive_fits(self) -> bool:
        """Whether a spectrum that is nowhere negative fits, and a signed one no better.

        The second test is the sharper, since it sums only over the few combinations of the times
        that a spectrum can change.
        """
        largest = (self.response / self.size[:, None]).max(axis=0) + _NOT_ZERO
        signed_prior = self.design * (_SIGNED_CELL_OVER_DATA / largest)
        left, singular, _ = np.linalg.svd(signed_prior, full_matrices=False)
        freedom = singular**2 / (1 + singular**2)
        gain = freedom @ ((self.data - self.design @ self.best_positive) @ left) ** 2
        p_value = fdtrc(freedom.sum(), self.whitening.spare_samples, gain / freedom.sum())
        return self.fits(self.least_positive_chi2) and bool(p_value >= self.rules.signed_p_value)

    @cached_property
    def size(self) -> Array:
        """How large the correlator may be at each time, without its oscillating part."""
        oscillation = self.with_partners(self.positive_correlator) - self.positive_correlator
        return np.abs(self.correlator.value - oscillation) + self.correlator.error

    @property
    def seems_cold(self) -> bool:
        """A hadron's correlator ends where its signal does, and one in the plasma at 1/T."""
        if self.kernel.period:
            return self.kernel.name != "thermal"
        noise = self.correlator.error / self.size
        rules = self.rules
        return bool(noise[-1] > max(rules.cold_noise, rules.cold_noise_growth * noise.min()))

    def with_partners(self, correlator: Array) -> Array:
        """Return a fit's correlator with the oscillating part that suits it best, if any."""
        if self.whitening.partners is None:
            return correlator
        return correlator + self.whitening.partners @ (self.correlator.value - correlator)

    def estimate(self, rho: Array, root: Array, response: Array) -> Estimate:
        return Estimate(rho=rho, root=root, response=response, correlator=self.response @ rho)

    def chi2(self, correlator: Array) -> float:
        pulls = self.whitening.matrix @ (correlator - self.correlator.value)
        return float(np.sum(pulls**2))

    def fits(self, chi2: float) -> bool:
        """With many samples, Fisher's distribution is that of chi-squared per point."""
        times = len(self.correlator.tau)
        p_value = fdtrc(times, self.whitening.spare_samples, chi2 / times)
        return bool(p_value > self.rules.least_p_value)

    def describes(self, estimate: Estimate) -> bool:
        return self.fits(self.chi2(estimate.correlator))

    def sized_to_data(self, shape: Array) -> Array:
        """Return a positive shape, scaled to the data and capped where one cell far exceeds them.

        Without the cap, a correlator that falls by twenty decades leaves the solvers no precision.
        """
        scaled = shape * np.max(self.size / (self.response @ shape))
        cell_over_data = (self.response * scaled / self.size[:, None]).max(axis=0)
        return scaled / np.maximum(cell_over_data / self.rules.most_cell_over_data, 1)

    @cached_property
    def projection(self) -> Array:
        """Whitens, and of many times keeps only the combinations that a spectrum can change."""
        whiten = self.whitening.matrix
        if len(whiten) <= _MOST_UNCOMPRESSED_TIMES:
            return whiten
        design = whiten @ self.response
        balanced = design / (np.abs(design).max(axis=0) + _NOT_ZERO)
        left, singular, _ = np.linalg.svd(balanced, full_matrices=False)
        return left[:, singular > _SINGULAR_ROUNDING * singular[0]].T @ whiten
