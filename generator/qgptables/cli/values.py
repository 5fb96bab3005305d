"""How `eval` prints its values."""

import csv
import re
import sys
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from qgptables.core.errors import QgpTablesError
from qgptables.core.status import Status

if TYPE_CHECKING:
    from qgptables.inputs.column import Column
    from qgptables.query.points import Points
    from qgptables.store.contents.schema import TableSchema

_ROWS_AT_ONCE = 10_000
_NUMBER = "%.9g"
# A spreadsheet would run a cell that starts like a formula, unless it is a plain number.
_FORMULA = re.compile(r"(?![-+][\d.]+(e[-+]?\d+)?$)[-+=@]", re.IGNORECASE)


def print_point(values: Mapping[str, Any], schema: "TableSchema") -> None:
    for name, (value,) in values.items():
        unit = Status(value).name.lower() if name in schema.flags else schema.everything[name].units
        print(f"{name:<28} {_cell(value)} {'' if unit in ('1', None) else unit}".rstrip())


def print_account(points: "Points", coordinates: Mapping[str, Any]) -> None:
    """Say on standard error what was read, and which coordinates took their defaults."""
    defaults = {name: _cell(x[0]) for name, x in coordinates.items() if name not in points.columns}
    for name, default in defaults.items():
        points.require_not_kept(name, default)
    listed = ", ".join(f"{name} = {default}" for name, default in defaults.items())
    print(points.account + (f" By default, {listed}." if defaults else ""), file=sys.stderr)


def print_csv(kept: Sequence["Column"], values: Mapping[str, Any], schema: "TableSchema") -> None:
    """Print the user's kept columns as they were written, and then the values."""
    own = [f"{each.name} [{each.unit}]" if each.unit else each.name for each in kept]
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(
        [*map(_as_text, own), *(schema.everything[name].heading(name) for name in values)]
    )
    # Labels need no quotes, and one format for a whole row is thrice as fast as one for each cell.
    is_label = [array.dtype.kind not in "fiu" for array in values.values()]
    template = ",".join("%s" if label else _NUMBER for label in is_label) + "\n"
    for start in range(0, len(next(iter(values.values()))), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cells = [
            (array[rows] if label else array[rows] + 0).tolist()  # adding 0 turns -0.0 into 0.0
            for array, label in zip(values.values(), is_label, strict=True)
        ]
        lines = [template % row for row in zip(*cells, strict=True)]
        if kept:
            texts = zip(*(map(_as_text, column.cells[rows]) for column in kept), strict=True)
            writer.writerows(
                [*own, *line[:-1].split(",")] for own, line in zip(texts, lines, strict=True)
            )
        else:
            sys.stdout.writelines(lines)


def count_continued(status: Any) -> None:
    if count := (status == Status.UNPHYSICAL).sum():
        print(
            f"Status 2 at {count} of {len(status)} points: those may not be QCD.", file=sys.stderr
        )


def count_gaps(variables: Sequence[Any]) -> None:
    """Say at how many points there is a NaN. If there is nothing else, a unit is likely wrong."""
    import numpy as np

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
    return value if isinstance(value, str) else _NUMBER % (value + 0)
