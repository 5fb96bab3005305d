"""What lattice physicists bring, written out here apart from the package's own generator."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from support.mock_spectra import correlated, pull

from qgptables import Correlator, Kernel, reconstruct

TAU = np.arange(1.0, 33)
ZERO = Kernel(measure="dw")
PERIODIC = Kernel("periodic", 64, "dw")


def cosh(mass, tau=TAU):
    return np.exp(-mass * tau) + np.exp(-mass * (64 - tau))


def continuum(threshold, tau=TAU):
    """Of rho = w^2 above the threshold."""
    return np.exp(-threshold * tau) * (threshold**2 / tau + 2 * threshold / tau**2 + 2 / tau**3)


def thermal(rho, period):
    def integrand(w, t):
        return rho(w) * np.cosh(w * (t - period / 2)) / np.sinh(w * period / 2)

    tau = np.arange(1.0, period // 2 + 1)
    breaks = [1 / period, 10 / period, 3]
    top = 1400 / period  # short of overflow
    return tau, np.array([quad(integrand, 0, top, (t,), points=breaks, epsabs=0)[0] for t in tau])


def measured(value, noise, seed=0, tau=TAU):
    return correlated(tau, value, noise, seed)


def coverage(result, truth):
    is_covered = (result["rho_smeared_low"] <= truth) & (truth <= result["rho_smeared_high"])
    return is_covered.values[truth > 0.02 * truth.max()].mean()


def test_one_cosh_with_no_noise_gives_its_mass_and_weight():
    tau = TAU[9:]
    value = cosh(0.3, tau)
    facts = reconstruct(Correlator.with_errors(tau, value, 0.02 * value), PERIODIC).attrs
    assert facts["lowest_peak"] == pytest.approx(0.3, abs=1e-3)
    assert facts["lowest_peak_weight"] == pytest.approx(1, abs=0.01)
    assert np.isnan([facts["transport"], facts["transport_error"], facts["partner_peak"]]).all()


@pytest.mark.parametrize("method", ["default", "hlt"])
def test_a_weak_state_under_a_continuum_is_found_and_the_band_holds(method):
    data = measured(0.02 * np.exp(-0.3 * TAU) + continuum(0.7), 3e-3)
    result = reconstruct(data, ZERO, method=method)
    assert abs(pull(result, "lowest_peak", 0.3)) < 3
    assert abs(pull(result, "lowest_peak_weight", 0.02)) < 3
    assert result.attrs["lowest_peak_error"] < 0.01

    omega = result["omega"].values
    z = (omega - 0.7) / 0.175
    smeared = (omega**2 + 0.175**2) * norm.cdf(z) + 0.175 * (omega + 0.7) * norm.pdf(z)
    assert coverage(result, smeared + 0.02 * norm.pdf(omega, 0.3, 0.175)) > 0.9


def test_the_errors_of_masses_are_honest_and_not_idle():
    value = cosh(0.4) + 2 * cosh(0.8) + 5 * cosh(1.5)
    results = [reconstruct(measured(value, 0.01, seed), PERIODIC) for seed in range(20)]
    pulls = [pull(result, "lowest_peak", 0.4) for result in results]
    assert 0.2 < np.sqrt(np.mean(np.square(pulls))) < 1.3
    assert min(result["rho_smeared_low"].min() for result in results) >= 0
    assert min(result["rho_low"].min() for result in results) >= 0


THERMAL_SPECTRA = {
    "vector": lambda w: 0.004 * w * 0.05 / (w**2 + 0.05**2) + 0.5 * w**2 * np.tanh(8 * w),
    "electric": lambda w: w * (0.04 + w**2),
}


@pytest.mark.parametrize("name", THERMAL_SPECTRA)
@pytest.mark.parametrize(("method", "width"), [("default", None), ("default", 0.2), ("hlt", None)])
def test_a_thermal_spectrum_has_its_transport_coefficient_and_no_peak(name, method, width):
    rho = THERMAL_SPECTRA[name]
    tau, value = thermal(rho, 32)
    data = measured(value, 2e-3, tau=tau)
    result = reconstruct(data, Kernel("thermal", 32, "dw"), method=method, transport_smearing=width)
    width = width or 3 / 32
    truth = quad(lambda w: 2 * norm.pdf(w, scale=width) * rho(w) / w, 0, 3, points=[0.05])[0]
    assert result.attrs["transport_smearing"] == width
    assert abs(pull(result, "transport", truth)) < 2.5
    assert result.attrs["transport"] == pytest.approx(truth, rel=0.08)
    assert np.isnan(result.attrs["lowest_peak"])

    near = result["transport_resolution"].sel(omega=slice(5 * width))
    np.testing.assert_allclose(near, 2 * norm.pdf(near["omega"], scale=width), atol=0.1 / width)


def test_a_heavy_state_is_named_with_the_thermal_kernel_too():
    result = reconstruct(measured(cosh(1.8), 1e-3), Kernel("thermal", 64))
    assert result.attrs["lowest_peak"] == pytest.approx(1.8, abs=1e-3)


@pytest.mark.parametrize("end", [50, 2.5])
def test_a_threshold_is_no_peak_even_if_the_lattice_ends_the_spectrum(end):
    value = continuum(0.5) - continuum(end)
    results = [reconstruct(measured(value, 3e-3, seed), ZERO) for seed in range(10)]
    assert np.isnan([result.attrs["lowest_peak"] for result in results]).all()


def test_a_state_above_a_weak_one_is_not_called_the_lowest():
    tau = TAU[:16]
    value = np.exp(-np.outer(tau, [0.7, 1.1, 1.5, 1.9])) @ [0.01, 1.5, 2, 4]
    for seed in range(10):
        result = reconstruct(measured(value, 5e-3, seed, tau), ZERO)
        assert not pull(result, "lowest_peak", 0.7) > 3


def test_a_narrower_smearing_allows_for_a_sharp_transport_peak():
    def rho(w):
        return 0.004 * w * 0.003 / (w**2 + 0.003**2) + 0.5 * w**2 * np.tanh(8 * w)

    tau, value = thermal(rho, 32)
    data = measured(value, 2e-3, tau=tau)
    result = reconstruct(data, Kernel("thermal", 32, "dw"), transport_smearing=1 / 32)
    truth = quad(lambda w: 2 * norm.pdf(w, scale=1 / 32) * rho(w) / w, 0, 1, points=[0.003])[0]
    assert abs(pull(result, "transport", truth)) < 2.5


def test_a_signed_spectrum_says_that_its_band_is_rough_and_still_holds_hidden_states():
    result = reconstruct(measured(cosh(0.4) - 0.3 * cosh(0.7) + 0.2 * cosh(1.1), 1e-3), PERIODIC)
    assert "only a rough guide" in result.attrs["notes"]
    truth = norm.pdf(result["omega"].values[:, None], [0.4, 0.7, 1.1], 0.175) @ [1, -0.3, 0.2]
    assert coverage(result, truth) > 0.9


def test_a_long_thermal_correlator_gets_cells_that_resolve_its_temperature():
    tau = np.arange(1.0, 301)
    value = (np.pi / 600 / np.sin(np.pi * tau / 600)) ** 2  # of rho = w
    result = reconstruct(measured(value, 3e-3, tau=tau), Kernel("thermal", 600, "dw"))
    assert result.attrs["transport"] == pytest.approx(1, abs=0.02)


def test_twice_as_many_samples_as_times_do_not_reject_positivity():
    value = np.exp(-0.6 * TAU) + continuum(1.2)
    for seed in range(20):
        samples = value * (1 + 0.02 * np.random.default_rng(seed).normal(size=(66, 32)))
        result = reconstruct(Correlator.from_samples(TAU, samples, "raw"), ZERO)
        assert result.attrs["positive_fits"] == result.attrs["describes_data"] == 1
        assert abs(pull(result, "lowest_peak", 0.6)) < 3


@pytest.mark.parametrize("is_told", [True, False])
def test_bootstrap_samples_allow_for_the_number_of_configurations(is_told):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        raw = (cosh(0.4) + 2 * cosh(0.9)) * (1 + 0.02 * rng.normal(size=(36, 32)))
        draws = raw[rng.integers(36, size=(1000, 36))].mean(axis=1)
        data = Correlator.from_samples(TAU, draws, "bootstrap")
        data = data.with_configurations(36) if is_told else data
        assert abs(pull(reconstruct(data, PERIODIC), "lowest_peak", 0.4)) < 3


@pytest.mark.parametrize(("weight", "mass"), [(-0.5, 1.45), (3, 1.1)])
def test_oscillating_partners_of_either_sign_leave_the_states_and_are_named(weight, mass):
    value = cosh(1.2) + cosh(1.7) + weight * (-1) ** TAU * cosh(mass)
    result = reconstruct(measured(value, 1e-3), PERIODIC, oscillating=True)
    assert result.attrs["lowest_peak"] == pytest.approx(1.2, abs=0.01)
    assert abs(pull(result, "lowest_peak", 1.2)) < 3
    assert abs(pull(result, "partner_peak", mass)) < 3
    assert (abs(result["correlator_fit"] - value) < 4 * result["correlator_error"]).all()


def test_a_window_does_not_end_the_spectrum_but_omega_min_starts_it():
    data = measured(np.exp(-0.5 * TAU) + continuum(1), 1e-3)
    whole = reconstruct(data, ZERO, smearing=0.1)
    narrow = reconstruct(data, ZERO, smearing=0.1, omega_top=0.7)
    assert narrow["omega"].max() == pytest.approx(0.7)
    expected = whole["rho_smeared"].interp(omega=narrow["omega"][10:])
    np.testing.assert_allclose(narrow["rho_smeared"][10:], expected, atol=0.02)

    gapped = reconstruct(data, ZERO, omega_min=0.4)
    assert gapped["omega"].min() > 0.4
    assert abs(pull(gapped, "lowest_peak", 0.5)) < 3


def test_a_known_power_narrows_the_band_at_the_top():
    data = measured(np.exp(-0.5 * TAU[2:]) + continuum(1, TAU[2:]), 1e-3, tau=TAU[2:])
    free, known = (reconstruct(data, ZERO, uv_power=power).isel(omega=-1) for power in (None, 2))
    widths = [float(each["rho_high"] - each["rho_low"]) for each in (known, free)]
    assert widths[0] < widths[1]
    assert known["rho_low"] < 3.5**2 < known["rho_high"]


def test_tau_max_leaves_out_spoilt_times():
    value = cosh(0.5) * np.where(TAU > 20, 1.5, 1)
    result = reconstruct(measured(value, 1e-3), PERIODIC, tau_max=20)
    assert result["tau"].max() == 20
    assert abs(pull(result, "lowest_peak", 0.5)) < 3


def test_the_effective_mass_of_a_cosh_is_flat_and_has_the_error_of_a_logarithm():
    result = reconstruct(Correlator.with_errors(TAU, cosh(0.3), 1e-3 * cosh(0.3)), PERIODIC)
    np.testing.assert_allclose(result["effective_mass"][:-1], 0.3, rtol=1e-4)
    assert result["effective_mass_error"][0] == pytest.approx(np.sqrt(2) * 1e-3, rel=0.01)


def test_at_low_frequencies_the_band_of_many_states_is_about_that_of_hlt():
    masses = np.r_[0.3, np.arange(0.55, 3, 0.11)]
    data = measured(sum(map(cosh, masses)), 1e-3)
    ours, hlt = (
        reconstruct(data, PERIODIC, method=name).sel(omega=slice(1)) for name in ("default", "hlt")
    )
    ratio = (ours["rho_smeared_high"] - ours["rho_smeared_low"]) / (
        hlt["rho_smeared_high"] - hlt["rho_smeared_low"]
    )
    assert ratio.max() < 2
    assert coverage(ours, norm.pdf(ours["omega"].values[:, None], masses, 0.175).sum(axis=1)) > 0.9


@pytest.mark.parametrize("end", [2.3, 3.2])
def test_the_band_allows_for_a_lattice_that_cuts_rho_off(end):
    omega = (np.arange(4000) + 0.5) * end / 4000
    weights = omega**2 * np.tanh(8 * omega) * (1 + (omega / end) ** 4) * end / 4000
    kernel = Kernel("thermal", 32, "dw")
    result = reconstruct(measured(kernel(TAU[:16], omega) @ weights, 1e-3, tau=TAU[:16]), kernel)
    assert coverage(result, norm.pdf(result["omega"].values[:, None], omega, 0.175) @ weights) > 0.9
