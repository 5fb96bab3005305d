"""Builds of users' recipes, from the command line."""

import pytest
from support.command import run
from support.in_process import InProcess
from support.plots import without_plots

from qgptables import open_table
from qgptables.store.contents.checks import read_checks, select

SMALL_GRID = """
[eos.grid]
temperature = { step = 0.13 }
mu_b = { step = 0.3 }
neutral_mu_b = { step = 0.4 }
"""


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr("qgptables.pipeline.workers.Workers", InProcess)


@pytest.fixture
def build(tmp_path, capsys):
    def build(text, *more):
        (tmp_path / "mine.toml").write_text(text)
        place = ("--out", tmp_path, "--release", "mine", "--recipe", tmp_path / "mine.toml")
        return run(capsys, "build", *place, *more)

    return build


def test_with_no_network_a_new_grid_builds_and_is_validated_later(
    build, tmp_path, capsys, cache, closed_url, files, monkeypatch
):
    release = tmp_path / "mine"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
        status, printed = build(SMALL_GRID, "--only", "eos_neutral")
        assert (status, printed.count("Cannot reach")) == (0, 1)
        assert "Computed" not in printed
        assert "qgptables validate" in printed
        assert run(capsys, "validate", release)[0] == 1
    assert [path.name for path in release.glob("*.nc")] == ["eos_neutral.nc"]
    # The fourth-order values, whose checks have a floor of 10%, come with the package.
    assert {check.status for check in read_checks(release) if " 2% floor (" in check.name} == {
        "not_run"
    }
    monkeypatch.setattr("qgptables.products.PRODUCTS", without_plots())
    assert run(capsys, "validate", release)[0] == 0
    assert not select(read_checks(release), "validation", "not_run")
    assert "up to date" in build(SMALL_GRID, "--only", "eos_neutral")[1]


def test_a_stage_that_needs_missing_data_says_how_to_get_them(
    build, cache, closed_url, monkeypatch, tmp_path
):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    status, printed = build('[lattice]\nhadron_list = "PDG2025"')
    assert status == 1
    assert "hadron_gas: the recipe changes hadron_list" in printed
    assert "Stage hadron_gas needs reference data" in printed
    assert not (tmp_path / "mine").exists()


def test_retraining_the_lattice_stages_leaves_the_shipped_models_in_use(
    capsys, files, cache, closed_url, monkeypatch
):
    status, printed = run(capsys, "train", "lattice", "--retrain")
    assert (status, printed.count("as before, to rounding")) == (0, 4)
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    status, printed = run(capsys, "train")
    assert status == 0
    assert printed.startswith("Ready: hadron_gas, lattice_fit, ")


def test_a_recipe_can_add_a_setup_and_train_through_the_surrogates(build, files, tmp_path):
    text = """based_on = "quick"
        [quasiparticles]
        training = { integrals = "surrogate", steps = 50 }
        surrogate = { steps = 1500 }
        setups.mine = { mass_shift = 0.06 }"""
    assert build(text, "--only", "quasiparticles", "--allow-failed")[0] == 0
    mine = open_table("quasiparticles", release="mine", source=tmp_path).sel(setup="mine")
    assert (mine["mass_strange"] - mine["mass_light"]).values == pytest.approx(0.06)
    checks = read_checks(tmp_path / "mine")
    errors = [check.value for check in checks if check.name.startswith("surrogate")]
    assert len(errors) == 3
    assert all(0 < error < 0.5 for error in errors)


def test_the_paper_recipe_is_written_and_flagged(build, tmp_path):
    text = 'based_on = "paper"\n[eos.training]\nlayers = 2\nwidth = 8\nsteps = 40\ndensity = 0.2\n'
    status, printed = build(text + SMALL_GRID, "--only", "eos,eos_neutral,susceptibilities")
    assert status == 1
    assert "FAILED validation" in printed
    assert (open_table("eos", release="mine", source=tmp_path)["status"] == 2).any()
