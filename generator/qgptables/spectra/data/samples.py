"""Reads the samples of a user's correlator, in any of three layouts.

Often only the numbers can show that a row or a column is no sample. Such signs never decide
anything: they lead to a refusal.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.table import REST, SKIP, Layout, UserTable
from qgptables.spectra.data.reading import Reading, by_meaning, meaning, read_columns
from qgptables.spectra.methods.correlator import MAX_TIMES, Correlator
from qgptables.spectra.methods.names import Resampling

_LAYOUTS = (
    "Name the columns with --columns: tau,samples for a row for each time; sample,tau,G for a row "
    f"for each number; samples with --tau-start for a row for each sample. {SKIP} leaves one out."
)
_NUMBER = re.compile(r"\d+\.?\d*")
_MOST_NAMED = 3
_PRINTED = 1e-2  # times in headings have few digits
_FEWEST_TO_JUDGE = 5
_ENDS = 2  # so many samples at either end may be a mean and an error
_TRANSPOSED = 2  # samples that differ so much more than the times do are the times
_STRAY = 20  # a sample that is typically this many deviations from the others is something else
_LIKE_THE_MEAN = 0.1  # of the standard error; a true sample is sqrt(n) standard errors from it


def read_samples(
    path: Path,
    kind: Resampling,
    layout: Layout = Layout(),  # noqa: B008 - it is immutable
    *,
    tau_start: float | None = None,
    tau_step: float = 1.0,
) -> Reading:
    """With `tau_start`, each row is a sample. Without, each is a time or a single number."""
    table = read_columns(path, layout)
    is_named = bool(layout.names)
    roles = [meaning(column.name) for column in table.columns]
    if tau_start is not None:
        tau = tau_start + tau_step * np.arange(len(table.columns))
        samples = _by_sample(table, tau, is_named=is_named)
    elif {"tau", "G"} <= set(roles) and len(roles) <= len(("sample", "tau", "G", "error")):
        table, tau, samples = _long_format(table)
    else:
        tau, samples = _by_time(table, is_named=is_named)
    what = f"{len(samples)} {kind} samples at {len(tau)} times, from {tau.min():g} to {tau.max():g}"
    units = [column.described(None) for column in table.columns[:_MOST_NAMED] if column.unit]
    account = table.account(", ".join([what, *units]))
    return Reading(Correlator.from_samples(tau, samples, kind), account)


def _matrix(table: UserTable, columns: Sequence[Column], *, is_named: bool) -> Array:
    """Return the columns' numbers. Their headings must be alike but for a number, as cfg0 is."""
    kinds = {(_NUMBER.sub("", column.name), column.unit) for column in columns}
    if len(kinds) != 1 or not columns[0].name or (is_named and columns[0].name != REST):
        raise QgpTablesError(
            f"Which columns of {table.source} are samples is not clear. {_LAYOUTS}"
        )
    return np.column_stack([column.numbers(None) for column in columns])


def _by_sample(table: UserTable, tau: Array, *, is_named: bool) -> Array:
    samples = _matrix(table, table.columns, is_named=is_named)
    _require_headings_agree(table, tau)
    if not is_named:
        _refuse_as_times(table.source, samples, [column.name for column in table.columns])
    if rows := _summaries(samples, anywhere=not is_named):
        lines = " and ".join(f"line {table.columns[0].lines[row]}" for row in rows)
        raise QgpTablesError(
            f"{table.source}: {lines} may hold a mean, an error, times or an index, not a sample. "
            "Put # before such a line, or pass --skip-lines. If it is a sample, move it away from "
            "the file's ends, and pass --columns samples."
        )
    return samples


