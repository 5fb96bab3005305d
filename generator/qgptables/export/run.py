"""Writes an export aside, every member of it, reads it back, and only then delivers it."""

import textwrap
from collections.abc import Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from qgptables import __version__
from qgptables.core.errors import ExportWarning, QgpTablesError, require_choice, warn
from qgptables.eos.api import Chosen, checked_charge_per_baryon
from qgptables.export.conservation import promise
from qgptables.export.delivery import CHECKSUMS, delivery_to, vouched_by, write_checksums
from qgptables.export.format import Format
from qgptables.export.reading import Reading
from qgptables.export.source import Source
from qgptables.store.access.release import StoredRelease

# The module of each format, which is imported only on demand. It names the format in capitals.
FORMATS = {
    "music-1d": "music_1d",
    "music-generic": "music_1d",
    "music-neos": "music_neos",
    "music-4d": "music_4d",
    "music-viscosity": "music_viscosity",
    "vhlle": "vhlle",
    "ccake": "ccake",
    "fluid": "fluid",
    "csv": "csv",
}
_ALL_MEMBERS = "all"
_MEMBER = "member_"  # and its number, for a folder
_TEXT_WIDTH = 100


def export(
    release: StoredRelease,
    name: str,
    to: Path,
    *,
    replace: bool = False,
    allow_failed: bool = False,
    **options: Any,
) -> dict[Path, dict[str, float]]:
    """Write a format's files. Return each folder, with the errors on reading it back."""
    require_choice("format", name, FORMATS)
    module = import_module(f"qgptables.export.formats.{FORMATS[name]}")
    form: Format = getattr(module, name.upper().replace("-", "_"))
    if not release.is_package and to.resolve().is_relative_to(release.folder.resolve()):
        raise QgpTablesError(
            f"{to} is inside the release, which must not change. Choose another --to."
        )
    if not release.is_package and not allow_failed:
        _require_not_failed(release)
    member = str(options.pop("member", 0)).lower()
    source_of = partial(
        Source, release=release, usual_switch=form.switch_gev_fm3, **_checked(options, name, form)
    )
    checksums = name + CHECKSUMS
    if member == _ALL_MEMBERS:
        count = _member_count(form, source_of())
        folders = {index: f"{_MEMBER}{index}" for index in range(count)}
        # An earlier ensemble may have been larger.
        earlier_checksums = f"{_MEMBER}[0-9]*/{checksums}"
    elif member.isdecimal():
        folders = {int(member): "."}
        earlier_checksums = checksums
    else:
        raise QgpTablesError(f"--member must be a number from 0 up, or all; not {member!r}.")
    errors = {}
    new: dict[str, str] = {}
    with delivery_to(to, name) as delivery:
        earlier = sorted(to.glob(earlier_checksums))
        if earlier and not replace:
            raise QgpTablesError(
                f"{earlier[0]} exists, so nothing was exported. "
                "Choose another --to, or pass --replace."
            )
        for index, folder in folders.items():
            source = source_of(member=index)
            errors[to / folder] = dict(_write(name, form, source, delivery.new / folder).errors)
            new |= vouched_by([delivery.new / folder / checksums], delivery.new)
        delivery.deliver(new, vouched_by(earlier, to))
    for notice in _notices(form, source):
        warn(notice, ExportWarning)
    return errors


def _require_not_failed(release: StoredRelease) -> None:
    """Checks that could not run are no failure, but a report that is gone may hide one."""
    verdict = release.verdict()
    if verdict.state in ("failed", "unknown"):
        raise QgpTablesError(
            f"Nothing was exported. {verdict.warning(release)} "
            "To export it all the same, pass --allow-failed, or in Python allow_failed=True."
        )


