"""Opening one NetCDF or Zarr table, whose values are read on use."""

from collections.abc import Iterator
from pathlib import Path

import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.registry import MANIFEST
from qgptables.store.netcdf import open_netcdf, release_pages

SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr"}


def is_table(path: Path) -> bool:
    return path.suffix in SUFFIXES.values() and not (path / MANIFEST).exists()


def open_path(path: Path) -> xr.Dataset:
    if not path.exists():
        raise QgpTablesError(f"There is no {path}.")
    try:
        if path.is_dir():
            return xr.open_dataset(path, engine="zarr", cache=False)
        return open_netcdf(path)
    except (OSError, ValueError, AttributeError, KeyError) as error:
        raise QgpTablesError(f"{path} is not a whole NetCDF or Zarr table.") from error


def slabs(table: xr.Dataset, dim: str) -> Iterator[xr.Dataset]:
    """Yield the table in memory, one stored chunk at a time."""
    thickness = max(
        variable.encoding.get("preferred_chunks", {}).get(dim, 1)
        for variable in table.data_vars.values()
    )
    for start in range(0, table.sizes[dim], thickness):
        yield table.isel({dim: slice(start, start + thickness)}).compute()
        release_pages()
