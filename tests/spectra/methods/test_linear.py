import numpy as np
import pytest
from support.mock_spectra import GRID, PARA_I, TAU, measured

from qgptables.spectra.data import mocks
from qgptables.spectra.methods.solvers.linear import TruncatedSvd, basis_matrix


@pytest.fixture(scope="module")
def network():
    response = mocks.KERNEL(TAU, GRID.omega) * GRID.widths
    return TruncatedSvd(response, basis_matrix("gaussian", GRID.omega, shape=0.4))


def test_the_papers_method_gives_independently_computed_values(network):
    value = mocks.summed_correlator(PARA_I, TAU, GRID)
    assert value[0] == pytest.approx(0.259036524, rel=1e-8)
    np.testing.assert_allclose(network.singular[[0, 9]], [3.67330923, 1.84394709e-5], rtol=1e-8)

    rho = network.inverse(cutoff=10) @ value
    at_nodes = np.interp([1, 2, 3.5, 5], GRID.omega, rho)
    np.testing.assert_allclose(at_nodes, [0.134583, 0.694821, 0.045996, 0.307826], atol=1e-6)
    error = mocks.relative_error(rho, mocks.breit_wigner(PARA_I, GRID.omega))
    assert error == pytest.approx(0.208689, abs=1e-6)


def test_the_picard_criterion_keeps_more_of_better_data(network):
    rough, fair, precise = (
        network.picard_cutoff(measured(PARA_I, noise), sigmas=2) for noise in (1e-2, 1e-4, 1e-7)
    )
    assert 3 < rough < fair < precise < 20
