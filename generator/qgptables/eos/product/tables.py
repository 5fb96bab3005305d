"""Evaluates the models on the recipe's grids, in the tables' units."""

from typing import get_args

import numpy as np
from numcodecs import BitRound

from qgptables.eos.physics.domain import at_zero_density, grid_points
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.susceptibilities import susceptibilities
from qgptables.eos.physics.trust import Flag
from qgptables.eos.physics.variables import POINT
from qgptables.eos.product import invariants, schemas
from qgptables.eos.product.choice import Models
from qgptables.eos.product.results import model_from
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.variables import eos_variables, neutral_variables
from qgptables.lattice.flavour import table_name
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.result import Results

# Thirteen digits are more than any difference needs. The others would add a seventh to the size.
_DIGITS = BitRound(keepbits=44)


def _eos_coordinates(settings: EosSettings) -> Arrays:
    return {name: getattr(settings.grid, name).nodes() for name in POINT}


def _eos(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    points = grid_points(*(coordinates[name] for name in POINT))
    return _rounded(eos_variables(model_from(results), points))


def _rounded(values: Arrays) -> Arrays:
    return {
        name: _DIGITS.encode(array.copy()).view(float) if array.dtype == float else array
        for name, array in values.items()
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
    values = _neutral_plane(model_from(results, member), coordinates, with_cumulants=True)
    return {name: array[None] for name, array in values.items()}


def _neutral_plane(model: Model, coordinates: Arrays, *, with_cumulants: bool) -> Arrays:
    t_gev, mu_b_gev = np.meshgrid(coordinates["temperature"], coordinates["mu_b"], indexing="ij")
    values = neutral_variables(
        model, t_gev.ravel(), mu_b_gev.ravel(), with_cumulants=with_cumulants
    )
    return {name: array.reshape(t_gev.shape) for name, array in _rounded(values).items()}


def _matched_coordinates(settings: EosSettings) -> Arrays:
    names = np.array(sorted(settings.afterburners))
    return {"afterburner": names, **_neutral_coordinates(settings)}


def _matched(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (afterburner,) = coordinates["afterburner"].tolist()
    models = [Models(results).chosen(member, afterburner).model for member in coordinates["member"]]
    planes = [_neutral_plane(model, coordinates, with_cumulants=False) for model in models]
    return {name: np.array([[plane[name] for plane in planes]]) for name in planes[0]}


def _susceptibilities(_settings: EosSettings, results: Results, coordinates: Arrays) -> Arrays:
    (member,) = coordinates["member"]
    model = model_from(results, member)
    t_gev = coordinates["temperature"]
    points = at_zero_density(t_gev)
    values: Arrays = {
        **{table_name(name): chi for name, chi in susceptibilities(model, t_gev).items()},
        **model.flags(points, model(points).is_physical, get_args(Flag)),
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
        schema=schemas.EOS_MATCHED,
        coordinates=_matched_coordinates,
        evaluate=_matched,
        invariants=(invariants.EULER, invariants.SOUND, invariants.NEUTRAL),
        slab_nodes=1,  # one afterburner at a time
        facts=schemas.facts,
        is_defined=lambda settings: bool(settings.afterburners),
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
