"""From a setup, a member and a variation to one fit, at zero or at any density."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from qgptables.core.arguments import checked_variation
from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.status import Status
from qgptables.quasiparticles.physics import variation as modes
from qgptables.quasiparticles.physics.dense import lines
from qgptables.quasiparticles.physics.dense.plasma import Plasma
from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.physics.spec import COLLISIONS, ModelKeys
from qgptables.quasiparticles.physics.species import PartonsAt
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.product.results import ensemble_from, members_from
from qgptables.store.result import Results

PREDICTIONS = "status_predictions"
_ROUNDING_GEV = 1e-7


class Tested(NamedTuple):
    """Where data on collisions test a setup's viscosities."""

    eta_gev: Array  # the two ends
    zeta_gev: Array
    mu_gev: float

    def flags(self, points: Array, is_sound: NDArray[np.bool_]) -> dict[str, NDArray[np.int8]]:
        """Return the status of eta, of zeta and of all else, at points (n, 4) of T and mu."""
        t_gev = points[:, 0]
        is_neutral = np.abs(points[:, 1:]).max(axis=1) <= self.mu_gev + _ROUNDING_GEV
        predicted = np.where(is_sound, Status.EXTRAPOLATED, Status.UNPHYSICAL).astype(np.int8)

        def between(low_gev: float, high_gev: float) -> NDArray[np.int8]:
            is_between = (t_gev >= low_gev - _ROUNDING_GEV) & (t_gev <= high_gev + _ROUNDING_GEV)
            has_data = is_sound & is_neutral & is_between
            return np.where(has_data, np.int8(Status.CONSTRAINED), predicted)

        return {
            "status": between(*self.eta_gev),
            "status_zeta": between(*self.zeta_gev),
            PREDICTIONS: predicted,
        }


@dataclass(frozen=True)
class Fits:
    """Those of one setup. Member 0 is the central fit; in the paper's setups, the best seed."""

    keys: ModelKeys
    results: Results
    setup: str

    @property
    def is_series(self) -> bool:
        """Whether it has members, variations and a finite density, which the paper's lack."""
        return self.setup in series.setups_in(self.results)

    @cached_property
    def seeds(self) -> Ensemble:
        return ensemble_from(self.keys, self.results, self.setup)

    @cached_property
    def members(self) -> Ensemble:
        return members_from(self.keys, self.results, self.setup)

    def partons(self, member: int = 0, variation: ArrayLike | None = None) -> PartonsAt:
        count = self.members.size
        if not isinstance(member, Integral) or not 0 <= member <= count:
            raise QgpTablesError(
                f"Setup {self.setup} has no member {member!r}: its members are 0 to {count}."
            )
        if normals := checked_variation(variation, member):
            return self._varied(normals)
        return self.members.one(member - 1) if member else self.seeds.one(self.seeds.best)

    def plasma(self, member: int = 0, variation: ArrayLike | None = None) -> Plasma:
        """All take the central lines of constant coupling, so that they share one crossover."""
        return Plasma(
            partons=self.partons(member, variation),
            curvatures=self._curvatures,
            most_feedback=self._most_feedback,
            series=series.series_of(self.results, self.setup),
            t_c_gev=self.seeds.domain.t_c_gev,
            reach=self.keys.reach_of(self.setup),
            hadronic=self.keys.hadronic,
        )

    @cached_property
    def plasmas(self) -> list[Plasma]:
        """The central one, and then each member's."""
        return [self.plasma(member) for member in range(1 + self.members.size)]

    @cached_property
    def tested(self) -> Tested:
        if not self._follows_collisions:
            return Tested(eta_gev=np.zeros(2), zeta_gev=np.zeros(2), mu_gev=0)
        data = self.results[series.stage_of(self.setup)].arrays
        in_the_plasma = [self.seeds.domain.t_c_gev, 0]
        return Tested(
            eta_gev=np.maximum(data["eta_tested_gev"], in_the_plasma),
            zeta_gev=np.maximum(data["zeta_tested_gev"], in_the_plasma),
            mu_gev=float(data["tested_mu_gev"]),
        )

    @cached_property
    def _follows_collisions(self) -> bool:
        return self.is_series and self.setup == COLLISIONS

    @cached_property
    def _curvatures(self) -> lines.Curvatures:
        by_maxwell = partial(lines.by_maxwell, self.partons())
        if not self._follows_collisions:
            return by_maxwell
        t_c_gev = self.seeds.domain.t_c_gev
        return lines.Fading(t_c_gev, by_maxwell(np.array([t_c_gev])), self._key("curvature_power"))

    @cached_property
    def _most_feedback(self) -> float:
        return self._key("most_feedback") if self._follows_collisions else np.inf

    def _key(self, name: str) -> float:
        return self.results[series.stage_of(self.setup)].spec_of(f"calibration.{name}", float)

    def _varied(self, normals: Sequence[float]) -> PartonsAt:
        if not self.is_series:
            raise QgpTablesError(f"Setup {self.setup} has no variations. Use setup {COLLISIONS}.")
        if len(normals) > len(modes.MODES):
            raise QgpTablesError(
                f"The variation is too long: it has {len(normals)} numbers, and the transport has "
                f"{len(modes.MODES)} modes. Give at most so many."
            )
        t_c_gev = self.seeds.domain.t_c_gev
        return modes.varied(self.partons(), self.members.partons, t_c_gev, normals)


def dense_fits(keys: ModelKeys, results: Results) -> Fits | None:
    """Return those of `transport_dense`, if the results hold a setup with a finite density."""
    held = series.setups_in(results)
    if not held:
        return None
    return Fits(keys, results, keys.dense_setup if keys.dense_setup in held else held[0])
