"""Every stage of every product, run at a tiny size."""

import inspect
from dataclasses import replace

import pytest
from support import fingerprints

from qgptables.pipeline.cache import SHIPPED, file_name
from qgptables.pipeline.recipe import BUILT_IN, load_recipe
from qgptables.products import PRODUCTS


@pytest.fixture(scope="module")
def runs(files):
    return fingerprints.run_tiny_stages(files)


@pytest.fixture(scope="module")
def entries(runs):
    return {name: fingerprints.entry_of(*run) for name, run in runs.items()}


def test_no_code_changes_a_result_behind_its_key(entries):
    record = fingerprints.read_record()
    assert fingerprints.silent_changes(record, entries) == [], "raise these stages' versions"
    stale = [
        name
        for name, entry in entries.items()
        if not fingerprints.is_same_job(record.get(name), entry)
    ]
    assert stale == [], "run scripts/record_stages.py"


def test_such_a_change_would_be_noticed(runs, entries):
    for name, (stage, result) in runs.items():
        if not result.data:  # a stage that only carries its spec
            continue
        floats = {key: array for key, array in result.data.items() if array.dtype.kind == "f"}
        scaled = {key: array * 1.01 for key, array in (floats or result.data).items()}
        changed = fingerprints.entry_of(stage, replace(result, data=result.data.assign(scaled)))
        assert fingerprints.silent_changes(entries, {name: changed}) == [name]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_code_of_every_stage_is_run(runs, name):
    run = {stage.compute for stage, _ in runs.values()}
    assert {stage.compute for stage in load_recipe(name, PRODUCTS).stages} <= run


def test_the_shipped_results_match_their_keys(recipe, shipped):
    assert list(shipped) == [stage.name for stage in recipe.stages], "run scripts/ship_models.py"
    files = list(SHIPPED.iterdir())
    names = {file_name(stage, shipped[stage.name]) for stage in recipe.stages}
    assert {path.name for path in files} == names
    assert sum(path.stat().st_size for path in files) < 25e6


def test_the_shipped_results_are_laid_out_as_new_ones_are(shipped, runs):
    results = {name: result for name, (_, result) in runs.items()}

    def layout(result):
        return {
            name: (array.dims, array.dtype.kind) for name, array in result.data.variables.items()
        }

    for name in shipped.keys() & results.keys():
        assert layout(results[name]) == layout(shipped[name]), name
        assert results[name].info.keys() == shipped[name].info.keys(), name


def test_a_stage_that_loads_more_code_says_that_it_needs_the_extra(runs):
    """Only torch and scikit-learn are worth importing inside a function."""
    stages = [stage for stage, _ in runs.values()]
    importing = [stage for stage in stages if " import " in inspect.getsource(stage.compute)]
    assert importing
    assert [stage.name for stage in importing if not stage.needs_extra] == []
