"""Brings what an earlier format stored to today's. No file is rewritten.

Each module takes its own format to the next. A stored model keeps its numbers. A recipe asks for
today's nearest model, since the training of earlier versions is not kept.
"""

import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import xarray as xr

from qgptables.core.errors import QgpTablesError
from qgptables.store.migrations import format_1, format_2
from qgptables.store.result import Loaders, Result

FORMAT_VERSION = 3
Keys = dict[str, Any]


def require_known_format(version: object, source: object) -> int:
    if type(version) is not int or version < 1:
        raise QgpTablesError(f"{source} has format_version {version!r}, which never existed.")
    if version > FORMAT_VERSION:
        raise QgpTablesError(f"{source} has format_version {version}. Upgrade qgptables.")
    return version


def current_manifest(content: Keys, source: object) -> Keys:
    if require_known_format(content["format_version"], source) <= 2:
        for entry in content["tables"].values():
            format_2.upgrade_schema(entry["description"])
    return content


def schema_in_file(table: xr.Dataset) -> Keys:
    version = int(table.attrs.get("format_version", 1))  # format 1 did not state it
    if require_known_format(version, table.encoding.get("source")) <= 2:
        return format_2.upgrade_schema(format_2.schema_in_file(table))
    return json.loads(table.attrs["schema"])


def current_results(paths: Mapping[str, Callable[[], Path]], recipe: Keys) -> Loaders:
    """Return a release's results. `recipe` is as it stores it, and `paths` finds each file."""
    version = _version_of(recipe)
    if version == 1:
        return format_2.upgrade_results(format_1.upgrade_results(paths, recipe))
    loaders = {name: partial(_load, path) for name, path in paths.items()}
    return format_2.upgrade_results(loaders) if version == 2 else loaders


def evaluation_keys(recipe: Keys) -> Keys:
    """Return a stored recipe, with the keys that evaluation needs and that its format lacked."""
    version = _version_of(recipe)
    if version <= 1:
        recipe = format_1.with_constants(recipe)
    return format_2.evaluation_keys(recipe) if version <= 2 else recipe


def nearest_recipe(content: Keys, source: object) -> tuple[Keys, list[str]]:
    """Return a recipe in today's keys, and what then differs from the models that it meant."""
    keys = dict(content)
    # A user's recipe need not state its format. Format 2's migration leaves today's keys alone.
    version = require_known_format(keys.pop("format_version", 2), source)
    differences = []
    for earlier, migration in [(1, format_1), (2, format_2)]:
        if version <= earlier:
            keys, more = migration.upgrade_recipe(keys)
            differences += more
    return keys, differences


def _version_of(recipe: Keys) -> int:
    return require_known_format(recipe.get("format_version"), "The release's recipe")


def _load(path: Callable[[], Path]) -> Result:
    return Result.load(path())
