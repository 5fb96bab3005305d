"""The table `fluid`, as the pipeline sees it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from qgptables.cells.axes import Axes
from qgptables.core.afterburner import UNMATCHED, USUAL_AFTERBURNER
from qgptables.core.spec import Spec
from qgptables.eos.api import Models, axes_for
from qgptables.fluid.accuracy import PERCENTILE, accuracies, wild_faults
from qgptables.fluid.reader import Fluid
from qgptables.fluid.schema import MODEL, SCHEMA
from qgptables.fluid.tabulation import coordinates_of, tabulate
from qgptables.pipeline.product import Arrays, Built, Product, Table
from qgptables.quasiparticles.api import Fits, ModelKeys, Plasma
from qgptables.store.contents.checks import Check, judge
from qgptables.store.result import Results

_ORDER = 3  # of the spline's error in the step


class FluidSettings(Spec):
    """The table `fluid`, for hydro codes."""

    fineness: float = Field(ge=0.25, le=1.5)
    """Scales the number of nodes on each axis. The errors go as its inverse cube, and so do the
    limits that validation sets on them."""


class _Inputs(NamedTuple):
    """What the table takes from all sections of a recipe."""

    fineness: float
    axes: Axes
    switch_gev_fm3: float
    afterburners: list[str]
    transport: ModelKeys

    def plasma(self, results: Results) -> Plasma:
        return Fits(self.transport, results, self.transport.dense_setup).plasma()


def _inputs(recipe: Any) -> _Inputs:
    switch = recipe.eos.matching.switch_gev_fm3
    return _Inputs(
        fineness=recipe.fluid.fineness,
        axes=axes_for(switch, recipe.fluid.fineness),
        switch_gev_fm3=switch,
        afterburners=[*recipe.eos.afterburners, UNMATCHED],
        transport=recipe.quasiparticles,
    )


def _evaluate(inputs: _Inputs, results: Results, coordinates: Arrays) -> Arrays:
    (afterburner,) = coordinates[MODEL]
    model = Models(results).chosen(afterburner=afterburner).model
    return tabulate(model, inputs.plasma(results), inputs.axes)


def _facts(inputs: _Inputs) -> dict[str, str]:
    return {
        "usual": USUAL_AFTERBURNER if USUAL_AFTERBURNER in inputs.afterburners else UNMATCHED,
        "models": (
            f"the central model, unmatched and matched to each afterburner up to e = "
            f"{inputs.switch_gev_fm3:g} GeV/fm^3, with the setup {inputs.transport.dense_setup}"
        ),
    }


def _checks(built: Built) -> Iterator[Check]:
    plasma = built.settings.plasma(built.results)
    models = Models(built.results)
    excesses: dict[str, list[float]] = {}
    faults = 0
    for afterburner in built.settings.afterburners:
        fluid = Fluid(built.tables[SCHEMA.name], afterburner)
        for each in accuracies(fluid, models.chosen(afterburner=afterburner).model, plasma):
            excesses.setdefault(each.matter, []).append(each.excess)
        faults += sum(wild_faults(fluid).values())
    limit = min(built.settings.fineness, 1) ** -_ORDER
    for matter, found in excesses.items():
        name = f"fluid: {PERCENTILE}th percentile of the errors in {matter}, over the aim"
        yield judge(name, "validation", "identity", float(np.max(found)), limit)
    name = "fluid: random cells that are not finite, or whose p falls with e"
    yield judge(name, "validation", "identity", faults, 0)


FLUID = Product(
    name="fluid",
    title="The table for hydro codes",
    settings=FluidSettings,
    stages=lambda _: (),
    tables=[
        Table(
            schema=SCHEMA,
            coordinates=lambda inputs: coordinates_of(inputs.axes, inputs.afterburners),
            evaluate=_evaluate,
            slab_nodes=1,  # one model to a task
            facts=_facts,
        )
    ],
    checks=_checks,
    borrows=("eos", "quasiparticles"),
    view=_inputs,
)
