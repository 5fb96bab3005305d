"""A stage is a costly step, such as a fit or a training. Its result is stored under a key."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError
from qgptables.store.files import replacing
from qgptables.store.references import Reference

SHIPPED = Path(__file__).parents[1] / "data" / "models"
Item = TypeVar("Item")


def digest(value: Any) -> str:
    """Return the SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Result:
    """Arrays plus JSON, never pickle."""

    arrays: Mapping[str, NDArray[Any]]
    info: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def sha256(self) -> str:
        arrays = {
            k: [a.dtype.str, a.shape, hashlib.sha256(a.tobytes()).hexdigest()]
            for k, a in self.arrays.items()
        }
        return digest([arrays, self.info])

    def save(self, path: Path) -> None:
        with replacing(path) as partial, partial.open("wb") as file:
            np.savez_compressed(
                file, allow_pickle=False, info_json=json.dumps(self.info), **self.arrays
            )

    @classmethod
    def load(cls, path: Path) -> "Result":
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
                arrays = dict(archive)
            info = json.loads(str(arrays.pop("info_json")))
        except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError) as error:
            raise QgpTablesError(
                f"The stage result {path} is damaged. Delete it and run again."
            ) from error
        return cls(arrays, info)


Results = Mapping[str, Result]


class StoredResults(Results):
    """The results in a release's `models` folder, each read when it is first asked for."""

    def __init__(self, release: Path) -> None:
        self._paths = {
            path.stem: path for path in sorted((release / "models").absolute().glob("*.npz"))
        }
        self._loaded: dict[str, Result] = {}

    def __getitem__(self, name: str) -> Result:
        if name not in self._loaded:
            self._loaded[name] = Result.load(self._paths[name])
        return self._loaded[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


@dataclass(frozen=True)
class Job:
    """What a running stage is given."""

    results: Results
    files: Mapping[Reference, Path]
    report: Callable[[float], None]  # takes the fraction that is done

    def track(self, items: Collection[Item]) -> Iterator[Item]:
        """Go through the items, reporting at most a hundred times."""
        for index, item in enumerate(items):
            if index % -(-len(items) // 100) == 0:
                self.report(index / len(items))
            yield item


@dataclass(frozen=True)
class Stage:
    name: str
    version: int  # raise it whenever the code behind `compute` changes its result
    settings: Mapping[str, Any]  # all of the recipe that `compute` depends on
    compute: Callable[[Job], Result]
    inputs: Sequence[str] = ()  # names of other stages
    references: Sequence[Reference] = ()

    def key(self, results: Results) -> str:
        inputs = {name: results[name].sha256 for name in self.inputs}
        return digest(
            [self.name, self.version, self.settings, inputs, [r.sha256 for r in self.references]]
        )[:20]

    def file_name(self, results: Results) -> str:
        return f"{self.name}-{self.key(results)}.npz"
