"""Recipes: TOML files with one typed section per product.

A user's recipe changes some keys of a built-in one. The recipe that a release stores is complete,
and takes from today's defaults only the keys that it could not know.
"""

import difflib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import tomli_w
from pydantic import ValidationError, create_model
from pydantic_core import ErrorDetails

from qgptables.core.errors import QgpTablesError
from qgptables.core.spec import Spec
from qgptables.pipeline.product import Product, makers_of
from qgptables.pipeline.settings import Loading
from qgptables.pipeline.stage import Stage
from qgptables.store.migrations import FORMAT_VERSION, nearest_recipe
from qgptables.store.recipe_file import BUILT_IN, NO_BASE, merged, read_sections, read_toml


@dataclass(frozen=True)
class Recipe:
    products: Sequence[Product]
    settings: Spec
    readings: Sequence[str] = ()  # what a migration changed, and what its files were read as

    def section(self, product: Product) -> Any:
        return product.view(self.settings) if product.view else getattr(self.settings, product.name)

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

    def stages_for(self, tables: Iterable[str]) -> list[Stage]:
        """Return the stages that a release with these tables holds."""
        makers = makers_of(tables, self.products)
        names = [name for product in makers for name in (product.name, *product.borrows)]
        return self.with_inputs(self.stages_named(names))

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
    """Return a built-in recipe, a user's file, or today's nearest to what a release stores."""
    model = recipe_model(products)
    keys, differences = _all_keys(name_or_path, model)
    loading = Loading(Path(name_or_path).parent)
    try:
        settings = model.model_validate(keys, context=loading)
    except ValidationError as error:
        faults = "".join(f"\n  {_explain(fault)}" for fault in error.errors())
        raise QgpTablesError(f"Recipe {name_or_path} is not valid:{faults}") from error
    notes = [f"Recipe {name_or_path} builds today's nearest model: {each}." for each in differences]
    return Recipe(products, settings, [*notes, *loading.readings])


def _all_keys(name_or_path: str | Path, model: type[Spec]) -> tuple[dict[str, Any], list[str]]:
    """Return a recipe's keys over those of its base, and how they differ from what it meant."""
    if name_or_path == "default":
        return read_sections(BUILT_IN["default"]), []
    path = BUILT_IN.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise QgpTablesError(
            f"There is no recipe {path}. Give a TOML file, or one of {', '.join(BUILT_IN)}."
        )
    keys, differences = nearest_recipe(read_toml(path), path)
    base = keys.pop("based_on", "default")
    if base not in [*BUILT_IN, NO_BASE]:
        raise QgpTablesError(f"Recipe {path}: based_on must be one of {', '.join(BUILT_IN)}.")
    if base != NO_BASE:
        return merged(_all_keys(base, model)[0], keys), differences
    if added := list(_add_newer_keys(keys, read_sections(BUILT_IN["default"]), model)):
        differences.append(f"it takes today's defaults for {', '.join(added)}")
    return keys, differences


def _add_newer_keys(keys: dict[str, Any], defaults: Any, model: type[Spec]) -> Iterator[str]:
    """Give a complete recipe the fields that the specs have gained since, and yield their names.

    Entries of a table of setups or the like are no fields, so it gains none of those.
    """
    for name, field in model.model_fields.items():
        kind = field.annotation
        if name not in keys and name in defaults:
            keys[name] = defaults[name]
            yield name
        elif isinstance(kind, type) and issubclass(kind, Spec) and isinstance(keys.get(name), dict):
            within = _add_newer_keys(keys[name], defaults.get(name, {}), kind)
            yield from (f"{name}.{each}" for each in within)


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
    known: Any = read_sections(BUILT_IN["default"]) | {"based_on": None, "format_version": None}
    for name in tables:
        known = known[name] if name in known else _keys_of_siblings(known)
    close = difflib.get_close_matches(unknown.lower(), list(map(str, known)), n=1)
    return f"Did you mean {close[0]}?" if close else "docs/recipe-keys.md lists the keys."


def _keys_of_siblings(table: Any) -> dict[str, Any]:
    """An entry that the user adds to a list or table of tables may have any key of the others."""
    entries = table.values() if isinstance(table, Mapping) else table
    siblings = [entry for entry in entries if isinstance(entry, dict)]
    return {key: value for sibling in siblings for key, value in sibling.items()}
