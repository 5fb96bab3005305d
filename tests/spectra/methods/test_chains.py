import numpy as np
import pytest

from qgptables import Correlator, Kernel, QgpTablesError, reconstruct
from qgptables.spectra.methods.chains import MOST_BINS, memory_of
from qgptables.spectra.methods.preparation import prepare

TAU = np.arange(1.0, 21)
VALUE = np.exp(-0.4 * TAU) + 2 * np.exp(-0.9 * TAU)
ROOT = np.linalg.cholesky(0.8 ** np.abs(TAU[:, None] - TAU))


def chain(count, memory, seed):
    """Each sample has the relative error 0.05, and the correlation `memory` with the last."""
    rows = np.random.default_rng(seed).normal(size=(count, len(TAU))) @ ROOT.T
    for row in range(1, count):
        rows[row] = memory * rows[row - 1] + np.sqrt(1 - memory**2) * rows[row]
    return VALUE * (1 + 0.05 * rows)


@pytest.mark.parametrize("memory", [0.4, 0.8])
def test_the_errors_of_a_chain_are_those_of_its_mean(memory):
    time = (1 + memory) / (2 * (1 - memory))
    chains = [chain(1000, memory, seed) for seed in range(20)]
    assert np.mean([memory_of(each).time for each in chains]) == pytest.approx(time, rel=0.2)
    errors = [Correlator.from_samples(TAU, each, "raw").error / VALUE for each in chains]
    assert np.mean(errors) == pytest.approx(0.05 * np.sqrt(2 * time / 1000), rel=0.06)


def test_a_weak_slow_mode_counts_in_the_errors():
    chains = [chain(2000, 0, seed) + 0.3 * chain(2000, 49 / 51, 99 + seed) for seed in range(20)]
    errors = [Correlator.from_samples(TAU, each, "raw").error / VALUE for each in chains]
    assert np.mean(errors) == pytest.approx(0.05 * np.sqrt((1 + 0.3**2 * 50) / 2000), rel=0.12)


def test_a_time_at_which_g_was_normalised_is_left_out():
    rows = chain(50, 0, seed=0)
    found = Correlator.from_samples(TAU, rows / rows[:, :1], "raw")
    assert found.tau.tolist() == TAU[1:].tolist()
    assert "tau = 1 is the same" in found.notes[-1]


def test_jackknife_samples_of_a_chain_get_the_same_errors_and_keep_their_number():
    raw = chain(400, 0.6, seed=0)
    jackknife = Correlator.from_samples(TAU, (raw.sum(axis=0) - raw) / 399, "jackknife")
    np.testing.assert_allclose(jackknife.error, Correlator.from_samples(TAU, raw, "raw").error)
    assert len(jackknife.deviations) == 400
    assert "bin them" in jackknife.notes[0]


@pytest.mark.parametrize("count", [10, 30, 300])
def test_independent_samples_are_left_as_they_are(count):
    for seed in range(30):
        rows = chain(count, 0, seed)
        found = Correlator.from_samples(TAU, rows, "raw")
        np.testing.assert_allclose(found.covariance, np.cov(rows.T) / count)


def test_a_given_bin_is_the_plain_one_and_says_if_it_is_too_small():
    rows = chain(400, 0.8, seed=0)
    binned = Correlator.from_samples(TAU, rows, "raw", bin=4)
    means = rows.reshape(100, 4, -1).mean(axis=1)
    np.testing.assert_allclose(binned.covariance, np.cov(means.T) / 100)
    assert "errors are too small" in binned.notes[0]


def test_no_sample_is_dropped_and_the_bins_are_limited():
    rows = chain(2 * MOST_BINS + 7, 0, seed=0)
    found = Correlator.from_samples(TAU, rows, "raw")
    np.testing.assert_allclose(found.value, rows.mean(axis=0))
    assert found.samples <= MOST_BINS


@pytest.mark.parametrize(
    ("memory", "kind", "size", "message"),
    [
        (0.98, "raw", None, "chain is too short"),
        (0, "raw", 50, "leaves too few bins of the 100 samples"),
        (0, "raw", 0, "at least 1"),
        (0, "raw", 2.5, "whole number"),
        (0, "bootstrap", 2, "Only raw samples"),
    ],
)
def test_a_chain_that_gives_no_errors_is_refused(memory, kind, size, message):
    with pytest.raises(QgpTablesError, match=message):
        Correlator.from_samples(TAU, chain(100, memory, seed=0), kind, bin=size)


def test_a_chain_gives_its_mass_and_says_how_it_was_binned():
    for seed in range(5):
        facts = reconstruct(Correlator.from_samples(TAU, chain(600, 0.7, seed), "raw")).attrs
        assert abs(facts["lowest_peak"] - 0.4) < 3 * facts["lowest_peak_error"]
        assert "bins of" in facts["notes"]


def estimated(count, seed):
    rows = chain(count, 0, seed)
    return Correlator.with_covariance(TAU, rows.mean(axis=0), np.cov(rows.T) / count)


@pytest.mark.parametrize("count", [15, 30, 200])
def test_a_covariance_shows_how_many_configurations_are_behind_it(count):
    found = [prepare(estimated(count, seed), Kernel()).samples for seed in range(20)]
    assert np.median(found) == pytest.approx(count, rel=0.15)


def test_a_count_that_is_given_stands_and_an_exact_covariance_has_none():
    assert prepare(estimated(30, 0).with_configurations(90), Kernel()).samples == 90
    exact = Correlator.with_covariance(TAU, VALUE, ROOT @ ROOT.T)
    assert prepare(exact, Kernel()).samples is None


def test_thirty_configurations_keep_their_mass_with_no_option():
    for seed in range(10):
        facts = reconstruct(estimated(30, seed)).attrs
        assert abs(facts["lowest_peak"] - 0.4) < 3 * facts["lowest_peak_error"]
