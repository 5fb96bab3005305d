"""The tables, from the posterior draws and the R_AA that were computed for some of them."""

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.heavy_quark import schemas
from qgptables.heavy_quark.collisions import IMPACT_FM, SYSTEMS, impact_weights, pt_weights
from qgptables.heavy_quark.fit_stages import PREDICTIVE, chi2_per_point, draws_from, fit_from
from qgptables.heavy_quark.potential import PARAMETERS, Potential
from qgptables.heavy_quark.settings import HeavyQuarkSettings
from qgptables.heavy_quark.suppression import UPSILONS
from qgptables.pipeline.product import Arrays, Table
from qgptables.store.checks import Invariant
from qgptables.store.result import Results

_MOST_DRAWS = 4000  # for a quantile of the potential


def _posterior_coordinates(settings: HeavyQuarkSettings) -> Arrays:
    return {
        "chain": np.arange(settings.sampling.chains),
        "draw": np.arange(settings.sampling.draws),
        "fit": np.array(settings.fits),
    }


def _posterior(settings: HeavyQuarkSettings, results: Results, _coordinates: Arrays) -> Arrays:
    by_fit = []
    for result in (fit_from(results, fit) for fit in settings.fits):
        draws, log_likelihood, best = (
            result.arrays[key] for key in ("draws", "log_likelihood", "map")
        )
        likeliest = np.vstack(
            [draws[log_likelihood >= np.quantile(log_likelihood, 1 - schemas.HPD_SHARE)], best]
        )
        values = {
            "log_likelihood": log_likelihood,
            "chi2_per_point": np.array(chi2_per_point(result)),
        }
        for prefix, array in {
            "": draws,
            "map_": best,
            "hpd_low_": likeliest.min(axis=0),
            "hpd_high_": likeliest.max(axis=0),
        }.items():
            values |= {prefix + name: array[..., i] for i, name in enumerate(PARAMETERS)}
        by_fit.append(values)
    return {name: np.stack([values[name] for values in by_fit], axis=-1) for name in by_fit[0]}


def potential_quantiles(draws: Array, t_gev: float, r_fm: Array) -> Array:
    """Return (real and imaginary, QUANTILES, radii)."""
    some = draws[:: -(-len(draws) // _MOST_DRAWS)]
    return np.quantile(
        Potential(*some.T)(t_gev, r_fm[:, None]), schemas.QUANTILES, axis=-1
    ).swapaxes(0, 1)


def _potential_coordinates(settings: HeavyQuarkSettings) -> Arrays:
    axes = {
        "temperature": settings.grid.temperature.nodes(),
        "radius": settings.grid.radius.nodes(),
    }
    return {"fit": np.array(settings.fits), "quantile": np.array(schemas.QUANTILES), **axes}


def _potential(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    (fit,), t_gev, r_fm = (coordinates[name] for name in ("fit", "temperature", "radius"))
    real, imaginary = np.stack(
        [potential_quantiles(draws_from(results, fit), t, r_fm) for t in t_gev], axis=2
    )
    best = Potential(*fit_from(results, fit).arrays["map"])(t_gev[:, None], r_fm)
    return {
        "v_real": real[None],
        "v_imag": imaginary[None],
        "v_real_map": best[0][None],
        "v_imag_map": best[1][None],
    }


def raa_curves(raa: Array, system: str, n_part: Array, pt_gev: Array) -> tuple[Array, Array]:
    """Take observables (..., OBSERVABLES) to R_AA at these N_part and pT."""
    by_impact, by_pt = np.split(raa, [len(IMPACT_FM)], axis=-1)
    return 1 + (by_impact - 1) @ impact_weights(
        SYSTEMS[system].impact_at(n_part)
    ).T, by_pt @ pt_weights(pt_gev).T


def _raa_coordinates(settings: HeavyQuarkSettings) -> Arrays:
    labels = {
        "system": np.array(list(SYSTEMS)),
        "state": np.array(UPSILONS),
        "quantile": np.array(schemas.QUANTILES),
    }
    return {**labels, "n_part": settings.grid.n_part.nodes(), "pt": settings.grid.pt.nodes()}


def _raa(_settings: HeavyQuarkSettings, results: Results, coordinates: Arrays) -> Arrays:
    (system,), n_part, pt_gev = (coordinates[name] for name in ("system", "n_part", "pt"))
    draws = results[PREDICTIVE].arrays["raa"][:, list(SYSTEMS).index(system)].astype(float)
    curves = [
        np.quantile(curve, schemas.QUANTILES, axis=0).swapaxes(0, 1)
        for curve in raa_curves(draws, system, n_part, pt_gev)
    ]
    flags = {
        name: np.full((len(UPSILONS), len(coordinates[name])), Status.EXTRAPOLATED)
        for name in ("n_part", "pt")
    }
    for data in fit_from(results, "joint").info["sets"]:
        if data["system"] == system:
            axis, low, high = data["covers"]
            flags[axis][
                UPSILONS.index(data["state"]),
                (coordinates[axis] >= low) & (coordinates[axis] <= high),
            ] = Status.CONSTRAINED
    flags["n_part"][:, n_part > SYSTEMS[system].participants(0)] = Status.UNPHYSICAL
    values = {
        "raa_n_part": curves[0],
        "raa_pt": curves[1],
        "status": flags["n_part"],
        "status_pt": flags["pt"],
    }
    return {name: array[None] for name, array in values.items()}


def _outside_hpd(table: xr.Dataset) -> float:
    return float(
        sum(
            (
                (table[f"map_{n}"] < table[f"hpd_low_{n}"])
                | (table[f"map_{n}"] > table[f"hpd_high_{n}"])
            ).sum()
            for n in PARAMETERS
        )
    )


def _disordered(table: xr.Dataset) -> float:
    return float(
        sum(
            (variable.diff("quantile") < 0).sum()
            for variable in table.data_vars.values()
            if "quantile" in variable.dims
        )
    )


def _amplifying(table: xr.Dataset) -> float:
    return float((table["v_imag"] > 0).sum() + (table["v_imag_map"] > 0).sum())


def _negative(table: xr.Dataset) -> float:
    return float((table["raa_n_part"] < 0).sum() + (table["raa_pt"] < 0).sum())


_ORDERED = Invariant("quantiles out of order", 0, _disordered)
TABLES = (
    Table(
        schemas.POSTERIOR,
        _posterior_coordinates,
        _posterior,
        (Invariant("best fits outside their own HPD set", 0, _outside_hpd),),
        slab_nodes=None,
    ),
    Table(
        schemas.POTENTIAL,
        _potential_coordinates,
        _potential,
        (_ORDERED, Invariant("positive V_I", 0, _amplifying)),
        slab_nodes=1,
    ),
    Table(
        schemas.RAA,
        _raa_coordinates,
        _raa,
        (_ORDERED, Invariant("negative R_AA", 0, _negative)),
        slab_nodes=1,
    ),
)
