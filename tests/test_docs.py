"""Runs the docs' examples as a user would: each page in a new folder, with the default release.

A `text` block straight after a block of code is what that code must print. A `c` block is
saved under the name that its first comment starts with.
"""

import doctest
import os
import re
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from support.serving import serving

import qgptables
from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted((ROOT / "docs" / "tutorials").glob("*.md"))
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *TUTORIALS]

EXAMPLE = re.compile(
    r"(?P<excuse><!-- not run[^\n]*\n)?"
    r"```(?P<language>\w+)\n(?P<code>.*?)```"
    r"(?:\s*```text\n(?P<output>.*?)```)?",
    re.DOTALL,
)
NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?\b")
WORD = re.compile(rf"{NUMBER.pattern}|\w+|\S")
NAME_LINK_OR_PAPER = re.compile(r"`[^`]*`|\]\([^)]*\)|arXiv:[\d.]+")


class Example(NamedTuple):
    language: str
    code: str
    output: str | None


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def examples(text):
    return [
        Example(found["language"], found["code"], found["output"])
        for found in EXAMPLE.finditer(text)
        if not found["excuse"]
    ]


def same_word(printed, expected):
    """A number may be off by one in its last digit, since processors round differently."""
    is_flag = expected in ("0", "1", "2")
    if is_flag or not (NUMBER.fullmatch(printed) and NUMBER.fullmatch(expected)):
        return printed == expected
    last_digit = Decimal(10) ** Decimal(expected).as_tuple().exponent
    return abs(Decimal(printed) - Decimal(expected)) <= last_digit


def same_output(printed, expected):
    ours, theirs = WORD.findall(printed), WORD.findall(expected)
    return len(ours) == len(theirs) and all(map(same_word, ours, theirs))


def numbers_in(text):
    return {word.lstrip("-") for word in WORD.findall(text) if NUMBER.fullmatch(word)}


def unchecked_numbers(text):
    """Return the prose's numbers that no example is given or prints. One digit is only a label."""
    prose = NAME_LINK_OR_PAPER.sub(" ", EXAMPLE.sub(" ", text))
    checked = " ".join(f"{each.code} {each.output or ''}" for each in examples(text))
    return {number for number in numbers_in(prose) - numbers_in(checked) if len(number) > 1}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page.read_text())], ids=name_of
)
def test_the_examples_run(page, default_release, files, tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "v1").symlink_to(default_release)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {
        "PATH": path,
        "QGPTABLES_CACHE": str(tmp_path / "cache"),
        "MPLBACKEND": "agg",
    }
    with serving(tmp_path / "site") as url:
        for language, code, output in examples(page.read_text()):
            if language == "toml":
                (tmp_path / "example.toml").write_text(code)
                load_recipe(tmp_path / "example.toml", PRODUCTS)
                continue
            if language == "c":
                (tmp_path / code.split()[1].rstrip(":")).write_text(code)
                continue
            command = {
                "sh": ["bash", "-ec", code],
                "python": [sys.executable, "-c", f"url, pin = {url!r}, None\n{code}"],
            }
            done = subprocess.run(
                command[language], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"
            if output is not None:
                assert same_output(done.stdout, output), f"{done.stdout}\nis not\n{output}"


def test_the_examples_in_docstrings_run(default_release, tmp_path, monkeypatch):
    """The Python reference has them all, in blocks that name no language."""
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables" / "v1").symlink_to(default_release)
    monkeypatch.chdir(tmp_path)
    text = (ROOT / "docs" / "python.md").read_text().replace("```", "")
    names = {"qgptables": qgptables, "np": np}
    test = doctest.DocTestParser().get_doctest(text, names, "python.md", None, 0)
    outcome = doctest.DocTestRunner(verbose=False).run(test)
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("page", TUTORIALS, ids=name_of)
def test_a_tutorial_quotes_only_numbers_that_are_checked(page):
    text = page.read_text()
    assert any(each.output for each in examples(text))
    assert unchecked_numbers(text) == set()


@pytest.mark.parametrize(
    ("printed", "is_same"),
    [
        ("1S: 0.150, 2.0e-03", True),
        ("1S:   0.149,\n2.1e-03", True),
        ("1S: 0.152, 2.0e-03", False),
        ("1S: -0.150, 2.0e-03", False),
        ("1S: 0.150, 2.0e-04", False),
        ("1S: nan, 2.0e-03", False),
        ("2S: 0.150, 2.0e-03", False),
        ("1S: 0.150,", False),
    ],
)
def test_only_the_last_digit_of_an_output_may_differ(printed, is_same):
    assert same_output(printed, "1S: 0.150, 2.0e-03") == is_same


def test_a_stale_number_in_the_prose_is_found():
    text = "```python\nprint(f(155))\n```\n\n```text\n0.31\n```\nAt 155 MeV, 0.31 or 0.29."
    assert unchecked_numbers(text) == {"0.29"}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "tables" / "README.md"], ids=name_of)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
