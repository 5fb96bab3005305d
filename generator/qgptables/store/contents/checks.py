"""Checks and their results, as `report/checks.json` holds them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.registry import REPORT_CHECKS, require_whole
from qgptables.store.files import write_text

if TYPE_CHECKING:
    import xarray as xr

Kind = Literal["invariant", "validation", "finding"]
Evidence = Literal["identity", "fitted", "prior", "independent"]
EVIDENCE: dict[Evidence, str] = {
    "independent": "compare with data that were not fitted",
    "prior": "test what the training's prior alone gives",
    "fitted": "compare a model with what it was fitted to",
    "identity": "must hold by construction, and say nothing of nature",
}
_MOST_FAULTS_NAMED = 5
_WHOLE_NUMBERS_FROM = 1000


@dataclass(frozen=True)
class Invariant:
    """A property that every slab of a table must have. It needs nothing but the table."""

    name: str
    limit: float
    measure: Callable[["xr.Dataset"], float]  # the worst value in a slab
    needs: tuple[str, ...] = ()  # variables that earlier releases lack; it does not bind those


class CheckResult(BaseModel):
    """As much of a check as a verdict needs, and as every format stores."""

    name: str
    kind: Kind
    status: Literal["passed", "failed", "not_run"]
    value: float | None
    limit: float | None  # None if there is only a lower one
    lower_limit: float | None = None
    tables: tuple[str, ...] = ()  # those that it bears on
    note: str = ""

    @property
    def target(self) -> str:
        if self.limit is None:
            return f"at least {self.lower_limit:g}"
        if self.lower_limit is None:
            return f"at most {self.limit:g}"
        return f"{self.lower_limit:g} to {self.limit:g}"

    @property
    def shown_value(self) -> str:
        if self.value is None:
            return "none"
        return f"{self.value:.0f}" if self.value >= _WHOLE_NUMBERS_FROM else f"{self.value:.4g}"

    def describe(self) -> str:
        outcome = self.note or f"{self.shown_value}, should be {self.target}"
        return f"{self.name}: {outcome}"


class Check(CheckResult):
    evidence: Evidence  # what it shows if it passes


AnyCheck = TypeVar("AnyCheck", bound=CheckResult)


def judge(
    name: str,
    kind: Kind,
    evidence: Evidence,
    value: float | None,
    limit: float | None,
    *,
    lower_limit: float | None = None,
    tables: tuple[str, ...] = (),
) -> Check:
    """Compare a value with its limits. None means that the data to measure it were not there."""
    check = Check(
        name=name,
        kind=kind,
        evidence=evidence,
        status="not_run",
        value=None,
        limit=limit,
        lower_limit=lower_limit,
        tables=tables,
    )
    if value is None:
        return check.model_copy(update={"note": "needs reference data"})
    if not math.isfinite(value):
        return check.model_copy(update={"status": "failed", "note": "the result is not finite"})
    too_high = limit is not None and value > limit
    too_low = lower_limit is not None and value < lower_limit
    status = "failed" if too_high or too_low else "passed"
    return check.model_copy(update={"status": status, "value": float(value)})


def fault_check(name: str, faults: Sequence[str], tables: tuple[str, ...] = ()) -> Check:
    """Return an invariant that holds if there are no faults, and else names the first few."""
    note = "; ".join(faults[:_MOST_FAULTS_NAMED])
    if len(faults) > _MOST_FAULTS_NAMED:
        note += f"; and {len(faults) - _MOST_FAULTS_NAMED} more"
    check = judge(name, "invariant", "identity", len(faults), 0, tables=tables)
    return check.model_copy(update={"note": note})


def select(checks: Iterable[AnyCheck], kind: Kind, status: str) -> list[AnyCheck]:
    return [check for check in checks if check.kind == kind and check.status == status]


def require_invariants(checks: Sequence[Check], consequence: str) -> None:
    if failed := select(checks, "invariant", "failed"):
        lines = [f"{consequence}:", *(f"  {check.describe()}" for check in failed)]
        raise QgpTablesError("\n".join(lines))


def write_checks(release: Path, checks: list[Check]) -> None:
    text = TypeAdapter(list[Check]).dump_json(checks, indent=1).decode()
    write_text(release / REPORT_CHECKS, text + "\n")


def read_checks(release: Path) -> list[CheckResult]:
    """Return the checks of the report, if the registry vouches for it."""
    path = release / REPORT_CHECKS
    try:
        require_whole(release, REPORT_CHECKS)
        return TypeAdapter(list[CheckResult]).validate_json(path.read_bytes())
    except (QgpTablesError, ValidationError) as error:
        raise QgpTablesError(
            f"{path} is missing or changed. Run `qgptables validate {release}`."
        ) from error
