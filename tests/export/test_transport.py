"""The viscosity tables below Tc and by member, and the keys, put into the codes' own formulas."""

import re

import numpy as np
import pytest
import yaml
from support.command import run
from support.exports import notes

from qgptables import EquationOfState, Release, Transport
from qgptables.core.units import from_per_fm3
from qgptables.export.source import Source
from qgptables.export.transport_keys import ccake, vhlle
from qgptables.quasiparticles.physics.causality import charge_matrix
from qgptables.store.recipe_file import merged


@pytest.fixture(scope="module")
def ours():
    """The range that the texts name, on another grid than the fits'."""
    transport = Transport()
    mu_b = np.linspace(0, 0.4, 9)
    return transport.at(
        np.linspace(transport.at(0.2, mu_b, 0, mu_b / 3).t_c, 0.35, 300), mu_b, 0, mu_b / 3
    )


@pytest.fixture(scope="module")
def music_text(tmp_path_factory):
    (folder,) = Release().export("music-viscosity", tmp_path_factory.mktemp("music") / "out")
    return (folder / "music-viscosity.txt").read_text()


def table_of(folder, name):
    return np.fromfile(folder / f"EOS/{name}_1DGen.bin").reshape(100, 2).T


def keys_in(text):
    return {key: float(value) for key, value in re.findall(r"(?m)^  (\w+) ([-\d.]+)$", text)}


def claimed(text, subject):
    """Return the worst misfit that the text gives after these words."""
    after = " ".join(text.split()).partition(subject)[2]
    return pytest.approx(float(re.search(r"and ([\d.]+) at worst", after)[1]), rel=0.02)


def worst(its, ours):
    return np.exp(np.abs(np.log(its / ours)).max())


def test_musics_tables_are_those_of_python_below_the_crossover_too(exported):
    folder = exported("music-viscosity")
    t_gev, bulk = table_of(folder, "bulk")
    same_t_gev, shear = table_of(folder, "shear")
    np.testing.assert_array_equal(same_t_gev, t_gev)
    np.testing.assert_allclose(np.diff(t_gev), t_gev[1] - t_gev[0])
    expected = Transport().at(t_gev)
    np.testing.assert_allclose(
        [shear, bulk], [expected.eta_over_s, expected.zeta_over_s], rtol=1e-4
    )
    assert bulk[0] < 0.002 * bulk.max()  # MUSIC keeps this one
    assert "not our model's" in notes(folder, "music-viscosity")


def test_every_member_is_exported_and_stays_under_musics_cap(capsys, tmp_path):
    assert run(capsys, "export", "music-viscosity", "--member", "all", "--to", tmp_path)[0] == 0
    for member in range(9):
        t_gev, shear = table_of(tmp_path / f"member_{member}", "shear")
        np.testing.assert_allclose(shear, Transport(member=member).at(t_gev).eta_over_s, rtol=1e-4)
        assert shear[t_gev < 0.4].max() < 0.5


def test_a_variation_moves_the_tables_and_the_keys(exported, music_text):
    folder = exported("music-viscosity", "--transport-variation", "0,0,1")
    t_gev, bulk = table_of(folder, "bulk")
    expected = Transport(variation=[0, 0, 1]).at(t_gev).zeta_over_s
    np.testing.assert_allclose(bulk, expected, rtol=1e-4)
    text = (folder / "music-viscosity.txt").read_text()
    assert "transport variation [0.0, 0.0, 1.0]" in " ".join(text.split())
    assert (
        keys_in(text)["bulk_viscosity_10_max"] > 1.7 * keys_in(music_text)["bulk_viscosity_10_max"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--transport-variation 0,0,10", "MUSIC is not causal"),
        ("--transport-variation 1 --setup A", "has no variations"),
        ("--transport-variation 1 --member 2", "not both"),
        ("--transport-variation one", "variation"),
    ],
)
def test_a_variation_that_cannot_be_had_exports_nothing(capsys, tmp_path, options, message):
    to = tmp_path / "out"
    status, printed = run(capsys, "export", "music-viscosity", "--to", to, *options.split())
    assert (status, to.exists()) == (1, False)
    assert message in " ".join(printed.split())


def test_musics_keys_miss_by_what_the_text_says(music_text, ours):
    keys = keys_in(music_text)
    t_gev, mu_b = ours.temperature, ours.mu_b
    knots = [0, 0.2, 0.4]
    factors = np.interp(mu_b, knots, [1, keys["shear_muBf0p2"], keys["shear_muBf0p4"]])
    shear = factors * Transport().at(t_gev).eta_over_s
    assert worst(shear, ours.eta_t_over_enthalpy) == claimed(music_text, "The shear table")

    own = {key.removeprefix("bulk_viscosity_10_"): value for key, value in keys.items()}
    above = t_gev - own["T_peak"] - own["T_peak_muBcurv"] * mu_b**2
    height = np.interp(mu_b, knots, [own["max"], own["max_muB0p2"], own["max_muB0p4"]])
    bulk = height * np.exp(
        -((above / np.where(above > 0, own["width_high"], own["width_low"])) ** 2)
    )
    assert worst(bulk, ours.zeta_t_over_enthalpy) == claimed(music_text, "Mode 10 misses")


