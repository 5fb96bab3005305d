"""The page on the recipe's keys leaves none out, and explains each."""

import re
from importlib import import_module
from pathlib import Path

import pytest

from qgptables.store.recipe_file import BUILT_IN, read_sections

ROOT = Path(__file__).parents[1]
FEWEST_WORDS = 3  # "Relative." explains nothing


@pytest.fixture(scope="module")
def tables():
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "scripts")
        return import_module("write_schemas").recipe_tables()


def names_in(values):
    if isinstance(values, dict):
        yield from values
    if isinstance(values, dict | list):
        for each in values.values() if isinstance(values, dict) else values:
            yield from names_in(each)


def test_every_table_and_key_is_described(tables):
    descriptions = {}
    for table in [*tables.sections, *tables.kinds]:
        descriptions[table.title] = table.description
        descriptions |= {f"{table.title}.{key.name}": key.description for key in table.keys}
    assert [name for name, text in descriptions.items() if len(text.split()) < FEWEST_WORDS] == []


def test_every_name_in_the_default_recipe_is_on_the_page():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "recipe-keys.md").read_text()))
    assert set(names_in(read_sections(BUILT_IN["default"]))) - words == set()


def test_no_two_kinds_of_table_share_a_heading(tables):
    titles = [table.title.lower() for table in [*tables.sections, *tables.kinds]]
    assert len(set(titles)) == len(titles)
