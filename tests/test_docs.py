"""Runs the docs' examples as a user would: each page in a new folder, with the default release."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support.serving import serving

from qgptables.pipeline.recipe import load_recipe
from qgptables.products import PRODUCTS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    blocks = re.findall(r"(<!-- not run.*\n)?```(\w+)\n((?s:.*?))```", page.read_text())
    return [(language, code) for excuse, language, code in blocks if not excuse]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if examples(page)], ids=lambda page: page.name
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
        for language, code in examples(page):
            if language == "toml":
                (tmp_path / "example.toml").write_text(code)
                load_recipe(tmp_path / "example.toml", PRODUCTS)
                continue
            command = {
                "sh": ["bash", "-ec", code],
                "python": [sys.executable, "-c", f"url, pin = {url!r}, None\n{code}"],
            }
            done = subprocess.run(
                command[language], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{code}\n{done.stderr}"


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "tables" / "README.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)[^)]*\)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
