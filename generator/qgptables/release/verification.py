"""Checks that need nothing but the files: checksums, schemas and physical invariants."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from qgptables.errors import QgpTablesError
from qgptables.release.checks import Check
from qgptables.release.inspection import Inspection, fault_check, inspect_table
from qgptables.release.manifest import MANIFEST, read_manifest
from qgptables.release.product import Invariant, Product, Table
from qgptables.release.reading import is_table, open_path
from qgptables.release.registry import REGISTRY, entries_of, file_faults, read_registry
from qgptables.release.schema import TableSchema


def tables_of(products: Sequence[Product]) -> dict[str, Table]:
    return {table.schema.name: table for product in products for table in product.tables}


def check_path(path: Path, products: Sequence[Product]) -> list[Check]:
    """Check a release, or one table. A table inside a release is held to its checksums too."""
    tables = tables_of(products)
    if not is_table(path):
        read_manifest(path)
        return [checksums(path, read_registry(path / REGISTRY)), *check_tables(path, tables)]
    if (path.parent / REGISTRY).is_file() and (entries := entries_of(read_registry(path.parent / REGISTRY), path.name)):
        schema = read_manifest(path.parent).tables[path.stem].description
        return [checksums(path.parent, entries), *inspect_table(path, schema, _invariants(tables, path.stem)).checks]
    with open_path(path) as dataset:
        name = dataset.attrs.get("table")
    if name not in tables:
        raise QgpTablesError(f"{path} is none of the tables {', '.join(tables)}: its attribute `table` is {name!r}.")
    return inspect_table(path, tables[name].schema, tables[name].invariants).checks


def checksums(release: Path, hashes: Mapping[str, str]) -> Check:
    return fault_check("checksums", list(file_faults(release, hashes)))


def check_tables(release: Path, tables: Mapping[str, Table]) -> list[Check]:
    checks = []
    for name, entry in read_manifest(release).tables.items():
        checks += inspect_twins(release, entry.description, _invariants(tables, name), entry.values_sha256).checks
    return checks


def inspect_twins(
    release: Path, schema: TableSchema, invariants: Sequence[Invariant], values_sha256: str | None = None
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
