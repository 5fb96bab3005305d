import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest

from qgptables import Potential, open_table, upsilon_raa
from qgptables.heavy_quark.forward.potential import PARAMETERS
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.tables import TABLES
from qgptables.store.checks import read_checks
from qgptables.store.manifest import read_manifest
from qgptables.store.models import open_models

pytestmark = pytest.mark.xdist_group("heavy_quark_releases")

WITHOUT_TRAINING_LIBRARIES = """
import sys
from pathlib import Path
from qgptables import Potential, upsilon_raa
from qgptables.heavy_quark.product.assembly import HEAVY_QUARK
from qgptables.pipeline.product import Evidence
from qgptables.pipeline.recipe import default_section
from qgptables.store.models import open_models

settings = HEAVY_QUARK.settings(**default_section("heavy_quark"))
HEAVY_QUARK.stages(settings)
assert list(HEAVY_QUARK.checks(Evidence(settings, open_models(Path(sys.argv[1])), {}, {})))
upsilon_raa(Potential(1.2, 0.1, 0.5, 2.5, 0.6, 0.175), system="auau_200")
assert not {"torch", "sklearn"} & set(sys.modules)
"""


def table(release, name):
    return open_table(name, release=release.name, source=release.parent).load()


def test_the_shipped_models_pass_validation(shipped_release):
    checks = [check for check in read_checks(shipped_release) if check.kind != "finding"]
    assert {check.status for check in checks} == {"passed"}


def test_the_posterior_opens_in_arviz_with_the_diagnostics_of_the_report(shipped_release):
    # Not at collection: its first import of a day writes a file, over which two workers would race.
    with warnings.catch_warnings(action="ignore"):
        import arviz

    posterior = table(shipped_release, "hq_posterior")[list(PARAMETERS)]
    summary = arviz.summary(posterior, kind="diagnostics", round_to="none")
    assert len(summary) == 30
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


def test_the_predicted_raa_is_that_of_the_posteriors_draws(altered_release):
    draws = table(altered_release, "hq_posterior").sel(fit="joint")
    last = Potential(*(draws[name].values[-1, -1] for name in PARAMETERS))
    predicted = open_models(altered_release)["hq_predictive"].data.isel(draw=-1)
    for system in predicted["system"].values:
        expected = upsilon_raa(last, system=system, release_dir=altered_release)["raa_pt"]
        np.testing.assert_allclose(predicted["raa_pt"].sel(system=system), expected, atol=1e-6)


def test_a_system_without_data_is_a_prediction(altered_release):
    raa = table(altered_release, "hq_raa")
    assert raa["system"].values.tolist() == ["xexe_5440", "pbpb_5020", "pbpb_2760", "auau_200"]
    assert (raa["status"].sel(system="xexe_5440") > 0).all()
    assert "xexe_5440" not in table(altered_release, "hq_posterior")["fit"]
    limits = read_manifest(altered_release).tables["hq_raa"].description.limits
    assert "12 GeV for auau_200" in " ".join(limits)


def test_tables_follow_the_stored_specs_and_not_todays(settings, altered_release):
    _, potential, raa = TABLES
    stored = open_models(altered_release)

    cold = {"fit": ["joint"], "temperature": np.array([0.1]), "radius": np.array([1.0])}
    values = potential.evaluate(settings, stored, cold)
    one_fm = 1 / 0.1973269804
    for name in ("v_real", "v_real_map"):
        np.testing.assert_allclose(values[name], -np.pi / 12 / one_fm + 0.22 * one_fm)

    nodes = {"system": ["auau_200"], "n_part": np.array([301, 303]), "pt": np.array([5])}
    status = raa.evaluate(settings, stored, nodes)["status"]
    assert status[0, 0].tolist() == [0, 2]
