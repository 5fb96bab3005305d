"""States at any T >= 0 and any finite mu.

Past the edge in mu, each region of the domain continues its pressure to second order along the ray
from mu = 0. The regions' values are averaged, with weights that fall with their distance. So the
values are continuous, the densities go on rising, and p, s and e - p stay positive.
"""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State

_FAR_GEV = 1e3  # a mu beyond any domain. Past it nothing changes, so that all stays finite.
_SHARPNESS = 4  # a region's weight falls as this power of its distance


def at_points(model: Model, points: Array) -> State:
    """Return the states at points (n, 4), which are NaN if they come from an unphysical one.

    Their own `points` are rescaled to a temperature of the domain, with the same mu/T. Every other
    field is over its power of T, and so holds as it is.
    """
    t_gev = points[:, :1].clip(*model.domain.t_range_gev)
    scale = points[:, :1] / t_gev
    mu_gev = points[:, 1:].clip(-_FAR_GEV * scale, _FAR_GEV * scale) / np.where(scale > 0, scale, 1)
    rescaled = np.hstack([t_gev, mu_gev])

    inside = np.flatnonzero(model.domain.contains(rescaled))
    outside = np.setdiff1d(np.arange(len(points)), inside, assume_unique=True)
    state = State.blank(len(points))
    state.put(inside, _if_physical(model(rescaled[inside])))
    state.put(outside, _past_the_edge(model, rescaled[outside]))
    return _heated(state, np.maximum(scale[:, 0], 1))


def _if_physical(state: State) -> State:
    pressure = np.where(state.is_physical, state.pressure_over_t4, np.nan)
    return State.of(state.points, pressure, state.gradient, state.hessian)


def _past_the_edge(model: Model, points: Array) -> State:
    regions = list(model.domain.regions.values())
    edge = _if_physical(model(np.array([region.shrunk(points) for region in regions])))
    step = points[:, 1:] / points[:, :1] - edge.points[..., 1:] / edge.points[..., :1]
    gain = (edge.hessian[..., 1:] @ step[..., None])[..., 0]  # of the gradient
    gain[..., 0] = gain[..., 0].clip(min=0)  # s must not fall, since it would reach zero
    rise = ((edge.gradient + gain / 2)[..., 1:] * step).sum(axis=-1)  # of the pressure

    weight = (np.array([region.reach_to(points) for region in regions]) - 1) ** -_SHARPNESS
    weight /= weight.sum(axis=0)

    def mean(values: Array) -> Array:
        return np.einsum("rn,rn...->n...", weight, values)

    pressure = mean(edge.pressure_over_t4 + rise)
    state = State.of(points, pressure, mean(edge.gradient + gain), mean(edge.hessian))
    # With the edge's own Hessian, cs2 would rise towards 1 far away.
    stiffening = state.cs2 / mean(edge.cs2)
    return State.of(points, pressure, state.gradient, state.hessian * stiffening[:, None, None])


def _heated(state: State, factor: Array) -> State:
    """Return the states at this many times their T and mu, at a constant speed of sound."""
    if np.all(factor == 1):
        return state
    growth = factor ** (1 / state.cs2 - 3)  # of s/T^3, n/T^3 and (e + p)/T^4
    enthalpy = state.energy_over_t4 + state.pressure_over_t4
    rise = enthalpy * (growth - factor**-4) * state.cs2 / (1 + state.cs2)
    return State.of(
        points=state.points,
        pressure_over_t4=state.pressure_over_t4 * factor**-4 + rise,
        gradient=state.gradient * growth[:, None],
        hessian=state.hessian * growth[:, None, None],
    )
