"""The `[eos]` section of a recipe."""

import math
import re
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Seed, Spec
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.eos.physics.spec import (
    MASS_NETWORKS,
    BlendedModel,
    Features,
    ModelSpec,
    PaperModel,
    Window,
)
from qgptables.eos.product.matching import Afterburner, Matching, require_enough_members
from qgptables.eos.training.loss.spec import Loss, Mixing, Patches, Search
from qgptables.eos.training.spec import MassConstraints, PaperTraining, Schedule, Shape
from qgptables.lattice.product.results import GAS_STAGE
from qgptables.pipeline.settings import Axis

_MOST_NODES = 50_000_000
_MOST_NEUTRAL_NODES = 5_000_000
_MOST_NODES_PER_SLAB = 1_000_000
_MOST_WEIGHTS_FOR_LEAST_SQUARES = 8000  # the normal equations grow as the square of this
_PION_MASS_GEV = 0.1396
_SURELY_MEV = 10  # a larger T or mu was not meant in GeV
_TAKEN_NAMES = ("none", "other")
_STRETCH_POWER = 4
_MU_TILDE_DECIMALS = 4
_T_TILDE_DECIMALS = 6


class Training(Spec):
    method: Literal["default", "paper"]
    """The model, loss and optimiser: ours or the paper's."""
    layers: int = Field(ge=1, le=16)
    """Hidden layers in each of the three networks."""
    width: int = Field(ge=2, le=128)
    """Units in each hidden layer."""
    steps: int = Field(ge=1, le=10**6)
    """Optimiser steps for the central model."""
    density: float = Field(gt=0, le=10)
    """Scales the number of training points."""
    seed: Seed

    @model_validator(mode="after")
    def _fits_in_memory(self) -> Self:
        if self.method == "default" and self.weight_count > _MOST_WEIGHTS_FOR_LEAST_SQUARES:
            raise ValueError(
                f"{self.weight_count} weights are more than the {_MOST_WEIGHTS_FOR_LEAST_SQUARES} "
                "that the default method can train; use fewer layers or a smaller width"
            )
        return self

    @property
    def shape(self) -> Shape:
        return Shape(layers=self.layers, width=self.width)

    @property
    def weight_count(self) -> int:
        """Of all three networks of the default method, but for the outputs' biases."""
        first = len(BlendedModel.inputs) + 1
        residual = (self.layers - 1) * (self.width + 1)
        return len(MASS_NETWORKS) * (first + residual + 1) * self.width


class MemberLoss(Spec):
    """What a member's loss adds. Its shifted targets pull it towards the limits of soundness."""

    stability_tolerance: Positive
    search: Search
    mixing: Mixing
    other_gas_patches: Patches
    """More points for the match to the gas, in the members that must learn another one."""

    def added_to(self, loss: Loss, *, has_other_gas: bool) -> Loss:
        search = self.search
        gas = loss.gas
        if has_other_gas:  # relearning the cold gas unsettles them most
            search = search.model_copy(update={"by_sound": True})
            gas = gas.model_copy(update={"patches": (*gas.patches, *self.other_gas_patches)})
        stricter = {"search": search, "tolerance": self.stability_tolerance}
        stability = loss.stability.model_copy(update=stricter)
        mixing = loss.mixing or self.mixing  # a matched model has its own
        return loss.model_copy(update={"stability": stability, "mixing": mixing, "gas": gas})


class Members(Spec):
    count: int = Field(ge=0, le=64)
    """Members beside the central model: 0, or 3 or more."""
    steps: int = Field(ge=1, le=10**6)
    """Optimiser steps from the central model to each member."""
    seed: Seed
    next_order: float | None = Field(None, ge=0, le=0.1)
    """The members' rms kappa_4/kappa_2 in the T' expansion, which spans its error in mu."""
    use_other_gas: bool | None = None
    """Whether every second member has the gas of lattice.other_hadron_list."""
    loss: MemberLoss | None = None

    @field_validator("count")
    @classmethod
    def _can_span_the_errors(cls, count: int) -> int:
        return require_enough_members(count)


