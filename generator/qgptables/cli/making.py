"""Commands that make a release."""

from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import RecipeOption, RetrainOption, SchedulerOption, WorkersOption
from qgptables.cli.output import console, print_checks, print_verdict, track


def build(
    release: Annotated[str, typer.Option(help="The release's name, such as v1.")],
    out: Annotated[Path, typer.Option(help="The folder that holds the releases.")] = Path("tables"),
    recipe: RecipeOption = "default",
    only: Annotated[str, typer.Option(help="Build only these tables, separated by commas.")] = "",
    retrain: RetrainOption = False,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace a release of this name.")
    ] = False,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
) -> None:
    """Train what is missing, compute the tables, check them and write a release."""
    from qgptables.pipeline.build import build
    from qgptables.pipeline.recipe import load_recipe
    from qgptables.pipeline.workers import Workers
    from qgptables.products import PRODUCTS
    from qgptables.store.checks import read_checks

    with Workers(console, count=workers, scheduler=scheduler) as pool:
        tables = only.replace(",", " ").split()
        checks = build(
            release,
            out,
            load_recipe(recipe, PRODUCTS),
            pool,
            only=tables,
            retrain=retrain,
            replace=replace,
        )
    if checks is None:
        console.print(f"{out / release} is up to date.")
        print_verdict(read_checks(out / release), out / release)
    else:
        print_checks(checks, out / release)
        console.print(
            f"Built {out / release}. Its report is {out / release / 'report' / 'index.html'}."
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
    """Run stages into the cache. With --retrain, the named ones run again and their inputs do not."""
    from qgptables.pipeline import runner as training
    from qgptables.pipeline.recipe import load_recipe
    from qgptables.pipeline.workers import Workers
    from qgptables.products import PRODUCTS
    from qgptables.store.references import References

    loaded = load_recipe(recipe, PRODUCTS)
    names = training.named_stages(loaded, stages or [])
    with Workers(console, count=workers, scheduler=scheduler) as pool:
        results = training.obtain(
            training.with_inputs(loaded, names), pool, References(), names if retrain else set()
        )
    console.print(f"Ready: {', '.join(results)}.")


def references() -> None:
    """Download and verify all reference data, for machines with no network."""
    from qgptables.products import PRODUCTS
    from qgptables.store.download import cache_dir
    from qgptables.store.references import References

    wanted = list(
        dict.fromkeys(reference for product in PRODUCTS for reference in product.references)
    )
    References().paths(track(wanted, "references"))
    console.print(f"{len(wanted)} verified files are in {cache_dir() / 'references'}.")
