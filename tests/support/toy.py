"""A product with no physics, for testing the pipeline in milliseconds."""

import os
import signal
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from qgptables.core.spec import Spec
from qgptables.pipeline.build import build
from qgptables.pipeline.product import Product, Table
from qgptables.pipeline.settings import Axis
from qgptables.pipeline.stage import Stage
from qgptables.release import recipe as recipes
from qgptables.store.checks import Invariant, judge
from qgptables.store.result import Result
from qgptables.store.schema import TableSchema, Variable, coordinate, status_variable


class ToySettings(Spec):
    slope: float = 2.0
    offset: float = 1.0
    x: Axis = Axis(start=0.0, stop=1.0, step=0.1)
    log: str = ""  # a file to which each stage that runs adds its name
    trap: str = ""  # while this file exists, the second stage fails
    poison: str = ""  # the worker that takes this file away dies


def run(name, settings, job):
    if name == "second" and settings.trap and Path(settings.trap).exists():
        raise KeyError("trapped")
    if settings.log:
        with Path(settings.log).open("a") as log:
            log.write(name + " ")
    job.report(1.0)
    if name == "first":
        return Result({"slope": np.array(settings.slope)})
    return Result(
        {"line": np.array([job.results["first"].arrays["slope"], settings.offset])},
        {"made": "here"},
    )


def stages(settings):
    return [
        Stage("first", 1, {"slope": settings.slope}, partial(run, "first", settings)),
        Stage(
            "second", 1, {"offset": settings.offset}, partial(run, "second", settings), ["first"]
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


def checks(evidence):
    yield judge("y is small <b>", "validation", float(evidence.tables["line"]["y"].max()), 100)


SCHEMA = TableSchema(
    name="line",
    title="A line",
    summary="y = slope x + offset.",
    limits=("It is a toy.",),
    cite="nothing",
    coordinates=coordinate("x", "position", "fm")
    | coordinate("kind", "which line", None, dtype="str"),
    variables={
        "y": Variable(dims=("x", "kind"), long_name="height", units="fm"),
        "status": status_variable(("x", "kind"), "All 0."),
    },
)
POSITIVE = Invariant("negative heights", 0, lambda slab: float((slab["y"] < 0).sum()))
TOY = Product(
    "toy",
    "Toy",
    ToySettings,
    stages,
    [Table(SCHEMA, coordinates, evaluate, [POSITIVE], slab_nodes=8)],
    checks=checks,
)


def build_toy(out, workers, *, name="v1", retrain=False, replace=False, only=(), **settings):
    model = recipes.recipe_model([TOY])(format_version=1, toy=ToySettings(**settings))
    return build(
        name,
        out,
        recipes.Recipe([TOY], model),
        workers,
        only=only,
        retrain=retrain,
        replace=replace,
    )


def use_toy_defaults(monkeypatch: pytest.MonkeyPatch, folder):
    (folder / "default.toml").write_text("format_version = 1\n[toy]\n")
    monkeypatch.setitem(recipes.BUILT_IN, "default", folder / "default.toml")
