"""A chosen model, with what its solvers work out when they are first used."""

import pickle
from functools import cached_property, lru_cache
from typing import Any

from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.model import Model
from qgptables.eos.product.choice import Chosen

_KEPT_COPIES = 4


class Prepared:
    """A pool sends it with every task, so it travels without what it has worked out."""

    def __init__(self, chosen: Chosen) -> None:
        self.chosen = chosen

    @cached_property
    def model(self) -> Model:
        return self.chosen.model

    @cached_property
    def solver(self) -> Solver:
        return Solver(self.model)

    @cached_property
    def continuation(self) -> Continuation:
        return Continuation(self.model)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._pickled,)

    @cached_property
    def _pickled(self) -> bytes:
        return pickle.dumps(self.chosen)


@lru_cache(_KEPT_COPIES)
def _unpickled(chosen: bytes) -> Prepared:
    """A worker's tasks share one copy, so that only the first waits for the inverse's tables."""
    return Prepared(pickle.loads(chosen))
