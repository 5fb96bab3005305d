"""`Release`, through which Python can do what the commands do."""

import io
import json
import pickle
import shutil

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from support.command import run
from support.serving import serving
from support.toy import build_toy

from qgptables import (
    EquationOfState,
    ExportWarning,
    OutOfRangeError,
    Potential,
    QgpTablesError,
    Release,
    open_table,
    upsilon_raa,
)
from qgptables.store.contents.registry import MANIFEST, hash_files, write_registry


@pytest.fixture
def toy(tmp_path, workers, cache, monkeypatch):
    monkeypatch.chdir(tmp_path)
    build_toy(tmp_path / "tables", workers)
    return tmp_path / "tables/v1"


@pytest.fixture(scope="module")
def release(coarse_release):
    return Release(coarse_release)


def test_a_name_a_folder_and_a_release_all_mean_the_same(toy):
    ways = ["v1", "tables/v1", toy, Release("v1"), Release("v1", source=toy.parent)]
    tables = [open_table("line", release=way) for way in ways]
    with serving(toy.parent) as url:
        tables.append(Release("v1", url).table("line", format="zarr").load())
    assert all(table.equals(tables[0]) for table in tables)
    assert Release("v1").verdict("line").state == "passed"


def test_it_can_be_sent_to_another_process_and_folder(toy, monkeypatch):
    release = Release("v1")
    monkeypatch.chdir(toy)
    assert pickle.loads(pickle.dumps(release)).table("line")["y"].max() == 6


def test_a_word_that_could_mean_two_releases_is_refused(toy, workers, tmp_path):
    build_toy(tmp_path, workers, slope=3.0)
    with pytest.raises(QgpTablesError, match=r"Write \./v1 for the first"):
        Release("v1")
    assert Release("./v1").table("line")["y"].max() == 8
    assert Release("v1", source="tables").table("line")["y"].max() == 6


def test_it_never_mixes_two_builds(toy, workers):
    release = Release(toy)
    build_toy(toy.parent, workers, slope=3.0, replace=True)
    with pytest.raises(QgpTablesError, match="Open it again"):
        release.table("line")


def test_a_later_format_asks_for_an_upgrade(toy):
    manifest = json.loads((toy / MANIFEST).read_text())
    (toy / MANIFEST).write_text(json.dumps(manifest | {"format_version": 99}))
    write_registry(toy, hash_files(toy))
    with pytest.raises(QgpTablesError, match=r"format_version 99\. Upgrade"):
        Release("v1")


@pytest.mark.parametrize(
    ("use", "cure"),
    [
        (lambda: Release("v2"), "qgptables build"),
        (lambda: Release(1), "Give a release's name"),
        (lambda: Release(source="tables"), "needs the release's name"),
        (lambda: Release("http://127.0.0.1/v1"), "as its source the URL"),
        (lambda: Release("v1", registry_sha256="0" * 64), "pin"),
        (lambda: Release().table("eos"), "Name a release"),
        (lambda: Release().verdict(), "Name a release"),
        (lambda: Release().evaluate("transport", temperature=0.2), "Name a release"),
        (lambda: Release().export("csv", "out"), "Name a release"),
        (lambda: Release("v1").table("eos"), "line"),
        (lambda: Release("v1").verdict("eos"), "line"),
        (lambda: Release("v1").table("line", format="hdf5"), "Choose from netcdf, zarr"),
        (lambda: Release("v1").evaluate("eos", temperature=0.2), "line"),
        (lambda: Release("v1").evaluate("line", x=0.2, outside="clip"), "Choose from raise, nan"),
        (lambda: Release("v1").export("music-1d", "out"), "Build one with the table eos"),
        (lambda: Release("v1").export("music-viscosity", "out"), "without --only"),
        (lambda: Release("v1").export("music", "out"), "Choose from music-1d"),
        (lambda: Release("v1").export("csv", "out", setup="A"), "Its options are"),
        (lambda: EquationOfState("v1"), "Build one with the table eos"),
    ],
)
def test_what_is_missing_is_named_with_its_cure(toy, use, cure):
    with pytest.raises(QgpTablesError, match=cure):
        use()
    assert not list(toy.parent.parent.glob("out/*"))


def test_evaluate_gives_what_the_command_prints(release, coarse_release, tmp_path, capsys):
    rng = np.random.default_rng(1)
    points = {"temperature": rng.uniform(0.17, 0.4, 20), "mu_b": rng.uniform(0, 0.4, 20)}
    pd.DataFrame(points).to_csv(tmp_path / "in.csv", index=False)
    for name in ("eos", "eos_neutral", "transport_dense"):
        _, text = run(capsys, "eval", coarse_release, name, "--points", tmp_path / "in.csv")
        printed = pd.read_csv(io.StringIO(text), nrows=20).rename(
            columns=lambda heading: heading.split()[0]
        )
        found = release.evaluate(name, **points)
        assert set(printed) == set(found.variables)
        for column in printed:
            np.testing.assert_allclose(found[column], printed[column], rtol=1e-7, atol=1e-12)


