"""Recipes: TOML files that override a built-in one, with one typed section per product."""

import difflib
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import ValidationError, create_model
from pydantic_core import ErrorDetails

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Product
from qgptables.pipeline.settings import Settings

BUILT_IN = {
    path.stem: path
    for path in sorted((Path(__file__).parents[1] / "data" / "recipes").glob("*.toml"))
}
_MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Recipe:
    products: Sequence[Product]
    settings: Settings

    def section(self, product: Product) -> Any:
        return getattr(self.settings, product.name)

    def to_toml(self) -> str:
        return tomli_w.dumps(self.settings.model_dump(mode="json"))


def recipe_model(products: Sequence[Product]) -> type[Settings]:
    sections: dict[str, Any] = {product.name: (product.settings, ...) for product in products}
    return create_model("Recipe", __base__=Settings, format_version=(Literal[1], ...), **sections)


def load_recipe(name_or_path: str | Path, products: Sequence[Product]) -> Recipe:
    overrides = _read(name_or_path)
    base = overrides.pop("based_on", "default")
    if not isinstance(base, str) or base not in BUILT_IN:
        raise QgpTablesError(
            f"Recipe {name_or_path}: based_on must be one of {', '.join(BUILT_IN)}."
        )
    defaults = _merged(_read("default"), _read(base))
    try:
        return Recipe(
            products,
            recipe_model(products).model_validate(
                _merged(defaults, overrides), context=Path(name_or_path).parent
            ),
        )
    except ValidationError as error:
        faults = "".join(f"\n  {_explain(fault, defaults)}" for fault in error.errors())
        raise QgpTablesError(f"Recipe {name_or_path} is not valid:{faults}") from error


def _read(name_or_path: str | Path) -> dict[str, Any]:
    path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise QgpTablesError(
            f"There is no recipe {path}. Give a TOML file, or one of {', '.join(BUILT_IN)}."
        )
    if path.stat().st_size > _MAX_BYTES:
        raise QgpTablesError(f"{path} is over {_MAX_BYTES // 10**6} MB, too large to be a recipe.")
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise QgpTablesError(f"Recipe {path} is not TOML in UTF-8: {error}.") from error


def _merged(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in overrides.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged


def _explain(fault: ErrorDetails, defaults: Mapping[str, Any]) -> str:
    where = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        return f"{where}: {fault['ctx']['error']}."
    if fault["type"] == "missing":
        return f"{where}: this key is needed."
    if fault["type"] != "extra_forbidden":
        message = "should be a table of keys" if fault["type"] == "model_type" else fault["msg"]
        return f"{where}: {message}, not {fault['input']!r}."
    for key in fault["loc"][:-1]:
        # An entry that the user adds to a table of tables may have any key of its siblings.
        siblings = [value for value in defaults.values() if isinstance(value, dict)]
        defaults = (
            defaults[str(key)] or {}
            if key in defaults
            else {name: None for each in siblings for name in each}
        )
    close = difflib.get_close_matches(str(fault["loc"][-1]).lower(), list(defaults), n=1)
    return f"{where}: unknown key. " + (
        f"Did you mean {close[0]}?" if close else "schemas/recipe.json lists the keys."
    )
