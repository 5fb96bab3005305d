"""A table that was opened gives the values that were verified, or raises."""

import multiprocessing
import pickle
import shutil
from concurrent.futures import ProcessPoolExecutor

import netCDF4
import numpy as np
import pytest
import xarray as xr
from support.toy import build_toy

from qgptables import QgpTablesError, Release
from qgptables.store import hashing

FORMATS = ["netcdf", "zarr"]
RIGHT = np.outer(2 * np.linspace(0, 1, 11) + 1, [1, 2])


@pytest.fixture(scope="module")
def builds(tmp_path_factory, workers):
    out = tmp_path_factory.mktemp("builds")
    build_toy(out, workers)
    build_toy(out, workers, name="other", slope=3.0)
    return out


@pytest.fixture
def release(builds, tmp_path):
    return shutil.copytree(builds / "v1", tmp_path / "v1")


def moved(release, _other):
    release.rename(release.with_name("moved"))


def deleted(release, _other):
    shutil.rmtree(release)


def replaced(release, other):
    shutil.rmtree(release)
    shutil.copytree(other, release)


def overwritten(release, other):
    shutil.copytree(other, release, dirs_exist_ok=True)


def emptied(release, _other):
    for name in ("line.nc", "line.zarr/y/1.0"):
        (release / name).write_bytes(b"")


def edited(release, _other):
    with netCDF4.Dataset(release / "line.nc", "a") as file:
        file["y"][5, 0] = 7
    (release / "line.zarr/y/1.0").unlink()


def heights(table):
    return table["y"].values


@pytest.mark.parametrize("change", [moved, deleted, replaced, overwritten, emptied, edited])
@pytest.mark.parametrize("chunks", [None, {"x": 3}])
@pytest.mark.parametrize("format", FORMATS)
def test_nothing_else_is_read_in_its_place(release, builds, format, chunks, change):
    table = Release(release).table("line", format)
    table = table.chunk(chunks) if chunks else table
    sent = pickle.dumps(table)
    np.testing.assert_allclose(heights(pickle.loads(sent)), RIGHT)
    change(release, builds / "other")
    is_held = format == "netcdf" and change in (moved, deleted, replaced)
    if is_held:
        np.testing.assert_allclose(heights(table.copy(deep=True)), RIGHT)
    for copy in [pickle.loads(sent), *([] if is_held else [table])]:
        with pytest.raises(QgpTablesError, match="Open the table again"):
            heights(copy)


def test_another_process_reads_the_same_values_or_none(release, builds):
    tables = [Release(release).table("line", format)["y"] for format in FORMATS]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        replaced(release, builds / "v1")  # by equal files
        np.testing.assert_allclose(list(pool.map(np.asarray, tables)), [RIGHT, RIGHT])
        replaced(release, builds / "other")
        for table in tables:
            assert isinstance(pool.submit(np.asarray, table).exception(), QgpTablesError)


def test_a_hash_is_remembered_only_while_the_file_is_unchanged(tmp_path, monkeypatch):
    path = tmp_path / "file"
    path.write_text("one")
    with path.open("rb") as file:
        monkeypatch.setattr(hashing, "_TICK_NS", 10**15)  # every file was only just written
        assert [hashing.remembered(file.fileno(), word.upper) for word in "ab"] == ["A", "B"]
        monkeypatch.setattr(hashing, "_TICK_NS", -(10**15))
        assert [hashing.remembered(file.fileno(), word.upper) for word in "cd"] == ["C", "C"]
        path.write_text("three")
        assert hashing.remembered(file.fileno(), "e".upper) == "E"


@pytest.mark.filterwarnings("ignore:String dimension length mismatch")
@pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")
@pytest.mark.filterwarnings("ignore::zarr.errors.UnstableSpecificationWarning")
@pytest.mark.parametrize("format", FORMATS)
def test_it_can_be_saved_in_either_format(release, tmp_path, format):
    whole = Release(release).table("line", format)
    parts = [whole, whole.isel(x=slice(1, 3)), whole.sel(kind="plain"), whole.chunk(x=3)]
    for index, table in enumerate(parts):
        table.to_zarr(tmp_path / f"{index}.zarr")
        table.to_netcdf(tmp_path / f"{index}.nc")
        for suffix in (".zarr", ".nc"):
            xr.testing.assert_equal(xr.load_dataset(tmp_path / f"{index}{suffix}"), table)
