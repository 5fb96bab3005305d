"""The gas at finite density, and how it cools. Everything is compiled, and over powers of T.

A `place` is ln T0 and the three flavours' mu/T, where T0 is the temperature at which zero density
has the same coupling. As in the DQPM (arXiv:1903.10257), m^2 grows as T^2 + mu^2/pi^2 at a fixed
coupling, and gamma as T. `at_foot` holds the fit's functions at T0, in the order of `tables`.
"""

import math
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.compiling import compiled, helper
from qgptables.core.fours import Four, Vector, four_at, solve
from qgptables.quasiparticles.physics import coefficients, moments
from qgptables.quasiparticles.physics.coefficients import (
    KIND_COUNT,
    KINDS,
    LOG_MASS_RATE,
    LOG_T_RATE,
    MASS,
    MU,
    MU_RATE,
    PROPERTIES,
    STATES,
    WIDTH,
    fill_coefficients,
)
from qgptables.quasiparticles.physics.dense import tables
from qgptables.quasiparticles.physics.dense.spline import Spline, fill_on_line, in_box
from qgptables.quasiparticles.physics.species import VERTICES

# The columns of a result. Densities, masses and widths are by kind, with s in the gluons' place.
COEFFICIENTS = slice(0, coefficients.COUNT)
_DENSITIES, _MASSES, _WIDTHS, _VERTICES = coefficients.COUNT + KIND_COUNT * np.arange(4)
DENSITIES = slice(_DENSITIES, _MASSES)
MASSES = slice(_MASSES, _WIDTHS)
WIDTHS = slice(_WIDTHS, _VERTICES)
G2 = _VERTICES + len(VERTICES)
VERTEX_FACTORS = slice(_VERTICES, G2)
COLUMNS = G2 + 1

_SPECIES = np.array([species.place for species in KINDS])
_PARTS = 5  # of a state, each with a value for each kind
_LOG_T, _DENSITY, _LOG_MASS, _LOG_WIDTH, _MU = range(_PARTS)
_STEP = 1e-7  # of the forward differences
_MOST_STEPS = 50
_SOLVED = 1e-13


class Tables(NamedTuple):
    fit: Spline
    gluons: Spline
    quarks: Spline
    most_feedback: float  # of the mean field, as a share of mu


@compiled
def fill_rows(rows: Array, looked_up: Tables, t_gev: Array, quark_mu_gev: Array) -> None:
    """Write a row of `COLUMNS` for each point. One that the tables do not reach gets NaN."""
    place = np.empty(4)
    states = np.empty((1 + len(place), _PARTS, KIND_COUNT))
    system = np.empty((4, 5))
    gas = np.empty((KIND_COUNT, PROPERTIES))
    integrals = np.empty((KIND_COUNT, moments.COUNT))
    at_foot = np.empty(tables.COUNT)
    curvatures = np.empty(tables.CURVATURES + 2)
    for n in range(len(t_gev)):
        for flavour in range(3):
            place[1 + flavour] = quark_mu_gev[n, flavour] / t_gev[n]
        _solve_for_foot(place, curvatures, looked_up.fit, math.log(t_gev[n]))
        for axis in range(len(place)):
            on_axis = place[axis]
            place[axis] += _STEP
            if axis <= 1:  # the later ones have the same T0
                fill_on_line(at_foot, looked_up.fit, math.exp(-place[0]))
            _fill_state(states[1 + axis], looked_up, at_foot, place)
            place[axis] = on_axis
        _fill_state(states[0], looked_up, at_foot, place)
        _fill_gas(gas, states, system)
        for kind in range(KIND_COUNT):
            for moment in range(moments.COUNT):
                integrals[kind, moment] = _integral(looked_up, states[0], kind, moment)
            rows[n, _DENSITIES + kind] = states[0, _DENSITY, kind]
            rows[n, _MASSES + kind] = gas[kind, MASS]
            rows[n, _WIDTHS + kind] = gas[kind, WIDTH]
        fill_coefficients(rows[n], gas, integrals)
        for vertex in range(len(VERTICES)):
            rows[n, _VERTICES + vertex] = at_foot[tables.VERTEX + vertex]
        rows[n, G2] = at_foot[tables.G2]


@helper
def _solve_for_foot(place: Array, at_foot: Array, fit: Spline, log_t: float) -> None:
    """Set the place's ln T0 so that it has this T, by Newton's method."""
    place[0] = max(log_t, _STEP - math.log(fit.knots[0].stop))
    for _ in range(_MOST_STEPS):
        fill_on_line(at_foot, fit, math.exp(-place[0]))
        here = place[0] - _log_cooling(at_foot, place)
        if abs(here - log_t) < _SOLVED:
            return
        fill_on_line(at_foot, fit, math.exp(-place[0] - _STEP))
        slope = (place[0] + _STEP - _log_cooling(at_foot, place) - here) / _STEP
        place[0] += (log_t - here) / slope
    place[0] = np.nan


