"""Writes an export aside, reads it back, and only then moves it into place."""

import shutil
import textwrap
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from qgptables import __version__
from qgptables.core.errors import QgpTablesError, require_choice
from qgptables.export.format import Format
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.store.access.reading import manifest_in
from qgptables.store.contents.registry import file_faults, hash_files
from qgptables.store.contents.verdict import read_verdict

# The module of each format, which is imported only on demand. It names the format in capitals.
FORMATS = {
    "music-1d": "music_1d",
    "music-generic": "music_1d",
    "music-neos": "music_neos",
    "music-4d": "music_4d",
    "music-viscosity": "music_viscosity",
    "vhlle": "vhlle",
    "ccake": "ccake",
    "csv": "csv",
}
_OPTIONS = ("afterburner", "charge_per_baryon", "setup", "table")
_TEXT_WIDTH = 100


def format_for(name: str, source: Source) -> Format:
    """Return the format, if it exists and takes the options that were given."""
    require_choice("format", name, FORMATS)
    module = import_module(f"qgptables.export.formats.{FORMATS[name]}")
    form: Format = getattr(module, name.upper().replace("-", "_"))
    for option in _OPTIONS:
        if getattr(source, option) not in (None, ()) and option not in form.options:
            raise QgpTablesError(f"The format {name} takes no --{option.replace('_', '-')}.")
    return form


def member_count(name: str, source: Source) -> int:
    """Return how many members the format can export, the central model included."""
    form = format_for(name, source)
    if form.member_count:
        return form.member_count(source)
    return min(map(source.member_count, form.afterburners))


def export(name: str, source: Source, to: Path, *, replace: bool) -> Reading:
    """Write a format's files under `to`, and return what reading them back showed."""
    form = format_for(name, source)
    origin = _origin(source)
    if source.release and to.resolve().is_relative_to(source.release.resolve()):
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
        reading = form.read_back(source, folder)
        _require_sound(reading, form.limit)
        (folder / f"{name}.txt").write_text(_notes(name, origin, source, reading))
        hashes = hash_files(folder)
        lines = [f"{hashes[file]}  {file}\n" for file in sorted(hashes)]
        (folder / checksums).write_text("".join(lines))

        files = [*hashes, checksums]  # the checksums come last, so they mark a whole export
        _require_nothing_lost(to, hashes, _earlier_export(to / checksums) if replace else {})
        for file in files:
            (to / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(folder / file, to / file)
    return reading


def describe(errors: Mapping[str, float]) -> str:
    return ", ".join(f"{error:.1e} in {quantity}" for quantity, error in errors.items())


def notices(name: str, source: Source) -> list[str]:
    """Return what the user must be told even without reading the export's text file."""
    form = format_for(name, source)
    chosen = [source.chosen(usual) for usual in form.afterburners]
    unwanted = [each for each in chosen if each.afterburner != each.wanted]
    told = [f"This is {each.description}. {each.cost}" for each in unwanted]
    return [*told, form.notice] if form.notice else told


def _require_sound(reading: Reading, limit: float) -> None:
    if not all(error <= limit for error in reading.errors.values()):
        raise QgpTablesError(
            "Nothing was exported: read back, the files differ from the model by "
            f"{describe(reading.errors)}, over the limit of {limit:g}. Use a validated release."
        )
    if faults := [f"{count} with {fault}" for fault, count in reading.faults.items() if count]:
        raise QgpTablesError(
            f"Nothing was exported: the files have unsound nodes, {', '.join(faults)}. "
            "Use a validated release."
        )


def _origin(source: Source) -> str:
    if source.release is None:
        return "the models that it ships"
    manifest = manifest_in(source.release)
    return f"release {manifest.name}, which qgptables {manifest.code_version} built"


def _notes(name: str, origin: str, source: Source, reading: Reading) -> str:
    form = format_for(name, source)
    setup = f", setup {source.setup}" if source.setup else ""
    paragraphs = [
        f"qgptables {__version__} wrote this from {origin}: member {source.member}{setup}, "
        f"as {name}.",
        _verdict(source),
        *form.instructions(source).split("\n\n"),
        *{source.chosen(usual).cost for usual in form.afterburners},
        f"Largest relative errors of a sample, on reading it back: {describe(reading.errors)}.",
    ]
    blocks = [_wrapped(text) for text in paragraphs if text]
    if reading.remarks:
        heading = "Errors of random states in all that the files cover (median; largest):"
        blocks.append("\n".join([heading, *reading.remarks]))
    hashes = [f"  {sha256}  {part}" for part, sha256 in sorted(source.hashes.items())]
    blocks.append("\n".join(["SHA-256 of the contents of what it was made from:", *hashes]))
    blocks.append(f"Verify the files with: sha256sum -c {name}.sha256")
    return "\n\n".join(blocks) + "\n"


def _wrapped(paragraph: str) -> str:
    """An indented paragraph is for pasting, and keeps its lines."""
    if paragraph.startswith(" "):
        return paragraph
    return textwrap.fill(" ".join(paragraph.split()), _TEXT_WIDTH, break_on_hyphens=False)


def _verdict(source: Source) -> str:
    if source.release is None:
        return ""
    verdict = read_verdict(source.release)
    return verdict.warning("This release") or f"Validation {verdict}"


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
