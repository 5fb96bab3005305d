"""What the stored numbers must satisfy, judged from the tables alone."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.quasiparticles.physics.transport import kubo_transport
from qgptables.store.checks import Invariant

# The relative error with which a variable must follow from the tabulated masses and widths.
CONSISTENCY_LIMIT = 1e-4


def transport_error(quasiparticles: xr.Dataset, transport: xr.Dataset) -> float:
    """Return the largest relative distance of eta and sigma from the masses' and widths' own."""
    expected = kubo_transport(
        _over_t(quasiparticles, "mass"),
        _over_t(quasiparticles, "width"),
        quasiparticles["entropy_over_t3"].values,
    )
    return _largest_error(transport, expected)


def _thermodynamics_error(table: xr.Dataset) -> float:
    return _largest_error(table, thermodynamics(_over_t(table, "mass"), _over_t(table, "width")))


def _over_t(table: xr.Dataset, kind: str) -> Array:
    """Return the masses or the widths over T, as (setups, temperatures, species)."""
    columns = [table[f"{kind}_{species.name}"] / table["temperature"] for species in SPECIES]
    return np.stack(columns, axis=-1)


def _largest_error(table: xr.Dataset, expected: Mapping[str, Array]) -> float:
    errors = [table[name].values / values - 1 for name, values in expected.items()]
    return float(np.abs(errors).max())


def _count_outside_envelope(table: xr.Dataset) -> float:
    count = 0
    for name in table:
        if f"{name}_min" in table:
            is_below = table[name] < table[f"{name}_min"]
            is_above = table[name] > table[f"{name}_max"]
            count += int((is_below | is_above).sum())
    return count


def _count_negative(table: xr.Dataset) -> float:
    return float((table.to_dataarray() < 0).sum())


WITHIN_ENVELOPE = Invariant("values outside their own _min and _max", 0, _count_outside_envelope)
NOT_NEGATIVE = Invariant("negative coefficients", 0, _count_negative)
THERMODYNAMICS_FOLLOW = Invariant(
    "s and chi against the tabulated masses and widths", CONSISTENCY_LIMIT, _thermodynamics_error
)
