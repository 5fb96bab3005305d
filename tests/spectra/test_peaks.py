"""The lowest peak's position and width, on correlators that are known in closed form."""

import warnings
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm
from support.mock_spectra import correlated, pull

from qgptables import Correlator, Kernel, QgpTablesError, reconstruct
from qgptables.core.errors import FitWarning

TAU = np.arange(1.0, 25)
ZERO = Kernel(measure="dw")
FULL_WIDTH = 2 * np.sqrt(2 * np.log(2))


def gaussian(mass, sigma, tau=TAU):
    return np.exp(-mass * tau + (sigma * tau) ** 2 / 2)


def root_continuum(threshold):
    """Of rho = 4 sqrt(w - threshold)."""
    return 2 * np.sqrt(np.pi) * np.exp(-threshold * TAU) / TAU**1.5


@pytest.mark.parametrize("noise", [1e-5, 1e-4, 2e-3])
@pytest.mark.parametrize("sigma", [0, 0.02, 0.05])
def test_a_broadened_peak_is_not_moved_however_good_the_data(sigma, noise):
    result = reconstruct(correlated(TAU, gaussian(0.7, sigma) + root_continuum(0.95), noise), ZERO)
    assert abs(pull(result, "lowest_peak", 0.7)) < 2.5
    assert abs(pull(result, "lowest_peak_weight", 1)) < 2.5
    assert abs(pull(result, "lowest_peak_width", FULL_WIDTH * sigma)) < 2
    assert result.attrs["lowest_peak_error"] < 0.02
    if sigma and noise < 1e-3:
        assert result.attrs["lowest_peak_width"] == pytest.approx(FULL_WIDTH * sigma, rel=0.15)


def test_two_states_that_the_data_cannot_resolve_are_one_peak_with_their_moments():
    value = gaussian(0.68, 0) + gaussian(0.72, 0) + root_continuum(1.1)
    result = reconstruct(correlated(TAU, value, 3e-4), ZERO)
    assert result.attrs["lowest_peak"] == pytest.approx(0.7, abs=0.003)
    assert result.attrs["lowest_peak_weight"] == pytest.approx(2, rel=0.03)
    assert result.attrs["lowest_peak_width"] == pytest.approx(FULL_WIDTH * 0.02, rel=0.15)


def test_a_weak_state_that_is_known_to_be_sharp_is_found_under_a_strong_one():
    value = np.exp(-np.outer(TAU, [0.5, 0.65, 1.1, 1.8])) @ [0.05, 1, 1, 2]
    result = reconstruct(correlated(TAU, value, 1e-3), ZERO, sharp=True)
    assert abs(pull(result, "lowest_peak", 0.5)) < 2
    assert result.attrs["lowest_peak_error"] < 0.01
    assert result.attrs["lowest_peak_width"] == 0


@pytest.mark.parametrize("constant", [0, 1, 10])
def test_a_thermal_peak_is_not_moved_by_a_zero_mode(constant):
    kernel = Kernel("thermal", 48, "dw")
    omega = np.arange(0.0005, 5, 0.001)
    rho = norm.pdf(omega, 0.52, 0.01) + 3 * omega**2 * norm.cdf(omega, 0.82, 0.03)
    value = kernel(TAU, omega) @ rho * 0.001
    for seed in range(3):
        result = reconstruct(correlated(TAU, value + constant * value[-1], 2e-4, seed), kernel)
        assert abs(pull(result, "lowest_peak", 0.52)) < 2.5
        assert abs(pull(result, "lowest_peak_width", FULL_WIDTH * 0.01)) < 2.5


def test_half_of_a_periodic_correlator_is_recognised():
    periodic, falling = np.cosh(0.15 * (TAU - 24)), np.exp(-0.15 * TAU)
    assert "kernel periodic" in reconstruct(correlated(TAU, periodic, 1e-3), ZERO).attrs["notes"]
    assert not reconstruct(correlated(TAU, falling, 1e-3), ZERO).attrs["notes"]


