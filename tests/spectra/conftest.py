import pytest

from qgptables.pipeline import cache
from qgptables.spectra.product.assembly import SPECTRA


@pytest.fixture(scope="session")
def settings(recipe):
    return recipe.section(SPECTRA)


@pytest.fixture(scope="session")
def shipped_spectra(settings):
    return cache.stored(SPECTRA.stages(settings), [cache.SHIPPED])
