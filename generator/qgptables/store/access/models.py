"""`models/`: the stage results behind a release's tables."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from qgptables.core.errors import ValidationWarning
from qgptables.store.access.remote import provide
from qgptables.store.contents.registry import REGISTRY, entries_of, read_registry
from qgptables.store.contents.verdict import read_verdict
from qgptables.store.migrations import load_result, require_known_format
from qgptables.store.recipe_file import RECIPE, read_toml
from qgptables.store.result import Result, Results

MODELS = "models"


class ResultFiles(Results):
    """Results by the stages' names, each read from its file when it is first asked for."""

    def __init__(self, paths: Mapping[str, Path], load: Callable[[Path], Result]) -> None:
        self._paths = paths
        self._load = load
        self._loaded: dict[str, Result] = {}

    def __getitem__(self, name: str) -> Result:
        if name not in self._loaded:
            self._loaded[name] = self._load(self._paths[name])
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


class StoredResults(ResultFiles):
    """A release's results, in today's format."""

    def __init__(self, release: Path) -> None:
        recipe = read_toml(release / RECIPE)
        require_known_format(recipe.get("format_version"), release)
        files = sorted((release / MODELS).absolute().glob("*.npz"))
        super().__init__({path.stem: path for path in files}, partial(load_result, recipe=recipe))


class VerifiedResults(StoredResults):
    """The same, each checked against the registry. A mirror fetches only those asked for."""

    def __init__(self, release: Path) -> None:
        self._folder = release.absolute()
        provide(self._folder, RECIPE)
        super().__init__(self._folder)
        self._listed = read_registry(self._folder / REGISTRY)
        files = entries_of(self._listed, MODELS)
        self._paths = {Path(name).stem: self._folder / name for name in files}

    def __getitem__(self, name: str) -> Result:
        if name not in self._loaded:
            provide(self._folder, self._paths[name].relative_to(self._folder).as_posix())
        return super().__getitem__(name)

    def warn_of(self, table: str) -> None:
        """Warn unless this table passed validation, or the whole release if it lacks the table."""
        verdict = read_verdict(self._folder, table if f"{table}.nc" in self._listed else None)
        if warning := verdict.warning(f"{table} of {self._folder}"):
            warnings.warn(warning, ValidationWarning, stacklevel=3)  # at the user's own line


def open_models(release: Path) -> VerifiedResults:
    return VerifiedResults(release)


def save_models(release: Path, results: Results) -> None:
    paths = [release / MODELS / f"{stage}.npz" for stage in results]
    with ThreadPoolExecutor() as pool:  # compressing takes most of the time
        list(pool.map(Result.save, results.values(), paths))
