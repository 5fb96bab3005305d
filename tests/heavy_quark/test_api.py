import numpy as np
import pytest
import xarray as xr

from qgptables import OutOfRangeError, Potential, QgpTablesError, Release, open_table, upsilon_raa
from qgptables.heavy_quark.forward.bins import Bins
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT, PAPER_MOCK
from qgptables.heavy_quark.inference.design import from_scaled
from qgptables.heavy_quark.product.results import predictive_from


def assert_gives_its_design(design, ranges, **options):
    first = design.data.isel(held_out=0)
    potential = Potential(*from_scaled(first["held_out_scaled"].values, ranges))
    for variant in ("full", "paper"):
        raa = upsilon_raa(potential, variant=variant, **options)
        solved = first.sel(variant=variant, impact_parameter=raa["impact_parameter"], pt=raa["pt"])
        np.testing.assert_allclose(raa["raa_n_part"], solved["held_out_raa_impact"], atol=1e-4)
        np.testing.assert_allclose(raa["raa_pt"], solved["held_out_raa_pt"], atol=1e-4)


def test_the_shipped_design_is_the_forward_model(settings, shipped):
    design = shipped["hq_design_pbpb_2760"]
    assert_gives_its_design(design, settings.design.ranges, system="pbpb_2760")


def test_a_release_of_the_shipped_models_gives_the_same(settings, shipped_release):
    own = upsilon_raa(PAPER_MOCK, system="auau_200")
    released = upsilon_raa(PAPER_MOCK, system="auau_200", release_dir=shipped_release)
    xr.testing.assert_identical(released, own)
    assert tuple(own["pt"].values) == settings.nodes.pt_gev
    assert (own["n_part"].diff("n_part") > 0).all()


def test_a_release_is_evaluated_by_its_own_specs(settings, altered_release):
    options = {"system": "auau_200", "release_dir": altered_release}
    design = Release(altered_release).models()["hq_design_auau_200"]
    assert_gives_its_design(design, settings.design.ranges, **options)

    early_switch = PAPER_MOCK._replace(t_switch=0.153)
    assert upsilon_raa(early_switch, **options)["n_part"].max() == 302
    with pytest.raises(OutOfRangeError, match=r"0\.155 to 0\.25; the stored medium"):
        upsilon_raa(early_switch, system="auau_200")
    with pytest.raises(QgpTablesError, match=r"Choose from .*cucu_200"):
        upsilon_raa(PAPER_MOCK, system="XeXe", release_dir=altered_release)


def test_a_subclass_builds_on_the_vacuum_of_the_release(altered_release):
    class Unscreened(Potential):
        def hot(self, t_gev, r_fm):
            real, _ = super().hot(t_gev, r_fm)
            return real, 0

    potential = Unscreened(*PAPER_MOCK._replace(a4=1e-5))
    raa = upsilon_raa(potential, system="auau_200", variant="paper", release_dir=altered_release)
    np.testing.assert_allclose(raa["raa_n_part"], 1, atol=1e-4)


def test_a_constant_width_has_its_exponential(forward):
    class Constant(Potential):
        def hot(self, t_gev, r_fm):
            return self.vacuum(r_fm) + 0 * t_gev, -0.01 + 0 * t_gev * r_fm

    dipoles = forward["auau_200"].dipoles
    t_gev, step_fm = dipoles.histories.t_gev, dipoles.histories.step_fm
    steps = np.arange(t_gev.shape[1])
    fine = np.arange(0, steps[-1], 0.01)
    hot_fm = np.array([np.sum(np.interp(fine, steps, t) >= 0.2) * 0.01 * step_fm for t in t_gev])
    head_on = dipoles.weights.impact[0]
    expected = 1 + head_on @ np.expm1(-2 * 0.01 * hot_fm / 0.1973269804)
    raa = upsilon_raa(Constant(0, 0, 0, 0, 0, t_switch=0.2), system="auau_200", variant="paper")
    np.testing.assert_allclose(raa["raa_n_part"].isel(n_part=-1), expected, atol=2e-4)


