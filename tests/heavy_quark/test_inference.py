import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import kstest, multivariate_normal

from qgptables import open_table
from qgptables.heavy_quark import catalogue, diagnostics, sampling
from qgptables.heavy_quark.collisions import SYSTEMS
from qgptables.heavy_quark.forward_stages import emulator_from
from qgptables.heavy_quark.likelihood import Likelihood

with warnings.catch_warnings(action="ignore"):
    import arviz

OPTIONS = {"seed": 0, "report": float}


@pytest.fixture(scope="module")
def emulators(shipped):
    return {system: emulator_from(shipped, system) for system in SYSTEMS}


def test_the_published_points_are_read_whole(files, crosscheck):
    tidy, sets = pd.read_csv(crosscheck / "upsilon_raa.csv"), catalogue.read_raa(files)
    assert sum(len(data.raa) for data in sets) == len(tidy) == 69
    for data in sets:
        rows = tidy[
            (tidy["sqrt_s_GeV"] == SYSTEMS[data.system].sqrt_s_gev)
            & (tidy["state"] == data.state)
            & ((tidy["axis"] == "pt") == (data.axis == "pt"))
        ]
        assert data.raa == rows["raa"].tolist()
        np.testing.assert_allclose(
            data.error, np.hypot(rows["stat"], (rows["syst_low"] + rows["syst_high"]) / 2)
        )
        np.testing.assert_allclose(
            (rows["global_low"] + rows["global_high"]) / 2, data.global_error, atol=1e-4
        )


def test_the_likelihood_is_the_gaussian_that_it_claims(files, emulators):
    (data,) = [
        d
        for d in catalogue.read_raa(files)
        if (d.system, d.state, d.axis) == ("auau_200", "1S", "centrality")
    ]
    x, full, plain = (
        torch.tensor([[0.0] * 6, [-0.8] * 6]),
        *(Likelihood([data], emulators, paper=p) for p in (False, True)),
    )
    chi2 = (((plain.predict(x).numpy() - data.raa) / data.error) ** 2).sum(axis=1)
    np.testing.assert_allclose(plain(x), -chi2 / 2, rtol=1e-5)
    scales, fixed = (
        full._scales.numpy(),
        np.linalg.inv((full._whitening @ full._whitening.T).numpy()),
    )
    np.testing.assert_allclose(scales[0], 0.2)
    np.testing.assert_allclose(scales[1], 0.17 / 1.28, rtol=0.2)
    dense = [
        multivariate_normal(m, fixed + (scales * m).T @ (scales * m)).logpdf(data.raa)
        for m in full.predict(x).numpy()
    ]
    assert np.diff(full(x)) == pytest.approx(np.diff(dense), abs=1e-3)


def test_pt_data_of_counted_events_give_only_their_shape(files, emulators):
    sets = [
        data
        for data in catalogue.read_raa(files)
        if (data.system, data.state) == ("pbpb_5020", "1S")
    ]
    for chosen, changes in [(sets, False), ([data for data in sets if data.axis == "pt"], True)]:
        likelihood = Likelihood(chosen, emulators, paper=False)
        predicted = likelihood.predict(torch.zeros(6))
        halved = predicted * torch.tensor(
            [0.5 if data.axis == "pt" else 1 for data in likelihood.sets for _ in data.raa]
        )
        assert (abs(likelihood.chi2(halved)[0] - likelihood.chi2(predicted)[0]) > 0.01) == changes


def test_a_flat_likelihood_gives_back_the_uniform_prior():
    draws = sampling.metropolis_langevin(
        lambda u: 0 * u.sum(dim=-1), chains=32, steps=800, draws=60, **OPTIONS
    )
    assert kstest(draws.points.flatten(), "uniform").statistic < 0.02


def two_modes(unit):
    distances = torch.stack(
        [((unit[..., :2] - centre) / 0.05).square().sum(dim=-1) for centre in (0.25, 0.75)]
    )
    return torch.logaddexp(-distances[0] / 2 + np.log(3), -distances[1] / 2)


def test_two_distant_modes_get_their_weights():
    draws = sampling.metropolis_langevin(two_modes, chains=32, steps=2400, draws=300, **OPTIONS)
    assert (draws.points[..., 0] < 0.5).float().mean() == pytest.approx(0.75, abs=0.04)
    assert sampling.most_likely(two_modes, draws)[:2].tolist() == pytest.approx(
        [0.25, 0.25], abs=1e-3
    )
    means, size = diagnostics.importance_means(two_modes, count=10_000, seed=0)
    assert size > 2000
    np.testing.assert_allclose(means, [0.375, 0.375, 0.5, 0.5, 0.5, 0.5], atol=0.015)


def test_the_papers_sgld_samples_a_narrow_gaussian_during_its_warm_up():
    assert [sampling.paper_step_size(step) for step in (0, 3000, 6000, 500_000)] == pytest.approx(
        [1e-3, 3e-6, 1e-3, 1e-6]
    )
    draws = sampling.paper_sgld(
        lambda u: -((u - 0.4) / 0.04).square().sum(dim=-1) / 2,
        chains=64,
        steps=1500,
        draws=50,
        **OPTIONS,
    )
    # Quantiles, since its steps are too small to have brought in every chain from the prior's tails.
    np.testing.assert_allclose(
        np.quantile(draws.points[:, 25:], [0.16, 0.5, 0.84]), [0.36, 0.4, 0.44], atol=0.004
    )


def test_diagnostics_equal_those_of_arviz():
    rng = np.random.default_rng(0)
    chains = np.array(
        [np.convolve(rng.normal(size=1010), np.ones(11), "valid") + 0.3 * i for i in range(4)]
    )
    assert diagnostics.r_hat(chains) == pytest.approx(arviz.rhat(chains), rel=1e-6)
    assert diagnostics.effective_size(chains) == pytest.approx(arviz.ess(chains), rel=0.05)


def test_the_posterior_opens_in_arviz(default_release):
    table = open_table("hq_posterior", release="v1", source=default_release.parent)
    summary = arviz.summary(
        table[["a0", "a1", "a2", "a3", "a4", "t_switch"]].load(), kind="diagnostics", round_to=4
    )
    assert len(summary) == 30
    assert summary["r_hat"].max() < 1.01
    assert summary["ess_bulk"].min() > 1000


def test_the_potential_table_is_the_posterior(default_release):
    draws, table = (
        open_table(n, release="v1", source=default_release.parent).sel(fit="joint")
        for n in ("hq_posterior", "hq_potential")
    )
    v_imag = -(0.3 ** draws["a0"]) * (draws["a1"] * 0.5 + draws["a2"] * 0.5 ** draws["a3"])
    np.testing.assert_allclose(
        table["v_imag"].sel(temperature=0.3, radius=0.5),
        v_imag.quantile(table["quantile"].values),
        rtol=0.02,
    )


def test_raa_is_flagged_where_no_data_or_no_collision_is(default_release):
    table = open_table("hq_raa", release="v1", source=default_release.parent)
    assert table["status"].sel(
        system="auau_200", state="1S", n_part=[10, 200, 400]
    ).values.tolist() == [1, 0, 2]
    assert table["status_pt"].sel(system="pbpb_2760", pt=5).values.tolist() == [0, 0, 1]
