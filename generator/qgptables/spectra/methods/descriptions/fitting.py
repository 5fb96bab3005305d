"""Finds each description's most likely parameters, and its evidence in Laplace's approximation."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Batch, Mask
from qgptables.spectra.methods.problem import Problem

_LINEAR_WITHIN_ERRORS = 10  # a correlator is compared by its logarithm above this many errors
_MOST_STEPS = 60
_SETTLED_GAIN = 0.1
_TIGHTENING = 20
_TIGHTEN_ABOVE_REACH = 0.4
_REACH_GROWTH = 2
_REACH_CUT = 3
_LEAST_REACH = 1e-3
_LONGEST_STEP = 3.0  # in standard deviations of the prior
_ROUNDING = 1e-15


@dataclass(frozen=True, kw_only=True)
class Fits:
    batch: Batch
    parameters: Array  # (batch, parameters)
    root: Array  # (batch, parameters, parameters): root @ root.T is their covariance
    gain: Array  # (batch, parameters, tau): they change by root @ gain @ (the data's change)
    correlator: Array  # (batch, tau)
    log_evidence: Array  # with each description's odds before the data
    evidence_gain: Array  # (batch, tau): its slopes by the data


def fit_all(batches: Sequence[Batch], margin: float) -> list[Fits]:
    """A description whose log evidence must fall this far short of the best is left out."""
    searches = [_Minimiser(batch) for batch in batches]
    best = -np.inf
    with np.errstate(all="ignore"):  # a trial step may overflow, and is then rejected
        # The batches take turns, since a good fit in any of them cuts the others short.
        for _, search in product(range(_MOST_STEPS), searches):
            if not search.is_done:
                best = max(best, search.advance(best - margin))
    return [
        _laplace(batch.take(search.is_kept), search.best[search.is_kept])
        for batch, search in zip(batches, searches, strict=True)
        if search.is_kept.any()
    ]


def _laplace(batch: Batch, best: Array) -> Fits:
    problem = batch.group.frame.problem
    correlator, slopes = batch.correlator_and_slopes(best)
    jacobian = problem.projection @ slopes
    unit = np.broadcast_to(np.eye(best.shape[1]), (len(best), best.shape[1], best.shape[1]))
    precision_root = np.asarray(np.linalg.qr(np.concatenate([jacobian, unit], axis=1), mode="r"))
    log_determinant = 2 * np.log(np.abs(precision_root.diagonal(axis1=1, axis2=2))).sum(axis=1)
    root = np.linalg.inv(precision_root)
    pulls = (correlator - problem.correlator.value) @ problem.whitening.matrix.T
    cost = _norm_squared(pulls) + _norm_squared(best) + log_determinant
    is_possible = batch.is_possible(best) & np.isfinite(cost)
    return Fits(
        batch=batch,
        parameters=best,
        root=root,
        gain=(jacobian @ root).mT @ problem.projection,
        correlator=correlator,
        log_evidence=np.where(is_possible, batch.log_odds - cost / 2, -np.inf),
        evidence_gain=pulls @ problem.whitening.matrix,
    )


class _Misfit:
    """The whitened residuals, in a form that is nearly linear in the parameters.

    A positive description is compared by its logarithm with the best positive fit. That changes
    nothing near the fit, and far from it spares the minimiser one step for each e-fold.
    """

    def __init__(self, problem: Problem, *, signed: bool) -> None:
        reference = problem.positive_correlator
        self._scale = _LINEAR_WITHIN_ERRORS * problem.correlator.error
        if signed:
            reference = problem.correlator.value
            self._scale = problem.size / np.sqrt(_ROUNDING)  # so wide that it is linear
        self._projection = problem.projection * np.hypot(self._scale, reference)
        self._origin = np.arcsinh(reference / self._scale)
        self._offset = problem.projection @ (reference - problem.correlator.value)

    def __call__(self, batch: Batch, parameters: Array) -> Array:
        change = np.arcsinh(batch.correlator(parameters) / self._scale) - self._origin
        return change @ self._projection.T + self._offset

    def jacobian(self, batch: Batch, parameters: Array) -> Array:
        value, slopes = batch.correlator_and_slopes(parameters)
        return self._projection @ (slopes / np.hypot(self._scale, value)[..., None])


class _Search(NamedTuple):
    """Where the search stands, for each description.

    Precise data cut a narrow, curved valley. So their variance is at first multiplied by `slack`,
    which falls to 1 by steps.
    """

    point: Array
    misfit: Array
    slack: Array
    reach: Array  # the share of a full step that is tried


class _Minimiser:
    """Finds the c that minimises |residual|^2 + |c|^2 for each description, by Gauss-Newton."""

    def __init__(self, batch: Batch) -> None:
        self.best = batch.prior_means()
        self.is_kept = np.full(len(self.best), True)
        self._batch = batch
        self._active = np.arange(len(self.best))
        self._residual = _Misfit(batch.group.frame.problem, signed=batch.group.signed)
        misfit = self._residual(batch, self.best)
        slack = np.maximum(_norm_squared(misfit) / _TIGHTENING, 1)
        self._search = _Search(self.best.copy(), misfit, slack, reach=np.ones(len(slack)))

    @property
    def is_done(self) -> bool:
        return not len(self._active)

    def advance(self, least_log_evidence: float) -> float:
        """Take a step, and give up those that cannot reach this. Return the best that has ended."""
        self._search, is_finished, hope, evidence = _step(self._batch, self._residual, self._search)
        self.best[self._active] = self._search.point
        is_hopeless = hope < least_log_evidence
        self.is_kept[self._active[is_hopeless]] = False
        reached = -np.inf
        if (is_finished & ~is_hopeless).any():
            counts = is_finished & self._batch.is_possible(self._search.point)
            reached = evidence[counts].max(initial=-np.inf)
        goes_on = ~is_finished & ~is_hopeless
        if not goes_on.all():
            self._active = self._active[goes_on]
            self._batch = self._batch.take(goes_on)
            self._search = _Search._make(part[goes_on] for part in self._search)
        return reached


def _step(batch: Batch, residual: _Misfit, search: _Search) -> tuple[_Search, Mask, Array, Array]:
    """Return the search one step later, which have ended, and their hoped and present evidence."""
    point, misfit, slack, reach = search
    matrix = residual.jacobian(batch, point)
    curvature = matrix.mT @ matrix
    damping = slack + _ROUNDING * np.trace(curvature, axis1=1, axis2=2)
    precision = curvature + damping[:, None, None] * np.eye(point.shape[1])
    inverse = np.linalg.inv(precision)
    move = -_apply(inverse, _apply(matrix.mT, misfit) + slack[:, None] * point)
    least_cost = _cost(point + move, misfit + _apply(matrix, move), slack)
    occam = np.linalg.slogdet(precision / slack[:, None, None]).logabsdet  # grows as slack falls

    move *= (reach * np.minimum(_LONGEST_STEP / np.abs(move).max(axis=1), 1))[:, None]
    off_the_valley = residual(batch, point + move) - (misfit + _apply(matrix, move))
    trial = point + move - _apply(inverse, _apply(matrix.mT, off_the_valley))
    trial_misfit = residual(batch, trial)
    cost = _cost(point, misfit, slack)
    gain = cost - _cost(trial, trial_misfit, slack)

    improved = gain > 0
    settled = (np.abs(gain) < _SETTLED_GAIN) | (reach < _LEAST_REACH)
    may_tighten = settled | (improved & (reach > _TIGHTEN_ABOVE_REACH))
    later = _Search(
        point=np.where(improved[:, None], trial, point),
        misfit=np.where(improved[:, None], trial_misfit, misfit),
        slack=np.where(may_tighten, np.maximum(slack / _TIGHTENING, 1), slack),
        reach=np.where(improved, np.minimum(_REACH_GROWTH * reach, 1), reach / _REACH_CUT),
    )
    hope, evidence = batch.log_odds - (occam + np.array([least_cost, cost])) / 2
    return later, settled & (slack == 1), hope, evidence


def _cost(point: Array, misfit: Array, slack: Array) -> Array:
    return _norm_squared(misfit) / slack + _norm_squared(point)


def _apply(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _norm_squared(vectors: Array) -> Array:
    return (vectors**2).sum(axis=-1)
