"""The stage results behind the tables: a release's `models/`, and those that the package ships."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from qgptables.store.migrations import current_results
from qgptables.store.recipe_file import RECIPE, read_toml
from qgptables.store.result import Loaders, Result, Results

MODELS = "models"
SHIPPED = Path(__file__).parents[2] / "data" / "models"


class LazyResults(Results):
    """Results by the stages' names, each read when it is first asked for."""

    def __init__(self, loaders: Loaders) -> None:
        self._loaders = loaders
        self.loaded: dict[str, Result] = {}

    def __getitem__(self, name: str) -> Result:
        if name not in self.loaded:
            self.loaded[name] = self._loaders[name]()
        return self.loaded[name]

    def __contains__(self, name: object) -> bool:
        return name in self._loaders

    def __iter__(self) -> Iterator[str]:
        return iter(self._loaders)

    def __len__(self) -> int:
        return len(self._loaders)


def shipped_results() -> LazyResults:
    paths = {path.name.rsplit("-", 2)[0]: path for path in SHIPPED.glob("*.npz")}
    return LazyResults({name: partial(Result.load, path) for name, path in paths.items()})


def stored_results(files: Iterable[str], path_of: Callable[[str], Path]) -> LazyResults:
    """Return a release's results in today's format. `path_of` finds each of its files by name."""
    paths = {Path(file).stem: partial(path_of, file) for file in files}
    return LazyResults(current_results(paths, read_toml(path_of(RECIPE))))


def results_in(folder: Path) -> LazyResults:
    """Return the results of a release that is being written, and has no registry to verify them."""
    files = sorted(f"{MODELS}/{path.name}" for path in folder.glob(f"{MODELS}/*.npz"))
    return stored_results(files, folder.absolute().joinpath)


def save_models(release: Path, results: Results) -> None:
    paths = [release / MODELS / f"{stage}.npz" for stage in results]
    with ThreadPoolExecutor() as pool:  # compressing takes most of the time
        list(pool.map(Result.save, results.values(), paths))
