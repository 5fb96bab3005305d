import shutil
import warnings
from dataclasses import replace

import pytest
import xarray as xr
from support.command import run
from support.in_process import InProcess
from support.serving import serving
from support.toy import TOY, TOY_TABLES, build_toy, toy_recipe

from qgptables import QgpTablesError, Release, ValidationWarning, open_table
from qgptables.pipeline import build
from qgptables.pipeline.validation import validate
from qgptables.store.checking.release_checks import check_path
from qgptables.store.contents.checks import judge
from qgptables.store.contents.registry import hash_files, read_registry
from qgptables.store.contents.verdict import read_verdict, verdict_of

pytestmark = pytest.mark.usefixtures("cache")


def stamps(folder):
    tables = [
        xr.load_dataset(folder / "line.nc"),
        xr.load_dataset(folder / "line.zarr", engine="zarr"),
        xr.load_dataset(folder / "line.zarr", engine="zarr", consolidated=False),
    ]
    return {table.validation.split(":")[0] for table in tables}


@pytest.fixture(params=["stamped", "as in format 1"])
def failed(request, tmp_path, workers, monkeypatch):
    if request.param != "stamped":
        monkeypatch.setattr(build, "stamp_new", lambda *_: None)
    build_toy(tmp_path, workers, slope=500.0)
    return tmp_path / "v1"


def test_a_failed_table_says_so_when_opened(failed):
    with serving(failed.parent) as url:
        for source in (failed.parent, url):
            with pytest.warns(ValidationWarning, match="FAILED validation: y is small"):
                table = open_table("line", release="v1", source=source)
            assert table.validation.startswith("failed: y is small")


def test_every_command_tells_of_the_failure(failed, capsys, tmp_path):
    for arguments in [
        ("check", failed),
        ("check", failed / "line.zarr"),
        ("info", failed),
        ("info", failed / "line.nc"),
        ("fetch", "line", "--release", "v1", "--source", tmp_path),
        ("export", "csv", failed, "--to", tmp_path / "out", "--allow-failed"),
    ]:
        assert "Do not publish physics" in run(capsys, *arguments)[1], arguments
    assert "FAILED validation" in (tmp_path / "out/csv.txt").read_text()
    assert (tmp_path / "out/line.csv").read_text().endswith(",failed\n")


@pytest.mark.parametrize(("value", "status"), [(0, 0), (None, 0), (2, 1)])
def test_only_a_failed_validation_stops_a_script(tmp_path, capsys, monkeypatch, value, status):
    checks = [
        judge("small", "validation", "identity", value, 1),
        judge("as in a paper", "finding", "identity", 2, 1),
    ]
    recipe = replace(toy_recipe(), products=[replace(TOY, checks=lambda _: checks)])
    monkeypatch.setattr("qgptables.cli.build._read_recipe", lambda _: recipe)
    monkeypatch.setattr("qgptables.pipeline.workers.Workers", InProcess)
    building = ("build", "--release", "v1", "--out", tmp_path)
    exporting = ("export", "csv", tmp_path / "v1", "--to", tmp_path / "out", "--replace")
    for command in (building, building, exporting):  # the second build is up to date
        found, printed = run(capsys, *command)
        assert (found, "--allow-failed" in printed) == (status, bool(status))
    assert (tmp_path / "out").exists() == (status == 0)
    for command in (building, exporting):
        assert run(capsys, *command, "--allow-failed")[0] == 0


def test_python_exports_what_failed_only_on_request(failed, tmp_path):
    for state in ("FAILED validation", "is missing or changed"):
        with pytest.raises(QgpTablesError, match=f"{state}.*allow_failed=True"):
            Release(failed).export("csv", tmp_path / "out")
        (failed / "report/checks.json").write_text("[]")
    with pytest.warns(ValidationWarning):
        Release(failed).export("csv", tmp_path / "out", allow_failed=True)
    assert (tmp_path / "out/line.csv").is_file()


def test_the_files_hold_the_verdict_and_validate_keeps_it_true(tmp_path, workers):
    build_toy(tmp_path, workers)
    release = tmp_path / "v1"
    assert stamps(release) == {"passed"}
    (release / f".line.nc.{'0' * 32}").touch()  # of a killed run
    for value, state in [(None, "incomplete"), (2, "failed"), (0, "passed")]:
        checks = [judge("small", "validation", "identity", value, 1)]
        validate(release, [replace(TOY, checks=lambda _, checks=checks: checks)], workers)
        assert stamps(shutil.copytree(release, tmp_path / state)) == {state}
        assert read_registry(release / "registry.txt") == hash_files(release)
        assert {check.status for check in check_path(release, TOY_TABLES)} == {"passed"}
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", ValidationWarning)
            open_table("line", release="v1", source=tmp_path).close()
        assert len(caught) == (state != "passed")


def test_an_edited_report_passes_nothing(failed, capsys):
    report = failed / "report/checks.json"
    report.write_text(report.read_text().replace('"failed"', '"passed"'))
    assert read_verdict(failed, "line").state == "unknown"
    assert "checks.json is missing or changed" in run(capsys, "info", failed)[1]


def test_a_table_is_judged_by_its_own_checks_and_not_by_findings():
    checks = [
        judge("a", "validation", "identity", 2, 1, tables=("bad",)),
        judge("b", "finding", "identity", 2, 1, tables=("good",)),
    ]
    states = [verdict_of(checks, table).state for table in ("bad", "good", None)]
    assert states == ["failed", "passed", "failed"]
