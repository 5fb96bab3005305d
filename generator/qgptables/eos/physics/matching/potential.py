"""Between a state and the jet of ln Phi in (z, alpha), with Phi = (e + p)/T in GeV^3."""

from collections.abc import Callable

import numpy as np

from qgptables.core.arrays import Array
from qgptables.eos.physics.evaluator import jet
from qgptables.eos.physics.regions import points_at
from qgptables.eos.physics.state import State

_ITERATIONS = 40
_LONGEST_STEP = 0.1  # in ln T
_CONVERGED = 1e-9


def mu_over_t(points: Array) -> Array:
    return points[:, 1:] / points[:, :1]


def energy_slopes(state: State) -> Array:
    """Return the derivatives (n, 4) of ln e in (ln T, alpha)."""
    return _energy_gradient(state) / state.energy_over_t4[:, None]


def log_potential(state: State) -> Array:
    gradient = _energy_gradient(state)
    energy = state.energy_over_t4
    # At fixed e, T must make up for what alpha adds to it.
    lever = np.column_stack([energy, -gradient[:, 1:]])
    hessian = -lever[:, :, None] * (lever / gradient[:, :1])[:, None]
    hessian[:, 0, 0] += energy
    hessian[:, 1:, 1:] += state.hessian[:, 1:, 1:]
    first = np.column_stack([energy, state.gradient[:, 1:]])
    logarithm = jet.log(jet.pack(energy + state.pressure_over_t4, first, hessian))
    return jet.add_constant(logarithm, 3 * np.log(state.t_gev))


def state_of(logarithm: Array, energy_gev4: Array, alpha: Array) -> State:
    """The inverse of `log_potential`."""
    t_gev = energy_gev4 / (np.exp(logarithm[0]) * logarithm[1])
    potential, first, second = jet.unpack(jet.exp(logarithm) / t_gev**3)
    energy = first[:, 0]
    heating = energy**2 / (energy - second[:, 0, 0])  # de/dlnT over T^4
    charging = second[:, 0, 1:] * (heating / energy)[:, None]  # de/dalpha over T^4

    hessian = np.empty(second.shape)
    chi = second[:, 1:, 1:] + charging[:, :, None] * (charging / heating[:, None])[:, None]
    mixed = charging - np.einsum("nij,nj->ni", chi, alpha)
    hessian[:, 1:, 1:] = chi
    hessian[:, 0, 1:] = hessian[:, 1:, 0] = mixed
    hessian[:, 0, 0] = heating - np.einsum("ni,ni->n", charging + mixed, alpha)
    entropy = potential - np.einsum("ni,ni->n", first[:, 1:], alpha)
    gradient = np.column_stack([entropy, first[:, 1:]])
    return State(points_at(t_gev, alpha), potential - energy, gradient, hessian)


def at_energy(evaluate: Callable[[Array], State], start: Array, energy_gev4: Array) -> State:
    """Return the states with these e and the alpha of the points `start`, or else NaN."""
    found = State.blank(len(start))
    active = np.arange(len(start))
    points = start
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = evaluate(points)
        step = np.log(energy_gev4[active] / state.densities[:, 0]) / energy_slopes(state)[:, 0]
        done = np.flatnonzero(np.abs(step) <= _CONVERGED)
        found.put(active[done], state.take(done))
        goes_on = np.abs(step) > _CONVERGED
        factor = np.exp(step[goes_on].clip(-_LONGEST_STEP, _LONGEST_STEP))
        points = points[goes_on] * factor[:, None]
        active = active[goes_on]
    return found


def _energy_gradient(state: State) -> Array:
    """Return the derivatives (n, 4) of e in (ln T, alpha), over T^4."""
    direction = state.points / state.points[:, :1]
    gradient = np.einsum("nij,nj->ni", state.hessian, direction)
    gradient[:, 0] = np.einsum("ni,ni->n", gradient, direction)
    return gradient
