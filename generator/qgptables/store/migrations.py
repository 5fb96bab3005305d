"""Brings the recipes and stage results of earlier formats to today's. No file is rewritten."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError
from qgptables.store import format_1
from qgptables.store.result import Result

FORMAT_VERSION = 2
_EARLIER = {1: format_1}


def require_known_format(version: object, source: object) -> None:
    if type(version) is not int or version < min(_EARLIER):
        raise QgpTablesError(f"{source} has format_version {version!r}, which never existed.")
    if version > FORMAT_VERSION:
        raise QgpTablesError(f"{source} has format_version {version}. Upgrade qgptables.")


def current_recipe(content: Mapping[str, Any], source: object) -> dict[str, Any]:
    """Return a recipe in today's format. One of an earlier format keeps that format's defaults."""
    version = content.get("format_version", FORMAT_VERSION)
    require_known_format(version, source)
    if version in _EARLIER:
        content = _EARLIER[version].upgrade_recipe(content, source)
    return {**content, "format_version": FORMAT_VERSION}


def load_result(path: Path, recipe: Mapping[str, Any]) -> Result:
    """Return a release's stage result in today's format. `recipe` is as the release stores it."""
    version = recipe["format_version"]
    if version in _EARLIER:
        return _EARLIER[version].load_result(path, current_recipe(recipe, path))
    return Result.load(path)
