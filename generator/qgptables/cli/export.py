"""The command `export`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import PinOption, SourceOption, folder_of
from qgptables.cli.output import console, track, warn_of
from qgptables.core.errors import QgpTablesError

_ALL_MEMBERS = "all"


def export(
    format: Annotated[
        str,
        typer.Argument(
            help="music-1d, music-generic, music-neos, music-4d, music-viscosity, vhlle, "
            "ccake or csv."
        ),
    ],
    to: Annotated[Path, typer.Option(help="The folder to write into.")],
    release: Annotated[
        Path | None, typer.Argument(help="A release folder. Default: the package's own models.")
    ] = None,
    member: Annotated[
        str,
        typer.Option(help="The ensemble member; 0 is the central model. all writes a folder each."),
    ] = "0",
    afterburner: Annotated[
        str | None,
        typer.Option(help="The model to take: smash, urqmd, or none for the unmatched one."),
    ] = None,
    charge_per_baryon: Annotated[
        float | None, typer.Option(help="For music-neos: Z/A of the nuclei. Default: 0.4.")
    ] = None,
    setup: Annotated[
        str | None,
        typer.Option(help="For music-viscosity: the setup. Default: the recommended one."),
    ] = None,
    table: Annotated[
        list[str] | None, typer.Option(help="For csv: a table. Default: all small ones.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Replace an earlier export's unchanged files.")
    ] = False,
    source: SourceOption = None,
    registry_sha256: PinOption = None,
) -> None:
    """Write files that an unmodified hydro code reads, and check them against the model."""
    from qgptables.export import run
    from qgptables.export.source import Source
    from qgptables.store.contents.verdict import read_verdict

    if charge_per_baryon is not None and not 0 <= charge_per_baryon <= 1:
        raise QgpTablesError("--charge-per-baryon is Z/A: 0.4 for gold and lead, 0.5 for oxygen.")
    if release:
        release = folder_of(release, source, registry_sha256)
    elif source or registry_sha256 is not None:
        raise QgpTablesError("Name the release too, as in: export FORMAT v1 --source URL.")
    source_of = partial(
        Source,
        release=release,
        afterburner=afterburner and afterburner.lower(),
        charge_per_baryon=charge_per_baryon,
        setup=setup,
        table=tuple(table or ()),
        track=partial(track, title=format),
    )
    if member.lower() == _ALL_MEMBERS:
        count = run.member_count(format, source_of())
        folders = {index: to / f"member_{index}" for index in range(count)}
    elif member.isdecimal():
        folders = {int(member): to}
    else:
        raise QgpTablesError(f"--member must be a number from 0 up, or all; not {member!r}.")
    for index, folder in folders.items():
        wanted = source_of(member=index)
        reading = run.export(format, wanted, folder, replace=replace)
        console.print(
            f"Largest relative errors on reading it back: {run.describe(reading.errors)}."
        )
        console.print(f"Exported to {folder}. {folder / f'{format}.txt'} says how to use it.")
    for notice in run.notices(format, wanted):
        console.print(notice, style="yellow")
    if release:
        warn_of(read_verdict(release), release)
