from dataclasses import replace

import pytest
from support.recipes import FOLDER

from qgptables.lattice.product.assembly import LATTICE
from qgptables.pipeline.cache import SHIPPED, stored
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS
from qgptables.quasiparticles.product.assembly import QUASIPARTICLES
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.recipe_file import merged


@pytest.fixture(scope="session")
def own_recipe():
    """Loads `tiny` or `coarse`, for this product and the lattice alone."""

    def load(name):
        recipe = load_recipe(FOLDER / name / "quasiparticles.toml", PRODUCTS)
        return replace(recipe, products=[LATTICE, QUASIPARTICLES])

    return load


@pytest.fixture(scope="session")
def settings(recipe):
    return recipe.section(QUASIPARTICLES)


@pytest.fixture(scope="session")
def stages_of(recipe):
    """Returns the stages of some settings, by name."""

    def by_name(settings, eos=recipe.settings.eos):
        return {stage.name: stage for stage in QUASIPARTICLES.stages(settings, eos)}

    return by_name


@pytest.fixture(scope="session")
def changed(settings):
    """Returns the default settings, or `base`, with some keys changed."""

    def change(base=settings, **keys):
        return QuasiparticleSettings.model_validate(merged(base.plain(), keys))

    return change


@pytest.fixture(scope="session")
def results(own_recipe):
    """The shipped results that this product reads."""
    return stored(own_recipe("coarse").stages, [SHIPPED])
