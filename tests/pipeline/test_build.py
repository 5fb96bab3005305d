import errno
import json
import os
import shutil
import signal
import subprocess
import sys
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from rich.console import Console
from support.needs import need_programs
from support.toy import TOY, build_toy, toy_recipe

from qgptables import QgpTablesError, open_table
from qgptables.pipeline import build, writing
from qgptables.pipeline.validation import validate
from qgptables.pipeline.workers import Workers
from qgptables.store.contents.checks import read_checks
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import hash_files, read_registry

pytestmark = pytest.mark.usefixtures("cache")


@pytest.fixture
def out(tmp_path):
    return tmp_path / "tables"


def visible(out):
    return sorted(path.name for path in out.iterdir() if not path.name.endswith(".lock"))


def test_both_formats_hold_the_values_and_labels(out, workers):
    build_toy(out, workers)
    netcdf, zarr = (
        open_table("line", release="v1", source=out, format=f) for f in ("netcdf", "zarr")
    )
    xr.testing.assert_equal(netcdf, zarr)
    assert netcdf["y"].sel(kind="doubled", x=0.3) == pytest.approx(3.2)
    assert netcdf["status"].dtype == zarr["status"].dtype == np.int8


def test_the_registry_lists_every_other_file(out, workers):
    build_toy(out, workers)
    registry = read_registry(out / "v1" / "registry.txt")
    assert registry == hash_files(out / "v1")
    assert {
        "recipe.toml",
        "README.md",
        "manifest.json",
        "models/second.npz",
        "report/index.html",
    } < set(registry)


def test_the_files_do_not_depend_on_the_workers(out, workers, dask_workers):
    build_toy(out / "two", dask_workers, retrain=True)
    build_toy(out / "here", workers, retrain=True)
    assert hash_files(out / "here" / "v1") == hash_files(out / "two" / "v1")


def test_a_running_scheduler_does_the_work(out, dask_workers):
    with Workers(Console(), scheduler=dask_workers.client.scheduler.address) as remote:
        assert build_toy(out, remote)


def test_a_release_changes_only_on_request(out, workers):
    build_toy(out, workers)
    before = hash_files(out / "v1")
    assert build_toy(out, workers) is None
    for change in ({"slope": 3.0}, {"retrain": True}):
        with pytest.raises(QgpTablesError, match="new name, or pass --replace"):
            build_toy(out, workers, **change)
    assert hash_files(out / "v1") == before
    build_toy(out, workers, slope=3.0, replace=True)
    assert open_table("line", release="v1", source=out)["y"].max() == 8
    assert visible(out) == ["v1"]


def test_a_damaged_release_is_not_up_to_date(out, workers):
    build_toy(out, workers)
    (out / "v1" / "line.nc").unlink()
    with pytest.raises(QgpTablesError, match=r"line\.nc is missing"):
        build_toy(out, workers)


def test_replace_never_deletes_a_folder_that_is_not_a_release(out, workers):
    (out / "v1").mkdir(parents=True)
    (out / "v1" / "manifest.json").write_text('{"thesis": "chapter 3"}')
    with pytest.raises(QgpTablesError, match="left alone"):
        build_toy(out, workers, replace=True)
    assert "thesis" in (out / "v1" / "manifest.json").read_text()


def test_replace_deletes_no_file_of_the_user_and_follows_no_link(out, workers):
    build_toy(out, workers)
    (out / "v1" / "notes.txt").write_text("mine")
    (out / "latest").symlink_to("v1")
    for name, message in [("v1", r"would delete .*notes\.txt"), ("latest", "is a link")]:
        with pytest.raises(QgpTablesError, match=message):
            build_toy(out, workers, name=name, replace=True)
    assert (out / "v1" / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    "name", ["../v1", "a/b", "/v1", ".", "..", "", "-v", "v 1", "a\\b", "v1\n"]
)
def test_a_release_name_is_not_a_path(out, workers, name):
    with pytest.raises(QgpTablesError, match="not a release name"):
        build_toy(out, workers, name=name)
    assert not out.exists()


KILLED_BUILD = """
import os, signal, sys
from pathlib import Path
from rich.console import Console
from support.toy import build_toy
from qgptables.pipeline import writing
from qgptables.store.contents import registry
from qgptables.store import result
from support.in_process import InProcess

target = {"numpy": result.np, "writing": writing, "registry": registry, "path": Path}[sys.argv[2]]
name, signal_name = sys.argv[3:]
honest = getattr(target, name)

def fatal(*arguments, **options):
    honest(*arguments, **options)
    os.kill(os.getpid(), getattr(signal, signal_name))

setattr(target, name, fatal)
signal.signal(signal.SIGINT, signal.default_int_handler)
build_toy(Path(sys.argv[1]), InProcess(Console()), slope=3.0, replace=True)
"""


