import numpy as np
import pytest
import torch
from torch.nn.functional import conv1d, relu

from qgptables.heavy_quark.inference.augmentation import Samples, augment
from qgptables.heavy_quark.inference.design import Solved, draw_potentials
from qgptables.heavy_quark.inference.training import on_torch, tensor, train_emulator
from qgptables.heavy_quark.product.results import emulator_from, solved_from


def three_factors(scaled):
    """An R_AA of 12 outputs, whose logarithm has exactly three principal components."""
    factors = np.column_stack([scaled[:, 0], np.sin(scaled[:, 1]), scaled[:, 2] * scaled[:, 0]])
    loadings = np.random.default_rng(1).uniform(-0.4, 0.4, (3, 12))
    return Samples(scaled, np.exp(factors @ loadings - 1) - 0.02)


def test_augmentation_recovers_a_smooth_function_and_its_rank(settings):
    rng = np.random.default_rng(0)
    known, check, wanted = (three_factors(rng.uniform(-1, 1, (n, 6))) for n in (80, 20, 200))
    spec = settings.emulator.augmentation
    found, components = augment(known, check, wanted.scaled, spec, offset=0.02)
    assert components == 3
    assert np.sqrt(np.mean((found.raa - wanted.raa) ** 2)) < 0.01 * wanted.raa.std()


def test_a_small_training_predicts_potentials_that_it_has_not_seen(settings, shipped):
    design = solved_from(shipped, "auau_200", "training")
    some = Solved(design.scaled[:120], design.raa.map(lambda part: part[:120]))
    spec = settings.emulator.model_copy(update={"samples": 1280, "epochs": 30})
    emulator, _ = train_emulator(
        some, spec, nodes=settings.nodes, ranges=settings.design.ranges, report=lambda _: None
    )
    held_out = solved_from(shipped, "auau_200", "held_out")
    truth = emulator.layout.flatten(held_out.raa)
    error = np.sqrt(np.mean((emulator.layout.flatten(emulator(held_out.scaled)) - truth) ** 2))
    error_of_the_mean = np.sqrt(truth.var(axis=0).mean())
    assert error < 0.15 * error_of_the_mean
    # The likelihood takes its error from the residuals, of only 12 potentials here.
    assert np.sqrt(np.mean(emulator.residuals**2)) == pytest.approx(error, rel=0.5)


def test_the_network_is_the_convolution_that_it_claims(shipped):
    cnn = emulator_from(shipped, "pbpb_5020").cnn
    scaled = np.random.default_rng(0).uniform(-1, 1, (5, 6)).astype(np.float32)
    first, second, dense, output = cnn.layers.map(tensor)
    second_kernel = second.weight.reshape(2, len(first.bias), -1).permute(2, 1, 0)
    hidden = relu(conv1d(tensor(scaled)[:, None], first.weight.T[:, None], first.bias, padding=1))
    hidden = relu(conv1d(hidden, second_kernel, second.bias))
    expected = torch.exp(output(relu(dense(hidden.mT.flatten(1))))) - 0.02
    np.testing.assert_allclose(cnn(scaled), expected, atol=2e-6)
    np.testing.assert_allclose(on_torch(cnn)(tensor(scaled)), expected, atol=2e-6)


def test_the_design_is_a_latin_hypercube_crowded_toward_the_faces(settings):
    training, held_out = draw_potentials(settings.design)
    assert (len(training), len(held_out)) == (1200, 200)
    even_edges = np.linspace(-1, 1, len(training) + 1)
    edges = (even_edges + np.sin(np.pi * even_edges / 2)) / 2
    for values in training.T:
        assert (np.histogram(values, edges)[0] == 1).all()
