"""The results of checks, as `report/checks.json` holds them."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, TypeAdapter, ValidationError

from qgptables.core.errors import QgpTablesError
from qgptables.store.files import write_text

Kind = Literal["invariant", "validation", "finding"]


class Check(BaseModel):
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
        return (
            f"at most {self.limit:g}"
            if self.lower_limit is None
            else f"{self.lower_limit:g} to {self.limit:g}"
        )

    @property
    def shown_value(self) -> str:
        return (
            "none"
            if self.value is None
            else f"{self.value:.0f}"
            if self.value >= 1000
            else f"{self.value:.4g}"
        )

    def describe(self) -> str:
        return f"{self.name}: {self.note or f'{self.shown_value}, should be {self.target}'}"


_CHECK_LIST = TypeAdapter(list[Check])
_FILE = "report/checks.json"


def judge(
    name: str,
    kind: Kind,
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
    passed = (limit is None or value <= limit) and (lower_limit is None or value >= lower_limit)
    return check.model_copy(
        update={"status": "passed" if passed else "failed", "value": float(value)}
    )


def select(checks: Iterable[Check], kind: Kind, status: str) -> list[Check]:
    return [check for check in checks if check.kind == kind and check.status == status]


def write_checks(release: Path, checks: list[Check]) -> None:
    write_text(release / _FILE, _CHECK_LIST.dump_json(checks, indent=1).decode() + "\n")


def read_checks(release: Path) -> list[Check]:
    try:
        return _CHECK_LIST.validate_json((release / _FILE).read_bytes())
    except (FileNotFoundError, ValidationError) as error:
        raise QgpTablesError(
            f"{release / _FILE} is missing or damaged. Run `qgptables validate {release}`."
        ) from error
