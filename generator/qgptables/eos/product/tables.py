"""Evaluates the models on the recipe's grids, in the tables' units."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.core.units import HBARC_GEV_FM
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import at_zero_density, susceptibilities
from qgptables.eos.physics.variables import DENSITIES, HESSIAN
from qgptables.eos.product import invariants, schemas
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.stages import model_from
from qgptables.eos.training.network import SPECIES
from qgptables.lattice.flavour import table_name
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.result import Results


def status(model: Model, state: State) -> NDArray[np.int64]:
    trusted = np.where(model.is_constrained(state.points), Status.CONSTRAINED, Status.EXTRAPOLATED)
    return np.where(state.physical, trusted, Status.UNPHYSICAL)


def _thermodynamics(state: State) -> dict[str, Array]:
    t_gev = state.points[..., 0]
    per_fm3 = (t_gev / HBARC_GEV_FM) ** 3
    return {
        "pressure": state.pressure * t_gev * per_fm3,
        "energy_density": state.energy * t_gev * per_fm3,
        **{name: state.gradient[..., i] * per_fm3 for i, name in enumerate(DENSITIES)},
        "cs2": state.cs2,
        "c_bs": state.c_bs,
    }


def _eos_coordinates(settings: EosSettings) -> Arrays:
    return {name: getattr(settings.grid, name).nodes() for name in schemas.EOS.coordinates}


def _eos(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    model = model_from(results)
    state, masses = model.with_masses(
        np.stack(np.meshgrid(*coordinates.values(), indexing="ij"), axis=-1)
    )
    return {
        **_thermodynamics(state),
        "trace_anomaly": state.trace,
        "heat_capacity": state.heat_capacity,
        **{name: state.hessian[..., i, j] for name, (i, j) in HESSIAN.items()},
        **{f"mass_{species}": masses[..., i] for i, species in enumerate(SPECIES)},
        "status": status(model, state),
    }


def _member_coordinates(settings: EosSettings) -> dict[str, NDArray[np.generic]]:
    return {
        "member": np.arange(settings.members.count + 1),
        "temperature": settings.grid.temperature.nodes(),
    }


def _neutral_coordinates(settings: EosSettings) -> Arrays:
    return _member_coordinates(settings) | {"mu_b": settings.grid.neutral_mu_b.nodes()}


def _neutral(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (member,) = coordinates["member"]
    model = model_from(results, member)
    t_gev, mu_b = np.meshgrid(coordinates["temperature"], coordinates["mu_b"], indexing="ij")
    points, solved = solve_neutral(model, t_gev.ravel(), mu_b.ravel())
    state = model(points)
    values = _thermodynamics(state) | {"mu_q": points[:, 2], "mu_s": points[:, 3]}
    flags = {"status": np.where(solved, status(model, state), Status.UNPHYSICAL)}
    return {name: array.reshape(1, *t_gev.shape) for name, array in {**values, **flags}.items()}


def _susceptibilities(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (member,) = coordinates["member"]
    model, t_gev = model_from(results, member), coordinates["temperature"]
    values = {
        table_name(charges): chi[None] for charges, chi in susceptibilities(model, t_gev).items()
    }
    return {**values, "status": status(model, model(at_zero_density(t_gev)))[None]}


TABLES = (
    Table(
        schemas.EOS, _eos_coordinates, _eos, (invariants.EULER, invariants.STABLE, invariants.SOUND)
    ),
    Table(
        schemas.EOS_NEUTRAL,
        _neutral_coordinates,
        _neutral,
        (invariants.EULER, invariants.SOUND, invariants.NEUTRAL),
        slab_nodes=1,  # one member at a time
    ),
    Table(
        schemas.SUSCEPTIBILITIES,
        _member_coordinates,
        _susceptibilities,
        (invariants.FLUCTUATIONS,),
        slab_nodes=1,
    ),
)
