"""The `[eos]` section of a recipe."""

import math
import re
from typing import Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.spec import Interval, Positive, Seed, Spec
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.matching.spec import Matching
from qgptables.eos.physics.regions import Ball, Band, Box, Region
from qgptables.eos.physics.spec import (
    MASS_NETWORKS,
    BlendedModel,
    Features,
    ModelSpec,
    PaperModel,
    Window,
)
from qgptables.eos.product.grid import Grid
from qgptables.eos.product.matching import Afterburner
from qgptables.eos.product.trust import StatusRules
from qgptables.eos.training.loss.spec import (
    KurtosisShape,
    Loss,
    LossOfMember,
    Mixing,
    Outskirts,
    Patches,
    Search,
    SoundShape,
)
from qgptables.eos.training.spec import Easing, MassConstraints, PaperTraining, Schedule, Shape
from qgptables.lattice.product.results import GAS_STAGE

_MOST_NODES = 50_000_000
_MOST_NEUTRAL_NODES = 5_000_000
_MOST_NODES_PER_SLAB = 1_000_000
_MOST_WEIGHTS_FOR_LEAST_SQUARES = 8000  # the normal equations grow as the square of this
_TAKEN_NAMES = (UNMATCHED, "other")
# The checks and the exports rely on these temperatures, and the lattice curves end at the last.
_NEEDED_T_GEV = (0.04, 0.6)
_WIDEST_T_GEV = (0.001, 2.0)


class Training(Spec):
    """The size of the networks, and how long the central model is trained."""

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
    """The seed of the starting weights and of the training points."""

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


class DomainKeys(Spec):
    """A range of temperatures, with the chemical potentials in any of four regions."""

    t_range_gev: Interval
    """The lowest and the highest temperature of the model."""
    box: Box
    ball: Ball
    """The region of hot matter, whose chemical potentials may grow with T."""
    small_ball: Ball
    """A smaller ball that starts at a lower temperature."""
    band: Band

    @model_validator(mode="after")
    def _has_usable_temperatures(self) -> Self:
        low, high = self.t_range_gev
        lows = (_WIDEST_T_GEV[0], _NEEDED_T_GEV[0])
        highs = (_NEEDED_T_GEV[1], _WIDEST_T_GEV[1])
        if not (lows[0] <= low <= lows[1] and highs[0] <= high <= highs[1]):
            raise ValueError(
                f"t_range_gev must start between {lows[0]:g} and {lows[1]:g} GeV, "
                f"and end between {highs[0]:g} and {highs[1]:g} GeV"
            )
        if not all(low <= ball.from_gev < high for ball in (self.ball, self.small_ball)):
            raise ValueError("a ball's from_gev must lie within t_range_gev")
        return self

    def as_domain(self) -> Domain:
        regions = {name: region for name, region in self if isinstance(region, Region)}
        return Domain(t_range_gev=self.t_range_gev, regions=regions)


class MemberLoss(Spec):
    """What a member's loss adds. Its shifted targets pull it towards the limits of soundness."""

    stability_tolerance: Positive
    """Replaces `eos.loss.stability.tolerance` for the members. A smaller one is stricter."""
    search: Search
    """The members' search for unstable points, in place of `eos.loss.stability.search`."""
    mixing: Mixing
    sound_shape: SoundShape
    kurtosis_shape: KurtosisShape
    outskirts: Outskirts
    t_prime_from_gev: float = Field(ge=0, le=0.15)
    """Colder points of the T' expansion are left out. At their large mu_B/T, a member's next
    order can put the target far under the gas that it must join."""
    other_gas_patches: Patches
    """More points for the match to the gas, in the members that must learn another one."""

    def added_to(self, loss: Loss, *, has_other_gas: bool) -> LossOfMember:
        stricter = {"search": self.search, "tolerance": self.stability_tolerance}
        terms: dict[str, Any] = dict(loss) | {
            "stability": loss.stability.model_copy(update=stricter)
        }
        if has_other_gas:
            patches = (*loss.gas.patches, *self.other_gas_patches)
            terms["gas"] = loss.gas.model_copy(update={"patches": patches})
        return LossOfMember(
            **terms,
            mixing=self.mixing,
            sound_shape=self.sound_shape,
            kurtosis_shape=self.kurtosis_shape,
            outskirts=self.outskirts,
            t_prime_from_gev=self.t_prime_from_gev,
        )


class Members(Spec):
    """The variants of the central model that span its uncertainty."""

    count: int = Field(ge=0, le=64)
    """Members beside the central model: 0, or 3 or more."""
    steps: int = Field(ge=1, le=10**6)
    """Optimiser steps from the central model to each member."""
    seed: Seed
    """The seed of the members' shifts of the lattice curves."""
    next_order: float = Field(ge=0, le=0.1)
    """The members' rms kappa_4/kappa_2 in the T' expansion, which spans its error in mu."""
    use_other_gas: bool
    """Whether every second member has the gas of lattice.other_hadron_list."""
    easing: Easing
    loss: MemberLoss

    @field_validator("count")
    @classmethod
    def _can_span_the_errors(cls, count: int) -> int:
        if count in (1, 2):
            raise ValueError("one or two members cannot span the errors; use 0, or 3 or more")
        return count


class EosSettings(Spec):
    """The equation of state: its domain, its training, its members and its tables' grid."""

    training: Training
    members: Members
    grid: Grid
    domain: DomainKeys
    status: StatusRules
    window: Window
    features: Features
    masses: MassConstraints
    schedule: Schedule
    loss: Loss
    paper: PaperTraining
    afterburners: dict[str, Afterburner] = Field(max_length=8)
    """The hadron lists that get a matched model, by name. `NAME = false` leaves one out. The method
    `paper` takes none."""
    matching: Matching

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
        return self

    @property
    def model(self) -> ModelSpec:
        """The spec that each trained model will carry."""
        if self.training.method == "paper":
            return PaperModel(method="paper", domain=self.domain.as_domain())
        return BlendedModel(
            method="default",
            domain=self.domain.as_domain(),
            features=self.features,
            window=self.window,
            gas_stage=GAS_STAGE,
        )

    @model_validator(mode="after")
    def _is_trained_and_tabulated_in_the_domain(self) -> Self:
        self.grid.require_inside(self.model.domain)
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

        per_member = grid.temperature.size * grid.neutral_mu_b.size
        _require_at_most("eos_neutral", (self.members.count + 1) * per_member, _MOST_NEUTRAL_NODES)
        _require_at_most("eos_neutral", per_member, _MOST_NODES_PER_SLAB, " per member")
        matched = len(self.afterburners) * (self.members.count + 1)
        _require_at_most("eos_matched", matched * per_member, _MOST_NEUTRAL_NODES)
        return self


def _require_at_most(table: str, nodes: int, limit: int, where: str = "") -> None:
    if nodes > limit:
        raise ValueError(
            f"{table} would have {nodes:,} nodes{where}, past the limit of {limit:,}; "
            "use larger grid steps"
        )
