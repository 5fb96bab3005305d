"""Uploads a release to a folder or an fsspec URL.

Object stores cannot rename a folder, so the registry goes last: no reader sees a release without
one. A claim on the name, made first and kept for good, stops any other contents from ever being
written under it.
"""

import filecmp
import hashlib
import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from posixpath import basename, dirname
from tempfile import TemporaryDirectory
from typing import Any

import fsspec
from fsspec.implementations.local import LocalFileSystem

from qgptables.core.errors import QgpTablesError
from qgptables.store.access.flat import MARKER, flat_files, is_whole_and_nested
from qgptables.store.access.models import MODELS
from qgptables.store.checking.release_checks import KnownTables, check_path
from qgptables.store.contents.checks import read_checks, require_invariants
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import INDEX, MANIFEST, REGISTRY, claim_of, read_registry
from qgptables.store.contents.verdict import verdict_of
from qgptables.store.files import release_name
from qgptables.store.hosts.address import Address

_FILES_AT_ONCE = 64


def publish(
    release: Path,
    url: str,
    known: KnownTables,
    track: Callable[[Any], Iterable[Any]] = iter,
    *,
    is_flat: bool = False,
) -> str:
    """Upload a whole, validated release, and return the SHA-256 of its registry.

    Doing it twice is harmless.
    """
    address = Address.of(url)
    if address.is_on_the_web:
        raise QgpTablesError(
            f"{address} can only be read. Publish to a folder, with --flat for Zenodo or GitHub, "
            "and upload its files."
        )
    name = release_name(read_manifest(release).name)
    if name != release.resolve().name:
        raise QgpTablesError(
            f"{release} was built as {name}. Rename the folder back, or build under the new name."
        )
    if warning := verdict_of(read_checks(release)).warning(release):
        raise QgpTablesError(f"Nothing was published. {warning}")
    require_invariants(check_path(release, known), f"{release} is faulty, so nothing was published")
    registry = (release / REGISTRY).read_bytes()
    pin = hashlib.sha256(registry).hexdigest()
    try:
        store, root = fsspec.url_to_fs(url, skip_instance_cache=True, use_listings_cache=False)
        _require_bucket(store, root)
        target = f"{root}/{name}"
        _require_one_layout(store, target, is_flat=is_flat)
        is_there = _is_there(store, root, name, registry, pin)
        _claim(store, root, name, pin)
        with TemporaryDirectory() as scratch:
            files = flat_files(release, Path(scratch)) if is_flat else _files_of(release)
            _upload(store, files, target, release, track)
        if not is_there:
            _put_whole(store, f"{target}/{REGISTRY}", registry, pin)
        index = json.dumps(_index(store, root), indent=1) + "\n"
        _put_whole(store, f"{root}/{INDEX}", index.encode(), pin)
    except QgpTablesError:
        raise
    except Exception as error:  # each of fsspec's back ends has error types of its own
        raise QgpTablesError(
            f"Cannot publish to {address}: {error}. Mend that, and run the same command again."
        ) from None  # the cause may quote a password
    return pin


def _require_bucket(store: Any, root: str) -> None:
    """An object store's `makedirs` would create a mistyped bucket."""
    bucket = root.partition("/")[0]  # empty where paths are absolute, as on a disk
    if bucket and not store.exists(bucket):
        raise QgpTablesError(
            f"There is no bucket {bucket!r} that you can reach. Check its name and your "
            "credentials, or create it first."
        )


def _require_one_layout(store: Any, target: str, *, is_flat: bool) -> None:
    if store.exists(f"{target}/{MODELS if is_flat else MARKER}"):
        raise QgpTablesError(f"{target} is there in the other layout. Choose another --to.")


def _is_there(store: Any, root: str, name: str, registry: bytes, pin: str) -> bool:
    """Return whether this release is in its place already. Refuse anything else that is there."""
    target = f"{root}/{name}"
    if store.exists(f"{target}/{REGISTRY}"):
        if store.cat_file(f"{target}/{REGISTRY}") == registry:
            return True
        if _holder(store, claim_of(root, name)) == pin.encode():
            return False  # the name is ours, so its registry is only damaged
        raise QgpTablesError(
            f"{root} holds another release named {name}, which never changes. "
            "Build under a new name."
        )
    if _holder(store, claim_of(root, name)) is None and store.exists(target):
        raise QgpTablesError(
            f"{target} exists and is not a release, so it is left alone. Choose another --to."
        )
    return False


