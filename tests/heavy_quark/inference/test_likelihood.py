import numpy as np
import pytest
import torch
from scipy.stats import multivariate_normal

from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.forward.cold_matter import Ingredients
from qgptables.heavy_quark.inference.design import Solved
from qgptables.heavy_quark.inference.fitting import closure
from qgptables.heavy_quark.inference.likelihood import Likelihood, SystemModel
from qgptables.heavy_quark.inference.space import Point
from qgptables.heavy_quark.product.results import emulator_from, solved_from


@pytest.fixture(scope="module")
def models(settings, shipped, forward):
    return {
        name: SystemModel(
            system=system,
            nodes=settings.nodes,
            forward=forward[name],
            emulator=emulator_from(shipped, name),
        )
        for name, system in settings.systems.items()
        if name in settings.emulated_systems
    }


@pytest.fixture(scope="module")
def published(files):
    return catalogue.read_raa(files)


def at(scaled, sigma_abs=0.0, regeneration=0.0):
    values = (torch.full(scaled.shape[:-1], value) for value in (sigma_abs, regeneration))
    return Point(scaled, Ingredients(*values))


def those(sets, **wanted):
    return [data for data in sets if wanted.items() <= dict(data).items()]


def test_the_likelihood_is_the_gaussian_that_it_claims(settings, published, models):
    (data,) = those(published, system="auau_200", state="1S", axis="centrality")
    scaled = at(torch.tensor([[0.0] * 6, [-0.8] * 6]))
    plain = Likelihood([data], models, settings.assumptions.paper)
    chi2 = (((plain.predict(scaled).numpy() - data.raa) / data.error) ** 2).sum(axis=1)
    np.testing.assert_allclose(plain(scaled), -chi2 / 2, rtol=1e-5)

    linear = settings.assumptions.joint.model_copy(update={"log_normal": False})
    full = Likelihood([data], models, linear)
    shifts = full._shifts.numpy()
    global_shift, shadowing_shift = shifts
    np.testing.assert_allclose(global_shift, 0.2)
    np.testing.assert_allclose(shadowing_shift, 0.17 / 1.28, rtol=0.2)
    fixed = np.linalg.inv((full._whitening @ full._whitening.T).numpy())
    dense = [
        multivariate_normal(mean, fixed + (shifts * mean).T @ (shifts * mean)).logpdf(data.raa)
        for mean in full.predict(scaled).numpy()
    ]
    assert np.diff(full(scaled)) == pytest.approx(np.diff(dense), abs=1e-3)


def test_log_normal_shifts_are_marginalised_and_drawn_as_a_quadrature_says(
    settings, published, models
):
    (data,) = those(published, system="auau_200", state="1S", axis="centrality")
    likelihood = Likelihood([data], models, settings.assumptions.joint)
    points = at(torch.tensor([[0.0] * 6, [-0.5, -0.8, -0.5, 0, 0, -0.9]]), sigma_abs=2.0)
    sigmas = np.stack(np.meshgrid(*[np.linspace(-6, 6, 121)] * 2), axis=-1).reshape(-1, 2)
    factors = np.exp(sigmas @ likelihood._shifts.numpy())
    predicted = likelihood.predict(points)
    pulls = (predicted.numpy()[:, None] * factors - data.raa) @ likelihood._whitening.numpy()
    weights = np.exp(-((pulls**2).sum(axis=-1) + (sigmas**2).sum(axis=-1)) / 2)
    np.testing.assert_allclose(
        np.diff(likelihood(points)), np.diff(np.log(weights.sum(axis=1))), atol=0.1
    )

    draws = likelihood.draw_shifts(predicted[0].expand(5000, -1), np.random.default_rng(0))
    found = np.transpose(list(draws.values()))
    mean = np.average(sigmas, axis=0, weights=weights[0])
    np.testing.assert_allclose(found.mean(axis=0), mean, atol=0.15)
    np.testing.assert_allclose(np.cov(found.T), np.cov(sigmas.T, aweights=weights[0]), atol=0.1)


def test_a_common_error_of_one_size_is_a_global_error(settings, published, models):
    (data,) = those(published, system="auau_200", state="1S", axis="centrality")
    moved = {"global_error": 0.0, "common_errors": [[data.global_error] * len(data.raa)]}
    one, other = (
        Likelihood([each], models, settings.assumptions.joint)(at(torch.zeros(6)))
        for each in (data, data.model_copy(update=moved))
    )
    assert float(other) == pytest.approx(float(one), abs=1e-4)


@pytest.mark.parametrize(("also", "size_counts"), [({}, False), ({"axis": "pt"}, True)])
def test_pt_data_of_counted_events_give_only_their_shape(
    settings, published, models, also, size_counts
):
    sets = those(published, system="pbpb_5020", state="1S", **also)
    likelihood = Likelihood(sets, models, settings.assumptions.joint)
    predicted = likelihood.predict(at(torch.zeros(6)))
    is_pt = torch.tensor([data.axis == "pt" for data in likelihood.sets for _ in data.raa])
    before, _ = likelihood.chi2(predicted)
    after, _ = likelihood.chi2(torch.where(is_pt, predicted / 2, predicted))
    assert (abs(after - before) > 0.01) == size_counts


def test_shadowing_is_correlated_only_within_a_group(settings, published, models):
    def correlation(one, other):
        sets = [
            data
            for system in (one, other)
            for data in those(published, system=system, state="1S", axis="centrality")
        ]
        likelihood = Likelihood(sets, models, settings.assumptions.joint)
        predicted = likelihood.predict(at(torch.zeros(6))).expand(20_000, -1)
        mock = likelihood.mock(predicted, np.random.default_rng(0)).numpy()
        of_one, of_other = np.split(mock, [len(sets[0].raa)], axis=1)
        return np.corrcoef(of_one.mean(axis=1), of_other.mean(axis=1))[0, 1]

    assert correlation("pbpb_5020", "pbpb_2760") > 0.5
    assert abs(correlation("pbpb_5020", "auau_200")) < 0.03  # four standard errors


def test_the_closure_test_finds_the_truth_where_it_should(settings, shipped, published, models):
    sets = those(published, system="pbpb_5020")
    scaled, raa = solved_from(shipped, "pbpb_5020", "held_out")
    found = closure(
        joint=Likelihood(sets, models, settings.assumptions.joint),
        paper=Likelihood(sets, models, settings.assumptions.paper),
        held_out={"pbpb_5020": Solved(scaled[:40], raa.map(lambda part: part[:40]))},
        tempering=settings.sampling.tempering,
        assumptions=settings.assumptions,
        paper_prior=settings.paper_prior,
        steps=1600,
        seed=0,
        report=lambda _: None,
    )
    covered = np.mean((found.ranks > 0.16) & (found.ranks < 0.84))
    assert covered == pytest.approx(0.68, abs=0.12)  # 240 ranks give 0.03; the chains are short
    # If the data told nothing, each rank would just be the truth's place in the prior.
    assert np.abs(found.ranks - (scaled[:40] + 1) / 2).mean() > 0.08

    a0, a1, a2, a3, *_ = found.paper_draws.T
    v_imag = 0.3**a0 * (a1 * 0.5 + a2 * 0.5**a3)
    assert np.median(v_imag) == pytest.approx(0.3**1.6 * (0.2 * 0.5 + 0.3 * 0.5**2.7), rel=0.25)
