"""An equation of state from trained networks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.evaluator.network import Network
from qgptables.eos.physics.evaluator.pressure import blend, quasi_partons
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.spec import MASS_NETWORKS, Features, Window
from qgptables.eos.physics.state import State
from qgptables.lattice.hadrons.gas import HadronGas


class GasBlend(NamedTuple):
    gas: HadronGas
    window: Window


@dataclass(frozen=True, kw_only=True)
class TrainedModel(Model):
    networks: Mapping[str, Network]  # by species
    features: Features | None  # None for the paper's networks, from T and mu to masses in GeV
    blend: GasBlend | None  # None for quasi-partons at every T
    # Just below a ball the gas has next to no weight, but can diverge.
    omits_diverging_gas: bool = False

    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        flat = np.asarray(points, dtype=float).reshape(-1, 4)
        pressure = np.empty(len(flat))
        gradient = np.empty((len(flat), 4))
        hessian = np.empty((len(flat), 4, 4))
        masses_gev = np.empty((len(flat), len(MASS_NETWORKS)))
        for start in range(0, len(flat), jet.BATCH):
            batch = slice(start, start + jet.BATCH)
            jets, masses_gev[batch] = self._evaluate(flat[batch])
            pressure[batch], gradient[batch], hessian[batch] = jet.unpack(jets)
        shape = points.shape[:-1]
        state = State(flat, pressure, gradient, hessian).reshaped(shape)
        return state, {
            name: masses_gev[:, i].reshape(shape) for i, name in enumerate(MASS_NETWORKS)
        }

    @property
    def gas(self) -> HadronGas | None:
        return self.blend.gas if self.blend else None

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        if self.blend is None:
            return np.zeros(points.shape[:-1], dtype=bool)
        return self.blend.window.is_gas(points)

    def shifted_temperature(self, points: Array) -> Array:
        return self.blend.window.shifted_temperature(points) if self.blend else points[..., 0]

    def widened(self, reach: float) -> Self:
        return replace(self, domain=self.domain.widened(reach), omits_diverging_gas=True)

    def _evaluate(self, points: Array) -> tuple[Array, Array]:
        """Return the jet of the pressure, and the masses (n, 3) in GeV."""
        jets = np.zeros((jet.SIZE, len(points)))
        masses_gev = np.zeros((len(points), len(MASS_NETWORKS)))
        hot = np.flatnonzero(~self.is_gas(points))
        if len(hot):
            jets[:, hot], masses_gev[hot] = self._quasi_partons(points[hot])
        if self.blend is None:
            return jets, masses_gev
        gas, window = self.blend
        cold = np.flatnonzero(window.needs_gas(points))
        if self.omits_diverging_gas:
            cold = cold[~gas.diverges(points[cold]).any(axis=1)]
        if len(cold):
            hadrons = jet.pack(*gas.derivatives(points[cold]))
            jets[:, cold] = blend(jets.take(cold, axis=1), hadrons, window, points[cold])
        return jets, masses_gev

    def _quasi_partons(self, points: Array) -> tuple[Array, Array]:
        return quasi_partons(self.networks, self.features, points)
