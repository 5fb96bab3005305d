"""What every export format is given, and what it must provide."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.units import HBARC_GEV_FM
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.product.stages import member_count, model_from
from qgptables.store.models import open_models
from qgptables.store.reading import open_in

_SAMPLES = 3000


def physical_state(model: Model, points: Array) -> State:
    state = model(points)
    if not state.physical.all():
        raise QgpTablesError(
            "This model is unstable or acausal in the exported range. Use a validated release."
        )
    return state


class Matter(NamedTuple):
    """States in the units of hydro codes: GeV, GeV fm^-3 and fm^-3."""

    points: Array  # (..., 4): T, mu_B, mu_Q, mu_S
    energy: Array
    pressure: Array
    charges: Array  # (..., 3): n_B, n_Q, n_S

    @classmethod
    def of(cls, model: Model, points: Array) -> "Matter":
        state = physical_state(model, points)
        densities = state.densities / HBARC_GEV_FM**3
        return cls(
            points,
            densities[..., 0],
            state.pressure * points[..., 0] ** 4 / HBARC_GEV_FM**3,
            densities[..., 1:],
        )

    @property
    def t_gev(self) -> Array:
        return self.points[..., 0]

    @property
    def entropy(self) -> Array:
        return (
            self.energy + self.pressure - (self.points[..., 1:] * self.charges).sum(axis=-1)
        ) / self.t_gev

    def errors(self, pressure: Array, t_gev: Array) -> dict[str, float]:
        """Return the largest relative errors of a table's answers for these states."""
        return {
            "p": float(np.abs(pressure / self.pressure - 1).max()),
            "T": float(np.abs(t_gev / self.t_gev - 1).max()),
        }


@dataclass(frozen=True)
class Source:
    release: Path
    member: int = 0
    setup: str | None = None
    tables: tuple[str, ...] = ()
    track: Callable[[Array], Iterable[Any]] = iter  # wraps a long loop in a progress bar

    @cached_property
    def model(self) -> Model:
        results = open_models(self.release)
        count = member_count(results)
        if count is None:
            raise QgpTablesError(
                f"{self.release} holds no equation of state. Build it without --only."
            )
        if self.member > count:
            raise QgpTablesError(
                f"{self.release} has no member {self.member}: its members are 0 to {count}."
            )
        return model_from(results, self.member)

    def table(self, name: str) -> xr.Dataset:
        return open_in(self.release, name)

    def anywhere(self) -> Matter:
        """Return test states across the range of collisions."""
        return Matter.of(self.model, domain.sample_collisions(_SAMPLES, seed=0))

    def at_zero_density(self) -> Matter:
        return Matter.of(self.model, domain.sample_collisions(_SAMPLES, seed=0) * [1, 0, 0, 0])

    def neutral(self, charge_per_baryon: float | None) -> Matter:
        t_gev, mu_b = np.abs(domain.sample_collisions(_SAMPLES, seed=0)[:, :2].T)
        return Matter.of(
            self.model,
            solve_neutral(self.model, t_gev, mu_b, charge_per_baryon=charge_per_baryon)[0],
        )


@dataclass(frozen=True)
class Format:
    write: Callable[[Source, Path], None]
    read_back: Callable[
        [Source, Path], Mapping[str, float]
    ]  # largest relative errors, interpolating as the code does
    limit: float
    instructions: str
    options: tuple[str, ...] = ()  # those of --setup and --table that it takes


def save_text(path: Path, rows: Array, *, header: str = "", digits: int = 7) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, rows, fmt=f"%.{digits}g", header=header, comments="")


def save_binary(path: Path, values: Array, dtype: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(values.astype(dtype).tobytes())
