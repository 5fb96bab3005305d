"""Checks one file of a table against its schema and its invariants, slab by slab."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.core.status import Status
from qgptables.store.access.reading import open_path, slabs
from qgptables.store.contents.checks import Check, Invariant, fault_check, judge
from qgptables.store.contents.manifest import AxisSummary, TableEntry
from qgptables.store.contents.schema import TableSchema
from qgptables.store.contents.values import ValuesHash


@dataclass(frozen=True)
class Outcome:
    checks: list[Check]
    entry: TableEntry | None  # None if the file is too faulty to summarise


def invariants_of(schema: TableSchema, known: Sequence[Invariant]) -> list[Invariant]:
    """Return those of today's invariants that bind this table, and that of its own bounds."""
    binding = [each for each in known if set(each.needs) <= set(schema.variables)]
    pairs = [(name, each.at_most) for name, each in schema.variables.items() if each.at_most]
    pairs += [(each.at_least, name) for name, each in schema.variables.items() if each.at_least]
    if pairs:
        binding.append(Invariant("values outside their own bounds", 0, partial(_crossings, pairs)))
    return binding


def _crossings(pairs: Sequence[tuple[str, str]], slab: xr.Dataset) -> float:
    return float(sum((slab[lower].values > slab[upper].values).sum() for lower, upper in pairs))


def check_table(path: Path, schema: TableSchema, invariants: Sequence[Invariant]) -> Outcome:
    """Return the checks of a NetCDF or Zarr file, and its entry for a manifest."""
    scan = _Scan(schema, invariants)
    try:
        with open_path(path) as table:
            faults = list(schema.faults(table)) or scan.read(table)
            entry = None if faults else scan.entry(table)
            faults += scan.values.faults(table) if entry else []
    except (QgpTablesError, OSError, RuntimeError, ValueError, KeyError) as error:
        faults = [f"cannot be read ({error})"]
        entry = None
    own = (schema.name,)
    checks = [fault_check(f"{path.name}: schema", faults, own)]
    if entry:
        checks += [
            judge(
                f"{path.name}: {invariant.name}",
                "invariant",
                "identity",
                worst,
                invariant.limit,
                tables=own,
            )
            for invariant, worst in zip(invariants, scan.worst, strict=True)
        ]
    return Outcome(checks, entry)


class _Scan:
    """Gathers in one pass all that needs the values: faults, invariants, hashes and counts."""

    def __init__(self, schema: TableSchema, invariants: Sequence[Invariant]) -> None:
        self.schema = schema
        self.invariants = invariants
        self.worst = np.zeros(len(invariants))
        self.values = ValuesHash(schema)
        self.status_counts: Counter[Status] = Counter()

    def read(self, table: xr.Dataset) -> list[str]:
        """Return the faults of the values."""
        not_finite: set[str] = set()
        for slab in slabs(table, self.schema.slab_dim):
            self.values.add(slab)
            not_finite.update(
                name for name in self.schema.variables if not np.isfinite(slab[name].values).all()
            )
            if "status" in slab:
                flags = slab["status"].values
                self.status_counts.update({each: int((flags == each).sum()) for each in Status})
            if not not_finite:
                measured = [invariant.measure(slab) for invariant in self.invariants]
                self.worst = np.maximum(self.worst, measured)
        faults = [f"{name} holds NaN or infinity" for name in sorted(not_finite)]
        if "status" in table and self.status_counts.total() != table["status"].size:
            faults.append("status holds values other than 0, 1 and 2")
        return faults

    def entry(self, table: xr.Dataset) -> TableEntry:
        axes = self.schema.coordinates
        return TableEntry(
            values_sha256=self.values.of(table),
            axes={name: AxisSummary.of(table[name]) for name in axes},
            status_counts={status.name.lower(): self.status_counts[status] for status in Status},
            description=self.schema,
        )
