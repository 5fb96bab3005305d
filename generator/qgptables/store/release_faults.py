"""Checks that need nothing but the files: checksums, schemas and physical invariants."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import zarr

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Invariant, Product, Table
from qgptables.store.checks import Check
from qgptables.store.manifest import MANIFEST, read_manifest
from qgptables.store.reading import is_table, open_path
from qgptables.store.registry import REGISTRY, entries_of, file_faults, own_files, read_registry
from qgptables.store.schema import TableSchema
from qgptables.store.table_faults import Inspection, fault_check, inspect_table


def tables_of(products: Sequence[Product]) -> dict[str, Table]:
    return {table.schema.name: table for product in products for table in product.tables}


def check_path(path: Path, products: Sequence[Product]) -> list[Check]:
    """Check a release, or one table. A table inside a release is held to its checksums too."""
    tables = tables_of(products)
    if not is_table(path):
        own, hashes = own_files(path, read_manifest(path).tables), read_registry(path / REGISTRY)
        unlisted = [f"{path / REGISTRY} does not list {name}" for name in own if name not in hashes]
        return [
            fault_check("checksums", [*file_faults(path, hashes), *unlisted]),
            *check_tables(path, tables),
        ]
    release = path.parent
    entries = (
        entries_of(read_registry(release / REGISTRY), path.name)
        if (release / REGISTRY).is_file()
        else {}
    )
    if entries and (release / MANIFEST).is_file():
        schema = read_manifest(release).tables[path.stem].description
    else:
        schema = _schema_of(path, tables)
    whole = checksums(release, entries) if entries else fault_check("chunks", _missing_chunks(path))
    return [whole, *inspect_table(path, schema, _invariants(tables, schema.name)).checks]


def _schema_of(path: Path, tables: Mapping[str, Table]) -> TableSchema:
    with open_path(path) as dataset:
        name = str(dataset.attrs.get("table"))
    if name not in tables:
        raise QgpTablesError(
            f"{path} is none of the tables {', '.join(tables)}: its attribute `table` is {name!r}."
        )
    return tables[name].schema


def _missing_chunks(path: Path) -> list[str]:
    """Zarr reads a missing chunk of `status` as zeros, which would pass for "constrained"."""
    arrays = zarr.open_group(path, mode="r").arrays() if path.is_dir() else ()
    return [
        f"{path / name} lacks a chunk"
        for name, array in arrays
        if array.nchunks_initialized < array.nchunks
    ]


def checksums(release: Path, hashes: Mapping[str, str]) -> Check:
    return fault_check("checksums", list(file_faults(release, hashes)))


def check_tables(release: Path, tables: Mapping[str, Table]) -> list[Check]:
    checks = []
    for name, entry in read_manifest(release).tables.items():
        checks += inspect_twins(
            release, entry.description, _invariants(tables, name), entry.values_sha256
        ).checks
    return checks


def inspect_twins(
    release: Path,
    schema: TableSchema,
    invariants: Sequence[Invariant],
    values_sha256: str | None = None,
) -> Inspection:
    """Check both formats of a table. Equal values have equal invariants, so those are measured once."""
    netcdf = inspect_table(release / f"{schema.name}.nc", schema, invariants)
    zarr = inspect_table(release / f"{schema.name}.zarr", schema, ())
    checks = netcdf.checks + zarr.checks
    if netcdf.entry and zarr.entry:
        faults = []
        if netcdf.entry.values_sha256 != zarr.entry.values_sha256:
            faults.append(f"{schema.name}.nc and {schema.name}.zarr hold different values")
        if values_sha256 not in (None, netcdf.entry.values_sha256):
            faults.append(f"the values of {schema.name}.nc are not those that {MANIFEST} records")
        checks.append(fault_check(f"{schema.name}: NetCDF and Zarr agree", faults, (schema.name,)))
    return Inspection(checks, netcdf.entry)


def _invariants(tables: Mapping[str, Table], name: str) -> Sequence[Invariant]:
    return tables[name].invariants if name in tables else ()
