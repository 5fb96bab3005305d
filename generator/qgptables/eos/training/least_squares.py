"""Levenberg-Marquardt for networks that are judged point by point.

The networks have about two thousand weights, so Gauss-Newton steps are affordable. They reach the
0.01% accuracy that the members' spread needs, which first-order methods do not.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.linalg import cho_factor, cho_solve
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.training.network import Weights

_BATCH = 512  # rows at a time
_RETRIES = 12  # of a step that raises the loss
_DAMPING_FALL = 2  # after a step that lowers it
_DAMPING_RISE = 4


@dataclass(frozen=True)
class Term:
    """`residuals(weights, *data)` gives k residuals for each row, and takes a single row too."""

    name: str
    residuals: Callable[..., Tensor]
    data: Sequence[Any]  # tensors, or named tuples of them, all with the rows on their first axis
    negligible: float = 0.0  # smaller residuals are met constraints, and get no Jacobian

    def evaluate(self, weights: Weights) -> Tensor:
        """Return the residuals (rows, k)."""
        return torch.cat([self.residuals(weights, *batch) for batch in self._batches()])

    def active(self, residuals: Tensor) -> "Term":
        """Return the term without the rows that are negligible. One row always stays."""
        sizes = residuals.abs().amax(dim=1)
        return replace(self, data=self._rows(sizes >= min(self.negligible, float(sizes.max()))))

    def with_worst_of(self, other: "Term", weights: Weights, most: int, judged: slice) -> "Term":
        """Return this term with the rows of another whose `judged` residuals are the largest."""
        sizes = other.evaluate(weights)[:, judged].abs().amax(dim=1)
        worst = sizes.argsort(descending=True, stable=True)[:most]
        return replace(self, data=list(map(_joined, self.data, other._rows(worst))))

    def jacobian(self, weights: Weights) -> Iterator[Array]:
        """Yield the derivatives of the flattened residuals in the flattened weights, by batches."""
        in_dims = (None, *[0] * len(self.data))
        per_row = torch.func.vmap(torch.func.jacrev(self.residuals), in_dims)
        for batch in self._batches():
            blocks = per_row(weights, *batch)
            columns = [blocks[name].flatten(0, 1).flatten(1) for name in weights]
            yield torch.cat(columns, dim=1).numpy()

    def _batches(self) -> Iterator[list[Any]]:
        first = self.data[0]
        rows = len(first if isinstance(first, Tensor) else first[0])
        return (self._rows(slice(start, start + _BATCH)) for start in range(0, rows, _BATCH))

    def _rows(self, index: slice | Tensor) -> list[Any]:
        return [
            item[index] if isinstance(item, Tensor) else item._make(part[index] for part in item)
            for item in self.data
        ]


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, Tensor):
        return torch.cat([first, second])
    return first._make(map(_joined, first, second))


class _Guess(NamedTuple):
    vector: Array  # all the weights
    loss: float
    residuals: list[Tensor]  # of each term


def minimise(
    start: Weights,
    terms: Sequence[Term],
    *,
    steps: int,
    decay: float,
    damping: float,
    on_step: Callable[[], None],
    revise: Callable[[int, Weights], Sequence[Term] | None] = lambda *_: None,
) -> Weights:
    """Minimise the sum of the squared residuals, plus `decay` times that of the weights.

    Before each step, `revise` may give other terms to go on with. No terms end the search.
    """

    def weights_of(vector: Array) -> Weights:
        parts = torch.from_numpy(vector).split([weight.numel() for weight in start.values()])
        return {name: part.reshape_as(start[name]) for name, part in zip(start, parts, strict=True)}

    def assess(vector: Array) -> _Guess:
        residuals = [term.evaluate(weights_of(vector)) for term in terms]
        misfit = sum(float(each.square().sum()) for each in residuals)
        return _Guess(vector, misfit + decay * float(vector @ vector), residuals)

    best = assess(torch.cat([weight.flatten() for weight in start.values()]).numpy())
    for step in range(steps):
        weights = weights_of(best.vector)
        if (revised := revise(step, weights)) is not None:
            if not revised:
                break
            terms = revised
            best = assess(best.vector)
        active = [term.active(each) for term, each in zip(terms, best.residuals, strict=True)]
        here = _flat_residuals(active, weights)
        jacobian = _flat_jacobian(active, weights, shape=(len(here), len(best.vector)))
        slope = here @ jacobian + decay * best.vector
        curvature = jacobian.T @ jacobian
        for _ in range(_RETRIES):
            damped = curvature + (decay + damping) * np.eye(len(curvature))
            factor = cho_factor(damped, overwrite_a=True)
            move = -cho_solve(factor, slope)
            # A step so long that the model is no longer finite fails like any other.
            with suppress(torch.linalg.LinAlgError):  # type: ignore[attr-defined]
                # Geodesic acceleration: bend the step along the valley that the tight terms cut.
                there = _flat_residuals(active, weights_of(best.vector + move))
                bend = np.nan_to_num(there - here - jacobian @ move)
                correction = -cho_solve(factor, bend @ jacobian, check_finite=False)
                trial = assess(best.vector + move + correction)
                if trial.loss < best.loss:
                    best = trial
                    damping /= _DAMPING_FALL
                    break
            damping *= _DAMPING_RISE
        del jacobian  # it takes most of the memory, so it must go before the next is made
        on_step()
    return weights_of(best.vector)


def _flat_residuals(terms: Sequence[Term], weights: Weights) -> Array:
    return torch.cat([term.evaluate(weights).flatten() for term in terms]).numpy()


def _flat_jacobian(terms: Sequence[Term], weights: Weights, shape: tuple[int, int]) -> Array:
    """Fill it in place: joining the batches would hold it twice."""
    jacobian = np.empty(shape)
    start = 0
    for term in terms:
        for block in term.jacobian(weights):
            jacobian[start : start + len(block)] = block
            start += len(block)
    return jacobian
