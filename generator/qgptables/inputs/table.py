"""Splits a user's file into its header and its columns, and keeps account of all that it skips."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.inputs import text
from qgptables.inputs.column import Column

Meaning = Callable[[str], str | None]  # takes a heading's name to what it stands for, if known
SKIP = "-"  # the name that a user gives to a column to leave it out
REST = "samples"
_CELLS_AT_ONCE = 100_000
_FEWEST_NUMBERED = 3  # "0,1" is as likely a row as the header that pandas writes


class _UnitsLine(NamedTuple):
    """A comment that holds only units."""

    number: int
    units: int


@dataclass(frozen=True)
class UserTable:
    source: str
    columns: Sequence[Column]
    has_header: bool = False
    skipped: Sequence[str] = ()
    units_line: _UnitsLine | None = None

    @property
    def rows(self) -> int:
        return len(self.columns[0].cells)

    def named(self, headings: Sequence[str]) -> "UserTable":
        """Return the table under the user's own headings. The one called `REST` may head many."""
        if REST in headings:
            place = headings.index(REST)
            more = [REST] * (len(self.columns) - len(headings))
            headings = [*headings[:place], *more, *headings[place:]]
        if len(headings) != len(self.columns):
            raise QgpTablesError(
                f"{self.source} has {len(self.columns)} columns, but --columns names "
                f"{len(headings)}. Name each one, with {SKIP} for those to leave out."
            )
        renamed = []
        for column, heading in zip(self.columns, headings, strict=True):
            name, unit = text.split_heading(heading)
            renamed.append(replace(column, name=name, unit=unit or column.unit))
        unwanted = [f"column {i}" for i, name in enumerate(headings, 1) if name == SKIP]
        kept = [column for column in renamed if column.name != SKIP]
        if not kept:
            raise QgpTablesError(f"--columns leaves out every column of {self.source}.")
        with_unit = sum(bool(column.unit) for column in kept)
        if self.units_line and with_unit < min(self.units_line.units, len(kept)):
            raise _units_apart(self.source, self.units_line.number)
        return UserTable(self.source, kept, True, [*self.skipped, *unwanted])

    def without(self, column: Column, description: str) -> "UserTable":
        others = [each for each in self.columns if each is not column]
        return replace(self, columns=others, skipped=[*self.skipped, description])

    def without_row_index(self) -> "UserTable":
        """Leave out a first column that has whole numbers and no heading, as pandas writes it."""
        first = self.columns[0]
        if text.plain_name(first.name) not in ("", "unnamed0") or len(self.columns) == 1:
            return self
        if not np.strings.isdigit(first.cells).all():
            return self
        return self.without(first, "the row index")

    def account(self, what: str) -> str:
        """Return a sentence that says what was read, and what was not."""
        skipped = f" Skipped: {'; '.join(self.skipped)}." if self.skipped else ""
        return f"Read {self.source}: {what}.{skipped}"


def read_table(path: Path, meaning: Meaning, *, is_named: bool = False) -> UserTable:
    """Read text or a .npy file. If the user names the columns, a faulty header does not matter."""
    if path.suffix == ".npy":
        return _read_binary(path)
    return _TextFile(path, meaning, is_named=is_named).table()


def _read_binary(path: Path) -> UserTable:
    text.require_file(path)
    try:
        array = np.load(path, allow_pickle=False)
    except (ValueError, EOFError) as error:
        raise QgpTablesError(f"{path} is not an array that numpy.save wrote whole.") from error
    is_table = isinstance(array, np.ndarray) and array.ndim in (1, 2) and array.size
    if not is_table or array.dtype.kind not in "fiu":
        raise QgpTablesError(f"{path} must hold real numbers, in rows and columns.")
    rows = np.arange(1, len(array) + 1)
    columns = [
        Column(f"column {i}", cells, source=str(path), lines=rows)
        for i, cells in enumerate(array.reshape(len(array), -1).T, 1)
    ]
    return UserTable(str(path), columns)


