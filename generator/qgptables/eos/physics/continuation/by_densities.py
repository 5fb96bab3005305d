"""Values for cells that the model has no state for, down to the vacuum.

- A cell that is colder than the domain is rescaled like conformal matter: T and mu by a factor k,
  densities by k^3, and e and p by k^4. A hotter one keeps the speed of sound of the domain's top.
- A cell with too much charge takes T, mu and p from the domain's edge, at its own e and with its
  own ratios of the net densities.
- In a thin collar around the domain the model is still solved, and fades into those values.
- s follows from Euler's relation. Where that would leave too little of it, mu is scaled down.

All are continuous, with T >= 0, s >= 0 and 0 <= p <= e. The first law holds only roughly.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.continuation.edge import Cells, Edge
from qgptables.eos.physics.inverse.solver import Solver
from qgptables.eos.physics.inverse.traits import traits_of

COLLAR = 1.02  # the model has a share in a domain that is widened by this factor
_LEAST_HEAT = 0.05  # T s / (e + p). The default domain's coldest, densest states have 0.13.
_RESOLUTION = 1e-5  # of the edge, in the logarithm of the net densities
_MOST_LOAD = 1e100  # keeps every product finite


class Continued(NamedTuple):
    """In powers of GeV."""

    points: Array  # (n, 4): T, mu_B, mu_Q, mu_S
    pressure: Array
    energy: Array
    gradient: Array  # (n, 4): s, n_B, n_Q, n_S
    cs2: Array


class Continuation:
    """Continues to finite densities (n, 4) with e >= 0, in powers of GeV. Keep it for reuse."""

    def __init__(self, solver: Solver, resolution: float = _RESOLUTION) -> None:
        self._model = solver.model
        self._edge = Edge(solver, resolution)

    def at_densities(self, densities: Array) -> Continued:
        """Return values that join the model's."""
        cells, scale = self._rescaled(densities)
        traits = self._faded(self._edge.traits(cells), cells.densities, np.ones(len(scale)))
        traits = _heated(traits, scale)
        # With charge, the domain holds more energy than without, so the cell itself may be near.
        hot = scale > 1
        traits[hot] = self._faded(traits[hot], densities[hot], scale[hot])
        return _continued(densities, cells, scale, traits)

    def past_the_edge(self, densities: Array) -> Continued:
        """Return the same without the collar, for cells with too much charge. It is far faster."""
        cells, scale = self._rescaled(densities)
        return _continued(densities, cells, scale, _heated(self._edge.traits(cells), scale))

    def overload(self, densities: Array) -> Array:
        """Return roughly how many times the net densities are those on the edge."""
        cells, _ = self._rescaled(densities)
        return cells.load / self._edge.most_load(cells)

    def _rescaled(self, densities: Array) -> tuple[Cells, Array]:
        """Return the cells, at an e that uncharged matter has in the domain, and the factor k."""
        energy_gev4 = densities[:, 0].clip(*self._edge.energies_gev4[[0, -1]])
        largest = np.abs(densities[:, 1:]).max(axis=1)
        is_charged = largest > 0
        direction = np.ones((len(densities), 3))  # without charge, any will do
        direction[is_charged] = densities[is_charged, 1:] / largest[is_charged, None]
        load = np.zeros(len(densities))
        with np.errstate(over="ignore", divide="ignore"):
            load[is_charged] = largest[is_charged] / densities[is_charged, 0] ** 0.75
        scale = densities[:, 0] ** 0.25 / energy_gev4**0.25
        return Cells(energy_gev4, direction, load.clip(max=_MOST_LOAD)), scale

    def _faded(self, traits: Array, densities: Array, scale: Array) -> Array:
        """Give the model its share in the traits of the cells that it solves within the collar."""
        found = self._collar.solve(densities)
        near = np.flatnonzero(found.is_solved())
        state = found.state.take(near)
        own = traits_of(state)
        own[:, :4] /= scale[near, None]
        depth = (self._model.domain.reach_to(state.points) - 1) / (COLLAR - 1)
        share = (1 - depth.clip(0, 1)) ** 2
        faded = traits.copy()
        faded[near] = (share * own.T + (1 - share) * traits[near].T).T
        return faded

    @cached_property
    def _collar(self) -> Solver:
        return Solver(self._model.widened(COLLAR))


def share_of_mu(enthalpy: Array, mu_times_n: Array) -> Array:
    """Return the factor on mu that leaves a cell some entropy. The arguments are e + p and mu.n."""
    most = (1 - _LEAST_HEAT) * enthalpy
    return most / np.maximum(np.abs(mu_times_n), most)


def _heated(traits: Array, scale: Array) -> Array:
    """Correct the traits for k > 1, from conformal matter to a constant speed of sound."""
    heating = np.maximum(scale, 1)
    at_top, cs2 = traits[:, 4:].T
    pressure_over_energy = cs2 + (at_top - cs2) * heating**-4
    power = cs2 / (1 + cs2)  # T goes as this power of e + p
    growth = ((1 + pressure_over_energy) / (1 + at_top)) ** power * heating ** (4 * power - 1)
    return np.column_stack([traits[:, :4] * growth[:, None], pressure_over_energy, cs2])


def _continued(densities: Array, cells: Cells, scale: Array, traits: Array) -> Continued:
    t_gev, mu_gev, pressure_over_energy, cs2 = traits[:, 0], traits[:, 1:4], *traits[:, 4:].T
    # These three are over e.
    enthalpy = 1 + pressure_over_energy
    mu_times_n = (mu_gev * cells.direction).sum(axis=1) * cells.load / cells.energy_gev4**0.25
    mu_share = share_of_mu(enthalpy, mu_times_n)
    entropy_gev3 = (enthalpy - mu_share * mu_times_n) * cells.energy_gev4 / t_gev
    return Continued(
        points=np.column_stack([t_gev, mu_share[:, None] * mu_gev]) * scale[:, None],
        pressure=pressure_over_energy * densities[:, 0],
        energy=densities[:, 0],
        gradient=np.column_stack([entropy_gev3 * scale**3, densities[:, 1:]]),
        cs2=cs2,
    )
