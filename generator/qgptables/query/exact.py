"""The tables that are evaluated by their model, since no interpolation keeps Euler's relation."""

from functools import cache, partial
from pathlib import Path

import numpy as np

from qgptables.eos.physics.variables import POINT
from qgptables.eos.product.results import model_from, variant_of
from qgptables.eos.product.settings import EosSettings
from qgptables.eos.product.tables import TABLES
from qgptables.eos.product.variables import eos_variables, neutral_variables
from qgptables.query.evaluation import Evaluator, Values
from qgptables.store.access.models import open_models
from qgptables.store.access.remote import provide
from qgptables.store.migrations import current_recipe
from qgptables.store.recipe_file import RECIPE, read_toml


def axes_of(release: Path, table: str) -> Values:
    """Return a table's axes from the recipe, which spares reading or fetching its large file."""
    provide(release, RECIPE)
    recipe = current_recipe(read_toml(release / RECIPE), release)
    (found,) = (each for each in TABLES if each.name == table)
    return dict(found.coordinates(EosSettings.model_validate(recipe["eos"])))


def exact_evaluator(release: Path, table: str) -> Evaluator:
    """Return the evaluator of `eos`, `eos_neutral` or `eos_matched`."""
    model = cache(partial(model_from, open_models(release)))

    def eos(points: Values) -> Values:
        return eos_variables(model(0), np.column_stack([points[name] for name in POINT]))

    def neutral(points: Values) -> Values:
        values: Values = {}
        members = points["member"]
        afterburners = points.get("afterburner", np.full(len(members), ""))
        for afterburner, member in set(zip(afterburners.tolist(), members.tolist(), strict=True)):
            rows = (afterburners == afterburner) & (members == member)
            chosen = model(member, variant_of(afterburner))
            found = neutral_variables(chosen, points["temperature"][rows], points["mu_b"][rows])
            for name, array in found.items():
                values.setdefault(name, np.empty(len(rows)))[rows] = array
        return values

    return eos if table == "eos" else neutral
