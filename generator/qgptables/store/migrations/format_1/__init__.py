"""All that is known of format 1, which qgptables 0.1.0 wrote.

Its models were defined partly by constants in the code, and its results had neither specs nor
labels. `definitions/` holds those constants, and `recipes/` the built-in recipes of that version.
When today's specs gain a field, add here the value that keeps format 1's numbers.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError
from qgptables.store.migrations.format_1 import eos, heavy_quark, lattice, quasiparticles, spectra
from qgptables.store.recipe_file import NO_BASE, merged, read_sections, read_toml
from qgptables.store.result import Result, read_archive

_FOLDER = Path(__file__).parent
_BUILT_IN = ("default", "paper", "quick")
_UPGRADES = {  # by the first word of a stage's name
    "hadron": lattice.upgrade,
    "lattice": lattice.upgrade,
    "eos": eos.upgrade,
    "quasiparticles": quasiparticles.upgrade,
    "hq": heavy_quark.upgrade,
    "spectra": spectra.upgrade,
}


def upgrade_recipe(content: Mapping[str, Any], source: object) -> dict[str, Any]:
    """Return the complete recipe that this one meant in format 1."""
    base = content.get("based_on", "default")
    if base not in _BUILT_IN:
        raise QgpTablesError(f"Recipe {source}: based_on must be one of {', '.join(_BUILT_IN)}.")
    recipe = read_sections(_FOLDER / "definitions")
    for name in ("default", base):
        recipe = merged(recipe, read_toml(_FOLDER / "recipes" / f"{name}.toml"))
    return merged(recipe, content) | {"based_on": NO_BASE}


def load_result(path: Path, recipe: Mapping[str, Any]) -> Result:
    """Return a stage result with its spec and labels. `recipe` is that of `upgrade_recipe`."""
    info, arrays = read_archive(path, "info_json")
    stage = path.stem
    return _UPGRADES[stage.partition("_")[0]](stage, arrays, info, recipe)
