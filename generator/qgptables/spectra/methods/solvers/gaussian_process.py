"""Smooth spectra: rho = envelope * link(f), with a Gaussian process f.

The link is exp for a positive spectrum and sinh for a signed one. A family of priors is solved in
one batch, and the results are averaged by their evidence in Laplace's approximation.
"""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from scipy.special import softmax

from qgptables.core.arrays import Array
from qgptables.spectra.methods.problem import Estimate, Problem
from qgptables.spectra.methods.spec import Smoothness, SmoothPriors

_ANCHORS = 120  # the points on which a process's eigenfunctions are found
_LEAST_EIGENVALUE = 1e-9
_FIELD_RANGE = (-60, 30)  # only wild trial steps come near its ends
_SHARE_DECIMALS = 9  # so that windows of any size share their cached bases

# Of the minimiser.
_MOST_STEPS = 80
_BENDS = 2
_SETTLED_GAIN = 0.02
_TIGHTENING = 8
_TIGHTEN_ABOVE_REACH = 0.4
_REACH_GROWTH = 2
_REACH_CUT = 3


def smooth_spectrum(problem: Problem, priors: SmoothPriors, *, positive: bool) -> Estimate:
    """Return the mean over the priors. Its covariance includes their disagreement."""
    x = problem.grid.omega / problem.grid.top
    bases = _bases(tuple(x.round(_SHARE_DECIMALS)), priors)
    scale = 1 if positive else priors.signed_scale
    envelope = problem.sized_to_data(x / (x**2 + priors.knee**2)) * scale
    link = np.exp if positive else np.sinh
    link_slope = np.exp if positive else np.cosh

    def field(coefficients: Array) -> Array:
        return _apply(bases, coefficients).clip(*_FIELD_RANGE)

    def rho(coefficients: Array) -> Array:
        return envelope * link(field(coefficients))

    def rho_slopes(coefficients: Array) -> Array:
        return (envelope * link_slope(field(coefficients)))[..., None] * bases

    def residual(coefficients: Array) -> Array:
        return rho(coefficients) @ problem.design.T - problem.data

    def jacobian(coefficients: Array) -> Array:
        return problem.design @ rho_slopes(coefficients)

    prior_count, _, mode_count = bases.shape
    best = _minimise(residual, jacobian, start=np.zeros((prior_count, mode_count)))

    _, singular, right = np.linalg.svd(jacobian(best))
    unseen_modes = mode_count - singular.shape[1]
    precision = 1 + np.pad(singular, [(0, 0), (0, unseen_modes)]) ** 2
    log_determinant = np.log(precision).sum(axis=1)
    log_evidence = -(_norm_squared(residual(best)) + _norm_squared(best) + log_determinant) / 2
    weights = softmax(log_evidence * priors.evidence_power)  # Laplace's evidence is overconfident

    spectra = rho(best)
    mean = weights @ spectra
    within_priors = rho_slopes(best) @ (right.mT / np.sqrt(precision)[:, None])
    between_priors = (spectra - mean)[..., None]
    roots = np.concatenate([within_priors, between_priors], axis=2)
    return Estimate(rho=mean, root=np.hstack(list(roots * np.sqrt(weights)[:, None, None])))


@lru_cache(maxsize=4)
def _bases(shares_of_window: tuple[float, ...], priors: SmoothPriors) -> Array:
    """Return (priors, omega, modes): f is a basis times standard normal coefficients."""
    x = np.array(shares_of_window)
    level = np.full_like(x, priors.level_error)
    power = priors.power_error * np.log(np.hypot(x, priors.knee) / priors.power_pivot)
    processes = [_eigenfunctions(x, smoothness, priors.modes) for smoothness in priors.smoothness]
    return np.array(
        [
            np.column_stack([amplitude * modes, level, power])
            for modes in processes
            for amplitude in priors.amplitudes
        ]
    )


def _eigenfunctions(x: Array, smoothness: Smoothness, count: int) -> Array:
    """Return (omega, modes) of a squared-exponential process of unit variance, after Nystroem."""
    warped = smoothness.warp * np.arcsinh(x / smoothness.warp)
    anchors = np.linspace(0, warped[-1], _ANCHORS)

    def covariance_with_anchors(points: Array) -> Array:
        return np.exp(-(((points[:, None] - anchors) / smoothness.length) ** 2) / 2)

    values, vectors = np.linalg.eigh(covariance_with_anchors(anchors))
    largest = np.maximum(values[-count:], _LEAST_EIGENVALUE)
    return covariance_with_anchors(warped) @ vectors[:, -count:] / np.sqrt(largest)


def _minimise(
    residual: Callable[[Array], Array], jacobian: Callable[[Array], Array], start: Array
) -> Array:
    """Return the c that minimises |residual|^2 + |c|^2, for each of a batch, by Gauss-Newton.

    Precise data cut a narrow, curved valley. So their variance is at first multiplied by `slack`,
    which falls to 1 by steps.
    """
    point = start
    misfit = residual(start)
    slack = np.maximum(_norm_squared(misfit), 1)
    reach = np.ones(len(start))  # the share of a full step that is tried
    for _ in range(_MOST_STEPS):
        matrix = jacobian(point)
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        inverse = right.mT * (singular / (singular**2 + slack[:, None]))[:, None] @ left.mT
        linear_minimum = _apply(inverse, _apply(matrix, point) - misfit)
        move = reach[:, None] * (linear_minimum - point)

        trial = point + move
        expected_misfit = misfit + _apply(matrix, move)
        for _ in range(_BENDS):  # bend the step along the valley
            trial = trial - _apply(inverse, residual(trial) - expected_misfit)

        trial_misfit = residual(trial)
        gain_in_data = (_norm_squared(misfit) - _norm_squared(trial_misfit)) / slack
        gain = gain_in_data + _norm_squared(point) - _norm_squared(trial)
        improved = gain > 0
        point = np.where(improved[:, None], trial, point)
        misfit = np.where(improved[:, None], trial_misfit, misfit)

        settled = np.abs(gain) < _SETTLED_GAIN
        if np.all(settled & (slack == 1)):
            break
        may_tighten = settled | (improved & (reach > _TIGHTEN_ABOVE_REACH))
        slack = np.where(may_tighten, np.maximum(slack / _TIGHTENING, 1), slack)
        reach = np.where(improved, np.minimum(_REACH_GROWTH * reach, 1), reach / _REACH_CUT)
    return point


def _apply(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _norm_squared(vectors: Array) -> Array:
    return (vectors**2).sum(axis=-1)
