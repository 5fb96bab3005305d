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
    """The temperatures above which the toys absorb."""
    powers: Many[Annotated[int, Field(ge=0, le=6)]] = Field(min_length=1, max_length=7)
    """The powers n of the temperature."""
    reference_gev: Positive
    """The temperature T_0."""
    rates_per_fm: Many[Positive] = Field(min_length=1, max_length=10)
    """The rates of absorption at T_0."""
    ridge: Positive
    """Keeps the correction of the weights small where the toys are nearly alike."""


class Design(Spec):
    """The potentials for which the Schroedinger equation is solved, to train the emulators on."""

    ranges: Ranges
    """The ranges from which the potentials are drawn. They must hold both priors."""
    potentials: int = Field(ge=50, le=5000)
    """The number of potentials, with those that are held out."""
    held_out: int = Field(ge=5)
    """How many of them no emulator sees."""
    seed: Seed
    """The seed from which the potentials are drawn."""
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
    """The most principal components that are kept."""
    error_factor: float = Field(ge=1, le=10)
    """The fewest components are kept whose error is within this factor of the least."""
    probes_fm: Many[Positive] = Field(max_length=10)
    """If given, the process sees ln V_I at these radii in place of a1 to a3, which is smoother."""
    probe_gev: Positive
    """The temperature at which V_I is taken at those radii."""
    smoothness: Positive
    """The nu of the Matern kernel."""
    kernel_potentials: int = Field(ge=10, le=5000)
    """The kernel's scales are fitted to this many potentials."""
    kernel_components: int = Field(ge=1, le=200)
    """They are fitted to this many leading components. The small ones would ask it to fit noise."""


class Network(Spec):
    """Two convolutions along the parameters, a dense layer and the outputs, with ReLU: Sec. 3.1."""

    first_channels: _Width
    """The number of channels of the first convolution."""
    second_channels: _Width
    """The number of channels of the second convolution."""
    dense_units: _Width
    """The number of units in the dense layer."""


class Optimiser(Spec):
    """Adam, with one cycle of the learning rate."""

    batch: int = Field(ge=1, le=10_000)
    """The number of samples in each step."""
    peak_learning_rate: float = Field(gt=0, le=1)
    """The learning rate at the top of the cycle."""
    warm_up_share: float = Field(gt=0, lt=1)
    """The share of the steps over which the rate rises to its peak."""
    weight_decay: NonNegative
    """The strength of the decay of the weights."""


class EmulatorSpec(Spec):
    """The fast stand-in for the Schroedinger equation: a convolutional network (CNN)."""

    samples: int = Field(ge=100, le=200_000)
    """The number of samples that are drawn from the Gaussian process, to train the CNN on."""
    epochs: int = Field(ge=1, le=10_000)
    """The number of passes through those samples."""
    seed: Seed
    """The seed of the samples and of the CNN's training."""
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
    """How the lattice's Wilson lines are fitted. With false, or without the published data, only
    R_AA is."""

    def without_wilson_lines(self) -> Self:
        return self.model_copy(update={"wilson_lines": False})


class FitAssumptions(Spec):
    """What each fit assumes."""

    joint: Assumptions
    """The assumptions of `joint` and of the fits to one system. `raa_only` has them too, but for
    the Wilson lines."""
    paper: Assumptions
    """The assumptions of the fit `paper`."""


class Tempering(Spec):
    """How the Metropolis-adjusted chains move."""

    powers: Many[Positive] = Field(min_length=2, max_length=10)
    """The powers of the likelihood, on each chain and on its hotter copies."""
    target_acceptance: float = Field(gt=0, lt=1)
    """The share of accepted moves to which the step size is tuned."""

    @model_validator(mode="after")
    def _fall_from_one(self) -> Self:
        is_falling = all(colder > hotter for colder, hotter in pairwise(self.powers))
        if self.powers[0] != 1 or not is_falling:
            raise ValueError("powers must start at 1 and fall")
        return self


class Ascent(Spec):
    """The search for the best fit: Adam, from the best draws."""

    starts: int = Field(ge=1, le=1000)
    """The number of draws from which it starts."""
    steps: int = Field(ge=1, le=100_000)
    """The number of steps of Adam."""
    learning_rate: float = Field(gt=0, le=1)
    """Adam's learning rate."""
    solved: int = Field(ge=0, le=10_000)
    """An ascent finds an emulator's errors too. So the Schroedinger equation compares its outcome
    with this many of the best draws."""


class Importance(Spec):
    """The importance sampling that checks the chains."""

    points_per_step: int = Field(ge=1, le=1000)
    """It takes this many points for each step of the chains."""
    most_points: int = Field(ge=100, le=10**7)
    """The most points that it takes."""
    powers: Many[Annotated[float, Field(gt=0, le=1)]] = Field(max_length=10)
    """The powers of the likelihood, in the rounds that adapt the proposal."""
    components: int = Field(ge=1, le=50)
    """The number of Gaussians in the mixture that is the proposal."""
    resampled: int = Field(ge=100, le=10**6)
    """How many points that mixture is fitted to."""


class Sampling(Spec):
    """The Markov chains that draw from each posterior."""

    method: Literal["metropolis", "sgld"]
    """Langevin dynamics with a Metropolis step, or with stochastic gradients as in the paper."""
    chains: int = Field(ge=2, le=256)
    """The number of chains."""
    steps: int = Field(ge=100, le=10**8)
    """The number of steps of each chain."""
    draws: int = Field(ge=10, le=20_000)
    """The number of draws that are kept from each chain."""
    seed: Seed
    """The seed of the chains."""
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
