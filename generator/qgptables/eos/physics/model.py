"""What every equation of state provides, on arrays of points."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.fours import flat_copy
from qgptables.core.pickling import LightPickle
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.spec import Bounds
from qgptables.eos.physics.state import WIDTH, State
from qgptables.eos.physics.trust import Flag, Rule, Trust, flags_at
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.hadrons.series import NO_SECTORS, Sectors

HINT_SIZE = 5


@dataclass(frozen=True, kw_only=True)
class Model(LightPickle, ABC):
    """Points are arrays (..., 4) of T, mu_B, mu_Q and mu_S, in GeV."""

    domain: Domain
    trust: Trust

    def __call__(self, points: Array) -> State:
        """Return the state at points of the domain."""
        outside = ~self.domain.contains(points)
        if outside.any():
            raise OutOfRangeError(
                f"(T, mu_B, mu_Q, mu_S) = {points[outside][0].tolist()} GeV is outside the "
                f"model's domain: {self.domain.description}."
            )
        return self.unchecked(points)

    def unchecked(self, points: Array) -> State:
        """Return the state, even where a stencil steps just over the edge of the domain."""
        rows = self.rows_at(flat_copy(points))
        return State(rows.reshape(*points.shape[:-1], WIDTH))

    @abstractmethod
    def rows_at(self, points: Array, hints: Array | None = None) -> Array:
        """Return the rows of the unchecked states at contiguous points (n, 4)."""

    def rows_near(self, points: Array, hints: Array) -> Array:
        """Return those of states at or near the points, for a search with further steps to take.

        `hints` is (n, `HINT_SIZE`), and zero at first. It is updated to bring the next ones nearer.
        """
        return self.rows_at(points)

    @abstractmethod
    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        """Return the unchecked state, and each species' mass in GeV: 0 where the gas is alone."""

    @property
    @abstractmethod
    def gas(self) -> HadronGas | None:
        """The hadron gas that the model becomes in the cold. The paper's model has none."""

    @abstractmethod
    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the hadron gas alone applies."""

    @property
    @abstractmethod
    def window(self) -> Bounds:
        """Where its quasi-partons take over from the gas, which defines the shifted temperature."""

    @abstractmethod
    def widened(self, reach: float) -> Self:
        """Return the model on a domain this many times as wide, where it need not be physical."""

    @property
    def switch_gev_fm3(self) -> float | None:
        """The energy density up to which it is exactly an afterburner's gas, if it is matched."""
        return None

    def status(self, points: Array, is_physical: NDArray[np.bool_]) -> NDArray[np.int8]:
        """Return how far the thermodynamics at these points can be trusted, as a `Status`."""
        return self.flags(points, is_physical, ["status"])["status"]

    def flags(
        self, points: Array, is_physical: NDArray[np.bool_], names: Iterable[Flag]
    ) -> dict[str, NDArray[np.int8]]:
        """Return each of these flags at the points."""
        flat = flat_copy(points)
        return {
            name: flags_at(self.rules[name], flat, is_physical.flatten()).reshape(is_physical.shape)
            for name in names
        }

    @cached_property
    def limits(self) -> Array:
        return self.domain.limits

    @cached_property
    def sectors(self) -> Sectors:
        return self.gas.sectors if self.gas else NO_SECTORS

    @cached_property
    def rules(self) -> dict[Flag, Rule]:
        return {
            name: Rule(
                np.column_stack(region),
                window=self.window,
                gas=self.sectors,
                **dict(self.trust.gas),
            )
            for name, region in self.trust.tested.items()
        }
