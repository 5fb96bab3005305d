"""What the user asked to export, and the models that this takes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from qgptables.core.errors import QgpTablesError
from qgptables.core.threads import threaded_map
from qgptables.eos.physics.model import Model
from qgptables.eos.product.results import afterburners_in, model_count, model_from, variant_of
from qgptables.pipeline.cache import ShippedResults
from qgptables.store.access.models import open_models
from qgptables.store.result import Result, Results

UNMATCHED = "none"  # the afterburner that names the default model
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


class _Recorded(Results):
    """Notes the hash of each result that is read."""

    def __init__(self, results: Results, hashes: dict[str, str]) -> None:
        self._results = results
        self._hashes = hashes

    def __getitem__(self, name: str) -> Result:
        result = self._results[name]
        self._hashes[name] = result.sha256
        return result

    def __contains__(self, name: object) -> bool:
        return name in self._results

    def __iter__(self) -> Iterator[str]:
        return iter(self._results)

    def __len__(self) -> int:
        return len(self._results)


@dataclass(frozen=True)
class Source:
    release: Path | None = None  # None for the package's models
    member: int = 0
    afterburner: str | None = None  # None for the format's own choice
    charge_per_baryon: float | None = None
    setup: str | None = None
    table: tuple[str, ...] = ()
    track: Callable[[Sequence[Any]], Iterable[Any]] = iter  # wraps a long loop in a progress bar
    hashes: dict[str, str] = field(default_factory=dict, init=False)  # of all that was read
    _chosen: dict[str, Chosen] = field(default_factory=dict, init=False)

    @property
    def holder(self) -> str:
        return str(self.release or "The package")

    @cached_property
    def results(self) -> Results:
        stored = open_models(self.release) if self.release else ShippedResults()
        return _Recorded(stored, self.hashes)

    def map(self, function: Callable[[Any], Any], items: Sequence[Any]) -> Iterator[Any]:
        """Apply a function on all cores, with a progress bar."""
        for _, outcome in zip(self.track(items), threaded_map(function, items), strict=True):
            yield outcome

    def member_count(self, usual: str) -> int:
        """Return how many models there are, the central one included."""
        count = model_count(self.results, _variant(self._afterburner_for(usual)))
        if not count:
            raise QgpTablesError(
                f"{self.holder} holds no equation of state. Build it without --only."
            )
        return count

    def chosen(self, usual: str) -> Chosen:
        """Return the model for a file that is usually matched to this afterburner."""
        if usual not in self._chosen:
            count = self.member_count(usual)
            if self.member >= count:
                raise QgpTablesError(
                    f"{self.holder} has no member {self.member}: its members are 0 to {count - 1}."
                )
            afterburner = self._afterburner_for(usual)
            model = model_from(self.results, self.member, _variant(afterburner))
            self._chosen[usual] = Chosen(model, afterburner, wanted=self.afterburner or usual)
        return self._chosen[usual]

    def _afterburner_for(self, usual: str) -> str:
        choices = [*afterburners_in(self.results), UNMATCHED]
        if self.afterburner is None:
            return usual if usual in choices else UNMATCHED
        if self.afterburner not in choices:
            raise QgpTablesError(
                f"{self.holder} has no model for the afterburner {self.afterburner!r}. "
                f"Choose from {', '.join(choices)}."
            )
        return self.afterburner


def _variant(afterburner: str) -> str:
    return variant_of(None if afterburner == UNMATCHED else afterburner)
