"""Evaluates every setup on the recipe's temperatures."""

from collections.abc import Callable
from functools import partial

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
from qgptables.quasiparticles.physics.ensemble import Ensemble, is_physical
from qgptables.quasiparticles.product import schemas
from qgptables.quasiparticles.product.checks import invariants
from qgptables.quasiparticles.product.choice import PREDICTIONS, Fits
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.contents.schema import TableSchema
from qgptables.store.result import Results


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    return {
        "setup": np.array(settings.names),
        "member": schemas.MEMBERS,
        "temperature": settings.temperature.nodes(),
    }


def _by_setup(
    row_of: Callable[[Fits, Array], Arrays],
    settings: QuasiparticleSettings,
    results: Results,
    coordinates: Arrays,
) -> Arrays:
    t_gev = coordinates["temperature"]
    rows = [row_of(Fits(settings, results, setup), t_gev) for setup in coordinates["setup"]]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _transport_row(fits: Fits, t_gev: Array) -> Arrays:
    return _row(fits, t_gev, Ensemble.for_transport, schemas.TRANSPORT)


def _partons_row(fits: Fits, t_gev: Array) -> Arrays:
    row = _row(fits, t_gev, Ensemble.for_partons, schemas.QUASIPARTICLES)
    status = row[PREDICTIONS]
    follows = _follows_the_lattice(row, curves_from(fits.results), t_gev)
    earned = np.where(follows & (status != Status.UNPHYSICAL), Status.CONSTRAINED, status)
    return {**row, "status": status, "status_thermodynamics": earned}


def _row(
    fits: Fits, t_gev: Array, evaluate: Callable[[Ensemble, Array], Arrays], schema: TableSchema
) -> Arrays:
    """Return one setup's variables of this table, with the flags of `transport`."""
    by_seed = evaluate(fits.seeds, t_gev)
    # The paper's setups have only their seeds to span a band.
    by_member = evaluate(fits.members, t_gev) if fits.is_series else by_seed

    row = with_bands(fits.seeds.of_best(by_seed), by_member, schema.bands)
    for name in schema.bands:
        row[f"{name}_min"] = by_seed[name].min(axis=0)
        row[f"{name}_max"] = by_seed[name].max(axis=0)
        others = by_member[name].take(schemas.MEMBERS[1:] - 1, axis=0, mode="wrap")
        row[name + schemas.BY_MEMBER] = np.vstack([row[name], others])

    physical = is_physical(by_seed, t_gev, fits.keys.physical)[fits.seeds.best]
    return row | fits.tested.flags(np.outer(t_gev, [1, 0, 0, 0]), physical)


def _follows_the_lattice(row: Arrays, curves: Curves, t_gev: Array) -> NDArray[np.bool_]:
    """Return where all the lattice curves have data, and the setup is within their pulls' floor."""
    distances = [row[name] / curves(curve, t_gev) - 1 for name, curve in schemas.ON_LATTICE.items()]
    has_data = t_gev <= WB_SECOND_ORDER_UNTIL_GEV
    return has_data & (np.abs(distances) <= PULL_FLOOR).all(axis=0)


TABLES = (
    Table(
        schema=schemas.QUASIPARTICLES,
        coordinates=_coordinates,
        evaluate=partial(_by_setup, _partons_row),
        invariants=[invariants.THERMODYNAMICS_FOLLOW],
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.TRANSPORT,
        coordinates=_coordinates,
        evaluate=partial(_by_setup, _transport_row),
        invariants=[invariants.NOT_NEGATIVE],
        facts=schemas.facts,
    ),
)
