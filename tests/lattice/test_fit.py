from functools import partial

import numpy as np
import pytest
from support.stages import compute

from qgptables.lattice import flavour
from qgptables.lattice.data import catalogue, readers
from qgptables.lattice.data.hotqcd import hotqcd_pressure_over_t4
from qgptables.lattice.data.selection import training_set
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.product.results import (
    PRESSURE_CURVE,
    fit_from,
    gas_from,
    pressure_curve_from,
)
from qgptables.pipeline.fingerprint import agree, fingerprint

T_GEV = np.geomspace(0.11, 0.8, 40)
BOUNDS = (-0.3, 0.8)


@pytest.fixture(scope="module")
def fit(shipped):
    return fit_from(shipped)


@pytest.mark.parametrize(
    ("charges", "limit"),
    [
        ("pressure", 95 * np.pi**2 / 180),
        ("BB", 1 / 3),
        ("QQ", 2 / 3),
        ("BQ", 0),
        ("BS", -1 / 3),
        ("BBBB", 2 / (9 * np.pi**2)),
        ("QQQQ", 4 / (3 * np.pi**2)),
    ],
)
def test_free_gas_limits(charges, limit):
    assert flavour.weights(charges) @ flavour.STEFAN_BOLTZMANN == pytest.approx(limit, abs=1e-14)


def test_isospin_relations_hold_for_any_curves(fit):
    curves = fit.central.shifted(
        np.random.default_rng(0).normal(size=fit.central.coefficients.shape)
    )
    # mu_Q = 2, mu_B = -1 and mu_S = -1 is a pure isospin rotation, in which p is even.
    for rest in ("B", "S", "BBB", "BBS", "BSS", "SSS"):
        odd = 2 * curves("Q" + rest, T_GEV) - curves("B" + rest, T_GEV) - curves("S" + rest, T_GEV)
        np.testing.assert_allclose(odd, 0, atol=1e-13)


def test_thermodynamics_follows_from_the_pressure(fit):
    def slope(quantity, power):
        up, down = (fit.central(quantity, T_GEV * f) * f**power for f in (1 + 1e-6, 1 - 1e-6))
        return (up - down) / 2e-6

    np.testing.assert_allclose(fit.central("entropy", T_GEV), slope("pressure", 4), rtol=1e-7)
    np.testing.assert_allclose(
        fit.central("cs2", T_GEV), slope("pressure", 4) / slope("energy", 4), rtol=1e-7
    )


def test_every_member_joins_the_gas_and_ends_at_the_free_gas(fit, shipped):
    cold, hot = np.linspace(0.07, 0.105, 8), np.linspace(0.51, 1.5, 30)
    for member in (fit.member(i, count=8, seed=0) for i in range(9)):
        for charges in ("pressure", "SS"):
            np.testing.assert_allclose(
                member(charges, cold), gas_from(shipped).susceptibility(charges, cold), rtol=3e-3
            )
        for charges in ("pressure", "BB", "QQ", "SS"):
            gap = flavour.weights(charges) @ flavour.STEFAN_BOLTZMANN - member(charges, hot)
            assert np.all(gap > 0)
            assert np.all(np.diff(gap) < 0)


def test_members_average_to_the_centre(fit):
    values = [fit.member(i, count=5, seed=3)("BB", T_GEV) for i in range(6)]
    np.testing.assert_allclose(np.mean(values[1:], axis=0), values[0], rtol=1e-12)
    many = np.array([fit.member(i, count=64, seed=3)("BB", T_GEV) for i in range(1, 65)])
    np.testing.assert_allclose(
        many.std(axis=0), fit.error("BB", T_GEV), rtol=0.15
    )  # groups correlate by 64^-1/2


def test_the_pressure_is_close_to_that_of_another_collaboration(fit):
    t_gev = np.linspace(0.13, 0.4, 28)
    np.testing.assert_allclose(
        fit.central("pressure", t_gev), hotqcd_pressure_over_t4(t_gev), rtol=0.06
    )


