"""Building blocks of a recipe's sections."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import ValidationInfo, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Positive, Spec

_MAX_AXIS_NODES = 100_000
_STEP_TOLERANCE = 1e-6
_DECIMALS = 12


@dataclass(frozen=True)
class Loading:
    """The context in which a recipe is validated."""

    folder: Path
    readings: list[str] = field(default_factory=list)


def note_reading(info: ValidationInfo, lines: Iterable[str]) -> None:
    """Record what was read from a file that the recipe names, for the user to check."""
    if info.context:
        info.context.readings.extend(lines)


def beside_recipe(path: str, info: ValidationInfo) -> Path:
    """Return a path that a recipe names. A relative one starts from the recipe's own folder."""
    folder = info.context.folder if info.context else Path()
    return (folder / Path(path).expanduser()).absolute()


class Axis(Spec):
    """Evenly spaced nodes, both ends included."""

    start: float
    """The first node."""
    stop: float
    """The last node. It must lie a whole number of steps from the first."""
    step: Positive
    """The distance between nodes."""

    @model_validator(mode="after")
    def _spans_whole_steps(self) -> Self:
        steps = (self.stop - self.start) / self.step
        if steps < 0:
            raise ValueError(f"stop ({self.stop}) is below start ({self.start})")
        if steps >= _MAX_AXIS_NODES:
            raise ValueError(
                f"{steps + 1:.3g} nodes is past the limit of {_MAX_AXIS_NODES}; use a larger step"
            )
        is_fractional = abs(steps - round(steps)) > _STEP_TOLERANCE
        would_lose_its_end = steps > 0 and round(steps) == 0
        if is_fractional or would_lose_its_end:
            raise ValueError(
                f"{self.start} to {self.stop} is not a whole number of steps of {self.step}"
            )
        return self

    @property
    def size(self) -> int:
        return round((self.stop - self.start) / self.step) + 1

    def nodes(self) -> Array:
        """Return the nodes, rounded so that `table.sel(temperature=0.155)` finds its own."""
        rounded = np.linspace(self.start, self.stop, self.size).round(_DECIMALS)
        return rounded + 0.0  # turns -0.0 into 0.0
