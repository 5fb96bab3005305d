"""The likelihood of measured R_AA, given the emulators' predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward import glauber
from qgptables.heavy_quark.forward.observables import UPSILONS, VARIANTS, ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.potential import Potential
from qgptables.heavy_quark.forward.suppression import ForwardModel
from qgptables.heavy_quark.forward.systems import MeasuredSystem, by_falling_energy
from qgptables.heavy_quark.inference.emulator import Emulator
from qgptables.heavy_quark.inference.measurements import DataSet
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

    The points are those of `sets`, one set after the other.
    """

    def __init__(
        self, sets: Sequence[DataSet], models: Mapping[str, SystemModel], assumptions: Assumptions
    ) -> None:
        measured = by_falling_energy({data.system: models[data.system].system for data in sets})
        self.models = {name: models[name] for name in measured}
        self.sets = [data for name in measured for data in sets if data.system == name]
        self.observed = tensor(np.concatenate([data.raa for data in self.sets]))
        self._errors = np.concatenate([data.error for data in self.sets])
        self._membership = block_diag(*(np.ones((len(data.raa), 1)) for data in self.sets))

        self._cnns = {name: on_torch(model.emulator.cnn) for name, model in self.models.items()}
        binning = {name: self._binning_of(name, assumptions.variant) for name in measured}
        self._binning = {name: tensor(np.vstack(parts).T) for name, parts in binning.items()}

        covariance = np.diag(self._errors**2)
        if assumptions.emulator_error:
            covariance += self._emulator_covariance(binning)
        self._whitening = tensor(np.linalg.inv(np.linalg.cholesky(covariance)).T)

        is_shape_only = self._counted_twice() & assumptions.pt_shape_only
        self._shape_only = tensor(self._membership[:, is_shape_only])  # (point, such set)
        has_normalisation = self._membership @ ~is_shape_only
        common = block_diag(*map(_common_shifts, self.sets, is_shape_only))
        shifts = np.vstack([self._relative_shifts() * has_normalisation, common])
        shifts *= assumptions.correlated_errors
        self._shifts = tensor(shifts[shifts.any(axis=1)])

    def __call__(self, scaled: Tensor, observed: Tensor | None = None) -> Tensor:
        """Return the log-likelihood, up to a constant, at scaled parameters (..., parameter)."""
        data = self.observed if observed is None else observed
        chi2, log_determinant = _marginalised(self._whitened(self.predict(scaled), data))
        return -(chi2 + log_determinant) / 2

    def predict(self, scaled: Tensor) -> Tensor:
        """Return the emulators' R_AA, (..., point)."""
        return self._binned({name: cnn(scaled) for name, cnn in self._cnns.items()})

    def predict_exactly(self, potential: Potential) -> Tensor:
        """Return R_AA at each point from the Schroedinger equation, with no emulator."""
        return self.bin({name: model.forward.raa(potential) for name, model in self.models.items()})

    def bin(self, raa: Mapping[str, ByNode]) -> Tensor:
        """Take each system's R_AA from (..., variant, state, node) to (..., point)."""
        layouts = {name: model.emulator.layout for name, model in self.models.items()}
        return self._binned({name: tensor(layouts[name].flatten(raa[name])) for name in layouts})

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
        noise = tensor(rng.normal(0, self._errors, predicted.shape))
        return predicted * (1 + nuisances @ self._shifts) + noise

    def _binned(self, outputs: Mapping[str, Tensor]) -> Tensor:
        parts = [(outputs[name] - 1) @ binning for name, binning in self._binning.items()]
        return 1 + torch.cat(parts, dim=-1)

    def _whitened(self, predicted: Tensor, observed: Tensor) -> _Whitened:
        data = observed @ self._whitening
        model = predicted @ self._whitening
        # Under a prior with no scale, marginalising a normalisation is the same as fitting it.
        norms = ((data * model) @ self._shape_only) / ((model * model) @ self._shape_only)
        residuals = data - model * (1 + (norms - 1) @ self._shape_only.T)
        return _Whitened(residuals, (predicted[..., None, :] * self._shifts) @ self._whitening)

    def _binning_of(self, name: str, variant: Variant) -> list[Array]:
        """Return the matrix (point, output) of each set of one system."""
        model = self.models[name]
        return [_binning(data, model, variant) for data in self.sets if data.system == name]

    def _emulator_covariance(self, binning: Mapping[str, list[Array]]) -> Array:
        """Return the covariance of the emulators' errors within each set."""
        misses = [
            self.models[name].emulator.residuals.astype(float) @ matrix.T
            for name, matrices in binning.items()
            for matrix in matrices
        ]
        return block_diag(*(miss.T @ miss / len(miss) for miss in misses))

    def _counted_twice(self) -> np.ndarray:
        """Return for each set whether it is against pT, of events that another set also counts."""
        counted = {(data.system, data.state) for data in self.sets if data.axis != "pt"}
        return np.array(
            [data.axis == "pt" and (data.system, data.state) in counted for data in self.sets]
        )

    def _relative_shifts(self) -> Array:
        """Return (nuisance, point): each set's global error, then each group's shadowing error."""
        global_errors = (self._membership * [data.global_error for data in self.sets]).T
        shadowing = np.concatenate(
            [_shadowing_error(data, self.models[data.system]) for data in self.sets]
        )
        groups = [self.models[data.system].system.shadowing_error.group for data in self.sets]
        by_rising_energy = dict.fromkeys(reversed(groups))
        in_group = [self._membership @ np.isin(groups, group) for group in by_rising_energy]
        return np.vstack([global_errors, shadowing * np.array(in_group)])


