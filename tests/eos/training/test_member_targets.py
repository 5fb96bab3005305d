import numpy as np
import pytest
from support.eos import settings_with

from qgptables.eos.training.member_targets import Targets, member_targets
from qgptables.lattice.product.results import curves_from, fit_from, gas_from

EASING = settings_with().members.easing
MEMBERS = range(1, 9)


@pytest.fixture(scope="module")
def central(shipped):
    return Targets(curves_from(shipped), gas_from(shipped))


def drawn_for(member, shipped):
    suffix = "" if member % 2 else "_other"
    curves = fit_from(shipped, f"lattice_fit{suffix}").member(member, count=8, seed=0)
    return Targets(curves, gas_from(shipped, f"hadron_gas{suffix}"))


def over_gas(targets, quantity, t_gev):
    return targets.curves(quantity, t_gev) / targets.gas.susceptibility(quantity, t_gev)


def test_without_a_shift_nothing_changes(central):
    found = member_targets(central, central, EASING)
    np.testing.assert_array_equal(found.curves.coefficients, central.curves.coefficients)
    np.testing.assert_array_equal(found.gas.log_pressure, central.gas.log_pressure)


@pytest.mark.parametrize("quantity", ["pressure", "BB", "SS"])
def test_the_gas_is_as_near_its_curves_as_the_central_one(central, shipped, quantity):
    t_gev = np.linspace(0.12, 0.14, 9)
    as_drawn = EASING.model_copy(update={"length": 0.0})
    for member in MEMBERS:
        found = member_targets(drawn_for(member, shipped), central, as_drawn)
        np.testing.assert_allclose(
            over_gas(found, quantity, t_gev), over_gas(central, quantity, t_gev), rtol=1e-4
        )


def test_the_eased_pressure_meets_the_eased_gas_where_the_window_closes(central, shipped):
    t_gev = np.linspace(0.13, 0.14, 5)
    for member in MEMBERS:
        found = member_targets(drawn_for(member, shipped), central, EASING)
        np.testing.assert_allclose(over_gas(found, "pressure", t_gev), 1, atol=2e-3)


def test_easing_keeps_the_cold_gas_and_the_hot_curves(central, shipped):
    cold_gev = np.linspace(0.01, 0.07, 13)
    hot_gev = np.geomspace(0.18, 1.2, 30)
    for member in MEMBERS:
        drawn = drawn_for(member, shipped)
        found = member_targets(drawn, central, EASING)
        for quantity in ("pressure", "BB", "SS"):
            gases = [each.gas.susceptibility(quantity, cold_gev) for each in (found, drawn)]
            np.testing.assert_allclose(*gases, rtol=1e-3)
            curves = [each.curves(quantity, hot_gev) for each in (found, drawn)]
            np.testing.assert_allclose(*curves, rtol=1e-3)


def test_easing_leaves_cs2_one_dip(central, shipped):
    t_gev = np.arange(0.1, 0.3, 0.0005)
    for member in MEMBERS:
        curves = member_targets(drawn_for(member, shipped), central, EASING).curves
        assert np.diff(np.diff(curves("cs2", t_gev)) > 0).sum() == 1


def test_each_shipped_member_holds_its_own_gas(central, shipped, models):
    for member in MEMBERS:
        gas = member_targets(drawn_for(member, shipped), central, EASING).gas
        found = models[member].blend.gas
        np.testing.assert_allclose(found.log_pressure, gas.log_pressure, rtol=0, atol=1e-8)
