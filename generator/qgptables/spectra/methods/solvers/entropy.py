"""The maximum entropy method, with the entropy's weight alpha chosen by its evidence.

The maximum has rho = m link(K^T y), where m is the default model. The link is exp for a positive
spectrum, and 2 sinh for the difference of two. The dual problem in y is convex, and has only as
many unknowns as there are data, so sharp peaks cost it little.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.estimate import Estimate
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.solvers.linear import shrinkage
from qgptables.spectra.methods.spec import EntropyPrior

_MOST_ALPHAS = 90
_MOST_NEWTON_STEPS = 60
_SETTLED_SLOPE_SQUARED = 1e-3  # in units of the data's errors
_STEP_LENGTHS = 0.5 ** np.arange(40)
_MOST_EXPONENT = 200  # keeps trial steps from overflowing


class _Weights(NamedTuple):
    """Integrals of rho over each cell."""

    net: Array
    total: Array  # the sizes of the positive and the negative part, added


class _Maximum(NamedTuple):
    """The best spectrum at one alpha."""

    alpha: float
    weights: _Weights
    chi2: float
    log_evidence: float


@dataclass(frozen=True, kw_only=True)
class _Dual:
    """Minimise alpha |y|^2 / 2 - data . y + (the sum of all total weights) over y."""

    kernel: Array  # data = kernel @ (net weights)
    data: Array
    model: Array  # the default model's weight in each cell
    positive: bool

    def weights(self, y: Array) -> _Weights:
        exponent = self.kernel.T @ y
        up = self.model * np.exp(exponent.clip(max=_MOST_EXPONENT))
        if self.positive:
            return _Weights(net=up, total=up)
        down = self.model * np.exp(-exponent.clip(min=-_MOST_EXPONENT))
        return _Weights(net=up - down, total=up + down)

    def entropy(self, y: Array, weights: _Weights) -> float:
        parts = 1 if self.positive else 2
        return (weights.total - parts * self.model - weights.net * (self.kernel.T @ y)).sum()

    def minimise(self, alpha: float, y: Array) -> Array:
        """Return the minimum, by Newton's method from this y."""
        for _ in range(_MOST_NEWTON_STEPS):
            weights = self.weights(y)
            slope = alpha * y - self.data + self.kernel @ weights.net
            if slope @ slope < _SETTLED_SLOPE_SQUARED:
                break
            # Its triangle has the same left singular vectors, and is far smaller.
            hessian_root = self.kernel * np.sqrt(weights.total)
            triangle = np.asarray(np.linalg.qr(hessian_root.T, mode="r")).T
            left, singular, _ = np.linalg.svd(triangle, full_matrices=False)
            move = -left @ (left.T @ slope / (alpha + singular**2))
            step = self._downhill(alpha, y, weights, move)
            if step is None:
                break
            y = y + step
        return y

    def _downhill(self, alpha: float, y: Array, weights: _Weights, move: Array) -> Array | None:
        """Return the move, halved until it gains; None if rounding allows no gain."""
        for length in _STEP_LENGTHS:
            step = length * move
            change_of_weights = (self.weights(y + step).total - weights.total).sum()
            change_of_rest = step @ (alpha * (y + step / 2) - self.data)
            if change_of_weights + change_of_rest < 0:
                return step
        return None


def maximum_entropy(problem: Problem, prior: EntropyPrior, *, positive: bool) -> Estimate:
    """Return the spectrum of greatest evidence, with its covariance in Laplace's approximation."""
    widths = problem.grid.widths
    x = problem.grid.omega / problem.grid.scale
    model = problem.sized_to_data(x / np.hypot(x, prior.knee))
    dual = _Dual(
        kernel=problem.design / widths, data=problem.data, model=model * widths, positive=positive
    )
    best = _best_maximum(_maxima(problem, dual, prior), len(problem.correlator.tau), prior)

    prior_error = np.sqrt(best.weights.total / best.alpha)
    _, singular, right = np.linalg.svd(dual.kernel * prior_error, full_matrices=False)
    root = (prior_error / widths)[:, None] * shrinkage(singular, right)
    response = root @ (problem.design @ root).T @ problem.projection  # as for any posterior
    estimate = problem.estimate(best.weights.net / widths, root, response)
    return replace(estimate, is_positive=positive)


def _maxima(problem: Problem, dual: _Dual, prior: EntropyPrior) -> Iterator[_Maximum]:
    """Yield them for falling alpha, from where the data begin to outweigh the default model."""
    first_alpha = np.linalg.norm(dual.kernel * np.sqrt(dual.model), 2) ** 2
    y: Array = np.zeros(len(problem.data))
    for alpha in first_alpha / prior.alpha_ratio ** np.arange(_MOST_ALPHAS):
        y = dual.minimise(alpha, y)
        weights = dual.weights(y)
        chi2 = problem.chi2(problem.response @ (weights.net / problem.grid.widths))
        singular = np.linalg.svd(dual.kernel * np.sqrt(weights.total / alpha), compute_uv=False)
        log_determinant = np.log1p(singular**2).sum()
        log_evidence = alpha * dual.entropy(y, weights) - (chi2 + log_determinant) / 2
        yield _Maximum(alpha, weights, chi2, log_evidence)


def _best_maximum(maxima: Iterator[_Maximum], times: int, prior: EntropyPrior) -> _Maximum:
    best = next(maxima)
    for maximum in maxima:
        is_more_likely = maximum.log_evidence > best.log_evidence
        # A poor default model makes the evidence stop short of a fit.
        is_still_unfitted = best.chi2 > times
        fits_better = best.chi2 > maximum.chi2 + prior.chi2_gain
        if is_more_likely or (is_still_unfitted and fits_better):
            best = maximum
        elif maximum.log_evidence < best.log_evidence - prior.evidence_drop:
            break
    return best
