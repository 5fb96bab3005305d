"""The header and the Fortran module, as programs: against Python's reader, and on bad input."""

import shutil
import subprocess

import netCDF4
import numpy as np
import pytest
import xarray as xr
from numpy.ma import masked
from support.fluid import DENSITIES, FIELDS, SANITISED, STRICT, answers, built, run, wild_cells
from support.needs import need_programs

from qgptables import Release

FORTRAN = """
program answer
  use qgptables
  implicit none
  character(200) :: path, error
  type(c_ptr) :: table
  type(qgp_state) :: s
  type(qgp_transport) :: t
  double precision :: c(4)
  integer :: failure
  call get_command_argument(1, path)
  table = qgp_open(path, error)
  if (.not. c_associated(table)) error stop trim(error)
  do
    read (*, *, iostat=failure) c
    if (failure /= 0) exit
    s = qgp_state_at(table, c(1), c(2), c(3), c(4))
    t = qgp_transport_at(table, c(1), c(2), c(3), c(4))
    print '(29es26.17e3)', &
      FIELDS
  end do
  call qgp_close(table)
end program
"""
TWO_FILES = (
    '#include "qgptables.h"\n'
    "double p(qgp_table *t) { return qgp_state_at(t, 1, 0.1, 0, 0).pressure; }\n",
    '#include "qgptables.h"\n#include <thread>\ndouble p(qgp_table *);\n'
    "int main(int, char **words) {\n"
    "    qgp_table *t = qgp_open(words[1], nullptr, 0);\n"
    "    double first = 0;\n"
    "    std::thread other([&] { first = p(t); });\n"
    "    const double second = p(t);\n"
    "    other.join();\n"
    '    printf("%.17g %.17g", first, second);\n'
    "}\n",
)


@pytest.fixture(scope="module")
def sanitised(folder, tmp_path_factory):
    return built(folder, tmp_path_factory.mktemp("built") / "sanitised", "-O1", *SANITISED)


def test_c_reads_as_python_does(in_c, folder):
    cells = wild_cells(30_000, seed=1)
    found = in_c(cells)
    given = dict(zip(DENSITIES, cells.T, strict=True))
    expected = Release(folder / "fluid.nc").evaluate("fluid", **given)
    assert set(expected) == set(FIELDS)
    flags = {"status", "status_transport"}
    assert all(np.mean(found[flag] != expected[flag]) < 1e-3 for flag in flags)
    for name in set(expected) - flags:
        size = abs(expected[name].values)
        if name.startswith("mu_"):
            size = size + expected["temperature"].values
        elif name[-3:] in ("_bq", "_bs", "_qs"):
            size = np.sqrt(found[name[:-1] + name[-2]] * found[name[:-2] + 2 * name[-1]])
        # Single precision, in logarithms as large as 70 for the transport.
        limit = 2e-4 if FIELDS.index(name) < FIELDS.index("status") else 2e-2
        assert np.all(abs(found[name] - expected[name].values) <= limit * size + 1e-70), name
        assert np.median(abs(found[name] - expected[name].values) - 1e-5 * size) <= 0, name


def test_a_million_wild_cells_are_sound_under_the_sanitisers(sanitised, folder):
    largest = np.finfo(float).max
    extremes = [[0, 0, 0, 0], [0, 1, -1, 1], [largest, -largest, largest, -largest], [5e-324] * 4]
    cells = np.vstack([extremes, wild_cells(1_000_000, seed=2)])
    found = answers(sanitised, folder / "fluid.nc", cells)
    assert np.isfinite(list(found.values())).all()
    assert np.all((found["temperature"] >= 0) & (found["entropy_density"] >= 0))
    assert np.all((found["pressure"] >= 0) & (found["pressure"] <= cells[:, 0]))
    assert np.all((found["cs2"] >= 0) & (found["cs2"] <= 1))
    assert [found[name][1] for name in FIELDS[:6]] == [0] * 6


def test_what_is_no_cell_gives_nan(sanitised, folder, tmp_path):
    cells = [[-1e-300, 0, 0, 0], [-np.inf, 0, 0, 0]]
    cells += [np.where(np.arange(4) == i, bad, 0.1) for i in range(4) for bad in (np.nan, np.inf)]
    for program in (sanitised, built(folder, tmp_path / "fast", "-O2", "-ffast-math")):
        for name, values in answers(program, folder / "fluid.nc", cells).items():
            assert np.all(values == 2 if name.startswith("status") else np.isnan(values)), name