@pytest.mark.parametrize("mass", [0.426, 0, -0.5])
def test_a_wilson_line_may_reach_below_zero(mass):
    tau = 0.142 * np.arange(1, 15)
    result = reconstruct(correlated(tau, gaussian(mass, 0.265, tau), 3e-4), ZERO)
    assert abs(pull(result, "lowest_peak", mass)) < 2
    assert result.attrs["lowest_peak_error"] < 0.01
    assert result.attrs["lowest_peak_width"] == pytest.approx(FULL_WIDTH * 0.265, rel=0.05)
    smeared = norm.pdf(result["omega"], mass, np.hypot(0.265, result.attrs["smearing"]))
    np.testing.assert_allclose(result["rho_smeared"], smeared, atol=0.01 * smeared.max())
    np.testing.assert_allclose(result["correlator_fit"], result["correlator"], rtol=1e-3)
    np.testing.assert_allclose(result["effective_mass"][0], mass - 0.265**2 * 0.213, atol=0.01)


@pytest.mark.parametrize(("shift", "omega_min"), [(0.8, None), (-0.9, None), (-2, -2.0)])
def test_the_zero_of_energy_only_shifts_the_peak(shift, omega_min):
    data = correlated(TAU, gaussian(0.7, 0.04) + root_continuum(0.95), 3e-4)
    before = reconstruct(data, ZERO).attrs
    after = reconstruct(data.scaled(np.exp(-shift * TAU)), ZERO, omega_min=omega_min).attrs
    after["lowest_peak"] -= shift
    for name in ("lowest_peak", "lowest_peak_width", "lowest_peak_weight"):
        error = before[f"{name}_error"]
        assert after[name] == pytest.approx(before[name], abs=0.05 * error)
        assert after[f"{name}_error"] == pytest.approx(error, rel=0.05)


def test_a_smooth_spectrum_is_shifted_with_its_edge():
    value = 24 / (TAU + 6) ** 5 + 0.002 / (TAU + 6) ** 2  # of rho = (w^4 + 0.002 w) exp(-6 w)
    data = correlated(TAU, value, 1e-4)
    before, after = (reconstruct(data.scaled(np.exp(-shift * TAU)), ZERO) for shift in (0, 0.7))
    moved = after["rho_smeared"].interp(omega=before["omega"].values[:200] + 0.7)
    np.testing.assert_allclose(moved, before["rho_smeared"][:200], atol=0.05 * moved.max().item())


def test_no_peak_is_named_at_the_edge_of_a_given_window():
    tau = 0.142 * np.arange(1, 15)
    facts = reconstruct(correlated(tau, gaussian(0.426, 0.265, tau), 3e-4), omega_min=0).attrs
    assert np.isnan(facts["lowest_peak"])
    assert "lower omega_min" in facts["notes"]


@pytest.mark.parametrize("last", [16, 31])
def test_the_image_of_a_periodic_state_is_not_named_below_zero(last):
    tau = np.arange(1.0, last + 1)
    value = np.cosh(0.4 * (tau - 16)) + 1e-3 * np.cosh(0.9 * (tau - 16))
    with warnings.catch_warnings(action="ignore", category=FitWarning):
        facts = reconstruct(correlated(tau, value, 1e-3), ZERO).attrs
    assert np.isnan(facts["lowest_peak"])
    assert "kernel periodic" in facts["notes"]


@pytest.mark.parametrize(
    ("kernel", "omega_min", "message"),
    [(Kernel("periodic", 48), -1, "no negative frequencies"), (ZERO, -700, "too far below")],
)
def test_an_impossible_negative_frequency_is_refused(kernel, omega_min, message):
    with pytest.raises(QgpTablesError, match=message):
        reconstruct(correlated(TAU, gaussian(0.7, 0), 1e-3), kernel, omega_min=omega_min)


def test_a_nucleon_gets_its_energy():
    tau = np.arange(2.0, 18)
    value = np.exp(-np.outer(tau, [0.55, 0.85, 1.1, 1.5, 2])) @ [1, 0.6, 1.5, 4, 8]
    noise = 2e-3 * np.exp(0.28 * tau)
    results = [reconstruct(correlated(tau, value, noise, seed), ZERO) for seed in range(20)]
    named = [each for each in results if np.isnan(each.attrs["lowest_energy_bound"])]
    assert len(named) >= 18
    assert all(abs(pull(each, "lowest_peak", 0.55)) < 3 for each in named)


def test_a_threshold_gets_an_upper_bound_that_beats_the_effective_mass():
    for seed in range(10):
        facts = reconstruct(correlated(TAU, root_continuum(0.5), 1e-3, seed), ZERO).attrs
        assert np.isnan(facts["lowest_peak"])
        assert 0.5 < facts["lowest_energy_bound"] < 0.5 + 1.5 / 24


