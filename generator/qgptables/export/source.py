"""What the user asked to export, and the models that this takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.errors import QgpTablesError
from qgptables.core.threads import threaded_map
from qgptables.eos.api import (
    Model,
    afterburners_in,
    chosen_model,
    model_count,
    variant_of,
)
from qgptables.store.access.models import LazyResults
from qgptables.store.access.release import StoredRelease

_COST = (
    "A sampler that takes T and mu from the switching surface then makes about 12% too little "
    "energy at small mu_B, and 16% too few protons. "
    "One that solves for them again leaves a jump in p."
)


class Chosen(NamedTuple):
    """An equation of state, and why it was taken."""

    model: Model
    afterburner: str
    wanted: str  # the afterburner, or the one that the release has no model for

    @property
    def description(self) -> str:
        if self.afterburner != UNMATCHED:
            return f"the model matched to the afterburner {self.afterburner}"
        lack = "" if self.wanted == UNMATCHED else f", since none is matched to {self.wanted}"
        return f"the unmatched model{lack}"

    @property
    def cost(self) -> str:
        """What the user must know about particlisation, if anything."""
        if self.afterburner != UNMATCHED:
            return ""
        return f"The unmatched model differs from an afterburner's hadron gas. {_COST}"


@dataclass(frozen=True, kw_only=True)
class Source:
    release: StoredRelease
    member: int = 0
    afterburner: str | None = None  # None for the format's own choice
    charge_per_baryon: float | None = None
    setup: str | None = None
    table: Sequence[str] = ()
    track: Callable[[Sequence[Any]], Iterable[Any]] = iter  # wraps a long loop in a progress bar
    _chosen: dict[str, Chosen] = field(default_factory=dict, init=False)

    @cached_property
    def results(self) -> LazyResults:
        return self.release.models()

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Apply a function on all cores, with a progress bar."""
        for _, outcome in zip(self.track(items), threaded_map(function, items), strict=True):
            yield outcome

    def member_count(self, usual: str) -> int:
        """Return how many models there are, the central one included."""
        return model_count(self.results, variant_of(self._matched_to(usual)))

    def chosen(self, usual: str) -> Chosen:
        """Return the model for a file that is usually matched to this afterburner."""
        if usual not in self._chosen:
            afterburner = self._matched_to(usual)
            model = chosen_model(self.results, str(self.release), self.member, afterburner)
            self._chosen[usual] = Chosen(model, afterburner or UNMATCHED, self.afterburner or usual)
        return self._chosen[usual]

    def _matched_to(self, usual: str) -> str | None:
        """Return the afterburner of the model to take, or None for the unmatched one."""
        held = afterburners_in(self.results)
        if self.afterburner is None:
            return usual if usual in held else None
        if self.afterburner not in (*held, UNMATCHED):
            raise QgpTablesError(
                f"{self.release} has no model for the afterburner {self.afterburner!r}. "
                f"Choose from {', '.join([*held, UNMATCHED])}."
            )
        return None if self.afterburner == UNMATCHED else self.afterburner
