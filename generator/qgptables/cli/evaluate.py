"""The command `eval`."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qgptables.cli.options import (
    ColumnsOption,
    PinOption,
    SkipLinesOption,
    SourceOption,
    split_names,
)
from qgptables.cli.output import plain_warnings
from qgptables.core.errors import QgpTablesError


def evaluate(
    release: Annotated[str, Argument(help="A release's folder or name, or one table's .nc file.")],
    table: Annotated[str, Argument(help="The table's name, such as eos. A file needs none.")] = "",
    point: Annotated[
        list[str] | None, Argument(help="Coordinates, as in temperature=155MeV mu_b=0.2.")
    ] = None,
    points: Annotated[
        Path | None,
        Option(help="Text, CSV or .npy with a column per coordinate; - reads stdin. Prints CSV."),
    ] = None,
    columns: ColumnsOption = "",
    skip_lines: SkipLinesOption = 0,
    keep: Annotated[str, Option(help="Other columns of --points, to pass through.")] = "",
    variables: Annotated[str, Option(help="Only these variables, separated by commas.")] = "",
    nan: Annotated[
        bool, Option("--nan", help="Give NaN where the table has no value, in place of an error.")
    ] = False,
    source: SourceOption = None,
    registry_sha256: PinOption = None,
) -> None:
    """Evaluate a table. Left out, mu and member are 0, and setup is the recommended one.

    eos also takes energy_density, with baryon_density, charge_density and strangeness_density,
    and then member and afterburner too. fluid takes only those four and afterburner.
    """
    from qgptables.cli.values import (
        count_continued,
        count_gaps,
        print_account,
        print_csv,
        print_point,
    )
    from qgptables.inputs.table import Layout
    from qgptables.query.points import as_queried, coordinates_of, listed_points, typed_point
    from qgptables.release import Release
    from qgptables.store.contents.schema import BY_DENSITIES, CAUTION

    found = Release(release, source, registry_sha256)
    if not table or "=" in table:  # the name was left out, so this is the first coordinate
        point = [table, *(point or [])] if table else []
        table = _table_in(Path(release))
    if point and points:
        raise QgpTablesError("Give one point or --points, not both.")
    if (columns or keep or skip_lines) and not points:
        raise QgpTablesError("--columns, --keep and --skip-lines are for a file of --points.")
    schema = as_queried(found.schema(table))
    coordinates = coordinates_of(schema)
    if points:
        layout = Layout(split_names(columns), skip_lines, keeps_empty_rows=nan)
        given = listed_points(coordinates, points, layout, split_names(keep))
    else:
        given = typed_point(coordinates, point or [])
    with plain_warnings():
        result = found.evaluate(
            table,
            variables=split_names(variables),
            outside="nan" if nan else "raise",
            **given.columns,
        )
    values = {str(name): variable.values for name, variable in result.variables.items()}
    if CAUTION in result.attrs:
        print(result.attrs[CAUTION], file=sys.stderr)
    if points:
        print_account(given, {str(name): values[str(name)] for name in result.coords})
        print_csv(given.kept, values, schema)
        if schema.declares(BY_DENSITIES):
            count_continued(values["status"])
        if nan:
            count_gaps([values[str(name)] for name in result.data_vars])
    else:
        print_point(values, schema)


def _table_in(file: Path) -> str:
    from qgptables.store.access.reading import is_table
    from qgptables.store.access.table_file import schema_of

    if not is_table(file):
        raise QgpTablesError("Name a table after the release, as in `eval tables/v1 eos T=0.2`.")
    return schema_of(file).name
