"""Evaluates every setup on the recipe's temperatures."""

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.band import with_bands
from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.product import calibrated, invariants, schemas
from qgptables.quasiparticles.product.results import ensemble_from
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.result import Results

_SLACK_GEV = 1e-9  # so that rounding does not put a node on the last data point beyond it


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    return {"setup": np.array(settings.names), "temperature": settings.temperature.nodes()}


def _evaluate(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    """Return the variables of both tables."""
    t_gev = coordinates["temperature"]
    rows = [_row(settings, results, setup, t_gev) for setup in coordinates["setup"]]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _row(settings: QuasiparticleSettings, results: Results, setup: str, t_gev: Array) -> Arrays:
    ensemble = ensemble_from(settings, results, setup)
    by_seed = ensemble(t_gev)
    is_calibrated = settings.is_calibrated(setup)
    # The paper's setups have only their seeds to span a band.
    by_member = calibrated.ensemble_from(results, "member")(t_gev) if is_calibrated else by_seed

    row = with_bands(ensemble.of_best(by_seed), by_member, schemas.BANDS)
    for name, values in by_seed.items():
        row[f"{name}_min"] = values.min(axis=0)
        row[f"{name}_max"] = values.max(axis=0)

    has_data = t_gev <= ensemble.data_end_gev + _SLACK_GEV
    physical = is_physical(by_seed, t_gev, settings.physical)[ensemble.best]
    status = np.where(has_data, Status.CONSTRAINED, Status.EXTRAPOLATED)
    row["status"] = np.where(physical, status, Status.UNPHYSICAL)
    best_zeta_status = Status.CONSTRAINED if is_calibrated else Status.EXTRAPOLATED
    row["status_zeta"] = np.maximum(row["status"], best_zeta_status)
    return row


TABLES = (
    Table(
        schema=schemas.QUASIPARTICLES,
        coordinates=_coordinates,
        evaluate=_evaluate,
        invariants=[invariants.THERMODYNAMICS_FOLLOW],
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.TRANSPORT,
        coordinates=_coordinates,
        evaluate=_evaluate,
        invariants=[invariants.NOT_NEGATIVE],
        facts=schemas.facts,
    ),
)
