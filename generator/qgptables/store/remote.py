"""Brings the files of a release behind a URL into the cache."""

import hashlib
import json
import math
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from qgptables.core.errors import DownloadError, MismatchError, QgpTablesError
from qgptables.store.download import cache_dir, download
from qgptables.store.manifest import MANIFEST, read_manifest
from qgptables.store.registry import (
    REGISTRY,
    REPORT_CHECKS,
    REPORT_PAGE,
    listed_entries,
    read_registry,
)

_PARALLEL_DOWNLOADS = 8


def download_item(base: str, release: str, item: str, pin: str | None) -> Path:
    """Download one item and the checks behind its verdict, and return the release's folder."""
    folder = cache_dir() / "releases" / hashlib.sha256(base.encode()).hexdigest()[:16] / release
    _download_registry(base, folder, pin)
    _download_files(base, folder, item)
    with suppress(DownloadError):  # a cached table must open offline; its verdict is then unknown
        _download_files(base, folder, REPORT_CHECKS)
    return folder


def not_pinned(base: str) -> QgpTablesError:
    return QgpTablesError(
        f"{base}/{REGISTRY} does not have the pinned SHA-256. It is another release."
    )


def _download_files(base: str, folder: Path, item: str) -> None:
    entries = listed_entries(folder, item)
    targets = [folder / name for name in entries]
    try:
        with ThreadPoolExecutor(_PARALLEL_DOWNLOADS) as pool:
            list(pool.map(partial(download, base), entries, entries.values(), targets))
    except MismatchError as error:
        raise MismatchError(
            f"{error} If the release was rebuilt since you first used it, delete {folder}."
        ) from error


def _download_registry(base: str, folder: Path, pin: str | None) -> None:
    """A published release never changes, so a whole registry is downloaded once."""
    registry = folder / REGISTRY
    if registry.exists() and pin is None:
        with suppress(DownloadError):  # offline, it serves for what is cached
            if not _is_whole(base, folder):
                registry.unlink()
        if registry.exists():
            return
    try:
        download(base, REGISTRY, pin, registry)
    except MismatchError as error:
        raise not_pinned(base) from error
    except DownloadError as error:
        raise DownloadError(
            f"{error} Check the source, whose index.json lists its releases."
        ) from error
    if pin is None and not _is_whole(base, folder):
        registry.unlink()
        raise QgpTablesError(
            f"{base}/{REGISTRY} is cut off, or is not a registry. Check the source, and try again."
        )


def _is_whole(base: str, folder: Path) -> bool:
    """A registry is sorted, so it is whole if it lists the report and all of the last table."""
    try:
        listed = read_registry(folder / REGISTRY)
    except QgpTablesError:
        return False
    if MANIFEST not in listed or REPORT_PAGE not in listed:
        return False
    _download_files(base, folder, MANIFEST)
    last_store = max(f"{table}.zarr/" for table in read_manifest(folder).tables)
    summary = f"{last_store}.zmetadata"
    if summary not in listed:
        return False
    _download_files(base, folder, summary)
    return sum(name.startswith(last_store) for name in listed) >= _file_count(folder / summary)


def _file_count(summary: Path) -> int:
    """Return how many files a Zarr store has, by its consolidated metadata."""
    metadata = json.loads(summary.read_bytes())["metadata"]
    chunks = 0
    for array in (facts for name, facts in metadata.items() if name.endswith(".zarray")):
        axes = zip(array["shape"], array["chunks"], strict=True)
        chunks += math.prod(math.ceil(length / chunk) for length, chunk in axes)
    return len([summary, *metadata]) + chunks