def test_t_prime_is_exact_for_a_free_gas(fit):
    basis = fit.central.basis
    free = Curves(basis, np.outer(flavour.STEFAN_BOLTZMANN, np.ones(basis.size)))
    mu_over_t = np.array([3.0, -1.0, 0.5])
    quarks = flavour.QUARK_MU @ mu_over_t
    exact = 19 * np.pi**2 / 36 + np.sum(quarks**2 / 2 + quarks**4 / (4 * np.pi**2))
    np.testing.assert_allclose(
        t_prime.pressure_over_t4(free, T_GEV, mu_over_t, shift_bounds=BOUNDS), exact, rtol=1e-12
    )


def test_the_next_order_of_t_prime_is_of_sixth_order_in_mu(fit):
    def change(x):
        at = partial(t_prime.radial_slope, fit.central, np.array([0.16]), np.array([x, 0, 0]))
        return at(shift_bounds=BOUNDS, next_order=0.03) - at(shift_bounds=BOUNDS)

    assert change(0.2) / change(0.1) == pytest.approx(2**6, rel=0.01)


def test_the_members_pressures_have_more_than_two_shapes(fit):
    members = [fit.member(i, count=8, seed=0)("pressure", T_GEV) for i in range(9)]
    sizes = np.linalg.svd(np.array(members[1:]) - members[0], compute_uv=False)
    assert sizes[3] > 0.02 * sizes[0]


def test_t_prime_starts_as_the_taylor_series(fit):
    x, t_gev = 0.05, T_GEV[T_GEV < 0.3]
    slope = t_prime.radial_slope(fit.central, t_gev, np.array([x, 0, 0]), shift_bounds=BOUNDS)
    np.testing.assert_allclose(
        (slope - fit.central("BB", t_gev) * x**2) * 6 / x**4, fit.central("BBBB", t_gev), rtol=2e-3
    )


def test_the_shipped_results_are_what_the_code_makes_of_the_data(shipped, files, recipe):
    for stage in recipe.stages_named(["lattice"]):
        again = compute(stage, shipped, files)
        assert agree(fingerprint(again), fingerprint(shipped[stage.name]))


def test_the_pressure_curve_needs_only_its_own_part_of_the_fit(fit, shipped):
    curve = pressure_curve_from({"lattice_fit": PRESSURE_CURVE.part_of(shipped["lattice_fit"])})
    for quantity in ("pressure", "energy", "heat_capacity"):
        np.testing.assert_allclose(curve(quantity, T_GEV), fit.central(quantity, T_GEV), rtol=1e-12)


def test_nothing_held_out_is_trained_on(files, recipe):
    for measurement in training_set(files, recipe.settings.lattice.fit.data):
        assert measurement.mu_b_over_t == 0
        assert "HotQCD" not in measurement.source
        assert measurement.quantity not in ("B" * 6, "B" * 8)


def test_readers_survive_the_quirks_of_the_files(files):
    off_diagonal = readers.read_zero_density(
        catalogue.WB_OFF_DIAGONAL, files[catalogue.WB_OFF_DIAGONAL]
    )["BS"]
    assert (off_diagonal.value[0], off_diagonal.error[0]) == (
        -0.0132,
        0.0014,
    )  # a Unicode minus, and (14)
    neutral = readers.read_finite_density(catalogue.WB_NEUTRAL, files[catalogue.WB_NEUTRAL])
    assert neutral[0.0]["SS"].between(0.135).value[0] == 0.1346  # its row has empty cells
    chi = readers.read_parametrisation(files[catalogue.PARAMETRISATION], np.array([0.2]))
    assert (chi["BBBB"], chi["BQSS"]) == (
        pytest.approx(0.0398, abs=1e-4),
        pytest.approx(-0.0668, abs=1e-4),
    )
