import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
import xarray as xr
from scipy.interpolate import make_interp_spline

from qgptables import Potential, Release, open_table, upsilon_raa
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS
from qgptables.heavy_quark.forward.quarkonium.schroedinger import crank_nicolson, split_operator
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.potential_table import central_draw
from qgptables.heavy_quark.product.tables import TABLES
from qgptables.store.contents.checks import read_checks
from qgptables.store.contents.manifest import read_manifest

WITHOUT_TRAINING_LIBRARIES = """
import sys
from qgptables import Potential, Release, upsilon_raa
from qgptables.heavy_quark.product.assembly import HEAVY_QUARK
from qgptables.pipeline.product import Built
from qgptables.store.recipe_file import default_section

settings = HEAVY_QUARK.settings(**default_section("heavy_quark"))
HEAVY_QUARK.stages(settings)
assert list(HEAVY_QUARK.checks(Built(settings, Release(sys.argv[1]).models(), {}, {})))
upsilon_raa(Potential(1.2, 0.1, 0.5, 2.5, 0.6, 0.175), system="auau_200")
assert not {"torch", "sklearn"} & set(sys.modules)
"""


def table(release, name):
    return open_table(name, release=release.name, source=release.parent).load()


def test_the_shipped_models_pass_validation(shipped_release):
    checks = [check for check in read_checks(shipped_release) if check.kind != "finding"]
    assert {check.status for check in checks} == {"passed"}


def test_only_the_wilson_lines_keep_the_screening_weak(shipped_release):
    (check,) = [each for each in read_checks(shipped_release) if "Wilson" in each.name]
    assert (check.kind, check.status) == ("validation", "passed")
    a4 = table(shipped_release, "hq_posterior")["a4"].median(["chain", "draw"])
    assert a4.sel(fit="joint") < 0.15
    assert a4.sel(fit="raa_only") > 1


@pytest.mark.parametrize("name", ["hq_potential", "hq_states"])
def test_a_fit_that_leaves_out_known_effects_has_no_status_0(shipped_release, name):
    status = table(shipped_release, name)["status"]
    assert (status.sel(fit=["paper", "raa_only"]) != 0).all()
    assert (status.sel(fit="joint") == 0).any()


def test_the_grid_holds_every_switch_and_every_medium(settings, shipped):
    grid = settings.grid.temperature
    assert grid.start <= min(settings.prior.t_switch[0], settings.medium.storage.floor_gev)
    assert grid.stop >= max(results.hottest_medium_gev(shipped, name) for name in settings.systems)


@pytest.mark.parametrize("system", ["pbpb_5360", "auau_200"])
def test_the_central_draw_evolves_from_the_file_alone(default_release, forward, system):
    file = xr.load_dataset(default_release / "hq_potential.nc").sel(fit="joint")
    switch_gev = file["t_switch_central"].item()
    hot_nodes = file.sel(temperature=slice(switch_gev, None))
    in_medium = hot_nodes["v_real_central"] - file["v_vacuum"] + 1j * hot_nodes["v_imag_central"]

    class Tabulated(Potential):
        def cold(self, r_fm):
            r = r_fm / 0.1973269804
            return -file["alpha"].item() / r + file["string_tension"].item() * r

        def hot(self, t_gev, r_fm):
            on_radii = [np.interp(r_fm, file["radius"], row) for row in in_medium.values]
            change = make_interp_spline(hot_nodes["temperature"], on_radii, k=1)(t_gev.ravel())
            return self.cold(r_fm) + change.real, change.imag

    model = forward[system]
    assert file["quark_mass"] == model.bottomonium.schroedinger.quark_mass_gev
    every_tenth = model.dipoles.histories._replace(t_gev=model.dipoles.histories.t_gev[::10])
    central = Potential(*(file[f"{name}_central"].item() for name in PARAMETERS))
    spec = model.bottomonium.schroedinger
    from_file = crank_nicolson(spec, Tabulated(*central), every_tenth)
    np.testing.assert_allclose(from_file, split_operator(spec, central, every_tenth), atol=0.005)


