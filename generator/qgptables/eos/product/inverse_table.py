"""The table `eos_inverse`, and its checks."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import xarray as xr
from scipy.interpolate import RegularGridInterpolator

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import GEV_PER_MEV, to_per_fm3
from qgptables.eos.physics import inverse, tilde
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.physics.inverse.edge_search import search_on_grid
from qgptables.eos.physics.inverse.interpolation import interpolation_errors, sized
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.variables import COLDEST_GEV, POINT
from qgptables.eos.product import invariants, schemas
from qgptables.eos.product.grid import InterpolationLimits
from qgptables.eos.product.results import model_from
from qgptables.eos.product.settings import EosSettings
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.access.reading import slabs
from qgptables.store.contents.checks import Check, judge
from qgptables.store.result import Results

_AXES = tuple(schemas.EOS_INVERSE.coordinates)
_OWN = (schemas.EOS_INVERSE.name,)
_SLAB_NODES = 250_000  # a few values of t_tilde, which share the solver's start
_SAMPLES = 4000
_RESIDUAL_LIMIT = 1e-8
_INTERPOLATION_LIMIT = 0.01
_LEAST_CHARGES_OVER_T3 = 1e-6  # smaller densities are judged by their absolute error


def _coordinates(settings: EosSettings) -> Arrays:
    return settings.inverse.axes()


def _evaluate(settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    t_tildes, *mu_tildes = (coordinates[name] for name in _AXES)
    solver = inverse.Solver(model_from(results))
    layers = [_layer(settings, solver, t_tilde, mu_tildes) for t_tilde in t_tildes]
    return {name: np.array([layer[name] for layer in layers]) for name in layers[0]}


def _layer(
    settings: EosSettings, solver: inverse.Solver, t_tilde: Any, mu_tildes: Sequence[Array]
) -> Arrays:
    solution = inverse.solve_on_grid(solver, t_tilde, mu_tildes)
    status = solver.model.status(solution.points, solution.solved)
    if not solution.solved.any():
        most_quarks = settings.inverse.edge_search_quarks
        solution = search_on_grid(solver.model, t_tilde, mu_tildes, most_quarks)
    trusted = status == Status.CONSTRAINED
    t_tildes = settings.inverse.axes()["t_tilde"]
    errors = interpolation_errors(solver, t_tilde, (t_tildes, *mu_tildes), solution, trusted)
    holds = _excess(errors, settings.inverse.interpolation) <= 1
    status[trusted] = np.where(holds, Status.CONSTRAINED, Status.EXTRAPOLATED)
    return {
        **{name: solution.points[..., i] for i, name in enumerate(POINT)},
        "pressure": solution.pressure_over_energy * to_per_fm3(tilde.energy_at(t_tilde)),
        "cs2": solution.cs2,
        "status": status,
    }


def _excess(errors: Array, limits: InterpolationLimits) -> Array:
    """Return the worst of the errors (n, 5) in T, the three mu and p, over its limit."""
    return (errors / [limits.relative, *3 * [limits.mu_gev], limits.relative]).max(axis=1)


TABLE = Table(
    schema=schemas.EOS_INVERSE,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=(invariants.INVERSE_SOUND,),
    slab_nodes=_SLAB_NODES,
    facts=schemas.facts,
)


def checks(
    model: Model, table: xr.Dataset, limits: InterpolationLimits, *, seed: int
) -> Iterator[Check]:
    worst = np.max([_residual(model, slab) for slab in slabs(table, "t_tilde")])
    name = "eos_inverse: the model's e, n and p at every solved node"
    yield judge(name, "invariant", "identity", worst, _RESIDUAL_LIMIT, tables=_OWN)

    name = (
        f"eos_inverse: random points of the domain, from {COLDEST_GEV / GEV_PER_MEV:g} MeV, "
        "off its axes or not found by its solver"
    )
    yield judge(name, "validation", "identity", _missed_states(model, table, seed), 0, tables=_OWN)

    name = "eos_inverse: largest multilinear error among nodes of status 0, over its limit"
    excess = _excess(_errors_at_status_0(model, table, seed), limits).max(initial=0)
    yield judge(name, "validation", "identity", excess, 1, tables=_OWN)

    state = model(model.domain.sample_collisions(_SAMPLES, seed=seed))
    axes = tuple(table[axis].values for axis in _AXES)
    exact = {"temperature": state.t_gev, "pressure": to_per_fm3(state.pressure_gev4)}
    for variable, values in exact.items():
        linear = RegularGridInterpolator(axes, table[variable].values, bounds_error=False)
        with np.errstate(invalid="ignore"):  # an unphysical model may have e < 0
            error = np.abs(linear(tilde.tilde_of(state.densities)) / values - 1).max()
        name = (
            f"eos_inverse: largest relative error of multilinear {variable}, "
            "in the range of collisions"
        )
        yield judge(name, "finding", "identity", error, _INTERPOLATION_LIMIT, tables=_OWN)


def _missed_states(model: Model, table: xr.Dataset, seed: int) -> int:
    points = model.domain.sample(_SAMPLES, seed=seed)
    densities = model(points[points[:, 0] >= COLDEST_GEV]).densities
    with np.errstate(invalid="ignore"):
        nodes = tilde.tilde_of(densities)
    first = [table[axis].values[0] for axis in _AXES]
    last = [table[axis].values[-1] for axis in _AXES]
    is_on_axes = ((nodes >= first) & (nodes <= last)).all(axis=1)
    found = inverse.Solver(model).solve(densities[is_on_axes])
    return len(densities) - int(found.is_solved().sum())


def _errors_at_status_0(model: Model, table: xr.Dataset, seed: int) -> Array:
    """Return the errors of T, mu and p (n, 5) at random states, in cells with only status 0."""
    domain = model.domain
    samples = [domain.sample(_SAMPLES, seed=seed), domain.sample_collisions(_SAMPLES, seed=seed)]
    state = model(np.vstack(samples))
    with np.errstate(invalid="ignore"):
        places = tilde.tilde_of(state.densities)
    axes = tuple(table[axis].values for axis in _AXES)

    def linear(name: str) -> Array:
        values = table[name].values.astype(float)
        return RegularGridInterpolator(axes, values, bounds_error=False)(places)

    exact = np.column_stack([state.points, to_per_fm3(state.pressure_gev4)])
    found = np.column_stack([linear(name) for name in (*POINT, "pressure")])
    return sized(found - exact, exact)[linear("status") == Status.CONSTRAINED]


def _residual(model: Model, slab: xr.Dataset) -> float:
    """Return the largest relative error of the solved nodes' e, densities and p."""
    solved = slab["status"].values != Status.UNPHYSICAL
    if not solved.any():
        return 0.0
    nodes = grid_points(*(slab[axis].values for axis in _AXES))[solved]
    wanted = tilde.densities_at(nodes)
    state = model(np.column_stack([slab[name].values[solved] for name in POINT]))
    # A density that is zero at a node is compared with the node's other densities.
    charges = np.linalg.norm(wanted[:, 1:], axis=1)
    size = np.maximum(charges, _LEAST_CHARGES_OVER_T3 * nodes[:, 0] ** 3)
    errors = (
        state.densities[:, 0] / wanted[:, 0] - 1,
        np.linalg.norm(state.densities[:, 1:] - wanted[:, 1:], axis=1) / size,
        to_per_fm3(state.pressure_gev4) / slab["pressure"].values[solved] - 1,
    )
    return float(np.abs(errors).max())
