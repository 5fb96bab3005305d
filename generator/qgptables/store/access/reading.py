"""Opening one NetCDF or Zarr table, whose values are read on use."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.access.netcdf_file import open_netcdf
from qgptables.store.contents.registry import MANIFEST
from qgptables.store.netcdf import release_pages

SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr"}


def is_table(path: Path) -> bool:
    return path.suffix in SUFFIXES.values() and not (path / MANIFEST).exists()


def open_path(path: Path, hashes: Mapping[str, str] | None = None) -> xr.Dataset:
    """With a registry's lines for it, the table gives the values of those files, or raises."""
    if not path.exists():
        raise QgpTablesError(f"There is no {path}.")
    try:
        if path.is_dir():
            table = _open_zarr(path, hashes)
        else:
            table = open_netcdf(path, hashes[path.name] if hashes else None)
    except (OSError, RuntimeError, ValueError, AttributeError, KeyError) as error:
        raise QgpTablesError(f"{path} is not a whole NetCDF or Zarr table.") from error
    table.encoding["source"] = str(path.absolute())
    return table


def _open_zarr(path: Path, hashes: Mapping[str, str] | None) -> xr.Dataset:
    from qgptables.store.access.zarr_files import verified_store  # zarr is slow to import

    store: Any = verified_store(path, hashes) if hashes else path
    table = xr.open_dataset(store, engine="zarr", cache=False)
    for variable in table.variables.values():
        # Our codecs are those of Zarr's format 2, and `to_zarr` would pass them on to its format 3.
        variable.encoding = {"preferred_chunks": variable.encoding["preferred_chunks"]}
    return table


def slabs(table: xr.Dataset, dim: str) -> Iterator[xr.Dataset]:
    """Yield the table in memory, one stored chunk at a time."""
    thickness = max(
        variable.encoding.get("preferred_chunks", {}).get(dim, 1)
        for variable in table.data_vars.values()
    )
    for start in range(0, table.sizes[dim], thickness):
        yield table.isel({dim: slice(start, start + thickness)}).compute()
        release_pages()
