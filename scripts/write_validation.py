"""Write validation/ from a release of the default recipe and one of the paper recipe.

Usage: write_validation.py DEFAULT_RELEASE PAPER_RELEASE
"""

import base64
import json
import re
import sys
from pathlib import Path

from qgptables.store.contents.checks import Check

FOLDER = Path(__file__).parents[1] / "validation"
KEY_PLOTS = (
    "thermodynamics",
    "second_order",
    "finite_density",
    "status",
    "collisions",
    "finite_density_transport",
    "raa",
    "potential",
    "families",
)
HEADER = """# Validation summary

<!-- Written by scripts/write_validation.py. -->

Every check of the `default` and `paper` recipes, from each release's `report/checks.json`. Bold
figures miss their target. [The method](../docs/validation.md) defines pulls, kinds and evidence.
The plots are those of the default release.
"""


def checks_of(release):
    return [Check(**keys) for keys in json.loads((release / "report/checks.json").read_text())]


def cell(check):
    if check is None:
        return ""
    return check.shown_value if check.status == "passed" else f"**{check.shown_value}**"


def summary(default, paper):
    others = {check.name: check for check in checks_of(paper)}
    lines = [HEADER, *(f"![{name}]({name}.png)" for name in KEY_PLOTS)]
    for kind in ("validation", "finding", "invariant"):
        lines += [
            f"\n## {kind.capitalize()} checks\n",
            "| Check | Evidence | Target | `default` | `paper` |",
            "|---|---|---|---|---|",
        ]
        checks = [check for check in checks_of(default) if check.kind == kind]
        lines += [
            f"| {c.name} | {c.evidence} | {c.target} | {cell(c)} | {cell(others.get(c.name))} |"
            for c in checks
        ]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    default, paper = map(Path, sys.argv[1:])
    (FOLDER / "README.md").write_text(summary(default, paper))
    pictures = dict(
        re.findall(
            r'<img id="(\w+)".*?base64,([^"]+)"', (default / "report/index.html").read_text()
        )
    )
    for name in KEY_PLOTS:
        (FOLDER / f"{name}.png").write_bytes(base64.b64decode(pictures[name]))
