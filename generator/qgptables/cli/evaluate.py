"""The command `eval`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from qgptables.cli.options import ColumnsOption, ReleaseArgument, split_names
from qgptables.cli.output import warn_of
from qgptables.cli.values import print_account, print_csv, print_point
from qgptables.core.errors import QgpTablesError

_EXACT_TABLES = ("eos", "eos_neutral", "eos_matched")


def evaluate(
    release: ReleaseArgument,
    table: Annotated[str, Argument(help="The table's name, such as eos.")],
    point: Annotated[
        list[str] | None, Argument(help="Coordinates, as in temperature=155MeV mu_b=0.2.")
    ] = None,
    points: Annotated[
        Path | None,
        Option(help="Text, CSV or .npy with a column per coordinate; - reads stdin. Prints CSV."),
    ] = None,
    columns: ColumnsOption = "",
    keep: Annotated[str, Option(help="Other columns of --points, to pass through.")] = "",
    variables: Annotated[str, Option(help="Only these variables, separated by commas.")] = "",
    nan: Annotated[
        bool, Option("--nan", help="Give NaN where the table has no value, in place of an error.")
    ] = False,
) -> None:
    """Evaluate a table. Left out, mu and member are 0, and setup is the recommended one.

    eos also takes energy_density, with baryon_density, charge_density and strangeness_density.
    """
    from qgptables.query import evaluation
    from qgptables.query.interpolator import Interpolator
    from qgptables.query.points import DENSITIES, listed_points, typed_point
    from qgptables.store.manifest import read_manifest
    from qgptables.store.reading import open_in
    from qgptables.store.verdict import read_verdict

    if point and points:
        raise QgpTablesError("Give one point or --points, not both.")
    if (columns or keep) and not points:
        raise QgpTablesError("--columns and --keep are for a file of --points.")
    manifest = read_manifest(release)
    with open_in(release, table) as dataset:
        schema = manifest.tables[table].description
        coordinates = [*schema.coordinates, *(DENSITIES if table == "eos" else ())]
        if points:
            names = {"names": split_names(columns), "keep": split_names(keep)}
            given = listed_points(coordinates, points, **names)
        else:
            given = typed_point(coordinates, point or [])
        asked = split_names(variables)
        if any(name in DENSITIES for name in given.columns):
            from qgptables.query import by_densities  # it loads the compiler

            values = by_densities.evaluate(release, schema, given, asked, allow_outside=nan)
        else:
            chosen = evaluation.chosen_variables(schema, given, asked)
            if table in _EXACT_TABLES:
                from qgptables.query.exact import exact_evaluator  # so does this

                evaluator = exact_evaluator(release, table)
            else:
                evaluator = Interpolator(dataset, schema, chosen)
            values = evaluation.evaluate(
                dataset, schema, given, chosen, evaluator, allow_outside=nan
            )
    warn_of(read_verdict(release, table), f"{table} of {release}")
    if points:
        print_account(given, values, schema)
        print_csv(given.kept, values, schema)
    else:
        print_point(values, schema)
