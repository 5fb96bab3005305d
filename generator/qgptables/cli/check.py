"""The commands `check`, `validate`, `info` and `diff`."""

import typer

from qgptables.cli.options import PathArgument, ReleaseArgument, SchedulerOption, WorkersOption
from qgptables.cli.output import console, print_checks, print_manifest, print_table


def check(path: PathArgument) -> None:
    """Verify checksums, schemas and physical invariants. Exits with 1 on any fault."""
    from qgptables.pipeline.product import tables_of
    from qgptables.products import PRODUCTS
    from qgptables.store.checks import require_invariants
    from qgptables.store.release_checks import check_path

    checks = check_path(path, tables_of(PRODUCTS))
    require_invariants(checks, f"{path} is faulty; copy or build it again")
    console.print(f"{path} passed all {len(checks)} checks.")


def validate(
    release: ReleaseArgument, workers: WorkersOption = None, scheduler: SchedulerOption = None
) -> None:
    """Compare a release with the references and rewrite its report. Exits with 1 if it fails."""
    from qgptables.pipeline.validation import validate
    from qgptables.pipeline.workers import Workers
    from qgptables.products import PRODUCTS
    from qgptables.store.registry import REPORT_PAGE

    with Workers(console, count=workers, scheduler=scheduler) as pool:
        checks = validate(release, PRODUCTS, pool)
    print_checks(checks, release)
    console.print(f"Rewrote {release / REPORT_PAGE}.")
    if any(check.kind != "finding" and check.status != "passed" for check in checks):
        raise typer.Exit(1)


def info(path: PathArgument) -> None:
    """Show what a release or a table holds."""
    from qgptables.store.checks import read_checks
    from qgptables.store.manifest import read_manifest
    from qgptables.store.reading import is_table, open_path

    if is_table(path):
        with open_path(path) as table:
            print_table(table)
    else:
        print_manifest(read_manifest(path))
        print_checks(read_checks(path), path)


def diff(old: PathArgument, new: PathArgument) -> None:
    """Show each variable's largest change and where it is, on the nodes that the grids share."""
    from qgptables.store.difference import differences

    for line in differences(old, new):
        console.print(line)
