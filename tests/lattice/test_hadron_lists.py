"""The gases of real hadron lists, against others' numbers."""

import numpy as np
import pytest
from scipy.special import kve
from support.plain_eos import exact_gas_pressure

from qgptables.core.units import to_per_fm3
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hadron_files import read_hadrons
from qgptables.lattice.data.hadron_lists import HADRON_LISTS, read_built_in
from qgptables.lattice.hadrons.gas import GasTable, HadronGas
from qgptables.lattice.product.own_hadrons import HadronStates
from qgptables.store.recipe_file import default_section

TABLE = GasTable(**default_section("lattice")["gas_table"])
ISS_HOTTEST_GEV = 0.19  # past which its table for UrQMD repeats the last row


def thermodynamics(hadrons, t_gev, mu_b_gev):
    """p, e, n_B and s, in GeV and fm."""
    points = np.zeros((len(t_gev), 4))
    points[:, 0] = t_gev
    points[:, 1] = mu_b_gev
    pressure, gradient, _ = HadronGas.from_hadrons(hadrons, TABLE).derivatives(points)
    p = pressure * points[:, 0] ** 4
    s, n_b = gradient[:, :2].T * points[:, 0] ** 3
    e = points[:, 0] * s + points[:, 1] * n_b - p
    return to_per_fm3(np.array([p, e, n_b, s]))


@pytest.mark.parametrize(
    ("references", "states", "expected"),
    [
        (HADRON_LISTS["SMASH"], 400, [0.0413071, 0.2435396, 0.0335422, 0.2255511, 0.0687204]),
        (HADRON_LISTS["UrQMD"], 321, [0.0405183, 0.2349130, 0.0331755, 0.2213850, 0.0685036]),
        ([catalogue.SMASH_3_3], 400, [0.0414285, 0.2450417, 0.0337452, 0.2282192, 0.0701309]),
    ],
)
def test_gases_equal_a_separate_calculation(files, references, states, expected):
    hadrons, _ = read_hadrons(*(files[each] for each in references))
    assert len(hadrons.mass_gev) == states
    p, e, n_b, _ = thermodynamics(hadrons, [0.15, 0.14], [0, 0.3])
    np.testing.assert_allclose([p[0], e[0], p[1], e[1], n_b[1]], expected, rtol=2e-6)


@pytest.mark.parametrize(
    ("name", "table"), [("SMASH", catalogue.ISS_SMASH_GAS), ("UrQMD", catalogue.ISS_URQMD_GAS)]
)
def test_gases_equal_the_tables_of_iss(files, name, table):
    rows = np.loadtxt(files[table])
    e, p, s, t_gev, _ = rows[rows[:, 3] < ISS_HOTTEST_GEV].T
    ours = thermodynamics(read_built_in(name, files), t_gev, 0)
    np.testing.assert_allclose(ours[[0, 1, 3]], [p, e, s], rtol=1e-4)


def test_the_dense_gas_equals_the_table_of_iss(files):
    e, n_b, p, t_gev, mu_b_gev = np.loadtxt(files[catalogue.ISS_SMASH_DENSE_GAS]).T
    ours = thermodynamics(read_built_in("SMASH", files), t_gev, mu_b_gev)
    np.testing.assert_allclose(ours[:2], [p, e], rtol=1e-4)
    # The table's n_B is that of four terms of the Fermi series, too few close to the nucleon mass.
    converged = mu_b_gev < 0.73
    np.testing.assert_allclose(ours[2, converged], n_b[converged], rtol=1e-4, atol=1e-6)
    np.testing.assert_allclose(ours[2, ~converged], n_b[~converged], rtol=4e-4)


def test_the_densest_gas_equals_the_integral_over_each_state(files):
    hadrons = read_built_in("SMASH", files)
    t_gev, mu_b_gev, step_gev = 0.125, 0.8, 1e-5
    below, above = (
        exact_gas_pressure(hadrons, np.array([t_gev, mu_b_gev + shift, 0, 0])) * t_gev**4
        for shift in (-step_gev, step_gev)
    )
    _, _, n_b, _ = thermodynamics(hadrons, [t_gev], mu_b_gev)
    assert n_b == pytest.approx(to_per_fm3((above - below) / (2 * step_gev)), rel=1e-8)


def test_thermal_fist_has_the_smash_list_of_iss_but_for_the_sigma(files):
    theirs = HadronStates.of(read_hadrons(files[catalogue.THERMAL_FIST_SMASH])[0])
    ours = HadronStates.of(read_built_in("SMASH", files))
    assert set(theirs.states) ^ set(ours.states) == {"0.8 1 0 0 0"}


@pytest.mark.parametrize("name", HADRON_LISTS)
def test_a_cold_dense_gas_equals_the_sum_over_its_states(files, name):
    hadrons = read_built_in(name, files)
    gas = HadronGas.from_hadrons(hadrons, TABLE)
    k = np.arange(1, 21)[:, None]
    sign = np.where(hadrons.charges[:, 0] == 0, 1, (-1) ** (k + 1))
    for t_gev in (0.005, 0.0071, 0.013, 0.03):
        for mu_b_gev in (-0.8, 0.01, 0.4, 0.8):
            x = hadrons.mass_gev / t_gev
            baryon = k * hadrons.charges[:, 0]
            weight = sign * hadrons.degeneracy * np.exp(baryon * mu_b_gev / t_gev - k * x)
            terms = weight * (x / k) ** 2 * kve(2, k * x) / (2 * np.pi**2)
            p, gradient, hessian = gas.derivatives(np.array([[t_gev, mu_b_gev, 0, 0]]))
            exact = [np.sum(terms * baryon**order) for order in range(3)]
            np.testing.assert_allclose([p[0], gradient[0, 1], hessian[0, 1, 1]], exact, rtol=1e-10)
            assert np.isfinite(hessian).all()
