"""A gas's coefficients with three charges, against kinetic theory by plain quadrature."""

import numpy as np
import pytest
from scipy.integrate import quad
from support.plain_quasiparticles import coefficients_of

from qgptables.quasiparticles.physics.causality import charge_matrix
from qgptables.quasiparticles.physics.moments import DENSITY, closed_moments

NARROW = 1e-4
CHARGES = np.array([[0, 0, 0], [1 / 3, 2 / 3, 0], [1 / 3, -1 / 3, 0], [1 / 3, -1 / 3, -1]])
# The place of its kind, its states, and its quark number.
PARTICLES = [(0, 16, 0)] + [(kind, 6, sign) for kind in (1, 2, 3) for sign in (1, -1)]
MASSES = np.array([3.5, 2.3, 2.2, 2.5])
WIDTHS = np.array([0.7, 0.3, 0.3, 0.4])
MU = np.array([0, 1.4, 0.3, -0.9])


def on_shell(integrand):
    """Sum d Int d^3p/(2 pi)^3 of integrand(kind, quark number, p, E, f, F)."""

    def at(p, kind, number):
        energy = np.hypot(p, MASSES[kind])
        sign = -1 if number else 1
        f = 1 / (np.exp(energy - number * MU[kind]) - sign)
        return p**2 * integrand(kind, number, p, energy, f, f * (1 + sign * f))

    parts = [d * quad(at, 0, 60, args=(kind, number))[0] for kind, d, number in PARTICLES]
    return sum(parts) / (2 * np.pi**2)


def test_narrow_widths_give_the_diffusion_and_shear_of_kinetic_theory():
    densities = np.array(
        [on_shell(lambda k, n, *x, a=a: n * CHARGES[k, a] * x[2]) for a in range(3)]
    )
    enthalpy = on_shell(lambda _k, _n, p, energy, f, _: (energy + p**2 / (3 * energy)) * f)

    def element(a, b):
        def integrand(kind, number, p, energy, _f, slope):
            carried = number * CHARGES[kind] - energy * densities / enthalpy
            return slope * (p / energy) ** 2 * carried[a] * carried[b] / (6 * WIDTHS[kind])

        return on_shell(integrand)

    expected = [[element(a, b) for b in range(3)] for a in range(3)]
    found = coefficients_of(MASSES, NARROW * WIDTHS, MU)
    np.testing.assert_allclose(NARROW * charge_matrix(found), expected, rtol=2e-3)

    # Only the quarks' Kubo formula has this limit for a finite mass, so the gluons are frozen out.
    widths = np.r_[1e6, WIDTHS[1:]]
    eta = on_shell(lambda k, _n, p, energy, _f, slope: slope * p**4 / (30 * energy**2 * widths[k]))
    heavy_gluons = np.r_[60, MASSES[1:]]
    assert NARROW * coefficients_of(heavy_gluons, NARROW * WIDTHS, MU)["eta"] == pytest.approx(
        eta, rel=1e-3
    )


def test_the_bulk_viscosity_is_that_of_its_source():
    t_rate, mass_rates, mu_rates = 0.22, np.array([-0.3, -0.2, -0.1, -0.25]), 0.1 * MU

    def integrand(kind, number, p, energy, _f, slope):
        """Follow (E - mu)/T through a small expansion, in which p falls as the size grows."""

        def exponent(growth):
            t = 1 - growth * t_rate
            mass = MASSES[kind] * (1 - growth * mass_rates[kind]) * t
            own_mu = number * (MU[kind] - growth * mu_rates[kind])
            return np.hypot(p * (1 - growth / 3), mass) / t - own_mu

        source = (exponent(1e-5) - exponent(-1e-5)) / 2e-5
        return slope * source**2 / (2 * WIDTHS[kind])

    found = coefficients_of(MASSES, WIDTHS, MU, (t_rate, mass_rates, mu_rates))
    assert found["zeta"] == pytest.approx(on_shell(integrand), rel=1e-6)


def test_a_conformal_gas_has_no_bulk_viscosity_at_any_density():
    assert coefficients_of(MASSES, WIDTHS, MU, (1 / 3, 0, 0))["zeta"] == 0


def test_one_narrow_width_is_every_relaxation_time():
    masses = np.r_[1e-3, MASSES[1:]]
    found = coefficients_of(masses, np.full(4, 1e-5), MU)
    times = [found[f"tau_{name}"] for name in ("shear", "bulk", "diffusion")]
    assert times == pytest.approx([1 / 2e-5] * 3, rel=1e-3)


@pytest.mark.parametrize(
    ("point_gev", "masses_gev", "widths_gev", "expected"),
    [
        (
            (0.19798, 0.4),
            [0.65904, 0.43936, 0.43936, 0.46936],
            [0.12368, 0.05497, 0.05497, 0.05497],
            [0.05682, 0.00228, -0.05226, 0.15808, 0.07249, 0.19725],
        ),
        (
            (0.20047, 0.6),
            [0.60769, 0.40513, 0.40513, 0.43513],
            [0.11341, 0.05040, 0.05040, 0.05040],
            [0.06551, 0.00272, -0.06007, 0.24375, 0.11305, 0.28616],
        ),
    ],
)
def test_the_narrow_limit_of_two_points_of_the_dqpm(point_gev, masses_gev, widths_gev, expected):
    """The masses and widths are those that the authors of arXiv:2311.15984 tabulate."""
    t_gev, mu_b_gev = point_gev
    masses, widths = np.array([masses_gev, widths_gev]) / t_gev
    found = coefficients_of(masses, NARROW * widths, CHARGES[:, 0] * mu_b_gev / t_gev)
    matrix = NARROW * charge_matrix(found)
    np.testing.assert_allclose(matrix[np.triu_indices(3)], expected, rtol=3e-3)


def test_the_densitys_slope_is_the_susceptibility():
    (moments,) = closed_moments(np.array(3.0), np.array(0.5), np.zeros(1), boson=False)
    assert 2 * moments[DENSITY] == pytest.approx(0.05898869, rel=1e-6)
