"""Verified downloads into the user's cache, from a URL, a DOI or a folder."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.pool import ThreadPool
from pathlib import Path
from tempfile import TemporaryDirectory

from qgptables.core.errors import MismatchError
from qgptables.store.hashing import file_sha256, has_sha256
from qgptables.store.hosts.address import Address
from qgptables.store.hosts.transfer import Transfer

_PARALLEL_DOWNLOADS = 8
_UNFINISHED = ".unfinished"

# It puts what has arrived in its place, or else raises MismatchError.
Keeper = Callable[[Path], None]


def cache_dir() -> Path:
    from pooch import os_cache  # it is slow to import

    return Path(os.environ.get("QGPTABLES_CACHE") or os_cache("qgptables")).expanduser().absolute()


def download(base: Address, name: str, sha256: str, target: Path) -> Path:
    """Copy the file `name` under `base` to `target`, unless that has this hash already."""
    if not has_sha256(target, sha256):
        keep = partial(keep_file, origin=base / name, sha256=sha256, target=target)
        download_all(base, {name: keep}, target.parent)
    return target


def read_text(base: Address, name: str) -> str:
    """Return a small file, of which nothing is kept."""
    arrived: list[bytes] = []
    with TemporaryDirectory() as scratch:
        download_all(base, {name: lambda file: arrived.append(file.read_bytes())}, Path(scratch))
    return arrived[0].decode(errors="replace")


def download_all(base: Address, keepers: Mapping[str, Keeper], folder: Path) -> None:
    """Hand each named file to its keeper. What is cut short waits in `folder` for the next call."""
    if not keepers:
        return
    # Their libraries are slow to import, and most releases are on the user's own disk.
    from qgptables.store.hosts.file_systems import FileSystem
    from qgptables.store.hosts.web import copy_from_web

    copy = partial(copy_from_web, base) if base.is_on_the_web else FileSystem(base).copy
    transfer = Transfer(len(keepers))

    def get(name: str, parts: Path) -> None:
        part = parts / name.replace("/", "+")
        copy(name, part, transfer)
        try:
            keepers[name](part)
        except MismatchError:
            part.unlink()
            if part not in transfer.resumed:
                raise
            transfer.resumed.remove(part)
            get(name, parts)  # the beginning may have been that of something else
        part.unlink(missing_ok=True)

    # Python does not wait for this pool's threads as it exits, so Ctrl-C ends a stalled download.
    with _parts_in(folder) as parts, ThreadPool(min(len(keepers), _PARALLEL_DOWNLOADS)) as pool:
        try:
            for _ in pool.imap_unordered(partial(get, parts=parts), keepers):
                transfer.files_done += 1
        finally:
            transfer.end()


def keep_file(arrived: Path, origin: Address, sha256: str, target: Path) -> None:
    if file_sha256(arrived) != sha256:
        raise corrupt(origin)
    target.parent.mkdir(parents=True, exist_ok=True)
    arrived.replace(target)


def corrupt(origin: Address) -> MismatchError:
    return MismatchError(
        f"{origin} is corrupt, or a web page stands in its place: its SHA-256 is not the "
        "expected one, so it was discarded. Try again, or use another mirror."
    )


@contextmanager
def _parts_in(folder: Path) -> Iterator[Path]:
    """Yield a private folder with what earlier calls left unfinished, and leave the same behind.

    Only one process can take it by renaming it, so jobs that share a cache need no locks.
    """
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, ignore_cleanup_errors=True) as scratch:
        parts = Path(scratch, _UNFINISHED)
        with suppress(OSError):
            (folder / _UNFINISHED).rename(parts)
        parts.mkdir(exist_ok=True)
        try:
            yield parts
        finally:
            if any(parts.iterdir()):
                with suppress(OSError):
                    parts.rename(folder / _UNFINISHED)
