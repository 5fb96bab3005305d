"""Which numbers moved between two releases, or two tables, on the nodes that they share."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.store.access.reading import is_table, open_path
from qgptables.store.access.release import StoredRelease

_NODES_AT_ONCE = 1_000_000
_TINY = 1e-300


class Change(NamedTuple):
    amount: float  # new minus old
    place: str


def differences(old: str | Path, new: str | Path) -> Iterator[str]:
    """Return lines of text: one per table, and one per variable that differs."""
    if is_table(Path(old)) != is_table(Path(new)):
        raise QgpTablesError("Give two releases, or two tables.")
    if is_table(Path(old)):
        return _file_lines(Path(old), Path(new))
    return _release_lines(StoredRelease(old), StoredRelease(new))


def _release_lines(old: StoredRelease, new: StoredRelease) -> Iterator[str]:
    old_tables = old.manifest.tables
    new_tables = new.manifest.tables
    for name in old_tables | new_tables:
        if name not in old_tables or name not in new_tables:
            yield f"{name}: only in {old if name in old_tables else new}"
            continue
        with old.open(name) as before, new.open(name) as after:
            if old_tables[name] == new_tables[name]:
                yield f"{name}: identical"
            else:
                yield from _table_lines(name, before, after)


def _file_lines(old: Path, new: Path) -> Iterator[str]:
    with open_path(old) as before, open_path(new) as after:
        yield from _table_lines(new.stem, before, after)


def largest_changes(before: xr.DataArray, after: xr.DataArray) -> tuple[Change, Change]:
    """Return the largest absolute change, and the largest as a share of the larger value.

    The second lets dilute matter count too.
    """
    if not before.dims:
        before = before.expand_dims("node")
        after = after.expand_dims("node")
    absolute = []
    relative = []
    thickness = max(_NODES_AT_ONCE * len(before) // before.size, 1)
    for start in range(0, len(before), thickness):
        slab = before[start : start + thickness]
        old = slab.values.astype(float)
        new = after[start : start + thickness].values.astype(float)
        is_same = (new == old) | (np.isnan(new) & np.isnan(old))
        change = np.where(is_same, 0.0, np.nan_to_num(new - old, nan=np.inf))
        larger = np.fmax(np.abs(old), np.abs(new))
        absolute.append(_extreme(change, slab))
        relative.append(_extreme(change / np.fmax(larger, _TINY), slab))
    return max(absolute, key=_size), max(relative, key=_size)


def _size(change: Change) -> float:
    return abs(change.amount)


def _extreme(changes: Array, slab: xr.DataArray) -> Change:
    node = np.unravel_index(np.abs(changes).argmax(), changes.shape)
    labels = [f"{dim}={slab[dim].values[i]}" for dim, i in zip(slab.dims, node, strict=True)]
    return Change(float(changes[node]), " ".join(labels))


def _table_lines(name: str, before: xr.Dataset, after: xr.Dataset) -> Iterator[str]:
    for axis in before.coords:
        if axis in after.coords and not _alike(before[axis], after[axis]):
            yield f"{name}: not compared, since the dimensions or units of {axis} differ"
            return
    old, new = xr.align(before, after, join="inner", copy=False)
    lines = list(_variable_lines(old, new))
    heading = f"{name}: {'changed' if lines else 'identical'}"
    overlaps = [
        f"{shared} nodes of {dim} (old {before.sizes[dim]}, new {after.sizes[dim]})"
        for dim, shared in old.sizes.items()
        if dim in after.dims and not shared == before.sizes[dim] == after.sizes[dim]
    ]
    yield f"{heading}, compared on {', '.join(overlaps)}" if overlaps else heading
    yield from lines


def _variable_lines(old: xr.Dataset, new: xr.Dataset) -> Iterator[str]:
    for name in dict.fromkeys([*old, *new]):
        if name not in old or name not in new:
            yield f"  {name}: only in the {'old' if name in old else 'new'}"
        elif not _alike(old[name], new[name]):
            yield f"  {name}: its dimensions or units differ"
        elif not old[name].size:
            yield f"  {name}: the grids share no node"
        elif not (_is_numeric(old[name]) and _is_numeric(new[name])):
            if not old[name].equals(new[name]):
                yield f"  {name}: its labels differ"
        else:
            absolute, relative = largest_changes(old[name], new[name])
            units = old[name].attrs.get("units", "1")
            unit = "" if units == "1" else f" {units}"
            if absolute.amount:
                yield (
                    f"  {name}: {absolute.amount:+.3g}{unit} at {absolute.place}; "
                    f"relative {relative.amount:+.3g} at {relative.place}"
                )


def _is_numeric(variable: xr.DataArray) -> bool:
    return variable.dtype.kind in "biuf"


def _alike(first: xr.DataArray, second: xr.DataArray) -> bool:
    return first.dims == second.dims and first.attrs.get("units") == second.attrs.get("units")
