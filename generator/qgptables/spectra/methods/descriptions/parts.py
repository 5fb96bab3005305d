"""The two parts of a description, each for a batch. Slopes are by parameter, on the last axis."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import roots_hermitenorm

from qgptables.core.arrays import Array
from qgptables.spectra.methods.descriptions.spec import LadderPriors

Mask = NDArray[np.bool_]

_FIELD_RANGE = (-60, 30)  # only wild trial steps come near its ends
_MOST_SIGMAS = 8  # the same for a ladder's parameters
# A state with a width is seven sharp ones, which have a Gaussian's first thirteen moments.
_SPLITTING, _GAUSS_WEIGHTS = roots_hermitenorm(7)
_SPLIT_SHARES = _GAUSS_WEIGHTS / _GAUSS_WEIGHTS.sum()
_MOST_RELATIVE_WIDTH = 0.25  # so that all seven are above w = 0


@dataclass(frozen=True, kw_only=True)
class Continuum:
    """rho = envelope * exp(basis @ parameters), or with sinh if it is signed."""

    envelope: Array  # (batch, omega)
    basis: Array  # (batch, omega, parameters)
    signed: bool = False

    def take(self, chosen: Mask) -> Self:
        return replace(self, envelope=self.envelope[chosen], basis=self.basis[chosen])

    def at(self, parameters: Array, where: slice) -> tuple[Array, Array]:
        """Return rho, and its derivative by the exponent."""
        field = (self.basis[:, where] @ parameters[..., None])[..., 0].clip(*_FIELD_RANGE)
        envelope = self.envelope[:, where]
        if self.signed:
            return envelope * np.sinh(field), envelope * np.cosh(field)
        rho = envelope * np.exp(field)
        return rho, rho


class Rungs(NamedTuple):
    """Sharp states, as (batch, states), with their slopes."""

    energy: Array
    weight: Array
    energy_slopes: Array
    weight_slopes: Array


@dataclass(frozen=True, kw_only=True)
class Ladder:
    """States of rising energy. The first rung that is left empty is a continuum's threshold.

    The parameters are each rung's step in energy, each rung's weight, a factor on all weights but
    the lowest, the power by which they grow with the energy, and the lowest state's width.
    """

    counts: NDArray[np.int_]  # of states, in each description
    is_wide: Mask
    rung_count: int  # more than any of the counts
    priors: LadderPriors
    start: float  # no state lies below
    ground: float  # the prior's medians
    gap: float
    weight: float

    def take(self, chosen: Mask) -> Self:
        return replace(self, counts=self.counts[chosen], is_wide=self.is_wide[chosen])

    @property
    def parameter_count(self) -> int:
        return 2 * self.rung_count + 3

    def rungs(self, parameters: Array) -> Rungs:
        count = self.rung_count
        tamed = _tamed(parameters)
        step_medians, step_errors = self._step_priors
        steps = step_medians * np.exp(step_errors * tamed[:, :count])
        energy_slopes = np.zeros((len(parameters), count, self.parameter_count))
        energy_slopes[..., :count] = np.tri(count) * (step_errors * steps)[:, None]

        weight_medians, weight_basis = self._weight_priors
        weight = weight_medians * np.exp(tamed @ weight_basis.T)
        weight_slopes = weight[..., None] * weight_basis
        return Rungs(self.start + steps.cumsum(axis=1), weight, energy_slopes, weight_slopes)

    def relative_width(self, parameters: Array) -> Array:
        """Return the lowest state's standard deviation over its energy."""
        width = self.priors.width * np.exp(self.priors.width_error * _tamed(parameters[:, -1]))
        return self.is_wide * np.minimum(width, _MOST_RELATIVE_WIDTH)

    def with_lowest_split(self, rungs: Rungs, parameters: Array) -> Rungs:
        """Return the same, with the lowest state split, and with no rung for a threshold."""
        width = self.relative_width(parameters)[:, None]
        stretch = 1 + _SPLITTING * width
        energy_slopes = rungs.energy_slopes[:, :1] * stretch[..., None]
        energy_slopes[..., -1] = rungs.energy[:, :1] * _SPLITTING * width * self.priors.width_error
        lowest = Rungs(
            energy=rungs.energy[:, :1] * stretch,
            weight=rungs.weight[:, :1] * _SPLIT_SHARES,
            energy_slopes=energy_slopes,
            weight_slopes=rungs.weight_slopes[:, :1] * _SPLIT_SHARES[:, None],
        )
        pairs = zip(lowest, rungs, strict=True)
        return Rungs._make(np.concatenate([split, all_[:, 1:-1]], axis=1) for split, all_ in pairs)

    @cached_property
    def _step_priors(self) -> tuple[Array, Array]:
        """The medians, and the errors of the logarithms."""
        is_first = np.arange(self.rung_count) == 0
        medians = np.where(is_first, self.ground - self.start, self.gap)
        return medians, np.where(is_first, self.priors.ground_error, self.priors.gap_error)

    @cached_property
    def _weight_priors(self) -> tuple[Array, Array]:
        """The medians as (batch, rungs), and the slopes of the logarithms."""
        count = self.rung_count
        rungs = np.arange(count)
        log_height = np.log1p(rungs * self.gap / self.ground)
        is_filled = rungs < self.counts[:, None]
        basis = self.priors.weight_error * np.eye(count, self.parameter_count, k=count)
        basis[1:, -3] = self.priors.excited_error
        basis[:, -2] = self.priors.growth_error * log_height
        return is_filled * self.weight * np.exp(self.priors.growth * log_height), basis


def _tamed(parameters: Array) -> Array:
    return parameters.clip(-_MOST_SIGMAS, _MOST_SIGMAS)
