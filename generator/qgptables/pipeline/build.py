"""From a recipe to a whole, checked release."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property, partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from qgptables import __version__
from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.cache import stored
from qgptables.pipeline.code import CODE_SHA256
from qgptables.pipeline.locking import locked
from qgptables.pipeline.notice import require_extra
from qgptables.pipeline.product import Product, Table, makers_of, references_of, tables_of
from qgptables.pipeline.recipe import Recipe
from qgptables.pipeline.report.page import render_data_sheet
from qgptables.pipeline.runner import forget_retraining, obtain
from qgptables.pipeline.stage import Stage
from qgptables.pipeline.validation import started_report
from qgptables.pipeline.workers import Task, Workers
from qgptables.pipeline.writing import copy_to_netcdf, prepare_zarr, raw_bytes
from qgptables.store.access.models import MODELS, results_in, save_models
from qgptables.store.checking.release_checks import joined
from qgptables.store.checking.table_checks import Outcome, check_table, invariants_of
from qgptables.store.contents import registry
from qgptables.store.contents.checks import Check, require_invariants
from qgptables.store.contents.manifest import Manifest, TableEntry, read_manifest
from qgptables.store.contents.registry import MANIFEST
from qgptables.store.contents.schema import TableSchema
from qgptables.store.contents.values import MADE_FROM
from qgptables.store.files import release_name, write_text
from qgptables.store.migrations import FORMAT_VERSION
from qgptables.store.recipe_file import RECIPE, read_toml
from qgptables.store.references import Reference, References
from qgptables.store.result import Results
from qgptables.store.writing.stamping import stamp_new
from qgptables.store.writing.swapping import Swap, unvouched_files

_Hashes = dict[str, str]  # of the results, by the name of the stage

# Only training needs torch, so it may be absent.
_LIBRARIES = ("numpy", "scipy", "torch", "xarray", "netCDF4", "zarr", "dask")
_FORMATS_PER_TABLE = 2
_REPORT_BYTES = 20_000_000
_DATA_SHEET = "README.md"
_STOPPED = "No release was written, because an invariant failed"


@dataclass(frozen=True)
class _Plan:
    """What a release is to hold."""

    name: str
    recipe: Recipe
    table_names: Sequence[str]

    @cached_property
    def products(self) -> list[Product]:
        return makers_of(self.table_names, self.recipe.products)

    @cached_property
    def tables(self) -> list[tuple[Table, object]]:
        """Each table, with its product's section of the recipe."""
        return [
            (table, self.recipe.section(product))
            for product in self.products
            for table in product.tables
            if table.name in self.table_names
        ]

    @cached_property
    def stages(self) -> list[Stage]:
        return self.recipe.stages_for(self.table_names)


def build(
    name: str,
    out: Path,
    recipe: Recipe,
    workers: Workers,
    *,
    only: Sequence[str] = (),
    retrain: bool = False,
    replace: bool = False,
) -> list[Check] | None:
    """Write the release `out/name` and return its checks, or return None if it is up to date."""
    release = out / release_name(name)
    plan = _Plan(name, recipe, _chosen_tables(recipe, only))
    again = plan.stages if retrain else []
    require_extra(plan.stages, [stage.name for stage in again], workers)
    out.mkdir(parents=True, exist_ok=True)
    with locked(release, workers.console):
        swap = Swap(release, _built_names(recipe))
        swap.recover()
        if release.exists():
            _require_release(release)
            if not replace:
                _require_up_to_date(release, plan, retrain=retrain)
                return None
            _require_replaceable(release, plan, allowed=replace)
        _require_space(out, plan)
        references = References()
        files = _reference_files(plan, references, workers)  # their faults must show early
        # A build takes long, so what stands in its place is judged again at the end.
        require_free = partial(_require_replaceable, release, plan, allowed=replace)
        with swap.new_release(require_free) as folder:
            models = _write_models(folder, plan, obtain(plan.stages, workers, references, again))
            _write_zarr_tables(folder, plan, models, workers)
            checks = _complete(folder, plan, models, files, workers)
            stamp_new(folder, checks)
            registry.write_registry(folder, registry.hash_files(folder))
        forget_retraining(again)
    return checks


