import numpy as np
import pytest
from scipy.integrate import quad
from support.mock_spectra import PARA_I, PARA_II, TAU, error_of, measured

from qgptables import Correlator, Kernel, QgpTablesError, reconstruct
from qgptables.core.errors import FitWarning
from qgptables.spectra.data import catalogue, mocks


def with_noise(tau, value, noise):
    return mocks.noisy(tau, value, noise, np.random.default_rng(0))


@pytest.mark.parametrize("peaks", [PARA_I, PARA_II])
def test_nothing_depends_on_units(peaks):
    data = measured(peaks, noise=1e-3)
    plain = reconstruct(data)
    scaled = reconstruct(
        Correlator.with_covariance(data.tau * 197, data.value * 1e-9, data.covariance * 1e-18)
    )
    np.testing.assert_allclose(scaled["omega"] * 197, plain["omega"], rtol=1e-12)
    for name in ("rho", "rho_smeared_high"):
        np.testing.assert_allclose(scaled[name].values * 1e9 / 197, plain[name], atol=1e-4)
    other_measure = reconstruct(data, Kernel(measure="dw"))
    np.testing.assert_allclose(other_measure["rho"] * 2 * np.pi, plain["rho"], atol=1e-4)


def test_data_that_no_positive_spectrum_fits_are_reported():
    signed = reconstruct(measured(PARA_II)).attrs
    assert signed["method"] == "default (smooth, signed)"
    assert signed["positive_fits"] == 0
    assert "No positive spectrum fits" in signed["notes"]
    assert np.isnan(signed["lowest_peak"])
    with pytest.warns(FitWarning, match="does NOT describe"):
        forced = reconstruct(measured(PARA_II), sign="positive").attrs
    assert forced["describes_data"] == 0
    assert np.isnan(forced["lowest_peak"])
    assert "does NOT describe the data" in forced["notes"]
    assert reconstruct(measured(PARA_I)).attrs["notes"] == ""


@pytest.mark.parametrize("name", ["thermal", "periodic"])
def test_a_spectrum_is_recovered_through_a_kernel_with_a_period(name):
    def kernel(tau, w):
        factor = 1 / np.sinh(4 * w) if name == "thermal" else 2 * np.exp(-4 * w)
        return np.cosh(w * (tau - 4)) * factor

    def rho(w):
        return w * np.exp(-((w - 1.5) ** 2))

    tau = np.arange(0, 8, 0.25)
    value = np.array([quad(lambda w, t=t: kernel(t, w) * rho(w) / np.pi, 0, 12)[0] for t in tau])
    result = reconstruct(with_noise(tau, value, 1e-4), Kernel(name, 8, "dw/pi"))
    assert result.sizes["tau"] == 16
    assert mocks.relative_error(result["rho"].values, rho(result["omega"].values)) < 0.1
    assert np.isfinite(Kernel(name, 8)(tau, np.array([1e-9, 1e6]))).all()


@pytest.mark.parametrize("energy", [0.1, 0.3, 1.0, 1.4])
@pytest.mark.parametrize("noise", [3e-3, 1e-5])
def test_sharp_states_are_found_however_heavy_or_precise(energy, noise):
    tau = np.arange(64)
    value = sum(np.exp(-e * tau) + np.exp(-e * (64 - tau)) for e in (energy, energy + 0.4))
    result = reconstruct(with_noise(tau, value, noise), Kernel("periodic", 64))
    assert result.attrs["method"] == "default (discrete, positive)"
    assert result.attrs["lowest_peak"] == pytest.approx(energy, abs=1e-3)


@pytest.mark.parametrize("times", [100, 1000])
def test_more_times_do_no_harm(times):
    result = reconstruct(measured(PARA_I, tau=np.linspace(0, 10, times)))
    assert result.attrs["notes"] == ""
    assert error_of(result, PARA_I) < 0.2


def test_few_samples_are_ordinary():
    noise = 1e-3 * np.random.default_rng(1).normal(size=(10, 30))
    data = Correlator.from_samples(TAU, mocks.exact_correlator(PARA_I, TAU) * (1 + noise), "raw")
    for correlator in (data, Correlator.with_covariance(data.tau, data.value, data.covariance)):
        result = reconstruct(correlator)
        assert "26 smallest correlation eigenvalues were raised" in result.attrs["notes"]
        assert result.attrs["lowest_peak"] == pytest.approx(2, abs=0.15)


