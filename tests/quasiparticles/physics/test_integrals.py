import numpy as np
import pytest
import torch
from support.plain_quasiparticles import fast_integrals, slow_integrals

from qgptables.quasiparticles.physics.thermodynamics import closed_form, thermodynamics

# m/T and gamma/T, over which the docs promise five digits.
LOWEST = (0.2, 0.02)
HIGHEST = (10, 6.2)
CORNERS = [(mass, width) for mass, _ in (LOWEST, HIGHEST) for _, width in (LOWEST, HIGHEST)]
INSIDE = np.exp(np.random.default_rng(0).uniform(np.log(LOWEST), np.log(HIGHEST), (8, 2))).tolist()

KNOWN = {
    (1, 0.1): [0.3794571, 0.3455629, 0.1440785, 0.3264843, 0.3929172, 0.1026719, 0.1197430],
    (3, 0.5): [0.1788820, 0.1742584, 0.05898869, 0.02849540, 0.05332048, 5.716505e-3, 9.369084e-3],
    (6, 2): [0.06927687, 0.06638634, 0.02128312, 0.01290294, 0.03801639, 5.764196e-4, 4.919271e-4],
}


@pytest.mark.parametrize("point", KNOWN)
def test_independently_computed_values(point):
    np.testing.assert_allclose(fast_integrals(*point), KNOWN[point], rtol=5e-7)  # seven digits


# The quadrature warns in tails that cancel to rounding.
@pytest.mark.filterwarnings("ignore::scipy.integrate.IntegrationWarning")
@pytest.mark.parametrize(("mass", "width"), CORNERS + INSIDE)
def test_the_closed_form_equals_two_dimensional_quadrature(mass, width):
    slow = slow_integrals(mass, width, tolerance=1e-6)
    np.testing.assert_allclose(fast_integrals(mass, width), slow, rtol=1e-5)


def test_stefan_boltzmann_limit():
    values = thermodynamics(np.full(3, 1e-4), np.full(3, 1e-6))
    free_gas = {"entropy_over_t3": 19 * np.pi**2 / 9, "chi2_b": 1 / 3, "chi2_s": 1}
    assert values == pytest.approx(free_gas, rel=1e-7)


def test_tensors_give_what_arrays_give():
    mass, width = np.transpose(INSIDE)
    of_tensors = torch.stack(closed_form(torch.tensor(mass), torch.tensor(width)))
    np.testing.assert_allclose(of_tensors.numpy(), closed_form(mass, width), rtol=1e-13)


def test_the_closed_form_is_differentiable():
    mass = torch.tensor([0.5, 3, 6, 1], dtype=torch.float64, requires_grad=True)
    width = torch.tensor([2, 0.5, 0.1, 1], dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(closed_form, (mass, width))
