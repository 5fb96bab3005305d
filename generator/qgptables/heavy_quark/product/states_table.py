"""The table `hq_states`: what each fit's potential makes of the states in a static medium."""

from dataclasses import replace

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.spec import Spec
from qgptables.core.status import Status
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.forward.quarkonium.regeneration import first_order_widths_gev
from qgptables.heavy_quark.forward.quarkonium.schroedinger import STATES
from qgptables.heavy_quark.forward.quarkonium.states import properties
from qgptables.heavy_quark.product import schemas
from qgptables.heavy_quark.product.bands import (
    ORDERED,
    PotentialDraws,
    as_slab,
    hottest_gev,
    is_complete,
    is_narrower,
    median,
)
from qgptables.heavy_quark.product.results import bottomonium_of, draws_input, prior_of, stage_name
from qgptables.heavy_quark.product.settings import RAA_ONLY, HeavyQuarkSettings
from qgptables.pipeline.product import Arrays, Table
from qgptables.pipeline.settings import Axis
from qgptables.pipeline.stage import Job, Stage
from qgptables.store.contents.checks import Invariant
from qgptables.store.result import Result, Results

_DRAWS = 200
_SECONDS_PER_DRAW_AND_NODE = 5e-4
_PROPERTIES = ("binding_energy", "width", "radius")
_DIMS = ("quantile", "state", "temperature")
_LABELS = {"quantile": list(schemas.QUANTILES), "state": list(STATES)}


class StatesStage(Spec):
    fit: str
    temperature: Axis
    draws: int


def states_stages(settings: HeavyQuarkSettings) -> list[Stage]:
    grid = settings.grid.temperature
    return [
        Stage(
            name=stage_name("states", fit),
            version=1,
            spec=StatesStage(fit=fit, temperature=grid, draws=_DRAWS),
            compute=_solve_states,
            checks_need_it=fit != RAA_ONLY,
            seconds=_SECONDS_PER_DRAW_AND_NODE * _DRAWS * grid.size,
            inputs=[replace(draws_input(fit), spec=["bottomonium"])],
        )
        for fit in settings.fits
    ]


def _solve_states(spec: StatesStage, job: Job) -> Result:
    t_gev = spec.temperature.nodes()
    solver = bottomonium_of(job.results, spec.fit).schroedinger
    potentials = PotentialDraws.of_fit(job.results, spec.fit).evenly(spec.draws)
    found = np.array([properties(solver, potential, t_gev) for potential in potentials])
    bands = np.quantile(found, schemas.QUANTILES, axis=0).transpose(1, 0, 3, 2)
    variables = {name: (_DIMS, values) for name, values in zip(_PROPERTIES, bands, strict=True)}
    return Result(xr.Dataset(variables, _LABELS | {"temperature": t_gev}))


def state_bands(results: Results, fit: str) -> xr.Dataset:
    """Return each property as (QUANTILES, STATES, T)."""
    return results[stage_name("states", fit)].data.sel(_LABELS).transpose(*_DIMS)


def _coordinates(settings: HeavyQuarkSettings) -> Arrays:
    return {
        "fit": np.array(settings.fits),
        "quantile": np.array(schemas.QUANTILES),
        "state": np.array(STATES),
        "temperature": settings.grid.temperature.nodes(),
    }


def _evaluate(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    (fit,) = coordinates["fit"]
    t_gev = coordinates["temperature"]
    stored = state_bands(results, fit)
    bands = {name: stored[name].values for name in _PROPERTIES}
    is_measured = is_narrower(bands["width"], _prior_widths(results, fit, t_gev))
    is_measured &= (t_gev <= hottest_gev(results, fit)) & is_complete(results, fit)
    of_binding = np.where(
        median(bands["binding_energy"]) > 0, Status.EXTRAPOLATED, Status.UNPHYSICAL
    )
    is_constrained = is_measured & (of_binding != Status.UNPHYSICAL)
    status = np.where(is_constrained, Status.CONSTRAINED, of_binding)
    return as_slab(**bands, status=status, status_binding=of_binding)


def _prior_widths(results: Results, fit: str, t_gev: Array) -> Array:
    """Return (QUANTILES, STATES, T). First order will do for the breadth of a band."""
    model = bottomonium_of(results, fit)
    spec = model.schroedinger
    prior = PotentialDraws.of_prior(prior_of(results, fit), model.vacuum)

    def widths_gev(potential: Potential) -> Array:
        return first_order_widths_gev(spec, potential, t_gev).T * (t_gev >= potential.t_switch)

    widths = [widths_gev(each) for each in prior.evenly(_DRAWS)]
    return np.quantile(widths, schemas.QUANTILES, axis=0)


def _negative_sizes(table: xr.Dataset) -> float:
    return float((table["width"] < 0).sum() + (table["radius"] <= 0).sum())


STATES_TABLE = Table(
    schema=schemas.STATES,
    coordinates=_coordinates,
    evaluate=_evaluate,
    invariants=[ORDERED, Invariant("negative widths or radii", 0, _negative_sizes)],
    slab_nodes=1,
    facts=schemas.facts,
)