class Grid(Spec):
    """Axes in GeV. `neutral_mu_b` is that of `eos_neutral`. Three tables share `temperature`."""

    temperature: Axis
    mu_b: Axis
    mu_q: Axis
    mu_s: Axis
    neutral_mu_b: Axis

    def require_inside(self, domain: Domain) -> None:
        low, high = domain.t_range_gev
        if not in_range(self.temperature.nodes(), domain.t_range_gev).all():
            hint = "; give GeV, not MeV" if self.temperature.stop > _SURELY_MEV else ""
            raise ValueError(f"grid.temperature must lie between {low} and {high} GeV{hint}")

        reach = {name: max(abs(axis.start), abs(axis.stop)) for name, axis in self}
        corner = np.array([self.temperature.start, reach["mu_b"], reach["mu_q"], reach["mu_s"]])
        if not domain.contains(corner):
            hint = ""
            if corner.max() > _SURELY_MEV:
                hint = "; give GeV, not MeV"
            elif reach["mu_q"] > _PION_MASS_GEV:
                hint = (
                    f"; at low T pions condense once mu_q passes their mass, {_PION_MASS_GEV} GeV"
                )
            raise ValueError(
                f"the grid's node (T, mu_b, mu_q, mu_s) = {corner.tolist()} GeV is outside the "
                f"model's domain{hint}. The domain is {domain.description}"
            )
        most_gev = max(region.mu_b_gev for region in (domain.box, domain.band) if region)
        if reach["neutral_mu_b"] > most_gev:
            raise ValueError(f"grid.neutral_mu_b must lie within +-{most_gev} GeV")


class StretchedAxis(Spec):
    """Nodes on both sides of zero: evenly spaced near it, then ever wider."""

    step: float = Field(ge=0.001, le=1)
    """The spacing near zero, in GeV."""
    nodes: int = Field(ge=1, le=200)
    """How many on each side of zero."""
    reach_gev: Positive
    """The last node, unless even steps reach further."""

    def values(self) -> Array:
        k = np.arange(-self.nodes, self.nodes + 1)
        last_stretch = max(self.reach_gev / (self.step * self.nodes), 1)
        stretch = last_stretch ** ((k / self.nodes) ** _STRETCH_POWER)
        return (self.step * k * stretch).round(_MU_TILDE_DECIMALS) + 0.0  # turns -0.0 into 0.0


class InterpolationLimits(Spec):
    """The largest errors of multilinear interpolation, in a cell with only status 0."""

    relative: float = Field(gt=0, le=1)
    """Of the temperature and of the pressure."""
    mu_gev: Positive


class InverseGrid(Spec):
    """The axes of `eos_inverse`. A check confirms that they enclose the domain from T = 0.1 GeV."""

    t_tilde_nodes: int = Field(ge=2, le=1000)
    """Evenly spaced in the logarithm."""
    t_tilde_range_gev: Interval
    mu_b_tilde: StretchedAxis
    mu_q_tilde: StretchedAxis
    mu_s_tilde: StretchedAxis
    interpolation: InterpolationLimits | None = None
    """Without it, a node's status says nothing of the cells around it."""
    edge_search_quarks: Positive | None = None
    """A t_tilde with no solved node gets the stand-ins of zero density. With this key it gets the
    ends of searches, from the nodes whose |n_quark| / e^(3/4) is smaller."""

    @field_validator("t_tilde_range_gev")
    @classmethod
    def _is_positive(cls, ends: tuple[float, float]) -> tuple[float, float]:
        if ends[0] <= 0:
            raise ValueError("it must start above 0")
        return ends

    def axes(self) -> dict[str, Array]:
        t_tilde = np.geomspace(*self.t_tilde_range_gev, self.t_tilde_nodes)
        return {
            "t_tilde": t_tilde.round(_T_TILDE_DECIMALS),
            "mu_b_tilde": self.mu_b_tilde.values(),
            "mu_q_tilde": self.mu_q_tilde.values(),
            "mu_s_tilde": self.mu_s_tilde.values(),
        }


