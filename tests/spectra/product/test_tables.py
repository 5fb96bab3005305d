from dataclasses import replace

import numpy as np
import pytest
import xarray as xr

from qgptables import open_table
from qgptables.core.status import Status
from qgptables.pipeline.build import build
from qgptables.pipeline.product import Built, tables_of
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS
from qgptables.spectra.product.assembly import SPECTRA
from qgptables.spectra.product.results import DIFFUSION, MOCKS

TABLES = tables_of([SPECTRA])

OWN_RECIPE = """
[spectra]
benchmark = { times = 20, tau_max = 8, smearing = 0.3 }
method = { nodes = 100 }
survey = { spectra = 1 }
trials = { mocks = 1 }
lattice = { correlators = ["vector", "eta_b"], omega_top = 3 }

[spectra.mocks]
noise = [1e-4]
draws = 1
omega_max = 8
algorithms = ["tikhonov", "default"]
cases.single = [{ amplitude = 2, mass = 4, width = 0.5 }]

[spectra.diffusion]
temperature = [0.25]
noise = [1e-6]
draws = 2
model = { mass_gev = 1.3, drag_factor = 2 }
fit = { search_factor = 50 }
"""


def evaluated(name, settings, results):
    table = TABLES[name]
    labels = table.coordinates(settings)
    values = table.evaluate(settings, results, labels)
    variables = {key: (table.schema.variables[key].dims, array) for key, array in values.items()}
    return xr.Dataset(variables, labels)


def checks_of(settings, results):
    built = Built(settings, results, tables={}, files={})
    return {check.name: check for check in SPECTRA.checks(built)}


def test_the_table_has_the_known_scores_of_the_linear_methods(settings, shipped_spectra):
    table = evaluated("spectra", settings, shipped_spectra)
    misfit = ((table["rho"] - table["rho_true"]) ** 2).sum("omega")
    errors = np.sqrt(misfit / (table["rho_true"] ** 2).sum("omega")).mean("draw")
    known = {
        "rbf_gaussian": [0.21, 0.36, 2.66],
        "tsvd": [0.36, 0.36, 0.60],
        "tikhonov": [0.23, 0.26, 0.35],
    }
    for algorithm, scores in known.items():
        found = errors.sel(case="para_i", algorithm=algorithm, noise=[1e-5, 1e-4, 1e-3])
        np.testing.assert_allclose(found, scores, atol=0.006)
    assert (table["status"].sel(case="para_ii", algorithm="mem") == Status.UNPHYSICAL).all()


def test_every_validation_passes_and_one_finding_misses(settings, shipped_spectra):
    checks = checks_of(settings, shipped_spectra)
    assert len(checks) == 95
    missed = {name: check.kind for name, check in checks.items() if check.status != "passed"}
    assert missed == {
        "diffusion: largest relative error of the paper's procedure": "finding",
    }


def test_the_families_cases_hold_their_truth_in_their_bands(settings, shipped_spectra):
    table = evaluated("spectra", settings, shipped_spectra)
    runs = table.sel(case=list(settings.mocks.families), algorithm=["default", "hlt"])
    truth = runs["rho_smeared_true"]
    is_covered = (runs["rho_smeared_low"] <= truth) & (truth <= runs["rho_smeared_high"])
    coverage = is_covered.where(truth > 0.1 * truth.max("omega")).mean(["noise", "draw", "omega"])
    assert (coverage.sel(algorithm="default") > 0.85).all()
    assert (table["status"].sel(case="vector", algorithm="tsvd") == Status.UNPHYSICAL).all()


