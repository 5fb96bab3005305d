"""Puts a new release in the place of an old one, and deletes only what a build wrote."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.registry import REGISTRY, read_registry
from qgptables.store.files import final_name
from qgptables.store.hashing import has_sha256

_LITTER = ".DS_Store"  # what a file browser leaves behind


@dataclass(frozen=True)
class Swap:
    """The place of a release, and two hidden folders beside it. The caller must hold a lock."""

    release: Path
    built_names: Collection[str]  # the files and Zarr folders that a build may write

    @property
    def partial(self) -> Path:
        return self.release.with_name(f".{self.release.name}.partial")

    @property
    def old(self) -> Path:
        return self.release.with_name(f".{self.release.name}.old")

    def recover(self) -> None:
        """Undo what a killed build left."""
        self._tidy()
        for folder in (self.partial, self.old):
            if folder.exists():
                raise QgpTablesError(
                    f"{folder} is left from a build, and holds files that may be yours. "
                    "Take out what you need, and delete it."
                )

    @contextmanager
    def new_release(self, require_free: Callable[[], None]) -> Iterator[Path]:
        """Yield an empty folder, which becomes the release if the block and then the test pass."""
        self.partial.mkdir()
        try:
            yield self.partial
            if self.release.exists():
                require_free()
                self.release.rename(self.old)
            self.partial.rename(self.release)
        finally:
            self._tidy()
        self.recover()

    def _tidy(self) -> None:
        if self.old.exists() and not self.release.exists():
            self.old.rename(self.release)
        _clear(self.partial, keep=[n for n in _contents(self.partial) if not self._is_built(n)])
        if (self.release / REGISTRY).is_file():  # or else the old one is all that there is
            _clear(self.old, keep=unvouched_files(self.old))

    def _is_built(self, name: str) -> bool:
        """An unfinished release has no registry, so the names must tell."""
        return final_name(name) in self.built_names or name.split("/")[0] in self.built_names


def unvouched_files(release: Path) -> list[str]:
    """Return the files and links that the registry does not list, or lists with other contents."""
    has_registry = (release / REGISTRY).is_file()
    hashes = read_registry(release / REGISTRY) if has_registry else {}

    def is_vouched(name: str) -> bool:
        if name not in hashes or (release / name).is_symlink():
            return False
        return has_sha256(release / name, hashes[name])

    names = [name for name in _contents(release) if Path(name).name != _LITTER]
    return [name for name in names if name != REGISTRY and not is_vouched(name)]


def _contents(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def _clear(folder: Path, keep: Collection[str]) -> None:
    """The registry goes last, so that it still vouches for the rest if this is interrupted."""
    if folder.is_symlink() or not folder.is_dir():
        return
    for name in sorted(set(_contents(folder)) - set(keep), key=lambda name: name == REGISTRY):
        (folder / name).unlink()
    for path in [*sorted(folder.rglob("*"), reverse=True), folder]:
        with suppress(OSError):  # it is, or holds, something that is kept
            path.rmdir()
