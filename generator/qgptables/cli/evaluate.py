"""The command `eval`."""

from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import ReleaseArgument, split_names
from qgptables.cli.output import print_csv, print_point, warn_of
from qgptables.core.errors import QgpTablesError


def evaluate(
    release: ReleaseArgument,
    table: Annotated[str, typer.Argument(help="The table's name, such as eos.")],
    point: Annotated[
        list[str] | None, typer.Argument(help="Coordinates, as in temperature=155MeV mu_b=0.2.")
    ] = None,
    points: Annotated[
        Path | None, typer.Option(help="A CSV file with one column per coordinate. Prints CSV.")
    ] = None,
    variables: Annotated[str, typer.Option(help="Only these variables, separated by commas.")] = "",
    nan: Annotated[
        bool, typer.Option("--nan", help="Give NaN outside the table, in place of an error.")
    ] = False,
) -> None:
    """Interpolate a table. Left out, mu and member are 0, and setup is the recommended one."""
    from qgptables.query import points as query
    from qgptables.store.manifest import read_manifest
    from qgptables.store.reading import open_in
    from qgptables.store.verdict import read_verdict

    if point and points:
        raise QgpTablesError("Give one point or --points, not both.")
    manifest = read_manifest(release)
    with open_in(release, table) as dataset:
        schema = manifest.tables[table].description
        columns = (
            query.listed_points(schema, points)
            if points
            else query.typed_point(schema, point or [])
        )
        values = query.evaluate(dataset, schema, columns, split_names(variables), allow_outside=nan)
    warn_of(read_verdict(release, table), f"{table} of {release}")
    (print_csv if points else print_point)(values, schema)
