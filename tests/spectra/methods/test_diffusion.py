import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import kn
from scipy.stats import norm

from qgptables.spectra.methods.diffusion.estimators import by_model_fit, by_rbf, is_on_edge

T_GEV = 0.2
ONE_TIME = np.ones(1)


@pytest.fixture(scope="module")
def model(settings):
    return settings.diffusion.model


def slow_correlator(rho, tau, start, stop):
    def integrand(w):
        kernel = np.cosh(w * (tau - 0.5 / T_GEV)) / np.sinh(0.5 * w / T_GEV)
        return kernel * rho(w) / (2 * np.pi)

    return quad(integrand, start, stop, epsabs=0, epsrel=1e-12, limit=200)[0]


def test_the_susceptibility_is_that_of_a_bessel_series(model):
    n = np.arange(1, 20)
    series = ((-1.0) ** (n + 1) * kn(2, n * model.mass_gev / T_GEV)).sum()
    expected = 12 * model.mass_gev**2 * series / (2 * np.pi**2)
    assert model.susceptibility_gev2(T_GEV) == pytest.approx(expected, rel=1e-9)


def test_the_peak_obeys_kubo(model):
    height = model.peak(np.array(1e-8), T_GEV, model.drag_gev(T_GEV)) / 1e-8
    kubo = 2 * np.pi * T_GEV * height / (6 * model.susceptibility_gev2(T_GEV))
    assert kubo == pytest.approx(6.981, abs=1e-3)
    assert model.kubo_two_pi_t_d(height, T_GEV) == pytest.approx(model.two_pi_t_d)


def test_the_correlators_are_those_of_plain_quadrature(model):
    drag_gev = model.drag_gev(T_GEV)
    peak = slow_correlator(lambda w: model.peak(w, T_GEV, drag_gev), tau=1, start=0, stop=80)
    assert model.peak_correlator(ONE_TIME, T_GEV, drag_gev) == pytest.approx(peak, rel=1e-9)

    def free_quarks(w):
        threshold = np.sqrt(1 - 4 / w**2) * (1 + 2 / w**2)
        return 3 / (2 * np.pi) * w**2 * np.tanh(w / (4 * T_GEV)) * threshold

    continuum = slow_correlator(free_quarks, tau=1, start=2, stop=80)
    assert model.continuum_correlator(ONE_TIME, T_GEV) == pytest.approx(continuum, rel=1e-9)


def test_the_papers_procedure_finds_a_peak_as_wide_as_its_basis(model, settings):
    wide = model.model_copy(update={"drag_factor": 25.0})  # a drag of 1 GeV
    procedure = settings.diffusion.paper.model_copy(update={"cutoff": 6, "nodes": 1000})
    found = by_rbf(wide, procedure, T_GEV)
    truth = wide.peak(procedure.grid().omega, T_GEV, drag_gev=1.0)
    # What is left comes from the sum over cells, and halves with their width.
    assert found.two_pi_t_d == pytest.approx(2 * np.pi / 25, rel=0.02)
    assert np.linalg.norm(found.rho_gev2 - truth) < 0.1 * np.linalg.norm(truth)


def test_the_papers_procedure_misses_its_own_narrow_peak_but_fits_the_data(model, settings):
    procedure = settings.diffusion.paper
    found = by_rbf(model, procedure, T_GEV)
    assert found.two_pi_t_d < 0.7 * model.two_pi_t_d

    grid = procedure.grid()
    at_midpoint = (found.rho_gev2 / np.sinh(0.5 * grid.omega / T_GEV)) @ grid.widths / (2 * np.pi)
    drag_gev = model.drag_gev(T_GEV)
    truth = slow_correlator(
        lambda w: model.peak(w, T_GEV, drag_gev), tau=0.5 / T_GEV, start=0, stop=grid.top
    )
    assert at_midpoint == pytest.approx(truth, rel=1e-6)

    off_by_one_mev = by_rbf(model, procedure, T_GEV, mass_error_gev=1e-3)
    assert abs(off_by_one_mev.two_pi_t_d) > 100 * model.two_pi_t_d


def test_the_model_fit_is_unbiased_and_its_error_is_its_scatter(model, settings):
    rng = np.random.default_rng(0)
    draws = 30
    fits = [by_model_fit(model, settings.diffusion.fit, T_GEV, 1e-6, rng) for _ in range(draws)]
    pulls = np.array([(fit.two_pi_t_d - 2 * np.pi / 0.9) / fit.error for fit in fits])
    # Three standard errors of a mean and of a standard deviation.
    assert abs(pulls.mean()) < 3 / np.sqrt(draws)
    assert pulls.std() == pytest.approx(1, abs=3 / np.sqrt(2 * draws))


@pytest.mark.parametrize(("search_factor", "is_stuck"), [(2.0, True), (100.0, False)])
def test_a_fit_that_ends_on_its_bound_is_told_apart(model, settings, search_factor, is_stuck):
    fit = settings.diffusion.fit.model_copy(update={"search_factor": search_factor})
    found = by_model_fit(model, fit, T_GEV, 1e-6, np.random.default_rng(0))  # the drag is 0.18 T
    assert is_on_edge(model, fit, found.two_pi_t_d, T_GEV) == is_stuck


@pytest.mark.parametrize("t_gev", [0.1, 0.3])
def test_the_smeared_peak_is_its_integral_under_a_half_gaussian(settings, t_gev):
    model = settings.diffusion.model
    width_gev = t_gev  # so narrow that the continuum adds nothing

    def integrand(w):
        return 2 * norm.pdf(w, scale=width_gev) * model.peak(w, t_gev, model.drag_gev(t_gev)) / w

    expected = quad(integrand, 0, 10 * width_gev)[0]
    assert model.smeared_transport_gev(t_gev, width_gev) == pytest.approx(expected, rel=1e-6)
