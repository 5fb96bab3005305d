"""The discretised inverse problem that every method solves, and what a method returns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import nnls
from scipy.stats import chi2

from qgptables.constants import Array
from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel

NODES = 500
_TAIL_NODES, _TAIL_REACH = 24, 8.0
WINDOW_TIMES_STEP = 3.5  # exp(-3.5) of a state survives one step in tau, so little is seen beyond
_REJECT_BELOW = 0.01  # the chance of a worse chi-squared


@dataclass(frozen=True)
class Problem:
    """The first `NODES` frequencies are the even window that is reported. Any others catch the weight above it."""

    correlator: Correlator
    omega: Array
    widths: Array
    kernel: Array  # G = kernel @ rho
    whitening: Array

    @classmethod
    def of(cls, correlator: Correlator, kernel: Kernel, omega_max: float | None = None) -> "Problem":
        """With `omega_max`, the spectrum is taken to end there."""
        top = omega_max or WINDOW_TIMES_STEP / float(np.median(np.diff(correlator.tau)))
        omega = top * np.arange(1, NODES + 1) / NODES
        widths = np.full(NODES, top / NODES)
        if omega_max is None:
            edges = (top + widths[0] / 2) * _TAIL_REACH ** (np.linspace(0, 1, _TAIL_NODES + 1) ** 2)
            omega, widths = np.r_[omega, (edges[1:] + edges[:-1]) / 2], np.r_[widths, np.diff(edges)]
        return cls(correlator, omega, widths, kernel(correlator.tau, omega) * widths, correlator.whitening()[0])

    @property
    def top(self) -> float:
        return float(self.omega[NODES - 1])

    @cached_property
    def design(self) -> Array:
        return self.whitening @ self.kernel

    @cached_property
    def data(self) -> Array:
        return self.whitening @ self.correlator.value

    def chi2(self, rho: Array) -> float:
        return float(np.sum((self.design @ rho - self.data) ** 2))

    def fits(self, chi_squared: float) -> bool:
        return bool(chi2.sf(chi_squared, len(self.data)) > _REJECT_BELOW)

    @cached_property
    def best_positive(self) -> Array:
        """The spectrum of least chi-squared among all that are nowhere negative."""
        norms = np.linalg.norm(self.design, axis=0)
        seen = norms > 1e-13 * norms.max()
        rho = np.zeros(len(norms))
        rho[seen] = nnls(self.design[:, seen] / norms[seen], self.data, maxiter=50 * len(norms))[0] / norms[seen]
        return rho


@dataclass(frozen=True)
class Estimate:
    rho: Array
    root: Array  # (omega, any): root @ root.T is the covariance of rho
