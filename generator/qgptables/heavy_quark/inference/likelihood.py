"""The likelihood of measured R_AA, given the emulators' predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.cold_matter import Combination, Ingredients, shadowing_error
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem, by_falling_energy
from qgptables.heavy_quark.forward.observables import UPSILONS, VARIANTS, ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.suppression import ForwardModel
from qgptables.heavy_quark.inference.emulator import Emulator
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.heavy_quark.inference.posterior import global_name, shadowing_name
from qgptables.heavy_quark.inference.space import Point
from qgptables.heavy_quark.inference.spec import Assumptions
from qgptables.heavy_quark.inference.training import on_torch, tensor


@dataclass(frozen=True, kw_only=True)
class SystemModel:
    """All that predicts the R_AA of one system."""

    system: MeasuredSystem
    nodes: Nodes
    forward: ForwardModel
    emulator: Emulator


class _Whitened(NamedTuple):
    """In units in which the errors that do not scale with the prediction are independent, and 1."""

    residuals: Tensor  # (..., point)
    shifts: Tensor  # (..., nuisance, point): what one sigma of each nuisance parameter does


class Likelihood:
    """A Gaussian, in which the nuisance parameters of the correlated errors are marginalised.

    If they are log-normal, that is done in Laplace's approximation, about their best values.
    The points are those of `sets`, one set after the other.
    """

    def __init__(
        self, sets: Sequence[DataSet], models: Mapping[str, SystemModel], assumptions: Assumptions
    ) -> None:
        measured = by_falling_energy({data.system: models[data.system].system for data in sets})
        self.models = {name: models[name] for name in measured}
        self.sets = [data for name in measured for data in sets if data.system == name]
        self.observed = tensor(np.concatenate([data.raa for data in self.sets]))
        self.errors = np.concatenate([data.error for data in self.sets])
        self._membership = block_diag(*(np.ones((len(data.raa), 1)) for data in self.sets))

        self._cnns = {name: on_torch(model.emulator.cnn) for name, model in self.models.items()}
        self._combinations = {
            name: Combination.of(
                model.system,
                model.nodes,
                model.forward,
                assumptions.variant,
                assumptions.absorbs_below_gev,
            ).converted(tensor, torch.exp)
            for name, model in self.models.items()
        }
        binning = {name: self._binning_of(name) for name in measured}
        self._binning = {name: tensor(np.vstack(parts).T) for name, parts in binning.items()}

        covariance = np.diag(self.errors**2)
        if assumptions.emulator_error:
            covariance += self._emulator_covariance(binning, assumptions.variant)
        self._whitening = tensor(np.linalg.inv(np.linalg.cholesky(covariance)).T)

        is_shape_only = self._counted_twice() & assumptions.pt_shape_only
        self._shape_only = tensor(self._membership[:, is_shape_only])  # (point, such set)
        has_normalisation = self._membership @ ~is_shape_only
        shadowing = self._shadowing_shifts()
        self.shadowing_shifts = {name: tensor(shift) for name, shift in shadowing.items()}
        scaling = self._global_shifts() | shadowing
        common = block_diag(*map(_common_shifts, self.sets, is_shape_only))
        shifts = {name: shift * has_normalisation for name, shift in scaling.items()}
        shifts |= {f"common error {index + 1}": shift for index, shift in enumerate(common)}
        self._names = [
            name for name in shifts if assumptions.correlated_errors and shifts[name].any()
        ]
        self._shifts = tensor(
            np.reshape([shifts[name] for name in self._names], (-1, len(self.errors)))
        )
        self._is_log_normal = assumptions.log_normal and bool(self._names)

    def __call__(self, point: Point, observed: Tensor | None = None) -> Tensor:
        """Return the log-likelihood, up to a constant."""
        return self.of_prediction(self.predict(point), observed)

    def of_prediction(self, predicted: Tensor, observed: Tensor | None = None) -> Tensor:
        data = self.observed if observed is None else observed
        chi2, log_determinant = _marginalised(self._whitened(predicted, data))
        return -(chi2 + log_determinant) / 2

    def predict(self, point: Point) -> Tensor:
        """Return the emulators' R_AA, (..., point)."""
        parts = {
            name: self.models[name].emulator.layout.unflatten(cnn(point.scaled))
            for name, cnn in self._cnns.items()
        }
        return self._binned(parts, point.ingredients)

    def predict_exactly(self, potential: Potential, ingredients: Ingredients) -> Tensor:
        """Return R_AA at each point from the Schroedinger equation, with no emulator."""
        parts = {name: model.forward.raa(potential) for name, model in self.models.items()}
        return self.bin(parts, ingredients)

    def bin(self, parts: Mapping[str, ByNode], ingredients: Ingredients) -> Tensor:
        """Take each system's R_AA from (..., part, state, node) to (..., point)."""
        return self._binned({name: parts[name].map(tensor) for name in self.models}, ingredients)

    def draw_shifts(self, predicted: Tensor, rng: np.random.Generator) -> dict[str, Array]:
        """Return, by name, one draw of each nuisance parameter for each prediction, in sigma."""
        if not self._is_log_normal:
            return {}
        whitened = self._whitened(predicted, self.observed)
        root = _precision_root(whitened.shifts)
        noise = tensor(rng.standard_normal((*root.shape[:-1], 1)))
        scatter = torch.linalg.solve_triangular(root.mT, noise, upper=True)[..., 0]
        draws = (_best_shifts(whitened) + scatter).double().numpy()
        return dict(zip(self._names, np.moveaxis(draws, -1, 0), strict=True))

    def chi2(self, predicted: Tensor) -> tuple[float, list[float]]:
        """Return chi-squared of all points together, and of each set on its own."""
        residuals, shifts = self._whitened(predicted, self.observed)

        def of_points(mask: Tensor | float) -> float:
            chi2, _ = _marginalised(_Whitened(residuals * mask, shifts * mask))
            return float(chi2)

        return of_points(1.0), [of_points(tensor(mask)) for mask in self._membership.T]

    def mock(self, predicted: Tensor, rng: np.random.Generator) -> Tensor:
        """Return data that scatter about these predictions (n, point) as the real errors say."""
        nuisances = tensor(rng.standard_normal((len(predicted), len(self._shifts))))
        noise = tensor(rng.normal(0, self.errors, predicted.shape))
        change = nuisances @ self._shifts
        return predicted * (change.exp() if self._is_log_normal else 1 + change) + noise

    def _binned(self, parts: Mapping[str, ByNode], ingredients: Ingredients) -> Tensor:
        binned = []
        for name, binning in self._binning.items():
            raa: Any = self._combinations[name](parts[name], ingredients)
            binned.append((torch.cat([raa.impact, raa.pt], dim=-1).flatten(-2) - 1) @ binning)
        return 1 + torch.cat(binned, dim=-1)

    def _whitened(self, predicted: Tensor, observed: Tensor) -> _Whitened:
        if not self._is_log_normal:
            return self._linearised(predicted, observed)
        with torch.no_grad():  # at their best values, the nuisances' own slopes do not matter
            sigmas = _best_shifts(self._linearised(predicted, observed))
        residuals, shifts = self._linearised(predicted * (sigmas @ self._shifts).exp(), observed)
        return _Whitened(residuals + (sigmas[..., None, :] @ shifts)[..., 0, :], shifts)

    def _linearised(self, predicted: Tensor, observed: Tensor) -> _Whitened:
        data = observed @ self._whitening
        model = predicted @ self._whitening
        # Under a prior with no scale, marginalising a normalisation is the same as fitting it.
        norms = ((data * model) @ self._shape_only) / ((model * model) @ self._shape_only)
        residuals = data - model * (1 + (norms - 1) @ self._shape_only.T)
        return _Whitened(residuals, (predicted[..., None, :] * self._shifts) @ self._whitening)

    def _binning_of(self, name: str) -> list[Array]:
        """Return the matrix (point, state and node) of each set of one system."""
        return [_binning(data, self.models[name]) for data in self.sets if data.system == name]

    def _emulator_covariance(self, binning: Mapping[str, list[Array]], variant: Variant) -> Array:
        """Return the covariance of the emulators' errors within each set."""
        misses = []
        for name, matrices in binning.items():
            emulator = self.models[name].emulator
            size = matrices[0].shape[1]
            by_part = emulator.residuals.astype(float).reshape(len(emulator.residuals), -1, size)
            misses += [by_part[:, VARIANTS.index(variant)] @ matrix.T for matrix in matrices]
        return block_diag(*(miss.T @ miss / len(miss) for miss in misses))

    def _counted_twice(self) -> np.ndarray:
        """Return for each set whether it is against pT, of events that another set also counts."""
        counted = {(data.system, data.state) for data in self.sets if data.axis != "pt"}
        return np.array(
            [data.axis == "pt" and (data.system, data.state) in counted for data in self.sets]
        )

    def _global_shifts(self) -> dict[str, Array]:
        """Return the relative change of each point by one sigma of each set's global error."""
        return {
            global_name(index, data): self._membership[:, index] * data.global_error
            for index, data in enumerate(self.sets)
        }

    def _shadowing_shifts(self) -> dict[str, Array]:
        """Return the same for each group's shadowing error."""
        errors = np.concatenate(
            [_shadowing_error(data, self.models[data.system]) for data in self.sets]
        )
        groups = [self.models[data.system].system.shadowing_error.group for data in self.sets]
        return {
            shadowing_name(group): errors * (self._membership @ np.isin(groups, group))
            for group in dict.fromkeys(reversed(groups))
        }


