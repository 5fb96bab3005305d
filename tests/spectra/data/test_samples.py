from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from qgptables import Correlator, QgpTablesError
from qgptables.inputs.table import Layout
from qgptables.inputs.text import MAX_BYTES
from qgptables.spectra.data import catalogue
from qgptables.spectra.data.samples import read_samples
from qgptables.spectra.methods.correlator import MAX_TIMES

TAU = np.arange(1, 9)
PATH = Path("samples.txt")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def drawn(count=12, seed=0):
    return 0.6**TAU * (1 + 0.01 * np.random.default_rng(seed).normal(size=(count, len(TAU))))


def long(samples):
    """Return rows of sample, tau, G and an error."""
    index, tau = np.meshgrid(np.arange(len(samples)), TAU, indexing="ij")
    return np.column_stack([index.ravel(), tau.ravel(), samples.ravel(), samples.ravel() / 100])


def by_time(samples):
    return pd.DataFrame(samples.T).add_prefix("cfg").assign(tau=TAU).set_index("tau")


LAYOUTS = {
    "a row for each time": (lambda s: np.savetxt(PATH, np.c_[TAU, s.T], delimiter=","), {}),
    "a row for each sample": (lambda s: np.savetxt(PATH, s), {"tau_start": 1}),
    "pandas, by time": (lambda s: by_time(s).reset_index().to_csv(PATH), {}),
    "pandas, numbered": (lambda s: pd.DataFrame(s.T, pd.Index(TAU, name="t")).to_csv(PATH), {}),
    "pandas, by sample": (lambda s: pd.DataFrame(s).to_csv(PATH), {"tau_start": 1}),
    "pandas, no index": (lambda s: pd.DataFrame(s).to_csv(PATH, index=False), {"tau_start": 1}),
    "long": (lambda s: np.savetxt(PATH, long(s)[::-1], header="cfg t C err"), {}),
    "long, named": (
        lambda s: np.savetxt(PATH, long(s)),
        {"layout": Layout(["sample", "tau", "G", "-"])},
    ),
    "long, in blocks": (
        lambda s: np.savetxt(PATH, long(s)[:, 1:3]),
        {"layout": Layout(["tau", "G"])},
    ),
    "after a mean and an error": (
        lambda s: np.savetxt(PATH, np.c_[TAU, s.mean(axis=0), s.std(axis=0), s.T]),
        {"layout": Layout(["tau", "-", "-", "samples"])},
    ),
}


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_samples_in_any_layout_read_back_equal(layout, seed):
    write, options = LAYOUTS[layout]
    samples = drawn(count=5 + 7 * seed, seed=seed)
    write(samples)
    found, account = read_samples(PATH, "raw", **options)
    wanted = Correlator.from_samples(TAU, samples, "raw")
    np.testing.assert_array_equal(found.tau, TAU)
    np.testing.assert_allclose(found.value, wanted.value, rtol=1e-13)
    np.testing.assert_allclose(found.error, wanted.error, rtol=1e-10)
    assert f"{len(samples)} raw samples at 8 times" in account


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (drawn(), {}, "not a rising tau"),
        (long(drawn()), {}, "not a rising tau"),
        (long(drawn()), {"tau_start": 0}, "column 1 holds times or an index"),
        (long(drawn())[:, 1:] * [0.1, 1, 1], {"tau_start": 0}, "column 1 holds times"),
        (long(drawn())[1:], {"layout": Layout(["sample", "tau", "G", "-"])}, "lacks tau = 1"),
        (long(drawn())[[0, 0, 1]], {"layout": Layout(["sample", "tau", "G", "-"])}, "stands twice"),
        (np.c_[TAU, drawn().T], {"tau_start": 1}, "holds times or an index"),
        (np.vstack([TAU, drawn()]), {"tau_start": 1}, "line 1 may hold .* times"),
        (
            np.vstack([drawn().mean(0), drawn().std(0), drawn()]),
            {"tau_start": 1},
            "line 1 and line 2",
        ),
        (np.vstack([drawn(), drawn().mean(0)]), {"tau_start": 1}, "line 13 may hold a mean"),
        (
            np.vstack([drawn(), drawn().std(0)]),
            {"tau_start": 1, "layout": Layout(["samples"])},
            "line 13 may hold",
        ),
        (np.c_[10 * np.arange(12), drawn()], {}, "rows may be the other"),
        (drawn().T, {"tau_start": 1}, "rows may be the other"),
        (np.c_[np.r_[0, TAU], np.vstack([np.arange(12) ** 2, drawn().T])], {}, "line 1 holds"),
        (long(drawn(200)), {"layout": Layout(["sample", "G", "tau", "-"])}, "in the right order"),
        (np.c_[TAU - 1, TAU, drawn().T], {}, "column 2 may hold"),
        (np.c_[TAU, drawn().mean(axis=0), drawn().T], {}, "column 2 may hold a mean"),
        (np.c_[TAU, drawn().T, drawn().std(axis=0)], {}, "column 14 may hold"),
    ],
)
def test_what_is_no_sample_is_never_taken_for_one(rows, options, message):
    np.savetxt(PATH, rows)
    with pytest.raises(QgpTablesError, match=message):
        read_samples(PATH, "raw", **options)


