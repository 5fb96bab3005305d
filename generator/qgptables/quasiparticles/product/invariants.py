"""What the stored numbers must satisfy, judged from the tables alone."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.quasiparticles.physics.dense import DIFFUSION
from qgptables.quasiparticles.physics.gas import CHARGES, Gas, kubo_transport
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.store.contents.checks import Invariant

# The relative error with which a variable must follow from the tabulated masses and widths.
CONSISTENCY_LIMIT = 1e-4


def transport_error(quasiparticles: xr.Dataset, transport: xr.Dataset) -> float:
    """Return the largest relative distance of eta and sigma from the masses' and widths' own."""
    gas = Gas.of(_over_t(quasiparticles, "mass"), _over_t(quasiparticles, "width"))
    return _largest_error(transport, kubo_transport(gas))


def zero_density_error(dense: xr.Dataset, setup: xr.Dataset) -> float | None:
    """Return the largest relative distance of the two, or None if they share no node."""
    shared = np.intersect1d(dense["temperature"], setup["temperature"])
    if not len(shared) or 0 not in dense["mu_b"]:
        return None
    expected = {
        str(name): setup[name].sel(temperature=shared).values
        for name in dense
        if name in setup and name != "status"
    }
    return _largest_error(dense.sel(temperature=shared, mu_b=0), expected)


def _thermodynamics_error(table: xr.Dataset) -> float:
    mu_gain = table["mu_gain"].values
    expected = thermodynamics(_over_t(table, "mass"), _over_t(table, "width"), mu_gain=mu_gain)
    return _largest_error(table, expected)


def _over_t(table: xr.Dataset, kind: str) -> Array:
    """Return the masses or the widths over T, as (setups, temperatures, species)."""
    columns = [table[f"{kind}_{species.name}"] / table["temperature"] for species in SPECIES]
    return np.stack(columns, axis=-1)


def _largest_error(table: xr.Dataset, expected: Mapping[str, Array]) -> float:
    errors = [table[name].values / values - 1 for name, values in expected.items()]
    return float(np.abs(errors).max())


def _count_negative(table: xr.Dataset) -> float:
    return float((table.to_dataarray() < 0).sum())


def _count_wrongly_flagged(table: xr.Dataset) -> float:
    is_below = table["temperature"] < table["t_c"]
    return float((is_below != (table["status"] == Status.UNPHYSICAL)).sum())


def _count_not_positive(table: xr.Dataset) -> float:
    matrix = np.empty((*table["status"].shape, len(CHARGES), len(CHARGES)))
    for name, (a, b) in DIFFUSION.items():
        matrix[..., a, b] = matrix[..., b, a] = table[name].values
    return float((np.linalg.eigvalsh(matrix).min(axis=-1) <= 0).sum())


FLAGGED_BELOW_CROSSOVER = Invariant(
    "nodes below Tc(mu_B) without status 2, or above it with", 0, _count_wrongly_flagged
)
POSITIVE_DIFFUSION = Invariant("diffusion matrices that are not positive", 0, _count_not_positive)
NOT_NEGATIVE = Invariant("negative coefficients", 0, _count_negative)
THERMODYNAMICS_FOLLOW = Invariant(
    "s and chi against the tabulated masses and widths",
    CONSISTENCY_LIMIT,
    _thermodynamics_error,
    needs=("mu_gain",),
)
