"""The page on a recipe's keys, from their JSON schema and the default recipe."""

import json
import re
from collections import Counter
from typing import Any, NamedTuple

HEADER = """# Recipe keys

<!-- Written by scripts/write_schemas.py, from the descriptions of the specs' fields. -->

These are all the keys of a [recipe](recipes.md), with their values in `default`. Each heading is a
table of the TOML file, and your recipe needs only the keys that it changes. Most recipes change a
grid, a hadron list or the data. The other keys define the models, so changing one trains them anew.
[schemas/recipe.json](../schemas/recipe.json) has each key's type and bounds. Long lists are only
counted here, and stand in full in [the default recipe's files](recipes.md).

| Section | Defines |
|---|---|
"""
SHARED = """## Kinds of table

These tables stand in lists, under names that you choose, or in several places above. A key that
shows a default here may be left out of a new entry.
"""
# A key's name ends in its unit. The longer endings come first.
UNITS = {
    "_per_gev": "1/GeV",
    "_gev_fm3": "GeV/fm^3",
    "_per_fm3": "1/fm^3",
    "_per_fm": "1/fm",
    "_gev": "GeV",
    "_gev2": "GeV^2",
    "_gev4": "GeV^4",
    "_fm": "fm",
    "_fm2": "fm^2",
    "_mb": "mb",
    "_nb": "nb",
    "_percent": "%",
}
STATED_UNIT = re.compile(r", in (GeV|1/GeV|fm)\.$")  # of a key whose name has none
MOST_KEYS_IN_ONE_ROW = 4
LONGEST_DEFAULT = 70


class Key(NamedTuple):
    name: str
    default: Any  # None if it has none
    description: str
    choices: list[Any]
    kinds: list[str]  # the titles of the tables that it takes


class Table(NamedTuple):
    title: str
    description: str
    keys: list[Key]


class Tables:
    """A recipe's `sections` in the order of the file, and the `kinds` that their keys refer to."""

    def __init__(self, schema, defaults):
        self._definitions = schema["$defs"]
        self._uses = Counter(referred(self._definitions))
        self._kinds = {}
        self.sections = [
            table
            for name, values in defaults.items()
            for table in self._with_subtables(name, schema["properties"][name], values)
        ]
        self.kinds = sorted(self._kinds.values())

    def _with_subtables(self, path, field, values):
        (kind,) = referred(field)
        definition = self._definitions[kind]
        keys, subtables = [], []
        for name, each in definition["properties"].items():
            if self._has_own_heading(each, values[name]):
                subtables += self._with_subtables(f"{path}.{name}", each, values[name])
            else:
                keys.append(self._key(name, each, values[name]))
        texts = [each["description"] for each in (field, definition) if "description" in each]
        return [Table(path, "\n\n".join(dict.fromkeys(texts)), keys), *subtables]

    def _has_own_heading(self, field, value):
        """A small table that recurs, such as an axis, reads better as one row."""
        kinds = [each for each in field.get("anyOf", [field]) if "$ref" in each]
        if len(kinds) != 1 or not isinstance(value, dict):
            return False
        (kind,) = referred(kinds)
        is_small = len(value) <= MOST_KEYS_IN_ONE_ROW and not any(referred(self._definitions[kind]))
        return self._uses[kind] == 1 or not is_small

    def _key(self, name, field, default):
        options = [*field.get("anyOf", [field]), field.get("items", {})]
        choices = [choice for each in options for choice in each.get("enum", [])]
        choices += [field["const"]] if "const" in field else []
        kinds = [self._kind(kind) for kind in dict.fromkeys(referred(field))]
        return Key(name, default, field.get("description", ""), choices, kinds)

    def _kind(self, kind):
        definition = self._definitions[kind]
        if kind not in self._kinds:
            fields = definition["properties"].items()
            keys = [self._key(name, each, each.get("default")) for name, each in fields]
            self._kinds[kind] = Table(definition["title"], definition.get("description", ""), keys)
        return definition["title"]


def referred(schema):
    """Yield the name of each definition that any part of this schema refers to."""
    if isinstance(schema, dict) and "$ref" in schema:
        yield schema["$ref"].rpartition("/")[2]
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from referred(part)


def recipe_reference(tables):
    products = [table for table in tables.sections if "." not in table.title]
    index = "".join(
        f"| [`{title}`](#{title}) | {one_line(description)} |\n"
        for title, description, _ in products
    )
    sections = [
        as_markdown("##" if table in products else "###", f"`[{table.title}]`", table)
        for table in tables.sections
    ]
    kinds = [as_markdown("###", table.title, table) for table in tables.kinds]
    return "\n".join([HEADER + index, *sections, SHARED, *kinds])


def as_markdown(level, heading, table):
    text = f"{level} {heading}\n\n{table.description}\n"
    if table.keys:
        text += "\n| Key | Default | Meaning | Unit |\n|---|---|---|---|\n"
    return text + "".join(map(row, table.keys))


def row(key):
    meaning = one_line(key.description)
    units = [unit for ending, unit in UNITS.items() if key.name.endswith(ending)]
    unit, *_ = [*units, *STATED_UNIT.findall(meaning), ""]
    meaning = STATED_UNIT.sub(".", meaning)
    if key.choices:
        meaning += f" It takes {', '.join(f'`{as_toml(each)}`' for each in key.choices)}."
    if key.kinds:
        meaning += f" See {', '.join(f'[{kind}](#{kind.lower()})' for kind in key.kinds)}."
    return f"| `{key.name}` | {shown(key.default)} | {meaning} | {unit} |\n"


def shown(default):
    """Return a default as in TOML, or if that is long, what it consists of."""
    if default is None:
        return ""
    text = as_toml(default)
    if len(text) <= LONGEST_DEFAULT or isinstance(default, str):
        return f"`{text}`"
    if isinstance(default, dict) and any(isinstance(x, dict | list) for x in default.values()):
        return "entries for " + ", ".join(f"`{name}`" for name in default)
    if isinstance(default, list) and isinstance(default[0], dict | list):
        return f"a list of {len(default)}"
    return f"`{text}`"


def as_toml(value):
    if isinstance(value, dict):
        entries = ", ".join(f"{name} = {as_toml(each)}" for name, each in value.items())
        return f"{{ {entries} }}" if entries else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value)


def one_line(text):
    return " ".join(text.split()).replace("|", r"\|")
