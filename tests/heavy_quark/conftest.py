import pytest
from support.plots import without_plots
from support.recipes import FOLDER

from qgptables.heavy_quark.forward.suppression import ForwardModel
from qgptables.heavy_quark.product.results import dipoles_from
from qgptables.pipeline.build import build
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

# Every kind of spec differs from the default's, and there is a system without data.
ALTERED = """
[heavy_quark.bottomonium.vacuum]
sigma_gev2 = 0.22

[heavy_quark.bottomonium.feed_down]
direct_nb = { 1P = 20.0 }

[heavy_quark.design.tested_ranges]
t_switch = [0.152, 0.25]

[heavy_quark.systems.auau_200]
participants = { scale = 300 }
acceptance = { pt_max_gev = 12 }

[heavy_quark.systems.cucu_200]
nucleus = "Cu"
energy_gev = 200
multiplicity = 200
"""


@pytest.fixture(scope="session")
def settings(recipe):
    return recipe.settings.heavy_quark


@pytest.fixture(scope="session")
def forward(settings, shipped):
    """The shipped forward model of each system."""
    return {
        name: ForwardModel(settings.bottomonium, dipoles_from(shipped, name))
        for name in settings.systems
    }


@pytest.fixture
def load(tmp_path):
    def load_text(text):
        (tmp_path / "mine.toml").write_text(text)
        return load_recipe(tmp_path / "mine.toml", PRODUCTS)

    return load_text


def build_tables(folder, recipe_text, products, workers):
    (folder / "mine.toml").write_text(recipe_text)
    recipe = load_recipe(folder / "mine.toml", products)
    build(
        "v1", folder, recipe, workers, only=["hq_posterior", "hq_potential", "hq_raa", "hq_states"]
    )
    return folder / "v1"


@pytest.fixture(scope="session")
def shipped_release(tmp_path_factory, workers):
    """The shipped models on coarse grids. Their plots are slow, and `altered_release` has some."""
    text = (FOLDER / "coarse" / "heavy_quark.toml").read_text()
    return build_tables(tmp_path_factory.mktemp("shipped"), text, without_plots(), workers)


@pytest.fixture(scope="session")
def altered_release(tmp_path_factory, workers, files):
    """Every stage, run at a tiny size on a model that is not the default one."""
    text = (FOLDER / "tiny" / "heavy_quark.toml").read_text() + ALTERED
    return build_tables(tmp_path_factory.mktemp("altered"), text, PRODUCTS, workers)
