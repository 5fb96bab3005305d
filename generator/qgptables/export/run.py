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
from qgptables.store.registry import hash_files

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
    _refuse_overwriting([to / checksums], replace=replace)
    to.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=to, prefix=".export-") as temporary:
        folder = Path(temporary)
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
        _refuse_overwriting([to / file for file in files], replace=replace)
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
    paragraphs = [
        f"qgptables release {release_name}, member {source.member}{setup}, as {name}.",
        *FORMATS[name].instructions(source).split("\n\n"),
        f"Largest relative errors of a sample, on reading it back: {describe(errors)}.",
        f"Verify the files with: sha256sum -c {name}.sha256",
    ]
    return "\n\n".join(textwrap.fill(text, _TEXT_WIDTH) for text in paragraphs) + "\n"


def _refuse_overwriting(paths: list[Path], *, replace: bool) -> None:
    taken = [path for path in paths if path.exists()]
    if taken and not replace:
        raise QgpTablesError(
            f"{taken[0]} exists, so nothing was exported. Choose another --to, or pass --replace."
        )
