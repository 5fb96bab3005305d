"""A model's states in the tables' units, by T and mu or by densities, at flat arrays of points."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arguments import SINGLE_PRECISION
from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.threads import in_threads
from qgptables.core.units import from_per_fm3, to_per_fm3
from qgptables.eos.physics import neutrality
from qgptables.eos.physics.continuation.by_densities import Continuation
from qgptables.eos.physics.continuation.by_points import at_points
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.eos.physics.freeze_out import freeze_out_line
from qgptables.eos.physics.inverse import Solver
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.state import State
from qgptables.eos.physics.variables import GRADIENT, HESSIAN

# Densities that were rounded to single precision can lie this far past the domain's edge.
_ROUNDED_OVER_T = 3e-6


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


# Rows hold those fields as columns.
_DENSITY_COLUMNS = [
    Thermodynamics._fields.index(name) for name in ("energy_density", *GRADIENT[1:])
]
_STATUS_COLUMN = Thermodynamics._fields.index("status")


def look_up(function: Callable[[Array], Array], given: Array) -> Thermodynamics:
    """Apply one of the functions below to arguments (k, ...), on all cores."""
    flat = given.reshape(len(given), -1).T
    rows = _blank(len(flat))

    def work(start: int, stop: int) -> None:
        rows[start:stop] = function(np.ascontiguousarray(flat[start:stop]))

    in_threads(work, len(flat))
    columns: list[Any] = list(rows.T.copy())
    columns[_STATUS_COLUMN] = columns[_STATUS_COLUMN].astype(np.int8)
    return Thermodynamics._make(column.reshape(given.shape[1:])[()] for column in columns)


def forward(model: Model, points: Array, *, continued: bool = False) -> Array:
    """Return the rows at (T, mu_B, mu_Q, mu_S)."""
    points = _rounded_onto(model.domain, points)
    rows = _blank(len(points))
    inside = model.domain.contains(points)
    state = model.unchecked(points[inside])
    rows[inside] = _rows(model, state, state.is_physical)
    past = ~inside & np.isfinite(points).all(axis=1) & (points[:, 0] >= 0)
    if continued and past.any():
        beyond = at_points(model, points[past])
        rows[past] = _continued_rows(_at_own_temperature(points[past], beyond), beyond)
    return rows


def inverse(solver: Solver, given: Array, *, beyond: Continuation | None = None) -> Array:
    """Return the rows at (e, n_B, n_Q, n_S)."""
    found = solver.solve_to_the_edge(from_per_fm3(given))
    solved = found.is_solved(_ROUNDED_OVER_T * found.state.t_gev)
    rows = _rows(solver.model, found.state, solved)
    past = ~solved & np.isfinite(given).all(axis=1) & (given[:, 0] >= 0)
    if beyond and past.any():
        cells = beyond(given[past])
        gradient = np.column_stack([cells.entropy, given[past, 1:]])
        values = _Continued(cells.points, cells.pressure, given[past, 0], gradient, cells.cs2)
        rows[past] = _continued_rows(values, at_points(solver.model, cells.points))
    rows[:, _DENSITY_COLUMNS] = np.where(np.isnan(rows[:, :1]), np.nan, given)
    return rows


def neutral(model: Model, given: Array, *, charge_per_baryon: float) -> Array:
    """Return the rows of neutral matter at (T, mu_B)."""
    t_gev = _rounded_temperatures(model.domain, given[:, 0])
    most_gev = neutrality.most_mu_b_gev(model.domain, t_gev)
    mu_b_gev = _if_rounding(given[:, 1], given[:, 1].clip(-most_gev, most_gev))
    inside = in_range(t_gev, model.domain.t_range_gev) & (np.abs(mu_b_gev) <= most_gev)
    solve = partial(neutrality.solve_neutral, charge_per_baryon=charge_per_baryon)
    return _solved_rows(model, inside, *solve(model, t_gev[inside], mu_b_gev[inside]))


def isentrope(model: Model, given: Array, *, charge_per_baryon: float) -> Array:
    """Return the rows of neutral matter at (T, s/n_B)."""
    t_gev = _rounded_temperatures(model.domain, given[:, 0])
    inside = in_range(t_gev, model.domain.t_range_gev) & (np.abs(given[:, 1]) > 0)
    solve = partial(neutrality.solve_isentrope, charge_per_baryon=charge_per_baryon)
    return _solved_rows(model, inside, *solve(model, t_gev[inside], given[inside, 1]))


def freeze_out(model: Model, given: Array, *, charge_per_baryon: float) -> Array:
    """Return the rows of neutral matter at chemical freeze-out, at (sqrt(s_NN),)."""
    line = np.column_stack(freeze_out_line(given[:, 0]))
    return neutral(model, line, charge_per_baryon=charge_per_baryon)


def _solved_rows(
    model: Model, inside: NDArray[np.bool_], points: Array, solved: NDArray[np.bool_]
) -> Array:
    rows = _blank(len(inside))
    state = model(points)
    rows[inside] = _rows(model, state, solved & state.is_physical)
    return rows


def _blank(count: int) -> Array:
    rows = np.full((count, len(Thermodynamics._fields)), np.nan)
    rows[:, _STATUS_COLUMN] = Status.UNPHYSICAL
    return rows


def _rows(model: Model, state: State, is_valid: NDArray[np.bool_]) -> Array:
    gradient = state.gradient * state.points[:, :1] ** 3
    densities = np.column_stack([state.pressure_gev4, state.densities[:, 0], gradient])
    status = model.status(state.points, is_valid)
    rows = np.column_stack(
        [state.points, to_per_fm3(densities), state.cs2, status, *_responses(state)]
    )
    rows[~is_valid] = _blank(1)
    return rows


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


def _rounded_onto(domain: Domain, points: Array) -> Array:
    """Put back on the domain's edge what single precision rounded past it."""
    points = points.copy()
    with np.errstate(all="ignore"):  # the points may be any numbers
        outside = np.flatnonzero(~domain.contains(points))
        nearest = domain.nearest(points[outside])
        size_gev = np.abs(nearest).max(axis=1)
        is_rounding = np.abs(points[outside] - nearest).max(axis=1) <= SINGLE_PRECISION * size_gev
    points[outside[is_rounding]] = nearest[is_rounding]
    return points


def _rounded_temperatures(domain: Domain, t_gev: Array) -> Array:
    return _if_rounding(t_gev, t_gev.clip(*domain.t_range_gev))


def _if_rounding(given: Array, nearest: Array) -> Array:
    with np.errstate(invalid="ignore"):
        is_rounding = np.abs(given - nearest) <= SINGLE_PRECISION * np.abs(nearest)
    return np.where(is_rounding, nearest, given)
