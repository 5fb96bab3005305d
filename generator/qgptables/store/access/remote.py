"""Mirrors a published release in the cache, where each file arrives when it is first needed."""

import hashlib
import json
import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from qgptables.core.errors import (
    DownloadError,
    MismatchError,
    MissingFileError,
    QgpTablesError,
)
from qgptables.store.access import flat
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import (
    INDEX,
    MANIFEST,
    REGISTRY,
    REPORT_CHECKS,
    file_faults,
    listed_entries,
    read_registry,
    require_whole,
)
from qgptables.store.download import cache_dir, download, is_doi, local_folder
from qgptables.store.files import write_text

_PARALLEL_DOWNLOADS = 8
_KEY_DIGITS = 16
_ORIGIN = "origin.json"  # beside the mirror, so that no copy of a release carries it


class _Origin(NamedTuple):
    base: str  # the address of the release's own files
    flat_sha256: str | None = None  # that of the registry, if the layout is flat


def provide(release: Path, item: str) -> None:
    """Make sure that a file or folder of a release is whole. A mirror fetches what it lacks."""
    if origin := _origin_of(release):
        _download_files(origin, release, item)
    else:
        require_whole(release, item)


def is_mirror(release: Path) -> bool:
    return _origin_of(release) is not None


def is_local_and_flat(source: str, release: str) -> bool:
    return any(map(_local_marker, _bases(source, release)))


def mirror(source: str, release: str, pin: str | None) -> Path:
    """Return the release's folder in the cache, with its registry, manifest and checks."""
    if place := local_folder(source):
        source = str(place.absolute())  # the mirror may be used from another working folder
    # A folder, unlike a publication, may come to hold other contents.
    identity = f"{source}/{release}" + "".join(map(_local_marker, _bases(source, release)))
    key = hashlib.sha256(identity.encode()).hexdigest()[:_KEY_DIGITS]
    folder = _mirrors() / key / release
    known = _origin_of(folder)
    origin = known or _locate(source, release)
    if pin or not known or not (folder / REGISTRY).exists():  # a published one never changes
        _download_registry(origin, folder, pin)
    _download_files(origin, folder, MANIFEST)
    if origin.flat_sha256 and (name := read_manifest(folder).name) != release:
        raise QgpTablesError(f"{origin.base} holds the release {name}, not {release}.")
    if not known:
        write_text(folder.parent / _ORIGIN, json.dumps(origin))
    with suppress(DownloadError):  # a cached table must open offline; its verdict is then unknown
        _download_files(origin, folder, REPORT_CHECKS)
    return folder


def not_pinned(base: str) -> QgpTablesError:
    return QgpTablesError(
        f"{base}/{REGISTRY} does not have the pinned SHA-256. It is another release."
    )


def _mirrors() -> Path:
    return cache_dir() / "releases"


def _origin_of(release: Path) -> _Origin | None:
    record = release.resolve().parent / _ORIGIN
    if record.parent.parent != _mirrors().resolve() or not record.is_file():
        return None
    return _Origin(*json.loads(record.read_text(encoding="utf-8")))


def _bases(source: str, release: str) -> list[str]:
    """A source holds a folder for each release, or else is one flat release itself."""
    return [source] if is_doi(source) else [f"{source}/{release}", source]


def _local_marker(base: str) -> str:
    folder = local_folder(base)
    marker = folder / flat.MARKER if folder else None
    return marker.read_text(errors="replace") if marker and marker.is_file() else ""


def _locate(source: str, release: str) -> _Origin:
    bases = _bases(source, release)
    for base in bases:
        with suppress(MissingFileError), TemporaryDirectory() as scratch:
            marker = download(base, flat.MARKER, None, Path(scratch, flat.MARKER))
            content = marker.read_text(errors="replace").strip()
            if re.fullmatch(r"[0-9a-f]{64}", content):  # some servers answer every address
                return _Origin(base, flat_sha256=content)
    if is_doi(source):
        raise QgpTablesError(
            f"{source} has no {flat.MARKER}. Upload all the files that `publish --flat` writes."
        )
    return _Origin(bases[0])


def _download_files(origin: _Origin, folder: Path, item: str) -> None:
    entries = listed_entries(folder, item)
    groups = flat.by_flat_name(entries) if origin.flat_sha256 else {n: [n] for n in entries}
    wanted = [{name: entries[name] for name in names} for names in groups.values()]
    try:
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            list(pool.map(partial(_download_group, origin.base, folder), groups, wanted))
    except MissingFileError as error:
        raise MissingFileError(
            f"{error} If this host hides dotfiles, publish with --flat, and delete {folder.parent}."
        ) from error
    except MismatchError as error:
        raise MismatchError(
            f"{error} If the release was rebuilt since you first used it, delete {folder.parent}."
        ) from error


def _download_group(base: str, folder: Path, served: str, hashes: Mapping[str, str]) -> None:
    """Fetch the file that is served under this name, if one of those that it holds is lacking."""
    if not flat.is_archive(served):
        ((name, sha256),) = hashes.items()
        download(base, served, sha256, folder / name)
    elif any(file_faults(folder, hashes)):
        listed = read_registry(folder / REGISTRY)
        packed = {name: listed[name] for name in flat.by_flat_name(listed)[served]}
        with TemporaryDirectory(dir=folder.parent) as scratch:
            archive = download(base, served, None, Path(scratch, served))
            flat.unpack(archive, packed, folder, origin=f"{base}/{served}")


def _download_registry(origin: _Origin, folder: Path, pin: str | None) -> None:
    registry = folder / REGISTRY
    try:
        download(origin.base, REGISTRY, pin or origin.flat_sha256 or _indexed(origin), registry)
    except MismatchError as error:
        raise (not_pinned(origin.base) if pin else _cut_off(origin)) from error
    except DownloadError as error:
        raise DownloadError(
            f"{error} Check the source, whose {INDEX} lists its releases."
        ) from error
    # The manifest has the last line, which shows a cut even where no index gives the hash.
    if f"\n{MANIFEST} " not in registry.read_text(errors="replace"):
        registry.unlink()
        raise _cut_off(origin)


def _indexed(origin: _Origin) -> str | None:
    """Return the registry's SHA-256 as `publish` listed it, if the source has such a list."""
    source, _, release = origin.base.rpartition("/")
    with suppress(MissingFileError, ValueError, KeyError, TypeError), TemporaryDirectory() as tmp:
        index = json.loads(download(source, INDEX, None, Path(tmp, INDEX)).read_bytes())
        return {entry["name"]: entry["registry_sha256"] for entry in index}[release]
    return None


def _cut_off(origin: _Origin) -> QgpTablesError:
    return QgpTablesError(
        f"{origin.base}/{REGISTRY} is cut off, or is not a registry. "
        "Check the source, and try again."
    )
