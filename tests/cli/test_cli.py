import errno
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import run


def test_reading_a_table_loads_no_heavy_library(default_release):
    code = (
        "import sys, qgptables, qgptables.cli.app\n"
        "assert 'xarray' not in sys.modules\n"
        f"qgptables.open_table('eos_neutral', release='v1', source={str(default_release.parent)!r}).load()\n"
        "print(sorted({'torch', 'numba'} & set(sys.modules)))"
    )
    assert (
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout
        == "[]\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build --release tables/v1", "not a release name"),
        ("build --release v1 --recipe fast", "one of default, paper, quick"),
        ("build --release v1 --only eso", "no table 'eso'"),
        ("build --release v1 --workers 2 --scheduler tcp://127.0.0.1:1", "not both"),
        ("build --release v1 --out file/tables", "A file stands where a folder is needed"),
        ("train everything", "no stage 'everything'"),
        ("check nowhere", "not a release"),
        ("check file.nc", "not a whole NetCDF or Zarr table"),
        ("info nowhere.nc", "There is no nowhere.nc"),
        ("validate .", "not a release"),
    ],
)
def test_bad_input_gets_a_short_error(arguments, message, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("file", "file.nc"):
        Path(name).write_text("text")
    status, printed = run(capsys, *arguments.split())
    assert status == 1
    assert message in printed
    assert printed.count("\n") == 1
    assert not Path("tables/v1").exists()


def test_look_ups_load_no_torch(default_release):
    code = (
        f"import sys, qgptables; eos = qgptables.EquationOfState(release='v1',"
        f"source={str(default_release.parent)!r})\n"
        "print(round(eos.inverse(eos.forward(0.2).energy_density).temperature, 6), 'torch' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
        == "0.2 False\n"
    )


def test_a_read_only_disk_is_named(capsys, monkeypatch):
    def refuse(path, **_):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    monkeypatch.setattr(Path, "mkdir", refuse)
    status, printed = run(capsys, "build", "--release", "v1", "--out", "archive")
    assert status == 1
    assert printed.startswith(
        "Error: archive: Read-only file system. Nothing can be written there: choose another"
    )


def test_references_fills_the_cache(capsys, files, cache):
    assert run(capsys, "references")[0] == 0
    assert len([path for path in cache.rglob("*") if path.is_file()]) == len(files)
