from functools import partial

import numpy as np
import pytest
import torch
from scipy.integrate import simpson

from qgptables import OutOfRangeError, open_table
from qgptables.quasiparticles.data import catalogue
from qgptables.quasiparticles.data.comparisons import lattice_points
from qgptables.quasiparticles.physics import dqpm, network, plasma
from qgptables.quasiparticles.physics.ensemble import Ensemble, physical
from qgptables.quasiparticles.product.stages import ensemble_from, weights_of
from qgptables.quasiparticles.training.loss import Loss
from qgptables.store.checks import read_checks


@pytest.fixture(scope="module")
def table(default_release):
    return open_table("quasiparticles", release="v1", source=default_release.parent).load()


def test_the_dqpm_formulas_give_the_authors_masses_and_widths(files):
    t, _, _, *expected, alpha = np.loadtxt(files[catalogue.AUTHORS_DQPM]).T
    partons = dqpm.partons(torch.tensor(4 * np.pi * alpha).sqrt(), torch.tensor(0.03 / t))
    np.testing.assert_allclose(
        torch.cat([partons.masses, partons.widths[:, :2]], dim=1).T.numpy() * t, expected, rtol=2e-4
    )


def test_the_shipped_losses_are_those_of_the_weights(shipped, files):
    result, points = shipped["quasiparticles_setup_A"], lattice_points(files)
    weights = {"entropy_over_t3": 100, "chi2_b": 1, "chi2_s": 1}
    loss = Loss(points, weights, regulariser=1000, mass_shift_gev=0.03)
    np.testing.assert_allclose(
        loss(weights_of(result), plasma.closed_form), result.info["losses"], rtol=1e-9
    )
    by_hand = 0
    for name, data in points.items():
        partons = ensemble_from(shipped, "A").partons(torch.tensor(data.t_gev))
        model = plasma.thermodynamics(partons.masses, partons.widths)[name].numpy()
        by_hand += weights[name] * np.mean(((model - data.value) / data.error) ** 2, axis=1)
    unregularised = Loss(points, weights, regulariser=0, mass_shift_gev=0.03)
    np.testing.assert_allclose(
        unregularised(weights_of(result), plasma.closed_form), by_hand, rtol=1e-12
    )


def test_a_seed_trains_the_same_whatever_trains_beside_it(files):
    loss = partial(
        Loss(lattice_points(files), {"chi2_b": 1}, regulariser=1, mass_shift_gev=0),
        integrals=plasma.closed_form,
    )
    alone, together = (
        network.adam(network.initial_weights(1, 6, s), loss, steps=10, report=float)
        for s in ([7], [3, 7])
    )
    np.testing.assert_allclose(alone["weight_1"][0], together["weight_1"][1], atol=1e-9)


def test_pressure_and_cs2_follow_from_the_tabulated_entropy(table):
    setup = table.sel(setup="A")
    t, s = (
        setup["temperature"].values,
        (setup["entropy_over_t3"] * setup["temperature"] ** 3).values,
    )
    p, e = (setup[name].values * t**4 for name in ("pressure_over_t4", "energy_over_t4"))
    assert p[0] == pytest.approx(4.7569e-4)
    assert p[-1] - p[0] == pytest.approx(simpson(s, x=t), rel=1e-6)
    np.testing.assert_allclose(
        setup["cs2"][1:-1], (np.gradient(p) / np.gradient(e))[1:-1], rtol=2e-3
    )


def test_the_setups_and_their_mass_shifts(table):
    shifts = (
        (table["mass_strange"] - table["mass_light"])
        .mean("temperature")
        .round(9)
        .to_series()
        .to_dict()
    )
    assert shifts == dict.fromkeys(["dqpm", "I", "II", "III", "A", "B"], 0.03) | {
        "A_dm0": 0,
        "A_dm90": 0.09,
        "A_dm150": 0.15,
    }
    assert table.attrs["recommended_setup"] == "A"


def test_a_collapsing_coupling_is_flagged_and_stays_finite():
    t_gev = np.array([0.2, 0.3, 0.4])
    values = Ensemble(lambda t: dqpm.partons(20 * (0.4 - t[None]).abs(), 0.03 / t), 0, 0.4)(t_gev)
    assert physical(values, t_gev).tolist() == [[True, True, False]]
    assert np.isfinite(list(values.values())).all()


def test_the_lattice_susceptibility_needs_a_coupling_well_above_zero(table):
    """The paper's setups II and III reach g = 0 near 2.5 Tc. That would give chi2_B = 1/3, 7% above the lattice."""
    free = dqpm.partons(torch.zeros((), dtype=torch.float64), torch.tensor(0.03 / 0.4))
    assert plasma.thermodynamics(free.masses, free.widths)["chi2_b"] == pytest.approx(
        1 / 3, rel=1e-3
    )
    assert table["g2"].sel(setup=["II", "III"]).min() > 0.8


def test_status_follows_the_data(table):
    assert table["status"].sel(setup="A", temperature=[0.4, 0.402]).values.tolist() == [0, 1]


def test_setup_a_is_within_reach_of_the_authors_envelopes(default_release, files):
    statuses = [
        check.status for check in read_checks(default_release) if "authors' envelope" in check.name
    ]
    assert statuses == ["passed"] * 8


def test_the_model_is_not_evaluated_below_the_crossover(shipped):
    with pytest.raises(OutOfRangeError, match=r"holds from 0\.158"):
        ensemble_from(shipped, "A")(np.array([0.15, 0.2]))
