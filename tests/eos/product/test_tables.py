import numpy as np
import pytest
from support.eos import TABLES, evaluate_table, settings_with

from qgptables.core.errors import QgpTablesError
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.cumulants import baryon_cumulants
from qgptables.eos.product import invariants
from qgptables.eos.product.checks.tables import derivative_error
from qgptables.pipeline.build import build
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

T_GEV = [0.03, 0.08, 0.12, 0.155, 0.16, 0.2, 0.5, 0.8]


@pytest.fixture(scope="module")
def eos(shipped):
    mu_gev = {"mu_b": [-0.6, 0, 0.05, 0.3], "mu_q": [-0.1, 0, 0.05], "mu_s": [-0.1, 0, 0.25]}
    return evaluate_table("eos", shipped, temperature=T_GEV, **mu_gev)


@pytest.fixture(scope="module")
def neutral(shipped):
    return evaluate_table(
        "eos_neutral", shipped, member=range(9), temperature=T_GEV, mu_b=[0, 0.2, 0.6]
    )


@pytest.fixture(scope="module")
def chi(shipped):
    return evaluate_table("susceptibilities", shipped, member=range(9), temperature=T_GEV)


def test_the_default_grids(chi):
    axes = {name: table.coordinates(settings_with()) for name, table in TABLES.items()}
    assert {name: tuple(map(len, each.values())) for name, each in axes.items()} == {
        "eos": (235, 49, 9, 21),
        "eos_neutral": (9, 235, 81),
        "eos_matched": (3, 9, 235, 81),
        "susceptibilities": (9, 235),
    }
    assert sum(name.startswith("chi_") for name in chi) == 24


def test_units_against_published_figures(eos):
    node = eos.sel(temperature=0.2, mu_b=0, mu_q=0, mu_s=0)
    # arXiv:1309.5258 at 200 MeV: p/T^4 = 1.58(5) and s/T^3 = 10.3(3). T^3 is 1.0412 fm^-3.
    assert node["pressure"] == pytest.approx(1.58 * 0.2 * 1.0412, rel=0.03)
    assert node["entropy_density"] == pytest.approx(10.3 * 1.0412, rel=0.03)
    assert node["baryon_density"] == node["charge_density"] == node["strangeness_density"] == 0


def test_signs_of_the_charges(eos, neutral):
    node = eos.sel(temperature=0.5, mu_b=0.3, mu_q=0, mu_s=0)
    # A third of the quarks are strange.
    assert node["strangeness_density"] / node["baryon_density"] == pytest.approx(-1, abs=0.03)
    neutral = neutral.sel(member=0, temperature=0.155, mu_b=0.2)
    assert -0.01 < neutral["mu_q"] < 0 < neutral["mu_s"] < 0.2 / 3


def test_the_three_tables_agree_at_zero_density(eos, neutral, chi):
    eos = eos.sel(mu_b=0, mu_q=0, mu_s=0)
    neutral = neutral.sel(mu_b=0)
    np.testing.assert_allclose(neutral["pressure"].sel(member=0), eos["pressure"], rtol=1e-13)
    np.testing.assert_allclose(chi["chi_101"].sel(member=0), eos["chi_bs"], rtol=1e-6)
    np.testing.assert_allclose(neutral["c_bs"], -3 * chi["chi_101"] / chi["chi_002"], rtol=1e-12)


def test_the_cumulants_start_at_the_susceptibilities(neutral, chi):
    neutral = neutral.sel(mu_b=0)
    np.testing.assert_allclose(neutral["chi_b2"], chi["chi_200"], rtol=1e-12)
    np.testing.assert_allclose(neutral["chi_b3"] / neutral["chi_b2"], 0, atol=1e-10)
    np.testing.assert_allclose(neutral["chi_b4"], chi["chi_400"], rtol=1e-6)


def test_the_higher_cumulants_are_flagged_where_no_data_test_them(shipped):
    axes = {"member": [0], "temperature": [0.08, 0.16], "mu_b": [0.03, 0.3]}
    table = evaluate_table("eos_neutral", shipped, **axes).squeeze()
    assert table["status"].values.tolist() == [[0, 0], [0, 0]]
    assert table["status_cumulants"].values.tolist() == [[0, 0], [0, 1]]


def test_a_matched_model_is_flagged_where_it_is_off_the_lattice(shipped):
    axes = {"member": [0], "temperature": [0.1, 0.17, 0.3], "mu_b": [0]}
    table = evaluate_table("eos_matched", shipped, afterburner=["smash"], **axes)
    assert table["status"].squeeze().values.tolist() == [0, 1, 0]