@pytest.mark.parametrize(
    "moment",
    [
        "numpy savez_compressed SIGKILL",
        "writing _create_zarr SIGKILL",
        "writing _copy_arrays SIGINT",
        "registry write_registry SIGKILL",
        "path rename SIGKILL",
    ],
)
def test_a_killed_build_leaves_no_partial_release(out, workers, moment):
    build_toy(out, workers)
    before = hash_files(out / "v1")
    command = [sys.executable, "-c", KILLED_BUILD, out, *moment.split()]
    killed = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}, capture_output=True
    )
    assert killed.returncode == -getattr(signal, moment.split()[-1])
    assert not (out / "v1").exists() or hash_files(out / "v1") == before
    assert build_toy(out, workers) is None  # the old release is whole, and back in its place
    build_toy(out, workers, slope=3.0, replace=True)
    assert open_table("line", release="v1", source=out)["y"].max() == 8
    assert visible(out) == ["v1"]


def test_a_killed_worker_changes_nothing(out, workers, dask_workers, tmp_path):
    (tmp_path / "poison").touch()
    build_toy(out, dask_workers, name="shaken", poison=str(tmp_path / "poison"))
    build_toy(out, workers, name="calm")
    assert not (tmp_path / "poison").exists()
    assert read_manifest(out / "shaken").tables == read_manifest(out / "calm").tables


def test_local_workers_that_are_gone_for_good_end_the_wait(monkeypatch):
    monkeypatch.setattr("qgptables.pipeline.workers._WAIT_S", 0.01)
    with Workers(Console(), count=1) as pool:
        pool.client.cluster.scale(0)
        pool.client.cluster.sync(pool.client.cluster._correct_state)
        with pytest.raises(QgpTablesError, match="workers died"):
            pool.gather("nothing", [pool.submit(int)])


def test_gathered_tasks_do_not_run_again_when_their_worker_dies(tmp_path):
    def leave_a_mark():
        (tmp_path / str(os.getpid())).touch()

    with Workers(Console(), count=1) as pool, pool.queued([leave_a_mark]) as futures:
        pool.gather("mark", futures)
        pool.client.restart_workers(list(pool.client.nthreads()))
        with pool.queued([int]) as later:
            pool.gather("later", later)
    assert len(list(tmp_path.iterdir())) == 1


def test_two_builds_at_once_give_one_release(out, workers):
    with ThreadPoolExecutor() as pool:
        outcomes = list(pool.map(lambda _: build_toy(out, workers), range(2)))
    assert outcomes.count(None) == 1
    assert visible(out) == ["v1"]


def test_a_failed_invariant_stops_the_build_and_keeps_the_old_release(out, workers):
    build_toy(out, workers)
    before = hash_files(out / "v1")
    with pytest.raises(QgpTablesError, match="negative heights"):
        build_toy(out, workers, offset=-1.0, replace=True)
    assert hash_files(out / "v1") == before
    assert visible(out) == ["v1"]


def test_a_failed_invariant_is_named_before_the_checks_that_it_breaks(out, dask_workers):
    breaking = replace(toy_recipe(offset=-1.0), products=[replace(TOY, checks=lambda _: [1 / 0])])
    with pytest.raises(QgpTablesError, match="negative heights"):
        build.build("v1", out, breaking, dask_workers)
    assert visible(out) == []


def test_a_failed_validation_is_reported_and_stops_nothing(out, workers):
    build_toy(out, workers, slope=500.0)
    (failed,) = [
        c
        for c in json.loads((out / "v1/report/checks.json").read_text())
        if c["status"] == "failed"
    ]
    assert (failed["kind"], failed["value"], failed["limit"]) == ("validation", 1002, 100)
    page = (out / "v1/report/index.html").read_text()
    assert "failed validation" in page
    assert "y is small &lt;b&gt;" in page


def test_too_little_disk_is_refused_before_any_work(out, workers, monkeypatch, cache):
    monkeypatch.setattr(build.shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(1000))
    with pytest.raises(QgpTablesError, match="0 MB free"):
        build_toy(out, workers)
    assert not cache.exists()


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space left"), RuntimeError("NetCDF: HDF error")]
)
def test_a_disk_that_fills_leaves_no_release(out, workers, monkeypatch, fault):
    def fail(*_):
        raise fault

    monkeypatch.setattr(writing, "_copy_arrays", fail)
    with pytest.raises((OSError, QgpTablesError), match=r"No space left|disk full"):
        build_toy(out, workers)
    assert visible(out) == []


def test_validate_restores_the_report_and_blesses_nothing_else(out, workers):
    checks = build_toy(out, workers)
    before = hash_files(out / "v1")
    shutil.rmtree(out / "v1" / "report")
    assert validate(out / "v1", [TOY], workers) == checks
    assert [check.value for check in read_checks(out / "v1")] == [check.value for check in checks]
    (out / "v1" / "report" / "index (1).html").touch()
    validate(out / "v1", [TOY], workers)
    assert read_registry(out / "v1" / "registry.txt") == before
    (out / "v1" / "README.md").write_text("changed")
    with pytest.raises(QgpTablesError, match=r"README\.md is changed"):
        validate(out / "v1", [TOY], workers)


def test_the_system_netcdf_library_reads_values_and_labels(out, workers):
    need_programs("ncdump")
    build_toy(out, workers)
    text = subprocess.run(
        ["ncdump", out / "v1" / "line.nc"], capture_output=True, text=True, check=True
    ).stdout
    assert '"doubled"' in text
    assert "1.2, 2.4," in text
    assert "string " not in text  # C's nc_get_att_text cannot read NC_STRING
