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
from qgptables.core.units import HBARC_GEV_FM

# For each unit of the tables, how many of another make one. These are spelt as by `_plain_unit`.
_SIZES = {
    "1": {"1": 1.0},
    "GeV": {
        "gev": 1.0,
        "gev/c": 1.0,
        "mev": 1e3,
        "tev": 1e-3,
        "fm-1": 1 / HBARC_GEV_FM,
        "1/fm": 1 / HBARC_GEV_FM,
    },
    "fm": {"fm": 1.0},
    "fm^-3": {"fm-3": 1.0, "1/fm3": 1.0},
    "GeV fm^-3": {"gevfm-3": 1.0, "gev/fm3": 1.0, "mevfm-3": 1e3, "mev/fm3": 1e3},
}
_DIGITS = r"(?:\d+\.?\d*|\.\d+)"
_POWER = r"(?:e[-+]?\d+)?"
_QUANTITY = re.compile(rf"([-+]?{_DIGITS}{_POWER})\s*((?:[a-z%].*)?)")
_BRACKETED = re.compile(rf"([-+]?{_DIGITS})\(({_DIGITS})\)({_POWER})")
_PLUS_MINUS = re.compile(rf"([-+]?{_DIGITS}{_POWER})\s*(?:±|\+/?-)\s*({_DIGITS}{_POWER})")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}(?![\de]).*")
_MISSING = ("", "nan", "-nan", "na", "n/a", "#n/a")


@dataclass(frozen=True)
class Column:
    name: str
    cells: Sequence[Any] | NDArray[Any]  # text, or the numbers of a binary file
    unit: str | None = None  # as its heading gives it
    source: str = ""  # the file
    lines: Sequence[int] | NDArray[Any] = ()  # that of each cell in it

    def place(self, row: int) -> str:
        """Return where a cell is, to start a message with."""
        if not len(self.lines):
            return self.name
        return f"{self.source}, line {self.lines[row]}: {self.name}"

    def numbers(self, unit: str | None = "1", *, allow_missing: bool = False) -> Array:
        """Return the cells in this unit, which is also that of a cell with none.

        With None the heading's unit does not matter. Missing cells give NaN, if they are allowed.
        """
        size = self._size(self.unit if unit else None, unit or "1", row=0)
        with suppress(ValueError):  # plain numbers, which is the common case and the quick one
            values = np.asarray(self.cells).astype(float)
            if (np.isfinite(values) | (allow_missing & np.isnan(values))).all():
                return values / size
        values = np.full(len(self.cells), np.nan)
        for row, cell in enumerate(self._plain_cells()):
            if allow_missing and cell in _MISSING:
                continue
            match = _QUANTITY.fullmatch(cell)
            if not match or not math.isfinite(float(match[1])):
                raise self._fault(row, "a finite number, such as 0.155")
            own_size = self._size(match[2], unit or "1", row) if match[2] else size
            values[row] = float(match[1]) / own_size
        return values

    @property
    def has_errors(self) -> bool:
        """Whether the cells are written as 0.123(4) or as 0.123 +- 0.004."""
        return bool(re.search(r"\d\(|±|\+/?-", str(self.cells[0])))

    def values_and_errors(self) -> tuple[Array, Array]:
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
        return [re.sub(r"(?<=[\d.])d(?=[-+\d])", "e", cell.replace(",", ".")) for cell in cells]

    def _size(self, given: str | None, unit: str, row: int) -> float:
        if not given:
            return 1.0
        sizes = _SIZES.get(unit, {_plain_unit(unit): 1.0})
        if _plain_unit(given) not in sizes:
            raise QgpTablesError(f"{self.place(row)} cannot be in {given}; its unit is {unit}.")
        return sizes[_plain_unit(given)]

    def _fault(self, row: int, wanted: str) -> QgpTablesError:
        return QgpTablesError(f"{self.place(row)} = {str(self.cells[row])!r} is not {wanted}.")


def _plain_unit(unit: str) -> str:
    return re.sub(r"[\s^*{}$]", "", unit.lower())
