"""Smooth spectra: rho = envelope * link(f), with a Gaussian process f.

The link is exp for a positive spectrum and sinh for a signed one. A fixed family of priors is solved in one batch by
Gauss-Newton, and the results are averaged by their Laplace evidence. Frequencies enter only as fractions of the
window, and amplitudes only relative to the data, so no result depends on units.

The constants were chosen on random spectra with seeds from 5000 up, which no check uses.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import product

import numpy as np
from scipy.special import softmax

from qgptables.core.arrays import Array
from qgptables.spectra.problem import Estimate, Problem

# Pairs of a warp and a length, as fractions of the window. Above the warp, the length grows with the frequency.
_SHAPES = ((0.15, 0.045), (0.4, 0.05), (0.4, 0.09), (1.0, 0.08))
_AMPLITUDES = (1.2, 3.0)
_KNEE = 0.1  # the envelope rises as w below this fraction, and falls as 1/w above
_SIGNED_SCALE = 0.3  # sinh is linear under this share of the envelope, and makes peaks above
# The Laplace evidence is overconfident. Averaging by this power of it is what calibrates the smeared 95% band.
_TEMPER = 0.3
_MODES, _ITERATIONS = 30, 80


@lru_cache(maxsize=4)
def _bases(fractions: tuple[float, ...]) -> Array:
    """Return (priors, omega, modes): f is a basis times standard normal coefficients."""
    x, bases = np.array(fractions), []
    for (warp, length), amplitude in product(_SHAPES, _AMPLITUDES):
        warped = warp * np.arcsinh(x / warp)
        anchors = np.linspace(0, warped[-1], 120)
        among, toward = (
            np.exp(-(((u[:, None] - anchors) / length) ** 2) / 2) for u in (anchors, warped)
        )
        values, vectors = np.linalg.eigh(among)
        modes = toward @ vectors[:, -_MODES:] / np.sqrt(np.maximum(values[-_MODES:], 1e-9))
        level_and_power = (np.ones_like(x), 0.5 * np.log(np.hypot(x, _KNEE) / 0.3))
        bases.append(np.column_stack([amplitude * modes, *level_and_power]))
    return np.array(bases)


def smooth(problem: Problem, *, positive: bool) -> Estimate:
    x = problem.omega / problem.top
    basis = _bases(tuple(x.round(9)))
    envelope = problem.sized_to_data(x / (x**2 + _KNEE**2)) * (1 if positive else _SIGNED_SCALE)
    link, slope = (np.exp, np.exp) if positive else (np.sinh, np.cosh)

    def field(coefficients: Array) -> Array:
        return _times(basis, coefficients).clip(-60, 30)  # only wild trial steps come near these

    def residual(coefficients: Array) -> Array:
        return envelope * link(field(coefficients)) @ problem.design.T - problem.data

    def tangents(coefficients: Array) -> Array:
        return (envelope * slope(field(coefficients)))[..., None] * basis

    best = _minimise(
        residual, lambda c: problem.design @ tangents(c), np.zeros((len(basis), basis.shape[2]))
    )
    _, singular, right = np.linalg.svd(problem.design @ tangents(best))
    precision = 1 + np.pad(singular, [(0, 0), (0, right.shape[1] - singular.shape[1])]) ** 2
    weights = softmax(
        -(_squares(residual(best)) + _squares(best) + np.log(precision).sum(axis=1)) / 2 * _TEMPER
    )
    spectra = envelope * link(field(best))
    within = tangents(best) @ (right.mT / np.sqrt(precision)[:, None])
    roots = np.concatenate([within, (spectra - weights @ spectra)[..., None]], axis=2)
    return Estimate(weights @ spectra, np.hstack(list(roots * np.sqrt(weights)[:, None, None])))


def _minimise(
    residual: Callable[[Array], Array], jacobian: Callable[[Array], Array], start: Array
) -> Array:
    """Minimise |residual|^2 + |c|^2 for a batch. Precise data cut a narrow valley, so they tighten by steps."""
    c, r = start, residual(start)
    slack, reach = np.maximum(_squares(r), 1), np.ones(len(c))
    for _ in range(_ITERATIONS):
        matrix = jacobian(c)
        left, singular, right = np.linalg.svd(matrix, full_matrices=False)
        inverse = right.mT * (singular / (singular**2 + slack[:, None]))[:, None] @ left.mT
        move = reach[:, None] * (_times(inverse, _times(matrix, c) - r) - c)
        trial, expected = c + move, r + _times(matrix, move)
        for _ in range(2):  # bend the step along the valley
            trial = trial - _times(inverse, residual(trial) - expected)
        trial_r = residual(trial)
        gain = (_squares(r) - _squares(trial_r)) / slack + _squares(c) - _squares(trial)
        c, r = np.where(gain[:, None] > 0, trial, c), np.where(gain[:, None] > 0, trial_r, r)
        settled = np.abs(gain) < 0.02
        if np.all(settled & (slack == 1)):
            break
        slack = np.where(settled | ((gain > 0) & (reach > 0.4)), np.maximum(slack / 8, 1), slack)
        reach = np.where(gain > 0, np.minimum(2 * reach, 1), reach / 3)
    return c


def _times(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def _squares(vectors: Array) -> Array:
    return (vectors**2).sum(axis=-1)