def test_arrays_keep_their_shapes_labels_and_units(release):
    t_mev = xr.DataArray([180.0, 250, 300], {"cell": list("abc")}, attrs={"units": "MeV"})
    mu_b_gev = xr.DataArray([0.0, 0.3], dims="run")
    labelled = release.evaluate("eos", temperature=t_mev, mu_b=mu_b_gev)
    plain = Release().evaluate("eos", temperature=[[0.18], [0.25], [0.3]], mu_b=[0, 0.3])
    state = EquationOfState(release).forward(0.25, mu_b=0.3)
    assert labelled["pressure"].dims == ("cell", "run")
    assert labelled["pressure"].attrs["units"] == "GeV fm^-3"
    assert labelled["pressure"].sel(cell="b", run=1) == pytest.approx(state.pressure, rel=1e-12)
    np.testing.assert_allclose(plain["pressure"], labelled["pressure"], rtol=1e-12)
    assert release.evaluate("eos", temperature=0.2)["cs2"].shape == ()
    assert release.evaluate("transport", temperature=[])["eta_over_s"].shape == (0,)
    with pytest.raises(QgpTablesError, match="broadcast"):
        release.evaluate("eos", temperature=[0.2, 0.3], mu_b=[0, 0.1, 0.2])


def test_a_tables_own_axes_give_back_the_table(release):
    table = release.table("transport").sel(setup=["calibrated"])
    for stored in (table["eta_over_s"], table["eta_over_s_by_member"]):
        found = release.evaluate("transport", variables="eta_over_s", **stored.coords)
        assert set(found) == {"eta_over_s", "status"}
        xr.testing.assert_allclose(found["eta_over_s"], stored)


def test_densities_serve_as_coordinates():
    state = EquationOfState().forward(np.array([0.13, 0.3]), mu_b=0.2)
    names = ("energy_density", "baryon_density", "charge_density", "strangeness_density")
    found = Release().evaluate("eos", **{name: getattr(state, name) for name in names})
    np.testing.assert_allclose(found["temperature"], [0.13, 0.3], rtol=1e-8)


@pytest.mark.parametrize("name", ["eos", "transport"])
def test_nothing_is_made_up_where_there_is_no_value(release, name):
    for t_gev in ([0.2, 2.0], [0.2, np.nan], np.ma.masked_array([0.2, 0.3], [False, True])):
        with pytest.raises(QgpTablesError):
            release.evaluate(name, temperature=t_gev)
    with pytest.raises(OutOfRangeError, match="MeV"):
        release.evaluate(name, temperature=200)
    found = release.evaluate(name, temperature=[0.2, 2.0], outside="nan")
    assert found["status"][1] == 2
    values = [found[each] for each in found if not each.startswith("status")]
    assert all(np.isfinite(inside) and np.isnan(outside) for inside, outside in values)


def test_export_writes_what_the_command_writes(release, coarse_release, tmp_path, capsys):
    errors = release.export("music-1d", tmp_path / "python", member=2, afterburner="SMASH")
    options = ["--to", tmp_path / "command", "--member", 2, "--afterburner", "smash"]
    assert run(capsys, "export", "music-1d", coarse_release, *options)[0] == 0
    assert hash_files(tmp_path / "python") == hash_files(tmp_path / "command")
    assert 0 < max(errors[tmp_path / "python"].values()) < 1e-3


def test_export_of_all_members_gives_a_folder_for_each(release, tmp_path):
    errors = release.export("csv", str(tmp_path), member="all", table="susceptibilities")
    assert list(errors) == [tmp_path / f"member_{member}" for member in range(9)]
    assert pd.read_csv(tmp_path / "member_8/susceptibilities.csv")["member"].unique() == [8]


def test_export_warns_of_what_the_command_would_say(coarse_release, tmp_path):
    copy = shutil.copytree(coarse_release, tmp_path / "v1")
    (copy / "models/eos_matching.npz").unlink()
    write_registry(copy, hash_files(copy))
    with pytest.warns(ExportWarning, match="none is matched to urqmd") as caught:
        Release(copy).export("music-1d", tmp_path / "out")
    assert caught[0].filename == __file__


def test_upsilon_raa_takes_a_release(release):
    potential = Potential(1.2, 0.1, 0.5, 2.5, 0.6, 0.175)
    own, stored = (
        upsilon_raa(potential, system="auau_200", release=each) for each in (None, release)
    )
    xr.testing.assert_allclose(own, stored)
