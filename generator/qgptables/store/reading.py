"""The reader's side: verified access to a table, in a folder or behind a URL."""

import hashlib
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Literal

import pooch
import xarray as xr

from qgptables.core.errors import DownloadError, MismatchError, QgpTablesError
from qgptables.store.download import cache_dir, download, local_folder
from qgptables.store.files import release_name
from qgptables.store.manifest import MANIFEST
from qgptables.store.registry import (
    REGISTRY,
    REPORT_PAGE,
    listed_entries,
    read_registry,
    require_whole,
)

Format = Literal["netcdf", "zarr"]
_SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr"}
_NOT_TABLES = {"report": REPORT_PAGE, "all": ""}
_PARALLEL_DOWNLOADS = 8


def fetch(
    name: str,
    *,
    release: str,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> Path:
    """Return the path of a table, the "report" or "all" of a release, once it is verified.

    `source` is the folder or URL that holds the releases: by default QGPTABLES_SOURCE, or else
    ./tables. What is behind a URL is downloaded into the cache once, and is then there offline.
    Give `registry_sha256` to pin the registry itself, and with it every number.
    """
    if format not in _SUFFIXES:
        raise QgpTablesError(f"There is no format {format!r}. Choose from {', '.join(_SUFFIXES)}.")
    pin = None if registry_sha256 is None else _plain_sha256(registry_sha256)
    root = str(source or os.environ.get("QGPTABLES_SOURCE") or "tables").rstrip("/")
    base = f"{root}/{release_name(release)}"
    item = name if name in _NOT_TABLES else name + _SUFFIXES[format]
    if folder := local_folder(base):
        require_whole(folder, item)
        if pin and pooch.file_hash(folder / REGISTRY) != pin:
            raise _not_pinned(base)
    else:
        folder = cache_dir() / "releases" / hashlib.sha256(base.encode()).hexdigest()[:16] / release
        _download_registry(base, folder, pin)
        _download_files(base, folder, listed_entries(folder, item))
    return folder.absolute() / _NOT_TABLES.get(name, item)


def open_table(
    name: str,
    *,
    release: str,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> xr.Dataset:
    """Return a verified table, whose values are read on use. The arguments are as for `fetch`."""
    return open_path(
        fetch(name, release=release, source=source, format=format, registry_sha256=registry_sha256)
    )


def open_in(release: Path, name: str) -> xr.Dataset:
    """Open a verified table of a release folder, whatever that folder is called."""
    require_whole(release, f"{name}.nc")
    return open_path(release / f"{name}.nc")


def is_table(path: Path) -> bool:
    return path.suffix in _SUFFIXES.values() and not (path / MANIFEST).exists()


def open_path(path: Path) -> xr.Dataset:
    if not path.exists():
        raise QgpTablesError(f"There is no {path}.")
    try:
        return xr.open_dataset(path, engine="zarr" if path.is_dir() else "netcdf4", cache=False)
    except (OSError, ValueError, KeyError) as error:
        raise QgpTablesError(f"{path} is not a whole NetCDF or Zarr table.") from error


def slabs(table: xr.Dataset, dim: str) -> Iterator[xr.Dataset]:
    """Yield the table in memory, one stored chunk at a time."""
    thickness = max(
        variable.encoding.get("preferred_chunks", {}).get(dim, 1)
        for variable in table.data_vars.values()
    )
    for start in range(0, table.sizes[dim], thickness):
        yield table.isel({dim: slice(start, start + thickness)}).compute()


def _plain_sha256(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise QgpTablesError(f"{text!r} is not a SHA-256. Give its 64 hexadecimal digits.")
    return digits


def _not_pinned(base: str) -> QgpTablesError:
    return QgpTablesError(
        f"{base}/{REGISTRY} does not have the pinned SHA-256. It is another release."
    )


def _download_files(base: str, folder: Path, entries: dict[str, str]) -> None:
    targets = [folder / name for name in entries]
    try:
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            list(pool.map(partial(download, base), entries, entries.values(), targets))
    except MismatchError as error:
        raise MismatchError(
            f"{error} If the release was rebuilt since you first used it, delete {folder}."
        ) from error


def _download_registry(base: str, folder: Path, pin: str | None) -> None:
    """A published release never changes, so its registry is downloaded once."""
    try:
        download(base, REGISTRY, pin, folder / REGISTRY)
    except MismatchError as error:
        raise _not_pinned(base) from error
    except DownloadError as error:
        raise DownloadError(
            f"{error} Check the source, whose index.json lists its releases."
        ) from error
    try:
        read_registry(folder / REGISTRY)
    except QgpTablesError as error:
        (folder / REGISTRY).unlink()
        raise QgpTablesError(
            f"{base}/{REGISTRY} is not a registry. Is the source the right URL?"
        ) from error
