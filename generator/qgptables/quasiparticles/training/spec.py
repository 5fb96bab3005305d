"""What defines the training of the paper's setups. Equations are those of arXiv:2311.15984."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from qgptables.core.spec import Interval, Many, NonNegative, Positive, Seed, Spec
from qgptables.quasiparticles.physics.setups.ansatz import NetworkAnsatz, Outputs
from qgptables.quasiparticles.physics.spec import Domain, Dqpm, MassShift, SurrogateCentre

Steps = Annotated[int, Field(ge=1, le=10**6)]


class Setup(Spec):
    """The weights of Eqs. (27) and (32). A key that a setup leaves out is as in setup A."""

    outputs: Outputs
    """What is fitted: the coupling g alone, or also the mass factors and the widths."""
    entropy: NonNegative
    """The weight of s/T^3."""
    baryon: NonNegative
    """The weight of chi2_B."""
    strange: NonNegative
    """The weight of chi2_S."""
    regulariser: NonNegative
    """The weight of the DQPM prior. It has no effect on a setup that fits the coupling alone."""
    mass_shift: MassShift
    """The strange quarks' mass less the light quarks', in GeV."""

    @property
    def data_weights(self) -> dict[str, float]:
        """The weights of the quantities that are fitted, by their names in the tables."""
        weights = {"entropy_over_t3": self.entropy, "chi2_b": self.baryon, "chi2_s": self.strange}
        return {name: weight for name, weight in weights.items() if weight > 0}

    @property
    def has_prior(self) -> bool:
        return self.outputs == "all" and self.regulariser > 0

    def ansatz(self, dqpm: Dqpm) -> NetworkAnsatz:
        """Return what turns this setup's networks into masses and widths."""
        return NetworkAnsatz(outputs=self.outputs, mass_shift_gev=self.mass_shift, dqpm=dqpm)

    @model_validator(mode="after")
    def _fits_something(self) -> Self:
        if not self.data_weights:
            raise ValueError(
                "all data weights are zero, so nothing is fitted; "
                "make entropy, baryon or strange positive"
            )
        return self


class Training(Spec):
    """How the networks of the paper's setups are trained."""

    steps: Steps
    """How many steps of Adam to take."""
    seeds: int = Field(ge=1, le=200)
    """How many networks to train for each setup."""
    first_seed: Seed
    """The seed of the first network. The others follow it."""
    integrals: Literal["closed_form", "surrogate"]
    """What the training sees. The tables always use the closed form."""

    @property
    def uses_surrogate(self) -> bool:
        return self.integrals == "surrogate"

    @property
    def all_seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)


class DataSelection(Spec):
    """Which of the Wuppertal-Budapest points are fitted."""

    from_gev: float = Field(ge=0.1, le=0.25)
    """Colder points are left out."""
    old_chi2_s_from_gev: Positive
    """The chi2_S of arXiv:1112.4416 is added from here up, where the newer data have ended."""


class Prior(Spec):
    """The mean squared distance from the DQPM's mass factors, and its widths at the same g."""

    nodes: int = Field(ge=2, le=1000)
    """The mean is over this many even temperatures, across the domain."""
    factor_weight: NonNegative
    """The weight of a mass factor, where a width over T has 1."""


class Architecture(Spec):
    """The shape of the networks of the paper's setups."""

    hidden_units: Many[Annotated[int, Field(ge=1, le=256)]] = Field(min_length=1, max_length=8)
    """The size of each layer of sigmoids, in the setups' networks and in the surrogates."""


class Optimiser(Spec):
    """Adam, with a learning rate that falls in steps."""

    learning_rate: Positive
    """The learning rate at the start."""
    decay: float = Field(gt=0, le=1)
    """The factor by which it falls."""
    decay_steps: Steps
    """How many steps lie between two falls."""
    epsilon: Positive
    """What Adam adds to the root of the mean squared gradient."""


class SurrogateTraining(Spec):
    """The paper's networks that stand in for the integrals."""

    steps: Steps
    """How many steps of Adam to take."""
    seed: Seed
    """The seed of the samples and of the first network. The second network takes the next."""
    samples: int = Field(ge=2, le=100_000)
    """At how many points the surrogates are fitted to the closed form."""
    mass_over_t: Interval
    """The range of those points in m/T."""
    width_over_t: Interval
    """The same in gamma/T."""

    @field_validator("mass_over_t", "width_over_t")
    @classmethod
    def _above_zero(cls, ends: tuple[float, float]) -> tuple[float, float]:
        if min(ends) <= 0:
            raise ValueError("the integrals need masses and widths above zero")
        return ends


class SetupSpec(Spec):
    """All that one setup's networks depend on, and all that is needed to evaluate them."""

    setup: Setup
    domain: Domain
    dqpm: Dqpm
    data: DataSelection
    prior: Prior
    architecture: Architecture
    optimiser: Optimiser
    training: Training


class SurrogateSpec(Spec):
    """The same for the surrogates."""

    centre: SurrogateCentre
    architecture: Architecture
    optimiser: Optimiser
    training: SurrogateTraining
