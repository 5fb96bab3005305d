"""A Zarr table whose every chunk is verified as it is read.

Zarr itself reads whatever stands under a chunk's name by then, and a missing chunk as NaN or 0.
"""

import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from zarr.buffer.cpu import Buffer
from zarr.storage import MemoryStore

from qgptables.store.hashing import no_longer_verified


def verified_store(path: Path, hashes: Mapping[str, str]) -> MemoryStore:
    """`hashes` names each file as a registry does, starting with the table's own folder."""
    files: Any = _VerifiedFiles(path.absolute(), hashes)
    return MemoryStore(files, read_only=True)


class _VerifiedFiles(Mapping[str, Buffer]):
    def __init__(self, folder: Path, hashes: Mapping[str, str]) -> None:
        self._folder = folder
        self._hashes = {name.partition("/")[2]: sha256 for name, sha256 in hashes.items()}

    def __getitem__(self, name: str) -> Buffer:
        sha256 = self._hashes[name]
        path = self._folder / name
        try:
            content = path.read_bytes()
        except (FileNotFoundError, NotADirectoryError) as error:
            raise no_longer_verified(path) from error
        if hashlib.sha256(content).hexdigest() != sha256:
            raise no_longer_verified(path)
        return Buffer.from_bytes(content)

    def __iter__(self) -> Iterator[str]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)
