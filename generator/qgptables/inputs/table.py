"""A user's table as named columns, with an account of all that was skipped."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from qgptables.core.errors import QgpTablesError
from qgptables.inputs import text
from qgptables.inputs.column import Column

SKIP = "-"  # the name that a user gives to a column to leave it out
REST = "samples"


class Vocabulary(NamedTuple):
    """What a command can read."""

    meaning: Callable[[str], str | None]  # from a heading's name to what it stands for, if known
    python_call: str  # that takes the same numbers as arrays
    idle: Collection[str] = ()  # meanings that change nothing if a comment mentions them
    usual: Sequence[str] = ()  # those of the columns of a file with no header


class Layout(NamedTuple):
    """What the user says of a file."""

    names: Sequence[str] = ()  # of all its columns. With these, a faulty header does not matter.
    skip_lines: int = 0  # at its top
    keeps_empty_rows: bool = False


@dataclass(frozen=True)
class UserTable:
    source: str
    columns: Sequence[Column]
    has_header: bool = False
    skipped: Sequence[str] = ()
    notes: Mapping[str, int] = field(default_factory=dict)  # skipped text, with its line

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
        return replace(self, columns=kept, has_header=True, skipped=[*self.skipped, *unwanted])

    def without(self, column: Column, description: str) -> "UserTable":
        others = [each for each in self.columns if each is not column]
        return replace(self, columns=others, skipped=[*self.skipped, description])

    def without_row_index(self) -> "UserTable":
        """Leave out a first column that has whole numbers and no heading, as pandas writes it."""
        first = self.columns[0]
        if text.plain_name(first.name) not in ("", "unnamed0") or len(self.columns) == 1:
            return self
        is_index = np.strings.isdigit(first.cells).all()
        return self.without(first, "the row index") if is_index else self

    def account(self, what: str) -> str:
        """Return a sentence that says what was read, and what was not."""
        skipped = f" Skipped: {'; '.join(self.skipped)}." if self.skipped else ""
        return f"Read {self.source}: {what}.{skipped}"
