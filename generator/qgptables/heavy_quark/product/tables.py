"""The tables, from the posterior's draws and the R_AA that were computed for some of them."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.observables import UPSILONS
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS
from qgptables.heavy_quark.inference.posterior import FittedSet, Posterior
from qgptables.heavy_quark.product import schemas
from qgptables.heavy_quark.product.bands import (
    ORDERED,
    as_slab,
    is_complete,
    predicted_system,
    quantiles_by_state,
    raa_curves,
)
from qgptables.heavy_quark.product.potential_table import POTENTIAL_TABLE
from qgptables.heavy_quark.product.results import posterior_from, predictive_from
from qgptables.heavy_quark.product.settings import JOINT, HeavyQuarkSettings
from qgptables.heavy_quark.product.states_table import STATES_TABLE
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.contents.checks import Invariant
from qgptables.store.result import Results


def _posterior_coordinates(settings: HeavyQuarkSettings) -> Arrays:
    return {
        "chain": np.arange(settings.sampling.chains),
        "draw": np.arange(settings.sampling.draws),
        "fit": np.array(settings.fits),
    }


def _posterior(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    by_fit = [_one_posterior(posterior_from(results, fit)) for fit in coordinates["fit"]]
    return {name: np.stack([values[name] for values in by_fit], axis=-1) for name in by_fit[0]}


def _one_posterior(posterior: Posterior) -> Arrays:
    absent = np.zeros(posterior.log_likelihood.shape)
    threshold = np.quantile(posterior.log_likelihood, 1 - schemas.HPD_SHARE)
    likeliest = np.vstack([posterior.draws[posterior.log_likelihood >= threshold], posterior.best])
    return {
        **_per_parameter("", posterior.draws),
        **_per_parameter("map_", posterior.best),
        **_per_parameter("hpd_low_", likeliest.min(axis=0)),
        **_per_parameter("hpd_high_", likeliest.max(axis=0)),
        **{name: posterior.extras.get(name, absent) for name in schemas.EXTRAS},
        "log_likelihood": posterior.log_likelihood,
        "chi2_per_point": np.array(posterior.chi2_per_point),
    }


def _per_parameter(prefix: str, values: Array) -> Arrays:
    return {prefix + name: values[..., index] for index, name in enumerate(PARAMETERS)}


def _raa_coordinates(settings: HeavyQuarkSettings) -> Arrays:
    return {
        "system": np.array(list(settings.systems)),
        "state": np.array(UPSILONS),
        "quantile": np.array(schemas.QUANTILES),
        "n_part": settings.grid.n_part.nodes(),
        "pt": settings.grid.pt.nodes(),
    }


def _raa(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    (system,) = coordinates["system"]
    n_part = coordinates["n_part"]
    pt_gev = coordinates["pt"]
    spec, nodes = predicted_system(results, system)
    curves = raa_curves(predictive_from(results, system), spec, nodes, n_part, pt_gev)
    sets = [data for data in posterior_from(results, JOINT).sets if data.system == system]
    tested = sets if is_complete(results, JOINT) else []
    head_on = glauber.participants(spec, b_fm=0)
    return as_slab(
        **{f"raa_{axis}": quantiles_by_state(draws) for axis, draws in curves.items()},
        **{
            f"double_ratio_{axis}": quantiles_by_state(draws / draws[:, :1])
            for axis, draws in curves.items()
        },
        is_prediction=np.array(not sets),
        status=np.where(n_part > head_on, Status.UNPHYSICAL, _status(tested, "n_part", n_part)),
        status_pt=_status(tested, "pt", pt_gev),
    )


def _status(sets: Sequence[FittedSet], axis: str, nodes: Array) -> NDArray[np.int_]:
    """Return (UPSILONS, node): constrained where a set covers the node, else extrapolated."""
    status = np.full((len(UPSILONS), len(nodes)), Status.EXTRAPOLATED)
    for data in sets:
        if data.coverage.axis == axis:
            is_covered = (nodes >= data.coverage.low) & (nodes <= data.coverage.high)
            status[UPSILONS.index(data.state), is_covered] = Status.CONSTRAINED
    return status


def _best_fits_outside_hpd(table: xr.Dataset) -> float:
    too_low = sum((table[f"map_{name}"] < table[f"hpd_low_{name}"]).sum() for name in PARAMETERS)
    too_high = sum((table[f"map_{name}"] > table[f"hpd_high_{name}"]).sum() for name in PARAMETERS)
    return float(too_low + too_high)


def _negative_raa(table: xr.Dataset) -> float:
    return float((table["raa_n_part"] < 0).sum() + (table["raa_pt"] < 0).sum())


TABLES = (
    Table(
        schema=schemas.POSTERIOR,
        coordinates=_posterior_coordinates,
        evaluate=_posterior,
        invariants=[Invariant("best fits outside their own HPD set", 0, _best_fits_outside_hpd)],
        slab_nodes=None,
        facts=schemas.facts,
    ),
    POTENTIAL_TABLE,
    Table(
        schema=schemas.RAA,
        coordinates=_raa_coordinates,
        evaluate=_raa,
        invariants=[ORDERED, Invariant("negative R_AA", 0, _negative_raa)],
        slab_nodes=1,
        facts=schemas.facts,
    ),
    STATES_TABLE,
)
