"""Finds each description's most likely parameters, and its evidence in Laplace's approximation."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.batch import Batch
from qgptables.spectra.methods.descriptions.parts import Mask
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
    correlator: Array  # (batch, tau)
    log_evidence: Array  # with each description's odds before the data


def fit(batch: Batch, least_log_evidence: float) -> Fits:
    """A description that cannot reach `least_log_evidence` may be left unfinished."""
    frame = batch.frame
    problem = frame.problem
    with np.errstate(all="ignore"):  # a trial step may overflow, and is then rejected
        best = _minimise(batch, hopeless=2 * (batch.log_odds - least_log_evidence))
    correlator, slopes = batch.integral(best, frame.kernel, frame.response)
    jacobian = problem.projection @ slopes
    unit = np.broadcast_to(np.eye(best.shape[1]), (len(best), best.shape[1], best.shape[1]))
    precision_root = np.asarray(np.linalg.qr(np.concatenate([jacobian, unit], axis=1), mode="r"))
    log_determinant = 2 * np.log(np.abs(precision_root.diagonal(axis1=1, axis2=2))).sum(axis=1)
    chi2 = _norm_squared((correlator - problem.correlator.value) @ problem.whitening.matrix.T)
    log_odds = batch.log_odds - np.log(len(best))
    return Fits(
        batch=batch,
        parameters=best,
        root=np.linalg.inv(precision_root),
        correlator=correlator,
        log_evidence=log_odds - (chi2 + _norm_squared(best) + log_determinant) / 2,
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
        value, slopes = batch.integral(parameters, batch.frame.kernel, batch.frame.response)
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


def _minimise(batch: Batch, hopeless: float) -> Array:
    """Return the c that minimises |residual|^2 + |c|^2 for each description, by Gauss-Newton.

    One whose linearised minimum is above `hopeless` is given up.
    """
    is_signed = bool(batch.continuum and batch.continuum.signed)
    residual = _Misfit(batch.frame.problem, signed=is_signed)
    best = batch.prior_means()
    misfit = residual(batch, best)
    slack = np.maximum(_norm_squared(misfit) / _TIGHTENING, 1)
    search = _Search(best.copy(), misfit, slack, reach=np.ones(len(best)))
    active = np.arange(len(best))
    for _ in range(_MOST_STEPS):
        search, goes_on = _step(batch, residual, search, hopeless)
        best[active] = search.point
        if not goes_on.any():
            break
        if not goes_on.all():
            active = active[goes_on]
            batch = batch.take(goes_on)
            search = _Search._make(part[goes_on] for part in search)
    return best


def _step(
    batch: Batch, residual: _Misfit, search: _Search, hopeless: float
) -> tuple[_Search, Mask]:
    """Return the search one step later, and which descriptions need another."""
    point, misfit, slack, reach = search
    matrix = residual.jacobian(batch, point)
    curvature = matrix.mT @ matrix
    damping = slack + _ROUNDING * np.trace(curvature, axis1=1, axis2=2)
    inverse = np.linalg.inv(curvature + damping[:, None, None] * np.eye(point.shape[1]))
    move = -_apply(inverse, _apply(matrix.mT, misfit) + slack[:, None] * point)
    linear_minimum = _cost(point + move, misfit + _apply(matrix, move), slack)

    move *= (reach * np.minimum(_LONGEST_STEP / np.abs(move).max(axis=1), 1))[:, None]
    off_the_valley = residual(batch, point + move) - (misfit + _apply(matrix, move))
    trial = point + move - _apply(inverse, _apply(matrix.mT, off_the_valley))
    trial_misfit = residual(batch, trial)
    gain = _cost(point, misfit, slack) - _cost(trial, trial_misfit, slack)

    improved = gain > 0
    settled = (np.abs(gain) < _SETTLED_GAIN) | (reach < _LEAST_REACH)
    may_tighten = settled | (improved & (reach > _TIGHTEN_ABOVE_REACH))
    later = _Search(
        point=np.where(improved[:, None], trial, point),
        misfit=np.where(improved[:, None], trial_misfit, misfit),
        slack=np.where(may_tighten, np.maximum(slack / _TIGHTENING, 1), slack),
        reach=np.where(improved, np.minimum(_REACH_GROWTH * reach, 1), reach / _REACH_CUT),
    )
    is_finished = settled & (slack == 1)
    return later, ~is_finished & (linear_minimum < hopeless)


def _cost(point: Array, misfit: Array, slack: Array) -> Array:
    return _norm_squared(misfit) / slack + _norm_squared(point)


def _apply(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _norm_squared(vectors: Array) -> Array:
    return (vectors**2).sum(axis=-1)
