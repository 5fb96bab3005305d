import os

# As in a worker. On a busy machine more threads only wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("NUMBA_NUM_THREADS", "1")

import socket
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from rich.console import Console
from support.in_process import InProcess
from support.needs import missing
from support.plots import without_plots
from support.recipes import recipe_from_parts

from qgptables.eos.physics.continuation import by_densities
from qgptables.pipeline import cache as stage_cache
from qgptables.pipeline.build import build
from qgptables.pipeline.product import references_of
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.workers import Workers
from qgptables.products import PRODUCTS
from qgptables.store.hosts.address import local_folder
from qgptables.store.references import References

RELEASES = ("default_release", "coarse_release")
REMEMBERED_MODELS = 6


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests run in two processes. Those that share a costly fixture go to the same one."""

    def group(item):
        releases = [name for name in RELEASES if name in item.fixturenames]
        return releases[0] if releases else item.path.relative_to(Path(__file__).parent).parts[0]

    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))
    items.sort(key=lambda item: group(item) != "default_release")  # the longest group starts first


@pytest.fixture(scope="session")
def closed_url():
    with socket.socket() as bound:  # bound but not listening, so that every connection is refused
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory, closed_url):
    """Give the tests a cache of their own, and references only from this machine."""
    mirror = os.environ.get("QGPTABLES_REFERENCE_URL", "")
    if mirror and local_folder(mirror):
        mirror = str(local_folder(mirror).absolute())
    elif urlsplit(mirror).hostname not in ("127.0.0.1", "localhost"):
        mirror = closed_url
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QGPTABLES_REFERENCE_URL", mirror)
        patch.setenv("QGPTABLES_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.delenv("QGPTABLES_SOURCE", raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def remembered_continuations():
    """Many tests continue the same model, which takes seconds each time."""
    make = by_densities.continued_nodes
    known = {}

    def remembered(model, axes):
        with np.errstate(all="ignore"):
            fingerprint = model(model.domain.sample(40, seed=0)).densities.tobytes()
        key = (fingerprint, axes.energy)
        known[key] = known.pop(key, None) or make(model, axes)
        if len(known) > REMEMBERED_MODELS:
            del known[next(iter(known))]
        return known[key]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(by_densities, "continued_nodes", remembered)
        yield


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """An empty cache, for one test."""
    monkeypatch.setenv("QGPTABLES_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def files(isolated):
    references = References()
    found = references.available(references_of(PRODUCTS))
    if references.failure:
        missing("reference data: set QGPTABLES_REFERENCE_URL to a folder that mirrors them")
    return found


@pytest.fixture(scope="session")
def crosscheck():
    """Others' MUSIC runs and tidy tables, which are not ours to ship."""
    if not os.environ.get("QGPTABLES_CROSSCHECK"):
        missing("MUSIC runs to compare with: set QGPTABLES_CROSSCHECK to their folder")
    return Path(os.environ["QGPTABLES_CROSSCHECK"])


@pytest.fixture(scope="session")
def workers(isolated):
    return InProcess(Console(soft_wrap=True))


@pytest.fixture(scope="session")
def dask_workers(isolated):
    with Workers(Console(soft_wrap=True), count=2) as pool:
        yield pool


@pytest.fixture(scope="session")
def recipe():
    return load_recipe("default", PRODUCTS)


@pytest.fixture(scope="session")
def shipped(recipe):
    return stage_cache.stored(recipe.stages, [stage_cache.SHIPPED])


@pytest.fixture(scope="session")
def coarse_release(tmp_path_factory, workers) -> Path:
    """The shipped models, on coarse grids."""
    out = tmp_path_factory.mktemp("coarse") / "tables"
    build("v1", out, recipe_from_parts("coarse", without_plots()), workers)
    return out / "v1"


@pytest.fixture(scope="session")
def default_release(tmp_path_factory, recipe, dask_workers) -> Path:
    out = tmp_path_factory.mktemp("default") / "tables"
    build("v1", out, recipe, dask_workers)
    return out / "v1"
