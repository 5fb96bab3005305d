"""Recipes: TOML files with one typed section per product.

A user's recipe changes some keys of a built-in one. The recipe that a release stores is complete,
and takes nothing from today's defaults.
"""

import difflib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError, create_model
from pydantic_core import ErrorDetails

from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Spec
from qgptables.pipeline.product import Product
from qgptables.pipeline.settings import Loading
from qgptables.pipeline.stage import Stage
from qgptables.store.migrations import FORMAT_VERSION, current_recipe
from qgptables.store.recipe_file import NO_BASE, merged, read_sections, read_toml

_FOLDER = Path(__file__).parents[1] / "data" / "recipes"
BUILT_IN = {
    "default": _FOLDER / "default",  # a folder, with one file for each product
    "paper": _FOLDER / "paper.toml",
    "quick": _FOLDER / "quick.toml",
}


@dataclass(frozen=True)
class Recipe:
    products: Sequence[Product]
    settings: Spec
    readings: Sequence[str] = ()  # what was read from the files that it names

    def section(self, product: Product) -> Any:
        return getattr(self.settings, product.name)

    def to_toml(self) -> str:
        header = {"format_version": FORMAT_VERSION, "based_on": NO_BASE}
        return tomli_w.dumps(header | self.settings.plain())

    @cached_property
    def stages(self) -> list[Stage]:
        """Every stage, each after its inputs."""
        stages = [stage for product in self.products for stage in self._stages_of(product)]
        needed = {each.stage for stage in stages for each in stage.inputs}
        for name in needed - {stage.name for stage in stages}:
            raise QgpTablesError(
                f"The recipe uses the stage {name}, but none of its keys makes it."
            )
        return stages

    def stages_named(self, names: Iterable[str]) -> list[Stage]:
        """Return the stages that these names stand for. A product's stands for all of its own."""
        groups = {stage.name: [stage] for stage in self.stages}
        groups |= {product.name: self._stages_of(product) for product in self.products}
        chosen: set[str] = set()
        for name in names:
            if name not in groups:
                raise QgpTablesError(
                    f"There is no stage {name!r}. Choose from {', '.join(groups)}."
                )
            chosen.update(stage.name for stage in groups[name])
        return [stage for stage in self.stages if stage.name in chosen]

    def with_inputs(self, stages: Iterable[Stage]) -> list[Stage]:
        """Return these stages, and all that they are built on."""
        needed = {stage.name for stage in stages}
        for stage in reversed(self.stages):
            if stage.name in needed:
                needed.update(each.stage for each in stage.inputs)
        return [stage for stage in self.stages if stage.name in needed]

    def _stages_of(self, product: Product) -> list[Stage]:
        followed = [getattr(self.settings, name) for name in product.follows]
        return list(product.stages(self.section(product), *followed))


def recipe_model(products: Sequence[Product]) -> type[Spec]:
    sections: dict[str, Any] = {product.name: (product.settings, ...) for product in products}
    return create_model("Recipe", __base__=Spec, **sections)


def load_recipe(name_or_path: str | Path, products: Sequence[Product]) -> Recipe:
    """Return a built-in recipe, a user's file, or what a release of any format stores."""
    keys = _all_keys(name_or_path)
    loading = Loading(Path(name_or_path).parent)
    try:
        settings = recipe_model(products).model_validate(keys, context=loading)
    except ValidationError as error:
        faults = "".join(f"\n  {_explain(fault)}" for fault in error.errors())
        raise QgpTablesError(f"Recipe {name_or_path} is not valid:{faults}") from error
    return Recipe(products, settings, loading.readings)


def default_section(name: str) -> dict[str, Any]:
    """Return one product's keys in the default recipe, for code that runs outside a build."""
    return read_toml(BUILT_IN["default"] / f"{name}.toml")[name]


def _all_keys(name_or_path: str | Path) -> dict[str, Any]:
    """Return a recipe's keys, over those of the recipe that it is based on."""
    if name_or_path == "default":
        return read_sections(BUILT_IN["default"])
    path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise QgpTablesError(
            f"There is no recipe {path}. Give a TOML file, or one of {', '.join(BUILT_IN)}."
        )
    keys = current_recipe(read_toml(path), path)
    del keys["format_version"]
    base = keys.pop("based_on", "default")
    if base == NO_BASE:
        return keys
    if base not in list(BUILT_IN):
        raise QgpTablesError(f"Recipe {path}: based_on must be one of {', '.join(BUILT_IN)}.")
    return merged(_all_keys(base), keys)


def _explain(fault: ErrorDetails) -> str:
    where = ".".join(map(str, fault["loc"]))
    match fault["type"]:
        case "value_error":
            return f"{where}: {fault['ctx']['error']}."
        case "missing":
            return f"{where}: this key is needed."
        case "model_type":
            return f"{where}: should be a table of keys, not {fault['input']!r}."
        case "extra_forbidden":
            return f"{where}: unknown key. {_suggestion(fault['loc'])}"
        case _:
            return f"{where}: {fault['msg']}, not {fault['input']!r}."


def _suggestion(location: Sequence[str | int]) -> str:
    *tables, unknown = map(str, location)
    known: Any = _all_keys("default") | {"based_on": None, "format_version": None}
    for name in tables:
        known = known[name] if name in known else _keys_of_siblings(known)
    close = difflib.get_close_matches(unknown.lower(), list(map(str, known)), n=1)
    return f"Did you mean {close[0]}?" if close else "schemas/recipe.json lists the keys."


def _keys_of_siblings(table: Any) -> dict[str, Any]:
    """An entry that the user adds to a list or table of tables may have any key of the others."""
    entries = table.values() if isinstance(table, Mapping) else table
    siblings = [entry for entry in entries if isinstance(entry, dict)]
    return {key: value for sibling in siblings for key, value in sibling.items()}