def _reference_files(
    plan: _Plan, references: References, workers: Workers
) -> dict[Reference, Path]:
    files = references.available(references_of(plan.products))
    if missing := references.failure:
        workers.console.print(f"Comparisons that need reference data are not run. {missing}")
    return files


def _chosen_tables(recipe: Recipe, only: Sequence[str]) -> Sequence[str]:
    known = [
        table.name
        for product in recipe.products
        for table in product.tables
        if table.is_defined(recipe.section(product))
    ]
    for name in only:
        if name not in known:
            raise QgpTablesError(
                f"There is no table {name!r} in this recipe. Choose from {', '.join(known)}."
            )
    return only or known


def _built_names(recipe: Recipe) -> set[str]:
    names = {MANIFEST, RECIPE, _DATA_SHEET, registry.REGISTRY, *registry.REPORT_FILES}
    names |= {f"{MODELS}/{stage.name}.npz" for stage in recipe.stages}
    for table in tables_of(recipe.products):
        names |= {f"{table}.nc", f"{table}.zarr"}
    return names


def _require_release(release: Path) -> None:
    if not all((release / name).is_file() for name in (MANIFEST, RECIPE)):
        raise QgpTablesError(
            f"{release} exists and is not a release, so it is left alone. Choose another name."
        )


def _require_up_to_date(release: Path, plan: _Plan, *, retrain: bool) -> None:
    reason = "--retrain would change it" if retrain else next(_differences(release, plan), None)
    if reason:
        raise QgpTablesError(
            f"{release} exists, and {reason}. Choose a new name, or pass --replace."
        )


def _differences(release: Path, plan: _Plan) -> Iterator[str]:
    """Yield how an existing release differs from the one asked for."""
    manifest = read_manifest(release)
    if not (release / registry.REGISTRY).is_file():
        yield f"it has no {registry.REGISTRY}"
        return
    yield from registry.file_faults(release, registry.read_registry(release / registry.REGISTRY))
    if manifest.code_sha256 != CODE_SHA256:
        yield "it was built by other code"
    if (release / RECIPE).read_text(encoding="utf-8") != plan.recipe.to_toml():
        yield "its recipe differs"
    if set(manifest.tables) != set(plan.table_names):
        yield "it holds other tables"
    if manifest.stages != _hashes(stored(plan.stages)):
        yield "its models differ"


def _require_replaceable(release: Path, plan: _Plan, *, allowed: bool) -> None:
    if not allowed:
        raise QgpTablesError(
            f"{release} appeared during the build, so it is left alone. Choose another name."
        )
    registry.require_unpublished(release)
    if release.is_symlink():
        raise QgpTablesError(
            f"{release} is a link. Remove it, or give the folder that it leads to as --out."
        )
    if others := unvouched_files(release):
        more = f" and {len(others) - 1} more" if len(others) > 1 else ""
        raise QgpTablesError(
            f"--replace would delete {release / others[0]}{more}, which no build wrote or which "
            "was changed since. Move such files away first, or choose a new name."
        )
    held = [name for name in tables_of(plan.recipe.products) if (release / f"{name}.nc").exists()]
    if dropped := [name for name in held if name not in plan.table_names]:
        raise QgpTablesError(
            f"--replace would drop {', '.join(dropped)} from {release}. "
            "Add them to --only, or choose a new name."
        )


def _require_space(out: Path, plan: _Plan) -> None:
    table_bytes = sum(raw_bytes(table, settings) for table, settings in plan.tables)
    needed = _FORMATS_PER_TABLE * table_bytes + _REPORT_BYTES
    free = shutil.disk_usage(out).free
    if free < needed:
        raise QgpTablesError(
            f"The release needs up to {needed / 1e6:.0f} MB, and {out} has {free / 1e6:.0f} MB "
            "free. Make room, or choose another --out."
        )


