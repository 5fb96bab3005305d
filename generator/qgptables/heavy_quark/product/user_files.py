"""Turns the files that a recipe names into what a release's recipe stores of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import pooch
from pydantic import BeforeValidator, ValidationInfo

from qgptables.core.spec import Spec
from qgptables.heavy_quark.data.hepdata import read_hepdata
from qgptables.heavy_quark.forward.systems import System
from qgptables.pipeline.settings import beside_recipe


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


def with_numbers(entry: Any, systems: Mapping[str, System], info: ValidationInfo) -> Any:
    """Replace a data set's file by its numbers, so that a release holds all it was fitted to."""
    if not isinstance(entry, dict) or "file" not in entry:
        return entry
    if not isinstance(entry["file"], str) or str(entry.get("system")) not in systems:
        raise ValueError(
            f"give each set's file as a path, and system as one of {', '.join(systems)}"
        )
    path = beside_recipe(entry["file"], info)
    given = {key: value for key, value in entry.items() if key != "file"}
    return {"name": Path(entry["file"]).name} | read_hepdata(path, systems[entry["system"]]) | given
