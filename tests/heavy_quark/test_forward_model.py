from dataclasses import replace
from itertools import islice, product

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from qgptables import OutOfRangeError, Potential, QgpTablesError, upsilon_raa
from qgptables.heavy_quark import catalogue, dipoles, hydro, medium, schroedinger, suppression
from qgptables.heavy_quark.collisions import IMPACT_FM, PT_GEV, SYSTEMS, impact_average
from qgptables.heavy_quark.forward_stages import dipoles_from, held_out, media_from, unscaled
from qgptables.heavy_quark.music import read_music
from qgptables.heavy_quark.potential import PAPER_BEST_FIT, PAPER_MOCK, VALID_RANGES, cornell
from qgptables.heavy_quark.shadowing import Shadowing

LEAD = SYSTEMS["pbpb_5020"]
SCREENED = Potential(2, 0, 0.2, 2, 1, 0.17)


def test_the_solver_follows_gubser_flow():
    def exact(tau, x, y):
        r2 = x**2 + y**2
        t = (2 ** (2 / 3) / tau ** (1 / 3)) / (1 + 2 * (tau**2 + r2) + (tau**2 - r2) ** 2) ** (
            1 / 3
        )
        return t, 2 * tau * np.array(np.broadcast_arrays(x, y)) / np.sqrt(
            (1 + tau**2 + r2) ** 2 - 4 * tau**2 * r2
        )

    energy, axis = np.geomspace(1e-9, 1e3, 5), np.arange(0.025, 5, 0.05)
    t, flow = exact(1.0, axis[:, None], axis)
    steps = hydro.evolve(
        hydro.Fluid(energy, energy / 3, energy**0.25),
        t**4,
        tau_fm=1,
        dx_fm=0.05,
        dt_fm=0.0125,
        flow=flow,
    )
    inner = np.hypot(axis[:, None], axis) < 4
    np.testing.assert_allclose(
        next(islice(steps, 80, None))[inner], exact(2.0, axis[:, None], axis)[0][inner], rtol=0.01
    )


@pytest.mark.parametrize("b_fm", [0, 8.4])
def test_the_solver_follows_music(crosscheck, b_fm):
    energy, pressure, _, t_gev = np.loadtxt(crosscheck / "music_eos9_hotqcd.txt").T
    system, theirs = (
        replace(LEAD, cross_section_fm2=6.4),
        xr.load_dataset(crosscheck / f"music_PbPb_b{b_fm}_ideal.nc"),
    )
    ours = medium.simulate(system, b_fm, hydro.Fluid(energy, pressure, t_gev), dx_fm=0.25)
    theirs = theirs.sel(tau=slice(None, ours.end_fm - 0.1))
    error = (
        ours(*np.meshgrid(theirs.tau, theirs.x, theirs.y, indexing="ij")) / theirs["T"].values - 1
    )[theirs["T"] > 0.155]
    assert np.sqrt(np.mean(error**2)) < 0.005
    assert np.abs(error).max() < 0.02
    axis = np.arange(-14, 14, 0.2)
    assert system.densities(b_fm, axis[:, None], axis)[0].sum() / 25 == pytest.approx(
        theirs.attrs["N_part"], rel=1e-4
    )


def test_participants_are_those_that_the_experiments_quote(crosscheck):
    systems = {system.sqrt_s_gev: system for system in SYSTEMS.values()}
    for row in (
        pd.read_csv(crosscheck / "centrality.csv")
        .query("npart > 0 and cent_high <= 80")
        .itertuples()
    ):
        b_fm = systems[row.sqrt_s_GeV].centrality_bin(row.cent_low, row.cent_high)[0]
        found = np.average(systems[row.sqrt_s_GeV].participants(b_fm), weights=b_fm)
        assert found == pytest.approx(row.npart, rel=0.04), row


@pytest.mark.parametrize(
    ("hot", "message"),
    [
        (lambda r: (cornell(r), 0.1 * r), "V_I is positive"),
        (lambda r: (np.nan * r, 0), "not finite"),
    ],
)
def test_a_potential_that_amplifies_or_is_not_finite_is_refused(hot, message):
    mine = type("Mine", (Potential,), {"hot": lambda _self, _t_gev, r_fm: hot(r_fm)})
    with pytest.raises(QgpTablesError, match=message):
        upsilon_raa(mine(*PAPER_BEST_FIT), system="auau_200")


