"""Adaptive importance sampling: a route to the posterior's means that uses no chain.

Like the chains it works in z, where the point of the unit cube is sigmoid(z).
"""

from typing import NamedTuple

import numpy as np
import torch
from scipy.special import expit, log_expit, logit, softmax
from sklearn.mixture import GaussianMixture

from qgptables.core.arrays import Array
from qgptables.heavy_quark.inference.sampling import Target
from qgptables.heavy_quark.inference.spec import Importance
from qgptables.heavy_quark.inference.training import tensor

_FROM_PRIOR_ONE_IN = 10  # these points bound the weights of what the mixture misses
_COVARIANCE_FLOOR = 0.02
_MIXTURE_TOLERANCE = 0.01
_BATCH = 2048


class WeightedMeans(NamedTuple):
    means: Array  # in the unit cube
    effective_size: float


class _Points(NamedTuple):
    z: Array
    log_weight: Array  # of the prior over the proposal


def importance_means(target: Target, spec: Importance, *, count: int, seed: int) -> WeightedMeans:
    """Return the posterior's means, from `count` points.

    The first proposal is the prior. Each later one is a Gaussian mixture that is fitted to the
    weighted points of the round before.
    """
    rng = np.random.default_rng(seed)
    points = _Points(_from_prior(count, target, rng), log_weight=np.zeros(count))
    for power in spec.powers:
        resampled = rng.choice(count, spec.resampled, p=_weights(target, points, power))
        mixture = GaussianMixture(
            spec.components, reg_covar=_COVARIANCE_FLOOR, tol=_MIXTURE_TOLERANCE, random_state=seed
        ).fit(points.z[resampled])
        points = _proposed(mixture, count, target, rng)
    weights = _weights(target, points, power=1)
    return WeightedMeans(weights @ expit(points.z), float(1 / (weights**2).sum()))


def _from_prior(count: int, target: Target, rng: np.random.Generator) -> Array:
    return logit(rng.random((count, target.dimension)))


def _proposed(
    mixture: GaussianMixture, count: int, target: Target, rng: np.random.Generator
) -> _Points:
    from_prior = count // _FROM_PRIOR_ONE_IN
    from_mixture, _ = mixture.sample(count - from_prior)
    z = np.vstack([from_mixture, _from_prior(from_prior, target, rng)])
    prior_share = 1 / _FROM_PRIOR_ONE_IN
    log_prior = (log_expit(z) + log_expit(-z)).sum(axis=1)
    log_proposal = np.logaddexp(
        np.log(1 - prior_share) + mixture.score_samples(z), np.log(prior_share) + log_prior
    )
    return _Points(z, log_prior - log_proposal)


def _weights(target: Target, points: _Points, power: float) -> Array:
    """Return weights that add up to one, for this power of the likelihood."""
    with torch.no_grad():
        batches = tensor(expit(points.z)).split(_BATCH)
        log_likelihood = torch.cat([target.log_likelihood(batch) for batch in batches])
    return softmax(power * log_likelihood.double().numpy() + points.log_weight)