@pytest.mark.parametrize(
    ("hot", "message"),
    [
        (lambda self, _t_gev, r_fm: (self.vacuum(r_fm), 0.1 * r_fm), "V_I is positive"),
        (lambda _self, _t_gev, r_fm: (np.nan * r_fm, 0), "not finite"),
    ],
)
def test_a_potential_that_amplifies_or_is_not_finite_is_refused(hot, message):
    mine = type("Mine", (Potential,), {"hot": hot})
    with pytest.raises(QgpTablesError, match=message):
        upsilon_raa(mine(*PAPER_BEST_FIT), system="auau_200")


def test_the_forward_model_refuses_what_it_cannot_do():
    with pytest.raises(OutOfRangeError, match="give GeV"):
        upsilon_raa(PAPER_MOCK._replace(t_switch=180), system="auau_200")
    with pytest.raises(OutOfRangeError, match="crank_nicolson"):
        upsilon_raa(PAPER_MOCK._replace(a2=0), system="auau_200")
    upsilon_raa(PAPER_MOCK._replace(t_switch=0.156), system="auau_200")
    with pytest.raises(QgpTablesError, match="Choose from auau_200, nene_5360"):
        upsilon_raa(PAPER_MOCK, system="PbPb")


@pytest.mark.parametrize("solver", ["fast", "crank_nicolson"])
def test_a_potential_with_no_medium_effect_suppresses_nothing(altered_release, solver):
    class OtherVacuum(Potential):
        def hot(self, t_gev, r_fm):
            return -0.09 / r_fm + 0.6 * r_fm + 0 * t_gev, 0

    options = {"variant": "paper", "regeneration": 0.1, "release_dir": altered_release}
    raa = upsilon_raa(OtherVacuum(*PAPER_MOCK), system="pbpb_5020", solver=solver, **options)
    np.testing.assert_allclose(raa["raa_n_part"], 1, atol=2e-4)


def test_own_bins_average_by_yield():
    options = {"centrality_bins": [[0, 100], [0, 0.01], [10, 30]], "pt_bins": [0, 30]}
    raa = upsilon_raa(PAPER_MOCK, system="pbpb_5020", **options)
    everything, head_on, middle = raa["raa_centrality_bin"].T
    # Two independent routes to the same events.
    np.testing.assert_allclose(everything, raa["raa_pt_bin"][:, 0], atol=2e-3)
    np.testing.assert_allclose(head_on, raa["raa_n_part"][:, -1], atol=1e-3)
    assert (middle > head_on).all()
    assert raa["centrality_high"].values.tolist() == [100, 0.01, 30]


def test_pt_bins_within_a_centrality_add_up_to_that_centralitys_raa():
    options = {"system": "auau_200", "pt_bins": [0, 10], "sigma_abs": 3, "regeneration": 0.03}
    for edges in [(0, 10), (30, 50), (60, 90)]:
        raa = upsilon_raa(PAPER_MOCK, centrality_bins=edges, pt_centrality=edges, **options)
        np.testing.assert_allclose(raa["raa_pt_bin"], raa["raa_centrality_bin"], atol=2e-3)
    accepted = upsilon_raa(PAPER_MOCK, pt_centrality=(0, 60), **options)["raa_pt"]
    np.testing.assert_allclose(accepted, upsilon_raa(PAPER_MOCK, **options)["raa_pt"], atol=2e-3)


def test_ratios_in_own_bins_are_taken_draw_by_draw(settings, shipped):
    band = upsilon_raa("joint", system="pbpb_5020", centrality_bins=[0, 30], pt_bins=[0, 6])
    bins = Bins("centrality", np.array([0]), np.array([30]))
    draws = predictive_from(shipped, "pbpb_5020")
    first, second, third = bins.averages(draws, settings.systems["pbpb_5020"], settings.nodes).T[0]
    for found, ratio in [
        (band["double_ratio_centrality_bin"].sel(state="2S"), second / first),
        (band["ratio_3s_2s_centrality_bin"], third / second),
    ]:
        np.testing.assert_allclose(found.squeeze(), np.quantile(ratio, band["quantile"]), rtol=1e-4)
    assert (band["double_ratio_pt_bin"].sel(state="1S") == 1).all()


