"""What the user asked to export, and the models that this takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.threads import threaded_map
from qgptables.eos.api import Chosen, Models
from qgptables.store.access.models import LazyResults
from qgptables.store.access.release import StoredRelease

_NEXT_BEST = {"smash33": "smash"}  # for a release that lacks a format's usual afterburner


@dataclass(frozen=True, kw_only=True)
class Source:
    release: StoredRelease
    member: int = 0
    afterburner: str | Path | None = None  # None for the format's own choice
    switch: float | None = None
    usual_switch: float | None = None  # the format's own, if it has one
    variation: ArrayLike | None = None
    transport_variation: ArrayLike | None = None
    charge_per_baryon: float | None = None
    setup: str | None = None
    table: Sequence[str] = ()
    track: Callable[[Sequence[Any]], Iterable[Any]] = iter  # wraps a long loop in a progress bar
    _chosen: dict[str | Path, Chosen] = field(default_factory=dict, init=False)

    @cached_property
    def results(self) -> LazyResults:
        return self.release.models()

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Apply a function on all cores, with a progress bar."""
        for _, outcome in zip(self.track(items), threaded_map(function, items), strict=True):
            yield outcome

    def member_count(self, usual: str) -> int:
        """Return how many models there are, the central one included."""
        return self._models.count(self._matched_to(usual))

    def chosen(self, usual: str) -> Chosen:
        """Return the model for a file that is usually matched to this afterburner."""
        afterburner = self._matched_to(usual)
        if afterburner not in self._chosen:
            takes_a_switch = self._models.matching and str(afterburner).lower() != UNMATCHED
            switch = self.usual_switch if self.switch is None and takes_a_switch else self.switch
            chosen = self._models.chosen(self.member, afterburner, switch, self.variation)
            self._chosen[afterburner] = chosen
        return self._chosen[afterburner]

    @cached_property
    def _models(self) -> Models:
        return Models(self.results, str(self.release))

    def _matched_to(self, usual: str) -> str | Path:
        if self.afterburner is not None:
            return self.afterburner
        held = (
            name for name in (usual, _NEXT_BEST.get(usual)) if name in self._models.afterburners
        )
        return next(held, None) or UNMATCHED
