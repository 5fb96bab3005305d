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
ColumnsOption = Annotated[
    str, typer.Option(help="A name for each of the file's columns, with commas; - leaves one out.")
]


def split_names(listed: str) -> list[str]:
    """Return the names in an option that lists them with commas or spaces."""
    return listed.replace(",", " ").split()
