import csv
import io

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from qgptables import QgpTablesError
from qgptables.cli.app import app
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.inference.measurements import require_distinct
from qgptables.heavy_quark.product.results import posterior_from
from qgptables.pipeline.runner import obtain
from qgptables.store.references import References

TABLE = r"""#: name: Table 3
#: description: R_AA against centrality, global error 9%, invented for a test.
#: PT [GEV],,,0.0-30.0
#: SQRT(S)/NUCLEON [GeV],,,5020.0
#: GLOBAL UNC. PP,,,3 %
#: GLOBAL UNC. MB,,,+3.5 % -4.5 %
Centrality [PCT],Centrality [PCT] LOW,Centrality [PCT] HIGH,$R_{\rm AA}$,stat +,stat -,sys +,sys -
5.0,0.0,10.0,0.3,0.03,-0.03,0.05,-0.03
30.0,10.0,50.0,0.5,0.12,-0.12,10%,-10%

"""
RECIPE = '[[heavy_quark.data.sets]]\nfile = "mine.csv"\nsystem = "pbpb_5020"\nstate = "1S"\n'
NO_GLOBAL = "global_error = 0\n"
ONLY_OWN_DATA = """
[heavy_quark]
sampling = { steps = 400, draws = 100 }
prior.a4 = [0.1, 0.3]

[heavy_quark.data]
published = false
"""


@pytest.fixture
def read(tmp_path, load):
    def read_table(table, keys="", name="mine.csv"):
        (tmp_path / name).write_text(table)
        (data,) = load(RECIPE.replace("mine.csv", name) + keys).settings.heavy_quark.data.sets
        return data

    return read_table