def test_musics_own_file_is_read(crosscheck):
    native, theirs = (
        read_music(crosscheck / "music_native_evolution_all_xyeta.dat"),
        xr.load_dataset(crosscheck / "music_PbPb_b8.4_etas0.08.nc"),
    )
    ratio = native(*np.meshgrid(theirs.tau, theirs.x, theirs.y, indexing="ij")) / theirs["T"].values
    assert np.sqrt(np.mean((ratio[theirs["T"] > 0.17] - 1) ** 2)) < 0.01


def music_bytes(temperatures):
    header = [0.6, 0.2, 3, 1, -1, 3, 1, -1, 1, 0.1, 0, 0, 0, 0, 0, 11]
    cells = [
        [step, ix, 1, 0, 1, 0.3, t, 0.3, 0, 0, 0]
        for step, t in enumerate(temperatures)
        for ix in (1, 3)
    ]
    return np.array([*header, *np.ravel(cells)], "<f4").tobytes()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (music_bytes([0.3, 0.2, 0.16])[:-6], "in the middle of a record"),
        (music_bytes([0.3, 0.25, 0.2]), "still hotter than 0.17"),
        (music_bytes([0.3, 0.3, 0.15]), "cut short"),
        (music_bytes([300, 160]), "not in GeV"),
        (b"tau x y T\n" * 20, "does not start like"),
        (b"", "does not start like"),
    ],
    ids=range(6),
)
def test_a_broken_music_file_is_refused(tmp_path, content, message):
    (tmp_path / "b.dat").write_bytes(content)
    with pytest.raises(QgpTablesError, match=message):
        read_music(tmp_path / "b.dat")


def test_vacuum_masses_and_survival():
    masses = 2 * 4.62 + np.r_[schroedinger.vacuum(0)[0][:3], schroedinger.vacuum(1)[0][:2]]
    np.testing.assert_allclose(masses, [9.4729, 9.9199, 10.2458, 9.7915, 10.1332], atol=6e-5)

    class Vacuum(Potential):
        def hot(self, t_gev, r_fm):
            return cornell(r_fm) + 0 * t_gev, 0 * t_gev * r_fm

    for solver in (schroedinger.crank_nicolson, schroedinger.split_operator):
        np.testing.assert_allclose(
            solver(Vacuum(*PAPER_MOCK), np.full((1, 60), 0.3))[0], np.eye(5), atol=1e-4
        )


def test_weak_screening_tends_to_the_vacuum():
    r_fm = np.linspace(0.1, 2, 20)
    np.testing.assert_allclose(PAPER_MOCK._replace(a4=1e-5)(0.3, r_fm)[0], cornell(r_fm), atol=1e-6)


@pytest.mark.parametrize(
    ("potential", "expected"),
    [
        (PAPER_BEST_FIT, [0.31716, 0.08658, 0.02848, 0.00596, 0.00161]),
        (PAPER_MOCK, [0.57554, 0.33285, 0.20377, 0.08984, 0.04455]),
        (SCREENED, [0.85943, 0.52458, 0.28356, 0.02371, 0.01334]),
    ],
)
def test_crank_nicolson_gives_independently_computed_values(potential, expected):
    t_gev = 0.45 * np.cbrt(0.6 / (0.61 + 0.02 * np.arange(400)))
    np.testing.assert_allclose(
        np.diag(schroedinger.evolve_on_grid(potential, t_gev)), expected, atol=1e-5
    )


def test_the_fast_path_equals_crank_nicolson_in_every_corner(shipped, recipe):
    histories = dipoles_from(shipped, "pbpb_5020").histories
    six = dipoles.Dipoles(
        histories[np.argsort(histories.sum(axis=1))[99::100]], np.full((1, 6), 1 / 6), np.ones(1)
    )
    bounds = recipe.settings.heavy_quark.prior.bounds()
    inside = np.random.default_rng(0).uniform(*bounds, (16, 6))
    for theta in (*product(*bounds.T), *product(*VALID_RANGES), *inside):
        fast, slow = (
            suppression.raa(Potential(*theta), six, s)
            for s in (schroedinger.split_operator, schroedinger.crank_nicolson)
        )
        np.testing.assert_allclose(fast, slow, atol=0.003, err_msg=str(theta))