@pytest.mark.parametrize("noise", [0.01, 0.1, 0.3])
def test_a_noisy_threshold_is_not_taken_for_a_state(noise):
    for seed in range(10):
        result = reconstruct(correlated(TAU, root_continuum(0.5), noise, seed), ZERO)
        assert np.isnan(result.attrs["lowest_peak"])


def test_noise_alone_names_no_peak():
    assert np.isnan(reconstruct(correlated(TAU, gaussian(0.7, 0), 3), ZERO).attrs["lowest_peak"])


def test_an_antiperiodic_correlator_is_folded_with_its_sign():
    tau = np.arange(32.0)
    value = np.exp(-0.3 * tau) - np.exp(-0.3 * (32 - tau))
    data = Correlator.with_errors(tau, value, 1e-3 * np.abs(value) + 1e-6)
    result = reconstruct(data, Kernel("antiperiodic", 32, "dw"))
    assert result["tau"].values.tolist() == list(range(1, 16))
    assert result.attrs["lowest_peak"] == pytest.approx(0.3, abs=1e-4)
    assert result.attrs["lowest_peak_weight"] == pytest.approx(1, abs=1e-3)
    np.testing.assert_allclose(result["effective_mass"][:-1], 0.3, rtol=1e-3)
    with pytest.raises(QgpTablesError, match="antiperiodic"):
        reconstruct(data, Kernel("periodic", 32))


THERMAL = Kernel("thermal", 48, "dw")
RESPONSES = {
    "broad": (gaussian(0.7, 0.04) + root_continuum(0.95), ZERO, "lowest_peak"),
    "below zero": (gaussian(-0.1, 0.04), ZERO, "lowest_peak"),
    "states": (
        np.cosh(0.3 * (TAU - 24)) + 1e-4 * np.cosh(0.7 * (TAU - 24)),
        Kernel("periodic", 48),
        "lowest_peak",
    ),
    "thermal": ((np.pi / 48 / np.sin(np.pi * TAU / 48)) ** 2, THERMAL, "transport"),
}


@pytest.mark.parametrize("method", ["default", "hlt"])
@pytest.mark.parametrize("case", RESPONSES)
def test_the_results_for_each_sample_match_refitting_it(case, method):
    value, kernel, name = RESPONSES[case]
    samples = [correlated(TAU, value, 1e-3, seed).value for seed in range(300)]
    data = Correlator.from_samples(TAU, samples, "bootstrap")
    data = replace(data, value=correlated(TAU, value, 1e-3, seed=300).value)
    data = replace(data, deviations=data.deviations[:10] / 2)  # so that each can still be fitted
    result = reconstruct(data, kernel, method=method)
    refits = [
        reconstruct(replace(data, value=data.value + each), kernel, method=method)
        for each in data.deviations
    ]
    expected = np.array([each.attrs[name] for each in refits])
    miss = np.std(result[f"{name}_samples"].values - expected)
    assert miss < 0.1 * result.attrs[f"{name}_error"]
    # A wide peak's descriptions trade weight as the data move, which is not linear.
    assert miss < (0.5 if case in ("broad", "below zero") else 0.3) * np.std(expected)
    smeared = np.array([np.interp(result.omega, each.omega, each.rho_smeared) for each in refits])
    miss = (result["rho_smeared_samples"].values - smeared).std(axis=0)
    band = (result["rho_smeared_high"] - result["rho_smeared_low"]).values
    is_signal = smeared[0] > 0.1 * smeared[0].max()
    assert (miss < 0.1 * band)[is_signal].all()


def test_the_samples_of_each_kind_give_one_statistical_error():
    rng = np.random.default_rng(0)
    raw = (gaussian(0.4, 0) + gaussian(0.9, 0)) * (1 + 0.02 * rng.normal(size=(200, 24)))
    of_raw, of_jackknife = (
        reconstruct(Correlator.from_samples(TAU, rows, kind), ZERO, tau_min=3)
        for rows, kind in [(raw, "raw"), ((raw.sum(axis=0) - raw) / 199, "jackknife")]
    )
    error = of_raw["lowest_peak_samples"].std(ddof=1).item() / np.sqrt(200)
    assert of_jackknife["lowest_peak_samples"].std().item() * np.sqrt(199) == pytest.approx(
        error, rel=1e-3
    )
    assert 0.3 < error / of_raw.attrs["lowest_peak_error"] < 1
    assert of_raw["lowest_peak_samples"].mean().item() == pytest.approx(of_raw.attrs["lowest_peak"])
    assert of_raw["rho_smeared_samples"].dims == ("sample", "omega")
