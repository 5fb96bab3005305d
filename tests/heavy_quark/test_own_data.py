import numpy as np
import pytest

from qgptables import QgpTablesError
from qgptables.heavy_quark.collisions import IMPACT_FM
from qgptables.heavy_quark.fit_stages import fit_from
from qgptables.heavy_quark.forward_stages import media_from
from qgptables.pipeline import runner as training
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS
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


def load(tmp_path, table, more=""):
    (tmp_path / "mine.csv").write_text(table)
    (tmp_path / "mine.toml").write_text(more + RECIPE)
    return load_recipe(tmp_path / "mine.toml", PRODUCTS)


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
def test_a_table_as_people_save_it(tmp_path, table):
    (data,) = load(tmp_path, table).settings.heavy_quark.data.sets
    assert (data.axis, data.low, data.high, data.raa) == (
        "centrality",
        [0, 10],
        [10, 50],
        [0.3, 0.5],
    )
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
def test_a_table_that_cannot_be_fitted_names_the_cause(tmp_path, old, new, message):
    with pytest.raises(QgpTablesError, match=message):
        load(tmp_path, TABLE.replace(old, new))


def test_a_total_error_is_not_added_to_its_parts(tmp_path):
    (data,) = load(
        tmp_path, "pT,RAA,stat +,sys +,Total +\n1,0.3,0.03,0.04,0.05\n"
    ).settings.heavy_quark.data.sets
    assert data.error == [0.05]


def test_a_table_with_no_errors_is_refused(tmp_path):
    with pytest.raises(QgpTablesError, match="has no errors"):
        load(tmp_path, "pT,RAA\n1,0.3\n")


def test_hepdatas_own_layouts_are_read(tmp_path, crosscheck):
    text = (
        (crosscheck / "hepdata_example_star.csv")
        .read_text()
        .replace("$D_{s}/D^{0}$ yield ratio,", "$R_{AA}$,")
    )
    text = text.replace("cmenergies: 200", "cmenergies: 5020")
    (data,) = load(tmp_path, text).settings.heavy_quark.data.sets
    assert (data.axis, data.low[0], data.raa[0]) == ("pt", 1.485, 0.378)
    quoted = "'$N_{part}$','R$_{AA}$','stat +','stat -'\n100,0.5,0.1,-0.1\n"
    assert load(tmp_path, quoted).settings.heavy_quark.data.sets[0].axis == "n_part"


def test_own_data_are_fitted_offline_on_the_shipped_emulators(
    tmp_path, cache, workers, closed_url, monkeypatch
):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    more = "[heavy_quark]\nsampling = { steps = 400, draws = 100 }\nprior.a4 = [0.1, 0.3]\n"
    recipe = load(tmp_path, TABLE, more + "[heavy_quark.data]\npublished = false\n")
    assert recipe.settings.heavy_quark.fits == ["joint", "paper", "pbpb_5020"]
    fit = fit_from(
        training.obtain(
            training.with_inputs(recipe, ["hq_fit_joint"]), workers, References(), set()
        ),
        "joint",
    )
    assert [path.name.split("-")[0] for path in cache.glob("stages/*")] == ["hq_fit_joint"]
    assert fit.info["chi2"] < 1
    assert 0.1 <= fit.arrays["draws"][..., 4].min() < fit.arrays["draws"][..., 4].max() <= 0.3
    (tmp_path / "mine.csv").unlink()  # the written recipe holds the numbers themselves
    (tmp_path / "whole.toml").write_text(recipe.to_toml())
    assert load_recipe(tmp_path / "whole.toml", PRODUCTS).to_toml() == recipe.to_toml()


def test_music_files_replace_the_solver(tmp_path, cache, workers, crosscheck):
    files = [str(crosscheck / "music_native_evolution_all_xyeta.dat")] * len(IMPACT_FM)
    (tmp_path / "mine.toml").write_text(f"[heavy_quark.medium.music]\nauau_200 = {files}")
    stages = training.with_inputs(
        load_recipe(tmp_path / "mine.toml", PRODUCTS), ["hq_medium_auau_200"]
    )
    (first, *_) = media_from(training.obtain(stages, workers, References(), set()), "auau_200")
    assert first(np.array([0.6]), 0, 0) == pytest.approx(
        0.442, rel=0.01
    )  # the run's central temperature
