from itertools import islice

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from qgptables.heavy_quark.forward.collision import glauber, hydro, medium
from qgptables.heavy_quark.product.results import media_from


def gubser(tau, x, y):
    """Return T and (u_x, u_y) of Gubser's flow, for q = 1."""
    r2 = x**2 + y**2
    t = np.cbrt(4 / tau / (1 + 2 * (tau**2 + r2) + (tau**2 - r2) ** 2))
    position = np.array(np.broadcast_arrays(x, y))
    return t, 2 * tau * position / np.sqrt((1 + tau**2 + r2) ** 2 - 4 * tau**2 * r2)


def test_the_solver_follows_gubser_flow(settings):
    energy = np.geomspace(1e-9, 1e3, 5)
    conformal = hydro.Fluid(energy, energy / 3, energy**0.25)
    axis = np.arange(0.025, 5, 0.05)
    t, flow = gubser(1.0, axis[:, None], axis)
    scheme = hydro.Scheme(dx_fm=0.05, dt_fm=0.0125, limiter=settings.medium.hydro.limiter)
    steps = hydro.evolve(conformal, t**4, scheme, tau_fm=1, flow=flow)
    found = next(islice(steps, 80, None))
    expected, _ = gubser(2.0, axis[:, None], axis)
    inner = np.hypot(axis[:, None], axis) < 4
    np.testing.assert_allclose(found[inner], expected[inner], rtol=0.01)


@pytest.mark.parametrize("b_fm", [0, 8.4])
def test_the_solver_follows_music(settings, crosscheck, b_fm):
    energy, pressure, _, t_gev = np.loadtxt(crosscheck / "music_eos9_hotqcd.txt").T
    fluid = hydro.Fluid(energy, pressure, t_gev)
    system = settings.systems["pbpb_5020"].model_copy(update={"cross_section_fm2": 6.4})
    ours = medium.simulate(system, b_fm, fluid, settings.medium.hydro, dx_fm=0.25, floor_gev=0.14)
    theirs = xr.load_dataset(crosscheck / f"music_PbPb_b{b_fm}_ideal.nc")
    theirs = theirs.sel(tau=slice(None, ours.end_fm - 0.1))
    ratio = ours(*np.meshgrid(theirs.tau, theirs.x, theirs.y, indexing="ij")) / theirs["T"].values
    error = ratio[theirs["T"] > 0.155] - 1
    assert np.sqrt(np.mean(error**2)) < 0.005
    assert np.abs(error).max() < 0.02

    axis = np.arange(-14, 14, 0.2)
    n_part = glauber.densities(system, b_fm, axis[:, None], axis).participants.sum() * 0.2**2
    assert n_part == pytest.approx(theirs.attrs["N_part"], rel=1e-4)


def test_each_shipped_medium_starts_at_its_central_temperature(settings, shipped):
    for name, system in settings.systems.items():
        head_on, *others = media_from(shipped, name, settings.nodes)
        start = np.array([settings.medium.hydro.start_fm])
        # The nearest cell is 0.18 fm from the centre, where oxygen is 0.1% cooler.
        assert head_on(start, 0, 0) == pytest.approx(system.central_temperature_gev, rel=2e-3)
        assert np.all(np.diff([each.end_fm for each in others]) <= 0)


def test_participants_are_those_that_the_experiments_quote(settings, crosscheck):
    systems = {system.energy_gev: system for system in settings.systems.values()}
    quoted = pd.read_csv(crosscheck / "centrality.csv").query("npart > 0 and cent_high <= 80")
    for row in quoted.itertuples():
        system = systems[row.sqrt_s_GeV]
        b_fm = glauber.centrality_bin(system, row.cent_low, row.cent_high).points
        found = np.average(glauber.participants(system, b_fm), weights=b_fm)
        assert found == pytest.approx(row.npart, rel=0.04), row
