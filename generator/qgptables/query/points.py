"""Evaluates a table at points that a user typed or listed in a file."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.status import Status
from qgptables.inputs.user_table import Column, plain_name, read_user_table
from qgptables.query.interpolation import Stencil, gather, interpolate, worst_status
from qgptables.store.schema import TableSchema, is_status

_BATCH = 5000
_SLACK = 1e-12
_SHORT_NAMES = {"t": "temperature", "temp": "temperature", "r": "radius"}


def _names(schema: TableSchema) -> dict[str, str]:
    names = {plain_name(name): name for name in schema.coordinates}
    return names | {
        short: name for short, name in _SHORT_NAMES.items() if name in schema.coordinates
    }


def typed_point(schema: TableSchema, words: Sequence[str]) -> dict[str, Column]:
    columns = {}
    for word in words:
        key, equals, text = word.partition("=")
        name = _names(schema).get(plain_name(key))
        if not equals or name is None or name in columns:
            raise QgpTablesError(
                f"Cannot use {word!r}. "
                f"Give each of {', '.join(schema.coordinates)} once, as NAME=VALUE."
            )
        columns[name] = Column(name, None, [text], None)
    return columns


def listed_points(schema: TableSchema, path: Path) -> dict[str, Column]:
    return read_user_table(path, _names(schema))


def evaluate(
    table: xr.Dataset,
    schema: TableSchema,
    columns: Mapping[str, Column],
    variables: Sequence[str],
    *,
    allow_outside: bool,
) -> dict[str, NDArray[Any]]:
    """Return the points' coordinates, the values and the status. Outside, NaN if allowed."""
    names, dims = _chosen(schema, columns, variables)
    count = len(next(iter(columns.values())).cells) if columns else 1
    points = {}
    stencils = {}
    outside = np.zeros(count, dtype=bool)
    for dim in dims:
        coordinate = schema.coordinates[dim]
        axis = table[dim].values
        unit = coordinate.units or "1"
        column = columns.get(dim) or Column(dim, None, [str(coordinate.default)] * count, None)
        if coordinate.discrete or coordinate.dtype in ("str", "int32"):
            indices = _node_indices(column, axis, unit)
            points[dim] = axis[indices]
            stencils[dim] = Stencil.at(indices)
            continue
        x = column.numbers(unit)
        beyond = (x < axis[0] - _SLACK) | (x > axis[-1] + _SLACK)
        if beyond.any() and not allow_outside:
            row = int(beyond.argmax())
            raise _outside_error(f"{column.place(row)} = {x[row]:g}", axis, unit)
        outside |= beyond
        points[dim] = x
        stencils[dim] = Stencil.around(axis, np.where(beyond, axis[0], x))
    return points | _values(table, names, stencils, outside)


def _outside_error(point: str, axis: NDArray[Any], unit: str) -> OutOfRangeError:
    suffix = "" if unit == "1" else f" {unit}"
    hint = "Write out other units, as in 155MeV. " if unit == "GeV" else ""
    return OutOfRangeError(
        f"{point}{suffix} is outside the table, which runs from {axis[0]:g} to "
        f"{axis[-1]:g}{suffix}. {hint}For NaN there, pass --nan."
    )


def _chosen(
    schema: TableSchema, columns: Mapping[str, Column], variables: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the variables to evaluate, flags last, and their dimensions."""
    for name in variables:
        if name not in schema.variables:
            raise QgpTablesError(
                f"{schema.name} has no variable {name!r}. "
                f"Choose from {', '.join(schema.variables)}."
            )
    defaults = {name for name, each in schema.coordinates.items() if each.default is not None}
    known = defaults | set(columns)
    possible = [name for name in _variables_within(schema, known) if not is_status(name)]
    # With none possible, the first variable serves to name the coordinate that is missing.
    names = list(variables or possible or list(schema.variables)[:1])
    used = {dim for name in names for dim in schema.variables[name].dims}
    dims = [dim for dim in schema.coordinates if dim in used]
    if missing := [dim for dim in dims if dim not in known]:
        raise QgpTablesError(
            f"{schema.name} needs a value of {' and '.join(missing)}, as in {missing[0]}=VALUE."
        )
    if unused := [dim for dim in columns if dim not in dims]:
        raise QgpTablesError(
            f"{', '.join(names)} does not depend on {unused[0]}. "
            "Leave it out, or name --variables that do."
        )
    flags = [name for name in _variables_within(schema, used) if is_status(name)]
    return [name for name in names if name not in flags] + flags, dims


def _variables_within(schema: TableSchema, dims: set[str]) -> list[str]:
    return [name for name, variable in schema.variables.items() if set(variable.dims) <= dims]


def _node_indices(column: Column, axis: NDArray[Any], unit: str) -> NDArray[np.intp]:
    if axis.dtype.kind in "if":
        matches = np.isclose(column.numbers(unit)[:, None], axis, rtol=1e-9, atol=0)
    else:
        labels = np.array([cell.strip().lower() for cell in column.cells])
        matches = labels[:, None] == [label.lower() for label in axis]
    if not matches.any(axis=1).all():
        row = int(matches.any(axis=1).argmin())
        raise QgpTablesError(
            f"{column.place(row)} = {column.cells[row]!r} "
            f"is not one of {', '.join(map(str, axis))}."
        )
    return matches.argmax(axis=1)


def _values(
    table: xr.Dataset,
    names: Sequence[str],
    stencils: Mapping[str, Stencil],
    outside: NDArray[np.bool_],
) -> dict[str, NDArray[Any]]:
    spans = {
        dim: slice(int(stencil.indices.min()), int(stencil.indices.max()) + 1)
        for dim, stencil in stencils.items()
    }
    part = table[list(names)].isel(spans).compute()  # for one point, only its neighbourhood is read
    pieces: dict[str, list[NDArray[Any]]] = {name: [] for name in names}
    for rows in np.array_split(np.arange(len(outside)), math.ceil(len(outside) / _BATCH)):
        local = {dim: stencil.of_rows(rows, spans[dim].start) for dim, stencil in stencils.items()}
        smooth = np.ones(len(rows), dtype=bool)
        for name in reversed(names):  # status first: a cubic must not reach over to stand-ins
            own = [local[str(dim)] for dim in part[name].dims]
            block = gather(part[name].values, own)
            if is_status(name):
                smooth &= (block != Status.UNPHYSICAL).reshape(len(rows), -1).all(axis=1)
                values = np.where(outside[rows], Status.UNPHYSICAL, worst_status(block, own))
            else:
                values = np.where(outside[rows], np.nan, interpolate(block, own, smooth))
            pieces[name].append(values)
    return {name: np.concatenate(arrays) for name, arrays in pieces.items()}
