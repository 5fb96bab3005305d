from pathlib import Path

import numpy as np
import pytest

from qgptables import QgpTablesError
from qgptables.spectra.data import catalogue
from qgptables.spectra.data.reading import read_correlator, read_samples

ROWS = "0 1.5 0.1\n0.5 0.8 0.05\n1 0.4 0.02\n1.5 0.2 0.01\n"


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("g.txt").write_text(text)
    return Path("g.txt")


@pytest.mark.parametrize(
    "text",
    [
        ROWS,
        "Run 12, 48 configurations\n\n# tau G(tau) dG\n" + ROWS.replace("\n", "\r\n\r\n"),
        "\ufeffTime,Mean,Std. error\n" + ROWS.replace(" ", ","),
        "tau;G;error;\n" + ROWS.replace(" ", ";").replace(".", ","),
        ROWS.replace(".", ","),
        "row\terr\tt\tC(t)\n"
        "7\t1e-1\t0\t1.5\n8\t.05\t0.5\t0.8\n9\t2.0D-2\t1\t0.4\n10\t0.01\t1.5\t0.2\n",
        "".join(f"pion {row}\n" for row in ROWS.splitlines()),
        "tau,G,error,remark\n" + ROWS.replace(" ", ",").replace("\n", ",checked\n"),
    ],
    ids=range(8),
)
def test_files_as_people_save_them(text):
    found = read_correlator(saved(text))
    np.testing.assert_allclose(
        [found.tau, found.value, np.sqrt(found.covariance.diagonal())],
        np.loadtxt(ROWS.splitlines()).T,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("0 1\n1 2\n2 3\n3 4\n", "has no errors"),
        (ROWS.replace("\n", " 7\n"), "is not clear"),
        ("x error y\n" + ROWS, "is not clear"),
        (ROWS + "2 0.1\n", "line 5 has 2 values"),
        (ROWS.replace("0.8", "nan"), "line 2: column 2 = 'nan' is not a finite number"),
        (ROWS.replace("1.5 0.1", "n/a 0.1") + "2 0.1 0.01\n", "line 1"),
        ("#REF! 2 0.1\n" + ROWS, "line 1: column 1 = '#REF!'"),
    ],
    ids=range(8),
)
def test_a_file_that_could_be_misread_is_refused(text, message):
    with pytest.raises(QgpTablesError, match=message):
        read_correlator(saved(text))


def test_samples_in_either_layout(files):
    vector = read_samples(files[catalogue.VECTOR], "jackknife", tau_start=None, tau_step=1)
    assert vector.samples == 10  # its mean and its error are not taken for samples
    np.testing.assert_allclose(
        np.sqrt(vector.covariance.diagonal()), np.loadtxt(files[catalogue.VECTOR])[:, 2], rtol=1e-3
    )
    assert read_samples(files[catalogue.ETA_S], "raw", tau_start=0, tau_step=1).samples == 225
    for path, start in [(files[catalogue.ETA_S], None), (files[catalogue.VECTOR], 0)]:
        with pytest.raises(QgpTablesError, match="--tau-start"):
            read_samples(path, "raw", tau_start=start, tau_step=1)
