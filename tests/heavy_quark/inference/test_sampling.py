import numpy as np
import pytest
import torch
from scipy.stats import kstest

from qgptables.heavy_quark.inference import sampling
from qgptables.heavy_quark.inference.importance import importance_means


def unreported(_fraction):
    pass


def test_a_flat_likelihood_gives_back_the_uniform_prior(settings):
    flat = sampling.Target(lambda unit: 0 * unit.sum(dim=-1), dimension=6)
    run = sampling.Run(chains=32, steps=800, draws=60, seed=0)
    draws = sampling.metropolis_langevin(flat, run, settings.sampling.tempering, unreported)
    assert kstest(draws.points.flatten(), "uniform").statistic < 0.02


def two_modes(unit):
    """Three quarters of the weight lie at 0.25 in the first two parameters, the rest at 0.75."""
    near, far = (((unit[..., :2] - at) / 0.05).square().sum(dim=-1) for at in (0.25, 0.75))
    return torch.logaddexp(-near / 2 + np.log(3), -far / 2)


def test_two_distant_modes_get_their_weights(settings):
    spec = settings.sampling
    target = sampling.Target(two_modes, dimension=6)
    run = sampling.Run(chains=32, steps=2400, draws=300, seed=0)
    draws = sampling.metropolis_langevin(target, run, spec.tempering, unreported)
    assert (draws.points[..., 0] < 0.5).float().mean() == pytest.approx(0.75, abs=0.04)

    best = sampling.most_likely(target, draws, spec.ascent)
    assert best[:2].tolist() == pytest.approx([0.25, 0.25], abs=1e-3)

    means, size = importance_means(target, spec.importance, count=10_000, seed=0)
    assert size > 2000
    np.testing.assert_allclose(means, [0.375, 0.375, 0.5, 0.5, 0.5, 0.5], atol=0.015)


def test_the_papers_sgld_samples_a_narrow_gaussian_during_its_warm_up():
    sizes = [sampling.paper_step_size(step) for step in (0, 3000, 6000, 500_000)]
    assert sizes == pytest.approx([1e-3, 3e-6, 1e-3, 1e-6])

    def gaussian(unit):
        return -((unit - 0.4) / 0.04).square().sum(dim=-1) / 2

    run = sampling.Run(chains=64, steps=1500, draws=50, seed=0)
    draws = sampling.paper_sgld(sampling.Target(gaussian, dimension=6), run, unreported)
    # Quantiles, since its steps are too small to have brought in every chain from the tails.
    quantiles = np.quantile(draws.points[:, 25:], [0.16, 0.5, 0.84])
    np.testing.assert_allclose(quantiles, [0.36, 0.4, 0.44], atol=0.004)
