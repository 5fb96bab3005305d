import math

import numpy as np
import pytest
import torch
from scipy.integrate import quad
from support.plain_quasiparticles import fast_integrals, slope, slow_integrals

from qgptables.quasiparticles.physics import plasma
from qgptables.quasiparticles.physics.integrals import Spectrum
from qgptables.quasiparticles.training import stand_ins


def tensor(*values):
    return torch.tensor(values, dtype=torch.float64)


def fast(mass, width):
    return torch.cat(fast_integrals(Spectrum.of(tensor(mass), tensor(width)))).numpy()


@pytest.mark.parametrize(
    ("mass", "width", "expected"),
    [
        (1, 0.1, [0.3794571, 0.3455629, 0.1440785, 0.3264843, 0.3929172, 0.1026719, 0.1197430]),
        (
            3,
            0.5,
            [0.1788820, 0.1742584, 0.05898869, 0.02849540, 0.05332048, 0.005716505, 0.009369084],
        ),
        (
            6,
            2,
            [
                0.06927687,
                0.06638634,
                0.02128312,
                0.01290294,
                0.03801639,
                0.0005764196,
                0.0004919271,
            ],
        ),
    ],
)
def test_independently_computed_values(mass, width, expected):
    np.testing.assert_allclose(fast(mass, width), expected, rtol=5e-7)  # they have seven digits


CORNERS = [(m, g) for m in stand_ins.MASS_RANGE for g in stand_ins.WIDTH_RANGE]
INSIDE = np.exp(
    np.random.default_rng(0).uniform(np.log([0.2, 0.02]), np.log([10, 6.2]), (8, 2))
).tolist()


@pytest.mark.filterwarnings(
    "ignore::scipy.integrate.IntegrationWarning"
)  # in tails that cancel to rounding
@pytest.mark.parametrize(("mass", "width"), CORNERS + INSIDE)
def test_the_closed_form_equals_two_dimensional_quadrature(mass, width):
    np.testing.assert_allclose(fast(mass, width), slow_integrals(mass, width), rtol=1e-5)


def test_stefan_boltzmann_limit():
    values = plasma.thermodynamics(tensor(1e-4, 1e-4, 1e-4), tensor(1e-6, 1e-6, 1e-6))
    np.testing.assert_allclose(list(values.values()), [19 * np.pi**2 / 9, 1 / 3, 1], rtol=1e-7)


def kinetic(mass, power, *, boson=False):
    """Int d^3p/(2 pi)^3 f (1 +- f) p^power / E^2."""
    integrand = lambda p: (
        p ** (2 + power) * slope(math.hypot(p, mass), boson) / (p * p + mass * mass)
    )  # noqa: E731
    return quad(integrand, 0, 80, epsrel=1e-10)[0] / (2 * np.pi**2)


def test_narrow_widths_give_kinetic_theory():
    masses, widths = (1e-3, 3.0, 3.5), (1e-5, 2e-3, 3e-3)
    times = [1 / (2 * width) for width in widths]
    result = plasma.kubo_transport(tensor(*masses), tensor(*widths), torch.tensor(1.0))
    shear = [
        d * tau * kinetic(m, 4, boson=d == 16) / 15
        for d, tau, m in zip((16, 24, 12), times, masses, strict=True)
    ]
    assert result["eta_over_s"] == pytest.approx(sum(shear), rel=1e-4)
    assert result["eta_over_s_paper"] == pytest.approx(2 * shear[0] + sum(shear[1:]) / 2, rel=1e-4)
    up, down, strange = (
        4 * np.pi / 137.036 * q**2 * 12 * times[i] * kinetic(masses[i], 2) / 3
        for q, i in [(2 / 3, 1), (1 / 3, 1), (1 / 3, 2)]
    )
    assert result["sigma_over_t"] == pytest.approx(up + down + strange, rel=2e-5)
    assert result["sigma_strange_over_t"] == pytest.approx(strange, rel=2e-5)
    assert fast(3, 0.005)[3] == pytest.approx(kinetic(3, 4) / 15 / 0.01, rel=5e-5)


def test_bulk_viscosity_vanishes_for_a_conformal_plasma_and_has_weinbergs_limit():
    masses, widths = tensor(3, 2, 2), tensor(0.5, 0.2, 0.2)
    assert plasma.bulk_viscosity(masses, widths, masses**2, tensor(1 / 3)[0]) == pytest.approx(
        0, abs=1e-25
    )
    # For massless particles zeta = 15 eta (1/3 - cs2)^2.
    eta = sum(
        d * kinetic(0, 4, boson=d == 16) / 15 / (2 * g)
        for d, g in zip((16, 24, 12), widths.tolist(), strict=True)
    )
    zeta = plasma.bulk_viscosity(0 * masses, widths, 0 * masses, tensor(0.3)[0])
    assert zeta == pytest.approx(15 * eta * (1 / 3 - 0.3) ** 2, rel=1e-8)


def test_the_closed_form_is_differentiable():
    inputs = tensor(0.5, 3, 6).requires_grad_(), tensor(2, 0.5, 0.1).requires_grad_()
    assert torch.autograd.gradcheck(plasma.closed_form, inputs)


def test_the_table_that_training_uses_is_close_to_the_closed_form():
    mass, width = stand_ins.sample_range(2048, seed=1)
    np.testing.assert_allclose(
        stand_ins.tabulated()(mass, width), plasma.closed_form(mass, width), rtol=3e-4
    )
