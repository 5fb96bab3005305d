import gzip
import io

import numpy as np
import pandas as pd
import pytest
from support.headings import decorated

from qgptables import QgpTablesError
from qgptables.inputs import text
from qgptables.inputs.column import Column
from qgptables.inputs.table import Layout
from qgptables.query.points import listed_points

COORDINATES = dict.fromkeys(["temperature", "mu_b", "mu_s"], "GeV")


@pytest.fixture
def read(tmp_path):
    def read(content, keep=(), **layout):
        path = tmp_path / "points.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return in_gev(listed_points(COORDINATES, path, Layout(**layout), keep))

    return read


def in_gev(points):
    return {name: column.numbers("GeV").tolist() for name, column in points.columns.items()}


@pytest.mark.parametrize(
    "content",
    [
        "temperature,mu_b\n0.155,0.2\n0.3,-0.05\n",
        "\ufeffT,muB\r\n0.155,0.2\r\n\r\n,\r\n0.3,-0.05",
        "Scan of temperature, run 3\n\nTemperature;MU_B;\n0,155;0,2;\n0,3;-0,05;\n",
        "# T [MeV]  mu_B (MeV)\n 155   200\n 3e2  \N{MINUS SIGN}50  # the last\n",
        "T_MeV\t\N{GREEK SMALL LETTER MU}B\n155\t200 MeV\n0.3GeV\t-.05\n",
        "temperature mu_b\n155 MeV 0.2\n300MeV -5.0D-2\n",
        ',"mu_b","temperature"\n0,"0.2","0.155"\n1,"-0.05","0.3"\n',
        'temperature,mu_b\n"0,155","0,2"\ntemperature,mu_b\n"0,3","-0,05"\n',
        "# T mu_b\n0.155,0.2\n# T mu_b\n0.3,-0.05\n",
        "# T mu_b\n# Au+Au at 200 GeV [1]\n# -----\n0.155 0.2\n# 0.6 fm\n0.3 -0.05\n",
        "# all in MeV, at 200 GeV\nT [MeV],mu-b [MeV]\n155,200\n300,-50\n",
        "$T$ [$\\mathrm{MeV}$],$\\mu_{\\rm B}$/GeV\n1.55*^2,0.2\n300,-5.*^-2\n",
        "# grid 100 x 100, a[fm] = 0.026\n# at e = 0.18 GeV/fm^3\nT,mu_b\n0.155,0.2\n0.3,-0.05\n",
        "# T, mu_b\n# made by hand\n0.155\t0.2 ! first\n0.3 -0.05\n",
    ],
)
def test_files_as_people_save_them(read, content):
    assert read(content) == {"temperature": [0.155, 0.3], "mu_b": [0.2, -0.05]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("temperature,mu_baryon\n0.2,0.1\n", "unknown heading 'mu_baryon'"),
        ("Temperature\ntemperature,mu_x\n0.2,0.1\n", "headings of line 1|unknown heading 'mu_x'"),
        ("0.2,0.1\n", "no header line"),
        ("", "has no rows"),
        ("temperature,T\n0.2,0.3\n", "stands twice"),
        ("temperature,mu_b\n", "no rows"),
        ("temperature,mu_b\n0.2\n", "line 2: 1 values stand under"),
        ("temperature,mu_b\n0,2,0,1\n", "line 2: 4 values"),
        ("temperature,mu_b\n0.2,0\n0.3\n0.4,0\n", "line 3: 1 values"),
        ("temperature,mu_b\n0.2,0\n0.3,0\n0.4", "line 4: 1 values stand in a table of 2"),
        ("temperature,mu_b\n0.2,0\nend of run\n", "line 3: 1 values stand in a table of 2"),
        ("temperature,mu_b\n0.2,0\n,0.1\n", "line 3: temperature = '' is not a finite number"),
        ("temperature,mu_b\nMeV,MeV\n155,0\n", "line 2: temperature = 'MeV'"),
        ("temperature,mu_b\n0.2,nan\n", "not a finite number"),
        ("temperature,mu_b\n0.2,1e999\n", "not a finite number"),
        ("temperature,mu_b\n#DIV/0!,0\n0.2,0\n", "line 2: temperature = '#DIV/0!'"),
        ("temperature,mu_b\n0.2 fm,0\n", "cannot be in fm"),
        ("T [K],mu_b\n0.2,0\n", "cannot be in K"),
        ("temperature;mu_b\n1,234;0.1\n", "one decimal mark"),
        ("# T muB\n0.155 0.05\n# T muS\n0.155 0.05\n", "line 3: these headings differ"),
        ("# T muB\n0.155 0.3\n# muB T\n0.3 0.155\n", "line 3: these headings differ"),
        ("# T muB\n0.155 0.3\n# T[MeV] muB\n155 0.3\n", "line 3: these headings differ"),
        ("T,muB\n0.155,0.3\nmuB,T\n0.3,0.155\n", "line 3: T = 'muB'"),
        ("# T muB\n# [1/fm] [1/fm]\n0.8 0.5\n", "line 2: .* names a unit"),
        ("T,muB\n% Units: GeV, MeV\n0.2,0.5\n", "line 2: .* names a unit"),
        ("# T muB\n# (fm^-1) -\n0.8 0\n", "line 2: .* names a unit"),
        ("# [MeV] [MeV]\n# T muB\n0.155 0.5\n", "line 1: .* names a unit"),
        ("# [MeV] [MeV]\nT[GeV] muB[GeV]\n0.155 0.5\n", "line 1: .* names a unit"),
        ("mu_B in MeV\nT[MeV] muB\n155 0.5\n", "line 1: .* names a unit"),
        ("T muB\n0.155 0.5 # mu in MeV\n", "line 2: .* names a unit"),
        ("# mu_B = 0.3 GeV\nT\n0.155\n", "line 1: .* or a column"),
        ("# muB T\n# T muB\n0.155 0.3\n", "line 2: these headings differ"),
        (
            "T,\N{GREEK SMALL LETTER MU}\N{COMBINING CIRCUMFLEX ACCENT}_B\n0.2,0.5\n",
            "unknown heading",
        ),
        ("T,mu_b [1/a]\n0.2,0.5\n", "cannot be in 1/a"),
        ("# muB/T = 2\nT\n0.2\n", "line 1: .* or a column"),
        ("T,mu_b\n0.2,0\n#######,0.1\n", "line 3: T = '#######'"),
        ("T,mu_b [meV]\n0.2,0\n", "cannot be in meV"),
        (",T\n0.05,0.2\n0.1,0.2\n", "unknown heading ''"),
        ("temperature,mu_b\n0.2,0\n".encode("utf-16"), "not text in UTF-8"),
    ],
)
def test_a_file_that_could_be_misread_is_refused(read, content, message):
    with pytest.raises(QgpTablesError, match=message):
        read(content)


