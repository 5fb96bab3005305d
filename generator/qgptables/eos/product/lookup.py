"""A model's states in the tables' units, by T and mu or by densities, at flat arrays of points."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.threads import in_threads
from qgptables.core.units import from_per_fm3, to_per_fm3
from qgptables.eos.physics import answers, neutrality
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.freeze_out import freeze_out_line
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State
from qgptables.eos.physics.variables import HESSIAN


class Thermodynamics(NamedTuple):
    """Named and measured as in the table `eos`: GeV, GeV fm^-3 and fm^-3.

    `heat_capacity` is over T^3, and the second derivatives of the pressure, `chi_tt` to `chi_ss`,
    are over T^2.
    """

    temperature: Array
    mu_b: Array
    mu_q: Array
    mu_s: Array
    pressure: Array
    energy_density: Array
    entropy_density: Array
    baryon_density: Array
    charge_density: Array
    strangeness_density: Array
    cs2: Array
    status: NDArray[np.int8]  # as in the table; 2 where the values are NaN or continued
    heat_capacity: Array
    c_bs: Array
    chi_tt: Array
    chi_tb: Array
    chi_tq: Array
    chi_ts: Array
    chi_bb: Array
    chi_bq: Array
    chi_bs: Array
    chi_qq: Array
    chi_qs: Array
    chi_ss: Array


class _Continued(NamedTuple):
    """In GeV and fm."""

    points: Array
    pressure: Array
    energy: Array
    gradient: Array  # (n, 4): s, n_B, n_Q, n_S
    cs2: Array


def look_up(function: Callable[[Array], Array], given: Array) -> Thermodynamics:
    """Apply one of the functions below to arguments (k, ...), on all cores."""
    if given.ndim == 1:
        columns: list[Any] = list(function(given[None])[0])
    else:
        columns = list(
            _columns(function, given.reshape(len(given), -1)).reshape(
                answers.WIDTH, *given.shape[1:]
            )
        )
    columns[answers.STATUS] = np.int8(columns[answers.STATUS])
    return Thermodynamics._make(columns)


def _columns(function: Callable[[Array], Array], given: Array) -> Array:
    columns = np.empty((answers.WIDTH, given.shape[1]))

    def work(start: int, stop: int) -> None:
        columns[:, start:stop] = function(given[:, start:stop].T.copy()).T

    in_threads(work, given.shape[1])
    return columns


def forward(model: Model, given: Array, *, continued: bool = False) -> Array:
    """Return the rows of `answers` at (T, mu_B, mu_Q, mu_S)."""
    where, points = answers.points_inside(model.limits, given)
    rows = answers.of_states(len(given), where, model.rows_at(points), model.rules["status"])
    if continued and len(where) < len(given):
        past = np.isfinite(given).all(axis=1) & (given[:, 0] >= 0)
        past[where] = False
        beyond = at_points(model, given[past])
        rows[past] = _continued_rows(_at_own_temperature(given[past], beyond), beyond)
    return rows


def inverse(solver: Solver, given: Array, *, beyond: Continuation | None = None) -> Array:
    """Return those at (e, n_B, n_Q, n_S)."""
    where, states = answers.solved_states(solver.solve_to_the_edge(from_per_fm3(given)).rows)
    rows = answers.of_states(len(given), where, states, solver.model.rules["status"])
    if beyond and np.count_nonzero(is_unsolved := np.isnan(rows[:, 0])):
        past = is_unsolved & np.isfinite(given).all(axis=1) & (given[:, 0] >= 0)
        cells = beyond(given[past])
        gradient = np.column_stack([cells.entropy, given[past, 1:]])
        values = _Continued(cells.points, cells.pressure, given[past, 0], gradient, cells.cs2)
        rows[past] = _continued_rows(values, at_points(solver.model, cells.points))
    answers.put_densities(rows, given)
    return rows


def neutral(
    model: Model, given: Array, *, charge_per_baryon: float, is_isentrope: bool = False
) -> Array:
    """Return those of neutral matter at (T, mu_B), or at (T, s/n_B)."""
    where, inside = answers.pairs_inside(model.limits, given, is_isentrope)
    found = neutrality.search(model, inside, charge_per_baryon, is_isentrope=is_isentrope)
    states = model.rows_at(found.points, found.hints)[found.solved]
    return answers.of_states(len(given), where[found.solved], states, model.rules["status"])


def freeze_out(model: Model, given: Array, *, charge_per_baryon: float) -> Array:
    """Return those of neutral matter at chemical freeze-out, at (sqrt(s_NN),)."""
    line = np.column_stack(freeze_out_line(given[:, 0]))
    return neutral(model, line, charge_per_baryon=charge_per_baryon)


def _continued_rows(values: _Continued, alike: State) -> Array:
    """The second derivatives have no dimension, and are those of the states `alike`."""
    densities = np.column_stack([values.pressure, values.energy, values.gradient])
    status = np.full(len(densities), Status.UNPHYSICAL)
    responses = np.where(np.isnan(values.pressure), np.nan, _responses(alike))
    return np.column_stack([values.points, densities, values.cs2, status, *responses])


def _responses(state: State) -> list[Array]:
    hessian = [state.hessian[:, i, j] for i, j in HESSIAN.values()]
    return [state.heat_capacity_over_t3, state.c_bs, *hessian]


def _at_own_temperature(points: Array, state: State) -> _Continued:
    unless_unphysical = np.where(np.isnan(state.pressure_over_t4), np.nan, 1)
    t_gev = unless_unphysical * points[:, 0]
    with np.errstate(over="ignore"):
        return _Continued(
            points=unless_unphysical[:, None] * points,
            pressure=to_per_fm3(state.pressure_over_t4 * t_gev * t_gev**3),
            energy=to_per_fm3(state.energy_over_t4 * t_gev * t_gev**3),
            gradient=to_per_fm3(state.gradient * t_gev[:, None] ** 3),
            cs2=state.cs2,
        )
