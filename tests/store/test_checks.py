import shutil

import netCDF4
import numpy as np
import pytest
import xarray as xr
from support.command import run
from support.serving import serving
from support.toy import TOY_TABLES, build_toy

from qgptables import QgpTablesError
from qgptables.store.checking.release_checks import check_path
from qgptables.store.writing.publishing import publish


@pytest.fixture(scope="module")
def pristine(tmp_path_factory, workers):
    out = tmp_path_factory.mktemp("toy")
    build_toy(out, workers)
    return out / "v1"


@pytest.fixture
def release(pristine, tmp_path):
    return shutil.copytree(pristine, tmp_path / "v1")


def faults(path):
    return "\n".join(
        check.describe() for check in check_path(path, TOY_TABLES) if check.status != "passed"
    )


def test_a_whole_release_and_its_tables_pass(release):
    assert [faults(path) for path in (release, release / "line.nc", release / "line.zarr")] == [
        "",
        "",
        "",
    ]


def test_a_flipped_byte_is_caught_in_every_file(release):
    for path in [
        p
        for p in release.rglob("*")
        if p.is_file() and p.name not in ("registry.txt", "manifest.json")
    ]:
        content = path.read_bytes()
        path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
        assert f"{path} is changed" in faults(release)
        path.write_bytes(content)


def test_a_truncated_file_is_caught(release):
    path = release / "line.nc"
    path.write_bytes(path.read_bytes()[:2000])
    assert "line.nc is changed or cut short" in faults(release)
    assert "line.nc: schema: cannot be read" in faults(path)


def test_a_missing_chunk_is_caught_with_or_without_a_registry(release, tmp_path):
    (release / "line.zarr" / "y" / "1.0").unlink()
    assert "y/1.0 is missing" in faults(release)
    assert "y holds NaN" in faults(shutil.copytree(release / "line.zarr", tmp_path / "alone.zarr"))
    (tmp_path / "alone.zarr" / "status" / "0.0").unlink()
    assert "status lacks a chunk" in faults(tmp_path / "alone.zarr")


def test_a_registry_cut_between_lines_is_caught(release):
    lines = (release / "registry.txt").read_text().splitlines(keepends=True)
    for kept in range(1, len(lines)):
        (release / "registry.txt").write_text("".join(lines[:kept]))
        assert f"does not list {lines[kept].split()[0]}" in faults(release)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda file: file.renameVariable("y", "z"), "variable y is missing"),
        (lambda file: file["y"].setncattr("units", "m"), "y has units m, not fm"),
        (lambda file: file["y"].__setitem__((9, 0), np.nan), "y holds NaN"),
        (lambda file: file["x"].__setitem__(3, 7.0), "axis x is not sorted"),
        (lambda file: file["status"].__setitem__((0, 0), 3), "status holds values other than"),
        (lambda file: file["y"].__setitem__((10, 1), -1.0), "negative heights: 1"),
        (lambda file: file["y"].__setitem__((3, 0), 1.61), "values were changed"),
        (lambda file: file["x"].__setitem__(3, 0.31), "values were changed"),
        (lambda file: file["status"].__setitem__((0, 0), 1), "values were changed"),
        (lambda file: file["y"].setncattr("scale_factor", 2.0), "values were changed"),
        (lambda file: file.createVariable("z", "f8", ("x",)), "variable z was added"),
    ],
)
def test_a_table_on_its_own_is_held_to_its_schema(release, tmp_path, spoil, message):
    path = shutil.copy(release / "line.nc", tmp_path / "copy.nc")
    with netCDF4.Dataset(path, "a") as file:
        spoil(file)
    assert message in faults(path)


def test_a_zarr_table_on_its_own_is_held_to_its_hash(release, tmp_path, capsys):
    alone = shutil.copytree(release / "line.zarr", tmp_path / "alone.zarr")
    assert faults(alone) == ""
    shutil.copy(alone / "y/0.0", alone / "y/1.0")
    assert "values were changed" in faults(alone)
    assert run(capsys, "info", alone)[0] == 1


@pytest.mark.parametrize(
    ("damaged", "asked"),
    [
        ("v1/line.nc", "v1"),
        ("v1/line.zarr/y/0.0", "v1"),
        ("v1/models/first.npz", "v1"),
        ("v1/line.nc", "v1/line.nc"),
        ("v1/line.zarr/y/0.0", "v1/line.zarr"),
        ("alone.nc", "alone.nc"),
        ("flat/v1/line.nc", "flat/v1"),
        ("flat/v1/line.zarr.zip", "flat/v1"),
    ],
)
def test_info_finds_damage_of_the_same_size(release, tmp_path, capsys, damaged, asked):
    shutil.copy(release / "line.nc", tmp_path / "alone.nc")
    publish(release, str(tmp_path / "flat"), TOY_TABLES, is_flat=True)
    assert run(capsys, "info", tmp_path / asked)[0] == 0
    path = tmp_path / damaged
    content = bytearray(path.read_bytes())
    if path.suffix == ".nc":  # the first compressed chunk
        content[content.index(b"\x78\x01", len(content) // 4) + 8] ^= 1
    else:
        content[50] ^= 1
    path.write_bytes(content)
    status, printed = run(capsys, "info", tmp_path / asked)
    assert (status, "Error" in printed) == (1, True)


def test_info_fetches_no_table(release, capsys, cache, monkeypatch):
    with serving(release.parent) as url:
        monkeypatch.setenv("QGPTABLES_SOURCE", url)
        assert run(capsys, "info", "v1")[0] == 0
    assert not list(cache.rglob("*.nc"))


def test_twins_that_differ_are_caught(release):
    with netCDF4.Dataset(release / "line.nc", "a") as file:
        file["y"][5, 0] += 1e-12
    assert "line.nc and line.zarr hold different values" in faults(release)


def test_a_newer_format_asks_for_an_upgrade(release):
    (release / "manifest.json").write_text('{"format_version": 4}')
    with pytest.raises(QgpTablesError, match="Upgrade qgptables"):
        check_path(release, TOY_TABLES)


def test_info_shows_any_coordinates_of_a_users_file(tmp_path, capsys):
    coordinates = {
        "run": np.arange(3, dtype="uint8"),
        "day": np.array(["2020-01-01"], dtype="datetime64[ns]"),
        "empty": [],
        "area": (("run", "day"), np.ones((3, 1))),
    }
    xr.Dataset(coords=coordinates).to_netcdf(tmp_path / "mine.nc")
    status, printed = run(capsys, "info", tmp_path / "mine.nc")
    assert status == 0
    assert "run (3): 0 to 2" in printed
