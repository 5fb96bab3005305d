"""Mirrors a published release in the cache, where each file arrives when it is first needed."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from qgptables.core.errors import (
    DownloadError,
    ForbiddenError,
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
    listed_entries,
    read_registry,
    require_whole,
)
from qgptables.store.download import Keeper, cache_dir, download_all, keep_file, read_text
from qgptables.store.files import write_text
from qgptables.store.hashing import file_sha256, has_sha256
from qgptables.store.hosts.address import Address, local_folder

_KEY_DIGITS = 16
_ORIGIN = "origin.json"  # beside the mirror, so that no copy of a release carries it
_sources: dict[Path, Address] = {}  # of the mirrors opened here, whose secrets no file may hold


class _Origin(NamedTuple):
    base: Address  # that of the release's own files
    flat_sha256: str | None = None  # that of the registry, if the layout is flat


def provide(release: Path, item: str) -> None:
    """Make sure that a file or folder of a release is whole. A mirror fetches what it lacks."""
    if origin := _origin_of(release):
        _download_files(origin, release, item)
    else:
        require_whole(release, item)


def is_mirror(release: Path) -> bool:
    return _origin_of(release) is not None


def is_local_and_flat(source: Address, release: str) -> bool:
    return any(map(_local_marker, _bases(source, release)))


def mirror(source: Address, release: str, pin: str | None) -> Path:
    """Return the release's folder in the cache, with its registry, manifest and checks."""
    if place := local_folder(source):
        source = Address(str(place.absolute()))  # the mirror may be used from another folder
    folder = _mirrors() / _key(source, release) / release
    _sources[folder.resolve()] = source
    known = _origin_of(folder)
    origin = known or _locate(source, release)
    # The layouts serve the checks under different names. Until those have arrived, the layout that
    # we know may rest on a failed answer.
    if known and not (folder / REPORT_CHECKS).exists():
        with suppress(DownloadError):
            origin = _locate(source, release)
    if pin or not known or not (folder / REGISTRY).exists():  # a published one never changes
        _download_registry(origin, folder, pin)
    _download_files(origin, folder, MANIFEST)
    if origin.flat_sha256 and (name := read_manifest(folder).name) != release:
        raise QgpTablesError(f"{origin.base} holds the release {name}, not {release}.")
    # Without the checks the verdict is unknown, but a cached table must open offline.
    with suppress(DownloadError if known else MissingFileError):
        _download_files(origin, folder, REPORT_CHECKS)
    if origin != known:
        write_text(folder.parent / _ORIGIN, json.dumps([origin.base.public, origin.flat_sha256]))
    return folder


def not_pinned(base: Address | Path) -> MismatchError:
    return MismatchError(
        f"{base / REGISTRY} does not have the pinned SHA-256. It is another release."
    )


def _mirrors() -> Path:
    return cache_dir() / "releases"


def _key(source: Address, release: str) -> str:
    # A folder, unlike a publication, may come to hold other contents.
    markers = "".join(map(_local_marker, _bases(source, release)))
    identity = (source / release).identity + markers
    return hashlib.sha256(identity.encode()).hexdigest()[:_KEY_DIGITS]


def _origin_of(release: Path) -> _Origin | None:
    record = release.resolve().parent / _ORIGIN
    if not record.is_file() or record.parent.parent != _mirrors().resolve():
        return None
    recorded, flat_sha256 = json.loads(record.read_text(encoding="utf-8"))
    base = Address.of(recorded)
    return _Origin(replace(_sources.get(release.resolve(), base), public=base.public), flat_sha256)


def _bases(source: Address, release: str) -> list[Address]:
    """A source holds a folder for each release, or else is one flat release itself."""
    return [source] if source.is_record else [source / release, source]


def _local_marker(base: Address) -> str:
    folder = local_folder(base)
    marker = folder / flat.MARKER if folder else None
    return marker.read_text(errors="replace") if marker and marker.is_file() else ""


def _locate(source: Address, release: str) -> _Origin:
    bases = _bases(source, release)
    refusal = None
    for base in bases:
        try:
            content = read_text(base, flat.MARKER).strip()
        except ForbiddenError as error:
            refusal = error
        except MissingFileError as error:
            if source.is_record:
                raise MissingFileError(
                    f"{error} Check the record, which needs all that `publish --flat` writes."
                ) from error
        else:
            if re.fullmatch(r"[0-9a-f]{64}", content):  # some servers answer every address
                return _Origin(base, flat_sha256=content)
    if refusal and not _serves_folders(bases[0]):
        raise refusal
    return _Origin(bases[0])


def _serves_folders(base: Address) -> bool:
    with suppress(MissingFileError):
        return bool(read_text(base, REPORT_CHECKS))
    return False


def _download_files(origin: _Origin, folder: Path, item: str) -> None:
    entries = listed_entries(folder, item)
    lacking = [name for name in entries if not has_sha256(folder / name, entries[name])]
    groups = flat.by_flat_name(lacking) if origin.flat_sha256 else {n: [n] for n in lacking}
    keepers = {
        served: _keeper(origin.base, folder, served, names[0], entries[names[0]])
        for served, names in groups.items()
    }
    try:
        download_all(origin.base, keepers, folder.parent)
    except MissingFileError as error:
        if origin.flat_sha256 or not any("/." in name for name in lacking):
            raise
        raise MissingFileError(
            f"{error} If this host hides dotfiles, publish with --flat, and delete {folder.parent}."
        ) from error
    except MismatchError as error:
        raise MismatchError(
            f"{error} If the release was rebuilt since you first used it, delete {folder.parent}."
        ) from error


def _keeper(base: Address, folder: Path, served: str, name: str, sha256: str) -> Keeper:
    if flat.is_archive(served):
        return partial(flat.unpack, origin=base / served, release=folder)
    return partial(keep_file, origin=base / served, sha256=sha256, target=folder / name)


def _download_registry(origin: _Origin, folder: Path, pin: str | None) -> None:
    registry = folder / REGISTRY
    sha256 = pin or origin.flat_sha256 or _indexed(origin)
    if has_sha256(registry, sha256):
        return

    def keep(arrived: Path) -> None:
        if not _has_its_end(arrived):
            raise _cut_off(origin)
        if sha256 not in (None, file_sha256(arrived)):
            raise not_pinned(origin.base) if pin else _cut_off(origin)
        folder.mkdir(exist_ok=True)
        arrived.replace(registry)

    try:
        download_all(origin.base, {REGISTRY: keep}, folder.parent)
    except MissingFileError as error:
        raise MissingFileError(
            f"{error} Check the source, whose {INDEX} lists its releases."
        ) from error


def _has_its_end(registry: Path) -> bool:
    """The manifest has the last line, which shows a cut even where no index gives the hash."""
    with suppress(QgpTablesError):
        return MANIFEST in read_registry(registry)
    return False


def _indexed(origin: _Origin) -> str | None:
    """Return the registry's SHA-256 as `publish` listed it, if the source has such a list."""
    source, _, release = origin.base.public.rpartition("/")
    with suppress(MissingFileError, ValueError, KeyError, TypeError):
        index = json.loads(read_text(replace(origin.base, public=source), INDEX))
        return {entry["name"]: entry["registry_sha256"] for entry in index}[release]
    return None


def _cut_off(origin: _Origin) -> MismatchError:
    return MismatchError(
        f"{origin.base / REGISTRY} is cut off, or is not a registry. "
        "Check the source, and try again."
    )
