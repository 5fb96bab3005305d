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

    status, _ = run(capsys, *command, "--method", "mem", "--configurations", "500", "--replace")
    assert status == 0
    assert xr.load_dataset("g_spectrum.nc").attrs["method"] == "mem"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--out", "g.txt"], "ends in .nc"),
        (["--out", "."], "ends in .nc"),
        (["--tau-step", "2"], "--tau-step needs --tau-start"),
        (["--tau-start", "0"], "--tau-start needs --samples"),
        (["--samples", "raw", "--covariance", "cov.txt"], "excludes --covariance"),
        (["--bin", "4", "--samples", "jackknife"], "--bin needs --samples raw"),
        (["--configurations", "40"], "needs --covariance or --samples bootstrap"),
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


def test_a_result_that_misses_the_data_gives_no_figures_and_fails(capsys):
    tau = np.arange(1, 25)
    value = np.exp(-0.6 * tau) - 0.4 * (-1) ** tau * np.exp(-0.8 * tau)
    np.savetxt("g.txt", np.column_stack([tau, value, 1e-3 * value]))

    status, printed = run(capsys, "reconstruct", "g.txt")
    assert status == 1
    assert "needs the option oscillating" in printed
    assert "+-" not in printed
    assert xr.load_dataset("g_spectrum.nc").attrs["describes_data"] == 0

    status, printed = run(capsys, "reconstruct", "g.txt", "--oscillating", "--replace")
    assert status == 0
    peaks = [float(number) for number in re.findall(r"peak at omega = (\S+) \+-", printed)]
    assert peaks == pytest.approx([0.6, 0.8], abs=0.005)


def test_a_thermal_correlator_gets_a_transport_coefficient_and_its_caveat(capsys):
    # This is the correlator of rho = w, with the measure dw.
    tau = np.arange(1, 9)
    value = (np.pi / 16 / np.sin(np.pi * tau / 16)) ** 2
    np.savetxt("g.txt", np.column_stack([tau, value, 2e-3 * value]))
    options = ["--kernel", "thermal", "--period", "16", "--measure", "dw"]
    status, printed = run(capsys, "reconstruct", "g.txt", *options)
    assert status == 0
    assert float(re.search(r"Transport coefficient (\S+)", printed)[1]) == pytest.approx(
        1, abs=0.02
    )
    assert "itself is not in the data" in printed
    assert "large factor" in printed
    assert "No peak is named" in printed


def test_raw_samples_are_binned_and_each_bin_has_its_result(capsys):
    noise = 0.01 * np.random.default_rng(0).normal(size=(200, 12))
    np.savetxt("g.txt", np.exp(-0.5 * np.arange(1, 13)) * (1 + noise))
    options = ["--samples", "raw", "--tau-start", "1", "--bin", "5"]
    status, printed = run(capsys, "reconstruct", "g.txt", *options)
    assert status == 0
    assert "40 bins of 5" in printed
    assert "full width" in printed
    samples = xr.load_dataset("g_spectrum.nc")["lowest_peak_samples"]
    np.testing.assert_allclose(samples, np.full(40, 0.5), atol=0.003)


def test_a_spectrum_with_no_peak_gets_its_upper_bound(capsys):
    tau = np.arange(1, 25)
    value = np.exp(-0.5 * tau) / tau
    np.savetxt("g.txt", np.column_stack([tau, value, 1e-3 * value]))
    _, printed = run(capsys, "reconstruct", "g.txt")
    assert 0.5 < float(re.search(r"starts below omega = ([\d.]+)", printed)[1]) < 0.55
