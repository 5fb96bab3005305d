"""One build of a release at a time."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import BaseFileLock, FileLock, SoftFileLock, Timeout
from rich.console import Console

from qgptables.core.errors import QgpTablesError

# What NFS without its lock daemon, Lustre without the flock option, and others answer.
_NO_LOCKS = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP)


@contextmanager
def locked(release: Path, console: Console) -> Iterator[None]:
    try:
        lock = _system_lock(release, console)
    except OSError as error:
        if error.errno not in _NO_LOCKS:
            raise
        lock = _marker_lock(release)
    try:
        yield
    finally:
        lock.release()


def _system_lock(release: Path, console: Console) -> BaseFileLock:
    lock = FileLock(release.with_name(f".{release.name}.lock"), fallback_to_soft=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.print(f"Waiting for another build of {release}.")
        lock.acquire()
    return lock


def _marker_lock(release: Path) -> BaseFileLock:
    """A marker outlives a build that was killed on another node, so a wait might never end."""
    marker = release.with_name(f".{release.name}.building")
    lock = SoftFileLock(marker)
    try:
        lock.acquire(timeout=1)  # time to clear the marker of a dead process on this node
    except Timeout as error:
        raise QgpTablesError(
            f"Another build of {release} is running, or was killed. "
            f"Wait for it, or if there is none, delete {marker}."
        ) from error
    return lock
