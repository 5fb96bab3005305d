"""From a recipe to a whole, checked release."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path

from filelock import FileLock, Timeout
from rich.console import Console

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.pipeline import runner as training
from qgptables.pipeline.product import Product, Table
from qgptables.pipeline.recipe import Recipe
from qgptables.pipeline.report.page import render_data_sheet
from qgptables.pipeline.stage import Results, Stage, StoredResults
from qgptables.pipeline.validation import present, require_invariants, write_report
from qgptables.pipeline.workers import Workers
from qgptables.pipeline.writing import raw_bytes, write_table
from qgptables.store.checks import Check
from qgptables.store.files import recover_folder, release_name, replacing_folder, write_text
from qgptables.store.manifest import MANIFEST, Manifest, read_manifest
from qgptables.store.references import References
from qgptables.store.registry import (
    REGISTRY,
    file_faults,
    file_names,
    hash_files,
    own_files,
    read_registry,
    require_unpublished,
    write_registry,
)
from qgptables.store.release_faults import inspect_twins, tables_of

_LIBRARIES = ("numpy", "scipy", "torch", "xarray", "netCDF4", "zarr", "dask")
_REPORT_BYTES = 20_000_000
_STOPPED = "No release was written, because an invariant failed"


def build(
    name: str,
    out: Path,
    recipe: Recipe,
    workers: Workers,
    *,
    only: Sequence[str],
    retrain: bool,
    replace: bool,
) -> list[Check] | None:
    """Write the release `out/name` and return its checks, or return None if it is up to date."""
    release = out / release_name(name)
    tables = _choose_tables(recipe, only)
    products = present(recipe, [table.schema.name for _, table in tables])
    stages = training.with_inputs(
        recipe, training.named_stages(recipe, [n for p in products for n in (p.name, *p.borrows)])
    )
    out.mkdir(parents=True, exist_ok=True)
    with _locked(release, workers.console):
        recover_folder(release)
        if release.exists() and not all(
            (release / file).is_file() for file in (MANIFEST, "recipe.toml")
        ):
            raise QgpTablesError(
                f"{release} exists and is not a release, so it is left alone. Choose another name."
            )
        if release.exists() and not replace:
            reason = (
                "--retrain would change it"
                if retrain
                else _difference(release, recipe, tables, stages)
            )
            if reason:
                raise QgpTablesError(
                    f"{release} exists, and {reason}. Choose a new name, or pass --replace."
                )
            return None
        if release.exists():
            _require_replaceable(release, recipe)
        _require_space(
            out, sum(2 * raw_bytes(table, recipe.section(p)) for p, table in tables) + _REPORT_BYTES
        )
        references = References()
        references.available(
            r for product in products for r in product.references
        )  # their faults must show early
        with replacing_folder(release) as folder:
            results = training.obtain(
                stages, workers, references, {s.name for s in stages} if retrain else set()
            )
            invariants = _write_contents(folder, name, recipe, tables, stages, results, workers)
            checks = write_report(folder, recipe, invariants, references, workers)
            require_invariants(checks, _STOPPED)
            write_registry(folder, hash_files(folder))
    return checks


def _choose_tables(recipe: Recipe, only: Sequence[str]) -> list[tuple[Product, Table]]:
    known = tables_of(recipe.products)
    for name in only:
        if name not in known:
            raise QgpTablesError(f"There is no table {name!r}. Choose from {', '.join(known)}.")
    return [
        (p, table)
        for p in recipe.products
        for table in p.tables
        if not only or table.schema.name in only
    ]


@contextmanager
def _locked(release: Path, console: Console) -> Iterator[None]:
    lock = FileLock(release.with_name(f".{release.name}.lock"))
    try:
        lock.acquire(blocking=False)
    except Timeout:
        console.print(f"Waiting for another build of {release}.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _require_replaceable(release: Path, recipe: Recipe) -> None:
    require_unpublished(release)
    if release.is_symlink():
        raise QgpTablesError(
            f"{release} is a link. Remove it, or give the folder that it leads to as --out."
        )
    if others := sorted(
        set(file_names(release)) - set(own_files(release, tables_of(recipe.products)))
    ):
        raise QgpTablesError(
            f"--replace would delete {release / others[0]}, which no build wrote. Move it away first."
        )


def _difference(
    release: Path, recipe: Recipe, tables: Sequence[tuple[Product, Table]], stages: Sequence[Stage]
) -> str:
    """Say how an existing release differs from the one asked for; nothing if it does not."""
    manifest = read_manifest(release)
    if not (release / REGISTRY).is_file():
        return f"it has no {REGISTRY}"
    if fault := next(file_faults(release, read_registry(release / REGISTRY)), None):
        return fault
    sameness = {
        "it was built by other code": manifest.code_sha256 == _code_sha256(),
        "its recipe differs": (release / "recipe.toml").read_text(encoding="utf-8")
        == recipe.to_toml(),
        "it holds other tables": set(manifest.tables) == {table.schema.name for _, table in tables},
        "its models differ": manifest.stages
        == {name: r.sha256 for name, r in training.stored(stages).items()},
    }
    return next((reason for reason, same in sameness.items() if not same), "")


def _code_sha256() -> str:
    sources = sorted(
        path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".jinja")
    )
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


def _require_space(out: Path, needed: int) -> None:
    free = shutil.disk_usage(out).free
    if free < needed:
        raise QgpTablesError(
            f"The release needs up to {needed / 1e6:.0f} MB, and {out} has {free / 1e6:.0f} MB free. "
            "Make room, or choose another --out."
        )


def _write_contents(
    folder: Path,
    name: str,
    recipe: Recipe,
    tables: Sequence[tuple[Product, Table]],
    stages: Sequence[Stage],
    results: Results,
    workers: Workers,
) -> list[Check]:
    """Write all but the report and the registry, and return the tables' invariants."""
    for stage, result in results.items():
        result.save(folder / "models" / f"{stage}.npz")
    attributes = {"release": name, "source": f"qgptables {__version__}", "license": "MIT"}
    for product, table in tables:
        write_table(
            folder, table, recipe.section(product), StoredResults(folder), attributes, workers
        )
        workers.console.print(f"Wrote {table.schema.name}.")
    tasks = [
        partial(inspect_twins, folder.absolute(), table.schema, table.invariants)
        for _, table in tables
    ]
    inspections = workers.run("invariants", tasks)
    invariants = [check for inspection in inspections for check in inspection.checks]
    require_invariants(invariants, _STOPPED)
    manifest = Manifest(
        format_version=1,
        name=name,
        code_version=__version__,
        code_sha256=_code_sha256(),
        libraries={library: version(library) for library in _LIBRARIES},
        stages={stage.name: results[stage.name].sha256 for stage in stages},
        references=list(
            dict.fromkeys(reference for stage in stages for reference in stage.references)
        ),
        tables={inspection.entry.description.name: inspection.entry for inspection in inspections},
    )
    write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
    write_text(folder / "recipe.toml", recipe.to_toml())
    write_text(folder / "README.md", render_data_sheet(manifest))
    return invariants
