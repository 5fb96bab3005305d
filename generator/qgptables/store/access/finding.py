"""From a release's name or folder, to the folder that holds its files."""

import os
import re
from pathlib import Path

from qgptables.core.errors import QgpTablesError
from qgptables.store.access.flat import MARKER
from qgptables.store.access.remote import is_local_and_flat, mirror, not_pinned
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import MANIFEST, REGISTRY, read_registry
from qgptables.store.files import is_release_name, release_name
from qgptables.store.hashing import file_sha256
from qgptables.store.hosts.address import Address, local_folder


def find_folder(
    release: str | Path, source: str | Path | None, registry_sha256: str | None
) -> Path:
    """Return the release's own folder, or its mirror in the cache."""
    pin = None if registry_sha256 is None else _plain_sha256(registry_sha256)
    if not local_folder(Address.of(release)):
        raise QgpTablesError(
            "Give the release's name, such as v1, and as its source the URL or DOI that holds it."
        )
    if source or _is_name(release):
        root = _root(source)
        name = release_name(str(release))
        folder = local_folder(root / name)
        if folder is None or is_local_and_flat(root, name):
            return mirror(root, name, pin)
    else:
        folder = Path(release).expanduser()
        if (folder / MARKER).is_file():
            return mirror(Address(str(folder)), read_manifest(folder).name, pin)
    _refuse_export(folder)
    read_registry(folder / REGISTRY)  # it says so if this is no release
    if pin and file_sha256(folder / REGISTRY) != pin:
        raise not_pinned(folder)
    return folder


def _refuse_export(folder: Path) -> None:
    if (folder / REGISTRY).exists() or not any(folder.glob("*.sha256")):
        return
    tables = [f", or its table {path}" for path in sorted(folder.glob("*.nc"))]
    raise QgpTablesError(
        f"{folder} holds an export for a hydro code, and is not a release. "
        f"Name a release, such as tables/v1{''.join(tables)}."
    )


def _root(source: str | Path | None = None) -> Address:
    return Address.of(source or os.environ.get("QGPTABLES_SOURCE") or "tables")


def _is_name(release: str | Path) -> bool:
    """A bare word is a name in the default source, unless a release here is called that."""
    if not isinstance(release, str) or not is_release_name(release):
        return False
    here = Path(release)
    if not (here / MANIFEST).is_file():
        return True
    there = local_folder(_root() / release)
    if there is None or (there.exists() and not there.samefile(here)):
        raise QgpTablesError(
            f"{release} could be the folder here, or the release in {_root()}. "
            f"Write ./{release} for the first, or give the source for the second."
        )
    return False


def _plain_sha256(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise QgpTablesError(f"{text!r} is not a SHA-256. Give its 64 hexadecimal digits.")
    return digits
