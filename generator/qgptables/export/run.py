"""Writes an export aside, reads it back, and only then moves it into place."""

import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from qgptables.core.errors import QgpTablesError
from qgptables.export.ccake import CCAKE
from qgptables.export.csv import CSV
from qgptables.export.format import Format, Source
from qgptables.export.music import MUSIC_1D, MUSIC_GENERIC, MUSIC_NEOS
from qgptables.export.music_4d import MUSIC_4D
from qgptables.export.music_viscosity import MUSIC_VISCOSITY
from qgptables.export.vhlle import VHLLE
from qgptables.store.manifest import read_manifest
from qgptables.store.registry import file_faults, hash_files
from qgptables.store.verdict import read_verdict

FORMATS = {
    "music-1d": MUSIC_1D,
    "music-generic": MUSIC_GENERIC,
    "music-neos": MUSIC_NEOS,
    "music-4d": MUSIC_4D,
    "music-viscosity": MUSIC_VISCOSITY,
    "vhlle": VHLLE,
    "ccake": CCAKE,
    "csv": CSV,
}

_TEXT_WIDTH = 100


def export(name: str, source: Source, to: Path, *, replace: bool) -> Mapping[str, float]:
    """Write a format's files under `to`, and return the largest relative errors of reading them."""
    form = _format_for(name, source)
    release_name = read_manifest(source.release).name
    if to.resolve().is_relative_to(source.release.resolve()):
        raise QgpTablesError(
            f"{to} is inside the release, which must not change. Choose another --to."
        )
    checksums = f"{name}.sha256"
    if (to / checksums).exists() and not replace:
        raise QgpTablesError(
            f"{to / checksums} exists, so nothing was exported. "
            "Choose another --to, or pass --replace."
        )
    to.mkdir(parents=True, exist_ok=True)
    prefix = f".export-{name}."
    leftovers = list(to.glob(f"{prefix}*"))  # of a killed run
    with TemporaryDirectory(dir=to, prefix=prefix) as temporary:
        for leftover in leftovers:
            leftover.rename(Path(temporary, leftover.name))  # and deleted along with it
        folder = Path(temporary, name)
        folder.mkdir()
        form.write(source, folder)
        errors = form.read_back(source, folder)
        if not all(error <= form.limit for error in errors.values()):
            raise QgpTablesError(
                "Nothing was exported: read back, the files differ from the model by "
                f"{describe(errors)}, over the limit of {form.limit:g}. Use a validated release."
            )
        (folder / f"{name}.txt").write_text(_notes(name, release_name, source, errors))
        hashes = hash_files(folder)
        lines = [f"{hashes[file]}  {file}\n" for file in sorted(hashes)]
        (folder / checksums).write_text("".join(lines))

        files = [*hashes, checksums]  # the checksums come last, so they mark a whole export
        _require_nothing_lost(to, hashes, _earlier_export(to / checksums) if replace else {})
        for file in files:
            (to / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / file, to / file)
    return errors


def describe(errors: Mapping[str, float]) -> str:
    return ", ".join(f"{error:.1e} in {quantity}" for quantity, error in errors.items())


def _format_for(name: str, source: Source) -> Format:
    """Return the format, if it exists and takes the options that were given."""
    if name not in FORMATS:
        raise QgpTablesError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    for option, given in {"setup": source.setup, "table": source.tables}.items():
        if given and option not in FORMATS[name].options:
            raise QgpTablesError(f"The format {name} takes no --{option}.")
    return FORMATS[name]


def _notes(name: str, release_name: str, source: Source, errors: Mapping[str, float]) -> str:
    setup = f", setup {source.setup}" if source.setup else ""
    verdict = read_verdict(source.release)
    paragraphs = [
        f"qgptables release {release_name}, member {source.member}{setup}, as {name}.",
        verdict.warning("This release") or f"Validation {verdict}",
        *FORMATS[name].instructions(source).split("\n\n"),
        f"Largest relative errors of a sample, on reading it back: {describe(errors)}.",
        f"Verify the files with: sha256sum -c {name}.sha256",
    ]
    return "\n\n".join(textwrap.fill(text, _TEXT_WIDTH) for text in paragraphs) + "\n"


def _earlier_export(checksums: Path) -> dict[str, str]:
    lines = checksums.read_text(errors="replace").splitlines() if checksums.exists() else []
    return {file: sha256 for sha256, _, file in (line.partition("  ") for line in lines)}


def _require_nothing_lost(to: Path, new: Mapping[str, str], earlier: Mapping[str, str]) -> None:
    """Overwrite only what is the same already, or what the earlier checksums vouch for."""
    for file in (file for file in new if (to / file).exists()):
        known = (new[file], earlier.get(file, ""))
        if all(any(file_faults(to, {file: sha256})) for sha256 in known):
            raise QgpTablesError(
                f"{to / file} is not from an export of this format, or was changed since, so "
                "nothing was exported. Move it away, or choose another --to."
            )
    if stale := [file for file in earlier if file not in new and (to / file).is_file()]:
        raise QgpTablesError(
            f"{to / stale[0]} of the earlier export would stay and pass for part of this one, so "
            "nothing was exported. Move such files away, or choose another --to."
        )