def _by_time(table: UserTable, *, is_named: bool) -> tuple[Array, Array]:
    first, *rest = sorted(table.columns, key=lambda column: meaning(column.name) != "tau")
    may_be_tau = meaning(first.name) == "tau" or not table.has_header or not first.name
    if not may_be_tau or not (is_named or np.all(np.diff(first.numbers(None)) > 0)):
        raise QgpTablesError(f"The first column of {table.source} is not a rising tau. {_LAYOUTS}")
    samples = _matrix(table, rest, is_named=is_named).T
    if not is_named:
        _refuse_as_times(table.source, samples, [f"line {line}" for line in first.lines])
        for index in _summaries(samples, anywhere=True):
            raise QgpTablesError(
                f"{table.source}: {rest[index].name} looks like a mean, an error or an index. "
                + _LAYOUTS
            )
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
    times = set(numbers["tau"])
    if len(times) > MAX_TIMES:
        raise QgpTablesError(
            f"{table.source} has {len(times)} different tau, past the limit of {MAX_TIMES}. "
            "Are its columns named in the right order?"
        )
    for sample, held in numbers.groupby("sample")["tau"]:
        if len(held) < len(times):
            raise QgpTablesError(
                f"Sample {sample} of {table.source} lacks tau = {min(times - set(held)):g}. "
                "Give every sample at every time."
            )
    wide = numbers.pivot(index="sample", columns="tau", values="G")
    return table, wide.columns.to_numpy(), wide.to_numpy()


def _require_headings_agree(table: UserTable, tau: Array) -> None:
    """Headings such as t2, t4 are times. Those such as 0, 1 or col1, col2 may just count."""
    headings = [column.heading for column in table.columns]
    found = [_NUMBER.findall(heading) for heading in headings]
    if not all(len(each) == 1 for each in found):
        return
    numbers = np.array(found, dtype=float).ravel()
    stem = meaning(re.sub(r"[\d.=()]", "", headings[0]))
    just_counts = stem is None and numbers[0] <= 1 and np.all(np.diff(numbers) == 1)
    if stem == "sample" or not (just_counts or np.allclose(numbers, tau, rtol=_PRINTED)):
        raise QgpTablesError(
            f"The headings {', '.join(headings[:_MOST_NAMED])} of {table.source} are not the times "
            f"{', '.join(f'{each:g}' for each in tau[:_MOST_NAMED])}. Mend --tau-start and "
            "--tau-step, or leave the header out with --skip-lines."
        )


def _refuse_as_times(source: str, samples: Array, times: Sequence[str]) -> None:
    """Refuse an index among the times, and times that have changed places with the samples."""
    for time, values in zip(times, samples.T, strict=True):
        if _counts(values) or np.all(values == values.round()):
            raise QgpTablesError(f"{source}: {time} holds times or an index, not G. {_LAYOUTS}")
    low, high = np.quantile(np.median(samples, axis=1), [0.25, 0.75])
    if high - low > _TRANSPOSED * np.ptp(np.median(samples, axis=0)):
        raise QgpTablesError(
            f"G in {source} varies more from sample to sample than with tau, so its rows may be "
            f"the other of the two. {_LAYOUTS}"
        )


def _summaries(samples: Array, *, anywhere: bool) -> list[int]:
    """Return the first of the samples that look like a mean, an error or an index."""
    count = len(samples)
    ends = {*range(min(_ENDS, count)), *range(max(count - _ENDS, 0), count)}
    distance = np.abs(samples - np.median(samples, axis=0))
    is_stray = (distance > _STRAY * np.median(distance, axis=0)).mean(axis=1) > 1 / 2
    found = {row for row in np.flatnonzero(is_stray).tolist() if anywhere or row in ends}
    found |= {row for row in ends if _counts(samples[row])}
    for row in ends if count >= _FEWEST_TO_JUDGE else ():
        if _is_mean(samples[row], others=np.delete(samples, [row, *found], axis=0)):
            found.add(row)
    return sorted(found)[:_MOST_NAMED]


def _is_mean(sample: Array, others: Array) -> bool:
    standard_error = others.std(axis=0) / np.sqrt(len(others))
    return bool(np.all(np.abs(sample - others.mean(axis=0)) < _LIKE_THE_MEAN * standard_error))


def _counts(values: Array) -> bool:
    """Return whether most steps from one value to the next are the same step up."""
    steps = np.diff(values)
    if len(steps) < _FEWEST_TO_JUDGE - 2:
        return False
    usual = np.median(steps)
    return bool(usual > 0 and np.isclose(steps, usual, rtol=1e-3, atol=0).mean() > 2 / 3)
