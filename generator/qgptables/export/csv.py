"""The release's own tables as CSV, one row per node."""

import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.export.format import Format, Source
from qgptables.store.manifest import read_manifest

_MOST_NODES_BY_DEFAULT = 500_000


def _parts(source: Source) -> Iterator[tuple[str, xr.Dataset]]:
    """Yield a file name and its variables. Variables on other dimensions go to a file of their own."""
    for name in source.tables or _small_tables(source):
        table = source.table(name)
        if source.member not in table.coords.get("member", xr.DataArray([0])):
            raise QgpTablesError(f"The table {name} has no member {source.member}.")
        by_dims = defaultdict(list)
        for variable in table:
            by_dims[table[variable].dims].append(variable)
        for index, variables in enumerate(by_dims.values()):
            part = table[variables].sel(
                {"member": [source.member]} if "member" in table.dims else {}
            )
            yield f"{name}_{variables[0]}.csv" if index else f"{name}.csv", part


def _small_tables(source: Source) -> list[str]:
    entries = read_manifest(source.release).tables
    return [
        name
        for name, entry in entries.items()
        if math.prod(axis.size for axis in entry.axes.values()) <= _MOST_NODES_BY_DEFAULT
        and (not source.member or "member" in entry.axes)
    ]


def _frame(part: xr.Dataset) -> pd.DataFrame:
    frame = part.to_dataframe(part[next(iter(part))].dims).reset_index()
    units = {name: part[name].attrs.get("units", "1") for name in frame}
    return frame.rename(
        columns={name: f"{name} [{unit}]" for name, unit in units.items() if unit != "1"}
    )


def _write(source: Source, folder: Path) -> None:
    parts = dict(_parts(source))
    if not parts:
        raise QgpTablesError(
            f"{source.release} has no small table with member {source.member}. Name one with --table."
        )
    for name, part in parts.items():
        _frame(part).to_csv(folder / name, index=False, lineterminator="\n")


def _read(source: Source, folder: Path) -> dict[str, float]:
    errors = {}
    for name, part in _parts(source):
        exact = _frame(part).select_dtypes("number")
        found = pd.read_csv(folder / name)[exact.columns]
        errors[name] = float(
            np.max(
                np.abs(found.to_numpy() - exact.to_numpy())
                / np.abs(exact.to_numpy()).clip(min=1e-30)
            )
        )
    return errors


CSV = Format(
    _write,
    _read,
    1e-7,
    "One file per table and one row per node, with units in the header. The two four-dimensional tables are written "
    "only if --table names them. The release's README.md explains the variables; check `status` before you use a row.",
    options=("table",),
)
