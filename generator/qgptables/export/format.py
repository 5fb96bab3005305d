"""What every export format is given, and what it must provide."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.physics.model import Model
from qgptables.eos.product.results import model_count, model_from
from qgptables.export.matter import Matter
from qgptables.store.models import open_models
from qgptables.store.reading import open_in

# The largest relative errors that reading an export back may show.
LIMIT = 0.003
LIMIT_IN_FOUR_DIMENSIONS = 0.01
_SAMPLES = 3000
_T_RANGE_GEV = (0.03, 0.8)


@dataclass(frozen=True)
class Source:
    release: Path
    member: int = 0
    setup: str | None = None
    tables: tuple[str, ...] = ()
    track: Callable[[Array], Iterable[Any]] = iter  # wraps a long loop in a progress bar

    @cached_property
    def model(self) -> Model:
        """The default model, on the part of its domain that the formats' grids resolve."""
        results = open_models(self.release)
        count = model_count(results)
        if not count:
            raise QgpTablesError(
                f"{self.release} holds no equation of state. Build it without --only."
            )
        if self.member >= count:
            raise QgpTablesError(
                f"{self.release} has no member {self.member}: its members are 0 to {count - 1}."
            )
        whole = model_from(results, self.member)
        low, high = whole.domain.t_range_gev
        t_range_gev = (max(low, _T_RANGE_GEV[0]), min(high, _T_RANGE_GEV[1]))
        exported = {"t_range_gev": t_range_gev, "band": None, "small_ball": None}
        return replace(whole, domain=whole.domain.model_copy(update=exported))

    def table(self, name: str) -> xr.Dataset:
        return open_in(self.release, name)

    def sample(self) -> Matter:
        """Return states across the range of collisions, to test an export on."""
        return Matter.of(self.model, self._sample_points)

    def sample_at_zero_density(self) -> Matter:
        return Matter.of(self.model, at_zero_density(self._sample_points[:, 0]))

    def neutral_sample(self, charge_per_baryon: float | None) -> Matter:
        t_gev, mu_b_gev, *_ = self._sample_points.T
        return Matter.neutral(self.model, t_gev, np.abs(mu_b_gev), charge_per_baryon)

    @property
    def _sample_points(self) -> Array:
        return self.model.domain.sample_collisions(_SAMPLES, seed=0)


@dataclass(frozen=True, kw_only=True)
class Format:
    write: Callable[[Source, Path], None]
    # Interpolates the files as the code does, and returns the largest relative errors.
    read_back: Callable[[Source, Path], Mapping[str, float]]
    limit: float
    instructions: Callable[[Source], str]  # paragraphs, with a blank line between them
    options: tuple[str, ...] = ()  # those of --setup and --table that it takes


def save_text(path: Path, rows: Array, *, header: str = "", digits: int = 7) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, fmt=f"%.{digits}g", header=header, comments="")


def save_binary(path: Path, values: Array, dtype: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(values.astype(dtype).tobytes())
