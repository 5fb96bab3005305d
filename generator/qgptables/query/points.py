"""The points that a user typed, or listed in a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.table import read_table
from qgptables.inputs.text import plain_name

# They can stand for the coordinates of `eos`.
DENSITIES = ("energy_density", "baryon_density", "charge_density", "strangeness_density")
_SHORT_NAMES = {
    "t": "temperature",
    "temp": "temperature",
    "r": "radius",
    **dict(zip(("e", "nb", "nq", "ns"), DENSITIES, strict=True)),
}


@dataclass(frozen=True)
class Points:
    columns: Mapping[str, Column]  # by the coordinate that each gives
    kept: Sequence[Column] = field(default=())  # the user's other columns, to pass through
    account: str = ""  # what was read

    @property
    def count(self) -> int:
        return max((len(column.cells) for column in self.columns.values()), default=1)

    def column(self, name: str, default: float | str | None) -> Column:
        """Return a coordinate's column, or else one cell that holds its default."""
        if name in self.columns:
            return self.columns[name]
        for column in self.kept:
            if plain_name(column.name) in _names([name]):
                raise QgpTablesError(
                    f"--keep would only copy the column {column.name!r}, and {name} would be "
                    f"{default} at every point. Leave it out of --keep to use it as {name}, "
                    "or give it another name with --columns."
                )
        return Column(name, [str(default)])


def described(points: Points, row: int) -> str:
    """Return one point as the user gave it, with its line if it is from a file."""
    cells = " ".join(f"{name}={column.cells[row]}" for name, column in points.columns.items())
    lines = [f" (line {column.lines[row]})" for column in points.columns.values() if column.source]
    return cells + (lines[0] if lines else "")


def _names(coordinates: Sequence[str]) -> dict[str, str]:
    """Return each coordinate by every `plain_name` that it has."""
    names = {plain_name(name): name for name in coordinates}
    return names | {short: name for short, name in _SHORT_NAMES.items() if name in coordinates}


def typed_point(coordinates: Sequence[str], words: Sequence[str]) -> Points:
    columns = {}
    for word in words:
        key, equals, text = word.partition("=")
        name = _names(coordinates).get(plain_name(key))
        if not equals or name is None or name in columns:
            raise QgpTablesError(
                f"Cannot use {word!r}. Give each of {', '.join(coordinates)} once, as NAME=VALUE."
            )
        columns[name] = Column(name, [text])
    return Points(columns)


def listed_points(
    coordinates: Sequence[str], path: Path, *, names: Sequence[str] = (), keep: Sequence[str] = ()
) -> Points:
    """Read a file by its header, or by the user's `names`. Every column must be accounted for."""
    known = _names(coordinates)

    def meaning(name: str) -> str | None:
        return f"kept {name}" if name in keep else known.get(plain_name(name))

    cure = f"Name each column with --columns, from {', '.join(coordinates)}"
    table = read_table(path, meaning, is_named=bool(names))
    table = table.named(names) if names else table.without_row_index()
    if not table.has_header:
        raise QgpTablesError(f"{table.source} has no header line. {cure}.")
    kept = [column for column in table.columns if column.name in keep]
    for name in set(keep) - {column.name for column in kept}:
        raise QgpTablesError(f"{table.source} has no column {name!r} to keep.")
    columns: dict[str, Column] = {}
    for column in (column for column in table.columns if column.name not in keep):
        coordinate = meaning(column.name)
        if coordinate is None:
            raise QgpTablesError(
                f"{table.source} has the unknown heading {column.name!r}. {cure}. "
                "A column that is no coordinate can be passed through with --keep."
            )
        if coordinate in columns:
            raise QgpTablesError(f"{table.source}: {coordinate} stands twice. {cure}.")
        columns[coordinate] = column
    if not columns:
        raise QgpTablesError(f"{table.source} gives no coordinate. {cure}.")
    used = ", ".join(f"{name} from {column.name!r}" for name, column in columns.items())
    return Points(columns, kept, table.account(f"{table.rows} rows, with {used}"))
