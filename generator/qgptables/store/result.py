"""The result of a stage: labelled arrays, and the spec that gives them their meaning."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import stored_as
from qgptables.store.files import replacing
from qgptables.store.packing import Packing, is_worth_packing, packed, unpacked

Part = TypeVar("Part")
_HEADER = "header_json"  # the array of an .npz file that holds all but the arrays
_PACKINGS = "packings"  # the header's key that lists the packed arrays, if there are any


def digest(value: Any) -> str:
    """Return the SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Result:
    """A stage returns `data` and `info`. The pipeline adds `spec` and `origin`."""

    data: xr.Dataset
    info: Mapping[str, Any] = field(default_factory=dict)  # for reports; no stage reads it
    spec: Mapping[str, Any] = field(default_factory=dict)
    origin: Mapping[str, Any] = field(default_factory=dict)  # code version, references, inputs

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """The variables of `data`, without their labels."""
        return {str(name): variable.values for name, variable in self.data.data_vars.items()}

    def spec_of(self, path: str, kind: type[Part]) -> Part:
        """Return one part of the stored spec, such as "calibration.series", and read no other."""
        keys: Any = self.spec
        for name in path.split("."):
            keys = keys[name]
        return stored_as(kind, keys)

    @cached_property
    def sha256(self) -> str:
        """The hash of the contents, whatever the file's compression."""
        arrays = {
            name: [array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest()]
            for name, array in self.all_arrays().items()
        }
        return digest([arrays, self.dims(), self.info, self.spec])

    def save(self, path: Path) -> None:
        """Write an .npz file of arrays and JSON, never pickle. Large arrays are packed."""
        arrays: dict[str, Any] = self.all_arrays()
        packings = {}
        for name, array in self.all_arrays().items():
            if is_worth_packing(array):
                arrays[name], packings[name] = packed(array)
        header = {
            "dims": self.dims(),
            "labels": list(self.data.coords),
            "info": self.info,
            "spec": self.spec,
            "origin": self.origin,
            _PACKINGS: packings,
        }
        arrays[_HEADER] = json.dumps(header).encode()
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = read_archive(path, _HEADER)
        variables = {name: (header["dims"][name], array) for name, array in arrays.items()}
        data = xr.Dataset(variables).set_coords(header["labels"])
        return cls(data, header["info"], header["spec"], header["origin"])

    def all_arrays(self) -> dict[str, NDArray[Any]]:
        return {str(name): variable.values for name, variable in self.data.variables.items()}

    def dims(self) -> dict[str, Any]:
        return {str(name): variable.dims for name, variable in self.data.variables.items()}


Results = Mapping[str, Result]  # by the name of the stage
Loaders = Mapping[str, Callable[[], Result]]  # each reads one of them


def read_archive(path: Path, json_name: str) -> tuple[Any, dict[str, NDArray[Any]]]:
    """Return the JSON that one array of an .npz file holds, and the other arrays."""
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        header = json.loads(arrays.pop(json_name).item())
        for name, packing in header.pop(_PACKINGS, {}).items():
            arrays[name] = unpacked(arrays[name], Packing(*packing))
        return header, arrays
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError) as error:
        raise QgpTablesError(
            f"The stage result {path} is damaged. Delete it and run again."
        ) from error