@pytest.mark.parametrize("fit", ["joint", "raa_only", "paper", "auau_200"])
def test_the_central_draws_parameters_are_in_the_bulk(shipped, fit):
    central = central_draw(shipped, fit)
    draws = np.concatenate(results.draws_from(shipped, fit))
    ranks = (draws < [central[name] for name in PARAMETERS]).mean(axis=0)
    assert (np.abs(ranks - 0.5) < 0.36).all()


def test_the_central_draw_is_a_typical_one(default_release):
    file = table(default_release, "hq_potential").sel(fit="joint")
    probed = file.where(file["status"] == 0)
    low, high = (probed["v_imag"].sel(quantile=each) for each in (0.16, 0.84))
    assert not ((probed["v_imag_central"] < low) | (probed["v_imag_central"] > high)).any()
    draws = table(default_release, "hq_posterior").sel(fit="joint")
    is_it = [draws[name] == file[f"{name}_central"] for name in (*PARAMETERS, "regeneration")]
    assert np.all(is_it, axis=0).any()


def test_the_posterior_opens_in_arviz_with_the_diagnostics_of_the_report(shipped_release):
    # Not at collection: its first import of a day writes a file, over which two workers would race.
    with warnings.catch_warnings(action="ignore"):
        import arviz

    posterior = table(shipped_release, "hq_posterior")[list(PARAMETERS)]
    summary = arviz.summary(posterior, kind="diagnostics", round_to="none")
    assert len(summary) == 36
    assert summary["r_hat"].max() < 1.01
    assert summary["ess_bulk"].min() > 1000

    reported = {check.name: check.value for check in read_checks(shipped_release)}
    paper = summary.filter(like="[paper]", axis=0)
    assert reported["paper: largest R-hat"] == pytest.approx(paper["r_hat"].max())
    assert reported["paper: least effective sample size"] == pytest.approx(paper["ess_bulk"].min())


def test_the_potential_table_is_the_posterior(shipped_release):
    draws = table(shipped_release, "hq_posterior").sel(fit="joint")
    bands = table(shipped_release, "hq_potential").sel(fit="joint", temperature=0.3, radius=0.5)
    v_imag = -(0.3 ** draws["a0"]) * (draws["a1"] * 0.5 + draws["a2"] * 0.5 ** draws["a3"])
    np.testing.assert_allclose(bands["v_imag"], v_imag.quantile(bands["quantile"]), rtol=0.02)


def test_raa_is_flagged_where_no_data_or_no_collision_is(shipped_release):
    raa = table(shipped_release, "hq_raa")
    gold = raa["status"].sel(system="auau_200", state="1S", n_part=[10, 200, 400])
    assert gold.values.tolist() == [1, 0, 2]
    assert raa["status_pt"].sel(system="pbpb_2760", pt=5).values.tolist() == [0, 0, 1]


def test_stored_results_need_neither_torch_nor_scikit_learn(shipped_release):
    command = [sys.executable, "-c", WITHOUT_TRAINING_LIBRARIES, shipped_release]
    finished = subprocess.run(command, capture_output=True, text=True)
    assert finished.returncode == 0, finished.stderr


def test_results_are_read_by_their_labels(shipped):
    def scrambled(result):
        data = result.data
        backwards = {dim: slice(None, None, -1) for dim in data.indexes if dim != "time"}
        return replace(result, data=data.isel(backwards))

    def numbers(stored):
        scaled, raa = results.solved_from(stored, "auau_200", "held_out")
        return [
            raa.impact,
            results.emulator_from(stored, "auau_200")(scaled).pt,
            results.dipoles_from(stored, "auau_200").weights.impact,
            results.posterior_from(stored, "joint").draws,
            results.predictive_from(stored, "auau_200").impact,
        ]

    others = {name: scrambled(result) for name, result in shipped.items()}
    np.testing.assert_equal(numbers(others), numbers(shipped))