@pytest.mark.parametrize(
    "table",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n").upper(),
        TABLE.replace(",", ";").replace(".", ","),
        "My table\n\n" + TABLE.replace(",", "\t"),
        TABLE.replace("Centrality [PCT] LOW,Centrality [PCT] HIGH,", "")
        .replace("5.0,0.0,10.0", "0-10")
        .replace("30.0,10.0,50.0", "10 -- 50"),
        TABLE.replace(
            "test.\n", "test, in\n\n0-10, 10-50.\n#: data_file: t.yaml\n#: data_license: CC0\n"
        ),
        TABLE.replace("30.0,10.0,50.0,0.5,0.12", "3D1,1D1,5D1,5D-1,1.2*^-1").replace("10%", "5D-2"),
        TABLE.replace("\n\n", "\n75.0,50.0,100.0,-,0,0,0,0\n"),
        TABLE.replace("0.05,-0.03", "0.08,"),
        "#: keyword reactions: P P --> UPSI X | PB PB --> UPSI X\n" + TABLE,
        "#: RE,,,Pb+Pb $\\to$ Y(1S) X\n#: YRAP,,,-2.4-2.4\n#: ABS(YRAP),,,0 -- 1.2\n" + TABLE,
        "#: YRAP,,,-0.5 -- 0.5\n#: y,,,-0.5--0.5\n#: RAP,,,-2.4 -- 1\n" + TABLE,
        TABLE.replace("invented", "in PbPb and pp"),
    ],
    ids=range(13),
)
def test_a_table_as_people_save_it(read, table):
    data = read(table)
    assert (data.axis, data.low, data.high) == ("centrality", (0, 10), (10, 50))
    assert data.raa == (0.3, 0.5)
    assert (*data.error, data.global_error) == pytest.approx((0.05, 0.13, 0.05))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("0.03,-0.03,0.05,-0.03", "-,-,-,-", "0 to 10 has no error"),
        ("10.0,50.0", "10.0,150.0", "outside the model's range"),
        ("0.0,10.0,0.3", "0.0,10.0,30", "not per cent"),
        ("0.0,10.0,0.3", "0.0,10.0,<0.3", "line 8"),
        ("5.0,0.0,10.0", "#N/A,#N/A,#N/A", "line 8"),
        ("#: PT", "#: YRAP,,,2.5-4.0\n#: PT", "only at mid-rapidity"),
        ("#: PT", "#: keyword cmenergies: 2760.0\n#: PT", "its system is at 5020"),
        (
            "0.0,10.0,0.3,0.03,-0.03,0.05,-0.03\n30.0,10.0,50.0",
            "0,0.1,0.3,1,1,1,1\n0.3,0.1,0.5",
            "not fractions",
        ),
        ("0.0-30.0", "10-30", "selects pT from 10 to 30"),
        ("5020.0", "2760.0", "its system is at 5020"),
        ("3 %", "0.03", "recipe's global_error"),
        ("3 %", "8 % (1S)", "recipe's global_error"),
        ("UNC. PP", "UNC. PP 2S", "recipe's global_error"),
        ("GLOBAL UNC. PP", "LUMINOSITY UNC.", "recipe's global_error"),
        ("#: GLOBAL", "# GLOBAL", "recipe's global_error"),
        ("#: PT", "#: ABS(RAP),,,2.5-4.0\n#: PT", "only at mid-rapidity"),
        ("#: PT", "#: $|y_{cms}|$,,,$> 2$\n#: PT", "only at mid-rapidity"),
        ("#: PT", "#: y,,,forward\n#: PT", "has no number"),
        ("#: PT", "#: ARM,,,forward\n#: PT", "qualifier ARM = forward is not known"),
        ("#: PT", "#: RE,,,PB PB --> UPSILON(2S) X\n#: PT", "not of the recipe's state"),
        ("#: PT", "#: RE,,,PB PB --> Y(1S+2S) X\n#: PT", "not of the recipe's state"),
        ("#: PT", "#: RE,,,PB PB --> J/PSI(1S) X\n#: PT", "not of an Upsilon"),
        ("#: PT", "#: keyword reactions: PB PB --> D0 X\n#: PT", "do not include Upsilon"),
        (r"$R_{\rm AA}$", "UPSILON(2S) RAA", "not of the recipe's state"),
        (r"$R_{\rm AA}$", "RAA(2S)/RAA(1S)", "no column of R_AA"),
        (r"$R_{\rm AA}$", "v2", "no column of R_AA"),
        ("30.0,10.0,50.0", "25.0,0.0,50.0", "rows 1 and 2 overlap"),
        ("[PCT] HIGH", "[PCT] END", "one edge of the bins"),
        ("sys +,sys -", "lumi +,lumi -", "'lumi' is not known"),
        ("sys +,sys -", "stat +,stat -", "stands twice"),
        ("stat +,stat -", "Stat,stat -", "two sides of one error"),
        ("0.05,-0.03", "?,-0.03", "line 8"),
        ("30.0,10.0,50.0,0.5,0.12,-0.12,10%,-10%", "a,b,c,d,e,f,g,h", "line 9"),
        ("#: PT", "#: RE,,,P PB --> UPSI(1S) X\n#: PT", "It is of P PB"),
        ("#: PT", "#: keyword reactions: ZR ZR --> UPSI X\n#: PT", "It is of ZR ZR"),
        ("#: PT", "#: keyword reactions: XE XE --> UPSI X\n#: PT", "It is of XE XE"),
        ("invented", r"in $\mathrm{p}$--Pb", "It is of p--Pb"),
        ("Table 3", "XeXe", "It is of XeXe"),
        ("invented", "in $^{96}_{44}Zr + ^{96}_{44}Zr$", r"It is of Zr \+ Zr"),
        ("5.0,0.0", "# errors in %\n5.0,0.0", "line 8: .* says how to read"),
        ("0.05,-0.03", "0.05,-0.03 # upper limit", "line 8: .* says how to read"),
        ("invented", "in Ru+Ru and Zr+Zr", r"It is of Ru\+Ru"),
        (r"$R_{\rm AA}$", "R_AuAu", "It is of auau"),
        ("#: PT", "#: ABS(YRAP),,,1.6-2.4\n#: PT", "includes 0"),
        ("#: PT", "#: YRAP,,,-2.4--1.6\n#: PT", "includes 0"),
        ("#: PT", "#: y,,,$1.2 < |y| < 2.4$\n#: PT", "includes 0"),
        (r"$R_{\rm AA}$", "RAA [%]", "is in per cent"),
        ("sys +,sys -", "sys \N{PER MILLE SIGN} +,sys \N{PER MILLE SIGN} -", "is not known"),
        ("Centrality", "Rapidity", "no column of centrality"),
        ("\n\n", "\n" + TABLE, "Several blocks"),
    ],
    ids=range(50),
)
def test_a_table_that_cannot_be_fitted_names_the_cause(read, old, new, message):
    with pytest.raises(QgpTablesError, match=message):
        read(TABLE.replace(old, new))


