"""Whether to believe the chains: their agreement with each other, and with a method that uses no chain."""

import numpy as np
import torch
from scipy.special import expit, log_expit, logit, ndtri, softmax
from scipy.stats import rankdata
from sklearn.mixture import GaussianMixture

from qgptables.core.arrays import Array
from qgptables.heavy_quark.sampling import DIMENSION, LogLikelihood


def _normal_scores(draws: Array) -> Array:
    """Split each chain of (chains, draws) in two, and replace the values by the normal scores of their ranks."""
    halves = draws[:, : draws.shape[1] // 2 * 2].reshape(2 * len(draws), -1)
    return ndtri((rankdata(halves).reshape(halves.shape) - 3 / 8) / (halves.size + 1 / 4))


def _variances(chains: Array) -> tuple[float, float]:
    within = chains.var(axis=1, ddof=1).mean()
    return within, within * (1 - 1 / chains.shape[1]) + chains.mean(axis=1).var(ddof=1)


def r_hat(draws: Array) -> float:
    """Return the rank-normalised split R-hat: the larger of those of the bulk and of the tails."""
    pairs = [
        _variances(_normal_scores(values)) for values in (draws, np.abs(draws - np.median(draws)))
    ]
    return float(max(np.sqrt(total / within) for within, total in pairs))


def effective_size(draws: Array) -> float:
    """Return the bulk effective sample size, summing autocorrelations by Geyer's initial monotone sequence."""
    chains = _normal_scores(draws)
    (within, total), length = _variances(chains), chains.shape[1]
    power = np.abs(np.fft.rfft(chains - chains.mean(axis=1, keepdims=True), 2 * length)) ** 2
    correlation = (
        1 - (within - np.fft.irfft(power)[:, : length // 2 * 2].mean(axis=0) / length) / total
    )
    pairs = np.minimum.accumulate(correlation.reshape(-1, 2).sum(axis=1))
    return float(chains.size / max(2 * pairs[pairs > 0].sum() - 1, 1 / np.log10(chains.size)))


def importance_means(
    log_likelihood: LogLikelihood, *, count: int, seed: int
) -> tuple[Array, float]:
    """Return the posterior means in the unit cube, and their effective sample size, by adaptive importance sampling.

    It starts from the prior. Later proposals are Gaussian mixtures fitted to the weighted points,
    with a tenth of the prior.
    """
    rng = np.random.default_rng(seed)
    z, log_proposal = logit(rng.random((count, DIMENSION))), None
    for power in (0.3, 1.0, 1.0, None):
        with torch.no_grad():
            batches = torch.tensor(expit(z), dtype=torch.float32).split(2048)
            values = torch.cat([log_likelihood(batch) for batch in batches]).double().numpy()
        log_prior = (log_expit(z) + log_expit(-z)).sum(axis=1)
        weights = softmax(
            (power or 1) * values + (0 if log_proposal is None else log_prior - log_proposal)
        )
        if power:
            mixture = GaussianMixture(6, reg_covar=0.02, tol=0.01, random_state=seed).fit(
                z[rng.choice(count, 4000, p=weights)]
            )
            z = np.vstack(
                [
                    mixture.sample(count - count // 10)[0],
                    logit(rng.random((count // 10, DIMENSION))),
                ]
            )
            log_prior = (log_expit(z) + log_expit(-z)).sum(axis=1)
            log_proposal = np.logaddexp(
                np.log(0.9) + mixture.score_samples(z), np.log(0.1) + log_prior
            )
    return weights @ expit(z), float(1 / (weights**2).sum())