def test_the_predicted_raa_is_that_of_each_draw_with_its_own_nuisances(altered_release):
    draw = table(altered_release, "hq_posterior").sel(fit="joint").isel(chain=-1, draw=-1)
    potential = Potential(*(draw[name].item() for name in PARAMETERS))
    stored = Release(altered_release).models()
    for system, group in [("pbpb_2760", "lhc"), ("auau_200", "rhic"), ("cucu_200", "rhic")]:
        unshifted = upsilon_raa(
            potential,
            system=system,
            sigma_abs=draw["sigma_abs"].item() if group == "rhic" else 0,
            regeneration=draw["regeneration"].item(),
            release_dir=altered_release,
        )["raa_pt"]
        # A system's error of shadowing is stated for all events, at pT = 0.
        error = results.predictive_of(stored, system).spec["systems"][system]["shadowing_error"]
        factor = results.dipoles_from(stored, system).shadowing.pt[0]
        log_shift = np.log(results.predictive_from(stored, system).pt[-1] / unshifted.values)[:, 0]
        expected = draw[f"shadowing_{group}"].item() * error["size"] / factor
        np.testing.assert_allclose(log_shift, expected, rtol=0.3)


def test_double_ratios_are_formed_draw_by_draw(shipped_release, shipped):
    raa = table(shipped_release, "hq_raa").sel(system="pbpb_5020", pt=0)
    first, second, _ = results.predictive_from(shipped, "pbpb_5020").pt[..., 0].T
    expected = np.quantile(second / first, raa["quantile"])
    np.testing.assert_allclose(raa["double_ratio_pt"].sel(state="2S"), expected, rtol=1e-5)
    assert (raa["double_ratio_n_part"].sel(state="1S") == 1).all()


def test_the_potential_says_that_v_i_is_measured_and_v_r_is_not(shipped_release):
    flags = table(shipped_release, "hq_potential").sel(fit="joint", temperature=0.3)
    assert flags["status"].sel(radius=[0.25, 1.5]).values.tolist() == [0, 1]
    smallest = table(shipped_release, "hq_potential").sel(fit="auau_200", radius=0.25)
    assert (smallest["status"] == 1).all()  # also where the prior's switch is mostly off
    assert flags["status_real"].sel(radius=0.75) == 1


def test_the_states_widen_and_dissolve_in_order(shipped_release):
    states = table(shipped_release, "hq_states").sel(fit="joint", quantile=0.5)
    assert (states["width"].diff("temperature") > 0).all()
    s_wave = states.sel(state=["1S", "2S", "3S"])
    assert (s_wave["binding_energy"].diff("state") < 0).all()
    assert (s_wave["width"].diff("state") > 0).all()
    assert ((states["status"] == 2) == (states["binding_energy"] <= 0)).all()


def test_a_system_without_data_is_a_prediction(altered_release):
    raa = table(altered_release, "hq_raa")
    predictions = ["xexe_5440", "nene_5360", "oo_5360", "pbpb_5360", "cucu_200"]
    assert raa["system"].values[raa["is_prediction"] == 1].tolist() == predictions
    assert (raa["status"].sel(system=predictions) > 0).all()
    assert "cucu_200" not in table(altered_release, "hq_posterior")["fit"]
    limits = read_manifest(altered_release).tables["hq_raa"].description.limits
    assert "12 GeV for auau_200" in " ".join(limits)


def test_tables_follow_the_stored_specs_and_not_todays(settings, altered_release):
    _, potential, raa, _ = TABLES
    stored = Release(altered_release).models()

    cold = {"fit": ["joint"], "temperature": np.array([0.1]), "radius": np.array([1.0])}
    values = potential.evaluate(settings, stored, cold)
    one_fm = 1 / 0.1973269804
    for name in ("v_real", "v_real_central"):
        np.testing.assert_allclose(values[name], -np.pi / 12 / one_fm + 0.22 * one_fm)

    nodes = {"system": ["auau_200"], "n_part": np.array([301, 303]), "pt": np.array([5])}
    status = raa.evaluate(settings, stored, nodes)["status"]
    assert status[0, 0].tolist() == [0, 2]


def test_status_0_ends_at_the_hottest_temperature_that_the_media_reach(settings, shipped):
    _, potential, _, _ = TABLES
    nodes = {"fit": ["pbpb_5020"], "temperature": np.array([0.3]), "radius": np.array([0.25])}
    medium = shipped["hq_medium_pbpb_5020"]
    halved = medium.data.assign(temperature_quanta=medium.data["temperature_quanta"] // 2)
    cooler = {**shipped, "hq_medium_pbpb_5020": replace(medium, data=halved)}
    assert potential.evaluate(settings, shipped, nodes)["status"].item() == 0
    assert potential.evaluate(settings, cooler, nodes)["status"].item() == 1
