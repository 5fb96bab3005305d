"""How `eval` prints its values."""

import csv
import io
import operator
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import orjson

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.status import Status
from qgptables.inputs.column import Column
from qgptables.query.points import Points
from qgptables.store.contents.schema import TableSchema

_ROWS_AT_ONCE = 2000
_DIGITS = 9
_EXACT_POWERS = np.array([float(10**n) for n in range(23)])  # a double holds no higher one
# A spreadsheet would run a cell that starts like a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)[-+=@]", re.IGNORECASE)


def print_point(values: Mapping[str, Any], schema: TableSchema) -> None:
    for name, (value,) in values.items():
        unit = Status(value).name.lower() if name in schema.flags else schema.everything[name].units
        print(f"{name:<28} {_cell(value)} {'' if unit in ('1', None) else unit}".rstrip())


def print_account(points: Points, coordinates: Mapping[str, Any]) -> None:
    """Say on standard error what was read, and which coordinates took their defaults."""
    defaults = {name: _cell(x[0]) for name, x in coordinates.items() if name not in points.columns}
    for name, default in defaults.items():
        points.require_not_kept(name, default)
    listed = ", ".join(f"{name} = {default}" for name, default in defaults.items())
    print(points.account + (f" By default, {listed}." if defaults else ""), file=sys.stderr)


def print_csv(kept: Sequence[Column], values: Mapping[str, Any], schema: TableSchema) -> None:
    """Print the user's kept columns as they were written, and then the values."""
    own = [f"{each.name} [{each.unit}]" if each.unit else each.name for each in kept]
    headings = [*map(_as_text, own), *(schema.everything[name].heading(name) for name in values)]
    sys.stdout.write(_quoted([headings]))
    for start in range(0, len(next(iter(values.values()))), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        lines = _lines([array[rows] for array in values.values()])
        if kept:
            texts = zip(*(map(_as_text, column.cells[rows]) for column in kept), strict=True)
            starts = _quoted([*own, ""] for own in texts).split("\n")
            lines = list(map(operator.add, starts, lines))
        print("\n".join(lines))


def _quoted(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _lines(columns: Sequence[Array]) -> list[str]:
    """Return the rows as CSV. Labels need no quotes.

    orjson writes numbers several times as fast as Python does. It writes null for a NaN, which
    keeps the place of each cell that is left to Python.
    """
    numbers = np.array([_rounded(column) for column in columns])
    is_left = np.isnan(numbers)
    left = np.empty(numbers.shape, dtype=object)
    for cells, rows, column in zip(left, is_left, columns, strict=True):
        cells[rows] = [_cell(value) for value in column[rows].tolist()]
    nested = orjson.dumps(numbers.T.copy(), option=orjson.OPT_SERIALIZE_NUMPY).decode()
    template = nested.replace(".0,", ",").replace(".0]", "]").replace("null", "%s")
    return (template[2:-2] % tuple(left.T[is_left.T])).split("],[")


def _rounded(column: Array) -> Array:
    """Return the floats nearest to the first `_DIGITS`, or NaN where that takes more than this."""
    if column.dtype.kind not in "fiu":
        return np.full(len(column), np.nan)
    numbers = column.astype(float) + 0  # adding 0 turns -0.0 into 0.0
    decimals = _DIGITS - 1 - np.floor(np.log10(np.abs(np.where(numbers == 0, 1, numbers))))
    is_exact = (decimals >= 0) & (decimals < len(_EXACT_POWERS))
    scale = np.where(is_exact, _EXACT_POWERS[np.where(is_exact, decimals, 0).astype(int)], np.nan)
    return np.rint(numbers * scale) / scale


def count_continued(status: Any) -> None:
    if count := (status == Status.UNPHYSICAL).sum():
        print(
            f"Status 2 at {count} of {len(status)} points: those may not be QCD.", file=sys.stderr
        )


def count_gaps(variables: Sequence[Any]) -> None:
    """Say at how many points there is a NaN. If there is nothing else, a unit is likely wrong."""
    gaps = [np.isnan(values) for values in variables if values.dtype.kind == "f"]
    if gaps and all(each.all() for each in gaps):
        raise QgpTablesError(
            "Every value is NaN. Check the units; without --nan, an error says why."
        )
    if gaps:
        with_gap = np.any(gaps, axis=0)
        print(f"NaN at {with_gap.sum()} of {len(with_gap)} points.", file=sys.stderr)


def _as_text(cell: Any) -> str:
    text = str(cell).replace("\N{NO-BREAK SPACE}", " ")
    return f"'{text}" if _FORMULA.match(text) else text


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else f"{value + 0:.{_DIGITS}g}"
