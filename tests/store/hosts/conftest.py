import pytest
from support.toy import TOY_TABLES, build_toy

from qgptables.store.hosts import web
from qgptables.store.writing.publishing import publish


@pytest.fixture(scope="module")
def release(tmp_path_factory, workers):
    tables = tmp_path_factory.mktemp("tables")
    build_toy(tables, workers)
    return tables / "v1"


@pytest.fixture
def site(release, tmp_path, cache, monkeypatch):
    """A folder that holds the release in the flat layout, for an impatient user with no cache."""
    monkeypatch.setattr(web, "_PAUSES_S", (0, 0))
    web._archive.cache_clear()
    publish(release, str(tmp_path / "site"), TOY_TABLES, is_flat=True)
    return tmp_path / "site"
