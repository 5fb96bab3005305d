"""The likelihood of measured R_AA, given the emulators' predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.linalg import block_diag
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.heavy_quark.collisions import SYSTEMS, impact_average
from qgptables.heavy_quark.dipoles import OBSERVABLES
from qgptables.heavy_quark.emulator import Cnn
from qgptables.heavy_quark.measurements import DataSet
from qgptables.heavy_quark.suppression import UPSILONS, VARIANTS


@dataclass(frozen=True)
class Emulator:
    """All that the likelihood needs of one system."""

    cnn: Cnn
    residuals: Array  # (samples, outputs) of the CNN, on potentials that it was not trained on
    shadowing: Array  # (OBSERVABLES,)


class Likelihood:
    """With `paper`, Eq. (16): independent errors on the paper's variant of the model. Else the full treatment:

    - global and shadowing errors scale with the prediction, and are correlated;
    - the emulator's covariance is added;
    - pT data of events that are also counted by centrality give only their shape.
    """

    def __init__(
        self, sets: Sequence[DataSet], emulators: Mapping[str, Emulator], *, paper: bool
    ) -> None:
        self.sets = sorted(sets, key=lambda data: list(SYSTEMS).index(data.system))
        self._cnns = {data.system: emulators[data.system].cnn for data in self.sets}
        self._set_of = np.repeat(np.arange(len(self.sets)), [len(data.raa) for data in self.sets])
        operators = [_operator(data, "paper" if paper else "full") for data in self.sets]
        self._operators = {
            system: _tensor(
                np.vstack(
                    [
                        w
                        for w, data in zip(operators, self.sets, strict=True)
                        if data.system == system
                    ]
                ).T
            )
            for system in self._cnns
        }
        self.observed = _tensor(np.concatenate([data.raa for data in self.sets]))
        self._errors = np.concatenate([data.error for data in self.sets])
        misses = [
            emulators[data.system].residuals @ w.T
            for w, data in zip(operators, self.sets, strict=True)
        ]
        covariance = np.diag(self._errors**2) + (not paper) * block_diag(
            *(m.T @ m / len(m) for m in misses)
        )
        self._whitening = _tensor(np.linalg.inv(np.linalg.cholesky(covariance)).T)

        counted = {(data.system, data.state) for data in self.sets if data.axis != "pt"}
        free = np.array(
            [
                not paper and data.axis == "pt" and (data.system, data.state) in counted
                for data in self.sets
            ]
        )
        membership = np.eye(len(self.sets))[self._set_of]
        self._shape_only = _tensor(membership[:, free])
        shadowing = np.concatenate(
            [_shadowing_error(data, emulators[data.system].shadowing) for data in self.sets]
        )
        # Shadowing at the LHC and antishadowing at RHIC probe different x, so their errors are separate.
        at_rhic = np.array([data.system == "auau_200" for data in self.sets])[self._set_of]
        scales = np.vstack(
            [
                (membership * [data.global_error for data in self.sets]).T,
                shadowing * at_rhic,
                shadowing * ~at_rhic,
            ]
        )
        scales *= ~free[self._set_of] * (not paper)
        self._scales = _tensor(
            scales[scales.any(axis=1)]
        )  # (nuisances, points): relative one-sigma shifts

    def predict(self, x: Tensor) -> Tensor:
        """Return the bins (..., points) at scaled parameters (..., 6)."""
        return self.binned({system: cnn(x) for system, cnn in self._cnns.items()})

    def binned(self, outputs: Mapping[str, Tensor]) -> Tensor:
        return 1 + torch.cat(
            [(outputs[system] - 1) @ operator for system, operator in self._operators.items()],
            dim=-1,
        )

    def __call__(self, x: Tensor, observed: Tensor | None = None) -> Tensor:
        """Return the log-likelihood, up to a constant."""
        chi2, log_determinant = _marginalised(*self._whitened(self.predict(x), observed))
        return -(chi2 + log_determinant) / 2

    def chi2(self, predicted: Tensor) -> tuple[float, list[float]]:
        """Return chi-squared of all points together, and of each set on its own."""
        residuals, shifts = self._whitened(predicted, None)
        masks = [torch.tensor(self._set_of == index) for index in range(len(self.sets))]
        return float(_marginalised(residuals, shifts)[0]), [
            float(_marginalised(residuals * m, shifts * m)[0]) for m in masks
        ]

    def mock(self, predicted: Tensor, rng: np.random.Generator) -> Tensor:
        """Return data that scatter about these predictions (n, points) as the real data's errors say."""
        shifts = _tensor(rng.standard_normal((len(predicted), len(self._scales)))) @ self._scales
        return predicted * (1 + shifts) + _tensor(rng.normal(0, self._errors, predicted.shape))

    def _whitened(self, predicted: Tensor, observed: Tensor | None) -> tuple[Tensor, Tensor]:
        data, model = (
            (self.observed if observed is None else observed) @ self._whitening,
            predicted @ self._whitening,
        )
        # Under a prior with no scale, marginalising a set's normalisation is the same as fitting it.
        norms = ((data * model) @ self._shape_only) / ((model * model) @ self._shape_only)
        residuals = data - model * (1 + (norms - 1) @ self._shape_only.T)
        return residuals, (predicted[..., None, :] * self._scales) @ self._whitening


def _marginalised(residuals: Tensor, shifts: Tensor) -> tuple[Tensor, Tensor]:
    """Return chi-squared and ln det for the covariance 1 + shifts^T shifts, by Woodbury's identity."""
    root = torch.linalg.cholesky(
        torch.eye(shifts.shape[-2], dtype=shifts.dtype) + shifts @ shifts.mT
    )
    absorbed = torch.linalg.solve_triangular(root, shifts @ residuals[..., None], upper=False)
    chi2 = residuals.square().sum(dim=-1) - absorbed.square().sum(dim=(-2, -1))
    return chi2, 2 * root.diagonal(dim1=-2, dim2=-1).log().sum(dim=-1)


def _operator(data: DataSet, variant: str) -> Array:
    rows = np.zeros((len(data.raa), len(VARIANTS), len(UPSILONS), OBSERVABLES))
    rows[:, VARIANTS.index(variant), UPSILONS.index(data.state)] = data.operator()
    return rows.reshape(len(rows), -1)


def _shadowing_error(data: DataSet, factors: Array) -> Array:
    """The relative error per bin. It falls off toward peripheral collisions as the effect itself does."""
    system, effect = SYSTEMS[data.system], data.operator() @ (factors - 1)
    average = impact_average(*system.centrality_bin(0, 100))
    return (
        system.shadowing_error
        * np.abs(effect / (average @ (factors[: len(average)] - 1)))
        / (1 + effect)
    )


def _tensor(array: Array) -> Tensor:
    return torch.tensor(array, dtype=torch.float32)
