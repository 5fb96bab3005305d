from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support.headings import decorated

from qgptables import QgpTablesError
from qgptables.inputs.table import Layout
from qgptables.spectra.data.reading import read_correlator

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
        ROWS.replace("\n", " ! contact\n", 1).replace("1 0.4", "1\t0.4"),
        "# t C sig meff meff_err\n" + ROWS.replace("\n", " 0.5 0.3\n"),
        "0 1.5(1)\n0.5 0.80(5)\n1 4.0(2)e-1\n1.5 0.200(10)\n",
        "0 1.5 +- 0.1\n0.5 0.8 +- 0.05\n1 0.4 +- 0.02\n1.5 0.2 +- 0.01\n",
        f"tau,G,rel_err\n0,1.5,{1 / 15}\n0.5,0.8,0.0625\n1,0.4,0.05\n1.5,0.2,0.05\n",
        f"# t G err/G\n0 1.5 {1 / 15}\n0.5 0.8 0.0625\n1 0.4 0.05\n1.5 0.2 0.05\n",
        f"tau,G,error%\n0,1.5,{100 / 15}\n0.5,0.8,6.25\n1,0.4,5\n1.5,0.2,5\n",
        "# T = 1.5 Tc, vector correlator, 96^3 x 10\n# residual: relative 1e-12\n" + ROWS,
        "# column 1: tau\n# column 2: G\n# column 3: error\n" + ROWS,
        f"tau G err[\\mathrm{{\\%}}]\n0 1.5 {100 / 15}\n0.5 0.8 6.25\n1 0.4 5\n1.5 0.2 5\n",
        "t/a,G [GeV],dG [MeV]\n0,1.5,100\n0.5,0.8,50\n1,0.4,20\n1.5,0.2,10\n",
        "# the pion correlator of the ensemble with a = 0.06 fm\n" + ROWS.replace("0.02", "2.*^-2"),
        "$\\tau$,$G(\\tau)$,$\\delta G$\n" + ROWS.replace(" ", ","),
        f"tau,G,error [%]\n0,1.5,{100 / 15}\n0.5,0.8,6.25\n1,0.4,5\n1.5,0.2,5\n",
    ],
)
def test_files_as_people_save_them(text):
    found, _ = read_correlator(saved(text))
    np.testing.assert_allclose(
        [found.tau, found.value, np.sqrt(found.covariance.diagonal())],
        np.loadtxt(ROWS.splitlines()).T,
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows"),
        ("0 1\n1 2\n2 3\n3 4\n", "has no errors"),
        (ROWS.replace("\n", " 7\n"), "is not clear"),
        ("x error y\n" + ROWS, "is not clear"),
        (ROWS + "2 0.1\n", "line 5: 2 values"),
        (ROWS.replace("0.8", "nan"), "line 2: column 2 = 'nan' is not a finite number"),
        (ROWS.replace("1.5 0.1", "n/a 0.1") + "2 0.1 0.01\n", "line 1"),
        ("#REF! 2 0.1\n" + ROWS, "line 1: column 1 = '#REF!'"),
        ("# t meff meff_err\n" + ROWS, "needs columns of tau and G"),
        ("# t G stat syst\n" + ROWS.replace("\n", " 0.1\n"), "'stat' .* is not clear"),
        ("# t G err sys_err\n" + ROWS.replace("\n", " 0.1\n"), "'sys_err' .* is not clear"),
        ("# t G(t) relative error\n" + ROWS, "3 values stand under the 4 headings"),
        (
            "t [fm],G [GeV],dG [MeV]\n" + ROWS.replace(" ", ",").replace("0.1\n", "1 fm\n"),
            "cannot be",
        ),
        (ROWS.replace("\n", " contact\n", 1), "line 2: 3 values"),
        ("tau G err[1e-3]\n" + ROWS, "cannot be in 1e-3"),
        ("tau G[1e-3] err\n" + ROWS, "cannot be in 1e-3"),
        ("# 1:t 2:G 3:relerr\n" + ROWS, "line 1: .* or a column"),
        ("# the errors here are all relative\n" + ROWS, "line 1: .* or a column"),
        ("# t G err\n# err x 1000\n" + ROWS, "line 2: "),
        (ROWS.replace("0.1\n", "0.1 # in %\n"), "line 1: .* names a unit"),
        (ROWS.replace(" 0.0", " -0.0"), "imaginary part"),
        ("40 12 1\n" + ROWS, "line 1 holds only whole numbers.* --skip-lines 1"),
        ("# col 1: tau\n# col 2: error\n# col 3: G\n" + ROWS, "line 1: .* or a column"),
        ("# Column 3: variance\n" + ROWS, "line 1: .* or a column"),
        ("tau G err\n# [a] [a^-3] [pct]\n" + ROWS, "line 2: .* names a unit"),
        ("tau G err\n# (1) (10^-3) (10^-6)\n" + ROWS, "line 2: .* names a unit"),
        ("# errors are fractional here\ntau G err\n" + ROWS, "line 1: .* names a unit"),
        ("pion 0 1 1\nkaon 1 1 1\n", "is not clear"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(text, message):
    with pytest.raises(QgpTablesError, match=message):
        read_correlator(saved(text))


def test_the_user_names_columns_and_relative_errors():
    path = saved("a b c d\n" + ROWS.replace("\n", " 0.5\n"))
    found, account = read_correlator(
        path, Layout(["tau[a]", "G", "-", "error"]), relative_errors=True
    )
    np.testing.assert_allclose(found.error, found.value / 2)
    assert "errors as relative ones. Skipped: line 1, as the header; column 3" in account


@pytest.mark.parametrize("labels", [None, [0, 0.5, 1, 1.5], list("abcd")])
def test_a_covariance_from_pandas_must_agree_with_the_errors(labels):
    error = np.loadtxt(ROWS.splitlines())[:, 2]
    matrix = np.outer(error, error) * (0.5 + 0.5 * np.eye(4))
    pd.DataFrame(matrix, labels, labels).to_csv("cov.csv")
    found, _ = read_correlator(saved(ROWS), covariance=Path("cov.csv"))
    np.testing.assert_allclose(found.covariance, matrix)
    np.save("cov.npy", 400 * matrix)
    with pytest.raises(QgpTablesError, match=r"0\.1 in g\.txt, but 2 by the covariance"):
        read_correlator(saved(ROWS), covariance=Path("cov.npy"))


@pytest.mark.parametrize("column", range(3))
def test_a_decorated_heading_means_the_same_or_is_refused(column):
    clean, _ = read_correlator(saved(ROWS))
    headings = ["tau", "corr", "err"]
    for heading, changes_meaning in decorated(headings[column], np.random.default_rng(column)):
        headings[column] = f'"{heading}"'
        path = saved(",".join(headings) + "\n" + ROWS.replace(" ", ","))
        if changes_meaning:
            with pytest.raises(QgpTablesError):
                read_correlator(path)
        else:
            np.testing.assert_array_equal(read_correlator(path)[0].covariance, clean.covariance)


def test_the_account_gives_units_and_the_kind_of_error():
    _, account = read_correlator(saved("t[fm] G[GeV^3] err\n" + ROWS))
    assert (
        "tau from 't' in fm, G from 'G' in GeV^3, error from 'err', errors as absolute" in account
    )
