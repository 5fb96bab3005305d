"""The hash of a table's axes and values: the same for both formats, and for any compression."""

import hashlib
from collections.abc import Iterator

import xarray as xr

from qgptables.store.contents.schema import TableSchema

# Attributes of a table's files, by which a copy of one file can be verified and evaluated.
VALUES_SHA256 = "values_sha256"
MADE_FROM = "made_from"  # JSON: its product's part of the `recipe`, and the hashes of its `models`


class ValuesHash:
    def __init__(self, schema: TableSchema) -> None:
        self._schema = schema
        self._hashes = {name: hashlib.sha256() for name in schema.variables}
        self._is_first = True

    def add(self, slab: xr.Dataset) -> None:
        """With the slabs' dimension first, the hash does not depend on their thickness."""
        dim = self._schema.slab_dim
        for name, variable in self._schema.variables.items():
            if self._is_first or dim in variable.dims:
                ordered = slab[name].transpose(dim, ..., missing_dims="ignore")
                self._hashes[name].update(ordered.values.tobytes())
        self._is_first = False

    def of(self, table: xr.Dataset) -> str:
        """Return the hash, once every slab of this table is added."""
        content = [f"{name} {table[name].values.tolist()}" for name in self._schema.coordinates]
        content += [f"{name} {self._hashes[name].hexdigest()}" for name in sorted(self._hashes)]
        return hashlib.sha256("\n".join(content).encode()).hexdigest()

    def faults(self, table: xr.Dataset) -> Iterator[str]:
        """Compare with the hash that the file carries. Those of formats 1 and 2 have none."""
        if VALUES_SHA256 in table.attrs and table.attrs[VALUES_SHA256] != self.of(table):
            yield "its values were changed, and no longer have the SHA-256 that it records"