def test_the_unit_of_a_column_that_the_recipe_names_counts(read):
    table = "q [MeV],RAA,stat\n500-1500,0.3,0.03\n"
    assert read(table, NO_GLOBAL + 'columns.pt = "q [MeV]"').high == (1.5,)
    assert read("pT,RAA,stat_pct\n1,0.3,10\n", NO_GLOBAL).error == pytest.approx([0.03])
    with pytest.raises(QgpTablesError, match="cannot be in 1e-3"):
        read("pT,RAA,fit [1e-3]\n1,0.3,3\n", NO_GLOBAL + 'point_errors = ["fit [1e-3]"]')


def test_a_point_in_two_sets_is_refused(tmp_path, load):
    (tmp_path / "mine.csv").write_text(TABLE)
    halves = load(f"{RECIPE}rows = [1]\n{RECIPE}rows = [2]").settings.heavy_quark.data.sets
    assert [data.raa for data in halves] == [(0.3,), (0.5,)]
    with pytest.raises(QgpTablesError, match="would count twice"):
        load(f"{RECIPE}{RECIPE}rows = [2]")


def test_a_published_set_is_not_fitted_again_as_the_users(files):
    published = catalogue.read_raa(files)
    require_distinct(published)
    again = published[0].model_copy(update={"name": "mine", "axis": "n_part"})
    with pytest.raises(QgpTablesError, match="'mine' hold the same points"):
        require_distinct([*published, again])


def test_a_total_error_is_not_added_to_its_parts(read):
    data = read("pT,RAA,stat +,sys +,Total +\n1,0.3,0.03,0.04,0.05\n", NO_GLOBAL)
    assert data.error == (0.05,)
    parts = "cent,RAA,stat,sys_a,sys_b,sys_total\n0-10,0.3,0.03,0.024,0.032,0.04\n"
    assert read(parts, NO_GLOBAL).error == pytest.approx([0.05])
    with pytest.raises(QgpTablesError, match="cannot stand for"):
        read(parts, NO_GLOBAL + "common_errors = ['sys_a']")
    with pytest.raises(QgpTablesError, match="cannot stand for"):
        read(parts.replace("0.024", "0.1"), NO_GLOBAL)


def test_the_recipe_picks_a_block_and_rows_with_their_own_qualifiers(read):
    second = TABLE.replace("3 %", "0 %").replace("30.0,10.0,50.0", "25.0,0.0,50.0")
    data = read(TABLE + second, "block = 2\nrows = [2]")
    assert (data.low, data.high, data.raa) == ((0,), (50,), (0.5,))
    assert data.global_error == pytest.approx(0.04)
    assert read(TABLE + "#: YRAP,,,3-4\nCentrality,Npart\n5,359\n") == read(TABLE)


def test_the_recipe_names_columns(read):
    table = (
        "c,supp,stat,fit [%],TAA +,TAA -,note\n5,0.5,0.03,8,.01,-.03,1\n20,0.8,0.06,10,-.08,.08,2"
    )
    keys = """columns = { centrality = "c", raa = "supp" }
    point_errors = ["fit [%]"]
    common_errors = ["TAA"]
    skip = ["note"]"""
    data = read(table, NO_GLOBAL + keys)
    assert data.error == pytest.approx([0.05, 0.1])
    np.testing.assert_allclose(data.common_errors, [[0.04, -0.1]])
    with pytest.raises(QgpTablesError, match="is a ratio"):
        read(table.replace("supp", "2S/1S"), keys.replace("supp", "2S/1S"))


def test_train_shows_the_set_before_it_fits(tmp_path):
    (tmp_path / "mine.csv").write_text("My title\n" + TABLE)
    (tmp_path / "mine.toml").write_text(RECIPE + "rows = [2]")
    arguments = ["train", "hadron_gas", "--workers", "1", "--recipe", str(tmp_path / "mine.toml")]
    output = CliRunner().invoke(app, arguments).output
    assert "block 1 of 1, 1 of 2 rows" in output
    assert "'stat' as error, 'sys' as error" in output
    assert "skipped: rows 1" in output
    assert "skipped: free text in lines 1" in output
    assert "global error 5.00%" in output
    assert "centrality 10 to 50: R_AA = 0.5 +- 0.13" in output


def as_yaml(low, high, raa, stat, percent):
    values = [
        {
            "value": value,
            "errors": [
                {"label": "stat", "asymerror": {"plus": error * 1.5, "minus": -error / 2}},
                {"label": "sys", "symerror": f"{share}%"},
            ],
        }
        for value, error, share in zip(raa, stat, percent, strict=True)
    ]
    bins = [{"low": a, "high": b} for a, b in zip(low, high, strict=True)]
    qualifier = {"name": "GLOBAL UNCERTAINTY", "units": "%", "value": 2.5}
    return yaml.safe_dump(
        {
            "independent_variables": [{"header": {"name": "PT", "units": "GEV"}, "values": bins}],
            "dependent_variables": [
                {"header": {"name": "V2"}, "values": values[::-1]},
                {"header": {"name": "$R_{AA}$"}, "qualifiers": [qualifier], "values": values},
            ],
        }
    )


