"""The commands `check`, `validate`, `info` and `diff`."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from qgptables.cli.options import (
    PathArgument,
    ReleaseArgument,
    SchedulerOption,
    WorkersOption,
    unpacked,
)
from qgptables.cli.output import console, print_checks, print_manifest, print_table, warn_of

if TYPE_CHECKING:
    from qgptables.store.contents.verdict import Verdict


def check(path: PathArgument) -> None:
    """Verify checksums, schemas and physical invariants. Exits with 1 on any fault."""
    from qgptables.pipeline.product import invariants_by_table
    from qgptables.products import PRODUCTS
    from qgptables.store.access.reading import is_table
    from qgptables.store.checking.release_checks import check_path
    from qgptables.store.contents.checks import require_invariants

    place = Path(path) if is_table(Path(path)) else unpacked(path)
    checks = check_path(place, invariants_by_table(PRODUCTS))
    require_invariants(checks, f"{path} is faulty; copy or build it again")
    verdict = _verdict_on(place)
    if verdict.state == "passed":
        console.print(f"{path} passed all {len(checks)} checks, and validation.")
    else:
        console.print(f"The files of {path} are intact, by {len(checks)} checks.")
        warn_of(verdict, path)


def validate(
    release: ReleaseArgument, workers: WorkersOption = None, scheduler: SchedulerOption = None
) -> None:
    """Compare a release with the references and renew its verdict. Exits with 1 if it fails."""
    from qgptables.pipeline.validation import validate
    from qgptables.pipeline.workers import Workers
    from qgptables.products import PRODUCTS
    from qgptables.store.contents.registry import REPORT_PAGE

    folder = unpacked(release)
    with Workers(console, count=workers, scheduler=scheduler) as pool:
        checks = validate(folder, PRODUCTS, pool)
    print_checks(checks, release)
    console.print(f"Rewrote {folder / REPORT_PAGE}.")
    if any(check.kind != "finding" and check.status != "passed" for check in checks):
        raise typer.Exit(1)


def info(path: PathArgument) -> None:
    """Show what a release or a table holds, and verify it. Exits with 1 if it is damaged."""
    from qgptables.release import Release
    from qgptables.store.access.flat import MARKER
    from qgptables.store.access.reading import is_table, open_path
    from qgptables.store.checking.release_checks import check_copy
    from qgptables.store.contents.checks import read_checks, require_invariants
    from qgptables.store.contents.registry import hashes_beside

    faulty = f"{path} is faulty; copy or build it again"
    if is_table(Path(path)):
        with open_path(Path(path)) as table:
            print_table(table)
            is_ours = "table" in table.attrs or bool(hashes_beside(Path(path)))
        if is_ours:
            require_invariants(check_copy(Path(path)), faulty)
        console.print(f"Validation {_verdict_on(Path(path))}")
    else:
        release = Release(path)
        manifest = release.manifest
        checks = read_checks(release.folder)
        is_flat = (Path(path) / MARKER).is_file()  # it is read through the cache
        require_invariants(check_copy(Path(path) if is_flat else release.folder), faulty)
        print_manifest(manifest, checks)
        print_checks(checks, path)


def diff(old: PathArgument, new: PathArgument) -> None:
    """Show each variable's largest change and where it is, on the nodes that the grids share."""
    from qgptables.store.checking.difference import differences

    for line in differences(old, new):
        console.print(line)


def _verdict_on(path: Path) -> "Verdict":
    from qgptables.store.access.reading import is_table, open_path
    from qgptables.store.contents.verdict import read_verdict, verdict_of_file

    if not is_table(path):
        return read_verdict(path)
    with open_path(path) as table:
        return verdict_of_file(path, table.attrs)
