"""Finite density, against kinetic theory, thermodynamics and the equation of state."""

import numpy as np
import pytest
from scipy.integrate import quad

from qgptables import EquationOfState, OutOfRangeError
from qgptables.core.units import from_per_fm3
from qgptables.quasiparticles.physics.gas import Cooling, Gas
from qgptables.quasiparticles.physics.integrals import Spectrum
from qgptables.quasiparticles.product import calibrated

NARROW = 1e-4
FLAVOURS = [(1, [1 / 3, 2 / 3, 0]), (1, [1 / 3, -1 / 3, 0]), (2, [1 / 3, -1 / 3, -1])]
# The place of its species, its states, its quark number, and its B, Q and S.
PARTICLES = [(0, 16, 0, np.zeros(3))] + [
    (place, 6, sign, sign * np.array(charges)) for place, charges in FLAVOURS for sign in (1, -1)
]


@pytest.fixture(scope="module")
def plasma(results):
    return calibrated.plasma_from(results)


def on_shell(masses, mu, integrand):
    """Sum d Int d^3p/(2 pi)^3 of integrand(place, quark number, charges, p, E, f, F)."""

    def at(p, place, number, charges):
        energy = np.hypot(p, masses[place])
        sign = -1 if number else 1
        f = 1 / (np.exp(energy - number * mu) - sign)
        return p**2 * integrand(place, number, charges, p, energy, f, f * (1 + sign * f))

    parts = [d * quad(at, 0, 60, args=(place, *rest))[0] for place, d, *rest in PARTICLES]
    return sum(parts) / (2 * np.pi**2)


def kinetic_diffusion(masses, widths, mu):
    densities = [on_shell(masses, mu, lambda *x, a=a: x[2][a] * x[5]) for a in range(3)]
    enthalpy = on_shell(masses, mu, lambda *x: (x[4] + x[3] ** 2 / (3 * x[4])) * x[5])

    def element(a, b):
        def integrand(place, _number, charges, p, energy, _f, slope):
            carried = charges - energy * np.array(densities) / enthalpy
            return slope * (p / energy) ** 2 * carried[a] * carried[b] / (6 * widths[place])

        return on_shell(masses, mu, integrand)

    return np.array([[element(a, b) for b in range(3)] for a in range(3)])


def test_narrow_widths_give_the_diffusion_of_kinetic_theory():
    masses = np.array([3.5, 2.3, 2.5])
    widths = np.array([0.7, 0.3, 0.4])
    gas = Gas.of(masses[None], NARROW * widths[None], np.array([1.0]))
    expected = kinetic_diffusion(masses, widths, mu=1.0)
    np.testing.assert_allclose(NARROW * gas.diffusion()[0], expected, rtol=2e-3)


@pytest.mark.parametrize(
    ("point_gev", "masses_gev", "widths_gev", "expected"),
    [
        (
            (0.19798, 0.4),
            [0.65904, 0.43936, 0.46936],
            [0.12368, 0.05497, 0.05497],
            [0.05682, 0.00228, -0.05226, 0.15808, 0.07249, 0.19725],
        ),
        (
            (0.20047, 0.6),
            [0.60769, 0.40513, 0.43513],
            [0.11341, 0.05040, 0.05040],
            [0.06551, 0.00272, -0.06007, 0.24375, 0.11305, 0.28616],
        ),
    ],
)
def test_the_narrow_limit_of_two_points_of_the_dqpm(point_gev, masses_gev, widths_gev, expected):
    """The masses and widths are those that the authors of arXiv:2311.15984 tabulate."""
    t_gev, mu_b_gev = point_gev
    masses, widths = np.array([[masses_gev], [widths_gev]]) / t_gev
    (matrix,) = Gas.of(masses, NARROW * widths, np.array([mu_b_gev / 3 / t_gev])).diffusion()
    np.testing.assert_allclose(NARROW * matrix[np.triu_indices(3)], expected, rtol=3e-3)


def test_the_densitys_slope_is_the_susceptibility():
    spectrum = Spectrum.of(np.array(3.0), np.array(0.5))
    quarks, antiquarks = (spectrum.density(mu=mu) for mu in (1e-5, -1e-5))
    assert (quarks - antiquarks) / 1e-5 == pytest.approx(0.05898869, rel=1e-6)


