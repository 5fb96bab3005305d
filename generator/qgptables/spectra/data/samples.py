"""Reads the samples of a user's correlator, in any of three layouts."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.table import REST, Layout, UserTable
from qgptables.spectra.data.reading import Reading, by_meaning, meaning, read_columns
from qgptables.spectra.data.screening import LAYOUTS, counts, screen
from qgptables.spectra.methods.correlator import MAX_TIMES, Correlator
from qgptables.spectra.methods.names import Resampling

_NUMBER = re.compile(r"\d+\.?\d*")
_MOST_NAMED = 3
_PRINTED = 1e-2  # times in headings have few digits


def read_samples(
    path: Path,
    kind: Resampling,
    layout: Layout = Layout(),  # noqa: B008 - it is immutable
    *,
    tau_start: float | None = None,
    tau_step: float = 1.0,
    bin: int | None = None,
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
    return Reading(Correlator.from_samples(tau, samples, kind, bin), account)


def _matrix(table: UserTable, columns: Sequence[Column], *, is_named: bool) -> Array:
    """Return the columns' numbers. Their headings must be alike but for a number, as cfg0 is."""
    kinds = {(_NUMBER.sub("", column.name), column.unit) for column in columns}
    if len(kinds) != 1 or not columns[0].name or (is_named and columns[0].name != REST):
        raise QgpTablesError(f"Which columns of {table.source} are samples is not clear. {LAYOUTS}")
    return np.column_stack([column.numbers(None) for column in columns])


def _by_sample(table: UserTable, tau: Array, *, is_named: bool) -> Array:
    samples = _matrix(table, table.columns, is_named=is_named)
    _require_headings_agree(table, tau)
    rows = [f"line {line}" for line in table.columns[0].lines]
    columns = [column.heading or f"column {i}" for i, column in enumerate(table.columns, 1)]
    screen(table.source, samples, rows, columns, is_named=is_named)
    return samples


def _by_time(table: UserTable, *, is_named: bool) -> tuple[Array, Array]:
    first, *rest = sorted(table.columns, key=lambda column: meaning(column.name) != "tau")
    may_be_tau = meaning(first.name) == "tau" or not table.has_header or not first.name
    if not may_be_tau or not (is_named or np.all(np.diff(first.numbers(None)) > 0)):
        raise QgpTablesError(f"The first column of {table.source} is not a rising tau. {LAYOUTS}")
    samples = _matrix(table, rest, is_named=is_named).T
    columns = [column.heading or f"column {i}" for i, column in enumerate(rest, 2)]
    rows = [f"line {line}" for line in first.lines]
    screen(table.source, samples, columns, rows, is_named=is_named)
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
    wide = wide.loc[numbers["sample"].unique()]  # in the file's order
    names = [f"sample {sample}" for sample in wide.index]
    screen(table.source, wide.to_numpy(), names, [f"tau = {tau:g}" for tau in wide], is_named=True)
    return table, wide.columns.to_numpy(), wide.to_numpy()


def _require_headings_agree(table: UserTable, tau: Array) -> None:
    """Headings such as t2, t4 are times, also in a comment. 0, 1 or col1, col2 may just count."""
    header = [column.heading for column in table.columns]
    notes = [re.findall(r"[^\s,;#]*\d[^\s,;]*", note) for note in table.notes]
    for headings in (header, *notes):
        found = [_NUMBER.findall(heading) for heading in headings]
        if len(found) != len(tau) or not all(found):
            continue
        numbers = np.array([each[-1] for each in found], dtype=float)
        if headings is not header and not counts(numbers):
            continue
        stem = meaning(re.sub(r"[\d.=()]", "", headings[0]))
        just_counts = stem is None and numbers[0] <= 1 and np.all(np.diff(numbers) == 1)
        if stem == "sample" or not (just_counts or np.allclose(numbers, tau, rtol=_PRINTED)):
            raise QgpTablesError(
                f"The headings {', '.join(headings[:_MOST_NAMED])} of {table.source} are not the "
                f"times {', '.join(f'{each:g}' for each in tau[:_MOST_NAMED])}. Mend --tau-start "
                "and --tau-step, or leave the header out with --skip-lines."
            )
