"""Turns the files that a recipe names into what a release's recipe stores of them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationInfo
from pydantic.json_schema import SkipJsonSchema

from qgptables.core.spec import Spec
from qgptables.heavy_quark.data.music import Span, read_music
from qgptables.heavy_quark.data.music_series import Series
from qgptables.heavy_quark.data.raa_table import RaaFile, read_raa_table
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.pipeline.settings import beside_recipe, note_reading
from qgptables.store.hashing import file_sha256


class MusicFile(Spec):
    """A recipe gives just the path. The hash is filled in, so that a changed file is noticed."""

    path: str
    """The path from the recipe's folder. Of a file elsewhere, a release keeps only the name."""
    sha256: str
    """The hash of the file's contents."""
    place: SkipJsonSchema[str] = Field(exclude=True)  # on this machine, so it is not stored


def with_hashes(music: Any, info: ValidationInfo) -> Any:
    """Complete each system's entries. Only the first missing file is reported."""
    if not isinstance(music, dict):
        return music
    return {
        name: [_completed(entry, info) for entry in files] if isinstance(files, list) else files
        for name, files in music.items()
    }


def _completed(entry: Any, info: ValidationInfo) -> Any:
    keys = {"path": entry} if isinstance(entry, str) else entry
    if not (isinstance(keys, dict) and isinstance(keys.get("path"), str)):
        return entry
    place = beside_recipe(keys["path"], info)
    if isinstance(entry, str):
        if not place.is_file():
            raise ValueError(f"there is no file {place}")
        keys["sha256"] = file_sha256(place)
    folder = beside_recipe("", info)
    is_within = place.is_relative_to(folder) and ".." not in place.relative_to(folder).parts
    shown = place.relative_to(folder).as_posix() if is_within else place.name
    return keys | {"path": shown, "place": str(place)}


def check_music(
    files: Sequence[MusicFile], series: Series, span: Span, floor_gev: float, info: ValidationInfo
) -> None:
    """Read one system's files now, so that a fault in them shows before any training."""
    starts = []
    for file in files:
        medium = read_music(Path(file.place), span, floor_gev=floor_gev)
        steps = len(medium.t_gev) - 1  # the reader adds a cold one
        times = f"{steps} times from {medium.origin_fm[0]:.3g} fm, {medium.step_fm[0]:.3g} fm apart"
        note_reading(info, [f"Read {file.place}: {times}, T up to {medium.t_gev.max():.3f} GeV"])
        starts.append(replace(medium, t_gev=medium.t_gev[:1].copy()))
    series.require_plausible([file.place for file in files], starts)


def with_numbers(entry: Any, systems: Mapping[str, System], info: ValidationInfo) -> Any:
    """Replace a data set's file by its numbers, so that a release holds all it was fitted to."""
    if not isinstance(entry, dict) or "file" not in entry:
        return entry
    wanted = RaaFile.model_validate(entry)
    if wanted.system not in systems:
        raise ValueError(f"give each set's system as one of {', '.join(systems)}")
    path = beside_recipe(wanted.file, info)
    fields, account = read_raa_table(path, wanted, systems[wanted.system])
    data = DataSet(
        name=wanted.name or path.name, system=wanted.system, state=wanted.state, **fields
    )
    note_reading(info, [*account, *(f"  {line}" for line in data.listing())])
    return data
