"""Puts the files of an export in their place, all or none.

A new folder appears by one rename. A folder that exists also holds files that are not ours, so
there the old export's files all leave before the first new one arrives. Checksums leave first and
arrive last: wherever they stand, the export is whole. A journal lets the moves be undone.
"""

import glob
import json
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.registry import hash_files
from qgptables.store.files import write_text
from qgptables.store.hashing import has_sha256

CHECKSUMS = ".sha256"
_JOURNAL = "journal.json"
Hashes = dict[str, str]  # by the name of each file within the export's folder


class Delivery:
    """An export is written into `new`, which lies in a hidden folder in or beside its place."""

    def __init__(self, to: Path, hidden: Path) -> None:
        self._to = to
        self._hidden = hidden
        self._old = hidden / "old"
        self.new = hidden / "new"

    def deliver(self, new: Hashes, earlier: Hashes) -> None:
        """Put these files in the place of those that an earlier export's checksums vouch for."""
        if not all((self.new / name).is_file() for name in new):
            raise QgpTablesError(f"Another export to {self._to} took over. Run one at a time.")
        if not self._to.exists():
            with suppress(OSError):  # an export of another format may just have made it
                self.new.rename(self._to)
                return
        old = self._in_the_way(new, earlier)
        write_text(self._hidden / _JOURNAL, json.dumps({"old": old, "new": new}))
        for name in reversed(_checksums_last(old)):
            _move(name, self._to, self._old)
        for name in _checksums_last(new):
            _move(name, self.new, self._to)
        (self._hidden / _JOURNAL).unlink()

    def clear(self) -> None:
        """Undo a delivery that did not finish, and delete the hidden folder."""
        journal = self._hidden / _JOURNAL
        if journal.is_file():
            moved = json.loads(journal.read_bytes())
            for name in reversed(_checksums_last(moved["new"])):
                has_arrived = not (self.new / name).exists()
                if has_arrived and has_sha256(self._to / name, moved["new"][name]):
                    _move(name, self._to, self.new)
            for name in _checksums_last(moved["old"]):
                if (self._old / name).exists() and not (self._to / name).exists():
                    _move(name, self._old, self._to)
            journal.unlink()
        shutil.rmtree(self._hidden, ignore_errors=True)

    def _in_the_way(self, new: Hashes, earlier: Hashes) -> list[str]:
        """Only what is the same already, or what the earlier checksums vouch for, may go."""
        to = self._to
        there = [name for name in new if (to / name).exists()]
        for name in there:
            if not any(has_sha256(to / name, known.get(name)) for known in (new, earlier)):
                raise QgpTablesError(
                    f"{to / name} is not from an export of this format, or was changed since, so "
                    "nothing was exported. Move it away, or choose another --to."
                )
        if stale := [name for name in earlier if name not in new and (to / name).is_file()]:
            raise QgpTablesError(
                f"{to / stale[0]} of the earlier export would stay and pass for part of this one, "
                "so nothing was exported. Move such files away, or choose another --to."
            )
        return there


@contextmanager
def delivery_to(to: Path, format: str) -> Iterator[Delivery]:
    """Undo what a killed export of this format left, and yield an empty delivery."""
    place = to.resolve()
    inside = place / f".export-{format}."
    beside = place.parent / f".{place.name}.export-{format}."
    prefix = inside if place.exists() else beside
    for kind in (inside, beside):
        for left in list(kind.parent.glob(f"{glob.escape(kind.name)}*")):
            taken = left.rename(f"{kind}{uuid4().hex}")  # in case that export is still running
            Delivery(to, taken).clear()
    delivery = Delivery(to, Path(f"{prefix}{uuid4().hex}"))
    try:
        delivery.new.mkdir(parents=True)
        yield delivery
    finally:
        delivery.clear()


def write_checksums(path: Path) -> None:
    """List the other files of its folder, as `sha256sum` does."""
    hashes = hash_files(path.parent)
    path.write_text("".join(f"{hashes[name]}  {name}\n" for name in sorted(hashes)))


def vouched_by(checksums: Collection[Path], root: Path) -> Hashes:
    """Return all that these checksum files list, and themselves, by their names within `root`."""
    hashes = {}
    for path in checksums:
        own_name = path.relative_to(root)
        for line in path.read_text(errors="replace").splitlines():
            sha256, _, name = line.partition("  ")
            hashes[(own_name.parent / name).as_posix()] = sha256
        hashes |= hash_files(root, [own_name.as_posix()])
    return hashes


def _checksums_last(names: Collection[str]) -> list[str]:
    return sorted(names, key=lambda name: name.endswith(CHECKSUMS))


def _move(name: str, source: Path, target: Path) -> None:
    (target / name).parent.mkdir(parents=True, exist_ok=True)
    shutil.move(source / name, target / name)