def test_the_coldest_cumulants_are_those_of_a_boltzmann_gas(shipped):
    cold = evaluate_table(
        "eos_neutral", shipped, member=[0], temperature=[0.005], mu_b=[0, 0.01, 0.4, 0.8]
    )
    assert cold["status"].values.ravel().tolist() == [0, 0, 0, 1]  # the last has only baryons
    # Fermi statistics adds about exp((mu_B - m_N)/T), which is 1e-12 at most.
    baryons_over_t3 = cold["baryon_density"] / to_per_fm3(0.005**3)
    np.testing.assert_allclose(
        cold["chi_b3"] / cold["chi_b2"], baryons_over_t3 / cold["chi_b2"], atol=1e-8
    )
    np.testing.assert_allclose(cold["chi_b4"], cold["chi_b2"], rtol=1e-6)


def test_the_cumulants_give_the_density_nearby(model):
    points = np.array([[0.11, 0.5, -0.01, 0.08], [0.16, 0.4, 0, 0.1], [0.3, 1.5, -0.03, 0.5]])
    step = 0.01  # in mu_B/T: the series' next term is 4e-10 chi_5, and its last one 2e-7 chi_4
    moved = points + step * points[:, :1] * [0, 1, 0, 0]
    chi = baryon_cumulants(model, model(points))
    series = chi.chi_b2 * step + chi.chi_b3 * step**2 / 2 + chi.chi_b4 * step**3 / 6
    gain = model(moved).baryons_over_t3 - model(points).baryons_over_t3
    np.testing.assert_allclose(gain, series, rtol=5e-7)


def test_each_matched_model_is_its_own_gas(shipped):
    axes = {"member": [0, 8], "temperature": [0.14, 0.15], "mu_b": [0, 0.8]}
    table = evaluate_table("eos_matched", shipped, afterburner=["smash", "urqmd"], **axes)
    assert invariants.NEUTRAL.measure(table) == 0
    assert (table["status"] != 2).all()
    # The ideal gases of iSS's two lists, which differ by 4%.
    energy = table["energy_density"].sel(temperature=0.15, mu_b=0)
    np.testing.assert_allclose(energy, [[0.2435396] * 2, [0.2349130] * 2], rtol=1e-6)


def test_the_matched_table_has_every_afterburner_and_member():
    settings = settings_with({"afterburners": {"mine": {"hadron_list": "PDG2025"}}})
    axes = TABLES["eos_matched"].coordinates(settings)
    assert axes["afterburner"].tolist() == ["mine", "smash", "smash33", "urqmd"]
    assert axes["member"].tolist() == list(range(9))


def test_a_recipe_without_afterburners_has_no_matched_table(tmp_path, workers):
    with pytest.raises(QgpTablesError, match="no table 'eos_matched' in this recipe"):
        build("v1", tmp_path, load_recipe("paper", PRODUCTS), workers, only=["eos_matched"])


def test_the_taylor_series_gives_the_table(eos, chi):
    eos = eos.sel(temperature=0.16, mu_q=0, mu_s=0)
    chi = chi.sel(member=0, temperature=0.16)
    x = 0.05 / 0.16  # small enough for the tenth order to be under the tolerance
    series = sum(
        chi[f"chi_{n}00"] * x**n / factorial
        for n, factorial in [(0, 1), (2, 2), (4, 24), (6, 720), (8, 40320)]
    )
    assert eos["pressure"].sel(mu_b=0.05) / eos["pressure"].sel(mu_b=0) == pytest.approx(
        float(series / chi["chi_000"]), rel=1e-8
    )


def test_the_invariants_notice_wrong_numbers(eos, neutral, chi, model):
    eos = eos.sel(temperature=[0.16])
    for invariant, table, wrong in [
        (invariants.EULER, eos, {"charge_density": eos["charge_density"] * 1.0001}),
        (invariants.STABLE, eos, {"chi_bs": eos["chi_bs"] * 10}),
        (invariants.SOUND, eos, {"cs2": eos["cs2"] + 0.4}),
        (invariants.NEUTRAL, neutral, {"charge_density": neutral["baryon_density"] / 2}),
        (invariants.FLUCTUATIONS, chi, {"chi_020": -chi["chi_020"]}),
    ]:
        assert invariant.measure(table) <= invariant.limit, invariant.name
        assert invariant.measure(table.assign(wrong)) > invariant.limit, invariant.name
    assert derivative_error(model, eos) < 1e-5
    assert derivative_error(model, eos.assign(chi_tq=eos["chi_tq"] * 1.001)) > 1e-5
