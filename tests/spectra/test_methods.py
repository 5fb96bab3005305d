import numpy as np
import pytest
from scipy.integrate import quad

from qgptables import Correlator, Kernel, QgpTablesError, open_table, reconstruct
from qgptables.spectra import catalogue, diffusion, mocks
from qgptables.spectra.linear import TruncatedSvd
from qgptables.spectra.problem import Problem
from qgptables.store.checks import read_checks

PARA_I, PARA_II = mocks.CASES.values()


def noisy(peaks, noise=1e-4):
    return mocks.noisy(mocks.exactly(peaks), noise, np.random.default_rng(0))


def test_the_papers_method_gives_independently_computed_values():
    value = mocks.on_the_grid(PARA_I)
    svd = TruncatedSvd(
        Problem.of(Correlator.with_errors(mocks.TAU, value, value), Kernel(), 10), "gaussian", 0.4
    )
    rho = svd.solve(10).rho
    np.testing.assert_allclose(
        [value[0], *svd.singular[[0, 9]]], [0.259036524, 3.67330923, 1.84394709e-5], rtol=1e-8
    )
    np.testing.assert_allclose(
        rho[[49, 99, 174, 249]], [0.134583, 0.694821, 0.045996, 0.307826], atol=1e-6
    )
    assert mocks.relative_error(rho, mocks.breit_wigner(PARA_I, mocks.OMEGA)) == pytest.approx(
        0.208689, abs=1e-6
    )


def test_the_table_has_the_known_scores_of_the_linear_methods(default_release):
    table = open_table("spectra", release="v1", source=default_release.parent)
    errors = np.sqrt(
        ((table["rho"] - table["rho_true"]) ** 2).sum("omega")
        / (table["rho_true"] ** 2).sum("omega")
    ).mean("draw")
    known = {
        "rbf_gaussian": [0.21, 0.36, 2.66],
        "tsvd": [0.36, 0.36, 0.60],
        "tikhonov": [0.23, 0.26, 0.35],
    }
    for algorithm, scores in known.items():
        np.testing.assert_allclose(
            errors.sel(case="para_i", algorithm=algorithm), scores, atol=0.006
        )
    assert (table["status"].sel(case="para_ii", algorithm="mem") == 2).all()
    assert {c.status for c in read_checks(default_release) if c.name.startswith("default on")} == {
        "passed"
    }


def test_the_shipped_spectra_are_what_the_code_gives(default_release):
    stored = open_table("spectra", release="v1", source=default_release.parent).sel(
        case="para_ii", algorithm="default", noise=1e-3, draw=3
    )
    result = reconstruct(
        mocks.noisy(mocks.on_the_grid(PARA_II), 1e-3, np.random.default_rng(3)), omega_max=10
    )
    np.testing.assert_allclose(result["rho_smeared_high"], stored["rho_smeared_high"], atol=5e-3)


def test_the_picard_criterion_keeps_more_of_better_data():
    cutoffs = [
        TruncatedSvd(Problem.of(noisy(PARA_I, noise), Kernel(), 10), "gaussian").picard_cutoff()
        for noise in (1e-2, 1e-4, 1e-7)
    ]
    assert 3 < cutoffs[0] < cutoffs[1] < cutoffs[2] < 20


@pytest.mark.parametrize("peaks", [PARA_I, PARA_II])
def test_nothing_depends_on_units(peaks):
    data = noisy(peaks, 1e-3)
    plain = reconstruct(data)
    scaled = reconstruct(
        Correlator.with_covariance(data.tau * 197, data.value * 1e-9, data.covariance * 1e-18)
    )
    np.testing.assert_allclose(scaled["omega"] * 197, plain["omega"], rtol=1e-12)
    for name in ("rho", "rho_smeared_high"):
        np.testing.assert_allclose(scaled[name].values * 1e9 / 197, plain[name], atol=1e-4)
    np.testing.assert_allclose(
        reconstruct(data, Kernel(measure="dw"))["rho"] * 2 * np.pi, plain["rho"], atol=1e-4
    )


