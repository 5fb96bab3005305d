"""A product with no physics, for testing the pipeline in milliseconds."""

import os
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr

from qgptables.core.spec import Spec
from qgptables.pipeline import recipe as recipes
from qgptables.pipeline.build import build
from qgptables.pipeline.product import Product, Table, invariants_by_table
from qgptables.pipeline.settings import Axis
from qgptables.pipeline.stage import Input, Stage
from qgptables.store.contents.checks import Invariant, judge
from qgptables.store.contents.schema import TableSchema, Variable, coordinate, status_variable
from qgptables.store.result import Result


class ToySettings(Spec):
    slope: float = 2.0
    spare: float = 0.0  # the first stage stores it, and the second does not use it
    offset: float = 1.0
    x: Axis = Axis(start=0.0, stop=1.0, step=0.1)
    # The rest stands for the world outside, which no key knows.
    drift: float = 0.0  # the relative error that the first stage makes
    log: str = ""  # a file to which each stage that runs adds its name
    trap: str = ""  # while this file exists, the second stage fails
    poison: str = ""  # the worker that takes this file away dies


class FirstStage(Spec):
    slope: float
    spare: float


class SecondStage(Spec):
    offset: float


def first(world, spec, job):
    note_run(world, "first", job)
    values = [spec.slope * (1 + world.drift), spec.spare]
    return Result(xr.Dataset({"value": ("name", values)}, {"name": ["slope", "spare"]}))


def second(world, spec, job):
    if world.trap and Path(world.trap).exists():
        raise KeyError("trapped")
    note_run(world, "second", job)
    line = [job.results["first"].data["value"].item(), spec.offset]
    return Result(xr.Dataset({"line": ("power", line)}, {"power": [1, 0]}), {"made": "here"})


def note_run(world, name, job):
    if world.log:
        with Path(world.log).open("a") as log:
            log.write(name + " ")
    job.report(1.0)


def stages(settings):
    return [
        Stage(
            name="first",
            version=1,
            spec=FirstStage(slope=settings.slope, spare=settings.spare),
            compute=partial(first, settings),
            seconds=120,
        ),
        Stage(
            name="second",
            version=1,
            spec=SecondStage(offset=settings.offset),
            compute=partial(second, settings),
            seconds=60,
            inputs=[Input("first", labels={"name": "slope"}, spec=[])],
        ),
    ]


def coordinates(settings):
    return {"x": settings.x.nodes(), "kind": np.array(["plain", "doubled"])}


def evaluate(settings, results, axes):
    with suppress(FileNotFoundError):
        Path(settings.poison or "no poison").unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    y = np.outer(np.polyval(results["second"].arrays["line"], axes["x"]), [1, 2])
    return {"y": y, "status": np.zeros(y.shape)}


def checks(built):
    yield judge(
        "y is small <b>", "validation", "identity", float(built.tables["line"]["y"].max()), 100
    )


SCHEMA = TableSchema(
    name="line",
    title="A line",
    summary="y = $slope x + offset.",
    limits=("It is a toy.",),
    cite="nothing",
    coordinates={
        **coordinate("x", "position", "fm"),
        **coordinate("kind", "which line", None, dtype="str"),
    },
    variables={
        "y": Variable(dims=("x", "kind"), long_name="height", units="fm"),
        "status": status_variable(("x", "kind"), "All 0."),
    },
)
LINE = Table(
    SCHEMA,
    coordinates,
    evaluate,
    invariants=[Invariant("negative heights", 0, lambda slab: float((slab["y"] < 0).sum()))],
    slab_nodes=8,
    facts=lambda settings: {"slope": settings.slope},
)
TOY = Product("toy", "Toy", ToySettings, stages, [LINE], checks=checks)
TOY_TABLES = invariants_by_table([TOY])


def toy_recipe(**settings):
    return recipes.Recipe([TOY], recipes.recipe_model([TOY])(toy=ToySettings(**settings)))


def build_toy(out, workers, *, name="v1", retrain=False, replace=False, only=(), **settings):
    recipe = toy_recipe(**settings)
    return build(name, out, recipe, workers, only=only, retrain=retrain, replace=replace)
