"""Levenberg-Marquardt for networks that are judged point by point.

The networks have about two thousand weights, so Gauss-Newton steps are affordable. They reach the 0.01%
accuracy that the members' spread needs, which first-order methods do not.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy.linalg import cho_factor, cho_solve
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.training.network import Weights

_BATCH = 512
_FIRST_DAMPING = 1e4
_RETRIES = 12


@dataclass(frozen=True)
class Term:
    """`residuals(weights, *data)` gives (..., k) for data (..., ), and must work on a single row too."""

    name: str
    residuals: Callable[..., Tensor]
    data: Sequence[Tensor]
    negligible: float = 0.0  # smaller residuals are met constraints, and get no Jacobian

    def evaluate(self, weights: Weights) -> Tensor:
        return torch.cat([self.residuals(weights, *batch) for batch in self._batches()])

    def active(self, residuals: Tensor) -> "Term":
        """Return the term without the rows that are negligible."""
        keep = residuals.abs().amax(dim=1) >= min(self.negligible, float(residuals.abs().max()))
        return replace(self, data=[column[keep] for column in self.data])

    def jacobian(self, weights: Weights) -> Iterator[Array]:
        per_row = torch.func.vmap(
            torch.func.jacrev(self.residuals), in_dims=(None, *[0] * len(self.data))
        )
        for batch in self._batches():
            blocks = per_row(weights, *batch)
            yield torch.cat(
                [blocks[name].flatten(0, 1).flatten(1) for name in weights], dim=1
            ).numpy()

    def _batches(self) -> Iterator[tuple[Tensor, ...]]:
        return zip(*(column.split(_BATCH) for column in self.data), strict=True)


def minimise(
    weights: Weights,
    terms: Sequence[Term],
    *,
    steps: int,
    decay: float,
    on_step: Callable[[], None],
) -> dict[str, Tensor]:
    """Minimise the sum of the squared residuals, plus `decay` times that of the weights."""

    def unflatten(vector: Array) -> dict[str, Tensor]:
        parts = torch.from_numpy(vector).split([w.numel() for w in weights.values()])
        return {
            name: part.reshape(w.shape)
            for (name, w), part in zip(weights.items(), parts, strict=True)
        }

    def assess(vector: Array) -> tuple[float, list[Tensor]]:
        residuals = [term.evaluate(unflatten(vector)) for term in terms]
        return sum(float(r.square().sum()) for r in residuals) + decay * float(
            vector @ vector
        ), residuals

    vector = torch.cat([w.flatten() for w in weights.values()]).numpy()
    loss, residuals = assess(vector)
    damping = _FIRST_DAMPING
    for _step in range(steps):
        active = [term.active(residual) for term, residual in zip(terms, residuals, strict=True)]
        jacobian = np.concatenate(
            [block for term in active for block in term.jacobian(unflatten(vector))]
        )
        curvature = jacobian.T @ jacobian
        here = _flat(active, unflatten(vector))
        for _ in range(_RETRIES):
            factor = cho_factor(
                curvature + (decay + damping) * np.eye(len(vector)), overwrite_a=True
            )
            move = -cho_solve(factor, here @ jacobian + decay * vector)
            # Geodesic acceleration: bend the step along the narrow valley that the tight terms cut.
            bend = _flat(active, unflatten(vector + move)) - here - jacobian @ move
            trial = (
                vector
                + move
                - cho_solve(factor, np.nan_to_num(bend) @ jacobian, check_finite=False)
            )
            trial_loss, trial_residuals = assess(trial)
            if trial_loss < loss:
                vector, loss, residuals, damping = trial, trial_loss, trial_residuals, damping / 2
                break
            damping *= 4
        on_step()
    return unflatten(vector)


def _flat(terms: Sequence[Term], weights: Weights) -> Array:
    return torch.cat([term.evaluate(weights).flatten() for term in terms]).numpy()
