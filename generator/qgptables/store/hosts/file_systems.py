"""A file from a folder, a bucket or anything else that fsspec reads."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import fsspec

from qgptables.core.errors import DownloadError, ForbiddenError, MissingFileError
from qgptables.store.hosts.address import Address, local_folder
from qgptables.store.hosts.transfer import Transfer, bytes_in

_BLOCK_BYTES = 2**22  # each is one request to an object store


class FileSystem:
    def __init__(self, base: Address) -> None:
        self._base = base
        with _explained(base):
            self._store, self._root = _connect(base)

    def copy(self, name: str, part: Path, transfer: Transfer) -> None:
        """Complete `part`, which may hold the beginning of the file already."""
        path = f"{self._root}/{name}"
        with _explained(self._base / name):
            size = self._store.size(path)
        start = bytes_in(part)
        transfer.write(part, self._blocks(name, start, size), start=start, size=size)

    def _blocks(self, name: str, start: int, size: int) -> Iterator[bytes]:
        with _explained(self._base / name):
            for first in range(start, size, _BLOCK_BYTES):
                end = min(first + _BLOCK_BYTES, size)
                yield self._store.cat_file(f"{self._root}/{name}", start=first, end=end)


def _connect(base: Address) -> tuple[Any, str]:
    if folder := local_folder(base):
        return fsspec.filesystem("file"), str(folder)
    # Without its caches, fsspec remembers neither a missing file nor wrong keys.
    connect = partial(
        fsspec.url_to_fs, base.with_secrets, skip_instance_cache=True, use_listings_cache=False
    )
    store, root = connect()
    try:
        with suppress(OSError):  # one may read files without the right to list them
            store.info(root)
    except Exception as error:
        if type(error).__name__ != "NoCredentialsError":  # of botocore, which is optional
            raise
        return connect(anon=True)  # a public bucket needs no keys
    return store, root


@contextmanager
def _explained(address: Address) -> Iterator[None]:
    """Each `from None` hides a cause that may quote a password."""
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise MissingFileError(f"There is no file {address}.") from None
    except PermissionError as error:
        raise ForbiddenError(
            f"Cannot read {address} ({error}). Check the address and your credentials."
        ) from None
    except Exception as error:  # each of fsspec's back ends has error types of its own
        raise DownloadError(f"Cannot read {address} ({error}).") from None
