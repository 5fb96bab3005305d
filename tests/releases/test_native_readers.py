"""The C and Fortran examples, built against the system's NetCDF library."""

import subprocess
from pathlib import Path

import pytest
from support.needs import need_programs

from qgptables import open_table

SOURCES = Path(__file__).parents[2] / "validation"


def output(*command):
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=True
    ).stdout


def test_c_reads_the_equation_of_state(default_release, tmp_path):
    need_programs("cc", "nc-config")
    output("cc", "-Wall", "-Werror", SOURCES / "read_eos.c", "-o", tmp_path / "read", "-lnetcdf")
    table = open_table("eos", release="v1", source=default_release.parent)["pressure"]
    for point in [(0.157, 0.21, -0.013, 0.04), (0.8, 0.6, 0.1, -0.25)]:
        expected = table.interp(dict(zip(table.dims, point, strict=True))).item()
        assert float(
            output(tmp_path / "read", default_release / "eos.nc", *point)
        ) == pytest.approx(expected, rel=1e-12)
    with pytest.raises(subprocess.CalledProcessError):
        output(tmp_path / "read", default_release / "eos.nc", 155, 0, 0, 0)


def test_fortran_reads_the_transport_coefficients(default_release, tmp_path):
    need_programs("gfortran", "nf-config")
    flags = output("nf-config", "--fflags").split()
    output("gfortran", SOURCES / "read_transport.f90", "-o", tmp_path / "read", *flags, "-lnetcdff")
    table = open_table("transport", release="v1", source=default_release.parent)["eta_over_s"]
    for setup, t_gev in [("A", 0.201), ("A_dm150", 0.5), ("dqpm", 0.158)]:
        found = float(output(tmp_path / "read", default_release / "transport.nc", setup, t_gev))
        assert found == pytest.approx(
            table.sel(setup=setup).interp(temperature=t_gev).item(), rel=1e-12
        )
    with pytest.raises(subprocess.CalledProcessError):
        output(tmp_path / "read", default_release / "transport.nc", "C", 0.2)