def test_a_form_that_the_fast_solver_gets_wrong_is_solved_by_crank_nicolson(altered_release):
    class Step(Potential):
        def hot(self, t_gev, r_fm):
            return self.vacuum(r_fm) + 0 * t_gev, -0.3 * t_gev * (r_fm > 0.3)

    options = {"system": "pbpb_2760", "release_dir": altered_release}
    slow = upsilon_raa(Step(*PAPER_MOCK), solver="crank_nicolson", **options)
    xr.testing.assert_identical(upsilon_raa(Step(*PAPER_MOCK), **options), slow)


def test_a_form_that_is_awkward_only_where_it_is_hottest_is_solved_right():
    class Sudden(Potential):
        def hot(self, t_gev, r_fm):
            real, imaginary = super().hot(t_gev, r_fm)
            return real, imaginary - 2 * (t_gev > 0.355)

    found, slow = (
        upsilon_raa(Sudden(*PAPER_MOCK), system="oo_5360", solver=solver)["raa_n_part"]
        for solver in ("fast", "crank_nicolson")
    )
    np.testing.assert_allclose(found, slow, atol=0.003)


def test_the_draws_of_a_fit_give_the_tables_band(shipped_release):
    table = open_table("hq_raa", release="v1", source=shipped_release.parent)
    expected = table["raa_pt"].sel(system="oo_5360", pt=[0, 30])
    raa = upsilon_raa("joint", system="oo_5360", centrality_bins=[0, 20, 100])
    found = raa["raa_pt"].sel(pt=[0, 30]).transpose(*expected.dims)
    np.testing.assert_allclose(found, expected, atol=1e-6)
    solved = upsilon_raa("joint", system="oo_5360", draws=200)
    np.testing.assert_allclose(solved["raa_pt"], raa["raa_pt"], atol=0.03)
    assert raa["raa_centrality_bin"].sizes == {"quantile": 5, "state": 3, "centrality_bin": 2}


@pytest.mark.parametrize(
    ("potential", "options", "message"),
    [
        (PAPER_MOCK, {"pt_bins": [0, 20, 50]}, "range, 0 to 30 GeV"),
        (PAPER_MOCK, {"centrality_bins": [-5, 10]}, "range, 0 to 100 %"),
        (PAPER_MOCK, {"centrality_bins": [30, 10]}, "as rising edges"),
        (PAPER_MOCK, {"centrality_bins": "0-10"}, "as real numbers"),
        (PAPER_MOCK, {"pt_bins": [5]}, "as rising edges"),
        (PAPER_MOCK, {"pt_bins": [0, np.nan]}, "as rising edges"),
        (PAPER_MOCK, {"pt_centrality": (0, 120)}, "pt_centrality from 0 to 120 are outside"),
        (PAPER_MOCK, {"pt_centrality": (0, 10, 30)}, "a low and a high edge"),
        (PAPER_MOCK, {"pt_centrality": (30, 0)}, "a low and a high edge"),
        (PAPER_MOCK, {"pt_centrality": [0, [1, 2]]}, "pt_centrality"),
        (PAPER_MOCK, {"pt_centrality": (0.1, 0.3)}, "per cent, not fractions"),
        (PAPER_MOCK, {"sigma_abs": 50}, "from 0 to 20 mb"),
        (PAPER_MOCK, {"regeneration": -1}, "0 or more"),
        (PAPER_MOCK, {"draws": 10}, "needs the name of a fit"),
        ("best", {}, "no fit 'best'"),
        ("joint", {"draws": 1}, "from 5 to 8000"),
        ("joint", {"sigma_abs": 3}, "brings its own"),
    ],
)
def test_a_bad_option_names_the_cause(potential, options, message):
    with pytest.raises(QgpTablesError, match=message):
        upsilon_raa(potential, system="auau_200", **options)
