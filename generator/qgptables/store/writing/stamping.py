"""Writes each table's verdict and hash into its own files, so that a copy of one file has them."""

import json
import shutil
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

import netCDF4

from qgptables.store.contents.checks import Check
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import REGISTRY, read_registry, write_registry
from qgptables.store.contents.values import VALUES_SHA256
from qgptables.store.contents.verdict import ATTRIBUTE, verdict_of
from qgptables.store.files import replacing
from qgptables.store.hashing import file_sha256
from qgptables.store.netcdf import writing_netcdf


def stamp_of(release: Path, table: str) -> str | None:
    """Return the verdict in a table's files. Those of format 1 have none."""
    attributes: dict[str, str] = json.loads((release / f"{table}.zarr/.zattrs").read_bytes())
    return attributes.get(ATTRIBUTE)


def stamp_new(release: Path, checks: Sequence[Check]) -> None:
    """Write the verdicts and hashes in place, into a release that has no registry yet."""
    for table, entry in read_manifest(release).tables.items():
        attributes = {ATTRIBUTE: _verdict_text(checks, table), VALUES_SHA256: entry.values_sha256}
        for suffix, edit in _EDITS.items():
            edit(release / f"{table}{suffix}", attributes)


def stamp(release: Path, tables: Iterable[str], checks: Sequence[Check]) -> None:
    """Bring these tables' verdicts, and their lines in the registry, up to date.

    All files are prepared aside and then moved together, so a full disk damages nothing.
    """
    hashes = read_registry(release / REGISTRY)
    with ExitStack() as moves:
        for table in tables:
            text = _verdict_text(checks, table)
            if text == stamp_of(release, table):
                continue
            for suffix, edit in _EDITS.items():
                name = table + suffix
                copy = moves.enter_context(replacing(release / name))
                shutil.copyfile(release / name, copy)
                edit(copy, {ATTRIBUTE: text})
                hashes[name] = file_sha256(copy)
        write_registry(release, hashes)


def _verdict_text(checks: Sequence[Check], table: str) -> str:
    """C's nc_get_att_text reads only ASCII attributes."""
    return str(verdict_of(checks, table)).encode("ascii", "replace").decode()


def _edit_netcdf(path: Path, attributes: Mapping[str, str]) -> None:
    with writing_netcdf(path), netCDF4.Dataset(path, "a") as file:
        file.setncatts(attributes)


def _edit_zarr_attributes(path: Path, attributes: Mapping[str, str]) -> None:
    path.write_text(json.dumps(json.loads(path.read_bytes()) | attributes, indent=1))


def _edit_zarr_summary(path: Path, attributes: Mapping[str, str]) -> None:
    summary = json.loads(path.read_bytes())
    summary["metadata"][".zattrs"] |= attributes
    path.write_text(json.dumps(summary))


_EDITS = {
    ".nc": _edit_netcdf,
    ".zarr/.zattrs": _edit_zarr_attributes,
    ".zarr/.zmetadata": _edit_zarr_summary,
}
