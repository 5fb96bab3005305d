"""Chooses how a table of a release is evaluated: by its model, or between its nodes."""

from collections.abc import Mapping, Sequence
from typing import Any

import xarray as xr

from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.query import arrays, evaluation, potential
from qgptables.query.evaluation import Evaluator, Values
from qgptables.query.interpolator import Interpolator
from qgptables.query.points import (
    DENSITIES,
    MODEL_CHOICE,
    as_queried,
    by_coordinate,
    coordinates_of,
)
from qgptables.store.access.release import StoredRelease
from qgptables.store.contents.schema import BY_DENSITIES, BY_ITS_MODEL, TableSchema

_EXACT_TABLES = ("eos", "eos_neutral", "eos_matched")  # no interpolation keeps Euler's relation


def evaluate(
    release: StoredRelease,
    table: str,
    given: Mapping[str, Any],
    variables: str | Sequence[str],
    outside: str,
) -> xr.Dataset:
    """Return the points' coordinates, and the variables asked for, or else all that they allow."""
    require_choice("outside", outside, ("raise", "nan"))
    allowed = outside == "nan"
    asked = [variables] if isinstance(variables, str) else variables
    schema = as_queried(_schema(release, table))
    units = coordinates_of(schema)
    points, layout = arrays.flattened(by_coordinate(units, given.items()), units)
    if schema.name == "eos" and any(name in DENSITIES for name in points.columns):
        from qgptables.query import by_densities  # it loads the compiler

        values = by_densities.evaluate(release, schema, points, asked, allow_outside=allowed)
        inputs = [name for name in values if name in (*DENSITIES, *MODEL_CHOICE)]
        return arrays.as_dataset(values, schema, layout, inputs)
    if schema.name == "eos" and MODEL_CHOICE.keys() & points.columns.keys():
        raise QgpTablesError(
            "eos takes member and afterburner only with densities. By T and mu, use eos_neutral "
            "or eos_matched, or EquationOfState in Python."
        )
    of_members = "member" in points.columns
    if of_members:
        _require_by_member(schema, asked)
        schema = schema.of_members()
    names = evaluation.chosen_variables(schema, points, asked)
    axes, evaluator = _evaluator(release, schema, names, of_members=of_members)
    values = evaluation.evaluate(axes, schema, points, names, evaluator, allow_outside=allowed)
    return arrays.as_dataset(values, schema, layout, [dim for dim in axes if dim in values])


def _require_by_member(schema: TableSchema, asked: Sequence[str]) -> None:
    central_only = schema.variables.keys() - schema.of_members().variables.keys()
    for name in central_only.intersection(asked):
        raise QgpTablesError(
            f"{name} does not go with a member. Leave out member, or ask for the plain variable."
        )


def _schema(release: StoredRelease, table: str) -> TableSchema:
    if release.is_package and table in _EXACT_TABLES:
        from qgptables.eos.api import package_schema

        return package_schema(table)
    return release.schema(table)


def _evaluator(
    release: StoredRelease, schema: TableSchema, names: Sequence[str], *, of_members: bool
) -> tuple[Values, Evaluator]:
    if schema.name in _EXACT_TABLES:
        from qgptables.eos.api import ExactTable  # it loads the compiler

        exact = ExactTable(release, schema.name)
        return exact.axes(), exact
    if schema.declares(BY_ITS_MODEL) and not release.is_one_table:
        from qgptables.quasiparticles import api  # it loads the compiler

        transport = api.ExactTable(release, list(names))
        return transport.axes(), transport
    if schema.declares(BY_DENSITIES):
        from qgptables.query.fluid import FluidEvaluator

        fluid = FluidEvaluator(release.open(schema.name), names)
        return fluid.axes(), fluid
    with release.open(schema.name) as table:
        axes = {name: table[name].values for name in schema.coordinates}
        seen = release.schema(schema.name).with_members(table) if of_members else table
        has_jump = set(names).intersection(potential.CURVES)
        kind = potential.PotentialInterpolator if has_jump else Interpolator
        return axes, kind(seen, schema, names)
