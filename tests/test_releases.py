"""Whole builds of the built-in recipes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import numpy as np
import pytest
from support.command import run
from support.processes import free_port, running

from qgptables import open_table
from qgptables.export.format import Matter, Source
from qgptables.pipeline import runner as training
from qgptables.pipeline.product import tables_of
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS
from qgptables.store.checks import read_checks, select
from qgptables.store.manifest import read_manifest

SCHEMAS = Path(__file__).parents[1] / "schemas"
SMALL_GRID = "[eos.grid]\ntemperature = { step = 0.11 }\nmu_b = { step = 0.3 }\nneutral_mu_b = { step = 0.3 }\n"
TINY = """based_on = "quick"
lattice.hadron_list = "PDG2025"
eos.members.count = 0"""


@pytest.fixture
def build(tmp_path, capsys, workers):
    def build(recipe_text, *more):
        (tmp_path / "mine.toml").write_text(recipe_text)
        place = ("--out", tmp_path, "--release", "mine", "--recipe", tmp_path / "mine.toml")
        return run(capsys, "build", *place, "--scheduler", workers.client.scheduler.address, *more)

    return build


def test_the_shipped_results_match_their_keys(recipe, shipped):
    stages = training.all_stages(recipe)
    assert list(shipped) == [stage.name for stage in stages], "run scripts/ship_models.py"
    files = list(training.SHIPPED.iterdir())
    assert {path.name for path in files} == {stage.file_name(shipped) for stage in stages}
    assert sum(path.stat().st_size for path in files) < 20e6


def test_the_default_release_passes_every_validation(files, default_release):
    checks = [check for check in read_checks(default_release) if check.kind != "finding"]
    assert [check.describe() for check in checks if check.status != "passed"] == []


def test_the_default_release_obeys_the_published_schemas(default_release):
    documents = {
        name: open_table(name, release="v1", source=default_release.parent).to_dict(data=False)
        for name in tables_of(PRODUCTS)
    }
    documents["manifest"] = json.loads((default_release / "manifest.json").read_text())
    for name, document in documents.items():
        as_json = json.loads(json.dumps(document, default=lambda array: array.tolist()))
        jsonschema.validate(as_json, json.loads((SCHEMAS / f"{name}.json").read_text()))
    assert all(path.read_bytes().isascii() for path in default_release.glob("*.zarr/.zmetadata"))


def test_check_and_info_accept_the_default_release(default_release, capsys):
    assert run(capsys, "check", default_release)[0] == 0
    assert "temperature (155): 0.03 to 0.8 GeV" in run(capsys, "info", default_release)[1]
    assert "GeV fm^-3" in run(capsys, "info", default_release / "eos.zarr")[1]


def test_with_no_network_a_new_grid_builds_and_is_validated_later(
    build, tmp_path, capsys, cache, closed_url, files, workers
):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
        status, printed = build(SMALL_GRID, "--only", "eos_neutral")
        assert (status, printed.count("Cannot reach")) == (0, 1)
        assert "Computed" not in printed
        assert "qgptables validate" in printed
        assert run(capsys, "validate", tmp_path / "mine")[0] == 1
    assert [path.name for path in (tmp_path / "mine").glob("*.nc")] == ["eos_neutral.nc"]
    assert all(
        c.status == "not_run" for c in read_checks(tmp_path / "mine") if "rms pull" in c.name
    )
    assert (
        run(capsys, "validate", tmp_path / "mine", "--scheduler", workers.client.scheduler.address)[
            0
        ]
        == 0
    )
    assert not select(read_checks(tmp_path / "mine"), "validation", "not_run")
    assert "up to date" in build(SMALL_GRID, "--only", "eos_neutral")[1]


def test_a_stage_that_needs_missing_data_says_how_to_get_them(
    build, cache, closed_url, monkeypatch, tmp_path
):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    status, printed = build('[lattice]\nhadron_list = "PDG2025"')
    assert status == 1
    assert "Stage hadron_gas needs reference data" in printed
    assert not (tmp_path / "mine").exists()


def test_a_cluster_retrains_and_builds_the_same_values_as_one_worker(
    tmp_path, capsys, files, monkeypatch
):
    (tmp_path / "mine.toml").write_text(TINY)
    common = (
        "build",
        "--release",
        "mine",
        "--recipe",
        tmp_path / "mine.toml",
        "--only",
        "eos,eos_inverse",
    )
    monkeypatch.setenv("QGPTABLES_CACHE", str(tmp_path / "cache"))
    dask, port = Path(sys.executable).with_name("dask"), free_port()
    address, loopback = (
        f"tcp://127.0.0.1:{port}",
        ("--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"),
    )
    with (
        running([dask, "scheduler", "--port", port, *loopback], port),
        running([dask, "worker", address, "--nworkers", 2, "--nthreads", 1, *loopback]),
    ):
        status, printed = run(
            capsys, *common, "--retrain", "--out", tmp_path / "cluster", "--scheduler", address
        )
    assert status == 0, printed
    assert "Computed eos_central" in printed
    assert run(capsys, *common, "--out", tmp_path / "one", "--workers", 1)[0] == 0
    cluster, one = (read_manifest(tmp_path / place / "mine") for place in ("cluster", "one"))
    assert set(cluster.tables) == {"eos", "eos_inverse"}
    assert one.tables == cluster.tables


def test_a_release_of_format_1_opens_whole(tmp_path, capsys):
    shutil.unpack_archive(Path(__file__).parent / "data" / "format_1.zip", tmp_path)
    release = tmp_path / "tiny"
    assert run(capsys, "check", release)[0] == 0
    assert "format 1" in run(capsys, "info", release)[1]
    assert load_recipe(release / "recipe.toml", PRODUCTS).settings.eos.training.width == 16
    assert open_table("eos", release="tiny", source=tmp_path, format="zarr")["pressure"].shape == (
        2,
        3,
        3,
        3,
    )
    assert "pressure" in run(capsys, "eval", release, "eos", "T=0.2")[1]
    # The weights in it still mean the same: today's code gives that day's table from them.
    table = open_table("eos", release="tiny", source=tmp_path)
    points = np.stack(
        np.meshgrid(*(table[dim] for dim in table["pressure"].dims), indexing="ij"), axis=-1
    )
    np.testing.assert_allclose(
        Matter.of(Source(release).model, points).pressure, table["pressure"], rtol=1e-10
    )


def test_the_wheel_builds_a_release_away_from_the_checkout(tmp_path, closed_url):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run(
        [
            *pip,
            "wheel",
            "--no-deps",
            "--no-build-isolation",
            "--no-index",
            "-w",
            tmp_path,
            SCHEMAS.parent,
        ],
        check=True,
    )
    subprocess.run(
        [
            *pip,
            "install",
            "--no-deps",
            "--no-index",
            "--target",
            tmp_path / "site",
            *tmp_path.glob("*.whl"),
        ],
        check=True,
    )
    source, installed = (
        SCHEMAS.parent / "generator" / "qgptables",
        tmp_path / "site" / "qgptables",
    )
    assert {p.relative_to(source) for p in source.rglob("*.*") if "__pycache__" not in p.parts} <= {
        p.relative_to(installed) for p in installed.rglob("*")
    }
    offline = {
        "PYTHONPATH": str(tmp_path / "site"),
        "QGPTABLES_REFERENCE_URL": closed_url,
        "QGPTABLES_CACHE": str(tmp_path / "cache"),
    }
    code = "import qgptables; print(qgptables.__file__); from qgptables.cli.app import main; main()"
    command = [
        sys.executable,
        "-c",
        code,
        "build",
        "--release",
        "v1",
        "--only",
        "transport,hq_raa,diffusion",
    ]
    printed = subprocess.run(
        command, cwd=tmp_path, env=os.environ | offline, capture_output=True, text=True, check=True
    ).stdout
    assert printed.startswith(str(installed))
    assert "Computed" not in printed
    assert open_table("transport", release="v1", source=tmp_path / "tables").sizes["setup"] == 9


def test_a_recipe_can_add_a_setup_and_train_through_the_surrogates(build, files, tmp_path):
    text = """based_on = "quick"
        [quasiparticles]
        training = { integrals = "surrogate", steps = 50 }
        surrogate = { steps = 1500 }
        setups.mine = { mass_shift = 0.06 }"""
    assert build(text, "--only", "quasiparticles")[0] == 0
    mine = open_table("quasiparticles", release="mine", source=tmp_path).sel(setup="mine")
    assert (mine["mass_strange"] - mine["mass_light"]).values == pytest.approx(0.06)
    errors = [
        check.value
        for check in read_checks(tmp_path / "mine")
        if check.name.startswith("surrogate")
    ]
    assert len(errors) == 3
    assert all(0 < error < 0.5 for error in errors)


def test_the_paper_recipe_is_flagged_and_not_stopped(build, tmp_path):
    text = (
        'based_on = "paper"\n[eos.training]\nlayers = 2\nwidth = 8\nsteps = 40\ndensity = 0.2\n'
        + SMALL_GRID
    )
    status, printed = build(text, "--only", "eos,eos_neutral,susceptibilities")
    assert status == 0
    assert "FAILED validation" in printed
    assert (open_table("eos", release="mine", source=tmp_path)["status"] == 2).any()