def test_the_user_can_name_and_leave_out_columns(read):
    assert read("x y z\n7 155 0.2\n", names=["-", "T[MeV]", "mu_s"]) == {
        "temperature": [0.155],
        "mu_s": [0.2],
    }
    assert read("# T\n# [MeV]\n155\n", names=["T[MeV]"]) == {"temperature": [0.155]}
    with pytest.raises(QgpTablesError, match="names a unit"):
        read("# T muB\n# [MeV] [1/fm]\n155 0.5\n", names=["T[MeV]", "mu_b"])
    assert read("# T\n# [run 2]\n0.2\n") == {"temperature": [0.2]}
    with pytest.raises(QgpTablesError, match="3 columns, but --columns names 2"):
        read("7 155 0.2\n", names=["T", "mu_b"])


def test_a_kept_time_is_not_taken_for_a_temperature(read):
    assert read("t,T\n0.6,0.2\n", keep=["t"]) == {"temperature": [0.2]}


def test_inverse_fermi_are_converted(read):
    assert read("T [fm^-1]\n1\n")["temperature"] == [pytest.approx(0.1973269804)]


def test_all_that_is_skipped_is_said(tmp_path):
    (tmp_path / "p.csv").write_text("A scan\n,T\n0,0.2\n# 1,0.3\n,T\n2,0.4\n")
    account = listed_points(COORDINATES, tmp_path / "p.csv", Layout()).account
    assert account.endswith(
        "2 rows, with temperature from 'T' in GeV. "
        "Skipped: line 1, as a title; a comment; a repeated header; the row index."
    )


