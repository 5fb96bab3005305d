import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from qgptables import Release, open_table
from qgptables.pipeline.build import build
from qgptables.pipeline.product import Built
from qgptables.quasiparticles.physics.setups.dqpm import partons_of_coupling
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.quasiparticles.product.assembly import QUASIPARTICLES
from qgptables.quasiparticles.product.checks import dense as dense_checks
from qgptables.quasiparticles.product.checks import invariants
from qgptables.quasiparticles.product.checks import series as series_checks
from qgptables.store.checking.table_checks import invariants_of
from qgptables.store.contents.checks import read_checks
from qgptables.store.contents.schema import TableSchema


@pytest.fixture(scope="module")
def release(own_recipe, tmp_path_factory, workers, files):
    out = tmp_path_factory.mktemp("quasiparticles")
    recipe = own_recipe("coarse")
    without_plots = [replace(product, plots=lambda _: ()) for product in recipe.products]
    build("v1", out, replace(recipe, products=without_plots), workers)
    return out / "v1"


@pytest.fixture(scope="module")
def table(release):
    return open_table("quasiparticles", release="v1", source=release.parent).load()


def evaluate(settings, results, setup, t_gev, table=0):
    coordinates = {"setup": [setup], "temperature": np.array(t_gev)}
    return QUASIPARTICLES.tables[table].evaluate(settings, results, coordinates)


def test_the_setups_and_their_mass_shifts(table):
    assert table.attrs["recommended_setup"] == "collisions"
    table = table.drop_sel(setup=["calibrated", "collisions"])
    shifts = (table["mass_strange"] - table["mass_light"]).mean("temperature").round(9)
    usual = dict.fromkeys(["dqpm", "I", "II", "III", "A", "B"], 0.03)
    assert shifts.to_series().to_dict() == usual | {"A_dm0": 0, "A_dm90": 0.09, "A_dm150": 0.15}


def test_the_lattice_susceptibility_needs_a_coupling_well_above_zero(settings, table):
    """The paper's II and III reach g = 0 near 2.5 Tc. That gives chi2_B 7% above the lattice."""
    free = partons_of_coupling(np.zeros(1), settings.dqpm, shift_over_t=0.03 / 0.4)
    assert thermodynamics(free.masses, free.widths)["chi2_b"] == pytest.approx(1 / 3, rel=1e-3)
    assert table["g2"].sel(setup=["II", "III"]).min() > 0.8


def test_only_the_fitted_thermodynamics_have_status_0(settings, results):
    """No data test a mass or a width."""
    of_a = evaluate(settings, results, "A", [0.3, 0.402, 0.46])
    assert of_a["status_thermodynamics"].tolist() == [[0, 1, 2]]
    assert of_a["status"].tolist() == of_a["status_zeta"].tolist() == [[1, 1, 2]]
    calibrated = evaluate(settings, results, "calibrated", [0.4, 0.402])
    assert calibrated["status_thermodynamics"].tolist() == [[0, 1]]
    assert calibrated["status"].tolist() == [[1, 1]]
    assert evaluate(settings, results, "collisions", [0.18])["status"] == 1


def test_only_the_viscosities_of_collisions_have_status_0(settings, results):
    def flags(setup):
        values = evaluate(settings, results, setup, [0.158, 0.21, 0.23], table=1)
        return [
            values[name][0].tolist() for name in ("status", "status_zeta", "status_predictions")
        ]

    assert flags("collisions") == [[0, 0, 1], [0, 1, 1], [1, 1, 1]]
    assert flags("calibrated") == [[1, 1, 1]] * 3


def test_a_setup_that_misses_the_lattice_has_no_status_0(table):
    """The paper's setup I is fitted to the entropy, and falls short in chi2_B."""
    has_some = (table["status_thermodynamics"] == 0).any("temperature")
    assert has_some.sel(setup=["I", "dqpm", "A", "calibrated"]).values.tolist() == [0, 0, 1, 1]


def test_status_follows_the_recipes_limits(changed, results):
    strict = changed(physical={"highest_cs2": 0.25})
    assert evaluate(strict, results, "dqpm", [0.16, 0.4])["status"].tolist() == [[1, 2]]


def test_setup_a_is_within_reach_of_the_authors_envelopes(release):
    checks = read_checks(release)
    assert [each.status for each in checks if "authors' envelope" in each.name] == ["passed"] * 8
    assert {each.status for each in checks if each.kind != "finding"} == {"passed"}


def outside_bounds(table):
    (invariant,) = invariants_of(TableSchema.in_file(table), known=())
    return invariant.measure(table)


def test_the_invariants_notice_wrong_numbers(release, table):
    transport = open_table("transport", release="v1", source=release.parent).load()
    heavier = table.assign(mass_light=1.01 * table["mass_light"])
    assert invariants.THERMODYNAMICS_FOLLOW.measure(heavier) > invariants.CONSISTENCY_LIMIT
    assert invariants.transport_error(heavier, transport) > invariants.CONSISTENCY_LIMIT
    assert outside_bounds(heavier) > 0
    assert invariants.NOT_NEGATIVE.measure(-transport) > 0


def test_the_schemas_follow_the_recipe(changed):
    settings = changed(recommended="B", domain={"highest_over_t_c": 4})
    for table in QUASIPARTICLES.tables[:2]:
        schema = table.schema_for(settings)
        assert schema.coordinates["setup"].default == "B"
        assert schema.attributes()["recommended_setup"] == "B"
        assert schema.limits[0].startswith("Take setup B")
        assert "from Tc = 0.158 GeV to 4 Tc" in schema.limits[-1]


