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
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.eos.physics.inverse.edge import Cells, Edge, traits_of
from qgptables.eos.physics.inverse.solver import Solver
from qgptables.eos.physics.model import GasBlend, Model

COLLAR = 1.02  # the model has a share in a domain that is widened by this factor
_LEAST_HEAT = 0.05  # T s / (e + p). The default domain's coldest, densest states have 0.13.
_MOST_LOAD = 1e100  # keeps every product finite
_FAR_GEV = 1e3  # a mu beyond any domain
_SHARPNESS = 4  # a region's weight falls as this power of its distance


class Continued(NamedTuple):
    """In powers of GeV."""

    points: Array  # (n, 4): T, mu_B, mu_Q, mu_S
    pressure: Array
    energy: Array
    gradient: Array  # (n, 4): s, n_B, n_Q, n_S
    cs2: Array


class _CollarModel(Model):
    """Just below a ball the gas has next to no weight, but can diverge. It is left out there."""

    def _needs_gas(self, blend: GasBlend, points: Array) -> NDArray[np.bool_]:
        return blend.window.needs_gas(points) & ~blend.gas.diverges(points).any(axis=1)


class Continuation:
    """Continues to finite densities (n, 4) with e >= 0, in powers of GeV. Keep it for reuse."""

    def __init__(self, solver: Solver) -> None:
        self._model = solver.model
        self._edge = Edge(solver)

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
        wider = vars(self._model) | {"domain": self._model.domain.widened(COLLAR)}
        return Solver(_CollarModel(**wider))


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
    most = (1 - _LEAST_HEAT) * enthalpy
    mu_share = most / np.maximum(np.abs(mu_times_n), most)
    entropy_gev3 = (enthalpy - mu_share * mu_times_n) * cells.energy_gev4 / t_gev
    return Continued(
        points=np.column_stack([t_gev, mu_share[:, None] * mu_gev]) * scale[:, None],
        pressure=pressure_over_energy * densities[:, 0],
        energy=densities[:, 0],
        gradient=np.column_stack([entropy_gev3 * scale**3, densities[:, 1:]]),
        cs2=cs2,
    )


def at_points(model: Model, points: Array) -> Continued:
    """Continue to finite points (n, 4) with T >= 0, outside the domain.

    T is rescaled as above. Then each region of the domain gives its nearest state, with a weight
    that falls with its distance. All are NaN where one of those states is unphysical.
    """
    t_gev = points[:, 0].clip(*model.domain.t_range_gev)
    scale = points[:, :1] / t_gev[:, None]
    mu_gev = points[:, 1:].clip(-_FAR_GEV * scale, _FAR_GEV * scale) / np.where(scale > 0, scale, 1)
    rescaled = np.column_stack([t_gev, mu_gev])
    regions = model.domain.regions
    state = model(np.array([region.nearest(rescaled) for region in regions]))
    reach = np.array([region.reach_to(rescaled) for region in regions])
    distance = (reach - 1).clip(min=np.finfo(float).eps)
    weight = np.where(state.is_physical, distance**-_SHARPNESS, np.nan)
    weight /= weight.sum(axis=0)

    def mean(values: Array) -> Array:
        return np.einsum("rn,rn...->n...", weight, values)

    cs2 = mean(state.cs2)
    heating = np.maximum(scale[:, 0], 1)
    growth = heating ** (1 / cs2 - 3)  # of s/T^3, n/T^3 and (e + p)/T^4, at a constant cs2
    enthalpy = mean(state.energy_over_t4 + state.pressure_over_t4)
    gain = enthalpy * (growth - heating**-4) * cs2 / (1 + cs2)
    pressure = mean(state.pressure_over_t4) * heating**-4 + gain
    t_gev = points[:, 0]
    with np.errstate(over="ignore"):
        return Continued(
            points=np.where(np.isnan(cs2)[:, None], np.nan, points),
            pressure=pressure * t_gev * t_gev**3,
            energy=(enthalpy * growth - pressure) * t_gev * t_gev**3,
            gradient=mean(state.gradient) * (growth * t_gev**3)[:, None],
            cs2=cs2,
        )
