"""What defines a model travels with it, and is in the keys of the stages that use it."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from pydantic import ValidationError
from support.eos import NARROW, TABLES, random_model, redefined, settings_with

from qgptables import OutOfRangeError
from qgptables.eos.physics.state import State
from qgptables.eos.product.assembly import EOS
from qgptables.eos.product.results import model_from, networks_of
from qgptables.eos.product.stages import stages
from qgptables.eos.training.network import weights_from
from qgptables.pipeline.product import Built
from qgptables.store.migrations import current_results

CENTRAL = {"eos_central"}
MEMBERS = {f"eos_member_{index}" for index in range(1, 9)}
UNMATCHED = {"afterburners": {"smash": False, "smash33": False, "urqmd": False}}
PAPER = {"training": {"method": "paper"}}


def changed_keys(change, base):
    before, after = (stages(settings_with(base, each)) for each in ({}, change))
    return {old.name for old, new in zip(before, after, strict=True) if old.key != new.key}


@pytest.mark.parametrize(
    ("change", "by_default", "by_paper"),
    [
        ({"grid": {"mu_b": {"step": 0.1}}}, set(), set()),
        ({"members": {"seed": 1}}, MEMBERS, MEMBERS),
        ({"members": {"easing": {"length": 0.05}}}, MEMBERS, set()),
        # The members learn of these through their input.
        ({"training": {"steps": 100, "width": 8}}, CENTRAL, CENTRAL),
        ({"domain": {"ball": {"mu_over_t": 3.0}}}, CENTRAL | MEMBERS, CENTRAL | MEMBERS),
        ({"masses": {"strange_gap_gev": 0.1}}, CENTRAL | MEMBERS, CENTRAL | MEMBERS),
        ({"window": {"t_range_gev": [0.1, 0.15]}}, CENTRAL | MEMBERS, set()),
        ({"features": {"reference_gev": 0.2}}, CENTRAL | MEMBERS, set()),
        ({"loss": {"stability": {"cs2_limit": 0.4}}}, CENTRAL | MEMBERS, set()),
        ({"schedule": {"weight_decay": 0.2}}, CENTRAL | MEMBERS, set()),
        ({"paper": {"temperatures": 50}}, set(), CENTRAL | MEMBERS),
    ],
)
def test_a_change_reaches_only_the_keys_that_it_should(change, by_default, by_paper):
    assert changed_keys(change, UNMATCHED) == by_default
    assert changed_keys(change, PAPER) == by_paper


def test_the_matching_reaches_only_the_matched_models():
    assert changed_keys({"matching": {"seam": 0.03}}, {}) == {"eos_matching"}
    assert changed_keys({"afterburners": {"smash": {"hadron_list": "PDG2025"}}}, {}) == {
        "hadron_gas_smash"
    }


def test_the_members_next_orders_and_gases_are_balanced():
    members = [stage.spec for stage in stages(settings_with()) if stage.name in MEMBERS]
    next_orders = np.array([spec.draw.next_order for spec in members])
    has_other_gas = np.array([spec.list_stage != "hadron_gas" for spec in members])
    assert np.sqrt(np.mean(next_orders**2)) == pytest.approx(settings_with().members.next_order)
    assert has_other_gas.mean() == 0.5
    assert next_orders[has_other_gas].sum() == pytest.approx(0, abs=1e-9)
    assert next_orders.sum() == pytest.approx(0, abs=1e-9)


def test_only_the_members_depend_on_the_lattice_errors(shipped):
    results = dict(shipped)
    for name in ("lattice_fit", "lattice_fit_other"):
        fit = shipped[name]
        results[name] = replace(fit, data=fit.data.assign(shifts=2 * fit.data["shifts"]))
    stale = {
        stage.name
        for stage in stages(settings_with(UNMATCHED))
        if stage.changed_inputs(shipped[stage.name], results)
    }
    assert stale == MEMBERS


def test_a_stored_model_is_evaluated_by_its_own_spec(shipped, model):
    settings = settings_with(NARROW, {"window": {"t_range_gev": [0.13, 0.15]}})
    other = model_from(shipped | {"eos_central": redefined(shipped["eos_central"], settings)})
    points = np.array([[0.125, 0.05, 0, 0], [0.3, 0.2, 0, 0]])
    gas = State.of(points[:1], *model.blend.gas.derivatives(points[:1]))
    assert other(points).pressure_over_t4[0] == gas.pressure_over_t4[0]
    assert model(points).pressure_over_t4[0] != pytest.approx(gas.pressure_over_t4[0], rel=1e-4)
    with pytest.raises(OutOfRangeError, match=r"T from 0.04 to 0.6 GeV with \|mu_B\| <= 0.15"):
        other(np.array([0.7, 0, 0, 0]))


def test_weights_are_read_by_their_labels(shipped):
    result = shipped["eos_central"]
    backwards = slice(None, None, -1)
    shuffled = result.data.isel(species=backwards, input=backwards).transpose()
    np.testing.assert_equal(networks_of(replace(result, data=shuffled)), networks_of(result))


def test_checks_plots_and_texts_follow_the_domain(shipped, files):
    settings = settings_with(NARROW)
    results = {name: shipped[name] for name in ("hadron_gas", "lattice_fit", "eos_status")}
    results["eos_central"] = redefined(shipped["eos_central"], settings)
    built = Built(settings, results, tables={}, files=files)

    checks = {check.name: check for check in EOS.checks(built)}
    failed = [check for check in checks.values() if check.status != "passed"]
    assert [check.name for check in failed if check.kind != "finding"] == []
    for text in ("from 100 to 600 MeV", "muB to 0.15 GeV", "muB/T = 1:"):
        assert any(text in name for name in checks), text
    assert not any("muB/T = 2" in name for name in checks)
    plots = {plot.name: plot.figure for plot in EOS.plots(built)}
    assert plots["sound"].axes[0].get_xlim() == pytest.approx((0.05, 0.6))

    settings = settings_with(NARROW, {"window": {"t_range_gev": [0.105, 0.14]}})
    schema = TABLES["eos"].schema_for(settings).model_dump_json()
    assert "Below T = 0.105 GeV" in schema


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"domain": {"t_range_gev": [30.0, 800.0]}}, "must start between 0.001 and 0.04"),
        ({"domain": {"t_range_gev": [0.03, 1.4]}}, "raise loss.hottest_gev"),
        ({"domain": {"ball": {"from_gev": 1.3}}}, "from_gev must lie within"),
        ({"domain": {"box": {"mu_b_gev": 0.5}}}, "outside the model's domain"),
        ({"loss": {"stability": {"cs2_limit": 0.6}}}, "less than or equal to 0.5"),
        ({"loss": {"t_prime": {"shift_bounds": [0.1, 0.8]}}}, "low between -1 and 0"),
        ({"loss": {"fourth_order": {"directions": [[0, 0, 0]]}}}, "cannot be zero"),
        ({"afterburners": {"None": {"hadron_list": "SMASH"}}}, "cannot name an afterburner"),
        ({"members": {"count": 2}}, "cannot span"),
        ({"matching": {"switch_gev_fm3": 0.6}}, "less than or equal to 0.5"),
        ({"schedule": {"coarse_share": 0.9}}, "sum to less than 1"),
    ],
)
def test_a_definition_that_cannot_work_is_refused(change, message):
    with pytest.raises(ValidationError, match=message):
        settings_with(change)


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("layers", [1, 3])
def test_the_networks_of_format_1_are_read_at_any_depth(method, layers, tmp_path):
    networks = random_model(method, layers=layers).networks
    arrays = {name: weight.numpy() for name, weight in weights_from(networks).items()}
    np.savez(tmp_path / "old.npz", info_json=json.dumps({"method": method}), **arrays)
    paths = {"eos_central": lambda: tmp_path / "old.npz"}
    result = current_results(paths, {"format_version": 1})["eos_central"]()
    np.testing.assert_equal(networks_of(result), networks)
    assert result.spec["model"]["method"] == method


def test_stored_models_are_evaluated_without_torch():
    script = """
import sys
import numpy as np
import qgptables.eos.api, qgptables.eos.product.assembly, qgptables.export.run
from qgptables.eos.product.results import model_from
from qgptables.store.access.models import shipped_results

model = model_from(shipped_results())
print(model(np.array([0.12, 0, 0, 0])).is_physical, "torch" in sys.modules)
"""
    printed = subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
    assert printed.stdout.split() == [b"True", b"False"]