def _write_models(folder: Path, plan: _Plan, results: Results) -> _Hashes:
    """Write them with their recipe. Everything else is made from these files."""
    write_text(folder / RECIPE, plan.recipe.to_toml())
    save_models(folder, results)
    return _hashes(results)


def _write_zarr_tables(folder: Path, plan: _Plan, models: _Hashes, workers: Workers) -> None:
    attributes = {"release": plan.name, "source": f"qgptables {__version__}", "license": "MIT"}
    with ExitStack() as queue:
        futures = {}
        for table, settings in plan.tables:
            own = attributes | {MADE_FROM: _made_from(folder, table, plan.recipe, models)}
            tasks = prepare_zarr(folder, table, settings, results_in(folder), own)
            futures[table.name] = queue.enter_context(workers.queued(tasks))
        for name in futures:
            workers.gather(name, futures[name])
            workers.console.print(f"Wrote {name}.")


def _made_from(folder: Path, table: Table, recipe: Recipe, models: _Hashes) -> str:
    (product,) = makers_of([table.name], recipe.products)
    section = read_toml(folder / RECIPE)[product.name]
    used = {stage.name: models[stage.name] for stage in recipe.stages_for([table.name])}
    return json.dumps({"recipe": {product.name: section}, "models": used})


def _complete(
    folder: Path, plan: _Plan, models: _Hashes, files: Mapping[Reference, Path], workers: Workers
) -> list[Check]:
    """Add the NetCDF copies, the manifest and the report, and return all the checks."""
    names = [table.name for table, _ in plan.tables]
    # One process writes a NetCDF file. Meanwhile the others go on to the report.
    with (
        workers.queued(list(_copying_tasks(folder.absolute(), plan))) as copying,
        started_report(folder, plan.recipe, names, files, workers) as finish_report,
    ):
        found = workers.gather("NetCDF and invariants", copying)
        outcomes = list(map(joined, names, found[::2], found[1::2]))
        invariants = [check for outcome in outcomes for check in outcome.checks]
        require_invariants(invariants, _STOPPED)
        manifest = _manifest(plan, models, [each.entry for each in outcomes if each.entry])
        write_text(folder / MANIFEST, manifest.model_dump_json(indent=1) + "\n")
        write_text(folder / _DATA_SHEET, render_data_sheet(manifest))
        checks = finish_report(invariants)
    require_invariants(checks, _STOPPED)
    return checks


def _copying_tasks(folder: Path, plan: _Plan) -> Iterator[Task]:
    """Yield two for each table: one gives the outcome of its NetCDF file, one that of its Zarr.

    The invariants go with the Zarr, since the copying is the longest task.
    """
    for table, settings in plan.tables:
        schema = table.schema_for(settings)
        yield partial(_copy_and_check, folder, schema)
        invariants = invariants_of(schema, table.invariants)
        yield partial(check_table, folder / f"{table.name}.zarr", schema, invariants)


def _copy_and_check(folder: Path, schema: TableSchema) -> Outcome:
    copy_to_netcdf(folder, schema)
    return check_table(folder / f"{schema.name}.nc", schema, ())


def _manifest(plan: _Plan, models: _Hashes, tables: Sequence[TableEntry]) -> Manifest:
    fitted_to = (reference for stage in plan.stages for reference in stage.references)
    return Manifest(
        format_version=FORMAT_VERSION,
        name=plan.name,
        code_version=__version__,
        code_sha256=CODE_SHA256,
        libraries={name: version(name) for name in _LIBRARIES if find_spec(name)},
        stages=models,
        references=list(dict.fromkeys(fitted_to)),
        tables={entry.description.name: entry for entry in tables},
    )


def _hashes(results: Results) -> _Hashes:
    return {name: result.sha256 for name, result in results.items()}
