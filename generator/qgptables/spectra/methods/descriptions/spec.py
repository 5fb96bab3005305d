"""The priors of the descriptions. A `log_odds` is that of a whole group, before the data."""

from typing import Annotated

from pydantic import Field

from qgptables.core.spec import Many, NonNegative, Positive, Spec

Modes = Annotated[int, Field(ge=1, le=100)]
Count = Annotated[int, Field(ge=0, le=10)]


class Smoothness(Spec):
    """The correlation length of a Gaussian process, in shares of the window."""

    length: Positive
    """The correlation length at low frequencies."""
    warp: Positive
    """Above this frequency, the length grows in proportion to the frequency."""


class SmoothPriors(Spec):
    """Peaks that die away: rho = envelope * exp(f), with a Gaussian process f.

    There is one description for each smoothness and amplitude.
    """

    smoothness: Many[Smoothness] = Field(min_length=1, max_length=20)
    """The correlation lengths of f, each with descriptions of its own."""
    amplitudes: Many[Positive] = Field(min_length=1, max_length=20)
    """Standard deviations of f."""
    modes: Modes
    """How many eigenfunctions of each process are kept."""
    knee: Positive
    """The envelope rises as w below this share of the window, and falls as 1/w above."""
    level_error: NonNegative
    """The standard deviation of a constant that is added to f."""
    power_error: NonNegative
    """The standard deviation of a further power of w in rho, above the knee."""
    power_pivot: Positive
    """The share of the window at which that power leaves rho as it is."""
    signed_scale: Positive
    """A signed rho has sinh for exp. It is linear in f below this share of the envelope."""
    roughness: NonNegative
    """The relative size of the fine structure that the band allows for."""
    signed_roughness: NonNegative
    """The same for a signed rho, which has no other descriptions, and may hide states that
    cancel."""


class BellPriors(Spec):
    """One broad peak with Gaussian tails, times exp(f). A few sharp states would mimic it."""

    log_odds: float
    """The logarithm of the prior odds of these descriptions together."""
    amplitudes: Many[NonNegative] = Field(max_length=20)
    """Standard deviations of f, with one description for each."""
    length: Positive
    """The correlation length of f, in widths of the peak."""
    modes: Modes
    """How many eigenfunctions of the process f are kept."""
    curvature_error: NonNegative
    """The relative error of the inverse square of that width."""
    roughness: NonNegative
    """The relative size of the fine structure that the band allows for."""


class RisingShape(Spec):
    """rho goes from w over to a power of w, times exp(f). f is stationary in ln w."""

    knee: Positive
    """Where it goes over, in units of T, which is taken as 1/(2 last tau) without a period."""
    low_amplitude: NonNegative
    """The standard deviation of f below the knee."""
    high_amplitude: NonNegative
    """The standard deviation of f above the knee."""
    length: Positive
    """The correlation length of f, in ln w."""


class RisingPriors(Spec):
    """Spectra that rise without end, as thermal ones do."""

    log_odds: float
    """The logarithm of the prior odds of these descriptions together."""
    shapes: Many[RisingShape] = Field(max_length=20)
    """The shapes of spectra that no lattice cuts off, with one description for each."""
    cut_shape: RisingShape
    """The shape of the spectra that a lattice cuts off."""
    cutoffs: Many[Positive] = Field(max_length=20)
    """Those end at these frequencies, times the step in tau, with one description for each."""
    cutoff_softness: Positive
    """The width of that end, in the same unit."""
    staggered_log_odds: float
    """Is added for the lowest of those if G oscillates, since staggered quarks end there."""
    modes: Modes
    """How many eigenfunctions of the process f are kept."""
    flat_below: Positive
    """f changes little below this many T."""
    power: float
    """The expected power of w in rho at high frequencies."""
    power_error: NonNegative
    """The standard deviation of that power."""
    roughness: NonNegative
    """The relative size of the fine structure that the band allows for."""


class TransportPeak(Spec):
    """A Lorentzian in rho/w at w = 0, raised to a power near 1."""

    width: Positive
    """Its half width, in units of T."""
    share: Positive
    """Its median share of the correlator at the last time."""
    level_error: Positive
    """The error of the logarithm of that share."""
    fall_error: NonNegative
    """The standard deviation of that power."""
    zero_mode_share: Positive
    """Under a peak, G also has a constant, with this median share at the last time."""
    zero_mode_error: Positive
    """The error of the logarithm of that share."""


