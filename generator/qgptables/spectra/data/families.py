"""Random spectra of the kinds that lattice physicists meet, with their noisy correlators.

All is in lattice units: the times are 1, 2, 3, ..., and the measure is dw/(2 pi). Each pair of
numbers in a family is a range, from which a value is drawn evenly in its logarithm.
"""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.special import roots_hermitenorm, roots_legendre

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.spectra.data import free_quarks
from qgptables.spectra.data.mocks import Peak, breit_wigner
from qgptables.spectra.data.truth import ChainNoise, Chance, Noise, Range, Truth, draw
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.estimate import FULL_WIDTH_OVER_SIGMA
from qgptables.spectra.methods.kernel import Kernel

_NODES_OF_A_WIDE_STATE = 9
_NODES_OF_A_BROAD_PEAK = 80
_GAUSSIAN_REACH = 7  # in standard deviations


class _Family(Spec):
    times: Range
    """The number of times. Where the kernel has a period, that is twice as long."""
    noise: Noise | ChainNoise
    """The errors of the correlator."""

    def _tau(self, rng: np.random.Generator) -> Array:
        return 1.0 + np.arange(round(draw(self.times, rng)))


class BreitWignerPeaks(_Family):
    """Peaks that die away, as in arXiv:2106.08168."""

    kind: Literal["breit_wigner"]
    """Selects this kind of family."""
    peaks: Range
    """The number of peaks, before it is rounded."""
    amplitude: Range
    """The amplitude of each peak."""
    mass: Range
    """The mass of each peak."""
    width: Range
    """The width of each peak."""

    def draw(self, rng: np.random.Generator) -> Truth:
        peaks = [
            Peak(
                amplitude=draw(self.amplitude, rng),
                mass=draw(self.mass, rng),
                width=draw(self.width, rng),
            )
            for _ in range(round(draw(self.peaks, rng)))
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
    """Selects this kind of family."""
    mass: Range
    """The mass of the state."""
    relative_width: Range
    """The state is a Gaussian, with this standard deviation over its mass."""
    gap: Range
    """The distance from the state to the threshold."""
    onset: Range
    """The power with which the continuum starts."""
    weight: Range
    """The state's weight, over the cube of the threshold."""

    def draw(self, rng: np.random.Generator) -> Truth:
        mass = draw(self.mass, rng)
        threshold = mass + draw(self.gap, rng)
        onset = draw(self.onset, rng)
        relative_width = draw(self.relative_width, rng)
        offsets, shares = roots_hermitenorm(_NODES_OF_A_WIDE_STATE)
        return Truth(
            kernel=Kernel("zero"),
            tau=self._tau(rng),
            smooth=lambda omega: omega**2 * (1 - (threshold / omega) ** 2) ** onset,
            threshold=threshold,
            energies=mass * (1 + relative_width * offsets),
            weights=draw(self.weight, rng) * threshold**3 * shares / shares.sum(),
            lowest_peak=mass,
            lowest_width=FULL_WIDTH_OVER_SIGMA * relative_width * mass,
        )


class BroadPeak(_Family):
    """A state of weight 1 that the plasma has broadened, under a continuum, as in NRQCD.

    T is 1 over the number of times. The continuum is (w - threshold)^onset, which the lattice ends.
    """

    kind: Literal["broad_peak"]
    """Selects this kind of family."""
    mass: Range
    """The centre of the peak."""
    width_over_t: Range
    """A Gaussian's standard deviation, or a Lorentzian's half width."""
    lorentzian: Chance
    """The chance that the peak is a Lorentzian, and not a Gaussian."""
    cut_in_widths: Range
    """A Lorentzian ends this far from its centre."""
    gap: Range
    """The distance from the peak to the threshold."""
    onset: Range
    """The power with which the continuum starts."""
    continuum: Range
    """The continuum's height at 1 above its threshold, but for the lattice's cutoff."""
    cutoff: Range
    """That is a Gaussian in the distance from the threshold, which has fallen by e at this."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        mass = draw(self.mass, rng)
        width = draw(self.width_over_t, rng) / len(tau)
        x, shares = roots_legendre(_NODES_OF_A_BROAD_PEAK)
        if rng.random() < self.lorentzian:
            x = x * draw(self.cut_in_widths, rng)
            shares = shares / (1 + x**2)
            full_width = 2 * width
        else:
            x = x * _GAUSSIAN_REACH
            shares = shares * np.exp(-(x**2) / 2)
            full_width = FULL_WIDTH_OVER_SIGMA * width
        threshold = mass + draw(self.gap, rng)
        onset = draw(self.onset, rng)
        height = draw(self.continuum, rng)
        cutoff = draw(self.cutoff, rng)

        def continuum(omega: Array) -> Array:
            above = omega - threshold
            return height * above**onset * np.exp(-((above / cutoff) ** 2))

        return Truth(
            kernel=Kernel("zero"),
            tau=tau,
            smooth=continuum,
            threshold=threshold,
            energies=mass + width * x,
            weights=shares / shares.sum(),
            lowest_peak=mass,
            lowest_width=full_width,
        )


class DiscreteStates(_Family):
    """A few sharp states on a periodic lattice."""

    kind: Literal["discrete"]
    """Selects this kind of family."""
    states: Range
    """The number of states, before it is rounded."""
    mass: Range
    """The mass of the lowest state."""
    gap: Range
    """The distance between neighbouring states."""
    weight: Range
    """The weight of each state."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        count = round(draw(self.states, rng))
        steps = [draw(self.mass, rng), *(draw(self.gap, rng) for _ in range(count - 1))]
        return _sharp_states(Kernel("periodic", period=2 * tau[-1]), tau, steps, self.weight, rng)


class Tower(_Family):
    """A hadron's ground state under a tower of sharp states."""

    kind: Literal["tower"]
    """Selects this kind of family."""
    kernel: Literal["periodic", "zero"]
    """The kernel of the correlator."""
    excited_states: Range
    """The number of excited states, before it is rounded."""
    mass: Range
    """The mass of the ground state."""
    first_gap: Range
    """The distance from the ground state to the first excited one."""
    gap: Range
    """The distance between neighbouring excited states."""
    weight: Range
    """The weight of each state."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        gaps = [self.gap] * (round(draw(self.excited_states, rng)) - 1)
        steps = [draw(each, rng) for each in (self.mass, self.first_gap, *gaps)]
        kernel = Kernel(self.kernel, 2 * tau[-1] if self.kernel == "periodic" else None)
        return _sharp_states(kernel, tau, steps, self.weight, rng)


def _sharp_states(
    kernel: Kernel, tau: Array, steps: list[float], weight: Range, rng: np.random.Generator
) -> Truth:
    """Return states that rise by these steps in energy from zero, with random weights."""
    return Truth(
        kernel=kernel,
        tau=tau,
        energies=np.cumsum(steps),
        weights=np.array([draw(weight, rng) for _ in steps]),
        lowest_peak=steps[0],
        lowest_width=0,
    )


class ThermalVector(_Family):
    """A Lorentzian in rho/w, under the continuum w^2 tanh(w/4T)."""

    kind: Literal["vector"]
    """Selects this kind of family."""
    width_over_t: Range
    """The Lorentzian's half width, over T."""
    area_over_t2: Range
    """The Lorentzian's integral from w = 0, over T^2."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        t = 1 / (2 * tau[-1])
        width = t * draw(self.width_over_t, rng)
        area = t**2 * draw(self.area_over_t2, rng)

        def rho(omega: Array) -> Array:
            lorentzian = 2 / np.pi * width / (omega**2 + width**2)
            return area * omega * lorentzian + omega**2 * np.tanh(omega / (4 * t))

        return Truth(kernel=Kernel("thermal", period=1 / t), tau=tau, smooth=rho)


class ColourElectric(_Family):
    """rho = w (1 + (w/w0)^(2 n))^(1/n), which goes from w over to w^3 with no peak."""

    kind: Literal["electric"]
    """Selects this kind of family."""
    crossing_over_t: Range
    """The frequency w0 at which it goes over, divided by T."""
    sharpness: Range
    """The power n. A larger one makes it go over more suddenly."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        t = 1 / (2 * tau[-1])
        crossing = t * draw(self.crossing_over_t, rng)
        n = draw(self.sharpness, rng)
        return Truth(
            kernel=Kernel("thermal", period=1 / t),
            tau=tau,
            smooth=lambda omega: omega * (1 + (omega / crossing) ** (2 * n)) ** (1 / n),
        )


class FreeQuarks(_Family):
    """The vector or the pseudoscalar current of free lattice quarks. The lattice cuts rho off."""

    kind: Literal["free_quarks"]
    """Selects this kind of family."""
    action: free_quarks.Action
    """The lattice action of the quarks."""
    quark_mass: Range
    """The mass of the quarks."""
    vector: Chance
    """The chance that the current is the vector one."""

    def draw(self, rng: np.random.Generator) -> Truth:
        tau = self._tau(rng)
        period = 2 * tau[-1]
        energies, weights, partner_weights = free_quarks.pairs(
            self.action, draw(self.quark_mass, rng), is_vector=rng.random() < self.vector
        )
        unblocked = np.tanh(energies * period / 4)  # Pauli's principle
        return Truth(
            kernel=Kernel("thermal", period=period),
            tau=tau,
            energies=energies,
            weights=unblocked * weights,
            partner_weights=None if partner_weights is None else unblocked * partner_weights,
        )


Family = Annotated[
    BreitWignerPeaks
    | StateAndContinuum
    | BroadPeak
    | DiscreteStates
    | Tower
    | ThermalVector
    | ColourElectric
    | FreeQuarks,
    Field(discriminator="kind"),
]


def draw_mock(family: Family, seed: int) -> tuple[Truth, Correlator]:
    rng = np.random.default_rng(seed)
    truth = family.draw(rng)
    return truth, family.noise.added_to(truth, rng)
