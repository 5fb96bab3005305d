"""What defines a training, apart from the default method's loss. None of it needs torch."""

from typing import Self

from pydantic import Field, model_validator

from qgptables.core.spec import Interval, NonNegative, Positive, Seed, Spec


class Shape(Spec):
    """The size of each of the three networks."""

    layers: int
    width: int


class Run(Spec):
    """How much work goes into one model."""

    steps: int
    density: float
    seed: Seed


class Start(Spec):
    """The random weights that a central model starts from."""

    output: float
    """What each network gives at first, before the softplus that makes it a mass."""
    output_gain: NonNegative
    """The size of the last layer's weights, against 1 for the first layer's."""


class MassConstraints(Spec):
    """The hard-thermal-loop constraints of arXiv:2604.22352, Eq. (17)."""

    gluon_over_quark: Positive
    """m_g/m_ud. The paper's is sqrt(3/2 (N_c/3 + N_f/6))."""
    perturbative_from_gev: Positive
    """That ratio is asked for above this temperature. The paper's is 2.5 Tc."""
    strange_gap_gev: Positive
    """m_s - m_ud at every T. The paper gives no figure."""


class Easing(Spec):
    """How a member's shift from the central curves sets in. As drawn, it gives cs2 a shoulder.

    The logarithm d of that shift gives way to the f that minimises the integral over ln T of
    hold (f - d)^2 + (length^3 f''')^2, with hold = (cold_gev/T)^power + (T/hot_gev)^power.
    """

    length: float = Field(ge=0, le=0.2)
    """The length in ln T over which the shift is smoothed. With 0 it stays as it was drawn."""
    cold_gev: Positive
    """Below this, the member soon has the plain gas of its hadron list."""
    hot_gev: Positive
    """Above this, it soon has its curves as they were drawn."""
    power: float = Field(gt=0, le=50)
    """The power of T in `hold`. A higher one makes the two ends of the smoothing sharper."""


class Schedule(Spec):
    """The default method's Levenberg-Marquardt steps, in three phases.

    The first fits on few points, the second adds stability, and the last adds smoothness.
    """

    start: Start
    """The random weights that the central model starts from."""
    coarse_share: float = Field(ge=0, lt=1)
    """The share of the steps in the first phase. Members skip it."""
    coarse_density: float = Field(gt=0, le=1)
    """The share of the points in the first phase."""
    stability_share: float = Field(ge=0, lt=1)
    """The share of the steps in the second phase."""
    weight_decay: NonNegative
    """The factor of the squared weights in the loss, at a density of 1."""
    first_damping: Positive
    """Each phase starts with this damping."""

    @model_validator(mode="after")
    def _leaves_a_last_phase(self) -> Self:
        if self.coarse_share + self.stability_share >= 1:
            raise ValueError("coarse_share and stability_share must sum to less than 1")
        return self


class PaperTraining(Spec):
    """The method `paper`. That paper names no optimiser, so it uses Adam."""

    start: Start
    """The random weights that the central model starts from."""
    t_range_gev: Interval
    """Where it is trained, and so where its tables can have status 0."""
    temperatures: int = Field(ge=2, le=10_000)
    """The number of evenly spaced temperatures, at a density of 1."""
    step: float = Field(gt=0, le=0.5)
    """The step in mu/T of the second differences of the Hessian, which give the fourth order."""
    first_learning_rate: Positive
    """Adam's learning rate at the start."""
    last_learning_rate: NonNegative
    """The rate falls to this along a cosine."""
