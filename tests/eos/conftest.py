import pytest

from qgptables.eos.product.results import all_models


@pytest.fixture(scope="session")
def models(shipped):
    return all_models(shipped)


@pytest.fixture(scope="session")
def model(models):
    return models[0]


@pytest.fixture(scope="session")
def domain(model):
    return model.domain