class LowestPeak(Spec):
    """One shape of the lowest peak. Energies are in units of 1 over the last tau."""

    log_odds: float
    """The log prior odds of its descriptions with no continuum, and again of those with one."""
    width: NonNegative
    """Its median standard deviation, in T with the thermal kernel; 0 for a sharp state."""
    width_error: NonNegative
    """The error of the logarithm of that width."""
    tail: NonNegative
    """What a tail at low energies adds to the correlator at the last time, relative to it."""
    spacing: Positive = 1.0
    """The distance of the sharp states above it, in units of `gap`."""
    states: Many[Count] = Field(max_length=20)
    """There is one description for each of these numbers of sharp states above it."""
    states_under_continuum: Many[Count] = Field(max_length=20)
    """And one for each of these, with a continuum above those."""


class ContinuumPriors(Spec):
    """One power of the distance from its threshold, and later another, times exp(f)."""

    bare_log_odds: float
    """The log prior odds of the one description that has no peak below the continuum."""
    gaps: Many[Positive] = Field(min_length=1, max_length=10)
    """Medians of the threshold's distance from a lone peak, in gaps, each with its descriptions."""
    gap_error: Positive
    """The error of the logarithm of that distance."""
    level: Positive
    """Its median weight in one gap, over that of the lowest peak."""
    level_error: Positive
    """The error of the logarithm of that weight."""
    onset: float
    """The power within one gap of the threshold."""
    onset_error: NonNegative
    """The standard deviation of that power."""
    knee: Positive
    """The later power sets in this many gaps above the threshold."""
    power: float
    """The expected power far above the threshold."""
    power_error: NonNegative
    """The standard deviation of that power."""
    amplitude: NonNegative
    """The standard deviation of the Gaussian process f."""
    cutoff_amplitude: NonNegative
    """What is added to that where a lattice distorts rho."""
    end: Positive
    """The lattice ends the continuum about this far above its threshold, times the step in tau."""
    end_error: Positive
    """The error of the logarithm of that distance."""
    length: Positive
    """The correlation length of f, in the logarithm of that distance."""
    modes: Modes
    """How many eigenfunctions of the process f are kept."""
    roughness: NonNegative
    """The relative size of the fine structure that the band allows for."""


class UpperTail(Spec):
    """The other side of a peak that has a tail, unless a continuum lies there."""

    offsets: Many[Positive] = Field(max_length=10)
    """Its lines lie this far above, in units of 1 over the last tau."""
    weight: Positive
    """Each has this median share of the peak's weight, over the square of its offset."""


class LadderPriors(Spec):
    """A lowest peak, under sharp states or a continuum. An error is that of a logarithm."""

    lowest: Many[LowestPeak] = Field(max_length=20)
    """The shapes that the lowest peak may have."""
    thermal_sharp_log_odds: float
    """Is added for a sharp lowest state if the kernel is thermal."""
    shape_errors: Many[NonNegative] = Field(max_length=4)
    """The standard deviations of the Hermite polynomials of order 3, 4, ... that are added to ln
    rho of a wide peak."""
    tail_offsets: Many[Positive] = Field(min_length=1, max_length=10)
    """A tail has lines this far below its peak, in units of 1 over the last tau."""
    upper_tail: UpperTail
    tail_error: Positive
    """The error of the weight of each line in a tail, and again of all together."""
    ground_error: Positive
    """The error of the lowest energy itself, times the last tau that has a signal."""
    level_error: Positive
    """The error of all weights together, about those that give the correlator at that time."""
    least_gap: NonNegative
    """Sharp states are at least this over the last tau apart. Closer ones are one wide peak."""
    gap: Positive
    """The median of their further distance, times the root of the last tau and the step in tau."""
    gap_error: Positive
    """The error of each such distance."""
    weight_error: Positive
    """The error of each excited state's weight."""
    excited_error: NonNegative
    """The error of all excited states' weights together."""
    growth: float
    """The weights grow as about this power of the state's number."""
    growth_error: NonNegative
    """The standard deviation of that power."""
    discrete_roughness: NonNegative
    """The relative size of the fine structure that the band allows for around sharp states."""
    continuum: ContinuumPriors
    transport: TransportPeak
    """With the thermal kernel, this lies under each description that has a continuum."""


class Unresolved(Spec):
    """Fine structure that no description has, and that the data cannot rule out."""

    length: Positive
    """Its correlation length in ln w."""
    reach: Positive
    """It is as large as the spectrum is within this distance in ln w, times the roughness."""
    cutoff_roughness: NonNegative
    """What is added to a continuum's roughness where a lattice distorts rho."""
    least_error: NonNegative
    """Each cell has at least this relative error."""


class Descriptions(Spec):
    """The priors of the parametrisations of rho, which are weighted by their evidence."""

    smooth: SmoothPriors
    bell: BellPriors
    rising: RisingPriors
    ladders: LadderPriors
    cold_log_odds: float
    """Is added for a wide peak or a smooth spectrum if the lattice seems cold."""
    unresolved: Unresolved
    evidence_power: float = Field(gt=0, le=1)
    """Descriptions are weighted by this power of their evidence, which is overconfident."""
