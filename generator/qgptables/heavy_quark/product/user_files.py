"""Turns the files that a recipe names into what a release's recipe stores of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pooch
from pydantic import BeforeValidator, ValidationInfo

from qgptables.core.spec import Spec
from qgptables.heavy_quark.data.music import Span, read_music
from qgptables.heavy_quark.data.raa_table import RaaFile, read_raa_table
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.pipeline.settings import beside_recipe, note_reading


class MusicFile(Spec):
    """A recipe gives just the path. The hash is filled in, so that a changed file is noticed."""

    path: str
    sha256: str


def _with_hash(entry: Any, info: ValidationInfo) -> Any:
    if not isinstance(entry, str):
        return entry
    path = beside_recipe(entry, info)
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    return {"path": str(path), "sha256": pooch.file_hash(path)}


MusicEntry = Annotated[MusicFile, BeforeValidator(_with_hash)]


def check_music(file: MusicFile, span: Span, floor_gev: float, info: ValidationInfo) -> None:
    """Read the file now, so that a fault in it shows before any training."""
    medium = read_music(Path(file.path), span, floor_gev=floor_gev)
    steps = len(medium.t_gev) - 1  # the reader adds a cold one
    times = f"{steps} times from {medium.origin_fm[0]:.3g} fm, {medium.step_fm[0]:.3g} fm apart"
    note_reading(info, [f"Read {file.path}: {times}, T up to {medium.t_gev.max():.3f} GeV"])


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