class _TextFile:
    """Titles and comments, perhaps a header, and then rows. Lines are counted from 0 in here."""

    def __init__(self, path: Path, meaning: Meaning, *, is_named: bool) -> None:
        self.source = "standard input" if path == text.STANDARD_INPUT else str(path)
        self.meaning = meaning
        self.is_named = is_named
        self.lines = text.read_lines(path)
        self.filled = [i for i, line in enumerate(self.lines) if not text.is_blank(line)]
        self.plain = [i for i in self.filled if not text.is_comment(self.lines[i])]
        if not self.plain:
            raise QgpTablesError(f"{self.source} has no rows.")
        self.separator = self._separator()
        self.skipped: Counter[str] = Counter()
        self.units_line: _UnitsLine | None = None

    def table(self) -> UserTable:
        first_row = self._first_row()
        header_line, header = self._header(first_row)
        names = header or [f"column {i + 1}" for i in range(_width(self._cells(first_row)))]
        rows = np.array(list(self._row_lines(header_line, header, first_row)), dtype=int)
        if not len(rows):
            raise QgpTablesError(f"{self.source} has a header but no rows.")
        cells = np.empty((len(rows), len(names)), dtype=np.dtypes.StringDType())
        split = (self._checked_cells(line, len(names)) for line in rows.tolist())
        at_once = _CELLS_AT_ONCE // len(names) + 1
        for start in range(0, len(rows), at_once):
            cells[start : start + at_once] = list(islice(split, at_once))
        line_numbers = rows + 1
        columns = [
            Column(name, cells[:, i], unit, self.source, line_numbers)
            for i, (name, unit) in enumerate(map(text.split_heading, names))
        ]
        self._count_empty_rows()
        skipped = [what if n == 1 else f"{what} ({n} times)" for what, n in self.skipped.items()]
        return UserTable(self.source, columns, bool(header), skipped, self.units_line)

    def _separator(self) -> str:
        """Return that of the last line, unless this is a footer or was cut short."""
        for line in reversed(self.plain[-2:]):
            separator = text.separator_of(self.lines[line])
            cells = text.split_cells(self.lines[line], separator)
            if len(cells) > 1 and any(map(text.is_number, cells)):
                return separator
        return text.separator_of(self.lines[self.plain[-1]])

    def _cells(self, line: int) -> list[str]:
        return text.split_cells(self.lines[line], self.separator)

    def _first_row(self) -> int:
        """Return the first line with numbers, unless it is a title that is unlike the last row."""
        last = self._cells(self.plain[-1])
        for line in self.plain:
            cells = [cell for cell in self._cells(line) if cell]
            numbers = sum(map(text.is_number, cells))
            is_like_last = _width(self._cells(line)) == _width(last)
            is_mostly_numbers = numbers > max(len(cells) / 2, 1)
            if numbers and (is_like_last or is_mostly_numbers):
                return line
        headed = (line for line in self.plain if self._known(self._cells(line)))
        return next(headed, self.plain[0])  # a table of labels alone starts at its header, if any

    def _header(self, first_row: int) -> tuple[int, list[str]]:
        """Return the header's line and its cells, which are none if there is no header."""
        row = self._cells(first_row)
        above = [line for line in self.filled if line < first_row]
        readings = [(line, cells) for line in above for cells in self._as_headings(line)]
        fitting = [(line, cells) for line, cells in readings if _fits(row, len(cells))]
        if known := [each for each in fitting if self._known(each[1])]:
            return max(known, key=lambda each: self._known(each[1]))
        if self._is_header_with_numbers(first_row):
            return first_row, row[: _width(row)]
        for line, cells in readings:
            if self._known(cells) >= min(len(cells), 2) and not self.is_named:
                raise QgpTablesError(
                    f"{self.source}, line {first_row + 1}: {_width(row)} values stand under the "
                    f"{len(cells)} headings of line {line + 1}. Name each column with --columns."
                )
        return next((each for each in fitting if each[0] == above[-1]), (first_row, []))

    def _is_header_with_numbers(self, line: int) -> bool:
        """pandas numbers the columns that have no names."""
        first, *_ = cells = self._cells(line)
        numbering = [str(i) for i in range(len(cells))]
        if cells == numbering and len(cells) >= _FEWEST_NUMBERED and self.separator != " ":
            return True
        is_known = bool(self._known(cells)) and not any(map(text.is_number, cells))
        heads_numbers = text.is_number(self._cells(self.plain[-1])[0])
        return is_known or (heads_numbers and (not first or bool(self._known([first]))))

    def _as_headings(self, line: int) -> Iterator[list[str]]:
        """numpy.savetxt does not give a header the rows' separator, so each is tried."""
        content = (
            self.lines[line].strip().lstrip("#!% ") if self._is_comment(line) else self.lines[line]
        )
        for separator in dict.fromkeys([text.separator_of(content), self.separator, " "]):
            cells = text.split_cells(content, separator) if content else []
            if _width(cells) and not any(map(text.is_number, cells)):
                yield cells[: _width(cells)]

    def _is_comment(self, line: int) -> bool:
        return text.is_comment(self.lines[line])

    def _meanings(self, cells: Sequence[str]) -> list[tuple[str | None, str | None]]:
        return [(self.meaning(name), unit) for name, unit in map(text.split_heading, cells)]

    def _known(self, cells: Sequence[str]) -> int:
        return sum(meaning is not None for meaning, _ in self._meanings(cells))

    def _row_lines(self, header_line: int, header: Sequence[str], first_row: int) -> Iterator[int]:
        """Yield the lines of the rows. Files get joined with their headers, so one may recur."""
        for line in self.filled:
            content = self.lines[line]
            if header and line == header_line:
                if self.is_named:  # the account then shows none of it, and it may be a row
                    self.skipped[f"line {line + 1}, as the header"] += 1
            elif header and content == self.lines[header_line]:
                self.skipped["a repeated header"] += 1
            elif self._is_comment(line):
                if line > header_line:
                    self._mind_units(line)
                    self._refuse_another_header(line, header, _width(self._cells(first_row)))
                self.skipped["a comment"] += 1
            elif line < header_line:
                self.skipped[f"line {line + 1}, as a title"] += 1
            else:
                yield line

    def _count_empty_rows(self) -> None:
        """pandas writes a row of NaN as its separators alone, or as two quotes."""
        is_blank = np.ones(len(self.lines), dtype=bool)
        is_blank[self.filled] = False
        for line in np.flatnonzero(is_blank):
            if self.lines[line].strip(" "):
                self.skipped["a row of empty cells"] += 1

    def _mind_units(self, line: int) -> None:
        """Skipped as a comment, they would leave the numbers in the wrong unit."""
        if units := text.count_units(self.lines[line]):
            self.units_line = _UnitsLine(line + 1, units)
            if not self.is_named:
                raise _units_apart(self.source, line + 1)

    def _refuse_another_header(self, line: int, header: Sequence[str], width: int) -> None:
        for cells in self._as_headings(line):
            is_header = len(cells) == width and 2 * self._known(cells) >= width
            if is_header and self._meanings(cells) != self._meanings(header):
                raise QgpTablesError(
                    f"{self.source}, line {line + 1}: these headings differ from those before. "
                    "Split the file there."
                )

    def _checked_cells(self, line: int, width: int) -> list[str]:
        cells = self._cells(line)
        if not _fits(cells, width):
            raise QgpTablesError(
                f"{self.source}, line {line + 1}: {_width(cells)} values stand in a table of "
                f"{width} columns. Mend the line, or start it with # if it is no row."
            )
        return cells[:width]


def _width(cells: Sequence[str]) -> int:
    """Return the number of cells, without the empty ones at the end."""
    return max((i for i, cell in enumerate(cells, 1) if cell), default=0)


def _fits(cells: Sequence[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])


def _units_apart(source: str, line: int) -> QgpTablesError:
    return QgpTablesError(
        f"{source}, line {line}: units on a line of their own are not read. Give each after its "
        "name in --columns, as in T[MeV], or move them into the header."
    )