def test_the_lattice_table_has_masses_and_a_conductivity(settings, shipped_spectra):
    table = evaluated("spectra_lattice", settings, shipped_spectra)
    vector = table.sel(correlator="vector")
    # The correlator's authors find rho/w = 0.00645(67) at w = 0, by their multipoint method.
    assert abs(vector["sigma_over_t"] - np.pi * 16 * 0.00645) < 2 * vector["sigma_over_t_error"]
    assert (vector["status_peak"], vector["status_transport"]) == (2, 0)
    eta_s = table.sel(correlator="eta_s")
    assert abs(eta_s["lowest_peak"] - 0.4162) < 2 * eta_s["lowest_peak_error"] < 1e-3
    assert (eta_s["status_peak"], eta_s["status_transport"]) == (0, 2)


def test_the_table_says_where_diffusion_is_not_constrained(settings, shipped_spectra):
    table = evaluated("diffusion", settings, shipped_spectra).sel(temperature=0.2)
    assert (table["status"].sel(noise=1e-3) != Status.CONSTRAINED).all()
    assert (table["status"].sel(noise=1e-5) == Status.CONSTRAINED).all()
    np.testing.assert_allclose(table["two_pi_t_d"].sel(noise=1e-6), 6.981, rtol=0.01)


def test_the_order_of_stored_axes_does_not_matter(settings, shipped_spectra):
    def backwards(result):
        data = result.data.isel(dict.fromkeys(result.data.dims, slice(None, None, -1)))
        return replace(result, data=data.transpose())

    turned = {name: backwards(result) for name, result in shipped_spectra.items()}
    for name in TABLES:
        xr.testing.assert_allclose(
            evaluated(name, settings, turned), evaluated(name, settings, shipped_spectra)
        )
    expected = {name: check.value for name, check in checks_of(settings, shipped_spectra).items()}
    found = {name: check.value for name, check in checks_of(settings, turned).items()}
    assert found == pytest.approx(expected)


def test_a_stored_result_is_evaluated_by_its_own_spec(settings, shipped_spectra):
    def with_spec(stage, field, **changes):
        result = shipped_spectra[stage]
        return replace(result, spec={**result.spec, field: result.spec[field] | changes})

    one_peak = [{"amplitude": 1.0, "mass": 4.0, "width": 0.5}]
    results = {
        MOCKS: with_spec(MOCKS, "mocks", cases={"para_i": one_peak, "para_ii": one_peak}),
        DIFFUSION: with_spec(DIFFUSION, "model", drag_factor=np.pi),
    }
    truth = evaluated("spectra", settings, results)["rho_true"].sel(case="para_i")
    assert truth.idxmax("omega") == pytest.approx(4, abs=0.03)
    np.testing.assert_allclose(evaluated("diffusion", settings, results)["two_pi_t_d_true"], 2)


def test_a_recipe_with_its_own_cases_methods_and_grids_builds(tmp_path, workers, files):
    (tmp_path / "own.toml").write_text(OWN_RECIPE)
    recipe = replace(load_recipe(tmp_path / "own.toml", PRODUCTS), products=[SPECTRA])
    checks = build("own", tmp_path, recipe, workers)
    mocks, lattice, diffusion = (
        open_table(name, release="own", source=tmp_path)
        for name in ("spectra", "spectra_lattice", "diffusion")
    )

    assert mocks["algorithm"].values.tolist() == ["tikhonov", "default"]
    assert mocks["omega"].max() == 8
    single = mocks.sel(case="single", algorithm="default", noise=1e-4, draw=0)
    assert single["rho_smeared"].load().idxmax("omega") == pytest.approx(4, abs=0.2)
    assert "3 mock spectra" in mocks.attrs["summary"]
    assert "20 noisy points with tau from 0 to 8" in mocks.attrs["summary"]

    assert lattice["lowest_peak"].sel(correlator="eta_b").values == pytest.approx(0.2562, rel=0.02)
    assert [check.name[:5] for check in checks if "from aE" in check.name] == ["eta_b"]

    np.testing.assert_allclose(diffusion["two_pi_t_d"], np.pi, rtol=0.01)
    assert "T/50 or 50 T" in diffusion["status"].attrs["comment"]
