"""Evaluates every setup on the recipe's temperatures."""

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.band import with_bands
from qgptables.core.status import Status
from qgptables.lattice.data.catalogue import WB_SECOND_ORDER_UNTIL_GEV
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.fit.measurement import PULL_FLOOR
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Arrays, Table
from qgptables.quasiparticles.physics.ensemble import is_physical
from qgptables.quasiparticles.product import invariants, schemas
from qgptables.quasiparticles.product.results import ensemble_from, is_calibrated, members_from
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.result import Results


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
    # The paper's setups have only their seeds to span a band.
    has_members = is_calibrated(results, setup)
    by_member = members_from(settings, results, setup)(t_gev) if has_members else by_seed

    row = with_bands(ensemble.of_best(by_seed), by_member, schemas.BANDS)
    for name, values in by_seed.items():
        row[f"{name}_min"] = values.min(axis=0)
        row[f"{name}_max"] = values.max(axis=0)

    physical = is_physical(by_seed, t_gev, settings.physical)[ensemble.best]
    status = np.where(physical, Status.EXTRAPOLATED, Status.UNPHYSICAL)
    is_earned = physical & _follows_the_lattice(row, curves_from(results), t_gev)
    of_thermodynamics = np.where(is_earned, Status.CONSTRAINED, status)
    return row | {
        "status": status,
        "status_zeta": status,
        "status_thermodynamics": of_thermodynamics,
    }


def _follows_the_lattice(row: Arrays, curves: Curves, t_gev: Array) -> NDArray[np.bool_]:
    """Return where all the lattice curves have data, and the setup is within their pulls' floor."""
    distances = [row[name] / curves(curve, t_gev) - 1 for name, curve in schemas.ON_LATTICE.items()]
    has_data = t_gev <= WB_SECOND_ORDER_UNTIL_GEV
    return has_data & (np.abs(distances) <= PULL_FLOOR).all(axis=0)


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
