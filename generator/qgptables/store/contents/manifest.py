"""`manifest.json`: what a release holds, and what it was made from."""

import json
from pathlib import Path
from typing import Self

import numpy as np
import xarray as xr
from pydantic import BaseModel

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.registry import MANIFEST
from qgptables.store.contents.schema import TableSchema
from qgptables.store.migrations import current_manifest
from qgptables.store.references import Reference


class AxisSummary(BaseModel):
    size: int
    span: str

    @classmethod
    def of(cls, axis: xr.DataArray) -> Self:
        values = np.ravel(axis.values)
        if values.dtype.kind not in "iuf" or not len(values):
            return cls(size=len(values), span=", ".join(map(str, values)))
        span = f"{values[0]:g} to {values[-1]:g}" if len(values) > 1 else f"{values[0]:g}"
        units = axis.attrs.get("units", "1")
        return cls(size=len(values), span=span if units == "1" else f"{span} {units}")


class TableEntry(BaseModel):
    values_sha256: str  # of the values alone: the same for both formats and for any compression
    axes: dict[str, AxisSummary]
    status_counts: dict[str, int]
    description: TableSchema

    @property
    def status_summary(self) -> str:
        total = sum(self.status_counts.values())
        return ", ".join(
            f"{100 * n / total:.3g}% {status}" for status, n in self.status_counts.items() if n
        )


class Manifest(BaseModel):
    format_version: int
    name: str
    code_version: str
    code_sha256: str
    libraries: dict[str, str]
    stages: dict[str, str]  # the content hash of each file in models/
    references: list[Reference]  # what the stages were fitted to
    tables: dict[str, TableEntry]


def read_manifest(release: Path) -> Manifest:
    path = release / MANIFEST
    if not path.is_file():
        raise QgpTablesError(
            f"{release} is not a release: it has no {MANIFEST}. Name a folder such as tables/v1."
        )
    try:
        content = json.loads(path.read_bytes())
        return Manifest.model_validate(current_manifest(content, release))
    except (ValueError, KeyError, TypeError) as error:
        raise QgpTablesError(f"{path} is damaged. Fetch or build the release again.") from error
