"""Reads a user's correlator, as its mean with errors or a covariance."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.quantities import is_per_cent
from qgptables.inputs.column import Column
from qgptables.inputs.files import read_table
from qgptables.inputs.table import SKIP, Layout, UserTable, Vocabulary
from qgptables.inputs.text import is_number, plain_name, split_heading
from qgptables.spectra.methods.correlator import Correlator

_TIME = r"(tau|t|time)(/a)?"
_VALUE = rf"(g|c|corr|correlator)(tau|t|\({_TIME}\))?"
_ERROR = r"(err|error|errors|std|stderr|stderror|standarderror|stddev|sig|sigma|uncertainty)"
_ABSOLUTE = rf"({_VALUE})?{_ERROR}|{_ERROR}({_VALUE}|\({_VALUE}\))|(d|delta){_VALUE}"
_HEADINGS = {  # as `plain_name` spells them
    "tau": _TIME,
    "G": rf"{_VALUE}|value|mean",
    "error": _ABSOLUTE,
    "relative_error": rf"rel(ative)?{_ERROR}|({_ABSOLUTE})/{_VALUE}",
    "sample": r"sample|cfg|conf|config|configuration|bin",
    "samples": r"samples",
    SKIP: r"(meff|effectivemass)(err|error)?|row|index|remarks?|comments?",  # no bearing
}
_ROLES = ("tau", "G", "error", "relative_error")
_SAME_ERRORS = 0.1  # errors are often printed with two digits
NAME_THEM = f"Name each column with --columns, from {', '.join(_HEADINGS)}"


class Reading(NamedTuple):
    correlator: Correlator
    account: str  # what was read, and what was skipped


def meaning(name: str) -> str | None:
    """Return what a column of this heading holds, if the heading is a known one."""
    fitting = (role for role, known in _HEADINGS.items() if re.fullmatch(known, plain_name(name)))
    return next(fitting, None)


_VOCABULARY = Vocabulary(
    meaning,
    "qgptables.reconstruct on qgptables.Correlator.with_errors(tau, G, error), or on "
    'Correlator.from_samples(tau, samples, "raw")',
    idle=_HEADINGS.keys() - {"relative_error"},
    usual=("tau", "G", "error"),
)


def read_columns(path: Path, layout: Layout) -> UserTable:
    """Return a file's columns under the user's names, or else without a row index or a tag."""
    for name, _ in map(split_heading, layout.names):
        if name != SKIP and not meaning(name):
            raise QgpTablesError(f"There is no column {name!r}. {NAME_THEM}.")
    table = read_table(path, _VOCABULARY, layout)
    if layout.names:
        return table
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
    layout: Layout = Layout(),  # noqa: B008 - it is immutable
    *,
    covariance: Path | None = None,
    relative_errors: bool = False,
) -> Reading:
    """Read tau, G and its error. A file with no header must have just these, in this order."""
    table = read_columns(path, layout)
    columns = by_meaning(table, _ROLES) if table.has_header else _in_standard_order(table)
    if not {"tau", "G"} <= set(columns):
        raise QgpTablesError(f"{table.source} needs columns of tau and G. {NAME_THEM}.")
    tau = columns["tau"].numbers(None)
    value, error, kind = _value_and_error(columns, relative_errors=relative_errors)
    used = [f"{role} from {column.described(None)}" for role, column in columns.items()]
    if error is not None:
        used.append(f"errors as {kind} ones")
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
    order = _VOCABULARY.usual
    if len(table.columns) > len(order):
        raise QgpTablesError(
            f"Which of the {len(table.columns)} columns of {table.source} is which is not clear. "
            f"{NAME_THEM}. For samples, pass --samples."
        )
    if len(table.columns) == len(order) and (table.columns[-1].numbers("1") <= 0).sum() > 1:
        raise QgpTablesError(
            f"The third column of {table.source} is not positive, so it is no error. If it is an "
            "imaginary part, pass --columns tau,G,- with --covariance or --samples."
        )
    return dict(zip(order, table.columns, strict=False))


def _value_and_error(
    columns: dict[str, Column], *, relative_errors: bool
) -> tuple[Array, Array | None, str]:
    """Return G, its absolute error if there is one, and whether the file's is relative."""
    of_value = columns["G"]
    of_errors = [columns[role] for role in ("error", "relative_error") if role in columns]
    if len(of_errors) + of_value.has_errors > 1:
        raise QgpTablesError(f"{of_value.source} gives its errors twice. {NAME_THEM}.")
    if relative_errors and not of_errors:
        raise QgpTablesError(f"{of_value.source} has no column for --relative-errors to apply to.")
    if of_value.has_errors:
        return *of_value.values_and_errors(), "absolute"
    value = of_value.numbers(None)
    if not of_errors:
        return value, None, ""
    (of_error,) = of_errors
    in_per_cent = np.strings.endswith(np.asarray(of_error.cells, np.dtypes.StringDType()), "%")
    if in_per_cent.any() and not (in_per_cent.all() or of_error.unit):
        place = of_error.place(int(in_per_cent.argmax()))
        raise QgpTablesError(f"{place} is in per cent, and others are not. Mend that.")
    is_share = in_per_cent.any() or is_per_cent(of_error.unit)
    if is_share or relative_errors or "relative_error" in columns:
        return value, np.abs(value) * of_error.numbers("1"), "relative"
    return value, of_error.numbers(of_value.unit or "1"), "absolute"


def _read_covariance(path: Path) -> tuple[Array, str]:
    table = read_table(path, _VOCABULARY._replace(meaning=lambda _: None), Layout())
    if table.has_header and len(table.columns) == table.rows + 1:
        table = table.without(table.columns[0], "the rows' labels")
    matrix = np.column_stack([column.numbers("1") for column in table.columns])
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