@pytest.mark.parametrize(
    ("afterburner", "switch"), [("urqmd", 0.35), ("smash33", 0.5), (None, None)]
)
def test_musics_keys_are_causal_down_to_any_switch(music_text, afterburner, switch):
    keys = keys_in(music_text)
    eos = EquationOfState(afterburner=afterburner, switch=switch)
    state = eos.neutral(
        np.linspace(0.07, 0.5, 150)[:, None], mu_b=np.linspace(0.01, 0.8, 9), outside="nan"
    )
    is_fluid = state.energy_density > 0.15
    cs2 = state.cs2[is_fluid]
    shear = 4 / 3 / keys["shear_relax_time_factor"]
    assert np.max(cs2 + shear + (1 / 3 - cs2) ** 2 / keys["bulk_relax_time_factor"]) < 1
    assert np.max(cs2 + shear + (1 / 3 - cs2) ** 2 * 14.55) > 1  # with its default

    t_gev, baryons = state.temperature, state.baryon_density
    enthalpy = state.energy_density + state.pressure
    kappa_over_tau = baryons * (1 / (3 * np.tanh(state.mu_b / t_gev)) - baryons * t_gev / enthalpy)
    least_chi = 1 / np.linalg.inv(charge_matrix(state._asdict(), "chi")[is_fluid])[:, 0, 0]
    assert np.max((from_per_fm3(kappa_over_tau) / t_gev**3)[is_fluid] / least_chi) < 1


def test_vhlles_keys_miss_by_what_the_text_says(ours):
    source = Source(release=Release())
    text = vhlle.paragraphs(source, source.chosen("smash").model)
    keys = keys_in(text)
    mu_b = ours.mu_b / 0.938
    above = ours.temperature - keys["T0"] - keys["etaSShiftMuB"] * mu_b
    line = keys["etaSMin"] + np.where(above > 0, keys["ah"], keys["al"]) * above
    shear = line * (1 + keys["etaSScaleMuB"] * mu_b)
    assert worst(shear, ours.eta_t_over_enthalpy) == claimed(text, "They miss eta")

    t_gev = ours.temperature[:, 0]
    cs2 = EquationOfState(afterburner="smash").forward(t_gev).cs2
    bulk = keys["zetaS"] * (1 / 3 - cs2) / (np.exp((0.16 - t_gev) / 0.001) + 1)
    assert worst(bulk, ours.zeta_over_s[:, 0]) == claimed(text, "They miss zeta/s")


@pytest.mark.parametrize(
    "choice",
    [
        {},
        {"member": 7, "afterburner": "urqmd", "switch": 0.18},
        {"transport_variation": [0, 0, 0, 3]},
    ],
)
def test_ccakes_matrix_is_in_its_own_order_and_causal_down_to_the_switch(choice):
    source = Source(release=Release(), **choice)
    chosen = source.chosen("none")
    block = ccake.paragraphs(source, chosen).split("\n\n")[1]
    keys = yaml.safe_load(block)["hydro"]["viscous_parameters"]
    matrix = np.array(keys["diffusion"]["constant_kappa_over_T2"])
    (_, baryon_strange, _), (_, strange, strange_charge), _ = matrix
    assert [baryon_strange, strange_charge] == pytest.approx([-strange / 3, strange / 3], rel=0.1)
    assert np.linalg.eigvalsh(matrix).min() > 0

    states = chosen.model(chosen.model.domain.sample(40_000, seed=3))
    is_fluid = states.densities[:, 0] > from_per_fm3(choice.get("switch", 0.25))
    in_its_order = states.hessian[is_fluid][:, [1, 3, 2]][:, :, [1, 3, 2]]
    squared_speeds = np.linalg.eigvals(matrix @ np.linalg.inv(in_its_order)).real / 0.2
    assert 0.5 < squared_speeds.max() < 1


def test_a_setup_that_ends_too_cold_gives_no_keys_and_stops_no_export(monkeypatch):
    source = Source(release=Release())
    section = merged(
        source.release.section("quasiparticles"), {"reach": {"t_range_gev": [0.1, 0.3]}}
    )
    chosen = source.chosen("none")
    monkeypatch.setattr(source.release, "section", lambda _: section)
    assert "no transport keys" in ccake.paragraphs(source, chosen)
