"""`models/`: the stage results behind a release's tables."""

from collections.abc import Iterator
from pathlib import Path

from qgptables.store.migrations import load_result, require_known_format
from qgptables.store.recipe_file import RECIPE, read_toml
from qgptables.store.registry import require_whole
from qgptables.store.result import Result, Results

MODELS = "models"


class StoredResults(Results):
    """A release's results in today's format, each read when it is first asked for."""

    def __init__(self, release: Path) -> None:
        self._recipe = read_toml(release / RECIPE)
        require_known_format(self._recipe.get("format_version"), release)
        files = sorted((release / MODELS).absolute().glob("*.npz"))
        self._paths = {path.stem: path for path in files}
        self._loaded: dict[str, Result] = {}

    def __getitem__(self, name: str) -> Result:
        if name not in self._loaded:
            self._loaded[name] = load_result(self._paths[name], self._recipe)
        return self._loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._paths

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def open_models(release: Path) -> Results:
    """Return a release's stage results, after checking them against its registry."""
    for item in (RECIPE, MODELS):
        require_whole(release, item)
    return StoredResults(release)


def save_models(release: Path, results: Results) -> None:
    for stage, result in results.items():
        result.save(release / MODELS / f"{stage}.npz")
