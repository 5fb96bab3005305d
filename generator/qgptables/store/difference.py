"""Which numbers moved between two releases, or two tables, on the nodes that they share."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.manifest import read_manifest
from qgptables.store.reading import is_table, open_in, open_path

_NODES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class Change:
    """The largest changes of one variable. The relative one, over the larger value, lets dilute matter count too."""

    absolute: float
    absolute_at: str
    relative: float
    relative_at: str


def differences(old: Path, new: Path) -> Iterator[str]:
    """Yield lines of text: one per table, and one per variable that differs."""
    if is_table(old) != is_table(new):
        raise QgpTablesError("Give two releases, or two tables.")
    if is_table(old):
        with open_path(old) as before, open_path(new) as after:
            yield from _table_lines(new.stem, before, after)
        return
    old_tables, new_tables = read_manifest(old).tables, read_manifest(new).tables
    for name in old_tables | new_tables:
        if name not in old_tables or name not in new_tables:
            yield f"{name}: only in {old if name in old_tables else new}"
            continue
        with open_in(old, name) as before, open_in(new, name) as after:
            same = old_tables[name] == new_tables[name]
            yield from [f"{name}: identical"] if same else _table_lines(name, before, after)


def _table_lines(name: str, before: xr.Dataset, after: xr.Dataset) -> Iterator[str]:
    if recast := [
        axis
        for axis in before.coords
        if axis in after.coords and not _alike(before[axis], after[axis])
    ]:
        yield f"{name}: not compared, since the dimensions or units of {recast[0]} differ"
        return
    shared = xr.align(before, after, join="inner", copy=False)
    sizes = {dim: size for dim, size in shared[0].sizes.items() if dim in after.dims}
    overlaps = [
        f"{n} nodes of {d} (old {before.sizes[d]}, new {after.sizes[d]})"
        for d, n in sizes.items()
        if n != after.sizes[d] or n != before.sizes[d]
    ]
    lines = [
        f"  {v}: only in the {'old' if v in before else 'new'}"
        for v in {**before, **after}
        if v not in before or v not in after
    ]
    for variable in (v for v in before if v in after):
        first, second = (table[variable] for table in shared)
        if not _alike(first, second):
            lines.append(f"  {variable}: its dimensions or units differ")
        elif not first.size:
            lines.append(f"  {variable}: the grids share no node")
        elif (change := largest_change(first, second)).absolute:
            unit = "" if first.attrs.get("units", "1") == "1" else f" {first.attrs['units']}"
            lines.append(
                f"  {variable}: {change.absolute:+.3g}{unit} at {change.absolute_at}; "
                f"relative {change.relative:+.3g} at {change.relative_at}"
            )
    yield f"{name}: {'changed' if lines else 'identical'}" + (
        f", compared on {', '.join(overlaps)}" if overlaps else ""
    )
    yield from lines


def _alike(first: xr.DataArray, second: xr.DataArray) -> bool:
    return first.dims == second.dims and first.attrs.get("units") == second.attrs.get("units")


def largest_change(before: xr.DataArray, after: xr.DataArray) -> Change:
    if not before.dims:
        before, after = before.expand_dims("node"), after.expand_dims("node")
    best = [(0.0, ""), (0.0, "")]
    thickness = max(_NODES_AT_ONCE * len(before) // before.size, 1)
    for start in range(0, len(before), thickness):
        part = before[start : start + thickness]
        old, new = part.values.astype(float), after[start : start + thickness].values.astype(float)
        change = np.nan_to_num(new - old, nan=np.inf)
        for index, values in enumerate(
            (change, change / np.fmax(np.fmax(np.abs(old), np.abs(new)), 1e-300))
        ):
            place = np.unravel_index(np.abs(values).argmax(), values.shape)
            if abs(values[place]) > abs(best[index][0]):
                where = " ".join(
                    f"{dim}={part[dim].values[i]}" for dim, i in zip(part.dims, place, strict=True)
                )
                best[index] = (float(values[place]), where)
    return Change(*best[0], *best[1])