def test_data_that_no_positive_spectrum_fits_are_reported():
    signed, forced = reconstruct(noisy(PARA_II)), reconstruct(noisy(PARA_II), sign="positive")
    assert (signed.attrs["method"], signed.attrs["positive_fits"]) == (
        "default (smooth, signed)",
        0,
    )
    assert "No positive spectrum fits" in signed.attrs["notes"]
    assert "does NOT describe the data" in forced.attrs["notes"]
    assert reconstruct(noisy(PARA_I)).attrs["notes"] == ""


@pytest.mark.parametrize("name", ["thermal", "periodic"])
def test_a_spectrum_is_recovered_through_a_kernel_with_a_period(name):
    def kernel(tau, w):
        return np.cosh(w * (tau - 4)) * (
            1 / np.sinh(4 * w) if name == "thermal" else 2 * np.exp(-4 * w)
        )

    def rho(w):
        return w * np.exp(-((w - 1.5) ** 2))

    tau = np.arange(0, 8, 0.25)
    value = np.array([quad(lambda w, t=t: kernel(t, w) * rho(w) / np.pi, 0, 12)[0] for t in tau])
    data = Correlator.with_errors(
        tau, value * (1 + 1e-4 * np.random.default_rng(0).normal(size=32)), 1e-4 * value
    )
    result = reconstruct(data, Kernel(name, 8, "dw/pi"))
    assert result.sizes["tau"] == 16
    assert mocks.relative_error(result["rho"].values, rho(result["omega"].values)) < 0.1
    assert np.isfinite(Kernel(name, 8)(tau, np.array([1e-9, 1e6]))).all()


@pytest.mark.parametrize("energy", [0.1, 0.3, 1.0, 1.4])
@pytest.mark.parametrize("noise", [3e-3, 1e-5])
def test_sharp_states_are_found_however_heavy_or_precise(energy, noise):
    tau = np.arange(64)
    value = sum(np.exp(-e * tau) + np.exp(-e * (64 - tau)) for e in (energy, energy + 0.4))
    data = Correlator.with_errors(
        tau, value * (1 + noise * np.random.default_rng(0).normal(size=64)), noise * value
    )
    result = reconstruct(data, Kernel("periodic", 64))
    assert result.attrs["method"] == "default (sharp, positive)"
    assert result.attrs["lowest_peak"] == pytest.approx(energy, abs=1e-3)


@pytest.mark.parametrize("points", [100, 1000])
def test_more_times_do_no_harm(points, monkeypatch):
    monkeypatch.setattr(mocks, "TAU", np.linspace(0, 10, points))
    result = reconstruct(noisy(PARA_I))
    assert result.attrs["notes"] == ""
    assert (
        mocks.relative_error(
            result["rho"].values, mocks.breit_wigner(PARA_I, result["omega"].values)
        )
        < 0.2
    )


def test_mirror_images_count_twice_only_if_they_differ():
    tau, value, kernel = np.arange(1, 10), np.cosh(np.arange(1, 10) - 5), Kernel("periodic", 10)
    for values, variances in [(value, [1] * 5), (value + 1e-3 * tau, [0.5] * 4 + [1])]:
        folded = Correlator.with_errors(tau, values, np.ones(9)).prepared(kernel)
        assert folded.tau.tolist() == [1, 2, 3, 4, 5]
        np.testing.assert_allclose(folded.covariance.diagonal(), variances)


def test_each_kind_of_sample_gives_the_error_of_the_mean():
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(40, 5))
    jackknife, bootstrap = (
        (raw.sum(axis=0) - raw) / 39,
        raw[rng.integers(40, size=(4000, 40))].mean(axis=1),
    )
    for kind, samples, tolerance in [
        ("raw", raw, 1e-12),
        ("jackknife", jackknife, 1e-12),
        ("bootstrap", bootstrap, 0.1),
    ]:
        variances = Correlator.from_samples(range(5), samples, kind).covariance.diagonal()
        np.testing.assert_allclose(variances, raw.var(axis=0, ddof=1) / 40, rtol=tolerance)


