"""Compares a release with the references, and writes its report."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import (
    Built,
    Product,
    invariants_by_table,
    makers_of,
    references_of,
    tables_of,
)
from qgptables.pipeline.recipe import Recipe, load_recipe
from qgptables.pipeline.report.page import Chapter, Picture, render_page, to_picture
from qgptables.pipeline.workers import Workers
from qgptables.store.access.models import results_in
from qgptables.store.access.reading import open_path
from qgptables.store.access.remote import is_mirror
from qgptables.store.checking.release_checks import check_files, check_tables
from qgptables.store.contents import registry
from qgptables.store.contents.checks import Check, require_invariants, write_checks
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.files import final_name, write_text
from qgptables.store.recipe_file import RECIPE
from qgptables.store.references import Reference, References
from qgptables.store.writing.stamping import stamp, stamp_of


def validate(release: Path, products: Sequence[Product], workers: Workers) -> list[Check]:
    """Rewrite `report/` and the tables' verdicts, but only if every comparison can run."""
    manifest = read_manifest(release)
    listed = registry.read_registry(release / registry.REGISTRY)
    registry.require_unpublished(release)
    if is_mirror(release):
        raise QgpTablesError(
            f"{release} is the cache's copy of a published release, and must stay as it is. "
            "Copy the folder elsewhere, and validate the copy."
        )
    require_invariants(
        [check_files(release, apart_from=registry.REPORT_FILES)], f"{release} is damaged"
    )
    _clear_leftovers(release, listed)
    recipe = load_recipe(release / RECIPE, products)
    _require_todays_stages(release, recipe, manifest.tables)
    files = References().paths(references_of(makers_of(manifest.tables, products)))
    invariants = check_tables(release, invariants_by_table(products))
    with started_report(release, recipe, manifest.tables, files, workers) as finish_report:
        checks = finish_report(invariants)
    registry.write_registry(release, listed | registry.hash_files(release, registry.REPORT_FILES))
    stamp(release, [table for table in manifest.tables if stamp_of(release, table)], checks)
    return checks


def _require_todays_stages(release: Path, recipe: Recipe, tables: Collection[str]) -> None:
    """The checks are those of today's models. They cannot judge models of an earlier kind."""
    held = results_in(release)
    for stage in recipe.stages_for(tables):
        if stage.checks_need_it and stage.name not in held:
            raise QgpTablesError(
                f"Today's checks need the stage {stage.name}, which {release} is too old to have. "
                f"It keeps its verdict. For a new one, build with --recipe {release / RECIPE}."
            )


def _clear_leftovers(release: Path, listed: Mapping[str, str]) -> None:
    """Delete the temporary copies of the release's own files that a killed run left."""
    for name in registry.file_names(release):
        if name not in listed and final_name(name) in (*listed, registry.REGISTRY):
            (release / name).unlink()


@contextmanager
def started_report(
    release: Path,
    recipe: Recipe,
    tables: Collection[str],
    files: Mapping[Reference, Path],
    workers: Workers,
) -> Iterator[Callable[[Sequence[Check]], list[Check]]]:
    """Queue every product's checks and plots. They need only the models and the Zarr tables.

    What this yields takes the tables' invariants, writes `report/`, and returns all the checks.
    """
    products = makers_of(tables, recipe.products)
    tasks = [
        partial(_examine, task, release.absolute(), list(tables), recipe.section(product), files)
        for product in products
        for task in (product.checks, partial(_pictures, product))
    ]

    def finish(invariants: Sequence[Check]) -> list[Check]:
        outcomes = workers.gather("checks and plots", futures)
        chapters = []
        for product, checks, pictures in zip(products, outcomes[::2], outcomes[1::2], strict=True):
            built = tuple(name for name in tables_of([product]) if name in tables)
            # A check that names no table bears on all of its product's.
            own = [check.model_copy(update={"tables": check.tables or built}) for check in checks]
            own += [check for check in invariants if check.tables[0] in built]
            chapters.append(Chapter(product.title, own, pictures))
        return _write_report(release, chapters)

    with workers.queued(tasks) as futures:
        yield finish


def _write_report(release: Path, chapters: Sequence[Chapter]) -> list[Check]:
    checks = [check for chapter in chapters for check in chapter.checks]
    write_checks(release, checks)
    write_text(release / registry.REPORT_PAGE, render_page(read_manifest(release), chapters))
    return checks


def _pictures(product: Product, built: Built) -> Iterator[Picture]:
    return map(to_picture, product.plots(built))


def _examine(
    task: Callable[[Built], Iterable[Any]],
    release: Path,
    tables: Sequence[str],
    settings: Any,
    files: Mapping[Reference, Path],
) -> list[Any]:
    with ExitStack() as stack:
        opened = {name: stack.enter_context(open_path(release / f"{name}.zarr")) for name in tables}
        return list(task(Built(settings, results_in(release), opened, files)))
