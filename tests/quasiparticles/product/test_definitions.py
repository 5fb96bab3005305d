"""Which numbers of a recipe each result depends on, and which it is evaluated by."""

from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError

from qgptables.pipeline.notice import training_notice
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.product.results import SURROGATE_STAGE, ensemble_from, setup_stage
from qgptables.quasiparticles.product.settings import QuasiparticleSettings

T_GEV = np.array([0.2, 0.3])
SERIES = {"calibrated", "collisions"}
TRAINED = {"I", "II", "III", "A", "B", "A_dm0", "A_dm90", "A_dm150"}


@pytest.fixture
def stale_stages(stages_of):
    def stale(before, after):
        keys = {stage.key for stage in stages_of(before).values()}
        return {name for name, stage in stages_of(after).items() if stage.key not in keys}

    return stale


@pytest.mark.parametrize(
    ("change", "setups"),
    [
        ({"recommended": "B"}, set()),
        ({"temperature": {"step": 0.018}}, set()),
        ({"physical": {"highest_cs2": 0.4}}, set()),
        ({"plain_setup": {"coupling_scale": 150}}, set()),
        ({"surrogate": {"steps": 5}}, set()),
        ({"setups": {"B": {"entropy": 400}}}, {"B"}),
        ({"setups": {"mine": {}}}, {"mine"}),
        ({"prior": {"factor_weight": 5}}, TRAINED),
        ({"domain": {"t_c_gev": 0.157}}, TRAINED | SERIES),
        ({"dqpm": {"magnetic_cutoff": 10}}, TRAINED | SERIES),
        ({"calibrated": {"spread": {"width": 0.1}}}, {"calibrated"}),
        ({"collisions": {"prior": {"vertex_bulk": 0.5}}}, {"collisions"}),
        ({"hadronic": {"bulk_width_gev": 0.01}, "dense": {"mu_b": {"step": 0.1}}}, set()),
        ({"data": {"from_gev": 0.17}}, TRAINED),
        ({"architecture": {"hidden_units": [8]}}, TRAINED),
        ({"optimiser": {"decay": 0.5}}, TRAINED),
    ],
)
def test_a_change_makes_only_its_own_setups_stale(settings, changed, stale_stages, change, setups):
    stages = {series.stage_of(name) if name in SERIES else setup_stage(name) for name in setups}
    assert stale_stages(settings, changed(**change)) == stages


def test_the_surrogates_do_not_depend_on_the_model(changed, stale_stages):
    before = changed(training={"integrals": "surrogate"})
    other_model = changed(before, domain={"t_c_gev": 0.157}, training={"steps": 5})
    assert SURROGATE_STAGE not in stale_stages(before, other_model)
    other_centre = changed(before, surrogate_centre={"mass_over_t": 2})
    assert stale_stages(before, other_centre) == {SURROGATE_STAGE}


def test_a_stored_setup_ignores_todays_settings(settings, changed, results):
    other = changed(
        domain={"pressure_at_t_c_gev4": 1e-3},
        dqpm={"magnetic_cutoff": 5},
        setups={"I": {"mass_shift": 0.1}},
    )
    np.testing.assert_equal(
        ensemble_from(other, results, "I")(T_GEV), ensemble_from(settings, results, "I")(T_GEV)
    )


def test_a_stored_setup_follows_its_own_spec(settings, results):
    result = results[setup_stage("I")]
    spec = result.spec | {
        "dqpm": result.spec["dqpm"] | {"gluon_factor_squared": 3.0},
        "domain": result.spec["domain"] | {"highest_over_t_c": 4.0},
    }
    usual = ensemble_from(settings, results, "I")
    other = ensemble_from(settings, {setup_stage("I"): replace(result, spec=spec)}, "I")
    np.testing.assert_allclose(other(T_GEV)["mass_gluon"], 2 * usual(T_GEV)["mass_gluon"])
    assert other.domain.highest_gev == pytest.approx(0.632)


def test_the_plain_setup_follows_the_settings(settings, changed, results):
    stronger = changed(plain_setup={"coupling_scale": 2 * settings.plain_setup.coupling_scale})
    usual = ensemble_from(settings, results, "dqpm")(T_GEV)
    np.testing.assert_allclose(
        ensemble_from(stronger, results, "dqpm")(T_GEV)["g2"], 2 * usual["g2"]
    )


def test_outputs_are_found_by_their_labels(settings, results):
    result = results[setup_stage("A")]
    backwards = replace(result, data=result.data.isel(output=slice(None, None, -1)).transpose())
    found = ensemble_from(settings, {setup_stage("A"): backwards}, "A").partons(T_GEV)
    usual = ensemble_from(settings, results, "A").partons(T_GEV)
    np.testing.assert_allclose(found.masses, usual.masses, rtol=1e-12)
    np.testing.assert_allclose(found.widths, usual.widths, rtol=1e-12)


def test_a_complete_section_keeps_exactly_its_setups(settings):
    section = settings.plain() | {"recommended": "B", "setups": {"B": settings.setups["B"].plain()}}
    assert QuasiparticleSettings.model_validate(section).names == [
        "dqpm",
        "B",
        "calibrated",
        "collisions",
    ]


def test_left_out_keys_are_those_of_a_whichever_setup_is_recommended(settings, changed):
    assert changed(recommended="B", setups={"mine": {}}).setups["mine"] == settings.setups["A"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"recommended": "C"}, "no setup; choose from dqpm, I, II"),
        ({"domain": {"highest_over_t_c": 2}}, r"holds from Tc = 0\.158 to 0\.316 GeV only"),
        ({"temperature": {"start": 158, "stop": 500, "step": 2}}, "give GeV, not MeV"),
        ({"temperature": {"step": 0.0001}}, "past the limit of 2000"),
        ({"surrogate": {"width_over_t": [0.0, 1.0]}}, "above zero"),
        ({"hadronic": {"bulk_width_gev": -0.01}}, "the width must be positive"),
        ({"hadronic": {"bulk_width_gev": 10}}, "give GeV, not MeV"),
        ({"dense": {"mu_b": {"start": 0, "stop": 600, "step": 50}}}, "give GeV, not MeV"),
        ({"dense": {"temperature": {"stop": 1.5}}}, r"dense.temperature runs .* to 1\.2 GeV"),
        ({"calibrated": {"series": {"highest_gev": 0.4}}}, r"must cover 0\.152 to"),
        ({"setups": {"Calibrated": {}}}, "the name Calibrated is taken"),
    ],
)
def test_a_wrong_section_names_the_cause(changed, change, message):
    with pytest.raises(ValidationError, match=message):
        changed(**change)


def test_the_notice_names_a_changed_key_as_the_recipe_does(tmp_path):
    (tmp_path / "mine.toml").write_text("quasiparticles.collisions.curvature_power = 1.234")
    stages = load_recipe(tmp_path / "mine.toml", PRODUCTS).stages
    notice = training_notice([each for each in stages if each.name.endswith("_collisions")], [])
    assert "the recipe changes collisions.curvature_power" in notice
