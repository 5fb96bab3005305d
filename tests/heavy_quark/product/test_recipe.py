"""Which stages a change of the recipe makes stale, and which changes are refused."""

import shutil
import tomllib

import pytest
import tomli_w
from support.recipes import FOLDER

from qgptables import QgpTablesError
from qgptables.heavy_quark.product.data_checks import fitted_sets
from qgptables.pipeline.product import Built

SYSTEMS = ("pbpb_5020", "pbpb_2760", "auau_200")
ALL_SYSTEM_FITS = {"hq_fit_joint", "hq_fit_raa_only", "hq_fit_paper", "hq_closure"} | {
    f"hq_left_out_{x}" for x in SYSTEMS
}
PREDICTED = ("pbpb_5360", "xexe_5440", "nene_5360", "oo_5360")
PREDICTIVE = {"hq_predictive"} | {f"hq_prediction_{name}" for name in PREDICTED}
FITS = ALL_SYSTEM_FITS | {f"hq_fit_{name}" for name in SYSTEMS}
OWN_SET = """
[[heavy_quark.data.sets]]
name = "mine"
system = "auau_200"
state = "3S"
axis = "pt"
low = [0.0]
high = [10.0]
raa = [0.1]
error = [0.1]
global_error = 0.0
"""


def named(steps, systems=SYSTEMS):
    return {f"hq_{step}_{system}" for step in steps.split() for system in systems}


def keys(recipe):
    return {stage.name: stage.key for stage in recipe.stages}


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        (
            "systems.auau_200.central_temperature_gev = 0.4",
            named("medium dipoles design emulator fit", ["auau_200"])
            | ALL_SYSTEM_FITS
            | {"hq_predictive"},
        ),
        (
            "systems.auau_200.shadowing_error.size = 0.1",
            ALL_SYSTEM_FITS | {"hq_fit_auau_200", "hq_predictive"},
        ),
        (OWN_SET, ALL_SYSTEM_FITS | {"hq_fit_auau_200"}),
        ("medium.hydro.limiter = 1.5", named("medium", SYSTEMS + PREDICTED)),
        ("dipoles.timing.formation_fm = 1.5", named("dipoles", SYSTEMS + PREDICTED)),
        ("bottomonium.feed_down.direct_nb.1P = 40", named("design") | FITS | PREDICTIVE),
        ("emulator.network.dense_units = 64", named("emulator")),
        ("assumptions.paper.emulator_error = true", {"hq_fit_paper", "hq_closure"}),
        ("prior.a4 = [0.1, 0.5]", FITS - {"hq_closure", "hq_fit_paper"}),
        ("grid.pt.step = 2", set()),
    ],
    ids=range(10),
)
def test_a_change_moves_only_the_keys_that_it_bears_on(recipe, load, text, changed):
    before = keys(recipe)
    after = keys(load(f"[heavy_quark]\n{text}"))
    assert {name for name in after if after[name] != before[name]} == changed


def test_a_fit_of_one_system_is_built_on_no_other(recipe):
    stages = recipe.with_inputs(recipe.stages_named(["hq_fit_auau_200"]))
    own = named("medium dipoles design emulator fit", ["auau_200"])
    assert {stage.name for stage in stages} == own | {"hadron_gas", "lattice_fit"}
    sources = {reference.source for reference in stages[-1].references}
    assert sources == {"STAR, arXiv:2207.06568", "HotQCD, arXiv:2308.16587"}


def test_a_new_system_redoes_no_other(recipe, load):
    text = "systems.arar = { nucleus = 'ar', energy_gev = 6300, multiplicity = 370 }"
    changed = dict(keys(load(f"[heavy_quark]\n{text}")).items() - keys(recipe).items())
    assert set(changed) == named("medium dipoles prediction", ["arar"])


@pytest.mark.parametrize(
    ("name", "nucleus", "multiplicity"), [("pbpb_2760", "Pb", 1601), ("auau_200", "Au", 687)]
)
def test_a_multiplicity_gives_the_systems_that_the_paper_tuned(
    settings, load, name, nucleus, multiplicity
):
    known = settings.systems[name]
    short = f"nucleus = '{nucleus}', energy_gev = {known.energy_gev}, multiplicity = {multiplicity}"
    found = load(f"[heavy_quark]\nsystems.mine = {{ {short} }}").settings.heavy_quark.systems[
        "mine"
    ]
    assert found.central_temperature_gev == pytest.approx(known.central_temperature_gev, rel=0.04)
    assert found.cross_section_fm2 == pytest.approx(known.cross_section_fm2, rel=0.01)
    assert found.participants.scale == pytest.approx(known.participants.scale, rel=0.015)
    assert found.shadowing_error.group == known.shadowing_error.group


