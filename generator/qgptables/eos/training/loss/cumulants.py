"""The term that holds chi4_B at finite density to the T' expansion.

Without it the networks leave ripples there, which look like a critical point.
"""

import numpy as np
import torch
from torch import Tensor

from qgptables.eos.physics.regions import points_at
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.loss.points import Blend, Problem, predict, tensors
from qgptables.eos.training.loss.spec import Cumulants, TPrime
from qgptables.eos.training.network import Weights

THREE_OFFSETS = np.array([-1, 0, 1])
SECOND_DIFFERENCE = np.array([1.0, -2.0, 1.0])
_SMALL_STEP = 1e-3  # in mu_B/T, to take the expansion's n_B to its chi2_B


def cumulants(problem: Problem, spec: Cumulants, expansion: TPrime) -> Term:
    """Compare the second differences of chi2_B along mu_B/T, at mu_Q = mu_S = 0."""
    centres = problem.sample(spec.patches)
    t_gev = centres[:, 0].repeat(len(THREE_OFFSETS))
    mu_b_over_t = (centres[:, 1:2] / centres[:, :1] + spec.step * THREE_OFFSETS).ravel()

    def baryons(ratio: np.ndarray) -> np.ndarray:
        return problem.radial_slope(t_gev, np.outer(ratio, [1, 0, 0]), expansion) / ratio

    chi2 = (baryons(mu_b_over_t + _SMALL_STEP) - baryons(mu_b_over_t - _SMALL_STEP)) / (
        2 * _SMALL_STEP
    )
    weights_of_chi4 = SECOND_DIFFERENCE / spec.step**2
    target = chi2.reshape(-1, len(THREE_OFFSETS)) @ weights_of_chi4
    to_chi4 = torch.tensor(weights_of_chi4)

    def residuals(weights: Weights, triple: Blend, target: Tensor, sigma: Tensor) -> Tensor:
        hessian = predict(weights, problem.model.features, triple).hessian
        return ((hessian[..., 1, 1] @ to_chi4 - target) / sigma)[..., None]

    sigma = np.full(len(centres), spec.tolerance)
    blend = problem.blend_at(points_at(t_gev, np.outer(mu_b_over_t, [1, 0, 0])))
    return Term(
        "cumulants", residuals, [blend.in_groups(len(THREE_OFFSETS)), *tensors(target, sigma)]
    )
