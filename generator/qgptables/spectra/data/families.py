"""Random spectra of the kinds that lattice physicists meet, with their noisy correlators.

All is in lattice units: the times are 1, 2, 3, ..., and the measure is dw/(2 pi). Each pair of
numbers in a family is a range, from which a value is drawn evenly in its logarithm.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field
from scipy.special import roots_hermitenorm, roots_legendre

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Spec
from qgptables.spectra.data.mocks import Peak, breit_wigner
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.kernel import Kernel

# Gauss-Legendre nodes in each panel of an integral. The panels start at the threshold.
_PANEL_ORDER = 8
_PANEL_EDGES = np.r_[0, np.geomspace(1e-3, 60, 160)]
_NODES_OF_A_WIDE_STATE = 9


def _above_zero(ends: tuple[float, float]) -> tuple[float, float]:
    if ends[0] <= 0:
        raise ValueError("a range must be positive")
    return ends


Range = Annotated[Interval, AfterValidator(_above_zero)]
Chance = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True, kw_only=True)
class Truth:
    """A spectrum: a smooth part above a threshold, and sharp states."""

    kernel: Kernel
    tau: Array
    smooth: Callable[[Array], Array] = np.zeros_like
    threshold: float = 0.0
    energies: Array = field(default_factory=lambda: np.zeros(0))
    weights: Array = field(default_factory=lambda: np.zeros(0))
    lowest_peak: float = np.nan

    def integral(self, function: Callable[[Array], Array]) -> Array:
        """Return Int dw function(w) rho(w). The function's last axis runs over w."""
        nodes, node_weights = roots_legendre(_PANEL_ORDER)
        half_widths = np.diff(_PANEL_EDGES)[:, None] / 2
        omega = self.threshold + (_PANEL_EDGES[:-1, None] + half_widths * (1 + nodes)).ravel()
        smooth_weights = self.smooth(omega) * (half_widths * node_weights).ravel()
        return function(np.r_[omega, self.energies]) @ np.r_[smooth_weights, self.weights]

    def smeared(self, omega: Array, width: float) -> Array:
        """Return rho under a Gaussian of unit area, centred on each omega."""
        total = self.integral(lambda w: np.exp(-(((omega[:, None] - w) / width) ** 2) / 2))
        return total / (np.sqrt(2 * np.pi) * width)

    def correlator(self) -> Array:
        return self.integral(lambda omega: self.kernel(self.tau, omega))


class Noise(Spec):
    """Relative errors, which grow exponentially from the first time to the last."""

    level: Range
    """Both of those errors are drawn from this."""
    correlated: Chance
    correlation_time: Range

    def added_to(self, truth: Truth, rng: np.random.Generator) -> Correlator:
        tau = truth.tau
        exact = truth.correlator()
        first, last = sorted([_draw(self.level, rng), _draw(self.level, rng)])
        error = exact * np.geomspace(first, last, len(tau))
        correlation = np.exp(-np.abs(tau[:, None] - tau) / _draw(self.correlation_time, rng))
        if rng.random() >= self.correlated:
            correlation = np.eye(len(tau))
        pulls = np.linalg.cholesky(correlation) @ rng.standard_normal(len(tau))
        covariance = correlation * np.outer(error, error)
        return Correlator.with_covariance(tau, exact + error * pulls, covariance)


class _Family(Spec):
    times: Range
    """With a period, that is twice the number of times."""
    noise: Noise

    def _tau(self, rng: np.random.Generator) -> Array:
        return 1.0 + np.arange(round(_draw(self.times, rng)))


class BreitWignerPeaks(_Family):
    """Peaks that die away, as in arXiv:2106.08168."""

    kind: Literal["breit_wigner"]
    peaks: Range
    amplitude: Range
    mass: Range
    width: Range

    def draw(self, rng: np.random.Generator) -> Truth:
        peaks = [
            Peak(
                amplitude=_draw(self.amplitude, rng),
                mass=_draw(self.mass, rng),
                width=_draw(self.width, rng),
            )
            for _ in range(round(_draw(self.peaks, rng)))
        ]
        omega = np.linspace(0, 2 * (self.mass[1] + self.width[1]), 2000)
        first_fall = np.argmax(np.diff(breit_wigner(peaks, omega)) < 0)
        return Truth(
            kernel=Kernel("zero"),
            tau=self._tau(rng),
            smooth=lambda omega: breit_wigner(peaks, omega),
            lowest_peak=omega[first_fall],
        )