def test_the_order_of_the_systems_changes_nothing(recipe, load):
    content = tomllib.loads(recipe.to_toml())
    section = content["heavy_quark"]
    section["systems"] = dict(reversed(section["systems"].items()))
    reordered = load(tomli_w.dumps(content))
    assert reordered.to_toml() == recipe.to_toml()
    assert list(keys(reordered).items()) == list(keys(recipe).items())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("systems.auau_200.central_temperature_gev = 390", "less than or equal to 1"),
        ("systems.mine.energy_gev = 5360", "mine.nucleus: this key is needed"),
        ("systems.auau_200.acceptance.pt_max_gev = 40", "past the last of nodes.pt_gev"),
        ("nodes.pt_gev = [0, 30, 10]", "start at 0 and rise"),
        ("nodes.no_medium_fm = 14", "past the last of impact_fm"),
        ("dipoles.timing.formation_fm = 0.3", "start_fm can be at most"),
        ("design.tested_ranges.t_switch = [0.14, 0.25]", "stop_gev must lie between"),
        ("bottomonium.feed_down.branching.2S = { 3S = 0.1 }", "only lighter states"),
        ("bottomonium.feed_down.branching.2S = { 1P = 0.9 }", "add up to less than 1"),
        ("bottomonium.schroedinger = { nodes = 40, basis_states = 50 }", "at most nodes"),
        ("bottomonium.schroedinger.nodes = 40", "radius must lie between 0.01 and 1.2 fm"),
        ("grid.n_part.stop = 425", "n_part must lie between 2 and 420"),
        ("sampling.tempering.powers = [0.5, 0.1]", "start at 1 and fall"),
        ("medium.music.xexe = []", "there is no system 'xexe'"),
        (OWN_SET.replace("auau_200", "auau"), "there is no system 'auau'"),
        ("systems.oo_5360.nucleus = 'Zz'", "no nucleus 'Zz'; choose from O, "),
        ("systems.oo_5360.energy_gev = 5.36", "shadowing tables serve 50 to 100000 GeV"),
        ("systems.mine = { nucleus = 'O', multiplicity = 100 }", "mine.energy_gev: Field required"),
        ("systems.auau_200.multiplicity = 700", "has a central_temperature_gev already"),
        ("paper_prior.a4 = [0.1, 2.0]", "the emulator's design"),
    ],
    ids=range(20),
)
def test_a_wrong_definition_names_the_cause(load, text, message):
    with pytest.raises(QgpTablesError, match=message):
        load(f"[heavy_quark]\n{text}")


@pytest.mark.parametrize(("name", "message"), [("joint", "is taken"), ("../x", "is not a name")])
def test_a_system_needs_a_name_of_its_own(recipe, load, name, message):
    content = tomllib.loads(recipe.to_toml())
    systems = content["heavy_quark"]["systems"]
    systems[name] = systems["auau_200"]
    with pytest.raises(QgpTablesError, match=message):
        load(tomli_w.dumps(content))


def test_a_system_that_the_recipe_lacks_is_not_compared_with_data(recipe, load, files):
    content = tomllib.loads(recipe.to_toml())
    del content["heavy_quark"]["systems"]["pbpb_2760"]
    settings = load(tomli_w.dumps(content)).settings.heavy_quark
    sets = fitted_sets(Built(settings, results={}, tables={}, files=files))
    assert {data.system for data in sets} == {"pbpb_5020", "auau_200"}


def test_a_recipe_of_format_1_keeps_its_own_files(tmp_path, load):
    shutil.unpack_archive(FOLDER.parent / "format_1_whole.tar.xz", tmp_path)
    content = tomllib.loads((tmp_path / "whole" / "recipe.toml").read_text())
    section = content["heavy_quark"]
    section["data"] = tomllib.loads(OWN_SET)["heavy_quark"]["data"] | {"published": False}
    section["medium"]["music"] = {"pbpb_2760": [{"path": "gone.dat", "sha256": "0" * 64}] * 13}
    settings = load(tomli_w.dumps(content)).settings.heavy_quark
    assert [data.name for data in settings.data.sets] == [section["data"]["sets"][0]["name"]]
    assert [file.plain() for file in settings.medium.music["pbpb_2760"]] == (
        section["medium"]["music"]["pbpb_2760"]
    )
    assert settings.paper_prior == settings.prior
