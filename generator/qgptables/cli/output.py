"""What the commands print."""

import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeVar

from rich.console import Console

from qgptables.core.errors import ExportWarning, ValidationWarning

if TYPE_CHECKING:
    import xarray as xr

    from qgptables.store.contents.checks import CheckResult
    from qgptables.store.contents.manifest import Manifest
    from qgptables.store.contents.verdict import Verdict

# No markup: paths and recipe keys hold square brackets.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
_errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)
_MOST_LISTED = 10
Item = TypeVar("Item")


def track(items: Iterable[Item], title: str) -> Iterable[Item]:
    from rich import progress

    return progress.track(
        items, title, console=console, transient=True, disable=not console.is_terminal
    )


def print_error(message: str) -> None:
    _errors.print(f"Error: {message}", style="red")


def print_checks(checks: Sequence["CheckResult"], release: object) -> None:
    for kind in ("invariant", "validation", "finding"):
        if counts := Counter(
            check.status.replace("_", " ") for check in checks if check.kind == kind
        ):
            console.print(
                f"{kind.capitalize()} checks: "
                + ", ".join(f"{n} {status}" for status, n in counts.items())
            )
    print_verdict(checks, release)


def print_verdict(checks: Sequence["CheckResult"], release: object) -> None:
    """Say nothing of a release that passed."""
    blocking = [check for check in checks if check.kind != "finding"]
    if failed := [check for check in blocking if check.status == "failed"]:
        _errors.print(
            f"{release} FAILED validation. Do not publish physics on it.", style="bold red"
        )
        for check in failed[:_MOST_LISTED]:
            _errors.print(f"  {check.describe()}")
        if len(failed) > _MOST_LISTED:
            _errors.print(f"  and {len(failed) - _MOST_LISTED} more, which the report lists")
    elif any(check.status == "not_run" for check in blocking):
        _errors.print(
            f"Not fully validated. With a network, run `qgptables validate {release}`.",
            style="yellow",
        )


def warn_of(verdict: "Verdict", subject: object) -> None:
    """Say nothing of a table that passed."""
    if warning := verdict.warning(subject):
        _errors.print(warning, style="bold red" if verdict.state == "failed" else "yellow")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print the warnings of `Release` as they would be said, without Python's file and line."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ValidationWarning)
        warnings.simplefilter("always", ExportWarning)
        yield
    for warning in caught:
        _errors.print(str(warning.message), style="yellow")


def print_manifest(manifest: "Manifest", checks: Sequence["CheckResult"]) -> None:
    from qgptables.store.contents.verdict import verdict_of

    console.print(
        f"Release {manifest.name}, format {manifest.format_version}, "
        f"by qgptables {manifest.code_version}"
    )
    for name, entry in manifest.tables.items():
        console.print(f"\n{name}: {entry.description.title}", style="bold")
        for dim, axis in entry.axes.items():
            console.print(f"  {dim} ({axis.size}): {axis.span}")
        console.print(f"  variables: {', '.join(entry.description.variables)}", soft_wrap=False)
        if entry.status_summary:
            console.print(f"  status: {entry.status_summary}")
        console.print(f"  validation: {verdict_of(checks, name).state}")
    console.print()


def print_table(table: "xr.Dataset") -> None:
    from rich.table import Table

    from qgptables.store.contents.manifest import AxisSummary

    console.print(table.attrs.get("title", "Not a qgptables table"), style="bold")
    for dim in table.coords:
        axis = AxisSummary.of(table[dim])
        console.print(f"  {dim} ({axis.size}): {axis.span}")
    listing = Table("variable", "units", "meaning", box=None)
    for name, variable in table.data_vars.items():
        listing.add_row(
            str(name), variable.attrs.get("units", ""), variable.attrs.get("long_name", "")
        )
    console.print(listing, soft_wrap=False)