@helper
def _log_cooling(at_foot: Array, place: Array) -> float:
    """Return ln(T0/T)."""
    light = at_foot[tables.CURVATURES] * (place[1] ** 2 + place[2] ** 2)
    strange = at_foot[tables.CURVATURES + 1] * place[3] ** 2
    return math.log1p(2 * (light + strange)) / 2


@helper
def _fill_state(state: Array, looked_up: Tables, at_foot: Array, place: Array) -> None:
    """Write the kinds' masses, widths and mu, and s with the flavours' densities."""
    gain = at_foot[tables.MU_GAIN]
    mean_squared_mu = (place[1] ** 2 + place[2] ** 2 + place[3] ** 2) / 3
    state[_LOG_T, 0] = place[0] - _log_cooling(at_foot, place)
    for kind in range(KIND_COUNT):
        squared_mu = place[kind] ** 2 if kind else mean_squared_mu
        growth = math.log1p(squared_mu / math.pi**2) / 2
        state[_LOG_MASS, kind] = at_foot[tables.LOG_MASSES + _SPECIES[kind]] + growth
        state[_LOG_WIDTH, kind] = at_foot[tables.LOG_WIDTHS + _SPECIES[kind]]
        state[_MU, kind] = gain * place[kind] if kind else 0.0

    # The mean field is proportional to the density, and is solved for to third order in mu.
    whole = linear = 0.0
    for kind in range(1, KIND_COUNT):
        density_over_mu = STATES[kind] * _integral(looked_up, state, kind, moments.DENSITY)
        whole += place[kind] ** 2 * density_over_mu
        linear += place[kind] ** 2 * at_foot[tables.SUSCEPTIBILITIES + _SPECIES[kind] - 1]
    feedback = (gain - 1) * (whole / linear - 1) if linear > 0 else 0.0
    further_gain = 1 + feedback / math.sqrt(1 + (feedback / looked_up.most_feedback) ** 2)

    state[_DENSITY, 0] = 0.0
    for kind in range(KIND_COUNT):
        state[_MU, kind] *= further_gain
        state[_DENSITY, 0] += STATES[kind] * _integral(looked_up, state, kind, moments.ENTROPY)
        if kind:
            density_over_mu = STATES[kind] * _integral(looked_up, state, kind, moments.DENSITY)
            state[_DENSITY, kind] = state[_MU, kind] * density_over_mu


@helper
def _fill_gas(gas: Array, states: Array, system: Array) -> None:
    """Find the direction in which s and all densities fall as the volume grows, and the rates.

    The first state is at the place itself, and each other one a step along one of its axes.
    """
    for kind in range(KIND_COUNT):
        system[kind, 4] = states[0, _DENSITY, kind]
        for axis in range(4):
            by_warming = 3 * states[0, _DENSITY, kind] * _slope(states, axis, _LOG_T, 0)
            system[kind, axis] = _slope(states, axis, _DENSITY, kind) + by_warming
    matrix = Four(
        four_at(system, 0, 0), four_at(system, 1, 0), four_at(system, 2, 0), four_at(system, 3, 0)
    )
    direction, _ = solve(matrix, Four(system[0, 4], system[1, 4], system[2, 4], system[3, 4]))
    for kind in range(KIND_COUNT):
        gas[kind, MASS] = math.exp(states[0, _LOG_MASS, kind])
        gas[kind, WIDTH] = math.exp(states[0, _LOG_WIDTH, kind])
        gas[kind, MU] = states[0, _MU, kind]
        gas[kind, LOG_T_RATE] = _rate(states, direction, _LOG_T, 0)
        gas[kind, LOG_MASS_RATE] = _rate(states, direction, _LOG_MASS, kind)
        gas[kind, MU_RATE] = _rate(states, direction, _MU, kind)


@helper
def _rate(states: Array, direction: Vector, part: int, kind: int) -> float:
    rate = 0.0
    for axis in range(4):
        rate += direction[axis] * _slope(states, axis, part, kind)
    return rate


@helper
def _slope(states: Array, axis: int, part: int, kind: int) -> float:
    return (states[1 + axis, part, kind] - states[0, part, kind]) / _STEP


@helper
def _integral(looked_up: Tables, state: Array, kind: int, moment: int) -> float:
    table = looked_up.quarks if kind else looked_up.gluons
    mu = abs(state[_MU, kind])
    return math.exp(in_box(table, moment, state[_LOG_MASS, kind], state[_LOG_WIDTH, kind], mu))
