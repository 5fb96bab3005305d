"""The `[quasiparticles]` section of a recipe."""

import re
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from qgptables.core.spec import Spec
from qgptables.core.units import SURELY_MEV
from qgptables.pipeline.settings import Axis
from qgptables.quasiparticles.physics.spec import (
    HadronicPhase,
    ModelKeys,
    SurrogateCentre,
)
from qgptables.quasiparticles.training.spec import (
    Architecture,
    Calibration,
    DataSelection,
    Optimiser,
    Prior,
    Setup,
    SurrogateTraining,
    Training,
)

SECTION = "quasiparticles"
PLAIN = "dqpm"  # the name of the setup that is not trained
CALIBRATED = "calibrated"
# It gives the keys that a setup leaves out. Recommending another setup must not change them.
_TEMPLATE = "A"
_MAX_TEMPERATURES = 2000
_MAX_DENSE_NODES = 100_000
_MAX_MU_B_GEV = 0.6  # past it, a parabola is no guide to Tc(mu_B)
_MAX_NAME_LENGTH = 32
_BULK_WIDTHS_GEV = (0.001, 0.05)


class DenseGrid(Spec):
    """The grid of `transport_dense`, in GeV. Nodes below Tc(mu_B) get the status 2."""

    temperature: Axis
    mu_b: Axis

    @model_validator(mode="after")
    def _within_reach(self) -> Self:
        if self.mu_b.start < 0 or self.mu_b.stop > _MAX_MU_B_GEV:
            raise ValueError(f"mu_b must lie between 0 and {_MAX_MU_B_GEV}; give GeV, not MeV")
        if self.temperature.start <= 0:
            raise ValueError("temperature must start above 0")
        nodes = self.temperature.size * self.mu_b.size
        if nodes > _MAX_DENSE_NODES:
            raise ValueError(
                f"{nodes} nodes is past the limit of {_MAX_DENSE_NODES}; use larger steps"
            )
        return self


class QuasiparticleSettings(ModelKeys):
    temperature: Axis
    """The tables' grid, in GeV."""
    calibrated: Calibration
    dense: DenseGrid
    training: Training
    surrogate: SurrogateTraining
    """It is used only if training.integrals is "surrogate"."""
    setups: dict[str, Setup] = Field(max_length=64)
    data: DataSelection
    prior: Prior
    architecture: Architecture
    optimiser: Optimiser
    surrogate_centre: SurrogateCentre

    @property
    def names(self) -> list[str]:
        """The names of all setups, in the tables' order."""
        return [PLAIN, *self.setups, CALIBRATED]

    @field_validator("hadronic")
    @classmethod
    def _plausible(cls, hadronic: HadronicPhase) -> HadronicPhase:
        low, high = _BULK_WIDTHS_GEV
        if not low <= hadronic.bulk_width_gev <= high:
            raise ValueError(
                f"the width must be positive, from {low:g} to {high:g} GeV; give GeV, not MeV"
            )
        return hadronic

    @field_validator("temperature")
    @classmethod
    def _not_too_fine(cls, axis: Axis) -> Axis:
        if axis.size > _MAX_TEMPERATURES:
            raise ValueError(
                f"{axis.size} nodes is past the limit of {_MAX_TEMPERATURES}; use a larger step"
            )
        return axis

    @field_validator("setups", mode="before")
    @classmethod
    def _completed_from_the_template(cls, setups: Any) -> Any:
        has_template = isinstance(setups, dict) and isinstance(setups.get(_TEMPLATE), dict)
        if not has_template:
            return setups
        return {
            name: setups[_TEMPLATE] | setup if isinstance(setup, dict) else setup
            for name, setup in setups.items()
        }

    @field_validator("setups")
    @classmethod
    def _plainly_named(cls, setups: dict[str, Setup]) -> dict[str, Setup]:
        """A name becomes part of a file's name, and some file systems ignore the letter case."""
        taken = {PLAIN, CALIBRATED}
        for name in setups:
            if len(name) > _MAX_NAME_LENGTH or not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", name):
                raise ValueError(
                    f"{name!r} is not a name; use up to {_MAX_NAME_LENGTH} letters, digits and "
                    "'_', starting with a letter"
                )
            if name.lower() in taken:
                raise ValueError(f"the name {name} is taken, in this or another letter case")
            taken.add(name.lower())
        return setups

    @model_validator(mode="after")
    def _grid_within_the_domain(self) -> Self:
        grid = self.temperature
        if not self.domain.holds(grid.start, grid.stop):
            raise self._off_the_domain("temperature", grid)
        # The dense grid may start below Tc, since the crossover falls with mu_B.
        dense = self.dense.temperature
        if not self.domain.holds(dense.stop, dense.stop):
            raise self._off_the_domain("dense.temperature", dense)
        return self

    def _off_the_domain(self, key: str, grid: Axis) -> ValueError:
        hint = "; give GeV, not MeV" if grid.stop > SURELY_MEV else ""
        return ValueError(
            f"{key} runs from {grid.start:g} to {grid.stop:g}, but the quasi-particle "
            f"model holds from Tc = {self.domain} only{hint}"
        )

    @model_validator(mode="after")
    def _calibrated_has_room(self) -> Self:
        series = self.calibrated.series
        if series.lowest_gev > self.domain.t_c_gev or series.highest_gev < self.domain.highest_gev:
            raise ValueError(f"calibrated.series must cover the domain, {self.domain}")
        return self

    @model_validator(mode="after")
    def _recommends_a_setup(self) -> Self:
        if self.recommended not in self.names:
            raise ValueError(
                f"recommended is {self.recommended!r}, which is no setup; "
                f"choose from {', '.join(self.names)}"
            )
        return self
