"""What validation found of a table, in the words that travel with its data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, cast, get_args

from qgptables.core.errors import QgpTablesError
from qgptables.store.contents.checks import CheckResult, read_checks
from qgptables.store.contents.registry import REPORT_CHECKS, hashes_beside
from qgptables.store.contents.values import VALUES_SHA256

State = Literal["passed", "failed", "incomplete", "unknown"]
ATTRIBUTE = "validation"  # of a table, in its files and in xarray
_MOST_NAMED = 3


class Verdict(NamedTuple):
    state: State
    reason: str

    def __str__(self) -> str:
        return f"{self.state}: {self.reason}"

    def warning(self, subject: object) -> str | None:
        """Return what a user of this table or release must be told, unless it passed."""
        if self.state == "passed":
            return None
        outcome = "FAILED validation" if self.state == "failed" else "is not fully validated"
        return f"{subject} {outcome}: {self.reason}"


def read_verdict(release: Path, table: str | None = None) -> Verdict:
    """Return the verdict on one table or on all, from the release's verified report."""
    try:
        return verdict_of(read_checks(release), table)
    except QgpTablesError:
        return Verdict("unknown", f"the release's {REPORT_CHECKS} is missing or changed.")


def verdict_of_file(path: Path, attributes: Mapping[Any, Any]) -> Verdict:
    """Return the verdict that a table's file holds, or else that of the release around it."""
    state, _, reason = str(attributes.get(ATTRIBUTE)).partition(": ")
    is_in_release = bool(hashes_beside(path))
    if state not in get_args(State):
        if is_in_release:
            return read_verdict(path.parent, path.stem)
        return Verdict("unknown", "the file holds no verdict. See the report of its release.")
    if state != "failed" and not is_in_release and VALUES_SHA256 not in attributes:
        return Verdict(
            "unknown",
            "the file holds no hash of its values, so an edit would not show. "
            "Only its release can vouch for it.",
        )
    return Verdict(cast(State, state), reason)


def verdict_of(checks: Sequence[CheckResult], table: str | None = None) -> Verdict:
    blocking = [check for check in checks if check.kind != "finding"]
    own = [check for check in blocking if table is None or table in check.tables]
    if failed := [check.describe() for check in own if check.status == "failed"]:
        named = "; ".join(failed[:_MOST_NAMED])
        more = f"; and {len(failed) - _MOST_NAMED} more" if len(failed) > _MOST_NAMED else ""
        return Verdict("failed", f"{named}{more}. Do not publish physics on it.")
    if not_run := sum(check.status == "not_run" for check in own):
        return Verdict(
            "incomplete",
            f"{not_run} of its checks lacked reference data, so its numbers may be wrong. "
            "Run `qgptables validate` on its release, with a network.",
        )
    if any(check.status == "failed" for check in blocking):
        return Verdict("passed", "all its own checks, but other tables of its release FAILED.")
    return Verdict("passed", "all its checks.")
