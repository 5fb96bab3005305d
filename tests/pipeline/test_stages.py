"""Which stages run, and what a user is told of that."""

import shutil

import pytest
from support.command import run
from support.toy import build_toy, toy_recipe

from qgptables import QgpTablesError, Release, open_table
from qgptables.pipeline import cache as stage_cache
from qgptables.pipeline import notice
from qgptables.pipeline.runner import forget_retraining, obtain
from qgptables.pipeline.settings import Axis
from qgptables.store.access import models
from qgptables.store.references import References

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def stages_run(tmp_path, workers):
    """Build the toy, and return the names of the stages that ran."""
    log = tmp_path / "log"

    def stages_run(**settings):
        log.write_text("")
        build_toy(tmp_path, workers, replace=True, log=str(log), **settings)
        return log.read_text().split()

    return stages_run


@pytest.fixture
def shipped_toy(stages_run, tmp_path, cache, monkeypatch, capsys):
    """Make the toy's default results the shipped ones, and leave the cache empty."""
    stages_run()
    shutil.move(cache / "stages", tmp_path / "shipped")
    for module in (stage_cache, models):
        monkeypatch.setattr(module, "SHIPPED", tmp_path / "shipped")
    capsys.readouterr()


def retrain_first(workers, **settings):
    stages = toy_recipe(**settings).stages_named(["first"])
    obtain(stages, workers, References(), retrain=stages)
    forget_retraining(stages)


def test_only_stale_stages_run_again(stages_run):
    assert stages_run() == ["first", "second"]
    assert stages_run(x=Axis(start=0.0, stop=2.0, step=0.5)) == []
    assert stages_run(offset=5.0) == ["second"]
    assert stages_run(slope=5.0) == ["first", "second"]
    assert stages_run() == []
    assert stages_run(retrain=True) == ["first", "second"]


def test_a_stage_depends_only_on_the_part_that_it_uses(stages_run):
    stages_run()
    assert stages_run(spare=1.0) == ["first"]
    assert stages_run(spare=2.0, drift=1e-14) == ["first"]
    assert stages_run(spare=3.0, drift=1e-6) == ["first", "second"]


def test_a_result_holds_its_spec_and_a_table_its_facts(stages_run, tmp_path):
    stages_run(slope=3.0)
    assert Release(tmp_path / "v1").models()["first"].spec_of("slope", float) == 3.0
    assert open_table("line", release="v1", source=tmp_path).summary == "y = 3.0 x + offset."


def test_a_retraining_that_changes_only_rounding_changes_nothing(
    shipped_toy, workers, tmp_path, cache, capsys
):
    retrain_first(workers, drift=1e-15)
    assert "as before, to rounding" in capsys.readouterr().out
    assert not list(cache.glob("stages/*"))
    assert build_toy(tmp_path, workers, log=str(tmp_path / "log")) is None


def test_the_way_back_from_own_results_is_named(shipped_toy, stages_run, workers, cache, capsys):
    retrain_first(workers, drift=0.1)
    (own,) = cache.glob("stages/*")
    capsys.readouterr()
    assert stages_run() == ["second"]
    before_training, _ = capsys.readouterr().out.split("Computed")
    assert "roughly 1 min" in before_training
    assert "second: its inputs may not be the shipped ones" in before_training
    assert f"empty {own.parent}." in before_training
    own.unlink()
    assert stages_run() == []


def test_a_changed_recipe_says_what_it_retrains_and_why(shipped_toy, stages_run, capsys):
    stages_run(slope=3.0)
    before_training = capsys.readouterr().out.split("Computed")[0]
    assert "roughly 3 min" in before_training
    assert "first: the recipe changes slope" in before_training
    assert "second: its inputs may not be the shipped ones" in before_training
    assert "To return to the shipped models, use the default recipe" in before_training


def test_the_shipped_results_need_no_notice(shipped_toy, stages_run, capsys):
    assert stages_run() == []
    assert "Training" not in capsys.readouterr().out


@pytest.mark.parametrize("retrain", [False, True])
def test_an_interrupted_run_resumes(stages_run, tmp_path, retrain):
    trap = tmp_path / "trap"
    if retrain:
        stages_run()
    trap.touch()
    with pytest.raises(KeyError, match="trapped"):
        stages_run(trap=str(trap), retrain=retrain)
    assert (tmp_path / "v1").exists() == retrain
    assert stages_run(retrain=retrain) == ["second"]
    assert stages_run(retrain=True) == ["first", "second"]


def test_a_retraining_starts_afresh_in_an_emptied_cache(shipped_toy, stages_run, tmp_path, cache):
    (tmp_path / "trap").touch()
    with pytest.raises(KeyError, match="trapped"):
        stages_run(trap=str(tmp_path / "trap"), retrain=True, drift=0.1)
    shutil.rmtree(cache / "stages")
    assert stages_run(retrain=True) == ["first", "second"]


def test_a_damaged_cache_file_is_named(stages_run, cache):
    stages_run()
    (path,) = cache.glob("stages/first-*")
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(QgpTablesError, match=f"{path.name} is damaged"):
        stages_run()


def test_without_the_extra_training_is_refused_before_any_work(
    tmp_path, cache, capsys, monkeypatch
):
    monkeypatch.setattr(notice, "find_spec", lambda _: None)
    (tmp_path / "mine.toml").write_text("[eos.training]\nseed = 5")
    build = ("build", "--release", "v1", "--out", tmp_path / "tables")
    for command, cause in [
        ((*build, "--retrain"), "--retrain asks for it"),
        ((*build, "--recipe", tmp_path / "mine.toml"), "the recipe changes run.seed"),
        (("train", "quasiparticles", "--retrain"), "--retrain asks for it"),
    ]:
        status, printed = run(capsys, *command)
        assert status == 1
        assert cause in printed
        assert 'pip install ".[train]"' in printed
    assert not (tmp_path / "tables").exists()
    assert not cache.exists()
    assert run(capsys, "train", "eos")[0] == 0  # it is shipped
