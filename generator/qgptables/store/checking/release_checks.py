"""Checks that need nothing but the files: checksums, schemas and physical invariants."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import zarr

from qgptables.store.access import flat
from qgptables.store.access.reading import is_table
from qgptables.store.access.remote import is_mirror
from qgptables.store.access.table_file import schema_of
from qgptables.store.checking.table_checks import Outcome, check_table, invariants_of
from qgptables.store.contents.checks import Check, Invariant, fault_check
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import (
    MANIFEST,
    REGISTRY,
    file_faults,
    hashes_beside,
    own_files,
    read_registry,
)
from qgptables.store.contents.schema import TableSchema

KnownTables = Mapping[str, Sequence[Invariant]]  # what today's code demands of each table


def check_path(path: Path, known: KnownTables) -> list[Check]:
    """Check a release, or one table. A table inside a release is held to its checksums too."""
    if not is_table(path):
        return [check_files(path), *check_tables(path, known)]
    release = path.parent
    if entries := hashes_beside(path):
        schema = read_manifest(release).tables[path.stem].description
        whole = fault_check("checksums", list(file_faults(release, entries)))
    else:
        schema = schema_of(path)
        whole = fault_check("chunks", _missing_chunks(path))
    return [whole, *check_table(path, schema, _invariants(known, schema)).checks]


def check_copy(path: Path) -> list[Check]:
    """Check only that a release or a table is as it was built. A mirror may lack files."""
    if (path / flat.MARKER).is_file():
        return [fault_check("checksums", list(flat.faults(path)))]
    if not is_table(path):
        on_demand = read_registry(path / REGISTRY) if is_mirror(path) else {}
        return [check_files(path, {name for name in on_demand if not (path / name).exists()})]
    if entries := hashes_beside(path):
        return [fault_check("checksums", list(file_faults(path.parent, entries)))]
    return check_path(path, known={})


def check_files(release: Path, apart_from: Collection[str] = ()) -> Check:
    """Check that the registry lists all that a build wrote, and that every hash in it is right."""
    written = own_files(release, read_manifest(release).tables)
    listed = read_registry(release / REGISTRY)
    hashes = {name: sha256 for name, sha256 in listed.items() if name not in apart_from}
    unlisted = [name for name in written if name not in listed and name not in apart_from]
    faults = list(file_faults(release, hashes))
    faults += [f"{release / REGISTRY} does not list {name}" for name in unlisted]
    return fault_check("checksums", faults)


def check_tables(release: Path, known: KnownTables) -> list[Check]:
    """Check every table of a release, by the schema that the release itself records."""
    checks = []
    for entry in read_manifest(release).tables.values():
        schema = entry.description
        # Equal values have equal invariants, so one format shows them.
        netcdf = check_table(release / f"{schema.name}.nc", schema, ())
        twin = check_table(release / f"{schema.name}.zarr", schema, _invariants(known, schema))
        checks += joined(schema.name, netcdf, twin, entry.values_sha256).checks
    return checks


def joined(
    name: str, netcdf: Outcome, twin: Outcome, recorded_sha256: str | None = None
) -> Outcome:
    """Return the checks of both formats, and that of their agreement."""
    checks = netcdf.checks + twin.checks
    if netcdf.entry and twin.entry:
        faults = []
        if netcdf.entry.values_sha256 != twin.entry.values_sha256:
            faults.append(f"{name}.nc and {name}.zarr hold different values")
        if recorded_sha256 not in (None, netcdf.entry.values_sha256):
            faults.append(f"the values of {name}.nc are not those that {MANIFEST} records")
        checks.append(fault_check(f"{name}: NetCDF and Zarr agree", faults, (name,)))
    return Outcome(checks, netcdf.entry)


def _missing_chunks(path: Path) -> list[str]:
    """Zarr reads a missing chunk of `status` as zeros, which would pass for "constrained"."""
    arrays = zarr.open_group(path, mode="r").arrays() if path.is_dir() else ()
    return [
        f"{path / name} lacks a chunk"
        for name, array in arrays
        if array.nchunks_initialized < array.nchunks
    ]


def _invariants(known: KnownTables, schema: TableSchema) -> Sequence[Invariant]:
    return invariants_of(schema, known.get(schema.name, ()))
