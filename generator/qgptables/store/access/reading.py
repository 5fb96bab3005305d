"""The reader's side: verified access to a table, in a folder or behind a URL."""

import os
import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import pooch
import xarray as xr

from qgptables.core.errors import QgpTablesError, ValidationWarning, require_choice
from qgptables.store.access.remote import is_local_and_flat, mirror, not_pinned, provide
from qgptables.store.contents.manifest import Manifest, read_manifest
from qgptables.store.contents.registry import (
    MANIFEST,
    REGISTRY,
    REPORT_PAGE,
    read_registry,
    require_whole,
)
from qgptables.store.contents.verdict import ATTRIBUTE, Verdict, read_verdict
from qgptables.store.download import local_folder
from qgptables.store.files import release_name
from qgptables.store.netcdf import open_netcdf, release_pages

Format = Literal["netcdf", "zarr"]
_SUFFIXES = {"netcdf": ".nc", "zarr": ".zarr"}
_NOT_TABLES = {"report": REPORT_PAGE, "all": ""}


def fetch(
    name: str,
    *,
    release: str,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> Path:
    """Return the path of a table, the "report" or "all" of a release, once it is verified.

    `source` is the folder or URL that holds the releases, or a record's `doi:`. By default it is
    QGPTABLES_SOURCE, or else ./tables. What is behind a URL is downloaded into the cache once, and
    is then there offline.

    Give `registry_sha256` to pin the registry itself, and with it every number.
    What has not passed validation comes with a `ValidationWarning`.
    """
    path, verdict = locate(name, release, source, format, registry_sha256)
    _warn(verdict, path)
    return path


def locate(
    name: str, release: str, source: str | Path | None, format: Format, registry_sha256: str | None
) -> tuple[Path, Verdict]:
    """Return the path that `fetch` gives, and the verdict on it."""
    require_choice("format", format, _SUFFIXES)
    item = name if name in _NOT_TABLES else name + _SUFFIXES[format]
    folder = release_folder(release, source, registry_sha256)
    provide(folder, item)
    verdict = read_verdict(folder, None if name in _NOT_TABLES else name)
    return folder / _NOT_TABLES.get(name, item), verdict


def release_folder(release: str, source: str | Path | None, registry_sha256: str | None) -> Path:
    """Return the release's own folder, or its mirror in the cache. `provide` verifies its files."""
    pin = None if registry_sha256 is None else _plain_sha256(registry_sha256)
    root = str(source or os.environ.get("QGPTABLES_SOURCE") or "tables").rstrip("/")
    base = f"{root}/{release_name(release)}"
    folder = local_folder(base)
    if folder is None or is_local_and_flat(root, release):
        return mirror(root, release, pin).absolute()
    read_registry(folder / REGISTRY)  # it says so if this is no release
    if pin and pooch.file_hash(folder / REGISTRY) != pin:
        raise not_pinned(base)
    return folder.absolute()


def open_table(
    name: str,
    *,
    release: str,
    source: str | Path | None = None,
    format: Format = "netcdf",
    registry_sha256: str | None = None,
) -> xr.Dataset:
    """Return a verified table, whose values are read on use. The arguments are as for `fetch`.

    Its attribute `validation` holds the verdict.
    """
    path, verdict = locate(name, release, source, format, registry_sha256)
    _warn(verdict, path)
    table = open_path(path)
    table.attrs.setdefault(ATTRIBUTE, str(verdict))  # files of format 1 do not hold it
    return table


def manifest_in(release: Path) -> Manifest:
    """Return the verified manifest of a release folder."""
    manifest = read_manifest(release)  # it says so if this is no release, or of a later format
    require_whole(release, MANIFEST)
    return manifest


def open_in(release: Path, name: str) -> xr.Dataset:
    """Open a verified table of a release folder, whatever that folder is called."""
    provide(release, f"{name}.nc")
    return open_path(release / f"{name}.nc")


def is_table(path: Path) -> bool:
    return path.suffix in _SUFFIXES.values() and not (path / MANIFEST).exists()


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


def _plain_sha256(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise QgpTablesError(f"{text!r} is not a SHA-256. Give its 64 hexadecimal digits.")
    return digits


def _warn(verdict: Verdict, path: Path) -> None:
    if warning := verdict.warning(path):
        warnings.warn(warning, ValidationWarning, stacklevel=3)  # at the user's own line
