"""The matched model at given T and mu.

Each state of the base gives one of the matched model, with the same e and mu/T and a slightly
different T. So a look-up is a search for the base's temperature alone.
"""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.evaluator.jet import BATCH
from qgptables.eos.physics.matching import potential
from qgptables.eos.physics.matching.correction import Correction
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.regions import points_at
from qgptables.eos.physics.state import State, gas_state
from qgptables.lattice.hadrons.gas import HadronGas

_ITERATIONS = 20
_NEAR = 1e-8  # in ln T. From there the first order leaves only rounding in p, s and n.
_MOST_HEATING = 0.15  # the base's ln T differs from the matched model's by less
# A hint holds the factors of (1, ln T, alpha) in that difference, near one state.
_HINT_SIZE = 5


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

    def unchecked(self, points: Array) -> State:
        flat = np.asarray(points, dtype=float).reshape(-1, 4)
        state, _ = self._joined(flat, np.zeros((len(flat), _HINT_SIZE)), is_exact=True)
        return state.reshaped(points.shape[:-1])

    def near(self, points: Array, hints: Array | None) -> tuple[State, Array]:
        hints = np.zeros((len(points), _HINT_SIZE)) if hints is None else hints
        return self._joined(points, hints, is_exact=False)

    def without_seam(self, points: Array) -> State:
        """Return the corrected states at points (n, 4), even at the switch itself."""
        hints = np.zeros((len(points), _HINT_SIZE))
        return self._search(points, hints, np.ones(len(points), dtype=bool))[0]

    def with_masses(self, points: Array) -> tuple[State, dict[str, Array]]:
        """The masses are the base's, at the same T and mu."""
        is_gas = self.is_gas(points)
        masses_gev = self.base.with_masses(points)[1]
        return self.unchecked(points), {
            name: np.where(is_gas, 0, mass_gev) for name, mass_gev in masses_gev.items()
        }

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        _, z = self._gas_states(points.reshape(-1, 4))
        return z.reshape(points.shape[:-1]) <= 0

    def shifted_temperature(self, points: Array) -> Array:
        return self.base.shifted_temperature(points)

    def widened(self, reach: float) -> Self:
        return replace(self, domain=self.domain.widened(reach))

    def _joined(self, points: Array, hints: Array, *, is_exact: bool) -> tuple[State, Array]:
        state, z = self._gas_states(points)
        depth = z / self.seam
        in_seam = (depth > 0) & (depth < 1)
        hot = np.flatnonzero(depth > 0)
        hints = hints.copy()
        if not len(hot):
            return state, hints
        seam = np.flatnonzero(in_seam)
        gas = state.take(seam)
        corrected, hints[hot] = self._search(points[hot], hints[hot], is_exact | in_seam[hot])
        state.put(hot, corrected)
        if len(seam):
            state.put(seam, _faded(gas, state.take(seam), depth[seam]))
        return state, hints

    def _gas_states(self, points: Array) -> tuple[State, Array]:
        """Return them with their z. That is infinite, and they are blank, far above the switch."""
        state = State.blank(len(points))
        z = np.full(len(points), np.inf)
        cool = np.flatnonzero(points[:, 0] <= self.hottest_gas_gev)
        cool = cool[~self.hadrons.diverges(points[cool]).any(axis=1)]
        if len(cool):
            gas = gas_state(self.hadrons, points[cool])
            state.put(cool, gas)
            z[cool] = np.log(gas.densities[:, 0] / self.switch_gev4)
        return state, z

    def _search(
        self, points: Array, hints: Array, is_exact: NDArray[np.bool_]
    ) -> tuple[State, Array]:
        """Return the corrected states and new hints. Only those that must be exact are refined."""
        found, hints = self._step(points, hints)
        active = np.flatnonzero(is_exact)
        for _ in range(_ITERATIONS):
            miss = np.abs(np.log(found.t_gev[active] / points[active, 0]))
            active = active[miss > _NEAR]
            if not len(active):
                break
            state, hints[active] = self._step(points[active], hints[active])
            found.put(active, state)
        found.pressure_over_t4[active] = np.nan  # only where the model is unstable
        exact = np.flatnonzero(is_exact)
        found.put(exact, _moved(found.take(exact), points[exact]))
        return found, hints

    def _step(self, points: Array, hints: Array) -> tuple[State, Array]:
        """Return the corrected states at the base's T that the hints give, and better hints."""
        found = State.blank(len(points))
        better = np.empty(hints.shape)
        for start in range(0, len(points), BATCH):
            batch = slice(start, start + BATCH)
            state, better[batch] = self._corrected(points[batch], hints[batch])
            found.put(batch, state)
        return found, better

    def _corrected(self, points: Array, hints: Array) -> tuple[State, Array]:
        alpha = potential.mu_over_t(points)
        place = np.column_stack([np.ones(len(points)), np.log(points[:, 0]), alpha])
        heating = np.nan_to_num(np.einsum("ni,ni->n", hints, place))
        factor = np.exp(heating.clip(-_MOST_HEATING, _MOST_HEATING))
        base = self.base.unchecked(points_at(points[:, 0] * factor, alpha))
        energy_gev4 = base.densities[:, 0]
        with np.errstate(all="ignore"):  # the base may be unphysical outside its domain
            correction = self.correction.at(np.log(energy_gev4 / self.switch_gev4), alpha)
            logarithm = potential.log_potential(base) + correction
            state = potential.state_of(logarithm, energy_gev4, alpha)

            # Both have the same e, here and nearby.
            base_slopes = potential.energy_slopes(base)
            slopes = (potential.energy_slopes(state) - base_slopes) / base_slopes[:, :1]
            place[:, 1] = np.log(state.t_gev)
            offset = np.log(base.t_gev / state.t_gev) - np.einsum("ni,ni->n", slopes, place[:, 1:])
        return state, np.column_stack([offset, slopes])


def _moved(state: State, points: Array) -> State:
    """Return the states at points of the same mu/T and very nearly the same T."""
    step = np.log(points[:, 0] / state.t_gev)
    slopes = np.einsum("nij,nj->ni", state.hessian, points / points[:, :1]) - 3 * state.gradient
    return State(
        points=points,
        pressure_over_t4=state.pressure_over_t4 + step * state.trace_over_t4,
        gradient=state.gradient + step[:, None] * slopes,
        hessian=state.hessian,
    )


def _faded(gas: State, corrected: State, depth: Array) -> State:
    """Return states that go from the gas's to the corrected ones, as the depth goes from 0 to 1."""
    share = depth**2 * (3 - 2 * depth)

    def mixed(first: Array, second: Array) -> Array:
        return first + (share * (second - first).T).T

    return State(*(mixed(getattr(gas, f.name), getattr(corrected, f.name)) for f in fields(State)))
