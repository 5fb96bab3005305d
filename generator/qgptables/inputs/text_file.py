"""Finds the header and the rows in a user's text, and refuses to skip what could matter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from qgptables.core.errors import QgpTablesError
from qgptables.inputs import text
from qgptables.inputs.column import Column
from qgptables.inputs.table import Layout, UserTable, Vocabulary

_CELLS_AT_ONCE = 100_000
_FEWEST_NUMBERED = 3  # "0,1" is as likely a row as the header that pandas writes


class TextFile:
    """Titles and comments, perhaps a header, and then rows. Lines are counted from 0 in here."""

    def __init__(self, path: Path, vocabulary: Vocabulary, layout: Layout) -> None:
        self.source = "standard input" if path == text.STANDARD_INPUT else str(path)
        self.meaning = vocabulary.meaning
        self.layout = layout
        self.lines = text.read_lines(path)
        wanted = range(layout.skip_lines, len(self.lines))
        self.filled = [i for i in wanted if not text.is_blank(self.lines[i])]
        self.plain = [i for i in self.filled if not text.is_comment(self.lines[i])]
        if not self.plain:
            raise QgpTablesError(f"{self.source} has no rows.")
        self.separator = self._separator()
        self.skipped = Counter([f"up to line {layout.skip_lines}"] if layout.skip_lines else [])
        self.notes: dict[str, int] = {}  # each title, comment and remark, with its first line

    def table(self) -> UserTable:
        first_row = self._first_row()
        header_line, header = self._header(first_row)
        names = header or [f"column {i + 1}" for i in range(self._row_width(first_row))]
        rows = np.array(list(self._row_lines(header_line, header, first_row)), dtype=int)
        if not len(rows):
            raise QgpTablesError(f"{self.source} has a header but no rows.")
        if not header:
            self._refuse_sizes_line(rows)
        cells = np.empty((len(rows), len(names)), dtype=np.dtypes.StringDType())
        at_once = _CELLS_AT_ONCE // len(names) + 1
        for start in range(0, len(rows), at_once):
            part = slice(start, start + at_once)
            cells[part] = self._rows_of_cells(rows[part].tolist(), len(names))
        line_numbers = rows + 1
        columns = [
            Column(name, cells[:, i], unit, self.source, line_numbers, name if header else "")
            for i, (name, unit) in enumerate(map(text.split_heading, names))
        ]
        skipped = [what if n == 1 else f"{what} ({n} times)" for what, n in self.skipped.items()]
        return UserTable(self.source, columns, bool(header), skipped, self.notes)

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

    def _row_width(self, line: int) -> int:
        """Under the user's names, a first row may have gaps at its end."""
        cells = self._cells(line)
        named = len(self.layout.names)
        return named if named and _fits(cells, named) else _width(cells)

    def _first_row(self) -> int:
        """Return the first line with numbers, unless it is a title that is unlike the last row."""
        last = self._cells(self.plain[-1])
        for line in self.plain:
            cells = [cell for cell in self._cells(line) if cell]
            numbers = sum(map(text.is_number, cells))
            is_like_last = self._row_width(line) == _width(last)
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
        adjacent = [each for each in fitting if each[0] == above[-1]]
        lacks_first_cell = not row[0] and any(not self._is_comment(line) for line, _ in adjacent)
        if self._is_header_with_numbers(first_row) and not lacks_first_cell:
            return first_row, row[: _width(row)]
        for line, cells in readings:
            if self._known(cells) >= min(len(cells), 2) and not self.layout.names:
                raise QgpTablesError(
                    f"{self.source}, line {first_row + 1}: {_width(row)} values stand under the "
                    f"{len(cells)} headings of line {line + 1}. Name each column with --columns."
                )
        return adjacent[0] if adjacent else (first_row, [])

    def _is_header_with_numbers(self, line: int) -> bool:
        """pandas numbers the columns that have no names."""
        first, *_ = cells = self._cells(line)
        numbering = [str(i) for i in range(len(cells))]
        if cells == numbering and len(cells) >= _FEWEST_NUMBERED and self.separator != " ":
            return True
        is_known = bool(self._known(cells)) and not any(map(text.is_number, cells))
        heads_numbers = text.is_number(self._cells(self.plain[-1])[0])
        heads_index = not first and (cells[1:] == numbering[:-1] or not self.layout.names)
        return is_known or (heads_numbers and (heads_index or bool(self._known([first]))))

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
        start = self.layout.skip_lines
        is_one_column = self.layout.keeps_empty_rows and len(self._cells(first_row)) == 1
        for line, content in enumerate(self.lines[start:], start):
            note = text.remark_of(content)
            if text.is_blank(content):
                is_gap = is_one_column and first_row < line < self.plain[-1]
                is_row = is_gap or (content.strip(" ") and (line > header_line or not header))
                if is_row and self.layout.keeps_empty_rows:  # pandas writes NaN so
                    yield line
                elif is_row:
                    self.skipped["a row of empty cells"] += 1
            elif header and line == header_line:
                if self.layout.names:  # the account then shows none of it, and it may be a row
                    self.skipped[f"line {line + 1}, as the header"] += 1
            elif header and content == self.lines[header_line]:
                self.skipped["a repeated header"] += 1
            elif self._is_comment(line):
                if line > header_line:
                    self._refuse_another_header(line, header, _width(self._cells(first_row)))
                self.skipped["a comment"] += 1
                note = content
            elif line < header_line:
                self.skipped[f"line {line + 1}, as a title"] += 1
                note = content
            else:
                yield line
            if note:
                self.notes.setdefault(note, line + 1)

    def _refuse_sizes_line(self, rows: NDArray[np.int_]) -> None:
        """Many codes start a file with whole numbers: those of its samples and times, say."""
        first, *later = (self._cells(line) for line in rows[:_FEWEST_NUMBERED])
        is_whole = [all(cell.isdigit() for cell in cells if cell) for cells in [first, *later]]
        if not later or not is_whole[0] or any(is_whole[1:]):
            return
        breaks_the_count = later[0][0].isdigit() and int(later[0][0]) < int(first[0] or 0)
        if breaks_the_count or _width(first) != _width(later[0]):
            raise QgpTablesError(
                f"{self.source}, line {rows[0] + 1} holds only whole numbers, unlike the rows "
                f"below. If it is no row, pass --skip-lines {rows[0] + 1}."
            )

    def _refuse_another_header(self, line: int, header: Sequence[str], width: int) -> None:
        for cells in self._as_headings(line):
            is_header = len(cells) == width and 2 * self._known(cells) >= width
            if is_header and self._meanings(cells) != self._meanings(header):
                raise QgpTablesError(
                    f"{self.source}, line {line + 1}: these headings differ from those before. "
                    "Split the file there."
                )

    def _rows_of_cells(self, lines: Sequence[int], width: int) -> list[list[str]]:
        rows = text.simple_rows([self.lines[line] for line in lines], self.separator)
        if rows and set(map(len, rows)) == {width}:
            return rows
        return [self._checked_cells(line, width) for line in lines]

    def _checked_cells(self, line: int, width: int) -> list[str]:
        cells = [""] * width if text.is_blank(self.lines[line]) else self._cells(line)
        if not _fits(cells, width):
            raise QgpTablesError(
                f"{self.source}, line {line + 1}: {_width(cells)} values stand in a table of "
                f"{width} columns. Mend it. If a line is no row, start it with #, "
                "or pass --skip-lines."
            )
        return cells[:width]


def _width(cells: Sequence[str]) -> int:
    """Return the number of cells, without the empty ones at the end."""
    return max((i for i, cell in enumerate(cells, 1) if cell), default=0)


def _fits(cells: Sequence[str], width: int) -> bool:
    return len(cells) >= width and not any(cells[width:])