def _marginalised(whitened: _Whitened) -> tuple[Tensor, Tensor]:
    """Return chi-squared and ln det of the covariance 1 + shifts^T shifts, by Woodbury."""
    residuals, shifts = whitened
    identity = torch.eye(shifts.shape[-2], dtype=shifts.dtype)
    root = torch.linalg.cholesky(identity + shifts @ shifts.mT)
    absorbed = torch.linalg.solve_triangular(root, shifts @ residuals[..., None], upper=False)
    chi2 = residuals.square().sum(dim=-1) - absorbed.square().sum(dim=(-2, -1))
    return chi2, 2 * root.diagonal(dim1=-2, dim2=-1).log().sum(dim=-1)


def _binning(data: DataSet, model: SystemModel, variant: Variant) -> Array:
    """Return the matrix (point, output) that takes the emulator's R_AA - 1 to that of the bins."""
    chosen = np.zeros((len(VARIANTS), len(UPSILONS), 1))
    chosen[VARIANTS.index(variant), UPSILONS.index(data.state)] = 1
    weights = data.weights(model.system, model.nodes)
    return model.emulator.layout.flatten(weights.map(lambda part: part[:, None, None] * chosen))


def _common_shifts(data: DataSet, is_shape_only: bool) -> Array:
    """Return (nuisance, point). Where the normalisation is free, only their tilt is left."""
    shifts = np.reshape(data.common_errors or (), (-1, len(data.raa)))
    if not (is_shape_only and shifts.size):
        return shifts
    weights = np.divide(data.raa, data.error) ** 2
    return shifts - np.average(shifts, axis=1, weights=weights, keepdims=True)


def _shadowing_error(data: DataSet, model: SystemModel) -> Array:
    """Return each bin's relative error. Like the effect, it fades in peripheral collisions."""
    effect = model.forward.dipoles.shadowing.map(lambda factors: factors - 1)
    weights = data.weights(model.system, model.nodes)
    in_bins = weights.impact @ effect.impact + weights.pt @ effect.pt
    all_events = glauber.centrality_bin(model.system, 0, 100)
    on_average = model.nodes.impact_average(all_events) @ effect.impact
    return model.system.shadowing_error.size * np.abs(in_bins / on_average) / (1 + in_bins)
