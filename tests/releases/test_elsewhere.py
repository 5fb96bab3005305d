"""Builds on a cluster, and from an installed wheel."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from support.command import run
from support.in_process import InProcess
from support.plots import without_plots
from support.processes import free_port, running
from support.recipes import recipe_from_parts, recipe_text

from qgptables import open_table
from qgptables.products import PRODUCTS
from qgptables.store.contents.manifest import read_manifest

ROOT = Path(__file__).parents[2]
LOOPBACK = ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard")


@pytest.fixture
def scheduler():
    """The address of a Dask scheduler with two worker processes, started as a user would."""
    dask = Path(sys.executable).with_name("dask")
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with (
        running([dask, "scheduler", "--port", port, *LOOPBACK], port),
        running([dask, "worker", address, "--nworkers", 2, "--nthreads", 1, *LOOPBACK]),
    ):
        yield address


def test_a_cluster_trains_and_builds_the_same_as_one_process(
    tmp_path, capsys, files, monkeypatch, scheduler
):
    coarse = tomllib.loads(recipe_text("coarse"))
    monkeypatch.setattr("qgptables.products.PRODUCTS", without_plots())
    (tmp_path / "mine.toml").write_text(recipe_from_parts("tiny", PRODUCTS, coarse).to_toml())

    def built(name, *where):
        monkeypatch.setenv("QGPTABLES_CACHE", str(tmp_path / f"cache_{name}"))
        recipe = ("--recipe", tmp_path / "mine.toml", "--only", "eos,fluid,transport")
        status, printed = run(
            capsys, "build", "--release", name, "--out", tmp_path, "--allow-failed", *recipe, *where
        )
        assert status == 0, printed
        assert "Computed eos_central." in printed
        return read_manifest(tmp_path / name)

    cluster = built("on_cluster", "--scheduler", scheduler)
    monkeypatch.setattr("qgptables.pipeline.workers.Workers", InProcess)
    here = built("in_process")
    assert set(cluster.tables) == {"eos", "fluid", "transport"}
    assert cluster.stages == here.stages
    assert cluster.tables == here.tables


def test_the_wheel_builds_a_release_away_from_the_checkout(tmp_path, closed_url):
    def pip(*arguments):
        options = ("--quiet", "--no-deps", "--no-index")
        subprocess.run([sys.executable, "-m", "pip", *arguments, *options], check=True)

    pip("wheel", "--no-build-isolation", "-w", tmp_path, ROOT)
    pip("install", "--target", tmp_path / "site", *tmp_path.glob("*.whl"))
    source = ROOT / "generator" / "qgptables"
    installed = tmp_path / "site" / "qgptables"
    ours = [path for path in source.rglob("*.*") if "__pycache__" not in path.parts]
    assert [path for path in ours if not (installed / path.relative_to(source)).exists()] == []
    offline = {
        "PYTHONPATH": str(tmp_path / "site"),
        "QGPTABLES_REFERENCE_URL": closed_url,
        "QGPTABLES_CACHE": str(tmp_path / "cache"),
    }
    code = "import qgptables; print(qgptables.__file__); from qgptables.cli.app import main; main()"
    arguments = ["build", "--release", "v1", "--only", "transport,hq_raa,diffusion"]
    printed = subprocess.run(
        [sys.executable, "-c", code, *arguments],
        cwd=tmp_path,
        env=os.environ | offline,
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    assert printed.startswith(str(installed))
    assert "Computed" not in printed
    assert open_table("transport", release="v1", source=tmp_path / "tables").sizes["setup"] == 11
