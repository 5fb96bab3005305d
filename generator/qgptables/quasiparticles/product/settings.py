"""The `[quasiparticles]` section of a recipe."""

import re
from pathlib import Path
from typing import Any, Self

from pydantic import Field, field_validator, model_validator

from qgptables.core.spec import Spec
from qgptables.pipeline.settings import Axis
from qgptables.quasiparticles.physics.spec import (
    Domain,
    Dqpm,
    PhysicalLimits,
    PlainSetup,
    SurrogateCentre,
)
from qgptables.quasiparticles.training.spec import (
    Architecture,
    DataSelection,
    Optimiser,
    Prior,
    Setup,
    SurrogateTraining,
    Training,
)
from qgptables.store.migrations import current_recipe
from qgptables.store.recipe_file import RECIPE, read_toml

SECTION = "quasiparticles"
PLAIN = "dqpm"  # the name of the setup that is not trained
# It gives the keys that a setup leaves out. Recommending another setup must not change them.
_TEMPLATE = "A"
_MAX_TEMPERATURES = 2000
_MAX_NAME_LENGTH = 32
_SURELY_MEV = 10  # a temperature above this was not meant in GeV


class QuasiparticleSettings(Spec):
    recommended: str
    """The setup that the tables recommend, and that `eval` and `export` take by default."""
    temperature: Axis
    """The tables' grid, in GeV."""
    training: Training
    surrogate: SurrogateTraining
    """It is used only if training.integrals is "surrogate"."""
    setups: dict[str, Setup] = Field(max_length=64)
    domain: Domain
    dqpm: Dqpm
    plain_setup: PlainSetup
    physical: PhysicalLimits
    data: DataSelection
    prior: Prior
    architecture: Architecture
    optimiser: Optimiser
    surrogate_centre: SurrogateCentre

    @property
    def names(self) -> list[str]:
        """The names of all setups, in the tables' order."""
        return [PLAIN, *self.setups]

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
        taken = {PLAIN}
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
            hint = "; give GeV, not MeV" if grid.stop > _SURELY_MEV else ""
            raise ValueError(
                f"temperature runs from {grid.start:g} to {grid.stop:g}, but the quasi-particle "
                f"model holds from Tc = {self.domain} only{hint}"
            )
        return self

    @model_validator(mode="after")
    def _recommends_a_setup(self) -> Self:
        if self.recommended not in self.names:
            raise ValueError(
                f"recommended is {self.recommended!r}, which is no setup; "
                f"choose from {', '.join(self.names)}"
            )
        return self


def settings_of(release: Path) -> QuasiparticleSettings:
    """Return this section of the recipe that a release of any format stores."""
    recipe = current_recipe(read_toml(release / RECIPE), release)
    return QuasiparticleSettings.model_validate(recipe[SECTION])
