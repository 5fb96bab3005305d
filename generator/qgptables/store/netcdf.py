"""NetCDF files on a cluster's disks, which may have no locks, or no room."""

import mmap
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

import netCDF4

from qgptables.core.errors import QgpTablesError

_TRIAL_BYTES = 2**22  # more than HDF5 writes at once
_CHUNK_CACHE_BYTES = 2**21  # for each variable; the default would hold most of a large table
_mapped_files: WeakSet[mmap.mmap] = WeakSet()


def open_unlocked(path: Path) -> netCDF4.Dataset:
    with path.open("rb") as file:
        return mapped_dataset(file)


def mapped_dataset(file: BinaryIO) -> netCDF4.Dataset:
    """Open for reading, as mapped memory: HDF5 would lock a file, and fail where it cannot."""
    mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    _mapped_files.add(mapped)
    dataset = netCDF4.Dataset(file.name, memory=memoryview(mapped))
    for variable in dataset.variables.values():
        variable.set_var_chunk_cache(size=_CHUNK_CACHE_BYTES)
    return dataset


def release_pages() -> None:
    """Hand back what was read of the mapped files. Batch systems count it as the job's memory."""
    if sys.platform != "win32":
        for mapped in list(_mapped_files):
            mapped.madvise(mmap.MADV_DONTNEED)


@contextmanager
def writing_netcdf(path: Path) -> Iterator[None]:
    """Raise the system's own error if the block cannot write `path`, which is then spoilt.

    Of a full disk, netCDF says only "HDF error" or "Permission denied".
    """
    try:
        yield
    except (OSError, RuntimeError) as error:
        with path.open("ab") as file:
            file.write(os.urandom(_TRIAL_BYTES))  # a file system might compress zeros away
            file.flush()
            os.fsync(file.fileno())
        raise QgpTablesError(f"Cannot write {path} ({error}). Is the disk full?") from error
