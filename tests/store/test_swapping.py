import shutil

import pytest
from support.toy import build_toy

from qgptables import QgpTablesError, Release
from qgptables.pipeline import build
from qgptables.store.contents.registry import hash_files

THEIRS = ["models/my_fit.npz", "README.md", "line.zarr/y/7.7", "notes/analysis.ipynb"]


@pytest.fixture
def release(tmp_path, workers, cache):
    build_toy(tmp_path / "tables", workers)
    return tmp_path / "tables/v1"


def save(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("mine")


def save_while_building(monkeypatch, path):
    monkeypatch.setattr(build, "stamp_new", lambda *_: save(path))


@pytest.mark.parametrize("name", THEIRS)
@pytest.mark.parametrize("moment", ["before", "during"])
def test_replace_keeps_what_the_registry_does_not_vouch_for(
    release, workers, monkeypatch, name, moment
):
    tables = hash_files(release, ["line.nc"])
    if moment == "before":
        save(release / name)
    save_while_building(monkeypatch, release / name)
    with pytest.raises(QgpTablesError, match=f"would delete .*{name}"):
        build_toy(release.parent, workers, slope=3.0, replace=True)
    assert (release / name).read_text() == "mine"
    assert hash_files(release, ["line.nc"]) == tables


def test_a_folder_that_appears_during_a_build_is_kept(release, workers, monkeypatch):
    theirs = release.parent / "v2/thesis.tex"
    save_while_building(monkeypatch, theirs)
    with pytest.raises(QgpTablesError, match="appeared during the build"):
        build_toy(release.parent, workers, name="v2")
    assert theirs.read_text() == "mine"


def test_replace_with_only_drops_no_table(release, workers, monkeypatch):
    monkeypatch.setattr(build, "_chosen_tables", lambda *_: [])  # the toy has only one
    with pytest.raises(QgpTablesError, match="would drop line"):
        build_toy(release.parent, workers, replace=True)


@pytest.mark.parametrize("leftover", [".v1.old", ".v1.partial"])
def test_leftovers_are_cleared_of_all_but_the_users_files(release, workers, leftover):
    folder = shutil.copytree(release, release.with_name(leftover))
    save(folder / "models/my_fit.npz")
    with pytest.raises(QgpTablesError, match="may be yours"):
        build_toy(release.parent, workers)
    assert list(hash_files(folder)) == ["models/my_fit.npz"]
    (folder / "models/my_fit.npz").unlink()
    assert build_toy(release.parent, workers) is None
    assert not folder.exists()


def test_an_export_replaces_only_its_own_unchanged_files(release, workers, tmp_path):
    to = tmp_path / "out"
    save(to / ".export-csv.killed/csv/line.csv")
    Release(release).export("csv", to, replace=False)
    assert {path.name for path in to.iterdir()} == {"csv.sha256", "csv.txt", "line.csv"}
    before = (to / "line.csv").read_text()
    build_toy(release.parent, workers, slope=3.0, replace=True)
    Release(release).export("csv", to, replace=True)
    assert (to / "line.csv").read_text() != before
    save(to / "line.csv")
    with pytest.raises(QgpTablesError, match="changed since"):
        Release(release).export("csv", to, replace=True)
    assert (to / "line.csv").read_text() == "mine"
