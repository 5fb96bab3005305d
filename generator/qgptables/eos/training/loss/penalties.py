"""The terms that ask what a hydro code needs: a stable, causal and smooth equation of state."""

import numpy as np
import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.loss.points import Blend, Prediction, Problem, predict
from qgptables.eos.training.loss.spec import Mixing, Smoothness, Stability
from qgptables.eos.training.network import Weights
from qgptables.lattice.flavour import PRESSURE, QUARK_MU, STEFAN_BOLTZMANN
from qgptables.lattice.flavour import weights as flavour_weights

SOUND = slice(1, 2)  # of the residuals of `stability`


def stability(problem: Problem, spec: Stability, more_points: Array | None = None) -> Term:
    def residuals(weights: Weights, blend: Blend, whitening: Tensor) -> Tensor:
        model = predict(weights, problem.model.features, blend)

        def lowest_eigenvalue(matrix: Tensor) -> Tensor:
            return torch.linalg.eigvalsh(whitening @ matrix @ whitening.mT)[..., 0] / model.pressure

        outer = model.gradient[..., :, None] * model.gradient[..., None, :]
        acoustic = outer / (spec.cs2_limit * _enthalpy(model, blend).abs()[..., None, None])
        shortfalls = [
            spec.hessian_margin - lowest_eigenvalue(model.hessian),
            spec.sound_margin - lowest_eigenvalue(model.hessian - acoustic),
        ]
        hinge = torch.nn.functional.softplus(torch.stack(shortfalls, dim=-1) / spec.softness)
        return hinge / spec.tolerance

    points = problem.sample(spec.patches)
    if more_points is not None:
        points = np.vstack([points, more_points[~problem.model.window.is_gas(more_points)]])
    free_pressure, free_hessian = _free_gas(points)
    whitening = np.linalg.inv(np.linalg.cholesky(free_hessian / free_pressure[:, None, None]))
    data = [problem.blend_at(points), torch.tensor(whitening)]
    return Term("stability", residuals, data, negligible=spec.negligible)


def is_slow_enough(stability_term: Term, weights: Weights, spec: Stability) -> bool:
    """Return whether all the points of a `stability` term are stable, with cs2 under its limit."""
    at_the_limit = spec.sound_margin / spec.softness / spec.tolerance
    return bool(stability_term.evaluate(weights)[:, SOUND].max() < at_the_limit)


def smoothness(problem: Problem, spec: Smoothness) -> Term:
    def residuals(weights: Weights, triple: Blend) -> Tensor:
        model = predict(weights, problem.model.features, triple)
        cs2 = sound_squared(model, triple)
        log_determinant = torch.linalg.slogdet(model.hessian)[1] - 4 * model.pressure.log()
        watched = [cs2 / spec.cs2_tolerance, log_determinant / spec.determinant_tolerance]
        colder, centre, hotter = torch.stack(watched, dim=-1).unbind(dim=-2)
        bend = (colder - 2 * centre + hotter) / spec.step**2
        return (bend / spec.outlier).asinh() * spec.outlier

    centres = problem.sample(spec.patches)
    points = centres.repeat(3, axis=0)
    points[:, 0] *= np.tile(np.exp([-spec.step, 0, spec.step]), len(centres))
    return Term("smoothness", residuals, [problem.blend_at(points).in_groups(3)])


def mixing(problem: Problem, spec: Mixing) -> Term:
    def residuals(weights: Weights, blend: Blend) -> Tensor:
        gradient = predict(weights, problem.model.features, blend).gradient
        return (-gradient[..., 3:] / gradient[..., 1:2]).relu() / spec.tolerance

    points = problem.sample(spec.patches)
    points[:, 2] = np.resize(spec.mu_q_over_mu_b, len(points)) * points[:, 1]
    points[:, 3] = (points[:, 1] - points[:, 2]) / 3
    return Term("flavour mixing", residuals, [problem.blend_at(points[points[:, 1] > 0])])


def sound_squared(model: Prediction, blend: Blend) -> Tensor:
    """Return cs2 = g H^-1 g / (e + p), from the gradient g and the Hessian H of the pressure."""
    response = (torch.linalg.inv(model.hessian) * model.gradient[..., None, :]).sum(dim=-1)
    return (response * model.gradient).sum(dim=-1) / _enthalpy(model, blend)


def _enthalpy(model: Prediction, blend: Blend) -> Tensor:
    """Return (e + p)/T^4."""
    return (model.gradient * blend.points).sum(dim=-1) / blend.points[..., 0]


def _free_gas(points: Array) -> tuple[Array, Array]:
    """Return p/T^4 and the Hessian over T^2 of massless quarks and gluons."""
    quark_mu = points[:, 1:] @ QUARK_MU.T / points[:, :1]
    constant = flavour_weights(PRESSURE) @ STEFAN_BOLTZMANN
    squares = (quark_mu**2).sum(axis=1)
    pressure = constant + squares / 2 + (quark_mu**4).sum(axis=1) / (4 * np.pi**2)
    quark_chi = 1 + 3 * quark_mu**2 / np.pi**2
    hessian = np.empty((len(points), 4, 4))
    hessian[:, 0, 0] = 12 * constant + squares
    hessian[:, 0, 1:] = hessian[:, 1:, 0] = 2 * quark_mu @ QUARK_MU
    hessian[:, 1:, 1:] = QUARK_MU.T * quark_chi[:, None] @ QUARK_MU
    return pressure, hessian
