"""The SHA-256 of a file, which is read again only if the file may have changed."""

import hashlib
import mmap
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from qgptables.core.errors import QgpTablesError

# A file system's clock may tick this slowly, and a second write within one tick leaves no trace.
_TICK_NS = 2 * 10**9
_known: dict[tuple[int, ...], str] = {}


def file_sha256(path: Path) -> str:
    with path.open("rb") as file:
        return remembered(file.fileno(), lambda: hashlib.file_digest(file, "sha256").hexdigest())


def has_sha256(path: Path, sha256: str | None) -> bool:
    """Return whether there is such a file, and it has this hash."""
    return path.is_file() and file_sha256(path) == sha256


def shared_file_sha256(file: BinaryIO) -> str:
    """Return the hash of a file that stays open.

    It is mapped and not read, since threads and forked processes share its position.
    """

    def of_mapping() -> str:
        if not os.fstat(file.fileno()).st_size:
            return hashlib.sha256().hexdigest()
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            return hashlib.sha256(content).hexdigest()

    return remembered(file.fileno(), of_mapping)


def remembered(descriptor: int, compute_sha256: Callable[[], str]) -> str:
    """Return an open file's hash. As in git, its ctime shows a change: no program can set that."""
    facts = os.fstat(descriptor)
    state = (facts.st_dev, facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)
    if state in _known:
        return _known[state]
    is_settled = time.time_ns() - facts.st_ctime_ns > _TICK_NS
    sha256 = compute_sha256()
    if is_settled:
        _known[state] = sha256
    return sha256


def no_longer_verified(path: Path) -> QgpTablesError:
    return QgpTablesError(
        f"{path} was changed, moved or deleted after its table was opened, or cannot be seen from "
        "this machine. Open the table again."
    )
