"""Joins R_AA's parts with what the nuclei do to them. It runs on NumPy's arrays and on torch's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.spec import NonNegative, Positive, Spec
from qgptables.heavy_quark.forward import absorption
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import MeasuredSystem
from qgptables.heavy_quark.forward.dipoles import Dipoles
from qgptables.heavy_quark.forward.observables import PARTS, REGENERATED, ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.suppression import ForwardModel, of_variant


class Absorption(Spec):
    """The Gaussian prior of the cross section for break-up on a nucleon, from p+A data."""

    mean_mb: NonNegative
    """The mean of the prior."""
    error_mb: Positive
    """The standard deviation of the prior."""
    most_mb: float = Field(gt=0, le=absorption.MOST_SIGMA_MB)
    """The prior is cut here, and at zero."""
    below_gev: Positive
    """Absorption acts only below this sqrt(s_NN). Above, the nuclei cross before a pair has any
    size."""


class ForwardAssumptions(Spec):
    """Those of a fit's assumptions that decide the R_AA of its draws."""

    variant: Variant
    """Only "full" counts transitions between states, and the size of shadowing."""
    correlated_errors: bool
    """Whether each set's global error, and the error of shadowing, scale the prediction."""
    log_normal: bool
    """Whether those errors scale by exp(shift), and each draw keeps its own; else by 1 + shift."""
    absorption: Absorption | Literal[False]
    """The prior of the absorption in the nuclei. With false, nothing is absorbed."""

    @property
    def absorbs_below_gev(self) -> float:
        return self.absorption.below_gev if self.absorption else 0


class Ingredients(NamedTuple):
    """What is fitted beside the potential. Each is an array, whose axes lead those of R_AA."""

    sigma_abs: Any  # mb
    regeneration: Any


@dataclass(frozen=True, kw_only=True)
class Combination:
    """Takes R_AA from (..., PARTS, UPSILONS, node) to (..., UPSILONS, node), in one system."""

    variant: Variant
    regeneration_unit: float
    log_survival: Any  # (absorption.POWERS, impact parameter); None if nothing is absorbed
    over_impact: Any  # averages R_AA - 1 over the centralities that the pT nodes hold
    exp: Callable[[Any], Any] = np.exp

    @classmethod
    def of(
        cls,
        system: MeasuredSystem,
        nodes: Nodes,
        model: ForwardModel,
        variant: Variant,
        absorbs_below_gev: float,
        centralities: glauber.Bin | None = None,
    ) -> Self:
        """The pT nodes hold these centralities, or else the system's."""
        absorbs = system.energy_gev < absorbs_below_gev
        accepted = glauber.centrality_bin(system, 0, system.acceptance.centrality_max_percent)
        return cls(
            variant=variant,
            regeneration_unit=model.bottomonium.regeneration.unit,
            log_survival=absorption.log_coefficients(system.nucleus, nodes.impact_fm)
            if absorbs
            else None,
            over_impact=nodes.impact_average(centralities or accepted),
        )

    def converted(self, convert: Callable[[Array], Any], exp: Callable[[Any], Any]) -> Self:
        log_survival = None if self.log_survival is None else convert(self.log_survival)
        return replace(
            self, log_survival=log_survival, over_impact=convert(self.over_impact), exp=exp
        )

    def __call__(self, parts: ByNode, ingredients: Ingredients) -> ByNode:
        sigma_mb, regeneration = (value[..., None, None] for value in ingredients)
        raa = of_variant(parts, self.variant)
        if self.log_survival is not None:
            raa = self._absorbed(raa, sigma_mb)
        size = regeneration / self.regeneration_unit
        gains = parts.map(lambda part: part[..., PARTS.index(REGENERATED), :, :])
        return raa.map(lambda first, gain: first + size * gain, gains)

    def _absorbed(self, raa: ByNode, sigma_mb: Any) -> ByNode:
        """Absorption does not depend on pT, so those nodes lose what their centralities do."""
        terms = zip(absorption.POWERS, self.log_survival, strict=True)
        impact = raa.impact * self.exp(sum(sigma_mb**power * each for power, each in terms))
        before, after = (1 + (each - 1) @ self.over_impact for each in (raa.impact, impact))
        return ByNode(impact, raa.pt * (after / before)[..., None])


def mean_shadowing_effect(system: MeasuredSystem, nodes: Nodes, dipoles: Dipoles) -> Array:
    """Return the shadowing factor less one, averaged over all events by yield."""
    all_events = glauber.centrality_bin(system, 0, 100)
    return nodes.impact_average(all_events) @ (dipoles.shadowing.impact - 1)


def shadowing_error(
    system: MeasuredSystem, nodes: Nodes, model: ForwardModel, effect: Array
) -> Array:
    """Return the relative error of a shadowing factor of 1 + `effect`, which fades with that."""
    on_average = mean_shadowing_effect(system, nodes, model.dipoles)
    return system.shadowing_error.size * np.abs(effect / on_average) / (1 + effect)


def with_shadowing_shift(
    raa: ByNode, system: MeasuredSystem, nodes: Nodes, model: ForwardModel, sigmas: Array
) -> ByNode:
    """Scale R_AA (draw, UPSILONS, node) by each draw's own shift of the shadowing."""

    def shifted(values: Array, factor: Array) -> Array:
        error = shadowing_error(system, nodes, model, factor - 1)
        return values * np.exp(sigmas[:, None, None] * error)

    return raa.map(shifted, model.dipoles.shadowing)
