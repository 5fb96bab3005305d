"""The table as a file, in an export and in a release, and `eval` on it."""

import subprocess

import numpy as np
import pytest
import xarray as xr
from scipy.interpolate import RegularGridInterpolator
from support.command import run
from support.exports import export_to, notes
from support.fluid import DENSITIES, built, cells_of

from qgptables import EquationOfState, OutOfRangeError, QgpTablesError, Release, Transport
from qgptables.cells import spline
from qgptables.eos.physics.continuation.layout import axes_for
from qgptables.export.formats.fluid import _READERS


def at(release, cells, **more):
    return release.evaluate("fluid", **dict(zip(DENSITIES, cells.T, strict=True)), **more)


def test_the_spline_holds_a_parabola_exactly_and_passes_through_any_values():
    def parabola(x):
        return (x[..., 0] * x[..., 1] * x[..., 2] * x[..., 3] - 3)[..., None] ** 2

    rng = np.random.default_rng(0)
    shape = (5, 7, 4, 6)
    nodes = np.moveaxis(np.indices(shape), 0, -1)
    places = rng.random((200, 4)) * np.subtract(shape, 1)
    np.testing.assert_allclose(spline.Spline(parabola(nodes))(places), parabola(places), atol=1e-8)
    noise = rng.normal(size=(*shape, 2))
    np.testing.assert_allclose(spline.Spline(noise)(nodes.reshape(-1, 4)), noise.reshape(-1, 2))
    np.testing.assert_allclose(spline.values_of(spline.coefficients_of(noise)), noise)


def test_each_node_is_found_by_its_densities():
    axes = axes_for(0.5, fineness=0.4)
    indices = np.indices(axes.shape).reshape(4, -1).T
    indices = indices[indices[:, 1] >= axes.uncharged[1]]
    np.testing.assert_allclose(axes.places_of(axes.densities_at(indices)), indices, atol=1e-9)


def test_the_file_is_small_and_usable_by_its_own_description(folder):
    assert (folder / "fluid.nc").stat().st_size < 25e6
    state = EquationOfState(afterburner="urqmd").forward(
        [0.14, 0.3], mu_b=0.4, mu_q=-0.05, mu_s=0.1
    )
    e, n_b, n_q, n_s = cells_of(state).T
    with xr.open_dataset(folder / "fluid.nc") as file:
        assert "x_e = energy_weight asinh(ln(e/energy_centre)/energy_width)" in file.attrs["axes"]
        table = {name: file[name].values[0] for name in file}
        axes = [file[name].values for name in ("x_e", "x_b", "x_q", "x_s")]
    log_e = np.log(e / table["energy_centre"])
    x_e = table["energy_weight"] * np.arcsinh(log_e / table["energy_width"])
    y = np.column_stack([n_b, n_q - table["charge_per_baryon"] * n_b, n_s]) / e[:, None]
    weight = table["cold_weight"] + np.outer(e**0.25, table["hot_weight"])
    x = table["log_weight"] * np.arcsinh(y / table["knee"]) + weight * y
    for name in ("temperature", "mu_b", "mu_s"):
        linear = RegularGridInterpolator(axes, table[name])(np.column_stack([x_e, x]))
        np.testing.assert_allclose(linear, getattr(state, name), rtol=0.02)  # a line's error

    row, b, q, s = 20, 12, 13, 10
    baryons = table["node_baryons"][row, b]
    node = EquationOfState(afterburner="urqmd").inverse(
        table["node_energy"][row],
        baryon_density=baryons,
        charge_density=table["node_charge_excess"][row, q] + 0.4 * baryons,
        strangeness_density=table["node_strangeness"][row, s],
    )
    for name in ("temperature", "mu_q", "pressure", "entropy_density"):
        assert table[name][row, b, q, s] == pytest.approx(getattr(node, name), rel=1e-4)


def test_eval_takes_an_exported_file(folder, capsys):
    status, printed = run(capsys, "eval", folder / "fluid.nc", "e=500MeV/fm^3", "nB=0.1")
    assert status == 0, printed
    values = dict(line.split()[:2] for line in printed.splitlines())
    exact = EquationOfState(afterburner="urqmd").inverse(0.5, baryon_density=0.1)
    assert float(values["temperature"]) == pytest.approx(exact.temperature, rel=1e-3)
    assert (values["afterburner"], values["status"]) == ("urqmd", "1")


def test_eval_counts_the_continued_rows_and_flags_transport_as_a_prediction(
    folder, tmp_path, capsys
):
    (tmp_path / "cells.csv").write_text("e,nB\n20,0\n1,50\n")
    asked = ("--points", tmp_path / "cells.csv", "--variables", "eta_over_s")
    _, printed = run(capsys, "eval", folder / "fluid.nc", *asked)
    assert "Status 2 at 1 of 2 points" in printed
    assert ",status,status_transport\n" in printed
    assert ",0,1\n" in printed


def test_only_what_is_no_cell_is_refused(folder):
    release = Release(folder / "fluid.nc")
    cells = np.array([[1, 50, 0, 0], [0, 0, 0, 0], [-1, 0, 0, 0], [1, np.nan, 0, 0]])
    with pytest.raises(OutOfRangeError, match="energy_density"):
        at(release, cells[:3])
    found = at(release, cells, outside="nan", variables=["pressure", "tau_shear"])
    assert found["status"].values.tolist() == [2] * 4
    for name in ("pressure", "tau_shear"):
        assert np.isnan(found[name]).values.tolist() == [False, False, True, True]
    with pytest.raises(QgpTablesError, match="Cannot use 'temperature'"):
        release.evaluate("fluid", temperature=0.2)


def test_an_export_takes_every_choice_of_model(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("qgptables.export.formats.fluid.axes_for", lambda e: axes_for(e, 0.7))
    options = ("--afterburner", "smash33", "--switch", 0.5, "--variation", "1,-0.5")
    export_to(tmp_path, capsys, "fluid", *options, "--transport-variation", 2)
    assert "smash33 up to e = 0.5 GeV/fm^3, with the variation 1,-0.5" in notes(tmp_path, "fluid")
    eos = EquationOfState(afterburner="smash33", switch=0.5, variation=[1, -0.5])
    state = eos.neutral([0.15, 0.16, 0.2], mu_b=0.3)
    found = at(Release(tmp_path / "fluid.nc"), cells_of(state))
    np.testing.assert_allclose(found["pressure"], state.pressure, rtol=1e-3)
    shear = Transport(variation=[2]).at(*state[:4]).eta_over_s
    np.testing.assert_allclose(found["eta_over_s"], shear, rtol=0.01)


def test_a_release_holds_each_afterburner(default_release):
    release = Release(default_release)
    names = ["smash", "smash33", "urqmd", "none"]
    assert set(release.table("fluid")["afterburner"].values) == set(names)
    exact = [EquationOfState(afterburner=name).inverse(0.3, baryon_density=0.1) for name in names]
    found = release.evaluate("fluid", afterburner=names, e=0.3, nB=0.1)
    np.testing.assert_allclose(found["temperature"], [each.temperature for each in exact], 2e-4)
    assert release.evaluate("fluid", e=0.3)["afterburner"] == "urqmd"


def test_the_header_does_not_guess_among_a_releases_models(coarse_release, tmp_path):
    program = built(_READERS, tmp_path / "answer")
    for table, cause in [("fluid", "several models"), ("eos", "not the table fluid")]:
        path = coarse_release / f"{table}.nc"
        assert cause in subprocess.run([program, path], capture_output=True, text=True).stderr
