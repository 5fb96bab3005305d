"""What every equation of state provides, on arrays of points."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.status import Status
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.eos.physics.state import State
from qgptables.eos.physics.trust import Flag, Trust
from qgptables.lattice.hadrons.gas import HadronGas


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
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
        return self.with_masses(points)[0]

    def near(self, points: Array, hints: Array | None) -> tuple[State, Array]:
        """Return states at or near points (n, 4), for a search that has further steps to take.

        The second result has a row for each. As `hints`, it brings the next states nearer.
        """
        return self.unchecked(points), np.empty((len(points), 0))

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

    @abstractmethod
    def shifted_temperature(self, points: Array) -> Array:
        """Return the T in GeV that, at zero density, is as far from the crossover as the point."""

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
        sound = points[is_physical]
        is_dilute_gas = self._is_dilute_gas(sound)
        flags: dict[str, NDArray[np.int8]] = {}
        for name in names:
            is_earned = is_dilute_gas | self.trust.tested[name].contains(sound)
            flags[name] = np.full(is_physical.shape, Status.UNPHYSICAL, np.int8)
            flags[name][is_physical] = np.where(is_earned, Status.CONSTRAINED, Status.EXTRAPOLATED)
        return flags

    def _is_dilute_gas(self, points: Array) -> NDArray[np.bool_]:
        if self.gas is None:
            return np.zeros(len(points), dtype=bool)
        found = in_range(self.shifted_temperature(points), (0, self.trust.gas.until_gev))
        if found.any():
            found[found] = self.trust.gas.holds(self.gas, points[found])
        return found
