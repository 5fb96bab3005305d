"""The points that a user typed, or listed in a file."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from qgptables.core.afterburner import UNMATCHED
from qgptables.core.errors import QgpTablesError
from qgptables.inputs.column import Column
from qgptables.inputs.files import read_table
from qgptables.inputs.table import Layout, Vocabulary
from qgptables.inputs.text import plain_name
from qgptables.store.contents.schema import BY_DENSITIES, TableSchema, coordinate

# They can stand for the coordinates of `eos`.
DENSITIES = ("energy_density", "baryon_density", "charge_density", "strangeness_density")
# With densities, these choose the model.
MODEL_CHOICE = {
    **coordinate(
        "member", "ensemble member; 0 is the central model", "1", dtype="int32", default=0
    ),
    **coordinate(
        "afterburner", "the hadron list that is matched", None, dtype="str", default=UNMATCHED
    ),
}
_NEVER_BY_DEFAULT = ("temperature", "energy_density", "radius")
_PYTHON_CALL = "qgptables.Release(RELEASE).evaluate(TABLE, temperature=ARRAY)"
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
        return self.columns.get(name) or Column(name, [str(default)])

    def require_not_kept(self, name: str, default: object) -> None:
        """Refuse to print a user's column of this coordinate beside values at its default."""
        for column in self.kept:
            if plain_name(column.name) in _names([name]):
                raise QgpTablesError(
                    f"--keep would only copy the column {column.name!r}, and {name} would be "
                    f"{default} at every point. Leave it out of --keep to use it as {name}, "
                    "or give it another name with --columns."
                )


def described(points: Points, row: int) -> str:
    """Return one point as the user gave it, with its line if it is from a file."""
    cells = " ".join(f"{name}={column.cells[row]}" for name, column in points.columns.items())
    lines = [f" (line {column.lines[row]})" for column in points.columns.values() if column.source]
    return cells + (lines[0] if lines else "")


def _names(coordinates: Collection[str]) -> dict[str, str]:
    """Return each coordinate by every `plain_name` that it has."""
    names = {name.replace("_", joint): name for name in coordinates for joint in ("", "-")}
    return names | {short: name for short, name in _SHORT_NAMES.items() if name in coordinates}


def as_queried(schema: TableSchema) -> TableSchema:
    """Return the schema with all that a point may give and get back."""
    if schema.declares(BY_DENSITIES):
        from qgptables.fluid.schema import as_queried

        return as_queried(schema)
    more = MODEL_CHOICE if schema.name == "eos" else {}
    return schema.model_copy(update={"coordinates": schema.coordinates | more})


def coordinates_of(schema: TableSchema) -> dict[str, str | None]:
    """Return what a point may give, with the units."""
    names = [*schema.coordinates, *(DENSITIES if schema.name == "eos" else ())]
    return {name: schema.everything[name].units for name in names}


def by_coordinate(coordinates: Collection[str], given: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return the values by the coordinates that their keys name."""
    found = {}
    for key, value in given:
        name = _names(coordinates).get(plain_name(key))
        if name is None or name in found:
            is_density = name is None and plain_name(key) in _names(DENSITIES)
            raise QgpTablesError(
                f"Cannot use {key!r}. Give each of {', '.join(coordinates)} once, as NAME=VALUE."
                + (" Only eos and fluid take densities." if is_density else "")
            )
        found[name] = value
    return found


def typed_point(coordinates: Collection[str], words: Sequence[str]) -> Points:
    texts = by_coordinate(coordinates, (word.partition("=")[::2] for word in words))
    return Points({name: Column(name, [text]) for name, text in texts.items()})


def listed_points(
    coordinates: Mapping[str, str | None], path: Path, layout: Layout, keep: Sequence[str] = ()
) -> Points:
    """Read a file by its header, or by the user's names. Every column must be accounted for."""
    known = _names(coordinates)

    def meaning(name: str) -> str | None:
        return f"kept {name}" if name in keep else known.get(plain_name(name))

    cure = f"Name each column with --columns, from {', '.join(coordinates)}"
    table = read_table(path, Vocabulary(meaning, _PYTHON_CALL, idle=_NEVER_BY_DEFAULT), layout)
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
    used = [f"{name} from {each.described(coordinates[name])}" for name, each in columns.items()]
    return Points(columns, kept, table.account(f"{table.rows} rows, with {', '.join(used)}"))
