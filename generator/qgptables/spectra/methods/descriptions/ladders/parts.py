"""The parts of a description, and the parameters that change them, by name."""

from collections.abc import Callable
from typing import NamedTuple

from qgptables.core.arrays import Array


class Step(NamedTuple):
    """A log-normal parameter that moves lines."""

    name: str
    log_error: float


Steps = dict[Step, Array | float]  # what each adds to the energy of each line
Factors = dict[str, Array | float]  # by parameter, the slope of the logarithm of each weight
Density = Callable[[Array], tuple[Array, Factors]]  # ln rho and its slopes, above a threshold


class Part(NamedTuple):
    """A peak or a continuum, at the prior's median."""

    rest: Array  # each line's energy, without its steps
    steps: Steps
    log_weight: Array
    factors: Factors
    density: Density | None = None  # of a continuum, whose first and last lines mark its ends
    log_size: float = 0.0  # is added to its weights and its density

    def energy(self) -> Array:
        return self.rest + sum(self.steps.values())

    def parameter_names(self) -> list[str]:
        return [*(step.name for step in self.steps), *self.factors]
