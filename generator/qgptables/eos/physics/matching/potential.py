"""Between a state and the jet of ln Phi in (z, alpha), with Phi = (e + p)/T in GeV^3."""

import math
from collections.abc import Callable

import numpy as np

from qgptables.core import jet
from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper, inlined
from qgptables.core.fours import ZERO, Four, Matrix, Vector, dot, outer, times, with_t
from qgptables.core.jet import Jet
from qgptables.eos.physics.state import State, energy_over_t4, state_at

_ITERATIONS = 40
_LONGEST_STEP = 0.1  # in ln T
_CONVERGED = 1e-9


def mu_over_t(points: Array) -> Array:
    return points[:, 1:] / points[:, :1]


def at_energy(evaluate: Callable[[Array], State], start: Array, energy_gev4: Array) -> State:
    """Return the states with these e and the alpha of the points `start`, or else NaN."""
    found = State.blank(len(start))
    active = np.arange(len(start))
    points = start
    for _ in range(_ITERATIONS):
        if not len(active):
            break
        state = evaluate(points)
        step = np.log(energy_gev4[active] / state.densities[:, 0]) / along_z(state.rows)[1]
        done = np.flatnonzero(np.abs(step) <= _CONVERGED)
        found.put(active[done], state.take(done))
        goes_on = np.abs(step) > _CONVERGED
        factor = np.exp(step[goes_on].clip(-_LONGEST_STEP, _LONGEST_STEP))
        points = points[goes_on] * factor[:, None]
        active = active[goes_on]
    return found


@compiled
def along_z(states: Array) -> tuple[Array, Array]:
    """Return ln Phi with its two derivatives in z (n, 3), and dz / d ln T, all at fixed alpha."""
    potentials = np.empty((len(states), 3))
    slopes = np.empty(len(states))
    for n in range(len(states)):
        point, pressure = state_at(states, n)
        logarithm = log_potential(point, pressure)
        potentials[n, 0] = logarithm.value
        potentials[n, 1] = logarithm.gradient.t
        potentials[n, 2] = logarithm.hessian.t.t
        slopes[n] = energy_slopes(point, pressure).t
    return potentials, slopes


@helper
def energy_slopes(point: Vector, pressure: Jet) -> Vector:
    """Return the derivatives of ln e in (ln T, alpha)."""
    direction = point / point.t
    gradient = times(pressure.hessian, direction)
    return with_t(dot(gradient, direction), gradient) / energy_over_t4(point, pressure)


@helper
def log_potential(point: Vector, pressure: Jet) -> Jet:
    energy = energy_over_t4(point, pressure)
    slopes = energy_slopes(point, pressure)
    # At fixed e, T must make up for what alpha adds to it.
    lever = with_t(1.0, slopes * -1.0)
    hessian = _bordered(with_t(energy, ZERO), pressure.hessian)
    hessian = hessian - outer(lever * (energy / slopes.t), lever)
    over_t3 = Jet(energy + pressure.value, with_t(energy, pressure.gradient), hessian)
    return jet.add_constant(jet.log(over_t3), 3 * math.log(point.t))


@inlined
def state_of(logarithm: Jet, energy_gev4: float, alpha: Vector) -> tuple[Vector, Jet]:
    """The inverse of `log_potential`. The first element of `alpha` is 0."""
    potential_gev3 = math.exp(logarithm.value)
    t_gev = energy_gev4 / (potential_gev3 * logarithm.gradient.t)
    potential = potential_gev3 / (t_gev * t_gev * t_gev)
    _, first, second = jet.chain(logarithm, potential, potential, potential)
    energy = first.t
    heating = energy * energy / (energy - second.t.t)  # de/dlnT over T^4
    charging = second.t * (heating / energy)  # de/dalpha over T^4

    chi = second + outer(charging / heating, charging)
    mixed = charging - times(chi, alpha)
    hessian = _bordered(with_t(heating - dot(charging + mixed, alpha), mixed), chi)
    gradient = with_t(potential - dot(first, alpha), first)
    return with_t(1.0, alpha) * t_gev, Jet(potential - energy, gradient, hessian)


@helper
def _bordered(edge: Vector, matrix: Matrix) -> Matrix:
    """Return the symmetric matrix with another first row and column."""
    return Four(edge, with_t(edge.b, matrix.b), with_t(edge.q, matrix.q), with_t(edge.s, matrix.s))
