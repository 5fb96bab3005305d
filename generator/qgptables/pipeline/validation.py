"""Compares a release with the references, and writes its report."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.product import Evidence, Product
from qgptables.pipeline.recipe import Recipe, load_recipe
from qgptables.pipeline.report.page import Chapter, Picture, render_page, to_picture
from qgptables.pipeline.stage import StoredResults
from qgptables.pipeline.workers import Workers
from qgptables.store.checks import Check, select, write_checks
from qgptables.store.files import write_text
from qgptables.store.manifest import read_manifest
from qgptables.store.reading import open_path
from qgptables.store.references import Reference, References
from qgptables.store.registry import (
    REGISTRY,
    REPORT_FILES,
    hash_files,
    read_registry,
    require_unpublished,
    write_registry,
)
from qgptables.store.release_faults import check_tables, checksums, tables_of


def validate(release: Path, products: Sequence[Product], workers: Workers) -> list[Check]:
    """Rewrite `report/` and its lines in the registry. Nothing is written unless every comparison can run."""
    manifest, hashes = read_manifest(release), read_registry(release / REGISTRY)
    require_unpublished(release)
    kept = {name: sha256 for name, sha256 in hashes.items() if name not in REPORT_FILES}
    require_invariants([checksums(release, kept)], f"{release} is damaged")
    references = References()
    recipe = load_recipe(release / "recipe.toml", products)
    references.paths(
        r for product in present(recipe, list(manifest.tables)) for r in product.references
    )
    checks = write_report(
        release, recipe, check_tables(release, tables_of(products)), references, workers
    )
    write_registry(release, kept | hash_files(release, REPORT_FILES))
    return checks


def require_invariants(checks: Sequence[Check], consequence: str) -> None:
    if failed := select(checks, "invariant", "failed"):
        raise QgpTablesError(
            f"{consequence}:" + "".join(f"\n  {check.describe()}" for check in failed)
        )


def present(recipe: Recipe, tables: Sequence[str]) -> list[Product]:
    return [p for p in recipe.products if any(table.schema.name in tables for table in p.tables)]


def write_report(
    release: Path,
    recipe: Recipe,
    invariants: Sequence[Check],
    references: References,
    workers: Workers,
) -> list[Check]:
    manifest = read_manifest(release)
    products = present(recipe, list(manifest.tables))
    tasks = [
        partial(
            _assess,
            release.absolute(),
            product,
            recipe.section(product),
            references.available(product.references),
            part,
        )
        for product in products
        for part in ("checks", "plots")
    ]
    if references.failure:
        workers.console.print(
            f"Comparisons that need reference data are not run. {references.failure}"
        )
    outcomes = workers.run("checks and plots", tasks)
    chapters = []
    for product, checks, pictures in zip(products, outcomes[::2], outcomes[1::2], strict=True):
        names = tuple(
            table.schema.name for table in product.tables if table.schema.name in manifest.tables
        )
        own = [check.model_copy(update={"tables": check.tables or names}) for check in checks]
        chapters.append(
            Chapter(
                product.title, [*own, *(c for c in invariants if c.tables[0] in names)], pictures
            )
        )
    checks = [check for chapter in chapters for check in chapter.checks]
    write_checks(release, checks)
    write_text(release / "report" / "index.html", render_page(manifest, chapters))
    return checks


def _assess(
    release: Path, product: Product, settings: Any, files: dict[Reference, Path], part: str
) -> list[Check] | list[Picture]:
    manifest = read_manifest(release)
    with ExitStack() as stack:
        tables = {
            name: stack.enter_context(open_path(release / f"{name}.nc")) for name in manifest.tables
        }
        evidence = Evidence(settings, StoredResults(release), tables, files)
        return (
            list(product.checks(evidence))
            if part == "checks"
            else [to_picture(p) for p in product.plots(evidence)]
        )
