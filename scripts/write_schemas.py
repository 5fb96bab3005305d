"""Write schemas/ and docs/tables.md from the code. With --check, only say whether they are current."""

import json
import sys
from pathlib import Path

from qgptables.pipeline.product import tables_of
from qgptables.pipeline.recipe import BUILT_IN, recipe_model
from qgptables.pipeline.report.page import TEMPLATES
from qgptables.products import PRODUCTS
from qgptables.store.manifest import Manifest

ROOT = Path(__file__).parents[1]
HEADER = """# Tables

<!-- Written by scripts/write_schemas.py. -->

`status` is 0 where data constrain a node, 1 where it is extrapolated, and 2 where it is unphysical and its
values are only finite stand-ins. The [recipe](recipes.md) sets the grids.
"""


def recipe_schema():
    """Every key is optional, since a recipe overrides a built-in one."""
    schema = recipe_model(PRODUCTS).model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        section.pop("required", None)
    schema["properties"]["based_on"] = {"enum": list(BUILT_IN)}
    return schema


def contents():
    tables = [table.schema for table in tables_of(PRODUCTS).values()]
    schemas = {table.name: table.json_schema() for table in tables}
    schemas |= {"manifest": Manifest.model_json_schema(), "recipe": recipe_schema()}
    pages = [
        TEMPLATES.get_template("table.md.jinja").render(schema=table, axes=None) for table in tables
    ]
    files = {
        ROOT / "schemas" / f"{name}.json": json.dumps(schema, indent=1) + "\n"
        for name, schema in schemas.items()
    }
    return files | {ROOT / "docs" / "tables.md": "\n".join([HEADER, *pages])}


if __name__ == "__main__":
    for path, text in contents().items():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"{path} is out of date: run scripts/write_schemas.py")
