"""The one whole build of the default recipe."""

import json
import re
from collections import Counter
from pathlib import Path

import jsonschema
from support.command import run

from qgptables import open_table
from qgptables.pipeline.product import tables_of
from qgptables.products import PRODUCTS
from qgptables.store.contents.checks import read_checks

SCHEMAS = Path(__file__).parents[2] / "schemas"


def test_it_passes_every_validation(files, default_release):
    checks = [check for check in read_checks(default_release) if check.kind != "finding"]
    assert [check.describe() for check in checks if check.status != "passed"] == []


def test_the_report_counts_each_kind_of_evidence_on_its_first_screen(files, default_release):
    checks = json.loads((default_release / "report/checks.json").read_text())
    counts = Counter(check["evidence"] for check in checks if check["kind"] != "finding")
    first_screen, *_ = (default_release / "report/index.html").read_text().split("<img")
    assert set(counts) == {"identity", "fitted", "prior", "independent"}
    for evidence, count in counts.items():
        assert f"{evidence}</strong></td><td>{count} of {count} passed" in first_screen
    of_eos = [check["name"] for check in checks if "eos" in check["tables"]]
    pulls = [name for name in of_eos if "rms pull" in name]
    assert pulls
    assert all("floor" in name for name in pulls)


def test_the_report_shows_no_markup_and_repeats_no_sentence_on_its_first_screen(default_release):
    page = (default_release / "report/index.html").read_text()
    assert "`" not in page
    assert "<code>status</code>" in page
    first_screen, *_ = page.split("<h2")
    sentences = Counter(re.findall(r">([A-Z][^<>]{20,}\.)<", first_screen))
    assert max(sentences.values()) == 1


def test_it_obeys_the_published_schemas(default_release):
    documents = {
        name: open_table(name, release="v1", source=default_release.parent).to_dict(data=False)
        for name in tables_of(PRODUCTS)
    }
    documents["manifest"] = json.loads((default_release / "manifest.json").read_text())
    for name, document in documents.items():
        as_json = json.loads(json.dumps(document, default=lambda array: array.tolist()))
        jsonschema.validate(as_json, json.loads((SCHEMAS / f"{name}.json").read_text()))
    assert all(path.read_bytes().isascii() for path in default_release.glob("*.zarr/.zmetadata"))


def test_check_and_info_accept_it(default_release, capsys):
    assert run(capsys, "check", default_release)[0] == 0
    assert "temperature (235): 0.03 to 1.2 GeV" in run(capsys, "info", default_release)[1]
    assert "GeV fm^-3" in run(capsys, "info", default_release / "eos.zarr")[1]
