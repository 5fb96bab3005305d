import numpy as np
import pytest
import torch
from support.stages import compute, compute_all

from qgptables.quasiparticles.data.selection import lattice_points
from qgptables.quasiparticles.physics.setups.network import Networks
from qgptables.quasiparticles.physics.thermodynamics import closed_form, thermodynamics
from qgptables.quasiparticles.product.results import (
    SURROGATE_STAGE,
    ensemble_from,
    setup_networks,
    setup_stage,
    surrogate_from,
)
from qgptables.quasiparticles.product.stages import network_stages
from qgptables.quasiparticles.training.adam import minimise
from qgptables.quasiparticles.training.fits import sample_points
from qgptables.quasiparticles.training.loss import Loss
from qgptables.quasiparticles.training.spec import Optimiser
from qgptables.quasiparticles.training.tabulated import tabulated


def stage_of(settings, setup):
    return next(stage for stage in network_stages(settings) if stage.name == setup_stage(setup))


@pytest.fixture(scope="module")
def points(settings, files):
    return lattice_points(files, settings.data)


@pytest.fixture(scope="module")
def losses_of_a(results, points):
    """Returns the losses of the shipped setup A, as these settings define them."""
    networks = setup_networks(results[setup_stage("A")]).converted(torch.tensor)

    def losses(settings):
        return Loss(stage_of(settings, "A").spec, points)(networks, closed_form).numpy()

    return losses


@pytest.mark.parametrize("setup", ["A", "B", "II", "A_dm90"])
def test_the_shipped_losses_are_those_of_the_weights(settings, results, points, setup):
    result = results[setup_stage(setup)]
    networks = setup_networks(result).converted(torch.tensor)
    losses = Loss(stage_of(settings, setup).spec, points)(networks, closed_form)
    np.testing.assert_allclose(losses.numpy(), result.data["loss"], rtol=1e-9)


def test_the_data_terms_are_weighted_mean_squares(settings, changed, results, points, losses_of_a):
    expected = 0
    for name, weight in {"entropy_over_t3": 100, "chi2_b": 1, "chi2_s": 1}.items():
        data = points[name]
        partons = ensemble_from(settings, results, "A").partons(data.t_gev)
        model = thermodynamics(partons.masses, partons.widths)[name]
        expected += weight * np.mean(((model - data.value) / data.error) ** 2, axis=1)
    without_prior = changed(setups={"A": {"regulariser": 0}})
    np.testing.assert_allclose(losses_of_a(without_prior), expected, rtol=1e-12)


def test_the_prior_is_the_distance_from_the_dqpm(settings, changed, results, losses_of_a):
    partons = ensemble_from(settings, results, "A").partons(np.linspace(1, 3.2, 50) * 0.158)
    g2 = partons.g2[..., None]
    dqpm_widths = np.array([1, 4 / 9, 4 / 9]) * g2 / (8 * np.pi) * np.log(28.8 / g2 + 1)
    distance = ((partons.widths - dqpm_widths) ** 2).sum(axis=-1)
    distance += 10 * (partons.gluon_factor - np.sqrt(3 / 4)) ** 2
    distance += 10 * (partons.light_factor - np.sqrt(1 / 3)) ** 2
    prior = losses_of_a(settings) - losses_of_a(changed(setups={"A": {"regulariser": 0}}))
    np.testing.assert_allclose(prior, 1000 * distance.mean(axis=-1), rtol=1e-10)


def test_adam_follows_the_schedule():
    """Under a constant gradient, each step of Adam is as long as the learning rate."""
    optimiser = Optimiser(learning_rate=0.1, decay=0.5, decay_steps=2, epsilon=1e-12)
    start = Networks([torch.zeros(1, dtype=torch.float64)], [])
    end = minimise(lambda networks: networks.weights[0], start, optimiser, range(5))
    assert end.weights[0] == pytest.approx(-(2 * 0.1 + 2 * 0.05 + 0.025))


def test_a_seed_trains_the_same_whatever_trains_beside_it(changed, files):
    def trained(**seeds):
        stage = stage_of(changed(training={"steps": 10, **seeds}), "A")
        return compute(stage, {}, files).data.sel(seed=7)

    alone = trained(first_seed=7, seeds=1)
    together = trained(first_seed=6, seeds=2)
    np.testing.assert_allclose(alone["weight_1"], together["weight_1"], atol=1e-9)


def test_a_short_training_nears_the_lattice_entropy(changed, files, points):
    settings = changed(training={"steps": 800, "seeds": 1})
    results = compute_all([stage_of(settings, "I")], files)
    data = points["entropy_over_t3"].between(0.25, 0.5)
    entropy = ensemble_from(settings, results, "I")(data.t_gev)["entropy_over_t3"]
    np.testing.assert_allclose(entropy[0], data.value, rtol=0.1)


def test_the_table_that_training_uses_is_close_to_the_closed_form(changed):
    mass, width = sample_points(changed(surrogate={"samples": 2048, "seed": 1}).surrogate)
    exact = torch.stack(closed_form(mass, width))
    torch.testing.assert_close(torch.stack(tabulated(mass, width)), exact, rtol=3e-4, atol=0)


def test_a_setup_can_train_through_the_surrogates(changed, files):
    directly = changed(training={"steps": 5, "seeds": 1}, surrogate={"steps": 300, "samples": 100})
    settings = changed(directly, training={"integrals": "surrogate"})
    results = compute_all([network_stages(settings)[0], stage_of(settings, "A")], files)
    assert list(results) == [SURROGATE_STAGE, setup_stage("A")]

    mass, width = (tensor.numpy() for tensor in sample_points(settings.surrogate))
    exact = np.array(closed_form(mass, width))
    error = np.array(surrogate_from(results)(mass, width)) - exact
    assert np.all(np.sqrt(np.mean(error**2, axis=1)) < 0.15 * exact.std(axis=1))

    other = compute(stage_of(directly, "A"), {}, files)
    assert not np.allclose(other.data["weight_0"], results[setup_stage("A")].data["weight_0"])
