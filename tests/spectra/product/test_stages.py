import numpy as np
import pytest
from pydantic import ValidationError
from scipy.stats import norm
from support.mock_spectra import GRID, PARA_II, TAU, error_of
from support.recipes import recipe_from_parts
from support.stages import compute_all

from qgptables import reconstruct
from qgptables.lattice.data.wilson_lines import WILSON_LINES
from qgptables.products import PRODUCTS
from qgptables.spectra.data import catalogue, mocks
from qgptables.spectra.data.families import draw_mock
from qgptables.spectra.product.assembly import SPECTRA
from qgptables.spectra.product.results import DIFFUSION, LATTICE, MOCKS, SURVEY, TRIALS

EVERY_STAGE = {DIFFUSION, LATTICE, MOCKS, SURVEY, TRIALS}


@pytest.fixture(scope="module")
def tiny():
    return recipe_from_parts("tiny", PRODUCTS).section(SPECTRA)


@pytest.fixture(scope="module")
def computed(tiny, files):
    return compute_all(SPECTRA.stages(tiny), files)


def changed(settings, path, value):
    keys = settings.plain()
    *tables, last = path.split(".")
    table = keys
    for name in tables:
        table = table[name]
    table[last] = value
    return SPECTRA.settings.model_validate(keys)


@pytest.mark.parametrize(
    ("path", "value", "stale"),
    [
        ("mocks.cases.para_i", [{"amplitude": 1, "mass": 3, "width": 1}], {MOCKS}),
        ("mocks.algorithms", ["default"], {MOCKS}),
        ("survey.peaks.most", 2, {SURVEY}),
        ("benchmark.smearing", 0.4, {MOCKS, SURVEY}),
        ("lattice.tau_min.eta_s", 6, {LATTICE}),
        ("diffusion.model.drag_factor", 1, {DIFFUSION}),
        ("diffusion.paper.cutoff", 8, {DIFFUSION}),
        ("diffusion.constrained_within", 0.2, set()),
        ("trials.seed", 1, {TRIALS}),
        ("families.vector.times", [8.0, 16.0], {MOCKS, TRIALS}),
        ("method.window.top_times_step", 3, EVERY_STAGE - {MOCKS}),
        ("method.tail.reach", 6, EVERY_STAGE),
        ("method.solvers.picard_sigmas", 3, EVERY_STAGE - {SURVEY}),
        ("method.solvers.default.descriptions.smooth.knee", 0.2, EVERY_STAGE),
        ("method.fit.least_p_value", 0.05, EVERY_STAGE),
        ("method.analysis.peak.least_gain", 5, {TRIALS, LATTICE, DIFFUSION}),
    ],
)
def test_a_number_changes_the_keys_of_the_stages_that_use_it(settings, path, value, stale):
    before = {stage.key for stage in SPECTRA.stages(settings)}
    after = SPECTRA.stages(changed(settings, path, value))
    assert {stage.name for stage in after if stage.key not in before} == stale


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("mocks.cutoff", 31, "at most the 30 times"),
        ("diffusion.paper.cutoff", 31, "at most the 30 times"),
        ("mocks.algorithms", ["mem", "mem"], "each only once"),
        ("lattice.correlators", [], "at least one name"),
        ("survey.peaks.width", [0, 1], "must be positive"),
        ("families.discrete.gap", [0, 1], "must be positive"),
        ("mocks.families", ["baryon"], "baryon, which is not in families"),
    ],
)
def test_impossible_settings_are_refused(settings, path, value, message):
    with pytest.raises(ValidationError, match=message):
        changed(settings, path, value)


@pytest.mark.parametrize("algorithm", ["default", "rbf_multiquadric", "tikhonov"])
def test_the_mocks_are_what_a_user_gets(computed, algorithm):
    correlator = mocks.paper_draw(PARA_II, TAU, GRID, noise=1e-3, draw=0)
    users = reconstruct(correlator, method=algorithm, omega_max=10)
    ours = computed[MOCKS].data.sel(case="para_ii", algorithm=algorithm, noise=1e-3, draw=0)
    np.testing.assert_allclose(ours["rho_smeared_high"], users["rho_smeared_high"], atol=1e-5)
    assert ours["chi2"] == pytest.approx(users.attrs["chi2"])


