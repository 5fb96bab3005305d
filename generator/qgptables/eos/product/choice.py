"""The model that a user asks for, by member, afterburner, switch and variation."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.arguments import checked_variation
from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.quantities import one_number
from qgptables.eos.physics.matching.spec import SWITCH_RANGE_GEV_FM3, Matching
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.spec import BlendedModel
from qgptables.eos.physics.stability import unstable_points, unstable_points_in_collisions
from qgptables.eos.physics.variation import mixture
from qgptables.eos.product import results
from qgptables.eos.product.afterburners import Match, read_own_gas
from qgptables.store.result import Result, Results, digest

# A mixture reaches further from the central model than any member, and at the domain's edges it is
# often unstable. It takes the first of these shares of the chemical potentials at which it is not.
_DOMAIN_SHARES = (1.0, 0.9, 0.8, 0.7)


class Chosen(NamedTuple):
    model: Model
    afterburner: str  # its name, or `UNMATCHED`
    switch_gev_fm3: float | None = None  # None if it is unmatched, or was trained to match
    variation: tuple[float, ...] = ()
    reading: Sequence[str] = ()  # what a user's list was read as

    @property
    def description(self) -> str:
        text = "the unmatched model"
        if self.afterburner != UNMATCHED:
            text = f"the model matched to the afterburner {self.afterburner}"
        if self.switch_gev_fm3:
            text += f" up to e = {self.switch_gev_fm3:g} GeV/fm^3"
        if self.variation:
            text += f", with the variation {','.join(f'{each:g}' for each in self.variation)}"
        return text


@dataclass(frozen=True)
class Models:
    """All the equations of state that some stored results give."""

    stored: Results
    holder: str = "This release"  # for messages

    @cached_property
    def afterburners(self) -> list[str]:
        """The names of those that it holds."""
        return sorted([*self._gas_stages, *results.trained_afterburners(self.stored)])

    @cached_property
    def matching(self) -> Matching | None:
        """The formula, which the paper's model and releases before format 3 lack."""
        result = self.stored.get(results.MATCHING_STAGE)
        return result.spec_of("matching", Matching) if result else None

    def count(self, afterburner: str | Path | None = None) -> int:
        """Return how many members there are, the central model included."""
        return results.model_count(self.stored, self._variant(self._known(afterburner)))

    def chosen(
        self,
        member: int = 0,
        afterburner: str | Path | None = None,
        switch: float | None = None,
        variation: ArrayLike | None = None,
    ) -> Chosen:
        if results.stage_name() not in self.stored:
            raise QgpTablesError(
                f"{self.holder} has no equation of state. Build one with the table eos."
            )
        known = self._known(afterburner)
        members = range(self.count(known))
        if not isinstance(member, Integral) or member not in members:
            raise QgpTablesError(
                f"{self.holder} has no member {member!r}. "
                f"Choose from {', '.join(map(str, members))}."
            )
        normals = self._normals(variation, member)
        base = results.model_from(self.stored, member, self._variant(known))
        if known == UNMATCHED or self.matching is None:
            self._require_no_switch(switch, known)
            model = self._varied(normals, lambda mixed: mixed) if any(normals) else base
            return Chosen(model, str(known), variation=normals)

        switch = self.matching.switch_gev_fm3 if switch is None else _checked_switch(switch)
        if isinstance(known, Path):
            gas, reading = read_own_gas(known, self.matching)
        else:
            gas, reading = Result(self.stored[self._gas_stages[known]].data), []
        match = Match(self.matching, gas, switch, base.domain)
        model = match.cached(base, self._key_of(member))
        if isinstance(known, Path):
            _require_stable_match(model, known, switch)
        if any(normals):
            model = self._varied(normals, lambda mix: replace(match, domain=mix.domain).of(mix))
        return Chosen(model, str(known), switch, normals, reading)

    @property
    def _gas_stages(self) -> dict[str, str]:
        result = self.stored.get(results.MATCHING_STAGE)
        return result.spec_of("gas_stages", dict[str, str]) if result else {}

    def _known(self, afterburner: str | Path | None) -> str | Path:
        """Return `UNMATCHED`, the name of an afterburner that it holds, or the path of a list."""
        if afterburner in (None, UNMATCHED):  # so that nothing more is fetched
            return UNMATCHED
        name = str(afterburner).lower()
        names = [*self.afterburners, UNMATCHED]
        if name in names and not isinstance(afterburner, Path):
            return name
        if self.matching and Path(str(afterburner)).is_file():
            return Path(str(afterburner))
        own = ", or give the path of a hadron list; there is no such file" if self.matching else ""
        raise QgpTablesError(
            f"{self.holder} has no model for the afterburner {str(afterburner)!r}. "
            f"Choose from {', '.join(names)}{own}."
        )

    def _variant(self, known: str | Path) -> str:
        is_trained = known != UNMATCHED and self.matching is None
        return results.variant_of(str(known) if is_trained else None)

    def _key_of(self, member: int) -> str:
        result = self.stored[results.stage_name(member)]
        gas_stage = result.spec_of("model", BlendedModel).gas_stage
        return digest([result.sha256, self.stored[gas_stage].sha256])

    def _require_no_switch(self, switch: float | None, known: str | Path) -> None:
        if switch is None:
            return
        if known == UNMATCHED:
            raise QgpTablesError("A switch needs an afterburner, whose gas holds up to it.")
        raise QgpTablesError(
            f"{self.holder} has trained matched models, which take no switch. "
            "Leave it out, or use a later release."
        )

    def _normals(self, variation: ArrayLike | None, member: int) -> tuple[float, ...]:
        if variation is None:
            return ()
        normals = checked_variation(variation, member)
        if results.MODES_STAGE not in self.stored:
            raise QgpTablesError(
                f"{self.holder} has no variations. They need members, and a release of format 3."
            )
        if len(normals) > len(self._modes):
            raise QgpTablesError(
                f"The variation is too long: it has {len(normals)} numbers, and {self.holder} "
                f"has {len(self._modes)} modes. Give at most so many."
            )
        return normals

    @property
    def _modes(self) -> Array:
        return self.stored[results.MODES_STAGE].arrays["modes"]

    def _varied(self, normals: Sequence[float], finished: Callable[[Model], Model]) -> Model:
        whole = mixture(results.all_models(self.stored), self._modes, np.array(normals))
        *wider, narrowest = (
            replace(whole, domain=whole.domain.narrowed(share)) for share in _DOMAIN_SHARES
        )
        for mixed in wider:
            if not len(unstable_points(mixed)):
                model = finished(mixed)
                if model is mixed or not len(unstable_points(model)):
                    return model
        _require_stable_variation(narrowest, normals)
        model = finished(narrowest)
        _require_stable_variation(model, normals)
        return model


def _checked_switch(given: float) -> float:
    switch = one_number(given, "switch", "GeV fm^-3")
    low, high = SWITCH_RANGE_GEV_FM3
    if not low <= switch <= high:
        raise QgpTablesError(
            f"The switch is an energy density from {low} to {high} GeV/fm^3, not {switch:g}."
        )
    return switch


def _require_stable_match(model: Model, path: Path, switch_gev_fm3: float) -> None:
    if len(points := unstable_points(model)):
        raise QgpTablesError(
            f"The hadron list {path} cannot be matched stably at e = {switch_gev_fm3:g} GeV/fm^3: "
            f"{_example(points)}. Check that it is whole, or try a lower switch."
        )


def _require_stable_variation(model: Model, normals: Sequence[float]) -> None:
    if len(points := unstable_points_in_collisions(model)):
        raise QgpTablesError(
            f"The variation {list(normals)} gives an unstable model: {_example(points)}. "
            "Take smaller numbers; each is a unit normal."
        )


def _example(points: Array) -> str:
    return f"it has no physical state at (T, mu_B, mu_Q, mu_S) = {points[0].round(3).tolist()} GeV"
