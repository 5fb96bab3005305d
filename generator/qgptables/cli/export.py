"""The command `export`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from qgptables.cli.options import PinOption, SourceOption
from qgptables.cli.output import console, plain_warnings, track


def export(
    format: Annotated[
        str,
        typer.Argument(
            help="music-1d, music-generic, music-neos, music-4d, music-viscosity, vhlle, "
            "ccake, fluid (for any code) or csv."
        ),
    ],
    to: Annotated[Path, typer.Option(help="The folder to write into.")],
    release: Annotated[
        str | None,
        typer.Argument(help="A release's folder or name. Default: the package's models."),
    ] = None,
    member: Annotated[
        str,
        typer.Option(help="The ensemble member; 0 is the central model. all writes a folder each."),
    ] = "0",
    afterburner: Annotated[
        str | None,
        typer.Option(
            help="The hadrons to match: urqmd, smash, smash33, the path of a list, or none."
        ),
    ] = None,
    switch: Annotated[
        float | None,
        typer.Option(
            help="The model is the afterburner's gas up to this e, from 0.15 to 0.5 GeV/fm^3. "
            "Default: 0.35, and 0.5 for vhlle."
        ),
    ] = None,
    variation: Annotated[
        str | None,
        typer.Option(help="The equation of state's uncertainty as unit normals, such as 1,-0.5."),
    ] = None,
    transport_variation: Annotated[
        str | None,
        typer.Option(help="The same for the transport: eta's size, its slope, zeta, and so on."),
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
    allow_failed: Annotated[
        bool, typer.Option("--allow-failed", help="Export a release that failed validation.")
    ] = False,
    source: SourceOption = None,
    registry_sha256: PinOption = None,
) -> None:
    """Write the files that a hydro code reads, and check them against the model."""
    from qgptables.export.run import describe
    from qgptables.release import Release

    with plain_warnings():
        errors = Release(release, source, registry_sha256).export(
            format,
            to,
            member=member,
            afterburner=afterburner,
            switch=switch,
            variation=_listed(variation),
            transport_variation=_listed(transport_variation),
            charge_per_baryon=charge_per_baryon,
            setup=setup,
            table=table or None,
            replace=replace,
            allow_failed=allow_failed,
            track=partial(track, title=format),
        )
        for folder, of_folder in errors.items():
            console.print(f"Largest relative errors on reading it back: {describe(of_folder)}.")
            console.print(f"Exported to {folder}. {folder / f'{format}.txt'} says how to use it.")


def _listed(numbers: str | None) -> list[str] | None:
    return None if numbers is None else numbers.strip("[] ").split(",")
