import numpy as np
import pytest
from support.mock_spectra import TAU

from qgptables import Correlator, Kernel, QgpTablesError
from qgptables.spectra.methods.preparation import prepare, whitening_of


def test_mirror_images_count_twice_only_if_they_differ():
    tau = np.arange(1, 10)
    symmetric = np.cosh(tau - 5)
    for values, variances in [(symmetric, [1] * 5), (symmetric + 1e-3 * tau, [0.5] * 4 + [1])]:
        folded = prepare(Correlator.with_errors(tau, values, np.ones(9)), Kernel("periodic", 10))
        assert folded.tau.tolist() == [1, 2, 3, 4, 5]
        np.testing.assert_allclose(folded.covariance.diagonal(), variances)


def test_each_kind_of_sample_gives_the_error_of_the_mean():
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(40, 5))
    jackknife = (raw.sum(axis=0) - raw) / 39
    bootstrap = raw[rng.integers(40, size=(4000, 40))].mean(axis=1)
    for kind, samples, tolerance in [
        ("raw", raw, 1e-12),
        ("jackknife", jackknife, 1e-12),
        ("bootstrap", bootstrap, 0.1),
    ]:
        variances = Correlator.from_samples(range(5), samples, kind).covariance.diagonal()
        np.testing.assert_allclose(variances, raw.var(axis=0, ddof=1) / 40, rtol=tolerance)


@pytest.mark.parametrize(("samples", "trusted"), [(100, 8), (9, 4), (5, 2)])
def test_whitening_is_exact_where_it_is_trusted_and_elsewhere_only_widens_errors(samples, trusted):
    rows = np.random.default_rng(0).normal(size=(samples, 8)).cumsum(axis=1)
    correlator = Correlator.from_samples(range(8), rows, "raw")
    whiten = whitening_of(correlator, trusted_share=0.5).matrix
    variances = np.linalg.eigvalsh(whiten @ correlator.covariance @ whiten.T)
    hotelling = (samples - trusted) / (samples - 1)
    assert np.isclose(variances, hotelling).sum() == trusted
    assert variances.max() == pytest.approx(hotelling)


@pytest.mark.parametrize(
    ("make", "message"),
    [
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
        make(TAU, np.exp(-TAU))
