"""Recipes as plain TOML, before any key is given a meaning."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError

RECIPE = "recipe.toml"
NO_BASE = "nothing"  # the `based_on` of a complete recipe, which takes no key from another
_MAX_BYTES = 1_000_000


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


def merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Return `base` with these keys changed, at any depth."""
    result = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        result[key] = merged(base[key], value) if both_tables else value
    return result
