"""A release's files, each verified as it is read. `qgptables.Release` adds what needs physics."""

from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import xarray as xr

from qgptables.core.errors import QgpTablesError, ValidationWarning, require_choice, warn
from qgptables.store.access.finding import find_folder
from qgptables.store.access.models import MODELS, LazyResults, shipped_results, stored_results
from qgptables.store.access.reading import SUFFIXES, is_table, open_path
from qgptables.store.access.remote import provide
from qgptables.store.access.table_file import TableFile
from qgptables.store.contents.manifest import Manifest, read_manifest
from qgptables.store.contents.registry import (
    MANIFEST,
    REGISTRY,
    entries_of,
    hashes_beside,
    listed_entries,
    read_registry,
)
from qgptables.store.contents.schema import TableSchema
from qgptables.store.contents.verdict import ATTRIBUTE, Verdict, read_verdict
from qgptables.store.hashing import file_sha256, has_sha256
from qgptables.store.migrations import evaluation_keys
from qgptables.store.recipe_file import RECIPE, default_section, read_toml

Format = Literal["netcdf", "zarr"]


class StoredRelease:
    def __init__(
        self,
        release: "ReleaseLike | None" = None,
        source: str | Path | None = None,
        registry_sha256: str | None = None,
    ) -> None:
        self._folder: Path | None = None
        self._file: TableFile | None = None
        self._shown = "The package"
        is_local = source is None and "://" not in str(release)
        if isinstance(release, str | Path) and is_local and is_table(Path(release)):
            release = self._take_file(Path(release).expanduser(), registry_sha256)
        if isinstance(release, str | Path):
            folder = find_folder(release, source, registry_sha256)
            self._shown = str(folder)
            self._folder = folder.absolute()
            self._registry_sha256 = file_sha256(folder / REGISTRY)
            if (folder / MANIFEST).is_file():
                read_manifest(folder)  # it refuses a later format
        elif source is not None or registry_sha256 is not None:
            raise QgpTablesError("A source or a pin needs the release's name too, such as v1.")
        elif isinstance(release, StoredRelease):
            vars(self).update(vars(release))
        elif release is not None:
            raise QgpTablesError(
                f"Give a release's name, its folder or a Release, not {release!r}."
            )

    def _take_file(self, path: Path, pin: str | None) -> Path | None:
        """Hold a table's file that stands alone, or else return the release that it lies in."""
        if hashes_beside(path) and (pin or (path.parent / MODELS).is_dir()):
            return path.parent
        if path.is_dir():
            raise QgpTablesError(f"{path} is a folder. Give its release, or the table's .nc file.")
        self._file = TableFile(path)
        self._shown = str(path)
        return None

    def __str__(self) -> str:
        return self._shown

    def __repr__(self) -> str:
        return "Release()" if self.is_package else f"Release({self._shown!r})"

    def table(self, name: str, format: Format = "netcdf") -> xr.Dataset:
        """Return a whole table as a Dataset, once its checksum is verified.

        Each variable states its `units`. Values are read on use: if the files are changed or moved
        later on, the table gives the values that were verified, or raises. Its attribute
        `validation` holds the verdict. One that has not passed comes with a `ValidationWarning`.

        Args:
            name: The table, such as "eos" or "transport".
            format: Which copy to read, "netcdf" or "zarr". Their values are equal.

        Example:
            >>> shear = qgptables.Release("v1").table("transport")["eta_over_s"]
            >>> print(f"{shear.sel(setup='collisions', temperature=0.2):.2f}")
            0.15
        """
        table = self.open(name, format)
        if self._file or ATTRIBUTE not in table.attrs:  # format 1 does not hold it
            table.attrs[ATTRIBUTE] = str(self.verdict(name))
        self.warn_of(name)
        return table

    def open(self, name: str, format: Format = "netcdf") -> xr.Dataset:
        """As `table`, for a caller that tells of the verdict itself."""
        if self._file:
            return self._file.open(name)
        path = self.table_path(name, format)
        hashes = listed_entries(path.parent, path.name)
        return open_path(self.folder / path.name, hashes)  # `folder` vouches for those lines

    def verdict(self, name: str | None = None) -> Verdict:
        """Return what validation found of the table with this name, or else of the whole release.

        Its `state` is "passed", "failed", "incomplete" if some checks lacked their reference data,
        or "unknown". Its `reason` says why, in words.
        """
        if name is not None:
            self._require_table(name)
        return self._file.verdict if self._file else read_verdict(self.folder, name)

    @property
    def is_package(self) -> bool:
        return self._folder is None and self._file is None

    @property
    def is_one_table(self) -> bool:
        return self._file is not None

    @property
    def folder(self) -> Path:
        if self._file:
            raise QgpTablesError(f"{self} is only one table. Give its release, such as tables/v1.")
        if self._folder is None:
            raise QgpTablesError(
                "The package holds models, but no tables. Name a release, such as tables/v1, "
                "which `qgptables build --release v1` writes."
            )
        if not has_sha256(self._folder / REGISTRY, self._registry_sha256):
            raise QgpTablesError(f"{self} has changed since it was opened. Open it again.")
        return self._folder

    @cached_property
    def manifest(self) -> Manifest:
        return read_manifest(self.path(MANIFEST).parent)

    def path(self, item: str) -> Path:
        """Return a verified file or folder, or "all". A mirror fetches what it lacks."""
        provide(self.folder, item)
        return self.folder if item == "all" else self.folder / item

    def table_path(self, name: str, format: Format = "netcdf") -> Path:
        require_choice("format", format, SUFFIXES)
        return self.path(name + SUFFIXES[format])

    def schema(self, name: str) -> TableSchema:
        self._require_table(name)
        return self._file.schema if self._file else self.manifest.tables[name].description

    def models(self) -> LazyResults:
        if self.is_package:
            return shipped_results()
        if self._file:
            return self._file.models()
        return stored_results(entries_of(read_registry(self.folder / REGISTRY), MODELS), self.path)

    def section(self, name: str) -> dict[str, Any]:
        """Return a product's keys in the recipe, unvalidated. Pick those that you need."""
        if self.is_package:
            return default_section(name)
        if self._file:
            return self._file.section(name)
        return evaluation_keys(read_toml(self.path(RECIPE)))[name]

    def warn_of(self, table: str | None = None) -> None:
        """Warn unless this table passed validation, or the whole release if it lacks the table."""
        if self.is_package:
            return
        is_held = not self._file and f"{table}.nc" in read_registry(self.folder / REGISTRY)
        subject = f"{table} of {self}" if is_held else self
        if warning := self.verdict(table if is_held else None).warning(subject):
            warn(warning, ValidationWarning)

    def _require_table(self, name: str) -> None:
        if self._file:
            self._file.require_table(name)
        else:
            listed_entries(self.folder, f"{name}.nc")


ReleaseLike = str | Path | StoredRelease
