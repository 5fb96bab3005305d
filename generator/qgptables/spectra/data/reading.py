"""Reads a user's correlator from text or CSV files."""

import re
from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.user_table import (
    Column,
    is_comment,
    plain_name,
    read_lines,
    separator_of,
    split_cells,
    with_decimal_points,
)
from qgptables.spectra.methods.correlator import Correlator
from qgptables.spectra.methods.names import Resampling

_ROLES = {
    "tau": r"(tau|t|time|τ)(fm|a|gev1)?",
    "value": r"(g|c|corr|correlator|value|mean)(tau|t|τ)?",
    "error": r"(d|delta|sigma)(g|c)?(tau|t|τ)?|.*(err|std|uncertainty).*",
}
_NUMERIC = re.compile(
    r"[-+\N{MINUS SIGN}]?([\d.,]*\d[\d.,]*([ed][-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE
)


def _read_columns(path: Path) -> tuple[list[str], list[Column]]:
    """Return the headings, if any, and the columns. A tag that starts every row is dropped."""
    lines = [
        (number, line) for number, line in enumerate(read_lines(path), 1) if line.strip(' \t,;|"')
    ]
    data = [(number, line.split(" #")[0]) for number, line in lines if not is_comment(line)]
    separator = _separator(data[-1][1]) if data else None
    rows = [(number, split_cells(line, separator)) for number, line in data]
    start = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells, rows[-1][1])), None)
    if start is None:
        raise QgpTablesError(
            f"{path} holds no rows of numbers. Give columns of tau, G and its error."
        )
    first_line, first = rows[start]
    before = [line.lstrip("# ") for number, line in lines if number < first_line]
    headings = split_cells(before[-1], separator_of(before[-1])) if before else []
    rows = [(number, cells) for number, cells in rows[start:] if cells != headings]
    for number, cells in rows:
        if len(cells) != len(first):
            raise QgpTablesError(
                f"{path}, line {number} has {len(cells)} values, "
                f"but line {first_line} has {len(first)}."
            )
    tag = int(not (_NUMERIC.fullmatch(first[0]) or first[0].startswith("#")))
    if tag and any(cells[0] != first[0] for _, cells in rows):
        raise QgpTablesError(
            f"{path} holds rows with different tags. Keep one correlator per file."
        )
    origins = [f"{path}, line {number}" for number, _ in rows]
    by_column = zip(*with_decimal_points([cells[tag:] for _, cells in rows], path), strict=True)
    columns = [
        Column(f"column {i}", None, cells, origins) for i, cells in enumerate(by_column, 1 + tag)
    ]
    return (headings[tag:] if len(headings) == len(first) else []), columns


def read_numbers(path: Path) -> tuple[list[str], Array]:
    headings, columns = _read_columns(path)
    return headings, np.column_stack([column.numbers() for column in columns])


def _is_data(cells: list[str], last_row: list[str]) -> bool:
    """A row that starts with a number and is as long as the last is data, even with a bad cell."""
    if len(cells) < 2:
        return False
    numeric = [bool(_NUMERIC.fullmatch(cell)) for cell in cells]
    is_spreadsheet_error = cells[0].startswith("#")  # comments are gone by now
    if numeric[0] or is_spreadsheet_error:
        return all(numeric) or len(cells) == len(last_row)
    return all(numeric[1:]) and cells[0] == last_row[0]


def _separator(line: str) -> str | None:
    """Commas with spaces between their groups, as in "0,5 1,2", are decimal marks."""
    separator = separator_of(line)
    return None if separator == "," and re.search(r"\d +[-+]?\d", line) else separator


def read_correlator(path: Path, *, covariance: Path | None = None) -> Correlator:
    """Read columns of tau, G and its error: by their headings, or else in that order."""
    headings, columns = _read_columns(path)
    needed = list(_ROLES)[: 2 if covariance else 3]
    found = {
        role: [i for i, text in enumerate(headings) if re.fullmatch(_ROLES[role], plain_name(text))]
        for role in _ROLES
    }
    if all(len(found[role]) == 1 for role in needed):
        values = [columns[found[role][0]].numbers() for role in needed]
    elif len(columns) == len(needed) and all(
        found[role] in ([], [i]) for i, role in enumerate(_ROLES)
    ):
        values = [column.numbers() for column in columns]
    elif len(columns) < len(needed):
        raise QgpTablesError(
            f"{path} has no errors. Add a third column, or pass --covariance or --samples."
        )
    else:
        raise QgpTablesError(
            f"Which columns of {path} are which is not clear. "
            "Head them tau, G and error, or pass --samples."
        )
    if covariance:
        return Correlator.with_covariance(values[0], values[1], read_numbers(covariance)[1])
    return Correlator.with_errors(*values)


def read_samples(
    path: Path, kind: Resampling, *, tau_start: float | None, tau_step: float
) -> Correlator:
    """With `tau_start`, each row is a sample. Without, each row is a time, then its samples."""
    headings, rows = read_numbers(path)
    if tau_start is not None:
        if np.all(np.diff(rows[:, 0]) > 0) and len(rows) > 7:
            raise QgpTablesError(
                f"The first column of {path} only rises, like times or an index. "
                "Remove it, or --tau-start."
            )
        return Correlator.from_samples(tau_start + tau_step * np.arange(rows.shape[1]), rows, kind)
    if not np.all(np.diff(rows[:, 0]) > 0):
        raise QgpTablesError(
            f"The first column of {path} is not a rising tau. "
            "If each row is a sample, pass --tau-start."
        )
    # A mean and an error are often printed before the samples, and must not be taken for two more.
    summary = (
        rows.shape[1] > 5
        and np.allclose(rows[:, 1], rows[:, 3:].mean(axis=1), rtol=1e-4, atol=0)
        and np.all(np.abs(rows[:, 2] - rows[:, 1]) > 10 * rows[:, 3:].std(axis=1))
    )
    named = any(re.fullmatch(_ROLES["error"], plain_name(text)) for text in headings[2:3])
    return Correlator.from_samples(rows[:, 0], rows[:, 3 if summary or named else 1 :].T, kind)