def test_the_report_copes_without_the_papers_setups_and_without_references(settings, results):
    only_b = settings.model_copy(update={"recommended": "B", "setups": {"B": settings.setups["B"]}})
    built = Built(only_b, results, tables={}, files={})
    statuses = {check.name.split(":")[0]: check.status for check in QUASIPARTICLES.checks(built)}
    assert statuses == dict.fromkeys(
        ["setup dqpm", "setup B", "setup calibrated", "setup collisions"], "not_run"
    )
    assert "free_setups" in [page.name for page in QUASIPARTICLES.plots(built)]


def test_the_page_of_setup_a_overlays_every_comparison(settings, results, files):
    only_a = settings.model_copy(update={"setups": {"A": settings.setups["A"]}})
    pages = QUASIPARTICLES.plots(Built(only_a, results, tables={}, files=files))
    page = next(page for page in pages if page.name == "free_setups")
    (legend,) = page.figure.legends
    assert {text.get_text() for text in legend.get_texts()} == {
        *("setup A", "setup dqpm", "the authors' setup A", "Wuppertal-Budapest"),
        *("lattice, Nf = 0", "lattice, Nf = 2", "lattice, Nf = 2+1"),
        *("JETSCAPE, 90%", "KSS bound", "pure glue, arXiv:0704.1801"),
    }


def test_a_stored_setup_is_evaluated_without_torch(release):
    script = """
import sys, numpy
from qgptables import Release
from qgptables.quasiparticles.api import Viscosities
from qgptables.quasiparticles.product import assembly
release = Release(sys.argv[1])
Viscosities(release, release.models(), "A", member=0)(numpy.array([0.2]))
print("torch" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, release], text=True) == "False\n"


@pytest.fixture(scope="module")
def dense(release):
    return open_table("transport_dense", release="v1", source=release.parent).load()


def test_the_dense_table_starts_as_the_one_at_zero_density(release, dense):
    transport = open_table("transport", release="v1", source=release.parent).load()
    transport = transport.sel(setup="collisions")
    at_zero = dense.sel(member=0, mu_b=0, mu_q=0, mu_s=0, temperature=transport["temperature"])
    for name in ("eta_over_s", "zeta_over_s", "sigma_over_t", "tau_shear", "tau_bulk"):
        for each in (name, f"{name}_low", f"{name}_high"):
            np.testing.assert_allclose(at_zero[each], transport[each], rtol=1e-4)
    np.testing.assert_array_equal(at_zero["status"], transport["status"])
    np.testing.assert_array_equal(at_zero["eta_t_over_enthalpy"], at_zero["eta_over_s"])


def test_the_dense_tables_status(settings, results):
    coordinates = {
        "temperature": [0.1, 0.158, 1.2],
        "member": [0],
        "mu_b": [0, 0.8],
        "mu_q": [0.0],
        "mu_s": [0, -0.3],
    }
    values = QUASIPARTICLES.tables[2].evaluate(settings, results, coordinates)
    assert values["status"][:, 0, 0, 0].tolist() == [1, 0, 1]
    assert values["status"][:, 1, 0, 1].tolist() == [2, 1, 1]
    assert values["g2"][0, 0, 1, 0, 1] == values["g2"][0, 0, 0, 0, 0]  # the stand-in


def test_the_dense_invariants_notice_wrong_numbers(dense):
    assert invariants.POSITIVE_DIFFUSION.measure(dense.assign(kappa_bs=9 * dense["kappa_bs"])) > 0


def test_the_build_stops_at_signals_that_outrun_light(settings, results, coarse_release):
    tables = {name: Release(coarse_release).table(name) for name in ("eos", "transport_dense")}

    def verdicts(eos):
        found = dense_checks.checks(Built(settings, results, tables | {"eos": eos}, files={}))
        return [each.status for each in found if "speed" in each.name and each.kind == "invariant"]

    eos = tables["eos"].isel(temperature=slice(None, None, 5))
    assert verdicts(eos) == ["passed", "passed"]
    stiffer = {name: eos[name] / 10 for name in eos if name.startswith("chi_")}
    assert verdicts(eos.assign(cs2=eos["cs2"] + 0.6, **stiffer)) == ["failed", "failed"]


def test_a_recipe_that_recommends_calibrated_gets_it_at_finite_density(
    changed, results, coarse_release
):
    """Its mean field would run away in some members' cold, dense matter, so it ends sooner."""
    settings = changed(recommended="calibrated", dense={"temperature": {"step": 0.04}})
    table = QUASIPARTICLES.tables[2]
    coordinates = table.coordinates(settings)
    assert coordinates["temperature"][-1] == 0.5
    values = table.evaluate(settings, results, coordinates)
    assert all(np.isfinite(each).all() for each in values.values())
    assert set(values["status"].ravel()) == {1, 2}
    assert table.schema_for(settings).attributes()["setup"] == "calibrated"
    tables = {name: Release(coarse_release).table(name) for name in ("eos", "transport_dense")}
    found = dense_checks.checks(Built(settings, results, tables, files={}))
    assert [each.status for each in found if "speed" in each.name] == ["passed", "passed"]


def test_a_recipe_with_other_data_is_not_held_to_jetscape(changed, results, files):
    interval = {"t_gev": 0.19, "low": 0.01, "high": 0.05}
    own = {"source": "my own fit", "intervals": [interval]}
    settings = changed(collisions={"data": {"zeta_over_s": own}})
    found = series_checks.checks(Built(settings, results, tables={}, files=files))
    assert [each.kind for each in found if "half widths" in each.name] == ["validation", "finding"]
    schema = QUASIPARTICLES.tables[1].schema_for(settings)
    assert "and to my own fit" in schema.limits[1]
    assert "for zeta from 0.185 to 0.19 GeV" in schema.variables["status"].explanation
