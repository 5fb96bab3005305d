"""The priors of the descriptions. A `log_odds` is that of a whole group, before the data."""

from typing import Annotated

from pydantic import Field

from qgptables.core.spec import Many, NonNegative, Positive, Spec

Modes = Annotated[int, Field(ge=1, le=100)]
Count = Annotated[int, Field(ge=0, le=10)]


class Smoothness(Spec):
    """The correlation length of a Gaussian process, in shares of the window."""

    length: Positive
    warp: Positive
    """Above this frequency, the length grows in proportion to the frequency."""


class SmoothPriors(Spec):
    """Peaks that die away: rho = envelope * exp(f), with a Gaussian process f.

    There is one description for each smoothness and amplitude.
    """

    smoothness: Many[Smoothness] = Field(min_length=1, max_length=20)
    amplitudes: Many[Positive] = Field(min_length=1, max_length=20)
    """Standard deviations of f."""
    modes: Modes
    """How many eigenfunctions of each process are kept."""
    knee: Positive
    """The envelope rises as w below this share of the window, and falls as 1/w above."""
    level_error: NonNegative
    """The standard deviation of a constant that is added to f."""
    power_error: NonNegative
    """That of a further power of w in rho, above the knee."""
    power_pivot: Positive
    """The share of the window at which that power leaves rho as it is."""
    signed_scale: Positive
    """A signed rho has sinh for exp. It is linear in f below this share of the envelope."""
    roughness: NonNegative
    """The relative size of the fine structure that the band allows for."""
    signed_roughness: NonNegative
    """That of a signed rho, which has no other descriptions, and may hide states that cancel."""


class BellPriors(Spec):
    """One broad peak with Gaussian tails, times exp(f). A few sharp states would mimic it."""

    log_odds: float
    amplitudes: Many[NonNegative] = Field(max_length=20)
    """Standard deviations of f, with one description for each."""
    length: Positive
    """The correlation length of f, in widths of the peak."""
    modes: Modes
    curvature_error: NonNegative
    """The relative error of the inverse square of that width."""
    roughness: NonNegative


class RisingShape(Spec):
    """rho goes from w over to a power of w, times exp(f). f is stationary in ln w."""

    knee: Positive
    """Where it goes over, in units of T, which is taken as 1/(2 last tau) without a period."""
    low_amplitude: NonNegative
    """The standard deviation of f below the knee."""
    high_amplitude: NonNegative
    """That above."""
    length: Positive
    """The correlation length of f, in ln w."""


class RisingPriors(Spec):
    """Spectra that rise without end, as thermal ones do."""

    log_odds: float
    shapes: Many[RisingShape] = Field(max_length=20)
    modes: Modes
    flat_below: Positive
    """f changes little below this many T."""
    power: float
    power_error: NonNegative
    roughness: NonNegative


class LadderPriors(Spec):
    """States, whose energies and weights are log-normal. An error is that of a logarithm."""

    ground_error: Positive
    """Of the lowest energy, about the correlator's rate of decay at late times."""
    gap_error: Positive
    weight_error: Positive
    """Of each state's weight, about that which gives the correlator at late times."""
    excited_error: NonNegative
    """Of a factor on all weights but the lowest."""
    growth: float
    """The weights grow as about this power of the energy."""
    growth_error: NonNegative
    width: Positive
    """The median standard deviation of a lowest state that is not sharp, over its energy."""
    width_error: Positive


class StateCounts(Spec):
    """There is one description for each of these numbers of states."""

    log_odds: float
    sharp: Many[Count] = Field(max_length=20)
    wide: Many[Count] = Field(max_length=20)
    """In these, the lowest state has a width."""
    gap: Positive
    """The median distance to the next state or the threshold, as a share of the window."""
    roughness: NonNegative


class TransportPeak(Spec):
    """A Lorentzian in rho/w at w = 0, raised to a power near 1."""

    width: Positive
    """In units of T."""
    share: Positive
    """Its median share of the correlator at the last time."""
    level_error: Positive
    fall_error: NonNegative
    """The standard deviation of that power."""


class ThresholdPriors(StateCounts):
    """States under a continuum, which is a power of w times exp(f) above its threshold."""

    softness: Positive
    """The threshold's width in ln w."""
    level_error: Positive
    """About the level at which the continuum has the lowest state's weight in each gap."""
    power: float
    power_error: NonNegative
    amplitude: NonNegative
    length: Positive
    modes: Modes
    transport: TransportPeak
    """With the thermal kernel, this lies under the states."""


class Unresolved(Spec):
    """Fine structure that no description has, and that the data cannot rule out."""

    length: Positive
    """Its correlation length in ln w."""
    reach: Positive
    """It is as large as the spectrum is within this distance in ln w, times the roughness."""
    least_error: NonNegative
    """Each cell has at least this relative error."""


class Descriptions(Spec):
    smooth: SmoothPriors
    bell: BellPriors
    rising: RisingPriors
    ladder: LadderPriors
    discrete: StateCounts
    threshold: ThresholdPriors
    unresolved: Unresolved
    evidence_power: float = Field(gt=0, le=1)
    """Descriptions are weighted by this power of their evidence, which is overconfident."""
