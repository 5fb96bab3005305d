"""The table `eos` at given energy and charge densities: the exact inverse of its model."""

from collections.abc import Sequence

import numpy as np

from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.status import Status
from qgptables.eos.api import POINT, ExactTable
from qgptables.query.evaluation import FOR_NAN, Values, in_batches
from qgptables.query.points import DENSITIES, Points, described
from qgptables.store.access.release import StoredRelease
from qgptables.store.contents.schema import TableSchema


def evaluate(
    release: StoredRelease,
    schema: TableSchema,
    points: Points,
    asked: Sequence[str],
    *,
    allow_outside: bool,
) -> Values:
    """Return the densities, T and mu, and the variables asked for, or else all."""
    _require_densities_alone(points)
    names = _chosen_variables(schema, asked)
    given: Values = {}
    for name in DENSITIES:
        column = points.column(name, default=0)
        numbers = column.numbers(schema.variables[name].units, allow_missing=allow_outside)
        given[name] = np.broadcast_to(numbers, points.count)

    exact = ExactTable(release, schema.name)
    state = exact.inverse(np.array(list(given.values())))
    solved = state.status != Status.UNPHYSICAL
    if not solved.all() and not allow_outside:
        raise OutOfRangeError(
            f"The model has no physical state at {described(points, int(solved.argmin()))}. "
            f"Its domain is {exact.domain}. Densities that are left out are 0, "
            f"and the units are GeV and fm. {FOR_NAN}"
        )

    found = {name: getattr(state, name) for name in POINT}
    inside = {name: values[solved] for name, values in found.items()}
    for name, values in in_batches(exact, inside, schema, names, int(solved.sum())).items():
        blank = Status.UNPHYSICAL if name in schema.flags else np.nan
        found[name] = np.full(points.count, blank, values.dtype)
        found[name][solved] = values
    return given | found | {"status": state.status}


def _require_densities_alone(points: Points) -> None:
    if others := [name for name in points.columns if name not in DENSITIES]:
        densities = [name for name in points.columns if name in DENSITIES]
        raise QgpTablesError(
            f"Give T and mu, or densities, but not both {others[0]} and {densities[0]}. "
            "A column of a file can be passed through with --keep."
        )
    if DENSITIES[0] not in points.columns:
        raise QgpTablesError(f"Densities need an {DENSITIES[0]}, as in {DENSITIES[0]}=VALUE.")


def _chosen_variables(schema: TableSchema, asked: Sequence[str]) -> list[str]:
    """Return the variables to compute, beside those that are always printed."""
    for name in asked:
        if name not in schema.everything:
            raise QgpTablesError(
                f"eos has no variable {name!r}. Choose from {', '.join(schema.everything)}."
            )
    printed = (*DENSITIES, *POINT, "status")
    names = [name for name in asked or schema.variables if name not in printed]
    flags = [schema.variables[name].own_flag for name in names]
    return list(dict.fromkeys([*names, *filter(None, flags)]))
