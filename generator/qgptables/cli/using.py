"""Commands that take numbers out of a release."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import ReleaseArgument
from qgptables.cli.output import console, print_csv, print_point, print_verdict, track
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
    """Interpolate a table. Chemical potentials and member default to 0, and setup to the recommended one."""
    from qgptables.query import points as query
    from qgptables.store.checks import read_checks
    from qgptables.store.manifest import read_manifest
    from qgptables.store.reading import open_in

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
        values = query.evaluate(
            dataset, schema, columns, variables.replace(",", " ").split(), allow_outside=nan
        )
    (print_csv if points else print_point)(values, schema)
    print_verdict(
        [
            check
            for check in read_checks(release)
            if table in check.tables and check.status == "failed"
        ],
        release,
    )


def export(
    format: Annotated[
        str,
        typer.Argument(
            help="music-1d, music-generic, music-neos, music-4d, music-viscosity, vhlle, ccake or csv."
        ),
    ],
    release: ReleaseArgument,
    to: Annotated[Path, typer.Option(help="The folder to write into.")],
    member: Annotated[
        int, typer.Option(min=0, help="The ensemble member; 0 is the central model.")
    ] = 0,
    setup: Annotated[
        str | None, typer.Option(help="For music-viscosity: the setup. Default: A.")
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(help="For csv: a table. Default: all small ones.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite files of the same names.")
    ] = False,
) -> None:
    """Write files that an unmodified hydro code reads, after reading them back against the model."""
    from qgptables.export.format import Source
    from qgptables.export.run import describe, export
    from qgptables.store.checks import read_checks

    source = Source(release, member, setup, tuple(table or ()), partial(track, title=format))
    errors = export(format, source, to, replace=replace)
    console.print(f"Largest relative errors on reading it back: {describe(errors)}.")
    console.print(f"Exported to {to}. {to / f'{format}.txt'} says how to use it.")
    print_verdict(read_checks(release), release)
