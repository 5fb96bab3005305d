"""Evaluates a table at points: which variables, where on its axes, and whether that is allowed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arguments import SINGLE_PRECISION
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.status import Status
from qgptables.inputs.column import Column
from qgptables.inputs.text import MISSING
from qgptables.query.points import Points, described
from qgptables.store.contents.schema import BY_DENSITIES, UNPHYSICAL_WHERE, TableSchema, Variable

Values = dict[str, NDArray[Any]]
Evaluator = Callable[[Values], Mapping[str, NDArray[Any]]]  # from coordinates to variables

FOR_NAN = 'For NaN there, pass --nan, or in Python outside="nan".'
_BATCH = 5000
_NO_NODE = -1


def chosen_variables(schema: TableSchema, points: Points, asked: Sequence[str]) -> list[str]:
    """Return those asked for, or all that the points have the coordinates for. Flags come last."""
    for name in asked:
        if name not in schema.variables:
            raise QgpTablesError(
                f"{schema.name} has no variable {name!r}. "
                f"Choose from {', '.join(schema.variables)}."
            )
    defaults = {name for name, each in schema.coordinates.items() if each.default is not None}
    known = defaults | set(points.columns)
    possible = [name for name in _variables_within(schema, known) if name not in schema.flags]
    names = list(asked or possible)
    if not asked:
        # If none of these uses a given coordinate, one that does will show what else is missing.
        for dim in points.columns:
            if dim not in _dims_of(schema, names):
                names.append(next(n for n, each in schema.variables.items() if dim in each.dims))
        names = names or list(schema.variables)[:1]
    dims = _dims_of(schema, names)
    if missing := [dim for dim in dims if dim not in known]:
        raise QgpTablesError(
            f"{schema.name} needs a value of {' and '.join(missing)}, as in {missing[0]}=VALUE."
        )
    if unused := [dim for dim in points.columns if dim not in dims]:
        raise QgpTablesError(
            f"{', '.join(names)} does not depend on {unused[0]}. "
            "Leave it out, or name --variables that do."
        )
    wanted = {*names, *(schema.variables[name].own_flag for name in names)}
    unwanted = _own_flags(schema) - wanted
    within = _variables_within(schema, set(dims))
    flags = [name for name in within if name in schema.flags and name not in unwanted]
    return [name for name in names if name not in flags] + flags


def evaluate(
    axes: Values,
    schema: TableSchema,
    points: Points,
    names: Sequence[str],
    evaluator: Evaluator,
    *,
    allow_outside: bool,
) -> Values:
    """Return the points' coordinates, and these variables there.

    Outside the table, and where it holds only stand-ins, that is an error or else NaN.
    """
    given: Values = {}
    placed: Values = {}
    outside = np.zeros(points.count, dtype=bool)
    for dim in _dims_of(schema, names):
        coordinate = schema.coordinates[dim]
        axis = axes[dim]
        column = points.column(dim, coordinate.default)
        if coordinate.is_discrete:
            places = _node_indices(column, axis, coordinate, allow_missing=allow_outside)
            placed[dim] = axis[places]
            given[dim] = placed[dim]
            if (places == _NO_NODE).any():
                blank = "" if coordinate.dtype == "str" else np.nan
                given[dim] = np.where(places == _NO_NODE, blank, placed[dim])
                outside |= places == _NO_NODE
        else:
            given[dim] = column.numbers(coordinate.units, allow_missing=allow_outside)
            beyond = _beyond(given[dim], axis)
            if beyond.any() and not allow_outside:
                raise _outside_error(column, given[dim], int(beyond.argmax()), axis, coordinate)
            outside |= beyond
            placed[dim] = np.where(beyond, axis[0], given[dim].clip(axis[0], axis[-1]))
    values = in_batches(evaluator, placed, schema, names, points.count)
    _blank_stand_ins(values, schema, outside, points, allow_outside=allow_outside)
    return {dim: np.broadcast_to(x, points.count) for dim, x in given.items()} | values


def in_batches(
    evaluator: Evaluator, given: Values, schema: TableSchema, names: Sequence[str], count: int
) -> Values:
    """Return the evaluator's variables at all points. Batches keep its working memory small.

    Points with the same labels go together, since a label may choose another model.
    """
    columns = {dim: np.broadcast_to(x, count) for dim, x in given.items()}
    labels = [x for x in columns.values() if x.dtype.kind != "f"]
    order = np.lexsort(labels) if labels else np.arange(count)
    values = {name: np.empty(count, np.int8 if name in schema.flags else float) for name in names}
    for start in range(0, count, _BATCH):
        rows = order[start : start + _BATCH]
        found = evaluator({dim: x[rows] for dim, x in columns.items()})
        for name in names:
            values[name][rows] = found[name]
    return values


def flags_of(schema: TableSchema, name: str, among: Iterable[str]) -> list[str]:
    """Return the flags that speak for a variable: its own, and the table's that it is within."""
    variable = schema.variables[name]
    of_others = _own_flags(schema) - {variable.own_flag}
    candidates = set(schema.flags).intersection(_variables_within(schema, set(variable.dims)))
    return [flag for flag in among if flag in candidates and flag not in of_others]


