"""Writes an export aside, reads it back, and only then moves it into place."""

import shutil
import textwrap
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from qgptables.core.errors import QgpTablesError
from qgptables.export.ccake import CCAKE
from qgptables.export.csv import CSV
from qgptables.export.format import Source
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


def export(name: str, source: Source, to: Path, *, replace: bool) -> Mapping[str, float]:
    """Write the format's files under `to`, and return the largest relative errors of reading them back."""
    if name not in FORMATS:
        raise QgpTablesError(f"There is no format {name!r}. Choose from {', '.join(FORMATS)}.")
    form, manifest = FORMATS[name], read_manifest(source.release)
    for option, given in [("setup", source.setup), ("table", source.tables)]:
        if given and option not in form.options:
            raise QgpTablesError(f"The format {name} takes no --{option}.")
    if to.resolve().is_relative_to(source.release.resolve()):
        raise QgpTablesError(
            f"{to} is inside the release, which must not change. Choose another --to."
        )
    _refuse_overwriting([to / f"{name}.sha256"], replace=replace)
    to.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=to, prefix=".export-") as temporary:
        folder = Path(temporary)
        form.write(source, folder)
        errors = form.read_back(source, folder)
        if not all(error <= form.limit for error in errors.values()):
            raise QgpTablesError(
                f"Nothing was exported: read back, the files differ from the model by {describe(errors)}, "
                f"over the limit of {form.limit:g}. Use a validated release."
            )
        setup = f", setup {source.setup}" if source.setup else ""
        paragraphs = [
            f"qgptables release {manifest.name}, member {source.member}{setup}, as {name}.",
            *form.instructions.split("\n\n"),
            f"Largest relative errors of a sample, on reading it back: {describe(errors)}.",
            f"Verify the files with: sha256sum -c {name}.sha256",
        ]
        (folder / f"{name}.txt").write_text(
            "\n\n".join(textwrap.fill(text, 100) for text in paragraphs) + "\n"
        )
        hashes = hash_files(folder)
        (folder / f"{name}.sha256").write_text(
            "".join(f"{hashes[file]}  {file}\n" for file in sorted(hashes))
        )
        files = [*hashes, f"{name}.sha256"]  # the checksums come last, so they mark a whole export
        _refuse_overwriting([to / file for file in files], replace=replace)
        for file in files:
            (to / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / file, to / file)
    return errors


def describe(errors: Mapping[str, float]) -> str:
    return ", ".join(f"{error:.1e} in {quantity}" for quantity, error in errors.items())


def _refuse_overwriting(paths: list[Path], *, replace: bool) -> None:
    if not replace and (taken := next((path for path in paths if path.exists()), None)):
        raise QgpTablesError(
            f"{taken} exists, so nothing was exported. Choose another --to, or pass --replace."
        )