@pytest.mark.parametrize("name", ["pbpb_5020", "auau_200"])
def test_the_few_histories_stand_for_an_independent_sample(shipped, files, name):
    shadowing = Shadowing.from_grid(
        SYSTEMS[name], catalogue.read_gluon_shadowing(files[catalogue.EPS09S])
    )
    many = dipoles.sample(SYSTEMS[name], media_from(shipped, name), shadowing, per_node=512, seed=7)
    for potential in (PAPER_BEST_FIT, SCREENED, Potential(1, 0.5, 0.7, 3, 0.6, 0.223)):
        np.testing.assert_allclose(
            suppression.raa(potential, dipoles_from(shipped, name)),
            suppression.raa(potential, many),
            atol=0.003,
        )


def test_feed_down_gives_the_prompt_cross_sections():
    np.testing.assert_allclose(
        suppression.FEED_DOWN @ suppression.DIRECT_NB, [57.6, 33.51, 19, 29.42, 6.8], atol=0.01
    )


def test_shadowing_averages_to_eps09(shipped, crosscheck):
    table = pd.read_csv(crosscheck / "upsilon_shadowing.csv").query("y == 0 and pt_GeV == 0")
    for (name, system), expected in zip(SYSTEMS.items(), table["factor"], strict=True):
        factors = dipoles_from(shipped, name).shadowing
        assert factors[len(IMPACT_FM)] == pytest.approx(expected, abs=0.02)
        assert abs(factors[0] - 1) > 2 * abs(factors[len(IMPACT_FM) - 1] - 1)
        assert impact_average(*system.centrality_bin(0, 5)) @ IMPACT_FM == pytest.approx(
            2.25, abs=0.15
        )


def test_the_shipped_design_is_the_forward_model(shipped, recipe):
    x, values = held_out(shipped, "pbpb_2760")
    result = upsilon_raa(
        Potential(*unscaled(x[0], recipe.settings.heavy_quark.design.ranges.bounds())),
        system="pbpb_2760",
    )
    full = values[0].reshape(2, 3, -1)[0]
    np.testing.assert_allclose(
        np.hstack([result["raa_n_part"][:, ::-1], result["raa_pt"]]), full, atol=1e-4
    )
    assert result["pt"].values.tolist() == PT_GEV.tolist()


def test_a_constant_width_has_its_exponential(shipped):
    class Constant(Potential):
        def hot(self, t_gev, r_fm):
            return cornell(r_fm) + 0 * t_gev, -0.01 + 0 * t_gev * r_fm

    few = dipoles_from(shipped, "auau_200")
    lifetimes = np.array(
        [
            np.mean(np.interp(np.arange(0, len(t) - 1, 0.01), np.arange(len(t)), t) >= 0.2)
            * 0.1
            * (len(t) - 1)
            for t in few.histories
        ]
    )
    expected = 1 + few.weights[0] @ np.expm1(-2 * 0.01 * lifetimes / 0.1973269804)
    result = upsilon_raa(Constant(0, 0, 0, 0, 0, 0.2), system="auau_200", variant="paper")
    np.testing.assert_allclose(result["raa_n_part"][:, -1], expected, atol=2e-4)


def test_the_forward_model_refuses_what_it_cannot_do():
    with pytest.raises(OutOfRangeError, match="give GeV"):
        upsilon_raa(PAPER_MOCK._replace(t_switch=180), system="auau_200")
    with pytest.raises(OutOfRangeError, match="crank_nicolson"):
        upsilon_raa(PAPER_MOCK._replace(a2=0), system="auau_200")
    with pytest.raises(QgpTablesError, match="Choose from pbpb_5020"):
        upsilon_raa(PAPER_MOCK, system="PbPb")