def test_binary_files_and_standard_input(tmp_path, monkeypatch):
    np.save(tmp_path / "p.npy", [[0.2, 0.1]])
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(b"0.2 0.1\n")))
    for path in (tmp_path / "p.npy", text.STANDARD_INPUT):
        points = listed_points(COORDINATES, path, Layout(["T", "mu_b"]))
        assert in_gev(points) == {"temperature": [0.2], "mu_b": [0.1]}
    np.save(tmp_path / "p.npy", [[0.2 + 1j]])
    with pytest.raises(QgpTablesError, match="real numbers"):
        listed_points(COORDINATES, tmp_path / "p.npy", Layout(["T"]))


def test_a_file_past_the_size_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(text, "MAX_BYTES", 10)
    with pytest.raises(QgpTablesError, match="past the limit"):
        read("temperature\n0.2\n")


@pytest.mark.parametrize(
    ("cell", "value", "error"),
    [
        ("0.123(4)", 0.123, 0.004),
        ("-0.70000(70)", -0.7, 0.0007),
        ("1.23(45)e-5", 1.23e-5, 0.45e-5),
        ("12.3(1.2)", 12.3, 1.2),
        ("120(3)", 120, 3),
        ("0,5(1)", 0.5, 0.1),
        ("1e-3 +- 2e-5", 1e-3, 2e-5),
    ],
)
def test_numbers_with_their_errors(cell, value, error):
    np.testing.assert_allclose(Column("G", [cell]).values_and_errors(), [[value], [error]])


@pytest.mark.parametrize("seed", range(60))
def test_a_table_in_any_accepted_form_reads_back_equal(read, seed):
    rng = np.random.default_rng(seed)
    names = rng.permutation(list(COORDINATES))[: rng.integers(2, 4)].tolist()
    frame = pd.DataFrame(rng.normal(size=(rng.integers(1, 6), len(names))), columns=names)
    headings = [rng.choice([name, name.upper(), f"{name} [GeV]"]) for name in names]
    separator = rng.choice([",", ";", "\t", " ", "|"])
    written = io.StringIO(newline="")
    written.write(rng.choice(["", "\ufeff", "My scan\n\n", "# run 7\n"]))
    if rng.random() < 0.5:
        header = rng.choice([" ", separator]).join(headings)
        np.savetxt(written, frame, delimiter=separator, header=header)
    else:
        frame.to_csv(
            written,
            sep=separator,
            header=headings,
            index=separator != " " and rng.random() < 0.5,
            decimal=rng.choice([".", ","]),
            lineterminator=rng.choice(["\n", "\r\n", "\n\n"]),
        )
    assert read(written.getvalue()) == frame.to_dict("list")


@pytest.mark.parametrize(
    ("content", "names", "skipped"),
    [
        ("T,mu_b\n0.2,0\n,\n\n0.3,0\n", [], "a row of empty cells"),
        ('T\n""\n0.2\n""\n', [], "a row of empty cells (2 times)"),
        ("0,1,2\n0.2,0,0\n", list(COORDINATES), "line 1, as the header"),
    ],
)
def test_what_could_be_a_row_is_never_skipped_in_silence(tmp_path, content, names, skipped):
    (tmp_path / "p.csv").write_text(content)
    account = listed_points(COORDINATES, tmp_path / "p.csv", Layout(names)).account
    assert account.endswith(f"Skipped: {skipped}.")


@pytest.mark.parametrize(
    ("top", "names"), [("", ["fit"]), ("fit\n", []), ("My fits\nfit\n", []), ("# fit\n", [])]
)
def test_a_file_of_labels_alone_keeps_all_its_rows(tmp_path, top, names):
    (tmp_path / "p.txt").write_text(f"{top}joint\npaper\nauau_200\n")
    points = listed_points({"fit": None}, tmp_path / "p.txt", Layout(names))
    assert list(points.columns["fit"].cells) == ["joint", "paper", "auau_200"]


