"""The commands `build`, `train` and `references`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from qgptables.cli.options import (
    RecipeOption,
    RetrainOption,
    SchedulerOption,
    WorkersOption,
    split_names,
)
from qgptables.cli.output import console, print_checks, print_verdict, track
from qgptables.core.errors import QgpTablesError

if TYPE_CHECKING:
    from qgptables.pipeline.recipe import Recipe


def build(
    release: Annotated[str, typer.Option(help="The release's name, such as v1.")],
    out: Annotated[Path, typer.Option(help="The folder that holds the releases.")] = Path("tables"),
    recipe: RecipeOption = "default",
    only: Annotated[str, typer.Option(help="Build only these tables, separated by commas.")] = "",
    retrain: RetrainOption = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a release of this name.")
    ] = False,
    allow_failed: Annotated[
        bool,
        typer.Option(
            "--allow-failed", help="Succeed even if validation fails, as quick and paper do."
        ),
    ] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train what is missing, compute the tables, check them and write a release.

    Exits with 1 if the release fails validation.
    """
    from qgptables.pipeline.build import build
    from qgptables.pipeline.workers import Workers
    from qgptables.store.contents.checks import read_checks
    from qgptables.store.contents.registry import REPORT_PAGE
    from qgptables.store.contents.verdict import read_verdict

    loaded = _read_recipe(recipe)
    tables = split_names(only)
    with Workers(console, count=workers, scheduler=scheduler) as pool:
        checks = build(release, out, loaded, pool, only=tables, retrain=retrain, replace=replace)
    folder = out / release
    if checks is None:
        console.print(f"{folder} is up to date.")
        print_verdict(read_checks(folder), folder)
    else:
        print_checks(checks, folder)
        console.print(f"Built {folder}. Its report is {folder / REPORT_PAGE}.")
    if read_verdict(folder).state == "failed" and not allow_failed:
        raise QgpTablesError(
            f"{folder} is written, but failed validation. If you mean that, pass --allow-failed."
        )


def train(
    stages: Annotated[
        list[str] | None, typer.Argument(help="Stages or products. Default: all.")
    ] = None,
    recipe: RecipeOption = "default",
    retrain: RetrainOption = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Run stages into the cache. With --retrain the named ones run again, not their inputs."""
    from qgptables.pipeline.notice import require_extra
    from qgptables.pipeline.runner import forget_retraining, obtain
    from qgptables.pipeline.workers import Workers
    from qgptables.store.references import References

    loaded = _read_recipe(recipe)
    named = loaded.stages_named(stages) if stages else loaded.stages
    needed = loaded.with_inputs(named)
    again = named if retrain else []
    with Workers(console, count=workers, scheduler=scheduler) as pool:
        require_extra(needed, [stage.name for stage in again], pool)
        results = obtain(needed, pool, References(), again)
    forget_retraining(again)
    console.print(f"Ready: {', '.join(results)}.")


def references() -> None:
    """Download and verify all reference data, for machines with no network."""
    from qgptables.pipeline.product import references_of
    from qgptables.products import PRODUCTS
    from qgptables.store.download import cache_dir
    from qgptables.store.references import References

    wanted = references_of(PRODUCTS)
    References().paths(track(wanted, "references"))
    console.print(f"{len(wanted)} verified files are in {cache_dir() / 'references'}.")


def _read_recipe(recipe: str) -> "Recipe":
    from qgptables.pipeline.recipe import load_recipe
    from qgptables.products import PRODUCTS

    loaded = load_recipe(recipe, PRODUCTS)
    for line in loaded.readings:
        console.print(line)
    return loaded
