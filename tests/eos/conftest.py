import pytest

from qgptables.eos.stages import all_models


@pytest.fixture(scope="session")
def models(recipe, shipped):
    return all_models(recipe.settings.eos, shipped)


@pytest.fixture(scope="session")
def model(models):
    return models[0]
