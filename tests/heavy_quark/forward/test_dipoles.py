from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from qgptables import Potential
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.forward import dipoles
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.medium import Medium
from qgptables.heavy_quark.forward.observables import pt_bin
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT
from qgptables.heavy_quark.forward.shadowing import Shadowing
from qgptables.heavy_quark.inference.reduction import reduce
from qgptables.heavy_quark.product.results import media_from

POTENTIALS = [
    PAPER_BEST_FIT,
    Potential(a0=2, a1=0, a2=0.2, a3=2, a4=1, t_switch=0.17),
    Potential(a0=1, a1=0.5, a2=0.7, a3=3, a4=0.6, t_switch=0.223),
    Potential(a0=1.3, a1=0.1, a2=0.5, a3=2.5, a4=1.3, t_switch=0.156),
]


@pytest.fixture(scope="module")
def sample(settings, shipped, files):
    gluon = catalogue.read_gluon_shadowing(files[catalogue.EPS09S])

    def of_system(name, per_node):
        system = settings.systems[name]
        media = media_from(shipped, name, settings.nodes)
        timing = settings.dipoles.timing
        shadowing = Shadowing(system, gluon)
        return dipoles.sample(
            system, settings.nodes, timing, media, shadowing, per_node=per_node, seed=7
        )

    return of_system


def assert_same_raa(model, other_dipoles, tolerance):
    other = replace(model, dipoles=other_dipoles)
    for potential in POTENTIALS:
        found = model.raa(potential)
        expected = other.raa(potential)
        np.testing.assert_allclose(found.impact, expected.impact, atol=tolerance)
        np.testing.assert_allclose(found.pt, expected.pt, atol=tolerance)


@pytest.mark.parametrize("name", ["pbpb_5020", "auau_200", "oo_5360"])
def test_the_shipped_histories_stand_for_an_independent_sample(forward, sample, name):
    assert_same_raa(forward[name], sample(name, per_node=512), tolerance=0.004)


@pytest.mark.parametrize("edges", [(0, 5), (50, 70)])
def test_they_do_so_against_pt_within_a_centrality(settings, forward, sample, edges):
    centralities = glauber.centrality_bin(settings.systems["pbpb_5020"], *edges)
    over_impact = settings.nodes.impact_average(centralities)
    model = forward["pbpb_5020"]
    few, many = (each.within(over_impact) for each in (model.dipoles, sample("pbpb_5020", 256)))
    assert_same_raa(replace(model, dipoles=few), many, tolerance=0.01)


def test_a_smaller_basis_is_taken_only_where_it_changes_nothing(forward):
    model = forward["auau_200"]
    assert model.thrifty([PAPER_BEST_FIT]).bottomonium.schroedinger.basis_states == 16
    barely_damped = Potential(a0=2.5, a1=0, a2=0.05, a3=1.5, a4=1.5, t_switch=0.155)
    assert model.thrifty([PAPER_BEST_FIT, barely_damped]) is model


def test_reduced_dipoles_give_the_raa_of_all(settings, forward, sample):
    many = sample("auau_200", per_node=64)
    few = reduce(many, settings.dipoles.reduction, count=200, seed=0)
    assert len(few.histories.t_gev) <= 200
    np.testing.assert_allclose(few.weights.pt.sum(axis=1), many.weights.pt.sum(axis=1))
    assert_same_raa(replace(forward["auau_200"], dipoles=few), many, tolerance=0.003)


def test_shadowing_averages_to_eps09(settings, forward, crosscheck):
    table = pd.read_csv(crosscheck / "upsilon_shadowing.csv").query("y == 0 and pt_GeV == 0")
    for name, expected in zip(settings.measured_systems, table["factor"], strict=True):
        factors = forward[name].dipoles.shadowing
        assert factors.pt[0] == pytest.approx(expected, abs=0.02)
        central, *_, peripheral = np.abs(factors.impact - 1)
        assert central > 2 * peripheral


def test_central_events_have_small_impact_parameters(settings):
    nodes = settings.nodes
    for name in settings.measured_systems:
        weights = nodes.impact_average(glauber.centrality_bin(settings.systems[name], 0, 5))
        assert weights @ nodes.impact_fm == pytest.approx(2.25, abs=0.15)


def test_the_spectrum_has_its_mean_square(settings):
    spectrum = settings.systems["auau_200"].spectrum.model_copy(update={"power": 6})
    pt_gev, yields = pt_bin(spectrum, 0, 60)
    mean_square = np.average(pt_gev**2, weights=yields)
    assert mean_square == pytest.approx(spectrum.mean_square_gev2, rel=1e-3)


def test_time_dilation_shortens_a_fast_dipoles_stay_by_its_gamma(settings):
    # Hot everywhere, until 6.6 fm.
    field = np.where(np.arange(400) < 300, 0.3, 0.1)[:, None, None] * np.ones((2, 2))
    box = Medium(
        t_gev=field, origin_fm=np.array([0.6, 0, 0]), step_fm=np.array([0.02, 1, 1]), floor_gev=0.1
    )
    nodes = settings.nodes
    timing = settings.dipoles.timing.model_copy(update={"time_dilation": True})
    media = [box] * len(nodes.impact_fm)
    system = settings.systems["pbpb_5020"]
    found = dipoles.sample(system, nodes, timing, media, lambda *_: 1, per_node=1, seed=0)
    hot_fm = timing.step_fm * (found.histories.t_gev[: len(nodes.pt_gev)] > 0.2).sum(axis=1)
    np.testing.assert_allclose(hot_fm, 6 / np.hypot(1, np.array(nodes.pt_gev) / 9.46), atol=0.11)