def _checked(options: dict[str, Any], name: str, form: Format) -> dict[str, Any]:
    """Return the options that were given, as `Source` takes them."""
    given = {key: value for key, value in options.items() if value is not None}
    for key in given.keys() - {*form.options, "track"}:
        taken = ", ".join(["member", "replace", "allow_failed", *form.options])
        raise QgpTablesError(
            f"The format {name} takes no --{key.replace('_', '-')}. Its options are {taken}."
        )
    if "charge_per_baryon" in given:
        given["charge_per_baryon"] = checked_charge_per_baryon(given["charge_per_baryon"])
    if isinstance(given.get("table"), str):
        given["table"] = [given["table"]]
    return given


def _member_count(form: Format, source: Source) -> int:
    """The central model counts too, so that a release without it is refused for that."""
    counts = [form.member_count(source)] if form.member_count else []
    return max(min([*counts, *map(source.member_count, form.afterburners)]), 1)


def _notices(form: Format, source: Source) -> list[str]:
    """Return what the user must be told even without reading the export's text file."""
    told = [
        f"This is {chosen.description}, since none is matched to {usual}. {promise(chosen)}"
        for usual in form.afterburners
        if (chosen := source.chosen(usual)).afterburner != usual and source.afterburner is None
    ]
    return [*told, form.notice] if form.notice else told


def _write(name: str, form: Format, source: Source, folder: Path) -> Reading:
    folder.mkdir(exist_ok=True)
    form.write(source, folder)
    reading = form.read_back(source, folder)
    _require_sound(reading, form.limit)
    (folder / f"{name}.txt").write_text(_notes(name, form, source, reading))
    write_checksums(folder / f"{name}{CHECKSUMS}")
    return reading


def describe(errors: Mapping[str, float]) -> str:
    return ", ".join(f"{error:.1e} in {quantity}" for quantity, error in errors.items())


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


def _origin(release: StoredRelease) -> list[str]:
    """Return what an export was made from, and the verdict on that."""
    if release.is_package:
        return ["the models that it ships"]
    manifest = release.manifest
    verdict = release.verdict()
    return [
        f"release {manifest.name}, which qgptables {manifest.code_version} built",
        verdict.warning("This release") or f"Validation {verdict}",
    ]


def _hashes(form: Format, source: Source) -> dict[str, str]:
    """Return those of the models and tables that were read, as their release lists them."""
    read = source.results.loaded
    if source.release.is_package:
        return {name: result.sha256 for name, result in read.items()}
    manifest = source.release.manifest
    tables = {f"table {name}": manifest.tables[name].values_sha256 for name in form.tables(source)}
    return {name: sha256 for name, sha256 in manifest.stages.items() if name in read} | tables


def _notes(name: str, form: Format, source: Source, reading: Reading) -> str:
    origin, *verdict = _origin(source.release)
    setup = f", setup {source.setup}" if source.setup else ""
    paragraphs = [
        f"qgptables {__version__} wrote this from {origin}: member {source.member}{setup}, "
        f"as {name}.",
        *verdict,
        *form.instructions(source).split("\n\n"),
        *dict.fromkeys(
            text for usual in form.afterburners for text in _about(source.chosen(usual))
        ),
        f"Largest relative errors of a sample, on reading it back: {describe(reading.errors)}.",
    ]
    blocks = [_wrapped(text) for text in paragraphs if text]
    if reading.remarks:
        blocks.append("\n".join([reading.heading, *reading.remarks]))
    hashes = [f"  {sha256}  {part}" for part, sha256 in sorted(_hashes(form, source).items())]
    blocks.append("\n".join(["SHA-256 of the contents of what it was made from:", *hashes]))
    blocks.append(f"Verify the files with: sha256sum -c {name}.sha256")
    return "\n\n".join(blocks) + "\n"


def _about(chosen: Chosen) -> list[str]:
    domain = f"With this variation the model's domain is {chosen.model.domain.description}."
    return [promise(chosen), ". ".join(chosen.reading), domain if chosen.variation else ""]


def _wrapped(paragraph: str) -> str:
    """An indented paragraph is for pasting, and keeps its lines."""
    if paragraph.startswith(" "):
        return paragraph
    return textwrap.fill(" ".join(paragraph.split()), _TEXT_WIDTH, break_on_hyphens=False)
