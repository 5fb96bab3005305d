"""The table `eos` at given energy and charge densities: the exact inverse of its model."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.quantities import whole_number
from qgptables.core.status import Status
from qgptables.eos.api import POINT, ExactTable
from qgptables.inputs.text import MISSING
from qgptables.query.evaluation import FOR_NAN, Values, in_batches
from qgptables.query.points import DENSITIES, MODEL_CHOICE, Points, described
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

    choices = _model_choices(points, allow_missing=allow_outside)
    found: Values = {name: np.full(points.count, np.nan) for name in (*POINT, *names, "status")}
    for flag in found.keys() & schema.flags:
        found[flag] = np.full(points.count, Status.UNPHYSICAL, np.int8)

    for (member, afterburner), rows in choices.groupby(list(MODEL_CHOICE)).indices.items():
        exact = ExactTable(release, schema.name, whole_number(member, "member"), afterburner)
        state = exact.inverse(np.array([densities[rows] for densities in given.values()]))
        solved = state.status != Status.UNPHYSICAL
        if not solved.all() and not allow_outside:
            raise OutOfRangeError(
                f"The model has no physical state at {described(points, rows[solved.argmin()])}. "
                f"Its domain is {exact.domain}. Densities that are left out are 0, "
                f"and the units are GeV and fm. {FOR_NAN}"
            )
        inside = {name: getattr(state, name)[solved] for name in (*POINT, "status")}
        values = in_batches(exact, inside, schema, names, int(solved.sum()))
        for name, array in (inside | values).items():
            found[name][rows[solved]] = array

    labels = choices.fillna({"afterburner": ""})
    asked_for = {name: labels[name].to_numpy() for name in MODEL_CHOICE if name in points.columns}
    return asked_for | given | found


def _model_choices(points: Points, *, allow_missing: bool) -> pd.DataFrame:
    """Return each point's member and afterburner. A point that lacks one is in no group."""
    member, afterburner = (points.column(name, each.default) for name, each in MODEL_CHOICE.items())
    choices = pd.DataFrame(index=range(points.count))
    choices["member"] = np.resize(member.numbers(allow_missing=allow_missing), points.count)
    labels = pd.Series(np.resize(np.array(afterburner.cells, dtype=object), points.count))
    labels = labels.map(str)
    choices["afterburner"] = labels.mask(allow_missing & labels.str.lower().isin(MISSING))
    return choices


def _require_densities_alone(points: Points) -> None:
    if others := [name for name in points.columns if name not in (*DENSITIES, *MODEL_CHOICE)]:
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
    printed = (*MODEL_CHOICE, *DENSITIES, *POINT, "status")
    names = [name for name in asked or schema.variables if name not in printed]
    flags = [schema.variables[name].own_flag for name in names]
    return list(dict.fromkeys([*names, *filter(None, flags)]))
