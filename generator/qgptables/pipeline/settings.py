"""Building blocks of a recipe's sections."""

from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, model_validator

from qgptables.core.constants import Array

_MAX_AXIS_NODES = 100_000


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


def beside_recipe(path: str, info: ValidationInfo) -> Path:
    """Return a path that a recipe names. A relative one starts from the recipe's own folder."""
    return (Path(info.context or "") / Path(path).expanduser()).absolute()


class Axis(Settings):
    """Evenly spaced nodes, both ends included."""

    start: float
    stop: float
    step: float = Field(gt=0)

    @model_validator(mode="after")
    def _spans_whole_steps(self) -> Self:
        steps = (self.stop - self.start) / self.step
        if steps < 0:
            raise ValueError(f"stop ({self.stop}) is below start ({self.start})")
        if steps >= _MAX_AXIS_NODES:
            raise ValueError(
                f"{steps + 1:.3g} nodes is past the limit of {_MAX_AXIS_NODES}; use a larger step"
            )
        if abs(steps - round(steps)) > 1e-6 or 0 < steps < 0.5:
            raise ValueError(
                f"{self.start} to {self.stop} is not a whole number of steps of {self.step}"
            )
        return self

    @property
    def size(self) -> int:
        return round((self.stop - self.start) / self.step) + 1

    def nodes(self) -> Array:
        """Rounded, so that `table.sel(temperature=0.155)` finds its node."""
        return np.linspace(self.start, self.stop, self.size).round(12) + 0.0
