"""Makes many samples of R_AA from few, by principal components and a Gaussian process.

It throws away the components that the check set does not ask for, and the process's own variance.
"""

import warnings
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import PCA
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Kernel, Matern, WhiteKernel

from qgptables.core.arrays import Array, rms
from qgptables.heavy_quark.inference.spec import Augmentation

# Where the fit of the kernel starts, and how far it may go. Lengths are in scaled parameters.
_FIRST_VARIANCE = 10.0
_FIRST_LENGTH = 5.0
_LENGTH_BOUNDS = (0.1, 200)
_FIRST_NOISE = 1e-5
_NOISE_BOUNDS = (1e-8, 1)
_BATCH = 1536  # samples at a time: the kernel between all of them and the design takes gigabytes


class Samples(NamedTuple):
    scaled: Array  # (potential, parameter)
    raa: Array  # (potential, output)


def augment(
    known: Samples, check: Samples, wanted: Array, spec: Augmentation, *, offset: float
) -> tuple[Samples, int]:
    """Return R_AA at the wanted parameters, and the number of components that `check` chose."""
    logs = np.log(known.raa + offset)
    available = min(spec.most_components, len(logs) - 1, logs.shape[1])
    pca = PCA(available, svd_solver="full").fit(logs)
    scores = pca.transform(logs)
    kernel = _fitted_kernel(known.scaled, scores, spec)
    process = GaussianProcessRegressor(kernel, optimizer=None).fit(known.scaled, scores)

    def predicted_scores(scaled: Array) -> Array:
        batches = np.split(scaled, range(_BATCH, len(scaled), _BATCH))
        return np.vstack([process.predict(batch).reshape(len(batch), -1) for batch in batches])

    def raa_from(scores: Array, components: int) -> Array:
        return np.exp(scores[:, :components] @ pca.components_[:components] + pca.mean_) - offset

    check_scores = predicted_scores(check.scaled)

    def rms_error(components: int) -> float:
        return rms(raa_from(check_scores, components) - check.raa)

    errors = {components: rms_error(components) for components in range(1, available + 1)}
    allowed = spec.error_factor * min(errors.values())
    fewest = min(components for components, error in errors.items() if error <= allowed)
    return Samples(wanted, raa_from(predicted_scores(wanted), fewest)), fewest


def _fitted_kernel(scaled: Array, scores: Array, spec: Augmentation) -> Kernel:
    lengths = np.full(scaled.shape[1], _FIRST_LENGTH)
    signal = ConstantKernel(_FIRST_VARIANCE) * Matern(lengths, _LENGTH_BOUNDS, nu=spec.smoothness)
    process = GaussianProcessRegressor(signal + WhiteKernel(_FIRST_NOISE, _NOISE_BOUNDS))
    rows = slice(spec.kernel_potentials)
    with warnings.catch_warnings():
        # What counts is the held-out error, which is checked.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return process.fit(scaled[rows], scores[rows, : spec.kernel_components]).kernel_
