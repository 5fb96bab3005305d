"""From a release's name or folder, to the folder that holds its files."""

import os
import re
from pathlib import Path

import pooch

from qgptables.core.errors import QgpTablesError
from qgptables.store.access.flat import MARKER
from qgptables.store.access.remote import is_local_and_flat, mirror, not_pinned
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import MANIFEST, REGISTRY, read_registry
from qgptables.store.download import local_folder
from qgptables.store.files import is_release_name, release_name


def find_folder(
    release: str | Path, source: str | Path | None, registry_sha256: str | None
) -> Path:
    """Return the release's own folder, or its mirror in the cache."""
    pin = None if registry_sha256 is None else _plain_sha256(registry_sha256)
    root = str(source or os.environ.get("QGPTABLES_SOURCE") or "tables").rstrip("/")
    if source or _is_name(release, root):
        name = release_name(str(release))
        folder = local_folder(f"{root}/{name}")
        if folder is None or is_local_and_flat(root, name):
            return mirror(root, name, pin)
    elif "://" in str(release):
        raise QgpTablesError("Give the release's name, and as its source the URL that holds it.")
    else:
        folder = Path(release).expanduser()
        if (folder / MARKER).is_file():
            return mirror(str(folder), read_manifest(folder).name, pin)
    read_registry(folder / REGISTRY)  # it says so if this is no release
    if pin and pooch.file_hash(folder / REGISTRY) != pin:
        raise not_pinned(str(folder))
    return folder


def _is_name(release: str | Path, root: str) -> bool:
    """A bare word is a name under `root`, unless a release in the working folder is called that."""
    if not isinstance(release, str) or not is_release_name(release):
        return False
    here = Path(release)
    if not (here / MANIFEST).is_file():
        return True
    there = local_folder(f"{root}/{release}")
    if there is None or (there.exists() and not there.samefile(here)):
        raise QgpTablesError(
            f"{release} could be the folder here, or the release in {root}. "
            f"Write ./{release} for the first, or give the source for the second."
        )
    return False


def _plain_sha256(text: str) -> str:
    digits = text.lower().removeprefix("sha256:")
    if not re.fullmatch(r"[0-9a-f]{64}", digits):
        raise QgpTablesError(f"{text!r} is not a SHA-256. Give its 64 hexadecimal digits.")
    return digits
