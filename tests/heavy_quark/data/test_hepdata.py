import pytest

from qgptables import QgpTablesError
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
ONLY_OWN_DATA = """
[heavy_quark]
sampling = { steps = 400, draws = 100 }
prior.a4 = [0.1, 0.3]

[heavy_quark.data]
published = false
"""


@pytest.fixture
def read(tmp_path, load):
    def read_table(table):
        (tmp_path / "mine.csv").write_text(table)
        (data,) = load(RECIPE).settings.heavy_quark.data.sets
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
    ],
    ids=range(5),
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
        ("0.0,10.0,0.3", "0.0,10.0,-", "line 8"),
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
        ("3 %", "0.03", "not in per cent"),
        (r"$R_{\rm AA}$", "v2", "no header line"),
        ("Centrality", "Rapidity", "no column of centrality"),
        ("sys -\n", "Npart\n", "is not an error"),
        ("\n\n", "\n" + TABLE, "more than one table"),
    ],
    ids=range(15),
)
def test_a_table_that_cannot_be_fitted_names_the_cause(read, old, new, message):
    with pytest.raises(QgpTablesError, match=message):
        read(TABLE.replace(old, new))


def test_a_total_error_is_not_added_to_its_parts(read):
    data = read("pT,RAA,stat +,sys +,Total +\n1,0.3,0.03,0.04,0.05\n")
    assert data.error == (0.05,)


def test_a_table_with_no_errors_is_refused(read):
    with pytest.raises(QgpTablesError, match="has no errors"):
        read("pT,RAA\n1,0.3\n")


def test_hepdatas_own_layouts_are_read(read, crosscheck):
    text = (
        (crosscheck / "hepdata_example_star.csv")
        .read_text()
        .replace("$D_{s}/D^{0}$ yield ratio,", "$R_{AA}$,")
    )
    text = text.replace("cmenergies: 200", "cmenergies: 5020")
    data = read(text)
    assert (data.axis, data.low[0], data.raa[0]) == ("pt", 1.485, 0.378)
    quoted = "'$N_{part}$','R$_{AA}$','stat +','stat -'\n100,0.5,0.1,-0.1\n"
    assert read(quoted).axis == "n_part"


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