class StateAndContinuum(_Family):
    """A narrow state, a gap, and rho = w^2 (1 - threshold^2/w^2)^onset."""

    kind: Literal["state_and_continuum"]
    mass: Range
    relative_width: Range
    """The state is a Gaussian, with this standard deviation over its mass."""
    gap: Range
    onset: Range
    weight: Range
    """The state's, over the cube of the threshold."""

    def draw(self, rng: np.random.Generator) -> Truth:
        mass = _draw(self.mass, rng)
        threshold = mass + _draw(self.gap, rng)
        onset = _draw(self.onset, rng)
        offsets, shares = roots_hermitenorm(_NODES_OF_A_WIDE_STATE)
        return Truth(
            kernel=Kernel("zero"),
            tau=self._tau(rng),
            smooth=lambda omega: omega**2 * (1 - (threshold / omega) ** 2) ** onset,
            threshold=threshold,
            energies=mass * (1 + _draw(self.relative_width, rng) * offsets),
            weights=_draw(self.weight, rng) * threshold**3 * shares / shares.sum(),
            lowest_peak=mass,
        )


class DiscreteStates(_Family):
    """A few sharp states on a periodic lattice."""

    kind: Literal["discrete"]
    states: Range
    mass: Range
    gap: Range
    weight: Range

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        count = round(_draw(self.states, rng))
        steps = [_draw(self.mass, rng), *(_draw(self.gap, rng) for _ in range(count - 1))]
        return Truth(
            kernel=Kernel("periodic", period=2 * tau[-1]),
            tau=tau,
            energies=np.cumsum(steps),
            weights=np.array([_draw(self.weight, rng) for _ in steps]),
            lowest_peak=steps[0],
        )


class ThermalVector(_Family):
    """A Lorentzian in rho/w, under the continuum w^2 tanh(w/4T)."""

    kind: Literal["vector"]
    width_over_t: Range
    area_over_t2: Range
    """The Lorentzian's integral from w = 0."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        t = 1 / (2 * tau[-1])
        width = t * _draw(self.width_over_t, rng)
        area = t**2 * _draw(self.area_over_t2, rng)

        def rho(omega: Array) -> Array:
            lorentzian = 2 / np.pi * width / (omega**2 + width**2)
            return area * omega * lorentzian + omega**2 * np.tanh(omega / (4 * t))

        return Truth(kernel=Kernel("thermal", period=1 / t), tau=tau, smooth=rho)


class ColourElectric(_Family):
    """rho = w (1 + (w/w0)^(2 n))^(1/n), which goes from w over to w^3 with no peak."""

    kind: Literal["electric"]
    crossing_over_t: Range
    """w0/T."""
    sharpness: Range
    """n."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        t = 1 / (2 * tau[-1])
        crossing = t * _draw(self.crossing_over_t, rng)
        n = _draw(self.sharpness, rng)
        return Truth(
            kernel=Kernel("thermal", period=1 / t),
            tau=tau,
            smooth=lambda omega: omega * (1 + (omega / crossing) ** (2 * n)) ** (1 / n),
        )


Family = Annotated[
    BreitWignerPeaks | StateAndContinuum | DiscreteStates | ThermalVector | ColourElectric,
    Field(discriminator="kind"),
]


def draw_mock(family: Family, seed: int) -> tuple[Truth, Correlator]:
    rng = np.random.default_rng(seed)
    truth = family.draw(rng)
    return truth, family.noise.added_to(truth, rng)


def _draw(ends: tuple[float, float], rng: np.random.Generator) -> float:
    return float(np.exp(rng.uniform(*np.log(ends))))
