"""A trained equation of state, evaluated on arrays of points."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError
from qgptables.core.status import Status
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.evaluator.network import Network
from qgptables.eos.physics.evaluator.pressure import blend, quasi_partons
from qgptables.eos.physics.spec import MASS_NETWORKS, Features, Window
from qgptables.eos.physics.state import State
from qgptables.eos.physics.trust import Flag, Trust
from qgptables.lattice.hadrons.gas import HadronGas

_BATCH = 1920  # points at a time, so that the jets stay in the processor's cache


class GasBlend(NamedTuple):
    gas: HadronGas
    window: Window


@dataclass(frozen=True, kw_only=True)
class Model:
    networks: Mapping[str, Network]  # by species
    domain: Domain
    features: Features | None  # None for the paper's networks, from T and mu to masses in GeV
    blend: GasBlend | None  # None for quasi-partons at every T
    trust: Trust

    def __call__(self, points: Array) -> State:
        """Return the state at points (..., 4) of the domain: T, mu_B, mu_Q and mu_S, in GeV."""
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

    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        """Return the unchecked state, and each species' mass in GeV: 0 where the gas is alone."""
        flat = np.asarray(points, dtype=float).reshape(-1, 4)
        pressure = np.empty(len(flat))
        gradient = np.empty((len(flat), 4))
        hessian = np.empty((len(flat), 4, 4))
        masses_gev = np.empty((len(flat), len(MASS_NETWORKS)))
        for start in range(0, len(flat), _BATCH):
            batch = slice(start, start + _BATCH)
            jets, masses_gev[batch] = self._evaluate(flat[batch])
            pressure[batch], gradient[batch], hessian[batch] = jet.unpack(jets)
        shape = points.shape[:-1]
        state = State(
            points=points,
            pressure_over_t4=pressure.reshape(shape),
            gradient=gradient.reshape(*shape, 4),
            hessian=hessian.reshape(*shape, 4, 4),
        )
        return state, {
            name: masses_gev[:, i].reshape(shape) for i, name in enumerate(MASS_NETWORKS)
        }

    @property
    def mirrors_antimatter(self) -> bool:
        """Whether the pressure is exactly even in mu. That of the paper's networks is not."""
        return self.features is not None

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the hadron gas alone applies."""
        if self.blend is None:
            return np.zeros(points.shape[:-1], dtype=bool)
        return self.blend.window.is_gas(points)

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
        if self.blend is None:
            return np.zeros(len(points), dtype=bool)
        gas, window = self.blend
        found = in_range(window.shifted_temperature(points), (0, self.trust.gas.until_gev))
        if found.any():
            found[found] = self.trust.gas.holds(gas, points[found])
        return found

    def _evaluate(self, points: Array) -> tuple[Array, Array]:
        """Return the jet of the pressure, and the masses (n, 3) in GeV."""
        jets = np.zeros((jet.SIZE, len(points)))
        masses_gev = np.zeros((len(points), len(MASS_NETWORKS)))
        hot = np.flatnonzero(~self.is_gas(points))
        if len(hot):
            jets[:, hot], masses_gev[hot] = quasi_partons(self.networks, self.features, points[hot])
        if self.blend is None:
            return jets, masses_gev
        gas, window = self.blend
        cold = np.flatnonzero(self._needs_gas(self.blend, points))
        if len(cold):
            hadrons = jet.pack(*gas.derivatives(points[cold]))
            jets[:, cold] = blend(jets.take(cold, axis=1), hadrons, window, points[cold])
        return jets, masses_gev

    def _needs_gas(self, blend: GasBlend, points: Array) -> NDArray[np.bool_]:
        return blend.window.needs_gas(points)
