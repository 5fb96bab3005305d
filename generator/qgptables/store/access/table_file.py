"""One table's file, away from its release. It is verified by the hash that it carries."""

import json
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.access.models import LazyResults, shipped_results
from qgptables.store.access.reading import open_path, slabs
from qgptables.store.contents.registry import file_faults, hashes_beside
from qgptables.store.contents.schema import TableSchema
from qgptables.store.contents.values import MADE_FROM, VALUES_SHA256, ValuesHash
from qgptables.store.contents.verdict import verdict_of_file
from qgptables.store.hashing import file_sha256
from qgptables.store.result import Result


def schema_of(path: Path) -> TableSchema:
    with open_path(path) as table:
        try:
            return TableSchema.in_file(table)
        except (KeyError, ValueError) as error:
            raise QgpTablesError(
                f"{path} is no table of a release: its attribute `table` or `schema` is missing "
                "or damaged. Copy it from its release again."
            ) from error


class TableFile:
    def __init__(self, path: Path) -> None:
        self.schema = schema_of(path)
        self._path = path.absolute()
        self._hashes = {path.name: file_sha256(path)}
        with self.open(self.schema.name) as table:
            if fault := self._fault(table):
                raise QgpTablesError(f"{path} is faulty: {fault}. Copy it from its release again.")
            self.verdict = verdict_of_file(path, table.attrs)
            made_from = json.loads(table.attrs.get(MADE_FROM, "{}"))
        self._models: dict[str, str] = made_from.get("models", {})
        self._recipe: dict[str, Any] = made_from.get("recipe", {})

    def require_table(self, name: str) -> None:
        if name != self.schema.name:
            raise QgpTablesError(f"{self._path} holds the table {self.schema.name}, not {name!r}.")

    def open(self, name: str) -> xr.Dataset:
        self.require_table(name)
        return open_path(self._path, self._hashes)

    def section(self, name: str) -> dict[str, Any]:
        if name not in self._recipe:
            raise self._other_models()
        return self._recipe[name]

    def models(self) -> LazyResults:
        """The file holds no model. The package's serve where they are the very same."""
        if not self._models:
            raise self._other_models()
        return LazyResults({name: partial(self._same_result, name) for name in self._models})

    def _same_result(self, name: str) -> Result:
        result = shipped_results().get(name)
        if result is None or result.sha256 != self._models[name]:
            raise self._other_models()
        return result

    def _other_models(self) -> QgpTablesError:
        return QgpTablesError(
            f"{self._path} is evaluated by its model, which the file does not hold and which is "
            "not known to be the package's. Give its release: a folder, or a name with its source."
        )

    def _fault(self, table: xr.Dataset) -> str | None:
        if listed := hashes_beside(self._path):
            return next(file_faults(self._path.parent, listed), None)
        if fault := next(self.schema.faults(table), None):
            return fault
        if VALUES_SHA256 not in table.attrs:
            return None  # its verdict says so
        values = ValuesHash(self.schema)
        try:
            for slab in slabs(table, self.schema.slab_dim):
                values.add(slab)
        except (OSError, RuntimeError) as error:
            return f"it cannot be read ({error})"
        return next(values.faults(table), None)