def _claim(store: Any, root: str, name: str, pin: str) -> None:
    """Reserve the name for these contents. Of two publishers, the second is refused."""
    claim = claim_of(root, name)
    store.makedirs(dirname(claim), exist_ok=True)
    with suppress(FileExistsError):
        if isinstance(store, LocalFileSystem):  # its `pipe_file` would first look, and then write
            with store.open(claim, "xb") as file:
                file.write(pin.encode())
        elif not store.exists(claim):
            store.pipe_file(claim, pin.encode(), mode="create")
    if _holder(store, claim) != pin.encode():
        raise QgpTablesError(
            f"An upload of other contents as {name} is under way, or was interrupted. "
            f"Build under a new name, or delete {root}/{name} and {claim}."
        )


def _holder(store: Any, claim: str) -> bytes | None:
    """Return the hash that a claim holds. An empty one is left by a failure."""
    return (store.cat_file(claim) or None) if store.exists(claim) else None


def _files_of(release: Path) -> dict[str, Path]:
    return {name: release / name for name in read_registry(release / REGISTRY)}


def _upload(
    store: Any,
    files: Mapping[str, Path],
    target: str,
    release: Path,
    track: Callable[[Any], Iterable[Any]],
) -> None:
    """Upload each file that has no sound copy yet, and read it back."""
    present = set(store.find(target))
    names = list(files)
    starts = range(0, len(names), _FILES_AT_ONCE)
    for batch in track([names[start : start + _FILES_AT_ONCE] for start in starts]):
        found = {name: files[name] for name in batch if f"{target}/{name}" in present}
        sound = _sound_copies(store, found, target, release)
        lacking = {name: files[name] for name in batch if name not in sound}
        if not lacking:
            continue
        copies = [f"{target}/{name}" for name in lacking]
        for folder in set(map(dirname, copies)):
            store.makedirs(folder, exist_ok=True)
        store.put([str(file) for file in lacking.values()], copies)
        if damaged := set(lacking) - _sound_copies(store, lacking, target, release):
            raise OSError(f"{min(damaged)} did not arrive whole")


def _sound_copies(store: Any, files: Mapping[str, Path], target: str, release: Path) -> set[str]:
    """Return the names whose copies hold what the files do. Damage need not change the size."""
    if not files:
        return set()
    with TemporaryDirectory() as scratch:
        back = {name: Path(scratch, name.replace("/", "+")) for name in files}
        store.get([f"{target}/{name}" for name in back], [str(copy) for copy in back.values()])
        return {
            name
            for name, copy in back.items()
            if filecmp.cmp(copy, files[name], shallow=False) or is_whole_and_nested(copy, release)
        }


def _put_whole(store: Any, path: str, content: bytes, pin: str) -> None:
    """The temporary name follows from the release, so a rerun takes over what was left."""
    partial = f"{dirname(path)}/.{basename(path)}.{pin}"
    store.pipe_file(partial, content)
    store.mv(partial, path)


def _index(store: Any, root: str) -> list[dict[str, Any]]:
    """List all that is published, so that the next publisher mends whatever a race left out."""
    entries = []
    for folder in sorted(store.ls(root, detail=False)):
        is_claimed = _holder(store, claim_of(root, basename(folder)))
        if is_claimed and store.isfile(f"{folder}/{REGISTRY}"):
            manifest = json.loads(store.cat_file(f"{folder}/{MANIFEST}"))
            entry = {key: manifest[key] for key in ("name", "format_version", "code_version")}
            pin = hashlib.sha256(store.cat_file(f"{folder}/{REGISTRY}")).hexdigest()
            entries.append(entry | {"registry_sha256": pin, "tables": list(manifest["tables"])})
    return entries