@pytest.mark.parametrize("spectrum", range(3))
def test_the_survey_scores_what_a_user_gets(computed, tiny, spectrum):
    survey = tiny.survey
    peaks, correlator = mocks.random_mocks(
        survey.peaks, TAU, count=survey.spectra, noise=survey.noise, seed=survey.seed
    )[spectrum]
    users = reconstruct(correlator, smearing=0.5)
    scores = computed[SURVEY].data.sel(spectrum=spectrum)
    assert scores["relative_error"] == pytest.approx(error_of(users, peaks))

    judged = users.sel(omega=slice(1, 8))
    fine = np.linspace(0, 12, 2401)
    gaussian = norm.pdf(fine, loc=judged["omega"].values[:, None], scale=0.5)
    truth = np.trapezoid(gaussian * mocks.breit_wigner(peaks, fine), fine)
    is_covered = (judged["rho_smeared_low"] <= truth) & (truth <= judged["rho_smeared_high"])
    assert scores["coverage"] == pytest.approx(is_covered.values.mean(), abs=0.01)  # three nodes


def test_the_trials_score_what_a_user_gets(computed, tiny):
    truth, correlator = draw_mock(tiny.families["discrete"], tiny.trials.seed)
    users = reconstruct(correlator, truth.kernel, smearing=0.175)
    true = norm.pdf(users["omega"].values[:, None], truth.energies, 0.175) @ truth.weights
    scores = computed[TRIALS].data.sel(family="discrete", seed=tiny.trials.seed)
    error = mocks.relative_error(users["rho_smeared"].values, true)
    assert scores["relative_error"] == pytest.approx(error)
    pull = (users.attrs["lowest_peak"] - truth.energies[0]) / users.attrs["lowest_peak_error"]
    assert scores["peak_pull"] == pytest.approx(pull)


def test_the_lattice_spectra_are_what_a_user_gets(computed, files):
    source = catalogue.SOURCES["vector"]
    users = reconstruct(source.read(files[source.reference]), source.kernel)
    ours = computed[LATTICE].data.sel(correlator="vector")
    for name in ("omega", "rho", "rho_smeared_spread"):
        np.testing.assert_allclose(ours[name], users[name], rtol=1e-9)
    assert computed[LATTICE].info["method"]["vector"] == users.attrs["method"]


def test_the_wilson_lines_are_what_a_user_gets_and_have_hotqcds_effective_masses(computed, files):
    path = files[WILSON_LINES[0.352, 0.757]]
    users = reconstruct(catalogue.read_wilson_line(path), catalogue.WILSON_KERNEL)
    np.testing.assert_allclose(users["effective_mass"][:-1], np.loadtxt(path)[1:-1, 1])
    ours = computed[LATTICE].data.sel(temperature=0.352, distance=0.757)
    assert ours["wilson_peak"] == pytest.approx(users.attrs["lowest_peak"])
    assert ours["wilson_peak_width"] == pytest.approx(users.attrs["lowest_peak_width"])


def test_the_diffusion_stage_recovers_d_at_each_temperature(computed):
    data = computed[DIFFUSION].data
    assert (abs(data["two_pi_t_d"] - 2 * np.pi / 0.9) < 4 * data["two_pi_t_d_error"]).all()
    assert (data["two_pi_t_d_error"] < 0.05).all()


def test_the_shipped_results_are_what_the_code_gives(computed, shipped_spectra):
    # The iterations stop at a tolerance, so processors agree only to about this.
    for stage, names in [(MOCKS, ["rho", "rho_smeared_high"]), (LATTICE, ["rho_smeared_high"])]:
        for name in names:
            new = computed[stage].data[name]
            old = shipped_spectra[stage].data[name].sel(new.coords)
            np.testing.assert_allclose(new, old, atol=5e-3)

    old = shipped_spectra[MOCKS].data.sel(case="para_ii", algorithm="default", noise=1e-3, draw=3)
    new = reconstruct(mocks.paper_draw(PARA_II, TAU, GRID, noise=1e-3, draw=3), omega_max=10)
    np.testing.assert_allclose(new["rho_smeared_high"], old["rho_smeared_high"], atol=5e-3)
