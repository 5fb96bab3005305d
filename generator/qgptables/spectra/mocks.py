"""Mock spectra and their noisy correlators: the benchmark of arXiv:2106.08168, and random ones beside it."""

import numpy as np
from scipy.special import roots_legendre

from qgptables.core.arrays import Array
from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.problem import NODES

# Rows of amplitude, mass and width.
CASES = {
    "para_i": np.array([[0.8, 2, 0.5], [1, 5, 0.5]]),
    "para_ii": np.array([[-0.3, 2, 0.5], [1, 3.5, 0.5]]),
}
OMEGA_MAX, SMEARING = 10.0, 0.5
TAU = np.linspace(0, 10, 30)
OMEGA = (OMEGA_MAX * np.arange(1, NODES + 1) / NODES).round(12)


def breit_wigner(peaks: Array, omega: Array) -> Array:
    amplitude, mass, width = peaks.T[..., None]
    return (
        4
        * amplitude
        * width
        * omega
        / ((mass**2 + width**2 - omega**2) ** 2 + 4 * (width * omega) ** 2)
    ).sum(axis=0)


def random_peaks(rng: np.random.Generator) -> Array:
    return rng.uniform([0.3, 1, 0.2], [1, 6, 0.8], (rng.integers(1, 4), 3))


def on_the_grid(peaks: Array) -> Array:
    """Return G as the benchmark makes it: by the same sum that the methods invert, which flatters them."""
    return Kernel()(TAU, OMEGA) @ breit_wigner(peaks, OMEGA) * OMEGA[0]


def exactly(peaks: Array) -> Array:
    """Return G by integrating out to infinity."""
    nodes, weights = roots_legendre(600)
    omega = 4 * (1 + nodes) / (1 - nodes)
    return Kernel()(TAU, omega) @ (breit_wigner(peaks, omega) * 8 * weights / (1 - nodes) ** 2)


def noisy(value: Array, noise: float, rng: np.random.Generator) -> Correlator:
    error = noise * np.abs(value)
    return Correlator.with_errors(TAU, value + error * rng.standard_normal(len(value)), error)


def survey(count: int, noise: float, seed: int) -> list[tuple[Array, Correlator]]:
    """Return random spectra, each with its noisy exact correlator."""
    rng = np.random.default_rng(seed)
    return [(peaks := random_peaks(rng), noisy(exactly(peaks), noise, rng)) for _ in range(count)]


def relative_error(estimate: Array, truth: Array) -> Array:
    return np.linalg.norm(estimate - truth, axis=-1) / np.linalg.norm(truth)
