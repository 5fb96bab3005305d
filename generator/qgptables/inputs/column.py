"""A column of a user's table, and the numbers that its cells stand for."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.quantities import size_of
from qgptables.inputs.text import MISSING

_DIGITS = r"(?:\d+\.?\d*|\.\d+)"
_POWER = r"(?:e[-+]?\d+)?"
_QUANTITY = re.compile(rf"([-+]?{_DIGITS}{_POWER})\s*((?:[a-z%].*)?)")
_BRACKETED = re.compile(rf"([-+]?{_DIGITS})\(({_DIGITS})\)({_POWER})")
_PLUS_MINUS = re.compile(rf"([-+]?{_DIGITS}{_POWER})\s*(?:±|\+/?-)\s*({_DIGITS}{_POWER})")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}(?![\de]).*")
_OTHER_EXPONENTS = re.compile(r"(?<=[\d.])(?:d|\*\^)(?=[-+\d])")  # Fortran, Mathematica


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Any] | NDArray[Any]  # text, or the numbers of a binary file
    unit: str | None = None  # as its heading gives it
    source: str = ""  # the file
    lines: Sequence[int] | NDArray[Any] = ()  # that of each cell in it
    heading: str = ""  # its name in the file, whatever the user calls it

    def place(self, row: int) -> str:
        """Return where a cell is, to start a message with."""
        if not len(self.lines):
            return self.name
        return f"{self.source}, line {self.lines[row]}: {self.name}"

    def numbers(self, unit: str | None = "1", *, allow_missing: bool = False) -> Array:
        """Return the cells in this unit, which is also that of a cell with none.

        None stands for the heading's unit. Missing cells give NaN, if they are allowed.
        """
        size = self._size(self.unit, unit, row=0)
        with suppress(ValueError):  # plain numbers, which is the common case and the quick one
            values = np.asarray(self.cells).astype(float)
            if (np.isfinite(values) | (allow_missing & np.isnan(values))).all():
                return values / size
        values = np.full(len(self.cells), np.nan)
        for row, cell in enumerate(self._plain_cells()):
            if allow_missing and cell in MISSING:
                continue
            match = _QUANTITY.fullmatch(cell)
            if not match or not math.isfinite(float(match[1])):
                raise self._fault(row, "a finite number, such as 0.155")
            own_size = self._size(match[2], unit or self.unit or "1", row) if match[2] else size
            values[row] = float(match[1]) / own_size
        return values

    def described(self, usual: str | None) -> str:
        """Return the column's name and the unit that it is read in, for the user to check."""
        unit = self.unit or usual
        return repr(self.name) + ("" if unit in (None, "1") else f" in {unit}")

    @property
    def has_errors(self) -> bool:
        """Whether the cells are written as 0.123(4) or as 0.123 +- 0.004."""
        return bool(re.search(r"\d\(|±|\+/?-", str(self.cells[0])))

    def values_and_errors(self) -> tuple[Array, Array]:
        self._size(self.unit, None, row=0)
        pairs = []
        for row, cell in enumerate(self._plain_cells()):
            if match := _PLUS_MINUS.fullmatch(cell):
                pairs.append((float(match[1]), float(match[2])))
            elif match := _BRACKETED.fullmatch(cell):
                value, error, power = match.groups()
                last_digit = 1.0 if "." in error else 10.0 ** -len(value.partition(".")[2])
                pairs.append((float(value + power), float(error + power) * last_digit))
            else:
                raise self._fault(row, "a number with its error, such as 0.123(4)")
        values, errors = np.array(pairs).T
        return values, errors

    def _plain_cells(self) -> list[str]:
        """Return the cells in lower case, with decimal points and Python's signs and exponents."""
        cells = [str(cell).strip().lower().replace("\N{MINUS SIGN}", "-") for cell in self.cells]
        with_comma = [row for row, cell in enumerate(cells) if "," in cell]
        has_points = any("." in cell for cell in cells)
        may_be_thousands = all(_MAYBE_THOUSANDS.fullmatch(cells[row]) for row in with_comma)
        if with_comma and (has_points or may_be_thousands):
            raise QgpTablesError(
                f"{self.place(with_comma[0])} = {self.cells[with_comma[0]]!r} has a comma that "
                "could mark decimals or thousands. Use points, as the one decimal mark."
            )
        return [_OTHER_EXPONENTS.sub("e", cell.replace(",", ".")) for cell in cells]

    def _size(self, given: str | None, unit: str | None, row: int) -> float:
        if not given or given == unit:
            return 1.0
        try:
            return size_of(unit or given, given)
        except ValueError as error:
            cure = f"its unit is {unit}" if unit else "that is no known unit"
            raise QgpTablesError(
                f"{self.place(row)} cannot be in {given}; {cure}. Convert the numbers, "
                "or mend the unit. A factor such as 1e-3 is not read."
            ) from error

    def _fault(self, row: int, wanted: str) -> QgpTablesError:
        return QgpTablesError(f"{self.place(row)} = {str(self.cells[row])!r} is not {wanted}.")
