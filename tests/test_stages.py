"""Every stage of every product, run at a tiny size."""

from dataclasses import replace

import pytest
from support import fingerprints
from support.recipes import recipe_from_parts
from support.stages import compute_all

from qgptables.pipeline.cache import SHIPPED, file_name
from qgptables.products import PRODUCTS

pytestmark = pytest.mark.xdist_group("stages")


@pytest.fixture(scope="module")
def stages():
    return recipe_from_parts("tiny", PRODUCTS).stages


@pytest.fixture(scope="module")
def results(stages, files):
    return compute_all(stages, files)


@pytest.fixture(scope="module")
def entries(stages, results):
    return {stage.name: fingerprints.entry_of(stage, results[stage.name]) for stage in stages}


def test_no_code_changes_a_result_behind_its_key(entries):
    record = fingerprints.read_record()
    assert fingerprints.silent_changes(record, entries) == [], "raise these stages' versions"
    stale = [
        name
        for name, entry in entries.items()
        if not fingerprints.is_same_job(record.get(name), entry)
    ]
    assert stale == [], "run scripts/record_stages.py"


def test_such_a_change_would_be_noticed(stages, results, entries):
    for stage in stages:
        result = results[stage.name]
        changed = replace(result, data=result.data.map(lambda array: array * 1.01))
        entry = {stage.name: fingerprints.entry_of(stage, changed)}
        assert fingerprints.silent_changes(entries, entry) == [stage.name]


def test_the_tiny_recipe_runs_the_code_of_every_shipped_stage(recipe, stages):
    assert {stage.compute for stage in recipe.stages} <= {stage.compute for stage in stages}


def test_the_shipped_results_match_their_keys(recipe, shipped):
    assert list(shipped) == [stage.name for stage in recipe.stages], "run scripts/ship_models.py"
    files = list(SHIPPED.iterdir())
    names = {file_name(stage, shipped[stage.name]) for stage in recipe.stages}
    assert {path.name for path in files} == names
    assert sum(path.stat().st_size for path in files) < 20e6


def test_the_shipped_results_are_laid_out_as_new_ones_are(shipped, results):
    def layout(result):
        return {
            name: (array.dims, array.dtype.kind) for name, array in result.data.variables.items()
        }

    for name in shipped.keys() & results.keys():
        new, old = layout(results[name]), layout(shipped[name])
        assert new.items() <= old.items(), name  # a tiny network has fewer layers
        assert results[name].info.keys() == shipped[name].info.keys(), name
