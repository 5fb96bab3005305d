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
from qgptables.quasiparticles.product import schemas
from qgptables.quasiparticles.product.checks import invariants
from qgptables.quasiparticles.product.choice import PREDICTIONS, Fits
from qgptables.quasiparticles.product.settings import QuasiparticleSettings
from qgptables.store.result import Results


def _coordinates(settings: QuasiparticleSettings) -> Arrays:
    return {
        "setup": np.array(settings.names),
        "member": schemas.MEMBERS,
        "temperature": settings.temperature.nodes(),
    }


def _transport(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    """Return the variables of both tables, with the flags of `transport`."""
    t_gev = coordinates["temperature"]
    rows = [_row(Fits(settings, results, setup), t_gev) for setup in coordinates["setup"]]
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _partons(settings: QuasiparticleSettings, results: Results, coordinates: Arrays) -> Arrays:
    values = _transport(settings, results, coordinates)
    return {**values, "status": values[PREDICTIONS]}


def _row(fits: Fits, t_gev: Array) -> Arrays:
    by_seed = fits.seeds(t_gev)
    # The paper's setups have only their seeds to span a band.
    by_member = fits.members(t_gev) if fits.is_series else by_seed

    row = with_bands(fits.seeds.of_best(by_seed), by_member, schemas.BANDS)
    for name, values in by_seed.items():
        row[f"{name}_min"] = values.min(axis=0)
        row[f"{name}_max"] = values.max(axis=0)
        others = by_member[name].take(schemas.MEMBERS[1:] - 1, axis=0, mode="wrap")
        row[name + schemas.BY_MEMBER] = np.vstack([row[name], others])

    physical = is_physical(by_seed, t_gev, fits.keys.physical)[fits.seeds.best]
    flags = fits.tested.flags(np.outer(t_gev, [1, 0, 0, 0]), physical)
    is_earned = physical & _follows_the_lattice(row, curves_from(fits.results), t_gev)
    of_thermodynamics = np.where(is_earned, Status.CONSTRAINED, flags[PREDICTIONS])
    return {**row, **flags, "status_thermodynamics": of_thermodynamics}


def _follows_the_lattice(row: Arrays, curves: Curves, t_gev: Array) -> NDArray[np.bool_]:
    """Return where all the lattice curves have data, and the setup is within their pulls' floor."""
    distances = [row[name] / curves(curve, t_gev) - 1 for name, curve in schemas.ON_LATTICE.items()]
    has_data = t_gev <= WB_SECOND_ORDER_UNTIL_GEV
    return has_data & (np.abs(distances) <= PULL_FLOOR).all(axis=0)


TABLES = (
    Table(
        schema=schemas.QUASIPARTICLES,
        coordinates=_coordinates,
        evaluate=_partons,
        invariants=[invariants.THERMODYNAMICS_FOLLOW],
        facts=schemas.facts,
    ),
    Table(
        schema=schemas.TRANSPORT,
        coordinates=_coordinates,
        evaluate=_transport,
        invariants=[invariants.NOT_NEGATIVE],
        facts=schemas.facts,
    ),
)
