"""A stage is a costly step, such as a fit or a training. Its result is stored under a key."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from qgptables.core.spec import Spec
from qgptables.pipeline.fingerprint import Fingerprint, agree, fingerprint
from qgptables.store.references import Reference
from qgptables.store.result import Result, Results, digest

Item = TypeVar("Item")
_MOST_REPORTS = 100
_KEY_DIGITS = 16


@dataclass(frozen=True)
class Input:
    """The part of another stage's result that a stage uses. It is given nothing else of it."""

    stage: str
    variables: Sequence[str] | None = None  # None for all
    labels: Mapping[str, Any] = field(default_factory=dict)  # as for xarray's `sel`
    spec: Sequence[str] | None = None  # the fields that give those numbers meaning; None for all

    def part_of(self, result: Result) -> Result:
        data = result.data if self.variables is None else result.data[list(self.variables)]
        fields = result.spec if self.spec is None else self.spec
        return Result(data.sel(self.labels), spec={name: result.spec[name] for name in fields})


@dataclass(frozen=True)
class Job:
    """What a running stage is given, beside its spec."""

    results: Results  # the parts that its inputs name
    files: Mapping[Reference, Path]
    report: Callable[[float], None]  # takes the fraction that is done

    def track(self, items: Collection[Item]) -> Iterator[Item]:
        """Go through the items, and report the progress."""
        interval = math.ceil(len(items) / _MOST_REPORTS)
        for index, item in enumerate(items):
            if index % interval == 0:
                self.report(index / len(items))
            yield item


@dataclass(frozen=True, kw_only=True)
class Stage:
    name: str
    version: int  # raise it whenever the code behind `compute` changes its result
    spec: Spec  # every number that defines the result
    compute: Callable[[Any, Job], Result]  # from the spec and the job alone
    seconds: float  # roughly how long that takes on one core
    inputs: Sequence[Input] = ()
    references: Sequence[Reference] = ()
    needs_extra: bool = False  # whether it imports torch or scikit-learn
    checks_need_it: bool = True  # if not, a release from before this stage can still be validated

    def __post_init__(self) -> None:
        if len({each.stage for each in self.inputs}) < len(self.inputs):
            raise ValueError(f"{self.name} names one stage in two inputs; join them into one")

    @cached_property
    def key(self) -> str:
        """Stands for all that fixes the result, except the inputs, which may differ by rounding."""
        references = [reference.sha256 for reference in self.references]
        return digest([self.name, self.version, self.spec.plain(), references])[:_KEY_DIGITS]

    def is_ready(self, results: Results) -> bool:
        return all(each.stage in results for each in self.inputs)

    def given(self, results: Results) -> dict[str, Result]:
        """Return the parts of the results that this stage uses."""
        return {each.stage: each.part_of(results[each.stage]) for each in self.inputs}

    def input_prints(self, results: Results) -> dict[str, Fingerprint]:
        return {name: fingerprint(part) for name, part in self.given(results).items()}

    def changed_inputs(self, earlier: Result, results: Results) -> list[str]:
        """Return the inputs that differ, by more than rounding, from those of an earlier result."""
        then = earlier.origin["inputs"]
        now = self.input_prints(results)
        return [name for name in now if name not in then or not agree(now[name], then[name])]

    def stamp(self, result: Result, results: Results) -> Result:
        """Return what `compute` gave, with the spec and the record of what it was made from."""
        origin = {
            "version": self.version,
            "references": [reference.sha256 for reference in self.references],
            "inputs": self.input_prints(results),
        }
        return replace(result, spec=self.spec.plain(), origin=origin)