def _precision_root(shifts: Tensor) -> Tensor:
    identity = torch.eye(shifts.shape[-2], dtype=shifts.dtype)
    return torch.linalg.cholesky(identity + shifts @ shifts.mT)


def _best_shifts(whitened: _Whitened) -> Tensor:
    residuals, shifts = whitened
    return torch.cholesky_solve(shifts @ residuals[..., None], _precision_root(shifts))[..., 0]


def _marginalised(whitened: _Whitened) -> tuple[Tensor, Tensor]:
    """Return chi-squared and ln det of the covariance 1 + shifts^T shifts, by Woodbury."""
    residuals, shifts = whitened
    root = _precision_root(shifts)
    absorbed = torch.linalg.solve_triangular(root, shifts @ residuals[..., None], upper=False)
    chi2 = residuals.square().sum(dim=-1) - absorbed.square().sum(dim=(-2, -1))
    return chi2, 2 * root.diagonal(dim1=-2, dim2=-1).log().sum(dim=-1)


def _binning(data: DataSet, model: SystemModel) -> Array:
    """Return the matrix (point, state and node) that takes R_AA - 1 to that of the bins."""
    chosen = np.equal(UPSILONS, data.state)[:, None]
    weights = data.bins.weights(model.system, model.nodes)
    return model.emulator.layout.flatten(weights.map(lambda part: part[:, None, None] * chosen))


def _common_shifts(data: DataSet, is_shape_only: bool) -> Array:
    """Return (nuisance, point). Where the normalisation is free, only their tilt is left."""
    shifts = np.reshape(data.common_errors, (-1, len(data.raa)))
    if not (is_shape_only and shifts.size):
        return shifts
    weights = np.divide(data.raa, data.error) ** 2
    return shifts - np.average(shifts, axis=1, weights=weights, keepdims=True)


def _shadowing_error(data: DataSet, model: SystemModel) -> Array:
    """Return each bin's relative error. Like the effect, it fades in peripheral collisions."""
    effect = model.forward.dipoles.shadowing.map(lambda factors: factors - 1)
    weights = data.bins.weights(model.system, model.nodes)
    in_bins = weights.impact @ effect.impact + weights.pt @ effect.pt
    return shadowing_error(model.system, model.nodes, model.forward, in_bins)
