"""Releases that version 0.1.0 built. Never rebuild them: they stand for what users have on disk.

`whole` has every table, from small models that are not the default ones, and `answers.npz` holds
what that version made of it. `tiny` has only `eos`. Both were built without plots.
"""

import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.answers import answers
from support.command import run
from support.plots import without_plots

from qgptables import open_table
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.validation import validate
from qgptables.pipeline.writing import copy_to_netcdf, prepare_zarr
from qgptables.products import PRODUCTS
from qgptables.store.access.models import open_models
from qgptables.store.contents.checks import read_checks
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.contents.registry import REPORT_FILES, hash_files

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    for name in ("format_1.zip", "format_1_whole.tar.xz"):
        shutil.unpack_archive(DATA / name, folder)
    return folder


@pytest.fixture(params=["tiny", "whole"])
def release(archive, request):
    return archive / request.param


def test_check_info_and_diff_accept_it(release, capsys):
    assert run(capsys, "check", release)[0] == 0
    assert "format 1" in run(capsys, "info", release)[1]
    assert "eos: identical" in run(capsys, "diff", release, release)[1]
    assert open_table("eos", release=release.name, source=release.parent, format="zarr")["cs2"].size


def test_a_table_on_its_own_is_not_asked_for_later_variables(archive, tmp_path, capsys):
    for table in (archive / "whole").glob("*.nc"):
        status, printed = run(capsys, "check", shutil.copy(table, tmp_path))
        assert status == 0, printed


def test_it_gives_the_answers_that_it_gave(archive, tmp_path):
    now = answers(archive / "whole", tmp_path)
    for name, then in np.load(archive / "answers.npz").items():
        # R_AA, and the nodes of that version's look-ups, are in single precision.
        precision = 1e-8 if name.startswith(("eval", "export")) else 2e-5
        if not name.startswith("eval eos"):  # it interpolated these; the next tests hold the model
            np.testing.assert_allclose(now[name], then, rtol=precision, err_msg=name)


def test_its_results_get_the_specs_of_its_recipe(release):
    stages = {stage.name: stage for stage in load_recipe(release / "recipe.toml", PRODUCTS).stages}
    for name, result in open_models(release).items():
        assert result.spec == stages[name].spec.plain()


def test_its_models_still_give_its_tables(release, tmp_path, workers):
    recipe = load_recipe(release / "recipe.toml", PRODUCTS)
    held = read_manifest(release).tables
    for product in PRODUCTS:
        for table in (table for table in product.tables if table.name in held):
            tasks = prepare_zarr(tmp_path, table, recipe.section(product), open_models(release), {})
            workers.gather(table.name, [workers.submit(task) for task in tasks])
            copy_to_netcdf(tmp_path, table.schema)
            then, now = (xr.load_dataset(each / f"{table.name}.nc") for each in (release, tmp_path))
            for name in then:
                size = float(abs(then[name]).max())
                # A stencil for six derivatives magnifies a processor's rounding to about 1e-5.
                precision = 1e-4 if name in ("chi_600", "chi_800") else 1e-6
                tolerance = max(precision * size, 1e-13)  # neutral matter's n_S is all rounding
                xr.testing.assert_allclose(now[name], then[name], rtol=0, atol=tolerance)


def test_validate_finds_what_it_found(archive, tmp_path, files, workers):
    release = shutil.copytree(archive / "whole", tmp_path / "whole")
    before = hash_files(release)
    then = read_checks(release)
    now = {check.name: check for check in validate(release, without_plots(), workers)}
    for check in then:
        if check.name not in now:  # an invariant, which is now measured on the other copy
            now[check.name] = now[check.name.replace(".nc:", ".zarr:")]
        assert now[check.name].status == check.status, check.name
        is_rounding = check.kind == "invariant"
        has_another_estimator = "effective sample size" in check.name  # it is now ArviZ's
        if not is_rounding and not has_another_estimator:
            assert now[check.name].value == pytest.approx(check.value, rel=1e-3, abs=1e-6), (
                check.name
            )
    changed = {name for name, sha256 in hash_files(release).items() if before[name] != sha256}
    assert changed <= set(REPORT_FILES)
