"""The terms that give a member the shape of the central model, where its own targets are loose."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.loss.cumulants import SECOND_DIFFERENCE, THREE_OFFSETS
from qgptables.eos.training.loss.penalties import sound_squared
from qgptables.eos.training.loss.points import Blend, Problem, predict
from qgptables.eos.training.loss.spec import KurtosisShape, SoundShape
from qgptables.eos.training.network import Weights
from qgptables.lattice.hadrons.gas import HadronGas

_FOUR_OFFSETS = np.array([-1.5, -0.5, 0.5, 1.5])
_THIRD_DIFFERENCE = np.array([-1.0, 3.0, -3.0, 1.0])


class Central(NamedTuple):
    """The central model. Its gas need not be the member's."""

    weights: Weights
    gas: HadronGas


def sound_shape(problem: Problem, central: Central, spec: SoundShape) -> Term:
    to_derivative = torch.tensor(_THIRD_DIFFERENCE / spec.step**3)

    def third_derivative(weights: Weights, row: Blend) -> Tensor:
        model = predict(weights, problem.model.features, row)
        return sound_squared(model, row) @ to_derivative

    rows = problem.sample(spec.patches)[:, None].repeat(len(_FOUR_OFFSETS), axis=1)
    rows[..., 0] *= np.exp(spec.step * _FOUR_OFFSETS)
    return _like_central("shape of cs2", third_derivative, rows, problem, central, spec.tolerance)


def kurtosis_shape(problem: Problem, central: Central, spec: KurtosisShape) -> Term:
    to_chi4 = torch.tensor(SECOND_DIFFERENCE / spec.step**2)

    def kurtosis(weights: Weights, row: Blend) -> Tensor:
        chi2 = predict(weights, problem.model.features, row).hessian[..., 1, 1]
        return chi2 @ to_chi4 / chi2.mean(dim=-1)

    rows = problem.sample(spec.patches)[:, None].repeat(len(THREE_OFFSETS), axis=1)
    rows[..., 1] += spec.step * THREE_OFFSETS * rows[..., 0]
    return _like_central("shape of chi4/chi2", kurtosis, rows, problem, central, spec.tolerance)


def _like_central(
    name: str,
    measure: Callable[[Weights, Blend], Tensor],
    rows: Array,
    problem: Problem,
    central: Central,
    tolerance: float,
) -> Term:
    """Return the term that compares a `measure` of each row of points (rows, k, 4)."""

    def blend_with(gas: HadronGas) -> Blend:
        return replace(problem, gas=gas).blend_at(rows.reshape(-1, 4)).in_groups(rows.shape[1])

    def residuals(weights: Weights, row: Blend, target: Tensor) -> Tensor:
        return ((measure(weights, row) - target) / tolerance)[..., None]

    target = measure(central.weights, blend_with(central.gas))
    return Term(name, residuals, [blend_with(problem.gas), target])
