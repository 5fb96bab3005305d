"""A NetCDF table whose values are read on use, also in a process that it is sent to.

Its file stays open, and so outlasts a replacement or a move. Each read is held to the file's hash.
"""

from pathlib import Path
from typing import Any, BinaryIO, Self

import xarray as xr
from xarray.backends import CachingFileManager, NetCDF4DataStore
from xarray.backends.netCDF4_ import NetCDF4ArrayWrapper
from xarray.core import indexing

from qgptables.store.hashing import no_longer_verified, shared_file_sha256
from qgptables.store.netcdf import mapped_dataset


def open_netcdf(path: Path, sha256: str | None) -> xr.Dataset:
    return xr.open_dataset(_Store(_HeldFile(path.absolute(), sha256)), engine="store", cache=False)


class _HeldFile:
    def __init__(self, path: Path, sha256: str | None) -> None:
        self._path = path
        self._sha256 = sha256
        self._file: BinaryIO | None = None

    def __reduce__(self) -> tuple[type[Self], tuple[Path, str | None]]:
        return type(self), (self._path, self._sha256)

    def __deepcopy__(self, _memo: object) -> Self:
        return self

    def __del__(self) -> None:
        self.close()

    def close(self) -> None:
        if self._file:
            self._file.close()
        self._file = None

    def dataset(self, mode: str) -> Any:
        """xarray passes a mode, which is always "r"."""
        return mapped_dataset(self.verified())

    def verified(self) -> BinaryIO:
        try:
            file = self._file = self._file or self._path.open("rb")
        except (FileNotFoundError, NotADirectoryError) as error:
            raise no_longer_verified(self._path) from error
        if self._sha256 and shared_file_sha256(file) != self._sha256:
            raise no_longer_verified(self._path)
        return file


class _VerifiedArray(NetCDF4ArrayWrapper):
    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        self.datastore.file.verified()  # to read the mapping of a file that has shrunk is a crash
        values = super().__getitem__(key)  # type: ignore[no-untyped-call]
        self.datastore.file.verified()  # it may have been overwritten meanwhile
        return values


class _Store(NetCDF4DataStore):
    def __init__(self, file: _HeldFile) -> None:
        manager: Any = CachingFileManager(_HeldFile.dataset, file, mode="r")
        super().__init__(manager)  # type: ignore[no-untyped-call]
        self.file = file

    def open_store_variable(self, name: str, var: Any) -> xr.Variable:
        plain = super().open_store_variable(name, var)
        array = _VerifiedArray(name, self)  # type: ignore[no-untyped-call]
        values = indexing.LazilyIndexedArray(array)
        return xr.Variable(plain.dims, values, plain.attrs, plain.encoding)

    def close(self, **options: Any) -> None:
        super().close(**options)  # type: ignore[no-untyped-call]
        self.file.close()
