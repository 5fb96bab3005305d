"""Chooses how a table of a release is evaluated: by its model, or between its nodes."""

from collections.abc import Sequence
from pathlib import Path

from qgptables.query import evaluation
from qgptables.query.evaluation import Evaluator, Values
from qgptables.query.interpolator import Interpolator
from qgptables.query.points import DENSITIES, Points
from qgptables.store.access.reading import manifest_in, open_in
from qgptables.store.contents.registry import listed_entries
from qgptables.store.contents.schema import TableSchema

_EXACT_TABLES = ("eos", "eos_neutral", "eos_matched")


def schema_in(release: Path, table: str) -> TableSchema:
    tables = manifest_in(release).tables
    listed_entries(release, f"{table}.nc")  # it says so if there is no such table
    return tables[table].description


def values_at(
    release: Path, schema: TableSchema, points: Points, asked: Sequence[str], *, allow_outside: bool
) -> Values:
    """Return the points' coordinates, and the variables asked for, or else all that they allow."""
    if any(name in DENSITIES for name in points.columns):
        from qgptables.query import by_densities  # it loads the compiler

        return by_densities.evaluate(release, schema, points, asked, allow_outside=allow_outside)
    names = evaluation.chosen_variables(schema, points, asked)
    axes, evaluator = _evaluator(release, schema, names)
    return evaluation.evaluate(axes, schema, points, names, evaluator, allow_outside=allow_outside)


def _evaluator(
    release: Path, schema: TableSchema, names: Sequence[str]
) -> tuple[Values, Evaluator]:
    if schema.name in _EXACT_TABLES:
        from qgptables.query import exact  # so does this

        return exact.axes_of(release, schema.name), exact.exact_evaluator(release, schema.name)
    with open_in(release, schema.name) as table:
        axes = {name: table[name].values for name in schema.coordinates}
        return axes, Interpolator(table, schema, names)
