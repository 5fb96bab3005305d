"""Evaluates the models on the recipe's grids, in the tables' units."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.domain import at_zero_density, grid_points
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import susceptibilities
from qgptables.eos.physics.variables import DENSITIES, HESSIAN, POINT
from qgptables.eos.product import invariants, schemas
from qgptables.eos.product.results import model_from
from qgptables.eos.product.settings import EosSettings
from qgptables.lattice.flavour import table_name
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.result import Results


def _thermodynamics(state: State) -> dict[str, Array]:
    t3_per_fm3 = to_per_fm3(state.t_gev**3)
    return {
        "pressure": state.pressure_over_t4 * state.t_gev * t3_per_fm3,
        "energy_density": state.energy_over_t4 * state.t_gev * t3_per_fm3,
        **{name: state.gradient[..., i] * t3_per_fm3 for i, name in enumerate(DENSITIES)},
        "cs2": state.cs2,
        "c_bs": state.c_bs,
    }


def _eos_coordinates(settings: EosSettings) -> Arrays:
    return {name: getattr(settings.grid, name).nodes() for name in POINT}


def _eos(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    model = model_from(results)
    points = grid_points(*(coordinates[name] for name in POINT))
    state, masses_gev = model.with_masses(points)
    return {
        **_thermodynamics(state),
        "trace_anomaly": state.trace_over_t4,
        "heat_capacity": state.heat_capacity_over_t3,
        **{name: state.hessian[..., i, j] for name, (i, j) in HESSIAN.items()},
        **{f"mass_{species}": mass_gev for species, mass_gev in masses_gev.items()},
        "status": model.status(points, state.is_physical),
    }


def _member_coordinates(settings: EosSettings) -> Arrays:
    return {
        "member": np.arange(settings.members.count + 1),
        "temperature": settings.grid.temperature.nodes(),
    }


def _neutral_coordinates(settings: EosSettings) -> Arrays:
    return {**_member_coordinates(settings), "mu_b": settings.grid.neutral_mu_b.nodes()}


def _neutral(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (member,) = coordinates["member"]
    model = model_from(results, member)
    t_gev, mu_b_gev = np.meshgrid(coordinates["temperature"], coordinates["mu_b"], indexing="ij")
    points, solved = solve_neutral(model, t_gev.ravel(), mu_b_gev.ravel())
    state = model(points)
    values: Arrays = {
        **_thermodynamics(state),
        "mu_q": points[:, 2],
        "mu_s": points[:, 3],
        "status": model.status(points, solved & state.is_physical),
    }
    return {name: array.reshape(1, *t_gev.shape) for name, array in values.items()}


def _susceptibilities(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (member,) = coordinates["member"]
    model = model_from(results, member)
    t_gev = coordinates["temperature"]
    points = at_zero_density(t_gev)
    values: Arrays = {
        **{table_name(name): chi for name, chi in susceptibilities(model, t_gev).items()},
        "status": model.status(points, model(points).is_physical),
    }
    return {name: array[None] for name, array in values.items()}


TABLES = (
    Table(
        schema=schemas.EOS,
        coordinates=_eos_coordinates,
        evaluate=_eos,
        invariants=(invariants.EULER, invariants.STABLE, invariants.SOUND),
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.EOS_NEUTRAL,
        coordinates=_neutral_coordinates,
        evaluate=_neutral,
        invariants=(invariants.EULER, invariants.SOUND, invariants.NEUTRAL),
        slab_nodes=1,  # one member at a time
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.SUSCEPTIBILITIES,
        coordinates=_member_coordinates,
        evaluate=_susceptibilities,
        invariants=(invariants.FLUCTUATIONS,),
        slab_nodes=1,
        facts=schemas.facts,
    ),
)
