"""A release as a flat list of a few files, for hosts that have no folders or hide dotfiles.

The registry is that of the ordinary layout. An archive is only a wrapping: each file that comes
out of it is verified by its own line.
"""

import shutil
import zlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import pooch

from qgptables.core.errors import MismatchError, QgpTablesError
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import REGISTRY, read_registry
from qgptables.store.files import replacing

MARKER = "flat.txt"  # it holds the registry's SHA-256, by which one that is cut off shows


def require_unpacked(release: Path) -> None:
    """Refuse a flat folder, whose files would else be reported as missing."""
    if (release / MARKER).is_file():
        name = read_manifest(release).name
        raise QgpTablesError(
            f"{release} is in the flat layout. Unpack it with `qgptables fetch all "
            f"--release {name} --source {release}`, and name the folder that this prints."
        )


def is_archive(flat_name: str) -> bool:
    return flat_name.endswith(".zip")


def by_flat_name(names: Iterable[str]) -> dict[str, list[str]]:
    """Return the release's files that each flat file holds."""
    groups = defaultdict(list)
    for name in names:
        groups[_flat_name(name)].append(name)
    return groups


def _flat_name(name: str) -> str:
    folder, _, rest = name.partition("/")
    if not rest:
        return name
    if folder == "report":
        return f"report-{rest}"
    if folder == "models":  # one archive for each kind, so that an export takes only its own
        return f"models-{rest.removesuffix('.npz').partition('_')[0]}.zip"
    return f"{folder}.zip"


def flat_files(release: Path, scratch: Path) -> dict[str, Path]:
    """Return each flat file but the registry. Those that are new are written into `scratch`."""
    files = {MARKER: scratch / MARKER}
    files[MARKER].write_text(pooch.file_hash(release / REGISTRY) + "\n")
    for flat_name, names in by_flat_name(read_registry(release / REGISTRY)).items():
        if is_archive(flat_name):
            files[flat_name] = scratch / flat_name
            with ZipFile(files[flat_name], "w") as archive:
                for name in names:  # a bare ZipInfo has no date, so the bytes are always the same
                    archive.writestr(ZipInfo(name), (release / name).read_bytes())
        else:
            files[flat_name] = release / names[0]
    return files


def unpack(archive: Path, hashes: Mapping[str, str], release: Path, origin: str) -> None:
    """Take these files out of an archive, and keep only those that have their hashes."""
    corrupt = MismatchError(
        f"{origin} is corrupt, or a web page stands in its place, so it was discarded. "
        "Try again, or use another mirror."
    )
    try:
        with ZipFile(archive) as packed:
            for name, sha256 in hashes.items():
                with replacing(release / name) as partial:
                    with packed.open(name) as source, partial.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    if pooch.file_hash(partial) != sha256:
                        raise corrupt
    except (BadZipFile, KeyError, EOFError, zlib.error) as error:
        raise corrupt from error
