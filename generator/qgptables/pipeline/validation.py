"""Compares a release with the references, and writes its report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from qgptables.pipeline.product import Evidence, Product, makers_of, references_of, tables_of
from qgptables.pipeline.recipe import Recipe, load_recipe
from qgptables.pipeline.report.page import Chapter, Picture, render_page, to_picture
from qgptables.pipeline.workers import Workers
from qgptables.store import registry
from qgptables.store.checks import Check, require_invariants, write_checks
from qgptables.store.files import final_name, write_text
from qgptables.store.manifest import read_manifest
from qgptables.store.models import StoredResults
from qgptables.store.reading import open_path
from qgptables.store.recipe_file import RECIPE
from qgptables.store.references import Reference, References
from qgptables.store.release_checks import check_files, check_tables
from qgptables.store.stamping import stamp, stamp_of


def validate(release: Path, products: Sequence[Product], workers: Workers) -> list[Check]:
    """Rewrite `report/` and the tables' verdicts, but only if every comparison can run."""
    manifest = read_manifest(release)
    listed = registry.read_registry(release / registry.REGISTRY)
    registry.require_unpublished(release)
    require_invariants(
        [check_files(release, apart_from=registry.REPORT_FILES)], f"{release} is damaged"
    )
    _clear_leftovers(release, listed)
    recipe = load_recipe(release / RECIPE, products)
    files = References().paths(references_of(makers_of(manifest.tables, products)))
    invariants = check_tables(release, tables_of(products))
    checks = write_report(release, recipe, invariants, files, workers)
    registry.write_registry(release, listed | registry.hash_files(release, registry.REPORT_FILES))
    stamp(release, [table for table in manifest.tables if stamp_of(release, table)], checks)
    return checks


def _clear_leftovers(release: Path, listed: Mapping[str, str]) -> None:
    """Delete the temporary copies of the release's own files that a killed run left."""
    for name in registry.file_names(release):
        if name not in listed and final_name(name) in (*listed, registry.REGISTRY):
            (release / name).unlink()


def write_report(
    release: Path,
    recipe: Recipe,
    invariants: Sequence[Check],
    files: Mapping[Reference, Path],
    workers: Workers,
) -> list[Check]:
    """Run every product's checks and plots, write `report/`, and return all the checks."""
    manifest = read_manifest(release)
    products = makers_of(manifest.tables, recipe.products)
    tasks = [
        partial(task, release.absolute(), product, recipe.section(product), files)
        for product in products
        for task in (_checks_of, _pictures_of)
    ]
    outcomes = workers.run("checks and plots", tasks)
    chapters = []
    for product, checks, pictures in zip(products, outcomes[::2], outcomes[1::2], strict=True):
        tables = tuple(name for name in tables_of([product]) if name in manifest.tables)
        # A check that names no table bears on all of its product's.
        own = [check.model_copy(update={"tables": check.tables or tables}) for check in checks]
        own += [check for check in invariants if check.tables[0] in tables]
        chapters.append(Chapter(product.title, own, pictures))
    all_checks = [check for chapter in chapters for check in chapter.checks]
    write_checks(release, all_checks)
    write_text(release / registry.REPORT_PAGE, render_page(manifest, chapters))
    return all_checks


def _checks_of(
    release: Path, product: Product, settings: Any, files: Mapping[Reference, Path]
) -> list[Check]:
    with _evidence(release, settings, files) as evidence:
        return list(product.checks(evidence))


def _pictures_of(
    release: Path, product: Product, settings: Any, files: Mapping[Reference, Path]
) -> list[Picture]:
    with _evidence(release, settings, files) as evidence:
        return [to_picture(plot) for plot in product.plots(evidence)]


@contextmanager
def _evidence(release: Path, settings: Any, files: Mapping[Reference, Path]) -> Iterator[Evidence]:
    with ExitStack() as stack:
        tables = {
            name: stack.enter_context(open_path(release / f"{name}.nc"))
            for name in read_manifest(release).tables
        }
        yield Evidence(settings, StoredResults(release), tables, files)
