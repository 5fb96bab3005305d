"""The commands `publish` and `fetch`."""

from functools import partial
from typing import Annotated, Literal

import typer

from qgptables.cli.options import PinOption, ReleaseArgument, unpacked
from qgptables.cli.output import console, plain_warnings, track
from qgptables.core.errors import without_secrets


def publish(
    release: ReleaseArgument,
    to: Annotated[str, typer.Option(help="A folder, or an fsspec URL such as s3://BUCKET/PATH.")],
    flat: Annotated[
        bool, typer.Option("--flat", help="A few files and no folders, for Zenodo or GitHub.")
    ] = False,
) -> None:
    """Upload a validated release. It never overwrites one, and an interrupted upload resumes."""
    from qgptables.pipeline.product import invariants_by_table
    from qgptables.products import PRODUCTS
    from qgptables.store.writing.publishing import publish

    pin = publish(
        unpacked(release),
        to,
        invariants_by_table(PRODUCTS),
        partial(track, title="uploading"),
        is_flat=flat,
    )
    place = without_secrets(to)
    console.print(f"Published {release} to {place}. Users can pin its registry's SHA-256:\n{pin}")


def fetch(
    table: Annotated[
        str, typer.Argument(help="A table's name, report, or all for the whole release.")
    ],
    release: Annotated[str, typer.Option(help="The release's name, such as v1, or its folder.")],
    source: Annotated[
        str | None,
        typer.Option(help="A folder, URL or DOI. Default: QGPTABLES_SOURCE, or tables."),
    ] = None,
    format: Literal["netcdf", "zarr"] = "netcdf",
    registry_sha256: PinOption = None,
) -> None:
    """Download a table into the cache, verify it, and print its path."""
    from qgptables.release import fetch

    with plain_warnings():
        path = fetch(
            table, release=release, source=source, format=format, registry_sha256=registry_sha256
        )
        console.print(str(path))
