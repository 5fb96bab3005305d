"""`registry.txt`: the SHA-256 of every other file of a release, in pooch's format."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from qgptables.core.errors import QgpTablesError
from qgptables.store.files import write_text
from qgptables.store.hashing import file_sha256

REGISTRY = "registry.txt"
MANIFEST = "manifest.json"
INDEX = "index.json"  # of the folder that holds published releases
REPORT_CHECKS = "report/checks.json"
REPORT_PAGE = "report/index.html"
REPORT_FILES = (REPORT_CHECKS, REPORT_PAGE)
_CLAIMS = ".claims"
# No part of a name may be "." or "..", so no name leads out of the release or the cache.
_PART = r"\.?\w[\w.-]*"
_LINE = re.compile(rf"({_PART}(?:/{_PART})*) ([0-9a-f]{{64}})", re.ASCII)


def read_registry(path: Path) -> dict[str, str]:
    if not path.is_file():
        raise QgpTablesError(
            f"{path.parent} is not a release: it has no {REGISTRY}. Name a folder such as "
            "tables/v1, give the source that holds it, or make one with `qgptables build`."
        )
    hashes = _parsed(path.read_text(encoding="ascii", errors="replace"))
    if not hashes:
        raise QgpTablesError(
            f"{path} is not a registry: each line must be a relative name and a SHA-256."
        )
    return dict(hashes)


@lru_cache(maxsize=2)  # each step of a reader looks at the registry again
def _parsed(text: str) -> dict[str, str]:
    """Return nothing if any line is faulty."""
    lines = [_LINE.fullmatch(line) for line in text.splitlines()]
    return {line[1]: line[2] for line in lines if line} if all(lines) else {}


def file_names(release: Path) -> list[str]:
    """Return all but the registry, and what a file browser leaves behind."""
    names = (path.relative_to(release).as_posix() for path in release.rglob("*") if path.is_file())
    return sorted(name for name in names if name != REGISTRY and not name.endswith(".DS_Store"))


def own_files(release: Path, tables: Iterable[str]) -> list[str]:
    """Return the files that a build writes, as opposed to those that a user put beside them."""
    table = rf"({'|'.join(tables)})\.(nc|zarr/(\w+/)?(\.z\w+|[\d.]+))"
    pattern = "|".join(
        [table, r"models/\w+\.npz|manifest\.json|recipe\.toml|README\.md", *REPORT_FILES]
    )
    return [name for name in file_names(release) if re.fullmatch(pattern, name)]


def hash_files(release: Path, names: Iterable[str] = ()) -> dict[str, str]:
    return {name: file_sha256(release / name) for name in names or file_names(release)}


def claim_of(root: str, name: str) -> str:
    """Return the file by which `publish` reserves a name."""
    return f"{root}/{_CLAIMS}/{name}"


def require_unpublished(release: Path) -> None:
    folder = release.resolve()
    claim = Path(claim_of(str(folder.parent), folder.name))
    if claim.exists() and claim.stat().st_size:
        raise QgpTablesError(
            f"{release} is published, so it never changes. "
            "Work on a copy, or build under a new name."
        )


def write_registry(release: Path, hashes: Mapping[str, str]) -> None:
    """The manifest comes last, so that a registry that is cut off is no release."""
    names = sorted(hashes, key=lambda name: (name == MANIFEST, name))
    write_text(release / REGISTRY, "".join(f"{name} {hashes[name]}\n" for name in names))


def entries_of(hashes: Mapping[str, str], name: str) -> dict[str, str]:
    """Return the lines of one file or one folder."""
    return {
        entry: sha256 for entry, sha256 in hashes.items() if name in (entry, entry.split("/")[0])
    }


def hashes_beside(table: Path) -> dict[str, str]:
    """Return a table's lines in the registry beside it. One that was copied out has none."""
    registry = table.parent / REGISTRY
    is_in_release = registry.is_file() and (table.parent / MANIFEST).is_file()
    return entries_of(read_registry(registry), table.name) if is_in_release else {}


def file_faults(release: Path, hashes: Mapping[str, str]) -> Iterator[str]:
    for name, sha256 in hashes.items():
        if not (release / name).is_file():
            yield f"{release / name} is missing"
        elif file_sha256(release / name) != sha256:
            yield (
                f"{release / name} is changed or cut short: "
                f"its SHA-256 is not the one in {REGISTRY}"
            )


def listed_entries(release: Path, item: str) -> dict[str, str]:
    """Return the registry's lines for one file or folder of a release, or for "all" of it."""
    hashes = read_registry(release / REGISTRY)
    entries = hashes if item == "all" else entries_of(hashes, item)
    if not entries:
        tables = [name.removesuffix(".nc") for name in hashes if name.endswith(".nc")]
        raise QgpTablesError(
            f"Release {release.name} has no table {Path(item).stem!r}. "
            f"It holds {', '.join(tables)}. For another, build a release with it in --only."
        )
    return entries


def require_whole(release: Path, item: str) -> None:
    """Refuse a file or folder of a release that is not as the registry lists it."""
    if fault := next(file_faults(release, listed_entries(release, item)), None):
        raise QgpTablesError(f"{fault}. Copy or build the release again.")
