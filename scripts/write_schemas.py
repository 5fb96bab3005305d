"""Write schemas/ and the docs' reference pages. With --check, only say if they are current."""

import json
import sys
from pathlib import Path

from python_reference import python_reference
from recipe_reference import Tables, recipe_reference

from qgptables.pipeline.recipe import load_recipe, recipe_model
from qgptables.pipeline.report.page import TEMPLATES
from qgptables.products import PRODUCTS
from qgptables.store.contents.manifest import Manifest
from qgptables.store.migrations import FORMAT_VERSION
from qgptables.store.recipe_file import BUILT_IN, NO_BASE

ROOT = Path(__file__).parents[1]
HEADER = """# Tables

<!-- Written by scripts/write_schemas.py. -->

`status` is 0 where data test a node and agree with it, 1 where it is a prediction, and 2 where it
is unphysical and its values are only finite stand-ins. A variable that the table's `status` does
not hold for names its own flag. The ranges are those of the default [recipe](recipes.md).
"""


def table_schema(table):
    """Return a JSON Schema of a table's `xarray.Dataset.to_dict(data=False)`."""

    def fields(**properties):
        return {"type": "object", "required": list(properties), "properties": properties}

    def describe(variable):
        units = {"units": {"const": variable.units}} if variable.units else {}
        return {"description": variable.long_name} | fields(
            dims={"const": list(variable.dims)},
            dtype={"type": "string"} if variable.dtype == "str" else {"const": variable.dtype},
            attrs=fields(long_name={"type": "string"}, **units),
        )

    header = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": table.title}
    return header | fields(
        attrs=fields(table={"const": table.name}),
        coords=fields(**{name: describe(variable) for name, variable in table.coordinates.items()}),
        data_vars=fields(
            **{name: describe(variable) for name, variable in table.variables.items()}
        ),
    )


def recipe_schema():
    """Every key is optional, since a recipe overrides a built-in one."""
    schema = recipe_model(PRODUCTS).model_json_schema()
    for section in (schema, *schema["$defs"].values()):
        section.pop("required", None)
    schema["properties"]["based_on"] = {"enum": [*BUILT_IN, NO_BASE]}
    schema["properties"]["format_version"] = {"enum": list(range(1, FORMAT_VERSION + 1))}
    return schema


def recipe_tables():
    return Tables(recipe_schema(), load_recipe("default", PRODUCTS).settings.plain())


def contents():
    recipe = load_recipe("default", PRODUCTS)
    tables = [
        table.schema_for(recipe.section(product))
        for product in PRODUCTS
        for table in product.tables
    ]
    schemas = {table.name: table_schema(table) for table in tables}
    schemas |= {"manifest": Manifest.model_json_schema(), "recipe": recipe_schema()}
    for name, schema in schemas.items():
        yield ROOT / "schemas" / f"{name}.json", json.dumps(schema, indent=1) + "\n"
    template = TEMPLATES.get_template("table.md.jinja")
    pages = [template.render(schema=table, axes=None) for table in tables]
    yield ROOT / "docs" / "tables.md", "\n".join([HEADER, *pages])
    yield ROOT / "docs" / "python.md", python_reference()
    yield ROOT / "docs" / "recipe-keys.md", recipe_reference(recipe_tables())


if __name__ == "__main__":
    for path, text in contents():
        if "--check" not in sys.argv:
            path.write_text(text)
        elif not path.exists() or path.read_text() != text:
            sys.exit(f"{path} is out of date: run scripts/write_schemas.py")
