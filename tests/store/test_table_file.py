"""One `.nc` file that was downloaded without its release."""

import json
import pickle
import shutil

import netCDF4
import pytest
import xarray as xr
from support.command import run
from support.toy import build_toy

from qgptables import EquationOfState, QgpTablesError, Release, ValidationWarning


@pytest.fixture
def alone(tmp_path, workers, cache):
    build_toy(tmp_path / "tables", workers)
    return shutil.copy(tmp_path / "tables/v1/line.nc", tmp_path / "line (1).nc")


def test_eval_takes_it_with_or_without_the_tables_name(alone, tmp_path, capsys):
    point = ("x=0.25", "kind=doubled")
    expected = run(capsys, "eval", tmp_path / "tables/v1", "line", *point)
    assert expected[0] == 0
    for arguments in [(alone,), (alone, "line"), (tmp_path / "tables/v1/line.nc",)]:
        assert run(capsys, "eval", *arguments, *point) == expected
    (tmp_path / "points.csv").write_text("x,kind\n0.25,doubled\n")
    assert "0.25,doubled,3,0" in run(capsys, "eval", alone, "--points", tmp_path / "points.csv")[1]
    assert "Name a table" in run(capsys, "eval", tmp_path / "tables/v1", *point)[1]


def test_python_takes_it_as_a_release_of_one_table(alone, tmp_path):
    release = pickle.loads(pickle.dumps(Release(alone)))
    assert release.evaluate("line", x=0.25, kind="doubled")["y"] == pytest.approx(3)
    assert release.table("line").identical(Release(tmp_path / "tables/v1").table("line"))
    assert release.verdict().state == "passed"
    for use, cure in [
        (lambda: release.table("eos"), "holds the table line"),
        (lambda: release.export("music-1d", tmp_path / "out"), "only one table"),
        (lambda: EquationOfState(release), "no equation of state"),
        (lambda: Release(alone, registry_sha256="0" * 64), "needs the release's name"),
        (lambda: Release(tmp_path / "absent.nc"), "There is no"),
    ]:
        with pytest.raises(QgpTablesError, match=cure):
            use()


def test_an_edit_is_refused_before_and_after_opening(alone, capsys):
    release = Release(alone)
    with netCDF4.Dataset(alone, "a") as file:
        file["y"][9, 0] += 1e-9
    status, printed = run(capsys, "eval", alone, "x=0.25", "kind=plain")
    assert (status, "values were changed" in printed) == (1, True)
    with pytest.raises(QgpTablesError, match="was changed"):
        release.evaluate("line", x=0.25, kind="plain")


def test_nothing_vouches_for_a_file_without_a_hash(alone, capsys):
    with netCDF4.Dataset(alone, "a") as file:
        file.delncattr("values_sha256")
    for command in ("check", "info"):
        printed = run(capsys, command, alone)[1]
        assert ("no hash" in printed, "passed" in printed) == (True, False)
    with pytest.warns(ValidationWarning, match="no hash"):
        assert Release(alone).table("line").validation.startswith("unknown")


@pytest.mark.parametrize(
    ("name", "point"),
    [
        ("eos", {"temperature": 0.213, "mu_b": 0.17}),
        ("eos", {"energy_density": 0.7, "baryon_density": 0.1}),
        ("eos_neutral", {"temperature": 0.213, "member": 2}),
        ("eos_matched", {"temperature": 0.153, "afterburner": "smash"}),
    ],
)
def test_an_equation_of_state_takes_only_its_own_model(coarse_release, tmp_path, name, point):
    path = shutil.copy(coarse_release / f"{name}.nc", tmp_path)
    expected = Release(coarse_release).evaluate(name, **point)
    xr.testing.assert_identical(Release(path).evaluate(name, **point), expected)
    with netCDF4.Dataset(path, "a") as file:  # as if it had been trained anew
        made_from = json.loads(file.made_from)
        made_from["models"] = dict.fromkeys(made_from["models"], "0" * 64)
        file.made_from = json.dumps(made_from)
    with pytest.raises(QgpTablesError, match="Give its release"):
        Release(path).evaluate(name, **point)
