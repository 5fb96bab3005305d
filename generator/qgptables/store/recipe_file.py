"""Recipes as plain TOML, before any key is given a meaning."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError

RECIPE = "recipe.toml"
# The `based_on` of a complete recipe, which takes from the default only the keys that are newer.
NO_BASE = "nothing"
_MAX_BYTES = 1_000_000
_FOLDER = Path(__file__).parents[1] / "data" / "recipes"
BUILT_IN = {
    "default": _FOLDER / "default",  # a folder, with one file for each product
    "paper": _FOLDER / "paper.toml",
    "quick": _FOLDER / "quick.toml",
}


def read_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > _MAX_BYTES:
        raise QgpTablesError(f"{path} is over {_MAX_BYTES // 10**6} MB, too large to be a recipe.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise QgpTablesError(f"Recipe {path} is not TOML in UTF-8: {error}.") from error


def read_sections(folder: Path) -> dict[str, Any]:
    """Return the keys of a folder that has one TOML file for each section."""
    parts = [read_toml(path) for path in sorted(folder.glob("*.toml"))]
    return {name: section for part in parts for name, section in part.items()}


def default_section(name: str) -> dict[str, Any]:
    """Return one product's keys in the default recipe."""
    return read_toml(BUILT_IN["default"] / f"{name}.toml")[name]


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with these keys changed, at any depth."""
    result = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result
