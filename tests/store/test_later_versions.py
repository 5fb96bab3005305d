"""A release of the toy product, opened by a later version with one more parameter and variable."""

import shutil
from dataclasses import replace

import pytest
import tomli_w
from support import toy

from qgptables import Release
from qgptables.core.band import with_bands
from qgptables.pipeline.build import build
from qgptables.pipeline.product import invariants_by_table
from qgptables.pipeline.recipe import BUILT_IN, load_recipe
from qgptables.pipeline.validation import validate
from qgptables.store.checking.release_checks import check_path
from qgptables.store.contents.checks import Invariant
from qgptables.store.contents.schema import Variable, bounds


class LaterSettings(toy.ToySettings):
    spread: float


class LaterSecondStage(toy.SecondStage):
    spread: float


def later_stages(settings):
    first, second = toy.stages(settings)
    spec = LaterSecondStage(offset=settings.offset, spread=settings.spread)
    return [first, replace(second, spec=spec)]


RATIO = Variable(dims=("x", "kind"), long_name="a ratio", units="1", band="logarithmic")
LATER_SCHEMA = toy.SCHEMA.model_copy(
    update={
        "variables": toy.SCHEMA.variables
        | {"bulk_over_shear": RATIO}
        | bounds("bulk_over_shear", RATIO, "end of the band")
    }
)


def later_evaluate(settings, results, axes):
    values = toy.evaluate(settings, results, axes)
    ratio = 1 / values["y"]
    members = {"bulk_over_shear": ratio * [[[settings.spread]], [[1 / settings.spread]]]}
    return with_bands(values | {"bulk_over_shear": ratio}, members, LATER_SCHEMA.bands)


POSITIVE = Invariant(
    "negative ratios",
    0,
    lambda slab: float((slab["bulk_over_shear_low"] <= 0).sum()),
    needs=("bulk_over_shear_low",),
)
LATER_LINE = replace(
    toy.LINE,
    schema=LATER_SCHEMA,
    evaluate=later_evaluate,
    invariants=[*toy.LINE.invariants, POSITIVE],
)
LATER = replace(toy.TOY, settings=LaterSettings, stages=later_stages, tables=[LATER_LINE])


@pytest.fixture
def old(tmp_path, workers, cache, monkeypatch):
    toy.build_toy(tmp_path / "tables", workers, slope=3.0)
    (tmp_path / "default").mkdir()
    (tmp_path / "default/toy.toml").write_text(tomli_w.dumps({"toy": {"spread": 5.0}}))
    monkeypatch.setitem(BUILT_IN, "default", tmp_path / "default")
    return tmp_path / "tables/v1"


def test_it_is_whole_and_so_is_each_table_on_its_own(old, tmp_path):
    alone = (
        shutil.copy(old / "line.nc", tmp_path),
        shutil.copytree(old / "line.zarr", tmp_path / "line.zarr"),
    )
    for path in (old, old / "line.nc", *alone):
        checks = check_path(tmp_path / path, invariants_by_table([LATER]))
        assert {check.status for check in checks} == {"passed"}
        assert any("negative heights" in check.name for check in checks)


def test_it_gives_its_numbers_and_keeps_its_verdict(old, workers):
    assert {check.status for check in validate(old, [LATER], workers)} == {"passed"}
    values = Release(old).evaluate("line", x=0.25, kind="doubled")
    assert values["y"] == pytest.approx(2 * (3 * 0.25 + 1))
    assert "bulk_over_shear" not in values


def test_its_recipe_builds_the_later_model_and_says_so(old, workers):
    recipe = load_recipe(old / "recipe.toml", [LATER])
    assert "takes today's defaults for toy.spread" in " ".join(recipe.readings)
    checks = build("v2", old.parent, recipe, workers)
    assert any("negative ratios" in check.name for check in checks)
    table = Release(old.parent / "v2").table("line").sel(x=1, kind="plain")
    assert table["y"] == 4
    # The declared band is a factor, and stays positive where the members' distance would not.
    assert table["bulk_over_shear_low"] == pytest.approx(1 / 4 / 5)
    assert table["bulk_over_shear_high"] == pytest.approx(5 / 4)
