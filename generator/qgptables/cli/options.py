"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

RecipeOption = Annotated[
    str, typer.Option(help="A TOML file, or a built-in recipe: default, paper, quick.")
]
WorkersOption = Annotated[
    int | None, typer.Option(min=1, max=256, help="Local workers. Default: one per core, up to 8.")
]
SchedulerOption = Annotated[
    str | None, typer.Option(help="Address of a Dask scheduler, in place of local workers.")
]
RetrainOption = Annotated[
    bool, typer.Option("--retrain", help="Train again what is cached or shipped. It resumes.")
]
PathArgument = Annotated[Path, typer.Argument(help="A release folder, or one .nc or .zarr table.")]
ReleaseArgument = Annotated[Path, typer.Argument(help="A release folder, such as tables/v1.")]
SourceOption = Annotated[
    str | None,
    typer.Option(help="The folder, URL or doi: that holds the release, which is then only a name."),
]
PinOption = Annotated[str | None, typer.Option(help="Accept only the registry with this hash.")]
ColumnsOption = Annotated[
    str, typer.Option(help="A name for each of the file's columns, with commas; - leaves one out.")
]


def split_names(listed: str) -> list[str]:
    """Return the names in an option that lists them with commas. A name may hold spaces."""
    return [name.strip() for name in listed.split(",") if name.strip()]


def folder_of(release: Path, source: str | None, registry_sha256: str | None) -> Path:
    """Return a release's folder. That of a published one fills with what the command needs."""
    from qgptables.store.access.flat import MARKER
    from qgptables.store.access.reading import release_folder
    from qgptables.store.contents.manifest import read_manifest

    if source:
        return release_folder(str(release), source, registry_sha256)
    if (release / MARKER).is_file():
        return release_folder(read_manifest(release).name, release.absolute(), registry_sha256)
    if registry_sha256 is not None:
        return release_folder(release.resolve().name, release.resolve().parent, registry_sha256)
    return release
