"""The release's own tables as CSV, one row per node."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.errors import QgpTablesError
from qgptables.export.format import Format
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.store.contents.manifest import TableEntry
from qgptables.store.contents.schema import CAUTION
from qgptables.store.contents.verdict import ATTRIBUTE

_MOST_NODES_BY_DEFAULT = 1_000_000
_LIMIT = 1e-7  # float32 is printed to its own precision
_NEGLIGIBLE = 1e-30  # smaller values are judged by their absolute error


def _parts(source: Source) -> Iterator[tuple[str, xr.Dataset]]:
    """Yield a file name and its variables. Those on other dimensions get a file of their own."""
    for name in _tables(source):
        table = source.release.open(name)
        table.attrs[ATTRIBUTE] = source.release.verdict(name).state
        has_members = "member" in table.dims
        if source.member not in (table["member"] if has_members else [0]):
            raise QgpTablesError(f"The table {name} has no member {source.member}.")
        if has_members:
            schema = source.release.schema(name)
            table = schema.with_members(table) if source.member else table.drop_vars(schema.twins)
            table = table.sel(member=[source.member])
        by_dims = defaultdict(list)
        for variable in table:
            by_dims[frozenset(table[variable].dims) - {"member"}].append(variable)
        main, *others = by_dims.values()
        yield f"{name}.csv", table[main]
        for variables in others:
            yield f"{name}_{variables[0]}.csv", table[variables]


def _tables(source: Source) -> Sequence[str]:
    """Return those that were asked for, or else the small ones."""

    def is_wanted(entry: TableEntry) -> bool:
        is_small = math.prod(axis.size for axis in entry.axes.values()) <= _MOST_NODES_BY_DEFAULT
        members = entry.axes["member"].size if "member" in entry.axes else 1
        return is_small and source.member < members

    entries = source.release.manifest.tables
    return source.table or [name for name, entry in entries.items() if is_wanted(entry)]


def _frame(part: xr.Dataset) -> pd.DataFrame:
    first_variable = next(iter(part.values()))
    frame = part.to_dataframe(dim_order=first_variable.dims).reset_index()
    units = {name: part[name].attrs.get("units", "1") for name in frame}
    headings = {name: f"{name} [{unit}]" for name, unit in units.items() if unit != "1"}
    if part.attrs[ATTRIBUTE] == "failed":
        frame[ATTRIBUTE] = "failed"  # a column, since CSV has no comments that all readers skip
    return frame.rename(columns=headings)


def _write(source: Source, folder: Path) -> None:
    parts = dict(_parts(source))
    if not parts:
        raise QgpTablesError(
            f"{source.release} has no small table with member {source.member}. "
            "Name one with --table."
        )
    for name, part in parts.items():
        _frame(part).to_csv(folder / name, index=False, lineterminator="\n")


def _read(source: Source, folder: Path) -> Reading:
    errors = {}
    for name, part in _parts(source):
        numbers = _frame(part).select_dtypes("number")
        exact = numbers.to_numpy()
        found = pd.read_csv(folder / name)[numbers.columns].to_numpy()
        errors[name] = float(np.max(np.abs(found - exact) / np.abs(exact).clip(min=_NEGLIGIBLE)))
    return Reading(errors)


def _explain(source: Source) -> str:
    notes = {name: source.release.schema(name).notes for name in _tables(source)}
    cautions = [f"\n\n{name}: {each[CAUTION]}" for name, each in notes.items() if CAUTION in each]
    return (
        "One file per table and one row per node, with units in the header. The "
        "large tables are written only if --table names them. The release's README.md "
        "explains the variables; check `status` before you use a row."
    ) + "".join(cautions)


CSV = Format(
    write=_write,
    read_back=_read,
    limit=_LIMIT,
    instructions=_explain,
    options=("table",),
    tables=_tables,
    member_count=lambda source: source.member_count(UNMATCHED),
)
