"""The `qgptables` commands. Each imports what it needs when it runs, which keeps `--help` quick."""

import errno
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from qgptables import __version__
from qgptables.cli.output import console, print_checks, print_error, print_manifest, print_table
from qgptables.errors import QgpTablesError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

RecipeOption = Annotated[str, typer.Option(help="A TOML file, or a built-in recipe: default, paper, quick.")]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=256, help="Local workers. Default: one per core, up to 8.")
]
SchedulerOption = Annotated[str | None, typer.Option(help="Address of a Dask scheduler, in place of local workers.")]
RetrainOption = Annotated[bool, typer.Option("--retrain", help="Ignore cached and shipped results.")]
PathArgument = Annotated[Path, typer.Argument(help="A release folder, or one .nc or .zarr table.")]


def _print_version(asked: bool) -> None:
    if asked:
        print(f"qgptables {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Build, check and read tables of quark-gluon-plasma properties."""


@app.command()
def build(
    release: Annotated[str, typer.Option(help="The release's name, such as v1.")],
    out: Annotated[Path, typer.Option(help="The folder that holds the releases.")] = Path("tables"),
    recipe: RecipeOption = "default",
    only: Annotated[str, typer.Option(help="Build only these tables, separated by commas.")] = "",
    retrain: RetrainOption = False,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a release of this name.")] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train what is missing, compute the tables, check them and write a release."""
    from qgptables.products import PRODUCTS
    from qgptables.release.build import build
    from qgptables.release.recipe import load_recipe
    from qgptables.release.workers import Workers

    with Workers(console, count=workers, scheduler=scheduler) as pool:
        tables = only.replace(",", " ").split()
        checks = build(release, out, load_recipe(recipe, PRODUCTS), pool, only=tables, retrain=retrain, replace=replace)
    if checks is None:
        console.print(f"{out / release} is up to date.")
    else:
        print_checks(checks, out / release)
        console.print(f"Built {out / release}. Its report is {out / release / 'report' / 'index.html'}.")


@app.command()
def train(
    stages: Annotated[list[str] | None, typer.Argument(help="Stages or products. Default: all.")] = None,
    recipe: RecipeOption = "default",
    retrain: RetrainOption = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Run stages into the cache. With --retrain, the named ones run again and their inputs do not."""
    from qgptables.products import PRODUCTS
    from qgptables.release import training
    from qgptables.release.recipe import load_recipe
    from qgptables.release.references import References
    from qgptables.release.workers import Workers

    loaded = load_recipe(recipe, PRODUCTS)
    names = training.named_stages(loaded, stages or [])
    with Workers(console, count=workers, scheduler=scheduler) as pool:
        results = training.obtain(training.with_inputs(loaded, names), pool, References(), names if retrain else set())
    console.print(f"Ready: {', '.join(results)}.")


@app.command()
def references() -> None:
    """Download and verify all reference data, for machines with no network."""
    from rich.progress import track

    from qgptables.products import PRODUCTS
    from qgptables.release.download import cache_dir
    from qgptables.release.references import References

    wanted = list(dict.fromkeys(reference for product in PRODUCTS for reference in product.references))
    References().paths(track(wanted, "references", console=console, transient=True, disable=not console.is_terminal))
    console.print(f"{len(wanted)} verified files are in {cache_dir() / 'references'}.")


@app.command()
def check(path: PathArgument) -> None:
    """Verify checksums, schemas and physical invariants. Exits with 1 on any fault."""
    from qgptables.products import PRODUCTS
    from qgptables.release.validation import require_invariants
    from qgptables.release.verification import check_path

    checks = check_path(path, PRODUCTS)
    require_invariants(checks, f"{path} is faulty; copy or build it again")
    console.print(f"{path} passed all {len(checks)} checks.")


@app.command()
def validate(
    release: Annotated[Path, typer.Argument(help="A release folder.")],
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Compare a release with the references and rewrite its report. Exits with 1 if it fails."""
    from qgptables.products import PRODUCTS
    from qgptables.release.validation import validate
    from qgptables.release.workers import Workers

    with Workers(console, count=workers, scheduler=scheduler) as pool:
        checks = validate(release, PRODUCTS, pool)
    print_checks(checks, release)
    console.print(f"Rewrote {release / 'report' / 'index.html'}.")
    raise typer.Exit(any(c.kind != "finding" and c.status != "passed" for c in checks))


@app.command()
def info(path: PathArgument) -> None:
    """Show what a release or a table holds."""
    from qgptables.release.checks import read_checks
    from qgptables.release.manifest import MANIFEST, read_manifest
    from qgptables.release.reading import SUFFIXES, open_path

    if path.suffix in SUFFIXES.values() and not (path / MANIFEST).exists():
        with open_path(path) as table:
            print_table(table)
    else:
        print_manifest(read_manifest(path))
        print_checks(read_checks(path), path)


_CURES = {
    errno.ENOSPC: "The disk is full: make room, or choose another --out or QGPTABLES_CACHE.",
    errno.EDQUOT: "The disk quota is used up: make room, or choose another --out or QGPTABLES_CACHE.",
    errno.EROFS: "Choose a writable --out or QGPTABLES_CACHE.",
    errno.EACCES: "Change its permissions, or choose another --out or QGPTABLES_CACHE.",
    errno.ENOTDIR: "A file stands where a folder is needed: choose another path.",
    errno.EEXIST: "A file stands where a folder is needed: choose another path.",
}


def main() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up when a batch system stops us
    try:
        app()
    except QgpTablesError as error:
        print_error(str(error))
        sys.exit(1)
    except OSError as error:
        print_error(f"{error.filename or 'A file'}: {error.strerror or error}. {_CURES.get(error.errno or 0, '')}")
        sys.exit(1)
