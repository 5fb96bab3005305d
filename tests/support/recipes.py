"""The tests' recipes: `coarse` changes only grids, and `tiny` makes every stage take seconds."""

from pathlib import Path
from tempfile import TemporaryDirectory

from qgptables.pipeline.recipe import load_recipe

FOLDER = Path(__file__).parents[1] / "data" / "recipes"


def recipe_text(name):
    """Each is a folder, with one file for each product that it changes."""
    return "\n".join(path.read_text() for path in sorted((FOLDER / name).glob("*.toml")))


def recipe_from_parts(name, products):
    with TemporaryDirectory() as folder:
        path = Path(folder) / f"{name}.toml"
        path.write_text(recipe_text(name))
        return load_recipe(path, products)