def test_a_bad_file_is_refused_with_its_cause(sanitised, folder, tmp_path):
    content = (folder / "fluid.nc").read_bytes()

    def holding(name, content):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    def edited(name, edit):
        with netCDF4.Dataset(shutil.copy(folder / "fluid.nc", tmp_path / name), "a") as file:
            edit(file)
        return tmp_path / name

    middle = len(content) // 2
    spoilt = np.frombuffer(content, np.uint8).copy()
    spoilt[[1_000_000, 3_000_000]] ^= 0xFF  # within the first variables' values
    causes = {
        tmp_path / "none.nc": "No such file",
        holding("empty.nc", b""): "cut short",
        holding("half.nc", content[:middle]): "cut short",
        holding("nearly.nc", content[:-100]): "cut short",
        holding("spoilt.nc", spoilt.tobytes()): "damaged",
        edited("other.nc", lambda file: file.setncattr("table", "eos")): "not the table fluid",
        edited("newer.nc", lambda file: file.setncattr("layout", "2")): "newer layout",
        edited("lacking.nc", lambda file: file.renameVariable("tau_bulk", "tau")): "damaged",
        edited("nan.nc", lambda file: file["cs2"].__setitem__((0, 3, 3, 3, 3), np.nan)): "damaged",
        edited("gap.nc", lambda file: file["cs2"].__setitem__((0, 3, 3, 3, 3), masked)): "damaged",
        edited("axis.nc", lambda file: file["hot_weight"].__setitem__((0, 1), np.nan)): "damaged",
        tmp_path / "turned.nc": "damaged or edited",
    }
    with xr.open_dataset(folder / "fluid.nc") as table:
        table.transpose(..., "x_s", "x_q").drop_encoding().to_netcdf(tmp_path / "turned.nc")
    for path, cause in causes.items():
        done = subprocess.run([sanitised, path], input="", capture_output=True, text=True)
        assert done.returncode == 1
        assert done.stderr.startswith(f"Cannot read {path}: ")
        assert cause in done.stderr
        assert "Sanitizer" not in done.stderr


@pytest.mark.parametrize("standard", ["c++11", "c++20"])
def test_two_cpp_files_and_two_threads_share_a_table(in_c, folder, tmp_path, standard):
    need_programs("c++")
    sources = [tmp_path / "one.cpp", tmp_path / "two.cpp"]
    for path, text in zip(sources, TWO_FILES, strict=True):
        path.write_text(text)
    flags = [f"-std={standard}", "-O2", "-pthread", *STRICT, "-I", folder]
    run("c++", *flags, *sources, "-o", tmp_path / "both", "-lnetcdf", "-lm")
    printed = run(tmp_path / "both", folder / "fluid.nc").split()
    assert list(map(float, printed)) == pytest.approx([in_c([[1, 0.1, 0, 0]])["pressure"][0]] * 2)


def test_fortran_reads_as_c_does_by_the_exports_own_commands(in_c, folder, tmp_path):
    need_programs("gfortran")
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    first_of_transport = FIELDS.index("status") + 1
    fields = [f"s%{name}" for name in FIELDS[:first_of_transport]]
    fields += [f"t%{name.removesuffix('_transport')}" for name in FIELDS[first_of_transport:]]
    listed = ", &\n".join(f"dble({each})" for each in fields)
    (tmp_path / "yours.f90").write_text(FORTRAN.replace("FIELDS", listed))
    for line in (folder / "fluid.txt").read_text().splitlines():
        if line.startswith(("  cc ", "  gfortran ")):
            run(*line.split(), cwd=tmp_path)

    cells = wild_cells(300, seed=3)
    text = "\n".join(" ".join(map(repr, cell)) for cell in cells.tolist())
    printed = run("./a.out", "fluid.nc", input=f"{text}\n".encode(), cwd=tmp_path)
    found = np.array(printed.split(), dtype=float).reshape(len(cells), -1).T
    np.testing.assert_allclose(found, list(in_c(cells).values()), rtol=1e-6)
    refused = subprocess.run(["./a.out", "none.nc"], cwd=tmp_path, capture_output=True, text=True)
    assert "Cannot read none.nc: No such file or directory.\n" in refused.stderr
