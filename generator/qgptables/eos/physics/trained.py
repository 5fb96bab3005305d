"""An equation of state from trained networks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.fours import flat_copy
from qgptables.eos.physics.evaluator import network, pressure
from qgptables.eos.physics.evaluator.network import Network, Stack
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.spec import MASS_NETWORKS, NO_WINDOW, Bounds, Features, Scales, Window
from qgptables.eos.physics.state import WIDTH, State
from qgptables.lattice.hadrons.gas import HadronGas

_BATCH = 600  # points at a time, so that their jets stay in the processor's cache
Networks = Mapping[str, Network]  # by species


class GasBlend(NamedTuple):
    gas: HadronGas
    window: Window


@dataclass(frozen=True, kw_only=True)
class TrainedModel(Model):
    networks: Networks
    features: Features | None  # None for the paper's networks, from T and mu to masses in GeV
    blend: GasBlend | None  # None for quasi-partons at every T
    # Just below a ball the gas has next to no weight, but can diverge.
    omits_diverging_gas: bool = False
    # The pressures of these further networks come in with these weights. Its own has the rest.
    admixtures: Sequence[tuple[float, Networks]] = ()

    def rows_at(self, points: Array, hints: Array | None = None) -> Array:
        return self._evaluate(points)[0]

    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        rows, masses_gev = self._evaluate(flat_copy(points))
        shape = points.shape[:-1]
        return State(rows.reshape(*shape, WIDTH)), {
            name: masses_gev[:, i].reshape(shape) for i, name in enumerate(MASS_NETWORKS)
        }

    @cached_property
    def window(self) -> Bounds:
        return self.blend.window.bounds if self.blend else NO_WINDOW

    @property
    def gas(self) -> HadronGas | None:
        return self.blend.gas if self.blend else None

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        if self.blend is None:
            return np.zeros(points.shape[:-1], dtype=bool)
        return self.blend.window.is_gas(points)

    def widened(self, reach: float) -> Self:
        return replace(self, domain=self.domain.widened(reach), omits_diverging_gas=True)

    def _evaluate(self, points: Array) -> tuple[Array, Array]:
        """Return the states' rows, and the masses (n, 3) in GeV."""
        scales, stack, weights = self._for_kernels
        rows = np.empty((len(points), WIDTH))
        masses_gev = np.zeros((len(points), len(MASS_NETWORKS)))
        for start in range(0, len(points), _BATCH):
            batch = points[start : start + _BATCH]
            outputs = network.outputs(*stack, pressure.network_inputs(scales, self.window, batch))
            undefined = pressure.fill_states(
                rows[start:],
                masses_gev[start:],
                scales,
                self.window,
                self.sectors,
                self.omits_diverging_gas,
                weights,
                outputs,
                batch,
            )
            if self.blend and undefined >= 0:
                self.blend.gas.refuse(batch[undefined])
        return rows, masses_gev

    @cached_property
    def _for_kernels(self) -> tuple[Scales | None, Stack, Array]:
        own_weight = 1.0 - sum(weight for weight, _ in self.admixtures)
        weights, parts = zip((own_weight, self.networks), *self.admixtures, strict=True)
        stack = Stack.of([networks[species] for networks in parts for species in MASS_NETWORKS])
        return self.features.scales if self.features else None, stack, np.array(weights)
