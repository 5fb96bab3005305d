import shutil

import numpy as np
import pytest

from qgptables import QgpTablesError
from qgptables.pipeline.recipe import BUILT_IN, load_recipe
from qgptables.pipeline.settings import Axis
from qgptables.products import PRODUCTS


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.toml").write_text(text, encoding=encoding)
    return load_recipe(tmp_path / "mine.toml", PRODUCTS).settings


def test_setups_follow_a_change_to_setup_a(tmp_path):
    (tmp_path / "mine.toml").write_text("[quasiparticles.setups]\nA.entropy = 200\nmine = {}")
    setups = load_recipe(tmp_path / "mine.toml", PRODUCTS).settings.quasiparticles.setups
    assert [setups[name].entropy for name in ("A_dm90", "mine", "B")] == [200, 200, 500]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_written_recipe_reads_back_the_same(tmp_path, name):
    recipe = load_recipe(name, PRODUCTS)
    assert load(tmp_path, recipe.to_toml()).model_dump() == recipe.settings.model_dump()


def test_a_stored_recipe_takes_nothing_from_later_defaults(tmp_path, monkeypatch):
    text = load_recipe("quick", PRODUCTS).to_toml()
    before = load(tmp_path, text)
    later = shutil.copytree(BUILT_IN["default"], tmp_path / "later")
    with (later / "quasiparticles.toml").open("a") as file:
        file.write("\n[quasiparticles.setups.newcomer]\nmass_shift = 0.01\n")
    monkeypatch.setitem(BUILT_IN, "default", later)
    assert "newcomer" in load(tmp_path, "").quasiparticles.setups
    assert load(tmp_path, text).plain() == before.plain()


def test_a_recipe_changes_only_what_it_names(tmp_path):
    settings = load(
        tmp_path, 'based_on = "quick"\r\n[eos.grid]\r\nmu_b = { start = 0 }', encoding="utf-8-sig"
    )
    assert settings.eos.grid.mu_b.nodes().tolist() == [0, 0.2, 0.4, 0.6]
    assert settings.eos.training.width == 8


def test_a_hot_grid_may_reach_into_the_ball(tmp_path):
    text = "[eos.grid]\ntemperature = { start = 0.25 }\nmu_q = { start = -0.5, stop = 0.5 }"
    assert load(tmp_path, text).eos.grid.mu_q.size == 41


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[eos.grid]\ntemperature = { start = 30, stop = 800, step = 5 }", "give GeV, not MeV"),
        ("[eos.grid]\nmu_b = { start = 0, stop = 600, step = 25 }", "give GeV, not MeV"),
        ("[eos.grid]\nmu_q = { stop = 0.2 }", "pions condense"),
        ("[eos.grid]\nmu_s = { stop = 0.3 }", "outside the model's domain"),
        ("[eos.grid]\nneutral_mu_b = { stop = 0.9 }", "neutral_mu_b must lie"),
        ("[eos.grid]\nmu_b = { step = 0.07 }", "not a whole number of steps"),
        ("[eos.grid]\nmu_b = { step = 0 }", "greater than 0"),
        ("[eos.grid]\nmu_b = { step = nan }", "finite"),
        ("[eos.grid]\nmu_b = { start = 0.6, stop = 0 }", "below start"),
        ("[eos.grid]\nmu_b = { step = 1e-300 }", "past the limit"),
        ("[eos.grid]\nmu_b = { step = 0.0001 }", "past the limit"),
        ("[eos.grid]\nmu_b = 0.3", "should be a table"),
        (
            "[eos.grid]\ntemprature = { step = 0.01 }",
            r"eos.grid.temprature: unknown key. Did you mean temperature\?",
        ),
        ("[EOS]\n", "Did you mean eos"),
        ("[eos.training]\nsteps = true", "valid integer"),
        ("[eos.training]\nwidth = 128", "more than the 8000"),
        ("[eos.members]\ncount = 2", "cannot span"),
        ('[lattice]\nhadron_list = "mine"', "QMHRG2020"),
        (
            "[quasiparticles.setups.mine]\nentropy = -1",
            "mine.entropy: Input should be greater than or equal to 0",
        ),
        ("[quasiparticles.setups.I]\nentropy = 0", "all data weights are zero"),
        ("[quasiparticles.setups.mine]\nmass_shift = 60", "give GeV, not MeV"),
        ("[quasiparticles.setups.mine]\nmass_shfit = 0.06", "Did you mean mass_shift"),
        ("[quasiparticles.setups.a]", "name a is taken"),
        ('[quasiparticles.setups."../x"]', "is not a name"),
        ("[quasiparticles]\ntemperature = { start = 0.15 }", "holds from Tc = 0.158"),
        (
            "[heavy_quark.prior]\na4 = [0.0, 1.0]",
            "a4 from 0 to 1 is outside 0.01 to 1.5, which is the emulator's design",
        ),
        ("[heavy_quark.prior]\na0 = [2, 1]", "low below high"),
        ("[heavy_quark.design.ranges]\nt_switch = [170, 250]", "what the solver is tested for"),
        ("[heavy_quark.data]\npublished = false", "nothing to fit"),
        ("[heavy_quark.medium.music]\npbpb_5020 = ['b0.dat']", "there is no file"),
        ("[heavy_quark.medium.music]\npbpb_5020 = []", "at least 13 items"),
        ("[[heavy_quark.data.sets]]\nfile = 'x.csv'", "system: this key is needed"),
        ("[[heavy_quark.data.sets]]\nsytem = 'auau_200'", "sytem: unknown key"),
        ("[spectra.diffusion]\ntemperature = [200]", "less than or equal to 0.5"),
        ('based_on = "slow"', "based_on must be one of"),
        ("format_version = 4", "format_version 4. Upgrade"),
        ("format_version = true", "never existed"),
        ('based_on = "nothing"\nheavy_quark = 3', "heavy_quark: should be a table of keys"),
        ("steps: 3", "not TOML"),
    ],
)
def test_a_wrong_recipe_names_the_cause(tmp_path, text, message):
    with pytest.raises(QgpTablesError, match=message):
        load(tmp_path, text)


def test_nodes_are_the_decimals_that_a_user_would_type():
    rng = np.random.default_rng(0)
    for start, step, steps in zip(
        rng.integers(-600, 600, 50), rng.integers(1, 50, 50), rng.integers(0, 99, 50), strict=True
    ):
        mev = start + step * np.arange(steps + 1)
        assert (
            Axis(start=mev[0] / 1000, stop=mev[-1] / 1000, step=step / 1000).nodes().tolist()
            == (mev / 1000).tolist()
        )
