"""Predicts the data of a system from a fit that never saw them."""

from typing import NamedTuple

import numpy as np
import torch

from qgptables.heavy_quark.inference import sampling
from qgptables.heavy_quark.inference.fitting import target_of
from qgptables.heavy_quark.inference.likelihood import Likelihood
from qgptables.heavy_quark.inference.space import Space
from qgptables.heavy_quark.inference.spec import Tempering
from qgptables.heavy_quark.inference.training import tensor


class Score(NamedTuple):
    """Both use the point-to-point errors and the band's covariance, and no global error."""

    chi2_per_point: float
    log_density: float  # of the data, up to a constant. A wider band does not flatter this one


def predict_left_out(
    fitted: Likelihood,
    left_out: Likelihood,
    space: Space,
    run: sampling.Run,
    tempering: Tempering,
) -> Score:
    target = target_of(fitted, space, fitted.observed)
    unit = sampling.metropolis_langevin(
        target, run, tempering, report=lambda _: None
    ).points.flatten(0, 1)
    point = space.point(unit)
    rng = np.random.default_rng(run.seed)
    learnt = fitted.draw_shifts(fitted.predict(point), rng)

    predicted = left_out.predict(point)
    for name, shift in left_out.shadowing_shifts.items():
        sigmas = learnt[name] if name in learnt else rng.standard_normal(len(unit))
        predicted = predicted * torch.exp(tensor(sigmas)[:, None] * shift)

    draws = predicted.double().numpy()
    covariance = np.cov(draws.T) + np.diag(left_out.errors**2)
    miss = left_out.observed.numpy() - np.median(draws, axis=0)
    chi2 = float(miss @ np.linalg.solve(covariance, miss))
    _, log_determinant = np.linalg.slogdet(covariance)
    return Score(chi2 / len(miss), -(chi2 + log_determinant) / 2)
