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
PathArgument = Annotated[str, typer.Argument(help="A release, or one .nc or .zarr table.")]
ReleaseArgument = Annotated[str, typer.Argument(help="A release's folder, or its name.")]
SourceOption = Annotated[
    str | None,
    typer.Option(help="The folder, URL or DOI that holds the release, which is then only a name."),
]
PinOption = Annotated[str | None, typer.Option(help="Accept only the registry with this hash.")]
ColumnsOption = Annotated[
    str, typer.Option(help="A name for each of the file's columns, with commas; - leaves one out.")
]
SkipLinesOption = Annotated[
    int, typer.Option(min=0, help="Leave out this many lines at the top of the file.")
]


def split_names(listed: str) -> list[str]:
    """Return the names in an option that lists them with commas. A name may hold spaces."""
    return [name.strip() for name in listed.split(",") if name.strip()]


def unpacked(release: str) -> Path:
    """Return the folder of a release, for a command that works on all of its files in place."""
    from qgptables.release import Release
    from qgptables.store.access.flat import require_unpacked

    require_unpacked(Path(release))
    return Release(release).folder
