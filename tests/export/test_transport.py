"""The viscosity tables below Tc and by member, and the keys, put into the codes' own formulas."""

import re
from dataclasses import replace

import numpy as np
import pytest
import yaml
from support.command import run
from support.exports import notes

from qgptables import Release, open_table
from qgptables.export import transport_keys
from qgptables.export.source import Source
from qgptables.quasiparticles.physics.coupling_lines import CouplingLines
from qgptables.quasiparticles.product import calibrated


@pytest.fixture(scope="module")
def dense(coarse_release):
    table = open_table("transport_dense", release="v1", source=coarse_release.parent)
    return table.sel(temperature=slice(0.158, 0.35), mu_b=slice(0, 0.4)).load()


def table_of(folder, name):
    return np.fromfile(folder / f"EOS/{name}_1DGen.bin").reshape(100, 2).T


def keys_in(text):
    return {key: float(value) for key, value in re.findall(r"(?m)^  (\w+) ([-\d.]+)$", text)}


def test_the_bulk_viscosity_dies_away_below_the_crossover(exported, dense):
    folder = exported("music-viscosity")
    t_gev, bulk = table_of(folder, "bulk")
    same_t_gev, shear = table_of(folder, "shear")
    np.testing.assert_array_equal(same_t_gev, t_gev)
    np.testing.assert_allclose(np.diff(t_gev), t_gev[1] - t_gev[0])
    at_t_c = dense.sel(temperature=0.158, mu_b=0)
    below = t_gev <= 0.158
    gaussian = np.exp(-(((0.158 - t_gev[below]) / 0.005) ** 2))
    np.testing.assert_allclose(bulk[below], gaussian * at_t_c["zeta_over_s"].item(), rtol=1e-6)
    np.testing.assert_allclose(shear[below], at_t_c["eta_over_s"], rtol=1e-6)
    assert bulk[0] < 0.002 * bulk.max()  # MUSIC keeps this one
    assert "not our model's" in notes(folder, "music-viscosity")


def test_the_exported_members_span_the_tables_band(capsys, tmp_path, dense):
    assert run(capsys, "export", "music-viscosity", "--member", "all", "--to", tmp_path)[0] == 0
    row = dense.sel(mu_b=0)
    central, *members = (
        np.interp(row["temperature"], *table_of(tmp_path / f"member_{k}", "shear"))
        for k in range(9)
    )
    factor = np.exp(np.sqrt(np.mean(np.log(members / central) ** 2, axis=0)))
    np.testing.assert_allclose(central * factor, row["eta_over_s_high"], rtol=2e-3)


def test_musics_keys(exported, dense):
    keys = keys_in((exported("music-viscosity") / "music-viscosity.txt").read_text())
    shear = dense["eta_t_over_enthalpy"]
    growth = shear.sel(mu_b=0.4) / shear.sel(mu_b=0)
    np.testing.assert_allclose(growth, keys["shear_muBf0p4"], rtol=0.04)

    row = dense.sel(mu_b=0.2)
    alpha = 0.2 / row["temperature"]
    baryons = row["baryon_density_over_t3"]
    enthalpy = row["entropy_over_t3"] + alpha * baryons
    kappa = keys["kappa_coefficient"] * (baryons / (3 * np.tanh(alpha)) - baryons**2 / enthalpy)
    assert abs(np.log(kappa / row["kappa_bb"]).mean()) < 0.1


def test_vhlles_keys(dense):
    source = Source(release=Release())
    keys = keys_in(transport_keys.for_vhlle(source, source.chosen("smash").model))
    line = keys["etaSMin"] + keys["ah"] * (dense["temperature"] - keys["T0"])
    shear = line * (1 + keys["etaSScaleMuB"] * dense["mu_b"] / 0.938)
    np.testing.assert_allclose(shear, dense["eta_t_over_enthalpy"], rtol=0.08)


def test_a_setup_that_ends_too_cold_gives_no_keys_and_stops_no_export(monkeypatch):
    plasma = calibrated.plasma_from(Source(release=Release()).results)
    lines = CouplingLines.of(plasma.partons, t_c_gev=0.158, highest_gev=0.3)
    monkeypatch.setattr(calibrated, "plasma_from", lambda *_: replace(plasma, lines=lines))
    assert "no transport keys" in transport_keys.for_ccake(Source(release=Release()))


def test_ccakes_matrix_is_in_its_own_order():
    _, block, _ = transport_keys.for_ccake(Source(release=Release())).split("\n\n")
    keys = yaml.safe_load(block)["hydro"]["viscous_parameters"]
    matrix = np.array(keys["diffusion"]["constant_kappa_over_T2"])
    (_, baryon_strange, _), (_, strange, strange_charge), _ = matrix
    assert [baryon_strange, strange_charge] == pytest.approx([-strange / 3, strange / 3], rel=0.1)
    assert np.linalg.eigvalsh(matrix).min() > 0
