"""Brings the recipes and stage results of earlier formats to today's. No file is rewritten."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.migrations import format_1, format_2
from qgptables.store.result import Result

FORMAT_VERSION = 3
_EARLIER = {1: format_1}


def require_known_format(version: object, source: object) -> None:
    if type(version) is not int or version < min(_EARLIER):
        raise QgpTablesError(f"{source} has format_version {version!r}, which never existed.")
    if version > FORMAT_VERSION:
        raise QgpTablesError(f"{source} has format_version {version}. Upgrade qgptables.")


def current_manifest(content: dict[str, Any]) -> dict[str, Any]:
    if content["format_version"] < FORMAT_VERSION:
        for entry in content["tables"].values():
            format_2.upgrade_schema(entry["description"])
    return content


def schema_in_file(table: xr.Dataset) -> dict[str, Any]:
    version = int(table.attrs.get("format_version", 1))  # format 1 did not state it
    require_known_format(version, table.encoding.get("source"))
    if version < FORMAT_VERSION:
        return format_2.upgrade_schema(format_2.schema_in_file(table))
    return json.loads(table.attrs["schema"])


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
