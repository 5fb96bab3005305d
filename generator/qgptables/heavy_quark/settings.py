"""The `[heavy_quark]` section of a recipe."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import pooch
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.heavy_quark.collisions import IMPACT_FM, SYSTEMS
from qgptables.heavy_quark.hepdata import read_hepdata
from qgptables.heavy_quark.measurements import DataSet, SystemName
from qgptables.heavy_quark.music import read_music
from qgptables.heavy_quark.potential import PARAMETERS, VALID_RANGES
from qgptables.pipeline.settings import Axis, beside_recipe

_MAX_POTENTIAL_NODES = 40_000


def _rising(pair: list[float]) -> list[float]:
    if not pair[0] < pair[1]:
        raise ValueError("give [low, high], with low below high")
    return pair


Range = Annotated[list[float], Field(min_length=2, max_length=2), AfterValidator(_rising)]


class Ranges(Spec):
    a0: Range
    a1: Range
    a2: Range
    a3: Range
    a4: Range
    t_switch: Range

    def bounds(self) -> Array:
        """Return the lows and the highs, (2, 6)."""
        return np.array([getattr(self, name) for name in PARAMETERS]).T


class MusicFile(Spec):
    """A recipe gives just the path. The hash is filled in, so that a changed file makes its stages stale."""

    path: str
    sha256: str


def _with_hash(entry: Any, info: ValidationInfo) -> Any:
    if not isinstance(entry, str):
        return entry
    path = beside_recipe(entry, info)
    if not path.is_file():
        raise ValueError(f"there is no file {path}")
    read_music(path)
    return {"path": str(path), "sha256": pooch.file_hash(path)}


class Medium(Spec):
    dx_fm: float = Field(ge=0.05, le=1, description="The cell size of the built-in solver.")
    music: dict[
        SystemName,
        Annotated[
            list[Annotated[MusicFile, BeforeValidator(_with_hash)]],
            Field(min_length=len(IMPACT_FM), max_length=len(IMPACT_FM)),
        ],
    ] = Field(
        description="Per system, MUSIC's evolution files at b = 0, 1.2, ..., 14.4 fm, in place of the solver."
    )


class Dipoles(Spec):
    per_node: Literal[64, 128, 256, 512, 1024, 2048, 4096] = Field(
        description="At each impact parameter and pT."
    )
    histories: int = Field(ge=20, le=5000, description="How many stand for all of them.")
    seed: int = Field(ge=0, lt=2**32)


class Design(Spec):
    ranges: Ranges
    potentials: int = Field(ge=50, le=5000)
    held_out: int = Field(ge=5, description="How many of them no emulator sees.")
    seed: int = Field(ge=0, lt=2**32)

    @model_validator(mode="after")
    def _can_be_computed(self) -> Self:
        if self.held_out > self.potentials // 2:
            raise ValueError("at most half of the potentials can be held out")
        _require_within(self.ranges, np.array(VALID_RANGES).T, "what the solver is tested for")
        return self


class Emulator(Spec):
    samples: int = Field(
        ge=100, le=200_000, description="Drawn from the Gaussian process, to train the CNN on."
    )
    epochs: int = Field(ge=1, le=10_000)
    seed: int = Field(ge=0, lt=2**32)


class Sampling(Spec):
    method: Literal["metropolis", "sgld"] = Field(
        description="Langevin with a Metropolis step, or as in the paper."
    )
    chains: int = Field(ge=2, le=256)
    steps: int = Field(ge=100, le=10**8)
    draws: int = Field(ge=10, le=20_000, description="Kept from each chain.")
    seed: int = Field(ge=0, lt=2**32)

    @model_validator(mode="after")
    def _has_enough_steps(self) -> Self:
        if self.draws > self.steps // 2:
            raise ValueError("draws can be at most half of steps")
        return self


def _from_file(entry: Any, info: ValidationInfo) -> Any:
    """Replace a file's name by its numbers, so that a release's recipe holds all that it was fitted to."""
    if not isinstance(entry, dict) or "file" not in entry:
        return entry
    if not isinstance(entry["file"], str) or str(entry.get("system")) not in SYSTEMS:
        raise ValueError(f"give file as a path, and system as one of {', '.join(SYSTEMS)}")
    given = {key: value for key, value in entry.items() if key != "file"}
    return (
        {"name": Path(entry["file"]).name}
        | read_hepdata(beside_recipe(entry["file"], info), SYSTEMS[entry["system"]])
        | given
    )


class Data(Spec):
    published: bool = Field(description="Whether to fit the CMS and STAR points.")
    sets: list[Annotated[DataSet, BeforeValidator(_from_file)]] = Field(max_length=50)

    @model_validator(mode="after")
    def _is_not_empty(self) -> Self:
        if not self.published and not self.sets:
            raise ValueError(
                "there is nothing to fit; add [[heavy_quark.data.sets]], or set published = true"
            )
        return self


class Grid(Spec):
    temperature: Axis
    radius: Axis
    n_part: Axis
    pt: Axis

    @model_validator(mode="after")
    def _within_the_model(self) -> Self:
        for name, low, high, unit in [
            ("temperature", 0.1, 1, " GeV"),
            ("radius", 0.01, 6, " fm"),
            ("n_part", 2, 420, ""),
            ("pt", 0, 30, " GeV"),
        ]:
            if not low <= getattr(self, name).start <= getattr(self, name).stop <= high:
                raise ValueError(f"{name} must lie between {low} and {high}{unit}")
        if (
            max(self.temperature.size * self.radius.size, self.n_part.size, self.pt.size)
            > _MAX_POTENTIAL_NODES
        ):
            raise ValueError(
                f"the grid is past the limit of {_MAX_POTENTIAL_NODES} nodes; use larger steps"
            )
        return self


class HeavyQuarkSettings(Spec):
    medium: Medium
    dipoles: Dipoles
    design: Design
    emulator: Emulator
    prior: Ranges
    data: Data
    sampling: Sampling
    closure_steps: int = Field(ge=100, le=10**6, description="Of each chain in the closure test.")
    predictive_draws: int = Field(
        ge=5, le=5000, description="Posterior draws put back through the forward model."
    )
    grid: Grid

    @model_validator(mode="after")
    def _prior_is_emulated(self) -> Self:
        _require_within(
            self.prior,
            self.design.ranges.bounds(),
            "the emulator's design; narrow the prior, or widen design.ranges",
        )
        return self

    @property
    def fits(self) -> list[str]:
        measured = {data.system for data in self.data.sets}
        return [
            "joint",
            "paper",
            *(system for system in SYSTEMS if self.data.published or system in measured),
        ]


def _require_within(ranges: Ranges, bounds: Array, what: str) -> None:
    for name, (low, high), (least, most) in zip(
        PARAMETERS, ranges.bounds().T, bounds.T, strict=True
    ):
        if low < least or high > most:
            raise ValueError(
                f"{name} from {low:g} to {high:g} is outside {least:g} to {most:g}, which is {what}"
            )
