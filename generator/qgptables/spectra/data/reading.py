"""Reads a user's correlator, as its mean with errors or a covariance."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.table import SKIP, UserTable, read_table
from qgptables.inputs.text import is_number, plain_name, split_heading
from qgptables.spectra.methods.correlator import Correlator

_VALUE = r"(g|c|corr|correlator)(tau|t)?"
_ERROR = r"(err|error|errors|std|stderr|stderror|standarderror|stddev|sig|sigma|uncertainty)"
_HEADINGS = {  # as `plain_name` spells them
    "tau": r"(tau|t|time)a?",
    "G": rf"{_VALUE}|value|mean",
    "error": rf"({_VALUE})?{_ERROR}|{_ERROR}{_VALUE}|(d|delta){_VALUE}",
    "relative_error": rf"rel(ative)?{_ERROR}",
    "sample": r"sample|cfg|conf|config|configuration|bin",
    "samples": r"samples",
    SKIP: r"(meff|effectivemass)(err|error)?|row|index|remarks?|comments?",  # no bearing
}
_ROLES = ("tau", "G", "error", "relative_error")
_PERCENT = 100
_SAME_ERRORS = 0.1  # errors are often printed with two digits
NAME_THEM = f"Name each column with --columns, from {', '.join(_HEADINGS)}"


class Reading(NamedTuple):
    correlator: Correlator
    account: str  # what was read, and what was skipped


def meaning(name: str) -> str | None:
    """Return what a column of this heading holds, if the heading is a known one."""
    fitting = (role for role, known in _HEADINGS.items() if re.fullmatch(known, plain_name(name)))
    return next(fitting, None)


def read_columns(path: Path, names: Sequence[str]) -> UserTable:
    """Return a file's columns under the user's names, or else without a row index or a tag."""
    table = read_table(path, meaning, is_named=bool(names))
    if names:
        bare = [split_heading(name)[0] for name in names]
        if unknown := [name for name in bare if name != SKIP and not meaning(name)]:
            raise QgpTablesError(f"There is no column {unknown[0]!r}. {NAME_THEM}.")
        return table.named(names)
    table = table.without_row_index()
    tags = np.unique(table.columns[0].cells)
    if len(tags) == 1 and len(table.columns) > 1 and not is_number(str(tags[0])):
        table = table.without(table.columns[0], f"the tag {tags[0]}")
    for column in table.columns:
        if meaning(column.name) == SKIP and len(table.columns) > 1:
            table = table.without(column, f"the column {column.name}")
    return table


def by_meaning(table: UserTable, allowed: Sequence[str]) -> dict[str, Column]:
    """Return the columns by what they hold. Any other column could change the answer."""
    found: dict[str, Column] = {}
    for column in table.columns:
        role = meaning(column.name)
        if role is None or role not in allowed or role in found:
            raise QgpTablesError(
                f"What the column {column.name!r} of {table.source} holds is not clear. "
                f"{NAME_THEM}."
            )
        found[role] = column
    return found


def read_correlator(
    path: Path,
    *,
    names: Sequence[str] = (),
    covariance: Path | None = None,
    relative_errors: bool = False,
) -> Reading:
    """Read tau, G and its error. A file with no header must have just these, in this order."""
    table = read_columns(path, names)
    columns = by_meaning(table, _ROLES) if table.has_header else _in_standard_order(table)
    if not {"tau", "G"} <= set(columns):
        raise QgpTablesError(f"{table.source} needs columns of tau and G. {NAME_THEM}.")
    tau = columns["tau"].numbers(None)
    value, error = _value_and_error(columns, relative_errors=relative_errors)
    used = [f"{role} from {column.name!r}" for role, column in columns.items()]
    if relative_errors:
        used.append("errors as relative ones")
    account = table.account(f"{table.rows} rows, with {', '.join(used)}")
    if covariance:
        matrix, its_account = _read_covariance(covariance)
        correlator = Correlator.with_covariance(tau, value, matrix)
        _require_same_errors(correlator, error, table.source)
        return Reading(correlator, f"{account}\n{its_account}")
    if error is None:
        raise QgpTablesError(
            f"{table.source} has no errors. Add a column of them, or pass --covariance."
        )
    return Reading(Correlator.with_errors(tau, value, error), account)


def _in_standard_order(table: UserTable) -> dict[str, Column]:
    order = ("tau", "G", "error")
    if len(table.columns) > len(order):
        raise QgpTablesError(
            f"Which of the {len(table.columns)} columns of {table.source} is which is not clear. "
            f"{NAME_THEM}. For samples, pass --samples."
        )
    return dict(zip(order, table.columns, strict=False))


def _value_and_error(
    columns: dict[str, Column], *, relative_errors: bool
) -> tuple[Array, Array | None]:
    of_value = columns["G"]
    of_errors = [columns[role] for role in ("error", "relative_error") if role in columns]
    if len(of_errors) + of_value.has_errors > 1:
        raise QgpTablesError(f"{of_value.source} gives its errors twice. {NAME_THEM}.")
    if relative_errors and not of_errors:
        raise QgpTablesError(f"{of_value.source} has no column for --relative-errors to apply to.")
    if of_value.has_errors:
        return of_value.values_and_errors()
    value = of_value.numbers(None)
    if not of_errors:
        return value, None
    (of_error,) = of_errors
    if of_error.unit == "%" or str(of_error.cells[0]).endswith("%"):
        return value, np.abs(value) * _percentages(of_error) / _PERCENT
    if relative_errors or "relative_error" in columns:
        return value, np.abs(value) * of_error.numbers("1")
    return value, of_error.numbers(of_value.unit)


def _percentages(column: Column) -> Array:
    if column.unit != "%" and not all(str(cell).endswith("%") for cell in column.cells):
        raise QgpTablesError(f"{column.place(0)} is in per cent, and others are not. Mend that.")
    return column.numbers("%")


def _read_covariance(path: Path) -> tuple[Array, str]:
    table = read_table(path, meaning)
    if table.has_header and len(table.columns) == table.rows + 1:
        table = table.without(table.columns[0], "the rows' labels")
    matrix = np.column_stack([column.numbers(None) for column in table.columns])
    return matrix, table.account(f"a covariance of {table.rows} x {len(table.columns)}")


def _require_same_errors(correlator: Correlator, error: Array | None, source: str) -> None:
    if error is None:
        return
    is_other = np.abs(error / correlator.error - 1) > _SAME_ERRORS
    for row in np.flatnonzero(is_other):
        raise QgpTablesError(
            f"At tau = {correlator.tau[row]:g} the error is {error[row]:.3g} in {source}, but "
            f"{correlator.error[row]:.3g} by the covariance, which must be that of the mean. "
            "Give only the one that is right."
        )
