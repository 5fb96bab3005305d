import numpy as np
import pytest

from qgptables import open_table
from qgptables.eos.product import invariants
from qgptables.eos.product.checks import _derivative_error


@pytest.fixture(scope="module")
def tables(default_release):
    names = ("eos", "eos_neutral", "susceptibilities")
    return [open_table(name, release="v1", source=default_release.parent) for name in names]


def test_the_default_grids(tables):
    assert [table["status"].shape for table in tables] == [(155, 49, 9, 21), (9, 155, 61), (9, 155)]
    assert sum(name.startswith("chi_") for name in tables[2]) == 24


def test_units_against_published_figures(tables):
    node = tables[0].sel(temperature=0.2, mu_b=0, mu_q=0, mu_s=0)
    # arXiv:1309.5258 at 200 MeV: p/T^4 = 1.58(5) and s/T^3 = 10.3(3). (200 MeV)^3 is 1.0412 fm^-3.
    assert node["pressure"] == pytest.approx(1.58 * 0.2 * 1.0412, rel=0.03)
    assert node["entropy_density"] == pytest.approx(10.3 * 1.0412, rel=0.03)
    assert node["baryon_density"] == node["charge_density"] == node["strangeness_density"] == 0


def test_signs_of_the_charges(tables):
    node = tables[0].sel(temperature=0.5, mu_b=0.3, mu_q=0, mu_s=0)
    assert node["strangeness_density"] / node["baryon_density"] == pytest.approx(
        -1, abs=0.03
    )  # a third are s quarks
    neutral = tables[1].sel(member=0, temperature=0.155, mu_b=0.2)
    assert -0.01 < neutral["mu_q"] < 0 < neutral["mu_s"] < 0.2 / 3


def test_the_three_tables_agree_at_zero_density(tables):
    eos, neutral, chi = tables[0].sel(mu_b=0, mu_q=0, mu_s=0), tables[1].sel(mu_b=0), tables[2]
    np.testing.assert_allclose(neutral["pressure"].sel(member=0), eos["pressure"], rtol=1e-13)
    np.testing.assert_allclose(chi["chi_101"].sel(member=0), eos["chi_bs"], rtol=1e-6)
    np.testing.assert_allclose(neutral["c_bs"], -3 * chi["chi_101"] / chi["chi_002"], rtol=1e-12)


def test_the_taylor_series_gives_the_table(tables):
    eos, chi = (
        tables[0].sel(temperature=0.16, mu_q=0, mu_s=0),
        tables[2].sel(member=0, temperature=0.16),
    )
    x = 0.05 / 0.16  # small enough for the tenth order to be under the tolerance
    series = sum(
        chi[f"chi_{n}00"] * x**n / factorial
        for n, factorial in [(0, 1), (2, 2), (4, 24), (6, 720), (8, 40320)]
    )
    assert eos["pressure"].sel(mu_b=0.05) / eos["pressure"].sel(mu_b=0) == pytest.approx(
        float(series / chi["chi_000"]), rel=1e-8
    )


def test_the_invariants_notice_wrong_numbers(tables, model):
    eos, neutral = tables[0].sel(temperature=[0.16]).compute(), tables[1].sel(member=[0]).compute()
    assert (
        invariants.EULER.measure(eos.assign(charge_density=eos["charge_density"] * 1.0001)) > 1e-10
    )
    assert invariants.STABLE.measure(eos.assign(chi_bs=eos["chi_bs"] * 10)) > 0
    assert invariants.SOUND.measure(eos.assign(cs2=eos["cs2"] + 0.4)) > 0
    assert (
        invariants.NEUTRAL.measure(neutral.assign(charge_density=neutral["baryon_density"] / 2)) > 0
    )
    assert _derivative_error(model, eos.assign(chi_tq=eos["chi_tq"] * 1.001)) > 1e-5