def test_a_conformal_gas_has_no_bulk_viscosity_at_any_density():
    masses = np.array([[3.0, 2.0, 2.0]])
    mu = np.array([0.8])
    cooling = Cooling(temperature=np.array([1 / 3]), mu=mu / 3, squared_masses=2 * masses**2 / 3)
    assert Gas.of(masses, masses / 9, mu).bulk_viscosity(cooling) == pytest.approx(0, abs=1e-25)


def test_the_cooling_conserves_entropy_and_baryons(plasma):
    """It follows the isentrope of the equation of state, whose T falls as dp/de at fixed n_B."""
    t_gev, mu_b_gev = np.array([0.3]), np.array([0.3])
    cooling = plasma._cooling(t_gev, mu_b_gev, plasma.gas(t_gev, mu_b_gev))
    eos = EquationOfState()
    state = eos.forward(t_gev, mu_b=mu_b_gev)
    step = 1e-4
    expanded = eos.inverse(
        state.energy_density - step * (state.energy_density + state.pressure),
        baryon_density=(1 - step) * state.baryon_density,
        charge_density=(1 - step) * state.charge_density,
        strangeness_density=(1 - step) * state.strangeness_density,
    )
    assert cooling.temperature == pytest.approx((1 - expanded.temperature / t_gev) / step, rel=0.02)


def test_maxwells_relation_holds_at_small_mu(plasma):
    t_gev = np.array([0.165, 0.2, 0.3, 0.45])
    mu_b_gev = np.full(4, 0.004)
    step = 1e-4

    def densities(t_gev, mu_b_gev):
        gas = plasma.gas(t_gev, mu_b_gev)
        return np.array([gas.entropy, gas.baryons]) * t_gev**3

    by_mu, _ = densities(t_gev, mu_b_gev + step) - densities(t_gev, mu_b_gev - step)
    _, by_t = densities(t_gev + step, mu_b_gev) - densities(t_gev - step, mu_b_gev)
    np.testing.assert_allclose(by_mu, by_t, rtol=2e-3)


def test_the_densities_follow_the_equation_of_state_unfitted(plasma):
    t_gev, ratio = np.meshgrid(np.linspace(1.1 * 0.158, 0.5, 30), np.linspace(0.1, 2.5, 9))
    t_gev, mu_b_gev = t_gev.ravel(), np.minimum(ratio * t_gev, 0.6).ravel()
    ours = plasma(t_gev, mu_b_gev)
    state = EquationOfState().forward(t_gev, mu_b=mu_b_gev)
    baryons, entropy = (
        ours[f"{name}_over_t3"] * t_gev**3 for name in ("baryon_density", "entropy")
    )
    np.testing.assert_allclose(baryons, from_per_fm3(state.baryon_density), rtol=0.1)
    np.testing.assert_allclose(entropy, from_per_fm3(state.entropy_density), rtol=0.04)


@pytest.mark.parametrize("member", range(9))
def test_diffusion_is_symmetric_and_positive_at_random_points(results, member):
    plasma = calibrated.plasma_from(results, member)
    rng = np.random.default_rng(member)
    mu_b_gev = rng.uniform(0, 0.6, 50)
    matrices = plasma.gas(
        rng.uniform(plasma.lines.crossover_gev(mu_b_gev), 0.5), mu_b_gev
    ).diffusion()
    np.testing.assert_allclose(matrices, matrices.swapaxes(1, 2), atol=1e-14)
    assert np.linalg.eigvalsh(matrices).min() > 0


def test_at_zero_density_two_numbers_give_the_whole_matrix(plasma):
    values = {name: x.item() for name, x in plasma(np.array([0.2]), np.zeros(1)).items()}
    strange = values["kappa_ss"]
    light = (9 * values["sigma_over_t"] / (4 * np.pi / 137.036) - strange) / 5
    expected = [(2 * light + strange) / 9, (light - strange) / 9, -strange / 3, strange / 3]
    assert [values[f"kappa_{pair}"] for pair in ("bb", "bq", "bs", "qs")] == pytest.approx(expected)


def test_below_the_crossover_there_is_no_value(plasma):
    assert plasma.lines.crossover_gev(np.array([0, 0.6])) == pytest.approx([0.158, 0.13], abs=0.004)
    with pytest.raises(OutOfRangeError, match=r"below Tc\(mu_B\)"):
        plasma(np.array([0.15]), np.array([0.2]))
