"""What defines the emulators and the fits. Reading it needs neither torch nor scikit-learn."""

from itertools import pairwise
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from qgptables.core.spec import Many, NonNegative, Positive, Seed, Spec
from qgptables.heavy_quark.forward.cold_matter import ForwardAssumptions
from qgptables.heavy_quark.forward.quarkonium.potential import Ranges

_Width = Annotated[int, Field(ge=1, le=1024)]


class Reduction(Spec):
    """The toy survival probabilities exp(-rate Int (T/T_0)^n dt), integrated above a switch.

    The few histories that are kept must reproduce the mean of each toy over all dipoles.
    """

    switches_gev: Many[Positive] = Field(min_length=1, max_length=30)
    powers: Many[Annotated[int, Field(ge=0, le=6)]] = Field(min_length=1, max_length=7)
    reference_gev: Positive
    """T_0."""
    rates_per_fm: Many[Positive] = Field(min_length=1, max_length=10)
    ridge: Positive
    """Keeps the correction of the weights small where the toys are nearly alike."""


class Design(Spec):
    """The potentials for which the Schroedinger equation is solved, to train the emulators on."""

    ranges: Ranges
    potentials: int = Field(ge=50, le=5000)
    held_out: int = Field(ge=5)
    """How many of them no emulator sees."""
    seed: Seed
    tested_ranges: Ranges
    """Where the fast solver is known to agree with Crank-Nicolson, and the medium to reach."""

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        if self.held_out > self.potentials // 2:
            raise ValueError("at most half of the potentials can be held out")
        self.ranges.require_within(self.tested_ranges, "what the solver is tested for")
        return self


class Augmentation(Spec):
    """Principal components and a Gaussian process, which make more samples from the design."""

    most_components: int = Field(ge=1, le=200)
    error_factor: float = Field(ge=1, le=10)
    """The fewest components are kept whose error is within this factor of the least."""
    probes_fm: Many[Positive] = Field(max_length=10)
    """If given, the process sees ln V_I at these radii in place of a1 to a3, which is smoother."""
    probe_gev: Positive
    smoothness: Positive
    """The nu of the Matern kernel."""
    kernel_potentials: int = Field(ge=10, le=5000)
    """The kernel's scales are fitted to this many potentials."""
    kernel_components: int = Field(ge=1, le=200)
    """And to this many leading components. The small ones would ask it to fit noise."""


class Network(Spec):
    """Two convolutions along the parameters, a dense layer and the outputs, with ReLU: Sec. 3.1."""

    first_channels: _Width
    second_channels: _Width
    dense_units: _Width


class Optimiser(Spec):
    """Adam, with one cycle of the learning rate."""

    batch: int = Field(ge=1, le=10_000)
    peak_learning_rate: float = Field(gt=0, le=1)
    warm_up_share: float = Field(gt=0, lt=1)
    weight_decay: NonNegative


class EmulatorSpec(Spec):
    samples: int = Field(ge=100, le=200_000)
    """Drawn from the Gaussian process, to train the CNN on."""
    epochs: int = Field(ge=1, le=10_000)
    seed: Seed
    offset: float = Field(gt=0, le=1)
    """Both models learn ln(R_AA + offset), so that strongly suppressed states keep their shape."""
    check_one_in: int = Field(ge=2, le=20)
    """One in this many training potentials chooses the components and measures the CNN's error."""
    augmentation: Augmentation
    network: Network
    optimiser: Optimiser


class WilsonFit(Spec):
    """How HotQCD's Wilson lines enter a fit."""

    extraction_steps: NonNegative
    """V_R is their effective mass, continued to zero time. Its error gains the fall of that mass
    over this many of the lattice's steps."""


class Assumptions(ForwardAssumptions):
    """What a fit assumes. With all switches off it is Eq. (16): independent errors."""

    emulator_error: bool
    """Whether the emulator's covariance is added to that of the data."""
    pt_shape_only: bool
    """Whether pT data of events that are also counted by centrality give only their shape."""
    most_regeneration: NonNegative
    """The prior of `regeneration` is uniform from zero to this."""
    wilson_lines: WilsonFit | Literal[False]
    """With false, or without the published data, only R_AA is fitted."""

    def without_wilson_lines(self) -> Self:
        return self.model_copy(update={"wilson_lines": False})


class FitAssumptions(Spec):
    joint: Assumptions
    """Also that of the fits to one system, and of `raa_only` but for the Wilson lines."""
    paper: Assumptions


class Tempering(Spec):
    """How the Metropolis-adjusted chains move."""

    powers: Many[Positive] = Field(min_length=2, max_length=10)
    """Of the likelihood, on each chain and on its hotter copies."""
    target_acceptance: float = Field(gt=0, lt=1)

    @model_validator(mode="after")
    def _fall_from_one(self) -> Self:
        is_falling = all(colder > hotter for colder, hotter in pairwise(self.powers))
        if self.powers[0] != 1 or not is_falling:
            raise ValueError("powers must start at 1 and fall")
        return self


class Ascent(Spec):
    """The search for the best fit: Adam, from the best draws."""

    starts: int = Field(ge=1, le=1000)
    steps: int = Field(ge=1, le=100_000)
    learning_rate: float = Field(gt=0, le=1)
    solved: int = Field(ge=0, le=10_000)
    """An ascent finds an emulator's errors too. So the Schroedinger equation compares its outcome
    with this many of the best draws."""


class Importance(Spec):
    """The importance sampling that checks the chains."""

    points_per_step: int = Field(ge=1, le=1000)
    """It takes this many points for each step of the chains."""
    most_points: int = Field(ge=100, le=10**7)
    powers: Many[Annotated[float, Field(gt=0, le=1)]] = Field(max_length=10)
    """Of the likelihood, in the rounds that adapt the proposal."""
    components: int = Field(ge=1, le=50)
    """Of the Gaussian mixture that is the proposal."""
    resampled: int = Field(ge=100, le=10**6)
    """How many points that mixture is fitted to."""


class Sampling(Spec):
    method: Literal["metropolis", "sgld"]
    """Langevin with a Metropolis step, or as in the paper."""
    chains: int = Field(ge=2, le=256)
    steps: int = Field(ge=100, le=10**8)
    draws: int = Field(ge=10, le=20_000)
    """Kept from each chain."""
    seed: Seed
    tempering: Tempering
    ascent: Ascent
    importance: Importance

    @model_validator(mode="after")
    def _has_enough_steps(self) -> Self:
        if self.draws > self.steps // 2:
            raise ValueError("draws can be at most half of steps")
        return self

    @property
    def importance_points(self) -> int:
        return min(self.importance.points_per_step * self.steps, self.importance.most_points)