def test_few_samples_are_ordinary():
    rng, value = np.random.default_rng(1), mocks.exactly(PARA_I)
    data = Correlator.from_samples(mocks.TAU, value * (1 + 1e-3 * rng.normal(size=(10, 30))), "raw")
    for correlator in (data, Correlator.with_covariance(data.tau, data.value, data.covariance)):
        result = reconstruct(correlator)
        assert "26 smallest correlation eigenvalues were raised" in result.attrs["notes"]
        assert result.attrs["lowest_peak"] == pytest.approx(2, abs=0.15)


def test_real_correlators_give_their_ground_states_and_weights(files):
    measured = catalogue.read_correlators(files)
    for name, energy, weight in [("eta_s", 0.4162, 0.04768), ("eta_b", 0.2562, 0.50617**2)]:
        result = reconstruct(*measured[name][:2], tau_min=measured[name].tau_min)
        assert result.attrs["lowest_peak"] == pytest.approx(energy, rel=0.02)
        assert result["rho"].sel(omega=slice(0, 0.55)).integrate("omega") == pytest.approx(
            weight, rel=0.02
        )
        assert result.attrs["chi2"] < 1.3 * result.sizes["tau"]


def test_the_diffusion_mock_obeys_kubo_and_its_integrals():
    t, drag = 0.2, diffusion.true_drag(0.2)
    height = diffusion.transport_peak(np.array(1e-8), t, drag) / 1e-8
    assert 2 * np.pi * t * height / (6 * diffusion.susceptibility(t)) == pytest.approx(
        6.981, abs=1e-3
    )
    kernel = Kernel("thermal", 1 / t)
    slow = quad(
        lambda w: kernel(np.ones(1), np.array([w]))[0, 0] * diffusion.transport_peak(w, t, drag),
        0,
        80,
        points=[drag, 1],
        epsrel=1e-12,
    )
    assert diffusion._peak_correlator(np.ones(1), t, drag) == pytest.approx(slow[0], rel=1e-9)


def test_the_table_says_where_diffusion_is_not_constrained(default_release):
    table = open_table("diffusion", release="v1", source=default_release.parent).sel(
        temperature=0.2
    )
    assert (table["status"].sel(noise=1e-3) > 0).all()
    assert (table["status"].sel(noise=1e-5) == 0).all()
    np.testing.assert_allclose(table["two_pi_t_d"].sel(noise=1e-6), 6.981, rtol=0.01)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g), Kernel("thermal", 5)),
            "beyond the period",
        ),
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g), tau_min=9.5),
            "Only 2 distinct times",
        ),
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g), omega_max=-1),
            "must be positive",
        ),
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g), method="best"),
            "no method 'best'",
        ),
        (lambda t, g: reconstruct(Correlator.with_errors(t, g, g), omega_max=1e5), "at most 200"),
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g), method="tsvd", cutoff=31),
            "Give 1 to 30",
        ),
        (
            lambda t, g: reconstruct(Correlator.with_errors(t, g, g / 100), Kernel("thermal", 10)),
            "makes them equal",
        ),
        (lambda t, g: reconstruct((t, g, g)), "Give a Correlator"),
        (lambda t, g: Correlator.with_errors(t, g, 0 * g), "not positive"),
        (lambda t, g: Correlator.with_errors(t, g, -g), "not positive"),
        (lambda t, g: Correlator.with_errors(t.round(), g, g), "is repeated"),
        (lambda t, g: Correlator.with_errors(t - 1, g, g), "is negative"),
        (lambda t, g: Correlator.with_errors(t[:3], g[:3], g[:3]), "from 4 to 1000 times, not 3"),
        (lambda t, g: Correlator.with_errors(t, g * np.nan, g), "NaN"),
        (lambda t, g: Correlator.with_covariance(t, g, np.eye(29)), "30 x 30"),
        (lambda t, g: Correlator.with_covariance(t, g, np.tri(30)), "not symmetric"),
        (lambda t, g: Correlator.from_samples(t, [g, 2 * g], "raw"), "too few"),
        (lambda t, g: Kernel("thermal"), "needs a positive period"),
        (lambda t, g: Kernel(period=3), "has no period"),
    ],
)
def test_bad_input_names_the_cause(make, message):
    with pytest.raises(QgpTablesError, match=message):
        make(mocks.TAU, np.exp(-mocks.TAU))
