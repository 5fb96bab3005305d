"""Mock spectra and their noisy correlators: those of arXiv:2106.08168, and random ones.

They are at zero temperature, with the measure dw/(2 pi), and in arbitrary units.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator
from scipy.special import roots_legendre

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.spectra.methods.correlator import MAX_TIMES, MIN_TIMES, Correlator
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.kernel import Kernel

KERNEL = Kernel("zero", measure="dw/2pi")

_QUADRATURE_ORDER = 600
_MIDDLE_NODE = 4  # half of the quadrature's nodes lie below this frequency, among the peaks


class Peak(Spec):
    """A Breit-Wigner peak: rho = 4 A Gamma w / ((M^2 + Gamma^2 - w^2)^2 + 4 Gamma^2 w^2)."""

    amplitude: float
    """The amplitude A, which may be negative."""
    mass: Positive
    """The mass M."""
    width: Positive
    """The width Gamma."""


class Benchmark(Spec):
    """The times at which a mock correlator is known, and the smearing by which it is judged."""

    times: int = Field(ge=MIN_TIMES, le=MAX_TIMES)
    """The number of times."""
    tau_max: Positive
    """The times are evenly spaced from 0 to this."""
    smearing: Positive
    """The standard deviation of the Gaussian in omega."""

    def tau(self) -> Array:
        return np.linspace(0, self.tau_max, self.times)


class RandomPeaks(Spec):
    """A random spectrum has one peak or more, each drawn evenly from these ranges."""

    most: int = Field(ge=1, le=10)
    """The most peaks in one spectrum."""
    amplitude: Interval
    """The range of a peak's amplitude."""
    mass: Interval
    """The range of a peak's mass."""
    width: Interval
    """The range of a peak's width."""

    @model_validator(mode="after")
    def _are_peaks(self) -> Self:
        if min(*self.mass, *self.width) <= 0:
            raise ValueError("masses and widths must be positive")
        return self

    def draw(self, rng: np.random.Generator) -> list[Peak]:
        count = rng.integers(1, self.most + 1)
        return [
            Peak(
                amplitude=rng.uniform(*self.amplitude),
                mass=rng.uniform(*self.mass),
                width=rng.uniform(*self.width),
            )
            for _ in range(count)
        ]


class Mock(NamedTuple):
    peaks: Sequence[Peak]
    correlator: Correlator


def breit_wigner(peaks: Sequence[Peak], omega: Array) -> Array:
    """Return rho = Sum 4 A Gamma w / ((M^2 + Gamma^2 - w^2)^2 + 4 Gamma^2 w^2)."""
    rho = np.zeros_like(omega)
    for peak in peaks:
        off_shell = peak.mass**2 + peak.width**2 - omega**2
        denominator = off_shell**2 + 4 * (peak.width * omega) ** 2
        rho += 4 * peak.amplitude * peak.width * omega / denominator
    return rho


def is_signed(peaks: Sequence[Peak]) -> bool:
    return any(peak.amplitude < 0 for peak in peaks)


def summed_correlator(peaks: Sequence[Peak], tau: Array, grid: Grid) -> Array:
    """Return G as the paper makes it: by the sum that the methods invert, which flatters them."""
    omega = grid.labels
    return KERNEL(tau, omega) @ breit_wigner(peaks, omega) * grid.step


def exact_correlator(peaks: Sequence[Peak], tau: Array) -> Array:
    """Return G by integrating out to infinity."""
    nodes, weights = roots_legendre(_QUADRATURE_ORDER)
    omega = _MIDDLE_NODE * (1 + nodes) / (1 - nodes)
    cell_weights = breit_wigner(peaks, omega) * 2 * _MIDDLE_NODE * weights / (1 - nodes) ** 2
    return KERNEL(tau, omega) @ cell_weights


def noisy(tau: Array, value: Array, noise: float, rng: np.random.Generator) -> Correlator:
    """Return one draw of a correlator whose points have independent relative errors `noise`."""
    error = noise * np.abs(value)
    return Correlator.with_errors(tau, value + error * rng.standard_normal(len(value)), error)


def paper_draw(
    peaks: Sequence[Peak], tau: Array, grid: Grid, *, noise: float, draw: int
) -> Correlator:
    """Return the summed correlator with noise. The draw's number is its seed."""
    return noisy(tau, summed_correlator(peaks, tau, grid), noise, np.random.default_rng(draw))


def random_mocks(
    family: RandomPeaks, tau: Array, *, count: int, noise: float, seed: int
) -> list[Mock]:
    """Return random spectra, each with its exact correlator and noise."""
    rng = np.random.default_rng(seed)
    mocks = []
    for _ in range(count):
        peaks = family.draw(rng)
        mocks.append(Mock(peaks, noisy(tau, exact_correlator(peaks, tau), noise, rng)))
    return mocks


def relative_error(estimate: Array, truth: Array) -> Array:
    """Return |estimate - truth| / |truth|, in the L2 norm along the last axis."""
    return np.linalg.norm(estimate - truth, axis=-1) / np.linalg.norm(truth)
