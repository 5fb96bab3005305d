"""Reads tables as people save them: any common separator, titles, comments and units."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError

MAX_BYTES = 20_000_000
_UNITS = {
    "GeV": {"gev": 1.0, "mev": 1e3, "tev": 1e-3},
    "fm": {"fm": 1.0},
}  # how many of each make one
_HEADING = re.compile(r"(.*?)(?:[\s_/\[(]+([GMT]eV|fm)(?:/c)?[\])]?)?", re.IGNORECASE)
_QUANTITY = re.compile(
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[ed][-+]?\d+)?)[\s\xa0]*([a-z]*)", re.IGNORECASE | re.ASCII
)
_LOOSE_UNIT = re.compile(r"\s+(?=[\[(]?(?:[GMT]eV|fm)\b)", re.IGNORECASE)


def plain_name(name: str) -> str:
    """Make mu_b, muB and "Mu B" the same name."""
    return re.sub(r"[\W_]", "", name.casefold().replace("\N{GREEK SMALL LETTER MU}", "mu"))


@dataclass(frozen=True)
class Column:
    name: str
    unit: str | None  # as its heading gives it
    cells: Sequence[str]
    origins: Sequence[str] | None  # the file and line of each cell

    def place(self, row: int) -> str:
        return f"{self.origins[row]}: {self.name}" if self.origins else self.name

    def numbers(self, unit: str = "1") -> Array:
        """Return the cells in this unit, which is also that of a cell with none."""
        sizes, values = _UNITS.get(unit, {}) | {"": 1.0}, []
        for row, cell in enumerate(self.cells):
            match = _QUANTITY.fullmatch(cell.strip().replace("\N{MINUS SIGN}", "-"))
            number = float(match[1].lower().replace("d", "e")) if match else math.nan
            if not match or not math.isfinite(number):
                raise QgpTablesError(
                    f"{self.place(row)} = {cell!r} is not a finite number, such as 0.155."
                )
            given = match[2] or self.unit or ""
            if given.lower() not in sizes:
                raise QgpTablesError(f"{self.place(row)} cannot be in {given}; its unit is {unit}.")
            values.append(number / sizes[given.lower()])
        return np.array(values)


def read_lines(path: Path) -> list[str]:
    if not path.is_file():
        raise QgpTablesError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise QgpTablesError(f"{path} is past the limit of {MAX_BYTES // 10**6} MB. Split it.")
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise QgpTablesError(f"{path} is not text in UTF-8. Save it as CSV UTF-8.") from error


def is_comment(line: str) -> bool:
    """A spreadsheet's error, such as #DIV/0!, is faulty data and must not vanish."""
    return bool(re.match(r'[\s"]*#(?!N/A\b|[A-Z/0]+[!?])', line))


def separator_of(line: str) -> str | None:
    """Return the separator that a line uses; None stands for white space."""
    return next((separator for separator in "\t;|," if separator in line), None)


def split_cells(line: str, separator: str | None) -> list[str]:
    """Return a line's cells, without the empty ones at its end."""
    if separator is None:
        cells = [
            cell.strip('"')
            for cell in _LOOSE_UNIT.sub("\N{NO-BREAK SPACE}", line).replace("\t", " ").split(" ")
            if cell
        ]
    else:
        cells = next(
            csv.reader(
                [line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True
            ),
            [],
        )
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def with_decimal_points(rows: Sequence[Sequence[str]], path: Path) -> list[list[str]]:
    """Turn decimal commas into points. In a file with both, a comma could mark thousands."""
    cells = [cell for row in rows for cell in row]
    comma = next((cell for cell in cells if re.search(r"\d,\d", cell)), None)
    if comma and any(re.search(r"\d\.\d", cell) for cell in cells):
        raise QgpTablesError(
            f"{path} has decimal points, and also a comma in {comma!r}. Use one decimal mark only."
        )
    return [[re.sub(r"(?<=\d),(?=\d)", ".", cell) for cell in row] for row in rows]


def read_user_table(path: Path, names: Mapping[str, str]) -> dict[str, Column]:
    """Return the columns under a header line. `names` takes each `plain_name` to its column."""
    lines = read_lines(path)
    start, separator, headings = _find_header(path, lines, names)
    rows, origins = [], []
    for number, line in enumerate(lines[start + 1 :], start + 2):
        cells = [] if is_comment(line) else split_cells(line.split(" #")[0], separator)
        if not cells or cells == split_cells(
            lines[start], separator
        ):  # files get joined with their headers
            continue
        if len(cells) != len(headings):
            raise QgpTablesError(
                f"{path}, line {number}: {len(cells)} values stand under {len(headings)} headings."
            )
        rows.append([cell for cell, heading in zip(cells, headings, strict=True) if heading])
        origins.append(f"{path}, line {number}")
    if not rows:
        raise QgpTablesError(f"{path} has a header but no rows.")
    columns = zip(
        filter(None, headings), zip(*with_decimal_points(rows, path), strict=True), strict=True
    )
    return {name: Column(name, unit, cells, origins) for (name, unit), cells in columns}


def _find_header(
    path: Path, lines: Sequence[str], names: Mapping[str, str]
) -> tuple[int, str | None, list[tuple[str, str | None] | None]]:
    """Find the last line of known headings before the data. An empty one marks a row index."""
    found, stranger = None, ""
    for index, line in enumerate(lines):
        separator = separator_of(line)
        matches = [_HEADING.fullmatch(cell) for cell in split_cells(line.lstrip("# "), separator)]
        parts = [(match[1], match[2]) for match in matches if match]
        unknown = [text for text, _ in parts if text and plain_name(text) not in names]
        if parts and not unknown:
            found = (
                index,
                separator,
                [(names[plain_name(text)], unit) if text else None for text, unit in parts],
            )
        elif found and parts and not is_comment(line):
            if len(unknown) == len([text for text, _ in parts if text]):
                break
            found = None  # that was a title, and this is a header with a fault
        if 0 < len(unknown) < len(parts):
            stranger = f" Line {index + 1} has the unknown heading {unknown[0]!r}."
    if found is None:
        raise QgpTablesError(
            f"{path} needs a header line with headings from "
            f"{', '.join(dict.fromkeys(names.values()))}.{stranger}"
        )
    named = [heading[0] for heading in found[2] if heading]
    if len(set(named)) < len(named):
        raise QgpTablesError(
            f"{path}, line {found[0] + 1}: a heading stands twice. Remove one of its columns."
        )
    return found
