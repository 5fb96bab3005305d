"""The `[quasiparticles]` section of a recipe."""

import math
import re
from typing import Any, Self

import numpy as np
from pydantic import Field, field_validator, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.core.units import SURELY_MEV
from qgptables.pipeline.settings import Axis
from qgptables.quasiparticles.physics.spec import (
    CALIBRATED,
    COLLISIONS,
    HadronicPhase,
    ModelKeys,
    SurrogateCentre,
)
from qgptables.quasiparticles.training.series_spec import Calibration, Collisions
from qgptables.quasiparticles.training.spec import (
    Architecture,
    DataSelection,
    Optimiser,
    Prior,
    Setup,
    SurrogateTraining,
    Training,
)

SECTION = "quasiparticles"
PLAIN = "dqpm"  # the name of the setup that is not trained
# It gives the keys that a setup leaves out. Recommending another setup must not change them.
_TEMPLATE = "A"
_MAX_TEMPERATURES = 2000
_MAX_DENSE_NODES = 400_000
_DECIMALS = 9
_MAX_NAME_LENGTH = 32
_BULK_WIDTHS_GEV = (0.001, 0.05)


class DenseGrid(Spec):
    """The grid of `transport_dense`, in GeV. Nodes outside the model's reach get the status 2."""

    temperature: Axis
    """The temperatures around the crossover, where the coefficients change fastest, in GeV."""
    hot_step_gev: float = Field(ge=0.001)
    """From there, the temperatures go on in these steps to the end of the reach."""
    mu_b: Axis
    """The baryon chemical potentials, in GeV."""
    mu_q: Axis
    """The charge chemical potentials, in GeV."""
    mu_s: Axis
    """The strangeness chemical potentials, in GeV."""

    def temperatures_gev(self, highest_gev: float) -> Array:
        stop_gev = self.temperature.stop
        steps = math.floor(round((highest_gev - stop_gev) / self.hot_step_gev, _DECIMALS))
        hot_gev = stop_gev + self.hot_step_gev * np.arange(1, 1 + steps)
        return np.r_[self.temperature.nodes(), hot_gev.round(_DECIMALS)]

    @field_validator("mu_b", "mu_q", "mu_s")
    @classmethod
    def _in_gev(cls, axis: Axis) -> Axis:
        if max(-axis.start, axis.stop) > SURELY_MEV:
            raise ValueError("give GeV, not MeV")
        return axis


class QuasiparticleSettings(ModelKeys):
    """The quasi-particles and their transport. Equations are those of arXiv:2311.15984."""

    temperature: Axis
    """The temperatures of the tables `quasiparticles` and `transport`, in GeV."""
    collisions: Collisions
    calibrated: Calibration
    dense: DenseGrid
    training: Training
    surrogate: SurrogateTraining
    """It is used only if training.integrals is "surrogate"."""
    setups: dict[str, Setup] = Field(max_length=64)
    """The paper's setups, by name. A new name adds one."""
    data: DataSelection
    prior: Prior
    architecture: Architecture
    optimiser: Optimiser
    surrogate_centre: SurrogateCentre

    @property
    def names(self) -> list[str]:
        """The names of all setups, in the tables' order."""
        return [PLAIN, *self.setups, CALIBRATED, COLLISIONS]

    @property
    def dense_temperatures_gev(self) -> Array:
        return self.dense.temperatures_gev(self.reach_of(self.dense_setup).t_range_gev[1])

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
        taken = {PLAIN, CALIBRATED, COLLISIONS}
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
            raise _off_the_domain("temperature", grid, f"Tc = {self.domain}")
        return self

    @model_validator(mode="after")
    def _dense_grid_within_reach(self) -> Self:
        grid = self.dense
        low_gev, high_gev = self.reach_of(self.dense_setup).t_range_gev
        if grid.temperature.start < low_gev or grid.temperature.stop > high_gev:
            span = f"{low_gev:g} to {high_gev:g} GeV"
            raise _off_the_domain("dense.temperature", grid.temperature, span)
        nodes = len(self.dense_temperatures_gev) * grid.mu_b.size * grid.mu_q.size * grid.mu_s.size
        if nodes > _MAX_DENSE_NODES:
            raise ValueError(
                f"dense has {nodes} nodes, past the limit of {_MAX_DENSE_NODES}; use larger steps"
            )
        return self

    @model_validator(mode="after")
    def _series_have_room(self) -> Self:
        lowest_gev = round(self.domain.t_c_gev - self.hadronic.easing_gev, _DECIMALS)
        for setup in (CALIBRATED, COLLISIONS):
            series = getattr(self, setup).series
            highest_gev = max(self.domain.highest_gev, self.reach_of(setup).t_range_gev[1])
            if series.lowest_gev > lowest_gev or series.highest_gev < highest_gev:
                raise ValueError(f"{setup}.series must cover {lowest_gev:g} to {highest_gev:g} GeV")
        return self

    @model_validator(mode="after")
    def _data_within_the_domain(self) -> Self:
        data = self.collisions.data
        for evidence in (data.eta_over_s, data.zeta_over_s, data.conductivity):
            t_gev = [each.t_gev for each in evidence.intervals]
            if min(t_gev) < self.collisions.series.lowest_gev:
                raise ValueError("collisions.data has an interval below collisions.series")
        return self

    @model_validator(mode="after")
    def _recommends_a_setup(self) -> Self:
        if self.recommended not in self.names:
            raise ValueError(
                f"recommended is {self.recommended!r}, which is no setup; "
                f"choose from {', '.join(self.names)}"
            )
        return self


def _off_the_domain(key: str, grid: Axis, span: str) -> ValueError:
    hint = "; give GeV, not MeV" if grid.stop > SURELY_MEV else ""
    return ValueError(
        f"{key} runs from {grid.start:g} to {grid.stop:g}, but the quasi-particle "
        f"model holds from {span} only{hint}"
    )