@pytest.mark.parametrize(
    ("name", "options", "energy", "weight"),
    [
        ("eta_s", {"tau_min": 5}, 0.41620, 0.04768),
        ("eta_s", {"oscillating": True}, 0.41620, 0.04768),
        ("eta_b", {}, 0.25616, 0.50617**2),
        ("eta_b", {"tau_min": 8}, 0.25616, 0.50617**2),
    ],
)
def test_real_correlators_give_their_published_ground_states(files, name, options, energy, weight):
    source = catalogue.SOURCES[name]
    result = reconstruct(source.read(files[source.reference]), source.kernel, **options)
    for figure, published in [("lowest_peak", energy), ("lowest_peak_weight", weight)]:
        error = result.attrs[f"{figure}_error"]
        assert abs(result.attrs[figure] - published) < 2 * error < 0.02 * published
    lowest_state = result["rho"].sel(omega=slice(0, energy + 0.1))
    assert lowest_state.integrate("omega") == pytest.approx(weight, rel=0.02)
    assert result.attrs["chi2"] < 1.3 * result.sizes["tau"]


def test_a_real_correlator_with_weights_of_both_signs_is_not_called_positive(files):
    source = catalogue.SOURCES["eta_b_off_diagonal"]
    facts = reconstruct(source.read(files[source.reference]), source.kernel).attrs
    assert (facts["positive_fits"], facts["describes_data"]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kernel": Kernel("thermal", 5)}, "beyond the period"),
        ({"kernel": Kernel("thermal", 10)}, "makes them equal"),
        ({"kernel": "zero"}, "and a Kernel"),
        ({"tau_min": 9.5}, "Only 2 distinct times"),
        ({"omega_max": -1}, "must be positive"),
        ({"omega_max": 1e5}, "at most 200"),
        ({"smearing": 1e-3}, "finer than the grid"),
        ({"method": "best"}, "no method 'best'"),
        ({"sign": "negative"}, "no sign 'negative'"),
        ({"method": "tsvd", "cutoff": 31}, "Give 1 to 30"),
        ({"tau_max": 0.5}, "Only 2 distinct times"),
        ({"omega_min": 50}, "not below the window's top"),
        ({"omega_top": 1e5}, "omega_top = 100000 leaves too coarse"),
        ({"omega_max": 5, "omega_top": 3}, "Leave out one or the other"),
        ({"omega_max": 5, "uv_power": 0}, "Leave out one or the other"),
        ({"uv_power": np.nan}, "one finite number"),
        ({"uv_power": 7}, "from -4 to 6"),
        ({"transport_smearing": 1}, "needs the kernel thermal"),
        ({"kernel": Kernel("thermal", 20), "transport_smearing": 1e-3}, "at least 0.025"),
        ({"kernel": Kernel("periodic", 20.1), "oscillating": True}, "an even number of steps"),
        ({"cutoff": 10}, "default does not use cutoff"),
        ({"method": "tsvd", "shape": 1}, "tsvd does not use shape"),
        ({"method": "mem", "sign": "signed"}, "mem does not use sign"),
        ({"method": "hlt", "uv_power": 2}, "hlt does not use uv_power"),
        ({"method": "tsvd", "omega_top": 3}, "tsvd does not use omega_top"),
        ({"method": "rbf_gaussian", "oscillating": True}, "does not use oscillating"),
    ],
)
def test_a_bad_option_names_the_cause(options, message):
    value = np.exp(-TAU)
    with pytest.raises(QgpTablesError, match=message):
        reconstruct(Correlator.with_errors(TAU, value, value / 100), **options)


def test_even_times_alone_cannot_show_partners():
    tau = np.arange(2, 20, 2)
    with pytest.raises(QgpTablesError, match="no sign alternates"):
        reconstruct(with_noise(tau, np.exp(-tau / 2), 0.01), oscillating=True)


def test_bare_arrays_are_not_a_correlator():
    with pytest.raises(QgpTablesError, match="Give a Correlator"):
        reconstruct((TAU, TAU, TAU))
