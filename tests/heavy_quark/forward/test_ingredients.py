"""Absorption, regeneration and the states, each by a route of its own."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.linalg import eig

from qgptables.core.units import HBARC_GEV_FM
from qgptables.heavy_quark.forward import absorption
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.new_systems import NUCLEI
from qgptables.heavy_quark.forward.collision.systems import Nucleus
from qgptables.heavy_quark.forward.quarkonium import schroedinger
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_MOCK, Potential
from qgptables.heavy_quark.forward.quarkonium.regeneration import (
    first_order_widths_gev,
    regenerated,
)
from qgptables.heavy_quark.forward.quarkonium.states import properties

GOLD = NUCLEI["Au"]


@pytest.fixture(scope="module")
def spec(settings):
    return settings.bottomonium.schroedinger


def survival_in_p_a(nucleus, sigma_mb):
    """Put the pair at each place in the nucleus, and count the nucleons behind it."""
    z_fm = np.linspace(-15, 15, 601)
    s_fm = np.arange(0.05, 15, 0.1)
    density = 1 / (
        1 + np.exp((np.hypot(s_fm[:, None], z_fm) - nucleus.radius_fm) / nucleus.skin_fm)
    )
    density *= nucleus.mass_number / (2 * np.pi * s_fm @ density.sum(axis=1) * 0.05 * 0.1)
    behind = (density.cumsum(axis=1) - density / 2) * 0.05 * (1 - 1 / nucleus.mass_number)
    return np.average(np.exp(-0.1 * sigma_mb * behind), weights=s_fm[:, None] * density)


def test_absorption_over_all_events_is_the_square_of_that_in_p_a(settings):
    b_fm, yields = glauber.centrality_bin(settings.systems["auau_200"], 0, 100)
    survivals = [absorption.survival(GOLD, b, sigma_mb=4) for b in b_fm[::4]]
    expected = survival_in_p_a(GOLD, 4) ** 2
    assert np.average(survivals, weights=yields[::4]) == pytest.approx(expected, rel=0.01)


@pytest.mark.parametrize(("symbol", "rms_fm"), [("O", 2.73), ("Ne", 3.04)])
def test_a_light_nucleus_has_its_measured_radius(symbol, rms_fm):
    s_fm = np.arange(0.005, 20, 0.01)
    thickness, _ = glauber.thicknesses(NUCLEI[symbol], 0, s_fm, 0)
    assert thickness.min() >= 0
    mean_square = 3 / 2 * np.average(s_fm**2, weights=s_fm * thickness)
    assert np.sqrt(mean_square) == pytest.approx(rms_fm, abs=0.01)


def test_the_polynomial_is_the_survival():
    (coefficients,) = absorption.log_coefficients(GOLD, (3.0,)).T
    for sigma_mb in (0, 2.7, 8.4):
        found = np.exp(coefficients @ sigma_mb ** np.array(absorption.POWERS))
        assert found == pytest.approx(absorption.survival(GOLD, 3, sigma_mb), rel=2e-3)


def test_the_priors_cross_sections_give_the_p_a_data():
    tungsten = Nucleus(mass_number=184, radius_fm=6.5, skin_fm=0.535)
    assert survival_in_p_a(tungsten, 2.4) == pytest.approx((184 / 2) ** (0.962 - 1), abs=0.02)
    assert np.sqrt(1.28) * survival_in_p_a(GOLD, 4.8) == pytest.approx(0.79, abs=0.03)


@pytest.mark.parametrize("binding_share", [0.0, 1.0])
def test_regeneration_solves_its_rate_equation(settings, spec, binding_share):
    model = settings.bottomonium.regeneration.model_copy(update={"binding_share": binding_share})
    potential = PAPER_MOCK._replace(a0=1.2)

    def temperature(time_fm):
        return 0.4 * np.cbrt(0.6 / time_fm)

    histories = schroedinger.Histories(temperature(0.6 + 0.1 * np.arange(90))[None], 0.1, 0.6)
    (found,) = regenerated(model, spec, potential, histories)

    binding_gev = binding_share * (10.56 - np.array([9.4729, 9.7915, 9.9199, 10.1332, 10.2458]))

    def change(time_fm, numbers):
        t_gev = temperature(time_fm)
        boltzmann = np.exp(binding_gev / t_gev - binding_gev[2] / 0.17)
        equilibrium = np.array([1, 3, 1, 3, 1]) * boltzmann * (0.17 * 5 / (t_gev * time_fm)) ** 1.5
        rates = first_order_widths_gev(spec, potential, np.array([t_gev]))[0] / HBARC_GEV_FM
        return rates * (model.unit * equilibrium - numbers)

    end_fm = 0.6 * (0.4 / potential.t_switch) ** 3
    expected = solve_ivp(change, (0.6, end_fm), np.zeros(5), rtol=1e-6, atol=1e-10).y[:, -1]
    np.testing.assert_allclose(found, expected, rtol=0.01)


def test_nothing_regenerates_without_a_medium(settings, spec):
    cold = schroedinger.Histories(np.full((2, 50), 0.15), 0.1, 0.6)
    assert not regenerated(settings.bottomonium.regeneration, spec, PAPER_MOCK, cold).any()


def test_vacuum_binding_energies_count_from_two_b_mesons(spec):
    found = properties(spec, PAPER_MOCK, np.array([0.1]))
    masses_gev = np.array([9.4729, 9.7915, 9.9199, 10.1332, 10.2458])
    np.testing.assert_allclose(found.binding_gev[0], 10.56 - masses_gev, rtol=1e-3)
    np.testing.assert_allclose(found.width_gev, 0, atol=1e-12)


def test_weak_widths_are_those_of_first_order_perturbation_theory(spec):
    weak = Potential(a0=2, a1=0.01, a2=0.01, a3=2, a4=1e-4, t_switch=0.17)
    t_gev = np.array([0.2, 0.4])
    expected = first_order_widths_gev(spec, weak, t_gev)
    np.testing.assert_allclose(properties(spec, weak, t_gev).width_gev, expected, rtol=1e-3)


def test_a_complex_oscillator_has_its_exact_levels(spec):
    class Oscillator(Potential):
        def hot(self, t_gev, r_fm):
            return 2 * r_fm**2 + 0 * t_gev, -3 * t_gev * r_fm**2

    found = properties(spec, Oscillator(*PAPER_MOCK), np.array([0.3]))
    frequency_gev = HBARC_GEV_FM * np.sqrt(2 * (2 - 0.9j) / (spec.quark_mass_gev / 2))
    levels_gev = frequency_gev * (1.5 + np.arange(5))
    np.testing.assert_allclose(found.width_gev[0], -2 * levels_gev.imag, rtol=0.01)
    ground_fm = HBARC_GEV_FM * np.sqrt(3 / (spec.quark_mass_gev * frequency_gev.real))
    assert found.radius_fm[0, 0] == pytest.approx(ground_fm, rel=0.01)


@pytest.mark.parametrize("a4", [0.3, 1.4])
def test_the_states_are_the_least_damped_ones_of_the_whole_grid(spec, a4):
    potential = Potential(a0=1.3, a1=0.1, a2=0.5, a3=2.5, a4=a4, t_switch=0.16)
    real, imaginary = potential(0.3, spec.radii_fm)
    neighbours = np.eye(spec.nodes, k=1) + np.eye(spec.nodes, k=-1)
    diagonal = spec.kinetic_diagonal_gev(0) + real + 1j * imaginary
    values, _ = eig(np.diag(diagonal) - spec.hopping_gev * neighbours)
    is_slow = values.real < 2 * spec.hopping_gev  # the upper half of the band is the grid's own
    expected = np.sort(-2 * values[is_slow].imag)[:3]
    found = properties(spec, potential, np.array([0.3])).width_gev[0, ::2]
    np.testing.assert_allclose(found, expected, rtol=0.01)
