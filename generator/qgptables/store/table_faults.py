"""Reads a table slab by slab, and finds what is wrong with it."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Invariant
from qgptables.store.checks import Check, judge
from qgptables.store.manifest import AxisSummary, TableEntry
from qgptables.store.reading import open_path
from qgptables.store.schema import Status, TableSchema


@dataclass(frozen=True)
class Inspection:
    checks: list[Check]
    entry: TableEntry | None  # None if the file is too faulty to summarise


def inspect_table(path: Path, schema: TableSchema, invariants: Sequence[Invariant]) -> Inspection:
    try:
        with open_path(path) as table:
            faults = list(schema.faults(table))
            if not faults:
                return _inspect_values(path, table, schema, invariants)
    except (QgpTablesError, OSError, RuntimeError, ValueError) as error:
        faults = [f"cannot be read ({error})"]
    return Inspection([fault_check(f"{path.name}: schema", faults, (schema.name,))], None)


def fault_check(name: str, faults: Sequence[str], tables: tuple[str, ...] = ()) -> Check:
    note = "; ".join(faults[:5]) + (f"; and {len(faults) - 5} more" if len(faults) > 5 else "")
    return judge(name, "invariant", len(faults), 0, tables=tables).model_copy(update={"note": note})


def slabs(table: xr.Dataset, dim: str) -> Iterator[xr.Dataset]:
    """Yield the table in memory, one stored chunk at a time."""
    chunks = [
        variable.encoding.get("preferred_chunks", {}).get(dim, 1)
        for variable in table.data_vars.values()
    ]
    for start in range(0, table.sizes[dim], max(chunks)):
        yield table.isel({dim: slice(start, start + max(chunks))}).compute()


def _inspect_values(
    path: Path, table: xr.Dataset, schema: TableSchema, invariants: Sequence[Invariant]
) -> Inspection:
    hashes = {name: hashlib.sha256() for name in schema.variables}
    faults: dict[str, None] = {}
    counts = dict.fromkeys(Status, 0)
    worst = np.zeros(len(invariants))
    for index, slab in enumerate(slabs(table, schema.slab_dim)):
        for name, spec in schema.variables.items():
            if index == 0 or schema.slab_dim in spec.dims:
                hashes[name].update(
                    slab[name]
                    .transpose(schema.slab_dim, ..., missing_dims="ignore")
                    .values.tobytes()
                )
            if not np.isfinite(slab[name].values).all():
                faults[f"{name} holds NaN or infinity"] = None
        if "status" in slab:
            counts = {
                status: n + int((slab["status"].values == status).sum())
                for status, n in counts.items()
            }
        if not faults:
            worst = np.maximum(worst, [invariant.measure(slab) for invariant in invariants])
    if "status" in table and sum(counts.values()) != table["status"].size:
        faults["status holds values other than 0, 1 and 2"] = None
    checks = [fault_check(f"{path.name}: schema", list(faults), (schema.name,))]
    if faults:
        return Inspection(checks, None)
    for invariant, value in zip(invariants, worst, strict=True):
        checks.append(
            judge(
                f"{path.name}: {invariant.name}",
                "invariant",
                value,
                invariant.limit,
                tables=(schema.name,),
            )
        )
    content = [f"{name} {table[name].values.tolist()}" for name in schema.coordinates]
    content += [f"{name} {hashes[name].hexdigest()}" for name in sorted(hashes)]
    entry = TableEntry(
        values_sha256=hashlib.sha256("\n".join(content).encode()).hexdigest(),
        axes={name: summarise_axis(table[name]) for name in schema.coordinates},
        status_counts={status.name.lower(): n for status, n in counts.items()},
        description=schema,
    )
    return Inspection(checks, entry)


def summarise_axis(axis: xr.DataArray) -> AxisSummary:
    values, units = np.atleast_1d(axis.values), axis.attrs.get("units", "1")
    if values.dtype.kind not in "if":
        return AxisSummary(size=len(values), span=", ".join(values))
    span = f"{values[0]:g} to {values[-1]:g}" if len(values) > 1 else f"{values[0]:g}"
    return AxisSummary(size=len(values), span=span if units == "1" else f"{span} {units}")