def _own_flags(schema: TableSchema) -> set[str | None]:
    return {variable.own_flag for variable in schema.variables.values()}


def _variables_within(schema: TableSchema, dims: set[str]) -> list[str]:
    return [name for name, variable in schema.variables.items() if set(variable.dims) <= dims]


def _dims_of(schema: TableSchema, names: Sequence[str]) -> list[str]:
    used = {dim for name in names for dim in schema.variables[name].dims}
    return [dim for dim in schema.coordinates if dim in used]


def _beyond(x: NDArray[Any], axis: NDArray[Any]) -> NDArray[np.bool_]:
    low, high = axis[0], axis[-1]
    inside = (x >= low - SINGLE_PRECISION * abs(low)) & (x <= high + SINGLE_PRECISION * abs(high))
    return ~inside  # NaN is beyond too


def _node_indices(
    column: Column, axis: NDArray[Any], coordinate: Variable, *, allow_missing: bool
) -> NDArray[np.int_]:
    """Return which nodes the cells name. Each distinct cell is looked up once."""
    is_label = coordinate.dtype == "str"
    if is_label:
        cells: NDArray[Any] = np.asarray(column.cells, np.dtypes.StringDType())
    else:
        cells = column.numbers(coordinate.units, allow_missing=allow_missing)
    distinct, first_rows, places = np.unique(cells, return_index=True, return_inverse=True)
    indices = []
    for cell, row in zip(distinct, first_rows, strict=True):
        if is_label:
            matches = np.array([label.lower() == str(cell).lower() for label in axis])
        else:
            matches = np.isclose(axis, cell, rtol=SINGLE_PRECISION, atol=0)
        if not matches.any() and not (allow_missing and str(cell).lower() in MISSING):
            listed = [axis[0], "...", axis[-1]] if len(axis) > 12 else axis
            raise QgpTablesError(
                f"{column.place(row)} = {str(column.cells[row])!r} "
                f"is not one of {', '.join(map(str, listed))}."
            )
        indices.append(matches.argmax() if matches.any() else _NO_NODE)
    return np.array(indices, int)[places]


def _outside_error(
    column: Column, x: NDArray[Any], row: int, axis: NDArray[Any], coordinate: Variable
) -> OutOfRangeError:
    unit = "" if coordinate.units == "1" else f" {coordinate.units}"
    hint = "Write out other units, as in 155MeV. " if coordinate.units == "GeV" else ""
    return OutOfRangeError(
        f"{column.place(row)} = {x[row]:.9g}{unit} is outside the table, which runs from "
        f"{axis[0]:g} to {axis[-1]:g}{unit}. {hint}{FOR_NAN}"
    )


def _blank_stand_ins(
    values: Values,
    schema: TableSchema,
    outside: NDArray[np.bool_],
    points: Points,
    *,
    allow_outside: bool,
) -> None:
    flags = [name for name in values if name in schema.flags]
    for flag in flags:
        values[flag][outside] = Status.UNPHYSICAL
    # A table for hydro codes gives its continuation, as their reader does.
    barring = [] if schema.declares(BY_DENSITIES) else flags
    for name in (name for name in values if name not in flags):
        for flag in flags_of(schema, name, barring):
            is_stand_in = values[flag] == Status.UNPHYSICAL
            # A variable's own flag leaves the point sound, and its other variables.
            is_fault = is_stand_in.any() and flag != schema.variables[name].own_flag
            if is_fault and not allow_outside:
                point = described(points, int(is_stand_in.argmax()))
                cause = schema.variables[flag].notes.get(UNPHYSICAL_WHERE, "unphysical")
                raise OutOfRangeError(
                    f"{schema.name} has no {name} at {point}: its status there is 2, {cause}. "
                    + FOR_NAN
                )
            values[name][is_stand_in] = np.nan
        values[name][outside] = np.nan
