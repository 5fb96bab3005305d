"""The reader's side: verified access to a table, in a folder or behind a URL."""

import hashlib
import os
from pathlib import Path
from typing import Literal

import xarray as xr

from qgptables.errors import QgpTablesError
from qgptables.release.download import cache_dir, download, local_folder
from qgptables.release.files import release_name
from qgptables.release.registry import REGISTRY, entries_of, file_faults, read_registry
from qgptables.release.stage import Result, Results

Format = Literal["netcdf", "zarr"]
SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr"}


def fetch(name: str, *, release: str, source: str | Path | None = None, format: Format = "netcdf") -> Path:
    """Return the path of a table, after checking it against the release's registry.

    `source` is the folder or URL that holds the releases; by default QGPTABLES_SOURCE, or else ./tables.
    A table behind a URL is downloaded into the cache once, and is then there offline.
    """
    if format not in SUFFIXES:
        raise QgpTablesError(f"There is no format {format!r}. Choose from {', '.join(SUFFIXES)}.")
    base = f"{str(source or os.environ.get('QGPTABLES_SOURCE') or 'tables').rstrip('/')}/{release_name(release)}"
    folder = local_folder(base) or cache_dir() / "releases" / hashlib.sha256(base.encode()).hexdigest()[:16] / release
    return _verified(folder, base, name, SUFFIXES[format])


def _verified(folder: Path, base: str, name: str, suffix: str) -> Path:
    local = local_folder(base)
    hashes = read_registry(folder / REGISTRY) if local else _remote_registry(base, folder / REGISTRY)
    entries = entries_of(hashes, name + suffix)
    if not entries:
        tables = ", ".join(entry.removesuffix(".nc") for entry in hashes if entry.endswith(".nc"))
        raise QgpTablesError(f"{base} has no table {name!r}. It holds {tables}.")
    if not local:
        for entry, sha256 in entries.items():
            download(base, entry, sha256, folder / entry)
    else:
        _require_whole(folder, entries)
    return folder.absolute() / (name + suffix)


def open_table(name: str, *, release: str, source: str | Path | None = None, format: Format = "netcdf") -> xr.Dataset:
    """Open a verified table; values are read when they are used. The arguments are those of `fetch`."""
    return open_path(fetch(name, release=release, source=source, format=format))


def open_in(release: Path, name: str) -> xr.Dataset:
    """Open a verified table of a release folder, whatever that folder is called."""
    return open_path(_verified(release, str(release), name, ".nc"))


def open_models(release: Path) -> Results:
    """Return a release's stage results, after checking them against its registry."""
    entries = entries_of(read_registry(release / REGISTRY), "models")
    _require_whole(release, entries)
    return {Path(entry).stem: Result.load(release / entry) for entry in entries}


def _require_whole(release: Path, entries: dict[str, str]) -> None:
    if fault := next(file_faults(release, entries), None):
        raise QgpTablesError(f"{fault}. Copy or build the release again.")


def open_path(path: Path) -> xr.Dataset:
    if not path.exists():
        raise QgpTablesError(f"There is no {path}.")
    try:
        return xr.open_dataset(path, engine="zarr" if path.is_dir() else "netcdf4", cache=False)
    except (OSError, ValueError, KeyError) as error:
        raise QgpTablesError(f"{path} is not a whole NetCDF or Zarr table.") from error


def _remote_registry(base: str, cached: Path) -> dict[str, str]:
    """A published release never changes, so its registry is downloaded once."""
    if not cached.exists():
        download(base, REGISTRY, None, cached)
    try:
        return read_registry(cached)
    except QgpTablesError as error:
        cached.unlink()
        raise QgpTablesError(f"{base}/{REGISTRY} is not a registry. Is the source the right URL?") from error
