"""A release as a flat list of a few files, for hosts that have no folders or hide dotfiles.

The registry is that of the ordinary layout. An archive is only a wrapping: each file that comes
out of it is verified by its own line.
"""

import hashlib
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from qgptables.core.errors import MismatchError, QgpTablesError
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import REGISTRY, file_faults, read_registry
from qgptables.store.download import corrupt
from qgptables.store.hashing import file_sha256
from qgptables.store.hosts.address import Address

MARKER = "flat.txt"  # it holds the registry's SHA-256, by which one that is cut off shows
# What zipfile raises depends on which byte is wrong.
_DAMAGE = (BadZipFile, KeyError, EOFError, OSError, RuntimeError, ValueError, zlib.error)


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
    files[MARKER].write_text(file_sha256(release / REGISTRY) + "\n")
    for flat_name, names in by_flat_name(read_registry(release / REGISTRY)).items():
        if is_archive(flat_name):
            files[flat_name] = scratch / flat_name
            with ZipFile(files[flat_name], "w") as archive:
                for name in names:  # a bare ZipInfo has no date, so the bytes are always the same
                    archive.writestr(ZipInfo(_member_name(name)), (release / name).read_bytes())
        else:
            files[flat_name] = release / names[0]
    return files


def unpack(archive: Path, origin: Address, release: Path) -> None:
    """Take a release's files out of an archive, and keep only those that have their hashes."""
    taken = archive.with_name(f"{archive.name}.member")
    for name, content in _verified_members(archive, origin, release):
        taken.write_bytes(content)
        (release / name).parent.mkdir(parents=True, exist_ok=True)
        taken.replace(release / name)


def is_whole_and_nested(archive: Path, release: Path) -> bool:
    """Return whether this is a sound Zarr archive, as earlier versions published it."""
    with suppress(MismatchError, *_DAMAGE), ZipFile(archive) as packed:
        is_nested = f"{archive.stem}/.zgroup" in packed.namelist()
        return is_nested and all(_verified_members(archive, Address(str(archive)), release))
    return False


def faults(folder: Path) -> Iterator[str]:
    """Compare a flat folder with its registry, without unpacking it."""
    hashes = read_registry(folder / REGISTRY)
    for served, names in by_flat_name(hashes).items():
        if not is_archive(served):
            yield from file_faults(folder, {served: hashes[names[0]]})
        elif _packed_hashes(folder / served) != sorted(hashes[name] for name in names):
            yield f"{folder / served} is missing or changed"


def _packed_hashes(archive: Path) -> list[str]:
    try:
        with ZipFile(archive) as packed:
            return sorted(hashlib.sha256(packed.read(n)).hexdigest() for n in packed.namelist())
    except _DAMAGE:
        return []


def _member_name(name: str) -> str:
    """xarray looks for a Zarr table at the root of an archive."""
    folder, _, rest = name.partition("/")
    return rest if folder.endswith(".zarr") else name


def _verified_members(archive: Path, origin: Address, release: Path) -> Iterator[tuple[str, bytes]]:
    hashes = read_registry(release / REGISTRY)
    try:
        with ZipFile(archive) as packed:
            members = set(packed.namelist())
            for name in by_flat_name(hashes)[archive.name]:
                # Earlier versions packed a Zarr table inside its folder.
                content = packed.read(name if name in members else _member_name(name))
                if hashlib.sha256(content).hexdigest() != hashes[name]:
                    raise corrupt(origin)
                yield name, content
    except _DAMAGE as error:
        raise corrupt(origin) from error
