"""The command `export`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import ReleaseArgument
from qgptables.cli.output import console, track, warn_of


def export(
    format: Annotated[
        str,
        typer.Argument(
            help="music-1d, music-generic, music-neos, music-4d, music-viscosity, vhlle, "
            "ccake or csv."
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
        bool, typer.Option("--replace", help="Replace an earlier export's unchanged files.")
    ] = False,
) -> None:
    """Write files that an unmodified hydro code reads, and check them against the model."""
    from qgptables.export.format import Source
    from qgptables.export.run import describe, export
    from qgptables.store.verdict import read_verdict

    source = Source(release, member, setup, tuple(table or ()), partial(track, title=format))
    errors = export(format, source, to, replace=replace)
    console.print(f"Largest relative errors on reading it back: {describe(errors)}.")
    console.print(f"Exported to {to}. {to / f'{format}.txt'} says how to use it.")
    warn_of(read_verdict(release), release)