@pytest.mark.parametrize("header", ["", "a1,a2,a3,a4,a5,a6,a7,a8\n"])
def test_a_first_row_with_a_gap_is_no_header(header):
    np.savetxt(PATH, drawn(), delimiter=",", fmt="%.6f")
    PATH.write_text(header + "," + PATH.read_text().partition(",")[2])
    with pytest.raises(QgpTablesError, match=r"not a finite number|is not clear"):
        read_samples(PATH, "raw", tau_start=1)


def test_a_long_line_loses_no_sample():
    np.savetxt(PATH, np.c_[TAU, drawn(10_000).T], delimiter=",")
    assert read_samples(PATH, "raw").correlator.samples == 10_000
    assert PATH.stat().st_size / len(TAU) * MAX_TIMES < MAX_BYTES


def test_real_files(files):
    with pytest.raises(QgpTablesError, match="are samples is not clear"):
        read_samples(files[catalogue.VECTOR], "jackknife")
    vector, _ = read_samples(
        files[catalogue.VECTOR], "jackknife", Layout(["tau", "-", "-", "samples"])
    )
    np.testing.assert_allclose(vector.error, np.loadtxt(files[catalogue.VECTOR])[:, 2], rtol=1e-3)
    eta_s, account = read_samples(files[catalogue.ETA_S], "raw", tau_start=0)
    assert eta_s.samples == 225
    assert "Skipped: the tag etas" in account


@pytest.mark.parametrize("stem", ["t", "tau=", "G_", "", "x"])
@pytest.mark.parametrize("names", [[], ["-", "samples"]])
def test_headings_with_times_must_agree_with_those_used(stem, names):
    pd.DataFrame(drawn(), columns=[f"{stem}{2 * each}" for each in TAU]).to_csv(PATH)
    with pytest.raises(QgpTablesError, match=r"are not the times 2, 3, 4|line 1 may hold"):
        read_samples(PATH, "raw", Layout(names), tau_start=2)
    if stem or not names:  # under the user's names, bare numbers could be a row
        found, _ = read_samples(PATH, "raw", Layout(names), tau_start=2, tau_step=2)
        np.testing.assert_array_equal(found.tau, 2 * TAU)


@pytest.mark.parametrize("seed", range(20))
def test_noisy_samples_are_not_taken_for_summaries(seed):
    rng = np.random.default_rng(seed)
    noise = rng.standard_t(4, size=(30, len(TAU))).cumsum(axis=1)
    samples = 0.6**TAU + 0.05 * noise
    np.savetxt(PATH, samples)
    assert read_samples(PATH, "raw", tau_start=1).correlator.samples == 30


@pytest.mark.parametrize("noise", [0.01, 0.1, 1])
@pytest.mark.parametrize("layout", ["a row for each sample", "a row for each time", "long, named"])
@pytest.mark.parametrize("with_mean", [True, False])
def test_an_error_is_never_averaged_in(layout, noise, with_mean):
    samples = 0.6**TAU * np.random.default_rng(0).normal(1, noise, size=(30, len(TAU)))
    summaries = [samples.mean(axis=0)] * with_mean + [samples.std(axis=0, ddof=1) / np.sqrt(30)]
    write, options = LAYOUTS[layout]
    write(np.vstack([samples, *summaries]))
    with pytest.raises(QgpTablesError, match="may hold a mean, an error"):
        read_samples(PATH, "raw", **options)


def test_naming_the_columns_lets_no_index_or_mean_through():
    pd.DataFrame(drawn()).to_csv(PATH)
    with pytest.raises(QgpTablesError, match="holds times or an index"):
        read_samples(PATH, "raw", Layout(["samples"]), tau_start=1)
    np.savetxt(PATH, np.c_[TAU, drawn().mean(axis=0), drawn().T])
    with pytest.raises(QgpTablesError, match="column 2 may hold a mean"):
        read_samples(PATH, "raw", Layout(["tau", "samples"]))


@pytest.mark.parametrize("heading", ["{}", "t{}", "C2pt_t{}"])
def test_times_in_a_comment_must_agree_too(heading):
    np.savetxt(PATH, 1e18 * drawn(), header=" ".join(map(heading.format, 2 * TAU)))
    with pytest.raises(QgpTablesError, match="are not the times 1, 2, 3"):
        read_samples(PATH, "raw", tau_start=1)
    assert read_samples(PATH, "raw", tau_start=2, tau_step=2).correlator.samples == 12
