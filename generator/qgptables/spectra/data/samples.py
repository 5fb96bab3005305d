"""Reads the samples of a user's correlator, in any of three layouts.

In a file with no header only the numbers can show that a column is no sample. Such signs never
decide anything: they lead to a refusal, which --columns settles.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.table import SKIP, UserTable
from qgptables.spectra.data.reading import Reading, by_meaning, meaning, read_columns
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.names import Resampling

_LAYOUTS = (
    "Name the columns with --columns: tau,samples for a row for each time; sample,tau,G for a row "
    f"for each number; samples with --tau-start for a row for each sample. {SKIP} leaves one out."
)
_FEWEST_TO_JUDGE = 5
_STRAY = 20  # a column that is typically this many deviations from the others is something else
_LIKE_THE_MEAN = 0.1  # of the standard error; a true sample is sqrt(n) standard errors from it


def read_samples(
    path: Path,
    kind: Resampling,
    *,
    names: Sequence[str] = (),
    tau_start: float | None = None,
    tau_step: float = 1.0,
) -> Reading:
    """With `tau_start`, each row is a sample. Without, each is a time or a single number."""
    table = read_columns(path, names)
    roles = [meaning(column.name) for column in table.columns]
    if tau_start is not None:
        samples = _matrix(table, table.columns, is_named=bool(names))
        if not names:
            _refuse_counters(table, samples)
        tau = tau_start + tau_step * np.arange(samples.shape[1])
    elif {"tau", "G"} <= set(roles) and len(roles) <= len(("sample", "tau", "G", "error")):
        table, tau, samples = _long_format(table)
    else:
        tau, samples = _by_time(table, is_named=bool(names))
    what = f"{len(samples)} {kind} samples at {len(tau)} times, from {tau.min():g} to {tau.max():g}"
    return Reading(Correlator.from_samples(tau, samples, kind), table.account(what))


def _matrix(table: UserTable, columns: Sequence[Column], *, is_named: bool) -> Array:
    """Return the columns' numbers. Their headings must be alike but for a number, as cfg0 is."""
    stems = {re.sub(r"[\d.]", "", column.name) for column in columns}
    if len(stems) != 1 or (is_named and stems != {"samples"}):
        raise QgpTablesError(
            f"Which columns of {table.source} are samples is not clear. {_LAYOUTS}"
        )
    return np.column_stack([column.numbers(None) for column in columns])


def _by_time(table: UserTable, *, is_named: bool) -> tuple[Array, Array]:
    first, *rest = sorted(table.columns, key=lambda column: meaning(column.name) != "tau")
    may_be_tau = meaning(first.name) == "tau" or not table.has_header or not first.name
    if not may_be_tau or not (is_named or np.all(np.diff(first.numbers(None)) > 0)):
        raise QgpTablesError(f"The first column of {table.source} is not a rising tau. {_LAYOUTS}")
    samples = _matrix(table, rest, is_named=is_named).T
    if not is_named:
        _refuse_summaries(table.source, rest, samples)
    return first.numbers(None), samples


def _long_format(table: UserTable) -> tuple[UserTable, Array, Array]:
    columns = by_meaning(table, ["sample", "tau", "G", "error"])
    if "error" in columns:
        table = table.without(columns["error"], "the errors, since the samples give them")
    numbers = pd.DataFrame({role: columns[role].numbers(None) for role in ("tau", "G")})
    if "sample" in columns:
        numbers["sample"] = np.asarray(columns["sample"].cells).tolist()
    else:  # whole correlators follow one another
        numbers["sample"] = (numbers["tau"] == numbers["tau"][0]).cumsum()
    for row in np.flatnonzero(numbers.duplicated(["sample", "tau"])):
        raise QgpTablesError(f"{columns['tau'].place(int(row))} stands twice in one sample.")
    wide = numbers.pivot(index="sample", columns="tau", values="G")
    for sample, time in np.argwhere(wide.isna()):
        raise QgpTablesError(
            f"Sample {wide.index[sample]} of {table.source} lacks tau = {wide.columns[time]:g}. "
            "Give every sample at every time."
        )
    return table, wide.columns.to_numpy(), wide.to_numpy()


def _refuse_counters(table: UserTable, samples: Array) -> None:
    """Each row is to be a sample, so no column may count rows or times, nor the first row times."""
    for column, values in zip(table.columns, samples.T, strict=True):
        if _counts(values) or np.all(values == values.round()):
            raise QgpTablesError(
                f"{table.source}: {column.name} holds times or an index, not G. {_LAYOUTS}"
            )
    if _counts(samples[0]):
        raise QgpTablesError(
            f"{table.columns[0].place(0)} starts a row of times, not a sample. Put # before it."
        )


def _refuse_summaries(source: str, columns: Sequence[Column], samples: Array) -> None:
    """A mean, an error or a second index often stands among the samples."""
    distance = np.abs(samples - np.median(samples, axis=0))
    is_stray = (distance > _STRAY * np.median(distance, axis=0)).mean(axis=1) > 1 / 2
    for row, column in enumerate(columns):
        may_be_summary = row in (0, len(columns) - 1) and len(columns) >= _FEWEST_TO_JUDGE
        if is_stray[row] or (may_be_summary and _is_mean(samples, row)):
            raise QgpTablesError(
                f"{source}: {column.name} looks like a mean, an error or an index. {_LAYOUTS}"
            )


def _is_mean(samples: Array, row: int) -> bool:
    others = np.delete(samples, row, axis=0)
    standard_error = others.std(axis=0) / np.sqrt(len(others))
    return bool(
        np.all(np.abs(samples[row] - others.mean(axis=0)) < _LIKE_THE_MEAN * standard_error)
    )


def _counts(values: Array) -> bool:
    """Return whether most steps from one value to the next are the same step up."""
    steps = np.diff(values)
    if len(steps) < _FEWEST_TO_JUDGE - 2:
        return False
    usual = np.median(steps)
    return bool(usual > 0 and np.isclose(steps, usual, rtol=1e-3, atol=0).mean() > 2 / 3)
