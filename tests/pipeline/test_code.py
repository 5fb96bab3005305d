"""Workers whose qgptables is not the command's, though it may have the same version."""

import os
import shutil
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import LocalCluster
from rich.console import Console
from support.processes import running
from support.toy import build_toy

import qgptables
from qgptables import QgpTablesError
from qgptables.pipeline.workers import Workers

TESTS = Path(__file__).parents[1]
REFUSAL = r"worker tcp://127\.0\.0\.1:\d+ does not run the same code"
pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def package(tmp_path):
    ignore = shutil.ignore_patterns("__pycache__", "*.npz")
    source = Path(qgptables.__file__).parent
    return shutil.copytree(source, tmp_path / "site/qgptables", ignore=ignore)


@pytest.fixture
def pool():
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=0, host="127.0.0.1", **options) as cluster,
        Workers(Console(), scheduler=cluster.scheduler_address) as pool,
    ):
        yield pool


@contextmanager
def worker_of(pool, package):
    """It joins after the command has connected."""
    command = [sys.executable, "-m", "distributed.cli.dask_worker", pool.client.scheduler.address]
    options = ["--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", "--no-dashboard"]
    path = os.pathsep.join([str(package.parent), str(TESTS)])
    with running([*command, *options], env=os.environ | {"PYTHONPATH": path}):
        pool.client.wait_for_workers(1)
        yield


def with_another_constant(package):
    with (package / "core/units.py").open("a") as file:
        file.write("HBARC_GEV_FM = 0.2\n")


def from_before_the_test(package):
    (package / "pipeline/code.py").unlink()


@pytest.mark.parametrize("change", [with_another_constant, from_before_the_test])
def test_other_code_computes_nothing(pool, package, tmp_path, cache, change):
    change(package)
    with worker_of(pool, package), pytest.raises(QgpTablesError, match=REFUSAL):
        build_toy(tmp_path, pool)
    assert not (tmp_path / "v1").exists()
    assert not list(cache.rglob("*.npz"))


def test_the_same_code_may_lie_elsewhere(pool, package, tmp_path):
    with worker_of(pool, package):
        assert build_toy(tmp_path, pool)


def test_an_upgrade_under_a_running_worker_is_refused(pool, package, tmp_path):
    units = package / "core/units.py"
    todays = units.read_text()
    with_another_constant(package)
    with worker_of(pool, package):
        # The pause outlasts the error with which a process knows its own start.
        pool.client.run(exec, "import qgptables.core.units, time; time.sleep(2)", {})
        units.write_text(todays)
        with pytest.raises(QgpTablesError, match=REFUSAL):
            build_toy(tmp_path, pool)
