"""From the evolution of dipoles to the R_AA of prompt Upsilon states: Eqs. (6) and (9)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec
from qgptables.heavy_quark.forward.dipoles import Dipoles
from qgptables.heavy_quark.forward.observables import UPSILONS, VARIANTS, ByNode, Variant
from qgptables.heavy_quark.forward.quarkonium.potential import Cornell, Potential
from qgptables.heavy_quark.forward.quarkonium.regeneration import Regeneration, regenerated
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    LEAST_BASIS,
    STATES,
    Schroedinger,
    Solver,
    State,
    split_operator,
)

_NEGLIGIBLE = 1e-3  # in R_AA


class FeedDown(Spec):
    """How the states are produced, and how they decay into each other after the medium is gone."""

    direct_nb: dict[State, Positive]
    """Each state's cross section in pp, without feed-down."""
    branching: dict[State, dict[State, Annotated[float, Field(ge=0, lt=1)]]]
    """For each state, the share that ends in each lighter one. The rest does not cascade."""

    @model_validator(mode="after")
    def _is_a_cascade(self) -> Self:
        if len(self.direct_nb) < len(STATES):
            raise ValueError(f"direct_nb needs each of {', '.join(STATES)}")
        for parent, shares in self.branching.items():
            if any(STATES.index(child) >= STATES.index(parent) for child in shares):
                raise ValueError(f"{parent} can feed only lighter states")
            if sum(shares.values()) >= 1:
                raise ValueError(f"the shares of {parent} must add up to less than 1")
        return self

    def direct(self) -> Array:
        """Return the direct cross sections of `STATES`, in nb."""
        return np.array([self.direct_nb[state] for state in STATES])

    def matrix(self) -> Array:
        """Return what takes direct to prompt cross sections, (to, from) among `STATES`."""
        cascades = np.array(
            [
                [self.branching.get(parent, {}).get(child, 0.0) for parent in STATES]
                for child in STATES
            ]
        )
        return cascades + np.diag(1 - cascades.sum(axis=0))


class Bottomonium(Spec):
    """All that turns a potential and histories of the temperature into R_AA."""

    vacuum: Cornell
    schroedinger: Schroedinger
    feed_down: FeedDown
    regeneration: Regeneration


@dataclass(frozen=True)
class ForwardModel:
    """R_AA in one collision system, from the Schroedinger equation."""

    bottomonium: Bottomonium
    dipoles: Dipoles

    def raa(self, potential: Potential, solver: Solver = split_operator) -> ByNode:
        """Return R_AA as (PARTS, UPSILONS, node)."""
        spec = self.bottomonium
        potential = potential.with_vacuum(spec.vacuum)
        histories = self.dipoles.histories
        probabilities = solver(spec.schroedinger, potential, histories)
        unchanged = np.eye(len(STATES))
        direct_nb = spec.feed_down.direct()
        gains = regenerated(spec.regeneration, spec.schroedinger, potential, histories)

        def at_nodes(weights: Array, shadowing: Array) -> Array:
            mean = unchanged + np.tensordot(weights, probabilities - unchanged, 1)
            gains_nb = weights @ gains * spec.feed_down.direct_nb["2S"]
            parts = [
                self._prompt_raa(mean @ direct_nb) * shadowing,
                self._prompt_raa(mean * unchanged @ direct_nb),
                self._prompt_raa(gains_nb) * shadowing,
            ]
            return np.array(parts)

        return self.dipoles.weights.map(at_nodes, self.dipoles.shadowing)

    def thrifty(self, potentials: Sequence[Potential]) -> "ForwardModel":
        """Return it with half the basis, at half the cost, if that changes none of their R_AA."""
        spec = self.bottomonium.schroedinger
        half = spec.model_copy(update={"basis_states": max(spec.basis_states // 2, LEAST_BASIS)})
        cheap = replace(
            self, bottomonium=self.bottomonium.model_copy(update={"schroedinger": half})
        )
        changes = (cheap.raa(each).impact - self.raa(each).impact for each in potentials)
        return cheap if all(np.abs(each).max() < _NEGLIGIBLE for each in changes) else self

    def _prompt_raa(self, final_nb: Array) -> Array:
        """Take the states after the medium (node, STATES) to R_AA (UPSILONS, node)."""
        feed_down = self.bottomonium.feed_down
        into_upsilons = feed_down.matrix()[[STATES.index(state) for state in UPSILONS]]
        in_pp_nb = into_upsilons @ feed_down.direct()
        # Some weights are negative, and their error can outweigh a yield that is next to nothing.
        return into_upsilons / in_pp_nb[:, None] @ final_nb.clip(min=0).T


def of_variant(raa: ByNode, variant: Variant) -> ByNode:
    """Take R_AA from (..., PARTS, UPSILONS, node) to (..., UPSILONS, node)."""
    return raa.map(lambda part: part[..., VARIANTS.index(variant), :, :])
