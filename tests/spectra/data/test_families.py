import numpy as np
import pytest
from scipy.integrate import quad

from qgptables.spectra.data import free_quarks
from qgptables.spectra.data.families import draw_mock

FAMILIES = ["breit_wigner", "state_and_continuum", "broad_peak", "discrete", "vector", "electric"]


@pytest.mark.parametrize("name", FAMILIES)
def test_a_familys_correlator_is_its_integral(settings, name):
    truth, _ = draw_mock(settings.families[name], seed=3)
    ends = truth.tau[[0, -1]]

    def integrand(w, index):
        omega = np.array([w])
        return (truth.kernel(ends, omega)[index] * truth.smooth(omega))[0]

    breaks = truth.threshold + np.array([0.01, 0.1, 1, 3])
    smooth = [
        quad(integrand, truth.threshold, 60, (i,), points=breaks, epsabs=0)[0] for i in (0, 1)
    ]
    expected = smooth + truth.kernel(ends, truth.energies) @ truth.weights
    np.testing.assert_allclose(truth.correlator()[[0, -1]], expected, rtol=2e-5)


@pytest.mark.parametrize("name", FAMILIES)
def test_the_noise_has_the_stated_covariance(settings, name):
    chi2_per_point = []
    for seed in range(40):
        truth, correlator = draw_mock(settings.families[name], seed)
        error = correlator.error
        pulls = (correlator.value - truth.correlator()) / error
        correlation = correlator.covariance / np.outer(error, error)
        chi2_per_point.append(pulls @ np.linalg.solve(correlation, pulls) / len(pulls))
    assert np.mean(chi2_per_point) == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(("action", "tastes"), [("wilson", 1), ("staggered", 8)])
@pytest.mark.parametrize("is_vector", [True, False])
def test_free_quarks_have_the_continuums_phase_space_at_low_energies(action, tastes, is_vector):
    energies, weights, _ = free_quarks.pairs(action, 1e-6, is_vector=is_vector)
    # Int d^3p/(2 pi)^3 exp(-2 p tau) = 1/(8 pi^2 tau^3), and a vector's pairs are transverse.
    expected = tastes * (2 / 3 if is_vector else 1) / (8 * np.pi**2 * 8**3)
    assert weights @ np.exp(-8 * energies) == pytest.approx(expected, rel=0.05)


def test_a_chains_mean_has_the_error_that_was_drawn(settings):
    pulls = []
    for seed in range(40):
        truth, correlator = draw_mock(settings.families["chain"], seed)
        pulls += list((correlator.value - truth.correlator()) / correlator.error)
    assert np.std(pulls) == pytest.approx(1, abs=0.2)
