import errno
import subprocess
import sys
from pathlib import Path

import pytest
from support.command import run


def printed_by_python(code, release):
    """Run the code in a new interpreter, with `where` holding the release's name and folder."""
    where = {"release": release.name, "source": str(release.parent)}
    command = [sys.executable, "-c", f"import sys, qgptables; where = {where}\n{code}"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_reading_a_table_loads_no_heavy_library(coarse_release):
    code = (
        "import qgptables.cli.app\n"
        "assert 'xarray' not in sys.modules\n"
        "qgptables.open_table('eos_neutral', **where).load()\n"
        "print(sorted({'torch', 'numba'} & set(sys.modules)))"
    )
    assert printed_by_python(code, coarse_release) == "[]\n"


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


def test_only_training_loads_torch(coarse_release):
    code = (
        "import qgptables.products, qgptables.export.run\n"
        "eos = qgptables.EquationOfState(**where)\n"
        "t_gev = eos.inverse(eos.forward(0.3).energy_density).temperature\n"
        "print(round(t_gev, 6), sorted({'torch', 'sklearn'} & set(sys.modules)))"
    )
    assert printed_by_python(code, coarse_release) == "0.3 []\n"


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
