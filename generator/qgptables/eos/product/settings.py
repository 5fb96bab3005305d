"""The `[eos]` section of a recipe. Its defaults are in data/recipes/default.toml."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.eos.physics import domain
from qgptables.pipeline.settings import Axis

MAX_NODES = 50_000_000
MAX_NODES_PER_TEMPERATURE = 1_000_000
_MAX_WEIGHTS_FOR_LEAST_SQUARES = 8000  # the normal equations grow as the square of this
_PION_MASS_GEV = 0.1396


class Training(Spec):
    method: Literal["default", "paper"] = Field(
        description="The model, loss and optimiser: ours or the paper's."
    )
    layers: int = Field(ge=1, le=16, description="Hidden layers in each of the three networks.")
    width: int = Field(ge=2, le=128, description="Units in each hidden layer.")
    steps: int = Field(ge=1, le=10**6, description="Optimiser steps for the central model.")
    density: float = Field(gt=0, le=10, description="Scales the number of training points.")
    seed: int = Field(ge=0, lt=2**32)

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        count = 3 * ((self.layers - 1) * (self.width + 1) + 7) * self.width
        if self.method == "default" and count > _MAX_WEIGHTS_FOR_LEAST_SQUARES:
            raise ValueError(
                f"{count} weights are more than the {_MAX_WEIGHTS_FOR_LEAST_SQUARES} that the default method "
                "can train; use fewer layers or a smaller width"
            )
        return self


class Members(Spec):
    count: int = Field(
        ge=0, le=64, description="Members beside the central model: 0, or 3 or more."
    )
    steps: int = Field(
        ge=1, le=10**6, description="Optimiser steps from the central model to each member."
    )
    seed: int = Field(ge=0, lt=2**32)

    @field_validator("count")
    @classmethod
    def _can_span_the_errors(cls, count: int) -> int:
        if count in (1, 2):
            raise ValueError("one or two members cannot span the errors; use 0, or 3 or more")
        return count


class Grid(Spec):
    """Axes in GeV. `neutral_mu_b` is that of `eos_neutral`; all three tables share `temperature`."""

    temperature: Axis
    mu_b: Axis
    mu_q: Axis
    mu_s: Axis
    neutral_mu_b: Axis

    @model_validator(mode="after")
    def _inside_the_domain(self) -> Self:
        low, high = domain.T_RANGE_GEV
        if not domain.in_range(self.temperature.nodes(), (low, high)).all():
            hint = "; give GeV, not MeV" if self.temperature.stop > 10 else ""
            raise ValueError(f"temperature must lie between {low} and {high} GeV{hint}")
        reach = {name: max(abs(axis.start), abs(axis.stop)) for name, axis in self}
        corner = np.array([self.temperature.start, reach["mu_b"], reach["mu_q"], reach["mu_s"]])
        if not domain.contains(corner):
            hint = ""
            if corner.max() > 10:
                hint = "; give GeV, not MeV"
            elif reach["mu_q"] > _PION_MASS_GEV:
                hint = (
                    f"; at low T pions condense once mu_q passes their mass, {_PION_MASS_GEV} GeV"
                )
            raise ValueError(
                f"the node (T, mu_b, mu_q, mu_s) = {corner.tolist()} GeV is outside the model's domain{hint}. "
                f"The domain is {domain.DESCRIPTION}"
            )
        if reach["neutral_mu_b"] > domain.BOX_GEV[0]:
            raise ValueError(f"neutral_mu_b must lie within +-{domain.BOX_GEV[0]} GeV")
        return self


class StretchedAxis(Spec):
    """Nodes on both sides of zero: evenly spaced near it, then ever wider, out to the edge of the domain."""

    step: float = Field(ge=0.001, le=1, description="The spacing near zero, in GeV.")
    nodes: int = Field(ge=1, le=200, description="How many on each side of zero.")

    def out_to(self, reach: float) -> Array:
        k = np.arange(-self.nodes, self.nodes + 1)
        stretch = max(reach / (self.step * self.nodes), 1) ** (k / self.nodes) ** 4
        return (self.step * k * stretch).round(4) + 0.0


class InverseGrid(Spec):
    t_tilde_nodes: int = Field(ge=2, le=1000, description="Evenly spaced in the logarithm.")
    mu_b_tilde: StretchedAxis
    mu_q_tilde: StretchedAxis
    mu_s_tilde: StretchedAxis

    def axes(self) -> list[Array]:
        """Their ends enclose the model's domain from T = 0.1 GeV up, which a check confirms."""
        mu_tildes = [
            self.mu_b_tilde.out_to(5.0),
            self.mu_q_tilde.out_to(4.0),
            self.mu_s_tilde.out_to(5.0),
        ]
        return [np.geomspace(0.048, 1.15, self.t_tilde_nodes).round(6), *mu_tildes]


class EosSettings(Spec):
    training: Training
    members: Members
    grid: Grid
    inverse: InverseGrid

    @model_validator(mode="after")
    def _within_the_size_limit(self) -> Self:
        grid, models = self.grid, self.members.count + 1
        per_temperature = math.prod(axis.size for axis in (grid.mu_b, grid.mu_q, grid.mu_s))
        per_member = grid.temperature.size * grid.neutral_mu_b.size
        t_tildes, *mu_tildes = map(len, self.inverse.axes())
        for what, nodes, limit in [
            ("eos would have {} nodes", per_temperature * grid.temperature.size, MAX_NODES),
            ("eos would have {} nodes per temperature", per_temperature, MAX_NODES_PER_TEMPERATURE),
            ("eos_inverse would have {} nodes", t_tildes * math.prod(mu_tildes), MAX_NODES),
            (
                "eos_inverse would have {} nodes per t_tilde",
                math.prod(mu_tildes),
                MAX_NODES_PER_TEMPERATURE,
            ),
            ("eos_neutral would have {} nodes", per_member * models, MAX_NODES // 10),
            ("eos_neutral would have {} nodes per member", per_member, MAX_NODES_PER_TEMPERATURE),
        ]:
            if nodes > limit:
                raise ValueError(
                    f"{what.format(f'{nodes:,}')}, past the limit of {limit:,}; use larger grid steps"
                )
        return self
