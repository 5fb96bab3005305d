"""Evaluates every setup on the recipe's temperatures."""

import numpy as np

from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.product import invariants, schemas
from qgptables.quasiparticles.product.results import ensemble_from
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.result import Results

_SLACK_GEV = 1e-9  # so that rounding does not put a node on the last data point beyond it


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    return {"setup": np.array(settings.names), "temperature": settings.temperature.nodes()}


def _evaluate(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    """Return the variables of both tables, for a slab of one setup."""
    (setup,) = coordinates["setup"]
    t_gev = coordinates["temperature"]
    ensemble = ensemble_from(settings, results, setup)
    values = ensemble(t_gev)

    has_data = t_gev <= ensemble.data_end_gev + _SLACK_GEV
    physical = is_physical(values, t_gev, settings.physical)[ensemble.best]
    status = np.where(has_data, Status.CONSTRAINED, Status.EXTRAPOLATED)
    row = {"status": np.where(physical, status, Status.UNPHYSICAL)}
    for name, by_seed in values.items():
        row[name] = by_seed[ensemble.best]
        row[f"{name}_min"] = by_seed.min(axis=0)
        row[f"{name}_max"] = by_seed.max(axis=0)
    return {name: array[None] for name, array in row.items()}


TABLES = (
    Table(
        schema=schemas.QUASIPARTICLES,
        coordinates=_coordinates,
        evaluate=_evaluate,
        invariants=(invariants.THERMODYNAMICS_FOLLOW, invariants.WITHIN_ENVELOPE),
        slab_nodes=1,
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.TRANSPORT,
        coordinates=_coordinates,
        evaluate=_evaluate,
        invariants=(invariants.NOT_NEGATIVE, invariants.WITHIN_ENVELOPE),
        slab_nodes=1,
        facts=schemas.facts,
    ),
)