class EosSettings(Spec):
    training: Training
    members: Members
    grid: Grid
    inverse: InverseGrid
    domain: Domain
    window: Window
    features: Features
    masses: MassConstraints
    schedule: Schedule
    loss: Loss
    paper: PaperTraining
    afterburners: dict[str, Afterburner] = Field({}, max_length=8)
    """The models to match, by name; NAME = false leaves one out. The method `paper` makes none."""
    matching: Matching | None = None

    @model_validator(mode="before")
    @classmethod
    def _paper_matches_nothing(cls, keys: Any) -> Any:
        training = keys.get("training") if isinstance(keys, dict) else None
        is_paper = isinstance(training, dict) and training.get("method") == "paper"
        return keys | {"afterburners": {}} if is_paper else keys

    @field_validator("afterburners", mode="before")
    @classmethod
    def _without_the_unwanted(cls, afterburners: Any) -> Any:
        if not isinstance(afterburners, dict):
            return afterburners
        return {name: keys for name, keys in afterburners.items() if keys is not False}

    @model_validator(mode="after")
    def _can_match(self) -> Self:
        for name in self.afterburners:
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", name) or name in _TAKEN_NAMES:
                raise ValueError(
                    f"{name!r} cannot name an afterburner; use small letters, digits and '_', "
                    f"and not {' or '.join(_TAKEN_NAMES)}"
                )
        if self.afterburners and self.matching is None:
            raise ValueError("afterburners need [eos.matching]; remove format_version = 1")
        return self

    def members_of(self, afterburner: str) -> Members:
        """A matched model's members all have its gas, and are no more than the default model's."""
        count = min(self.afterburners[afterburner].members, self.members.count)
        return self.members.model_copy(update={"count": count, "use_other_gas": None})

    @property
    def model(self) -> ModelSpec:
        """The spec that each trained model will carry."""
        if self.training.method == "paper":
            tested = self.domain.tested.model_copy(update={"t_range_gev": self.paper.t_range_gev})
            return PaperModel(
                method="paper", domain=self.domain.model_copy(update={"tested": tested})
            )
        return BlendedModel(
            method="default",
            domain=self.domain,
            features=self.features,
            window=self.window,
            gas_stage=GAS_STAGE,
        )

    @model_validator(mode="after")
    def _is_trained_and_tabulated_in_the_domain(self) -> Self:
        self.grid.require_inside(self.domain)
        hottest_gev = self.domain.t_range_gev[1]
        if self.training.method == "default" and self.loss.hottest_gev < hottest_gev:
            raise ValueError(
                f"the domain reaches T = {hottest_gev:g} GeV, but training ends at "
                f"{self.loss.hottest_gev:g}; raise loss.hottest_gev, and the loss's patches with it"
            )
        return self

    @model_validator(mode="after")
    def _is_within_the_size_limits(self) -> Self:
        grid = self.grid
        per_temperature = math.prod(axis.size for axis in (grid.mu_b, grid.mu_q, grid.mu_s))
        _require_at_most("eos", grid.temperature.size * per_temperature, _MOST_NODES)
        _require_at_most("eos", per_temperature, _MOST_NODES_PER_SLAB, " per temperature")

        t_tildes, *mu_tildes = map(len, self.inverse.axes().values())
        per_t_tilde = math.prod(mu_tildes)
        _require_at_most("eos_inverse", t_tildes * per_t_tilde, _MOST_NODES)
        _require_at_most("eos_inverse", per_t_tilde, _MOST_NODES_PER_SLAB, " per t_tilde")

        per_member = grid.temperature.size * grid.neutral_mu_b.size
        _require_at_most("eos_neutral", (self.members.count + 1) * per_member, _MOST_NEUTRAL_NODES)
        _require_at_most("eos_neutral", per_member, _MOST_NODES_PER_SLAB, " per member")
        matched = sum(self.members_of(name).count + 1 for name in self.afterburners)
        _require_at_most("eos_matched", matched * per_member, _MOST_NEUTRAL_NODES)
        return self


def _require_at_most(table: str, nodes: int, limit: int, where: str = "") -> None:
    if nodes > limit:
        raise ValueError(
            f"{table} would have {nodes:,} nodes{where}, past the limit of {limit:,}; "
            "use larger grid steps"
        )
