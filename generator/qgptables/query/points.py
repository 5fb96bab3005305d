"""Evaluates a table at points that a user typed or listed in a file."""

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
from qgptables.store.schema import TableSchema

_BATCH = 5000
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
                f"Cannot use {word!r}. Give each of {', '.join(schema.coordinates)} once, as NAME=VALUE."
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
    """Return the points' coordinates, the variables' values and the status. Points outside give NaN, if allowed."""
    names, dims = _chosen(schema, columns, variables)
    count = len(next(iter(columns.values())).cells) if columns else 1
    points, stencils, outside = {}, {}, np.zeros(count, dtype=bool)
    for dim in dims:
        spec, axis = schema.coordinates[dim], table[dim].values
        column = columns.get(dim) or Column(dim, None, [str(spec.default)] * count, None)
        if spec.discrete or spec.dtype in ("str", "int32"):
            indices = _node_indices(column, axis, spec.units or "1")
            points[dim], stencils[dim] = axis[indices], Stencil.at(indices)
            continue
        points[dim] = x = column.numbers(spec.units or "1")
        beyond = (x < axis[0] - 1e-12) | (x > axis[-1] + 1e-12)
        if beyond.any() and not allow_outside:
            unit, row = "" if spec.units == "1" else f" {spec.units}", int(beyond.argmax())
            raise OutOfRangeError(
                f"{column.place(row)} = {x[row]:g}{unit} is outside the table, which runs from {axis[0]:g} to "
                f"{axis[-1]:g}{unit}. {'Write out other units, as in 155MeV. ' * (spec.units == 'GeV')}"
                "For NaN there, pass --nan."
            )
        outside |= beyond
        stencils[dim] = Stencil.around(axis, np.where(beyond, axis[0], x))
    return points | _values(table, names, stencils, outside)


def _chosen(
    schema: TableSchema, columns: Mapping[str, Column], variables: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the variables to evaluate, by default all that the point has the coordinates for, and their dimensions."""
    for name in variables:
        if name not in schema.variables:
            raise QgpTablesError(
                f"{schema.name} has no variable {name!r}. Choose from {', '.join(schema.variables)}."
            )
    known = {
        name
        for name, spec in schema.coordinates.items()
        if name in columns or spec.default is not None
    }
    possible = [name for name, spec in schema.variables.items() if set(spec.dims) <= known]
    names = list(
        variables
        or [name for name in possible if not name.startswith("status")]
        or list(schema.variables)[:1]
    )
    dims = [
        dim
        for dim in schema.coordinates
        if any(dim in schema.variables[name].dims for name in names)
    ]
    if missing := [dim for dim in dims if dim not in known]:
        raise QgpTablesError(
            f"{schema.name} needs a value of {' and '.join(missing)}, as in {missing[0]}=VALUE."
        )
    if unused := [dim for dim in columns if dim not in dims]:
        raise QgpTablesError(
            f"{', '.join(names)} does not depend on {unused[0]}. Leave it out, or name --variables that do."
        )
    flags = [
        name
        for name, spec in schema.variables.items()
        if name.startswith("status") and set(spec.dims) <= set(dims)
    ]
    return [name for name in names if name not in flags] + flags, dims


def _node_indices(column: Column, axis: NDArray[Any], unit: str) -> NDArray[np.intp]:
    if axis.dtype.kind in "if":
        matches = np.isclose(column.numbers(unit)[:, None], axis, rtol=1e-9, atol=0)
    else:
        matches = np.array([cell.strip().lower() for cell in column.cells])[:, None] == [
            s.lower() for s in axis
        ]
    if not matches.any(axis=1).all():
        row = int(matches.any(axis=1).argmin())
        raise QgpTablesError(
            f"{column.place(row)} = {column.cells[row]!r} is not one of {', '.join(map(str, axis))}."
        )
    return matches.argmax(axis=1)


def _values(
    table: xr.Dataset,
    names: Sequence[str],
    stencils: Mapping[str, Stencil],
    outside: NDArray[np.bool_],
) -> dict[str, NDArray[Any]]:
    spans = {
        dim: slice(int(s.indices.min()), int(s.indices.max()) + 1) for dim, s in stencils.items()
    }
    part = table[list(names)].isel(spans).compute()  # for one point, only its neighbourhood is read
    pieces: dict[str, list[NDArray[Any]]] = {name: [] for name in names}
    for rows in np.array_split(np.arange(len(outside)), -(-len(outside) // _BATCH)):
        local = {
            dim: Stencil(s.indices[rows] - spans[dim].start, *(w[rows] for w in s[1:]))
            for dim, s in stencils.items()
        }
        smooth = np.ones(len(rows), dtype=bool)
        for name in reversed(names):  # status first: a cubic must not reach over to stand-ins
            own = [local[str(dim)] for dim in part[name].dims]
            block = gather(part[name].values, own)
            if name.startswith("status"):
                smooth &= (block != Status.UNPHYSICAL).reshape(len(rows), -1).all(axis=1)
                pieces[name].append(
                    np.where(outside[rows], Status.UNPHYSICAL, worst_status(block, own))
                )
            else:
                pieces[name].append(
                    np.where(outside[rows], np.nan, interpolate(block, own, smooth))
                )
    return {name: np.concatenate(arrays) for name, arrays in pieces.items()}
