"""A known spectrum, and the noise with which its correlator is measured. In lattice units."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
import scipy  # so that `signal` loads on first use, and not with the products
from pydantic import AfterValidator, Field
from scipy.special import roots_legendre

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Spec
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.kernel import Kernel

# Gauss-Legendre nodes in each panel of an integral. The panels start at the threshold.
_PANEL_ORDER = 8
_PANEL_EDGES = np.r_[0, np.geomspace(1e-3, 60, 160)]


def _above_zero(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] <= 0:
        raise ValueError("a range must be positive")
    return ends


Range = Annotated[Interval, AfterValidator(_above_zero)]
Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class Truth:
    """A spectrum: a smooth part above a threshold, and sharp states."""

    kernel: Kernel
    tau: Array
    smooth: Callable[[Array], Array] = np.zeros_like
    threshold: float = 0.0
    energies: Array = field(default_factory=lambda: np.zeros(0))
    weights: Array = field(default_factory=lambda: np.zeros(0))
    partner_weights: Array | None = None  # of those states, with the sign (-1)^tau
    lowest_peak: float = np.nan
    lowest_width: float = np.nan  # its full width at half maximum

    def integral(self, function: Callable[[Array], Array]) -> Array:
        """Return Int dw function(w) rho(w). The function's last axis runs over w."""
        nodes, node_weights = roots_legendre(_PANEL_ORDER)
        half_widths = np.diff(_PANEL_EDGES)[:, None] / 2
        omega = self.threshold + (_PANEL_EDGES[:-1, None] + half_widths * (1 + nodes)).ravel()
        smooth_weights = self.smooth(omega) * (half_widths * node_weights).ravel()
        return function(np.r_[omega, self.energies]) @ np.r_[smooth_weights, self.weights]

    def smeared(self, omega: Array, width: float) -> Array:
        """Return rho under a Gaussian of unit area, centred on each omega."""
        total = self.integral(lambda w: np.exp(-(((omega[:, None] - w) / width) ** 2) / 2))
        return total / (np.sqrt(2 * np.pi) * width)

    def correlator(self) -> Array:
        plain = self.integral(lambda omega: self.kernel(self.tau, omega))
        if self.partner_weights is None:
            return plain
        partners = self.kernel(self.tau, self.energies) @ self.partner_weights
        return plain + (-1) ** self.tau * partners


class Noise(Spec):
    """Relative errors, which grow exponentially from the first time to the last."""

    level: Range
    """The range from which the first and the last relative error are drawn."""
    correlated: Chance
    """The chance that a mock's errors are correlated between times."""
    correlation_time: Range
    """The distance in tau over which that correlation falls by a factor e."""

    def added_to(self, truth: Truth, rng: np.random.Generator) -> Correlator:
        exact = truth.correlator()
        root = self._root(truth.tau, exact, self.level, rng)
        value = exact + root @ rng.standard_normal(len(exact))
        return Correlator.with_covariance(truth.tau, value, root @ root.T)

    def _root(
        self, tau: Array, exact: Array, last_level: tuple[float, float], rng: np.random.Generator
    ) -> Array:
        """Return the root of the covariance."""
        first, last = sorted([draw(self.level, rng), draw(last_level, rng)])
        error = np.abs(exact) * np.geomspace(first, last, len(tau))
        correlation = np.exp(-np.abs(tau[:, None] - tau) / draw(self.correlation_time, rng))
        if rng.random() >= self.correlated:
            correlation = np.eye(len(tau))
        return error[:, None] * np.linalg.cholesky(correlation)


class ChainNoise(Noise):
    """The same errors, of the mean over a Monte Carlo chain, from which they must be estimated."""

    last_level: Range
    """The range from which the last relative error is drawn, in place of `level`."""
    configurations: Range
    """The number of configurations in the chain."""
    autocorrelation_time: Range
    """The autocorrelation falls by e in this many configurations."""
    given: Literal["samples", "covariance"]
    """What the method gets. A covariance comes without the number of configurations."""

    def added_to(self, truth: Truth, rng: np.random.Generator) -> Correlator:
        tau = truth.tau
        exact = truth.correlator()
        root = self._root(tau, exact, self.last_level, rng)
        count = round(draw(self.configurations, rng))
        memory = np.exp(-1 / draw(self.autocorrelation_time, rng))
        kicks = rng.standard_normal((2 * count, len(tau)))
        unsettled = scipy.signal.lfilter([1 - memory], [1, -memory], kicks, axis=0)
        chain = unsettled[count:]
        samples = exact + np.sqrt(count) * chain @ root.T
        if self.given == "samples":
            return Correlator.from_samples(tau, samples, "raw")
        return Correlator.with_covariance(tau, samples.mean(axis=0), np.cov(samples.T) / count)


def draw(ends: tuple[float, float], rng: np.random.Generator) -> float:
    """Return a value of a range, drawn evenly in its logarithm."""
    return float(np.exp(rng.uniform(*np.log(ends))))
