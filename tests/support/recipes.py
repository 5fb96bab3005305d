"""The tests' recipes: `coarse` changes only grids, and `tiny` makes every stage take seconds."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

import tomli_w

from qgptables.pipeline.recipe import load_recipe
from qgptables.store.recipe_file import merged

FOLDER = Path(__file__).parents[1] / "data" / "recipes"


def recipe_text(name):
    """Each is a folder, with one file for each product that it changes."""
    return "\n".join(path.read_text() for path in sorted((FOLDER / name).glob("*.toml")))


def recipe_from_parts(name, products, changes=None):
    keys = merged(tomllib.loads(recipe_text(name)), changes or {})
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.toml"
        path.write_text(tomli_w.dumps(keys))
        return load_recipe(path, products)