def as_csv(rng, low, high, raa, stat, percent):
    edges = [
        {"PT [GEV] LOW": low, "PT [GEV] HIGH": high},
        {"pt_min": low, "pt_max": high},
        {"$p_{T}$ [GeV/c]": [f"{a}-{b}" for a, b in zip(low, high, strict=True)]},
    ]
    errors = [
        {"stat +": stat, "stat -": np.negative(stat), "sys +": [f"{each}%" for each in percent]},
        {"stat": stat, "syst [%]": percent},
    ]
    columns = list((rng.choice(edges) | {"RAA": raa} | rng.choice(errors)).items())
    rng.shuffle(columns)
    rows = [
        ["#: GLOBAL UNCERTAINTY", "", "2.5 %"],
        *zip(*([n, *c] for n, c in columns), strict=True),
    ]
    separator, text = rng.choice(list(",;\t")), io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(rows)
    return text.getvalue().replace(".", "," if separator == ";" else ".")


@pytest.mark.parametrize("seed", range(20))
def test_a_set_in_any_accepted_form_reads_back_equal(read, seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(1, 9)
    edges = np.cumsum(rng.integers(1, 7, count + 1) / 2).tolist()
    low, high = edges[:-1], edges[1:]
    raa, stat = rng.uniform(0.01, 1, (2, count)).round(4).tolist()
    percent = rng.integers(1, 30, count).tolist()
    numbers = (low, high, raa, stat, percent)
    for data in (read(as_csv(rng, *numbers)), read(as_yaml(*numbers), name="mine.yaml")):
        assert (data.axis, data.global_error) == ("pt", 0.025)
        np.testing.assert_array_equal([data.low, data.high, data.raa], [low, high, raa])
        np.testing.assert_allclose(data.error, np.hypot(stat, np.multiply(raa, percent) / 100))


@pytest.mark.parametrize("text", ["a: [", "- 1", "dependent_variables: [{values: []}]"])
def test_broken_yaml_is_refused(read, text):
    with pytest.raises(QgpTablesError, match="not a table in HEPData's YAML"):
        read(text, name="mine.yaml")


def test_a_table_with_no_errors_is_refused(read):
    with pytest.raises(QgpTablesError, match="has no errors"):
        read("pT,RAA\n1,0.3\n")


def test_hepdatas_own_layouts_are_read(read, crosscheck):
    text = (
        (crosscheck / "hepdata_example_star.csv")
        .read_text()
        .replace("$D_{s}/D^{0}$ yield ratio,", "$R_{AA}$,")
    )
    text = text.replace("cmenergies: 200", "cmenergies: 5020").replace(
        "AU AU --> CHARGED", "PB PB --> UPSILON"
    )
    data = read(text, NO_GLOBAL)
    assert (data.axis, data.low[0], data.raa[0]) == ("pt", 1.485, 0.378)
    quoted = "'$N_{part}$','R$_{AA}$','stat +','stat -'\n100,0.5,0.1,-0.1\n"
    assert read(quoted, NO_GLOBAL).axis == "n_part"


def test_own_data_are_fitted_offline_on_the_shipped_emulators(
    tmp_path, load, cache, workers, closed_url, monkeypatch
):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    (tmp_path / "mine.csv").write_text(TABLE)
    recipe = load(ONLY_OWN_DATA + RECIPE)
    assert recipe.settings.heavy_quark.fits == ["joint", "paper", "pbpb_5020"]
    stages = recipe.with_inputs(recipe.stages_named(["hq_fit_joint"]))
    posterior = posterior_from(obtain(stages, workers, References()), "joint")
    assert [path.name.split("-")[0] for path in cache.glob("stages/*")] == ["hq_fit_joint"]
    assert posterior.chi2 < 1
    *_, a4, _ = posterior.pooled_draws.T
    assert 0.1 <= a4.min() < a4.max() <= 0.3

    (tmp_path / "mine.csv").unlink()  # the written recipe holds the numbers themselves
    assert load(recipe.to_toml()).to_toml() == recipe.to_toml()