@pytest.mark.parametrize(
    ("wanted", "heading", "value"),
    [
        ("GeV fm^-3", "e [1/fm^4]", 0.1973269804),
        ("GeV fm^-3", "e [GeV^4]", 0.1973269804**-3),
        ("GeV fm^-3", "e [MeV/fm\N{SUPERSCRIPT THREE}]", 1e-3),
        ("GeV fm^-3", "e (GEV FM-3)", 1),
        ("fm^-3", "e [MeV^3]", 197.3269804**-3),
        ("fm", "e [1/GeV]", 0.1973269804),
    ],
)
def test_natural_units(wanted, heading, value):
    name, unit = text.split_heading(heading)
    assert Column(name, ["1"], unit).numbers(wanted) == pytest.approx([value], rel=1e-11)


@pytest.mark.parametrize("seed", range(5))
def test_a_decorated_heading_means_the_same_or_is_refused(read, seed):
    rng = np.random.default_rng(seed)
    for heading, changes_meaning in decorated("mu_b", rng):
        try:
            found = read(f'T,"{heading}"\n0.2,0.5\n')
        except QgpTablesError:
            assert changes_meaning, heading
        else:
            assert not changes_meaning, heading
            assert found == {"temperature": [0.2], "mu_b": [0.5]}


def test_a_unit_in_the_header_does_not_settle_a_note_on_another_column(read):
    with pytest.raises(QgpTablesError, match="names a unit"):
        read("# mu in MeV\nT[GeV] mu\n0.2 0.5\n", names=["T", "mu_b"])


@pytest.mark.parametrize(
    ("content", "names"), [("0.2,\n0.2,0.1\n0.3,0.1\n", ["T", "mu_b"]), ("T\n0.2\n\n0.3\n\n", [])]
)
def test_rows_with_gaps_can_be_kept(tmp_path, content, names):
    (tmp_path / "p.csv").write_text(content)
    layout = Layout(names, keeps_empty_rows=True)
    assert listed_points(COORDINATES, tmp_path / "p.csv", layout).count == 3


def test_lines_at_the_top_can_be_skipped(read):
    assert read("# [MeV]\n7 8 9\nT\n0.2\n", skip_lines=2) == {"temperature": [0.2]}


def test_gzip_is_read_within_the_limit(tmp_path, monkeypatch):
    path = tmp_path / "p.txt.gz"
    path.write_bytes(gzip.compress(b"T\n" + b"0.2\n" * 1000))
    assert listed_points(COORDINATES, path, Layout()).count == 1000
    monkeypatch.setattr(text, "MAX_BYTES", 1000)
    with pytest.raises(QgpTablesError, match="past the limit"):
        listed_points(COORDINATES, path, Layout())
    path.write_bytes(path.read_bytes()[:15])
    with pytest.raises(QgpTablesError, match="not a whole gzip file"):
        listed_points(COORDINATES, path, Layout())


@pytest.mark.parametrize("name", ["p.h5", "p.npz"])
def test_a_file_of_many_arrays_is_sent_to_python(tmp_path, name):
    with pytest.raises(QgpTablesError, match=r"Release\(RELEASE\)\.evaluate"):
        listed_points(COORDINATES, tmp_path / name, Layout())


@pytest.mark.parametrize("separator", [" ", ",", ";", "\t", "|"])
def test_the_quick_way_to_split_rows_gives_the_same_cells(separator):
    rng = np.random.default_rng(0)
    pieces = [*'1.e+-a#"%', " ", "\t", "MeV", *[separator] * 4]
    lines = ["1" + "".join(rng.choice(pieces, rng.integers(6))) for _ in range(5000)]
    quick = {line: rows[0] for line in lines if (rows := text.simple_rows([line], separator))}
    assert len(quick) > 100
    assert quick == {line: text.split_cells(line, separator) for line in quick}
