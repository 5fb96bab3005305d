import re
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.command import run
from support.mock_spectra import PARA_I, error_of, measured


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_the_command_writes_a_table_and_a_plot_and_keeps_them(capsys):
    data = measured(PARA_I)
    np.savetxt("g.csv", np.column_stack([data.tau, data.value]), delimiter=",")
    np.savetxt("cov.txt", data.covariance)
    command = ["reconstruct", "g.csv", "--covariance", "cov.txt"]

    status, printed = run(capsys, *command)
    assert status == 0
    assert "Chi-squared" in printed
    assert Path("g_spectrum.png").read_bytes().startswith(b"\x89PNG")
    assert error_of(xr.load_dataset("g_spectrum.nc"), PARA_I) < 0.2

    _, printed = run(capsys, *command)
    assert "pass --replace" in printed

    status, _ = run(capsys, *command, "--method", "mem", "--replace")
    assert status == 0
    assert xr.load_dataset("g_spectrum.nc").attrs["method"] == "mem"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "g.txt"], "ends in .nc"),
        (["--out", "."], "ends in .nc"),
        (["--tau-step", "2"], "--tau-step needs --tau-start"),
        (["--tau-start", "0"], "which needs --samples"),
        (["--samples", "raw", "--covariance", "cov.txt"], "excludes --covariance"),
    ],
)
def test_options_that_cannot_be_followed_are_refused(capsys, options, message):
    status, printed = run(capsys, "reconstruct", "g.csv", *options)
    assert status == 1
    assert message in printed


def test_the_help_gives_the_default_recipes_shares(capsys, settings):
    _, printed = run(capsys, "reconstruct", "--help")
    analysis = settings.method.analysis
    shares = [f"{share:.0%}" for share in (analysis.smearing_share, analysis.rbf_shape_share)]
    assert re.findall(r"\d+%", printed) == shares
