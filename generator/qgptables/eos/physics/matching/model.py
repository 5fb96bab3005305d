"""The matched model at given T and mu.

Each state of the base gives one of the matched model, with the same e and mu/T and a slightly
different T. So a look-up is a search for the base's temperature alone.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.fours import flat_copy
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.matching import search
from qgptables.eos.physics.matching.correction import Correction, Terms
from qgptables.eos.physics.model import HINT_SIZE, Model
from qgptables.eos.physics.spec import Bounds
from qgptables.eos.physics.state import State
from qgptables.lattice.hadrons.gas import HadronGas

_ITERATIONS = 20


@dataclass(frozen=True, kw_only=True)
class MatchedModel(Model):
    base: Model
    hadrons: HadronGas
    switch_gev4: float
    hottest_gas_gev: float  # where the seam ends at mu = 0
    seam: float  # its width in z
    correction: Correction

    @property
    def gas(self) -> HadronGas:
        return self.hadrons

    @property
    def switch_gev_fm3(self) -> float:
        return to_per_fm3(self.switch_gev4)

    @property
    def window(self) -> Bounds:
        return self.base.window

    def rows_at(self, points: Array, hints: Array | None = None) -> Array:
        hints = np.zeros((len(points), HINT_SIZE)) if hints is None else hints
        return self._search(points, hints, self.hottest_gas_gev, is_exact=True)

    def rows_near(self, points: Array, hints: Array) -> Array:
        return self._search(points, hints, self.hottest_gas_gev, is_exact=False)

    def without_seam(self, points: Array) -> State:
        """Return the corrected states at points (n, 4), even at the switch itself."""
        hints = np.zeros((len(points), HINT_SIZE))
        return State(self._search(flat_copy(points), hints, 0.0, is_exact=True))

    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        """The masses are the base's, at the same T and mu."""
        is_gas = self.is_gas(points)
        masses_gev = self.base.with_masses(points)[1]
        return self.unchecked(points), {
            name: np.where(is_gas, 0, mass_gev) for name, mass_gev in masses_gev.items()
        }

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        flat = flat_copy(points)
        _, depths, _, _ = self._begin(flat, np.zeros((len(flat), HINT_SIZE)), self.hottest_gas_gev)
        return depths.reshape(points.shape[:-1]) <= 0

    def widened(self, reach: float) -> Self:
        return replace(self, domain=self.domain.widened(reach))

    @cached_property
    def _terms(self) -> Terms:
        return self.correction.terms

    def _begin(self, points: Array, hints: Array, hottest_gas_gev: float) -> search.Begun:
        return search.begin(
            points, hints, self.sectors, hottest_gas_gev, self.switch_gev4, self.seam
        )

    def _search(
        self, points: Array, hints: Array, hottest_gas_gev: float, *, is_exact: bool
    ) -> Array:
        rows, depths, active, tried = self._begin(points, hints, hottest_gas_gev)
        for _ in range(_ITERATIONS):
            if not len(active):
                return rows
            bases = self.base.rows_at(tried)
            count = search.advance(
                rows, depths, active, tried, bases, hints, self._terms, self.switch_gev4, is_exact
            )
            active, tried = active[:count], tried[:count]
        rows[active, jet.VALUE] = np.nan  # only where the model is unstable
        return rows
