"""What the stored numbers must satisfy, judged from the tables alone."""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.causality import charge_matrix
from qgptables.quasiparticles.physics.coefficients import DIFFUSION
from qgptables.quasiparticles.physics.kubo import kubo_transport
from qgptables.quasiparticles.physics.species import SPECIES
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.store.contents.checks import Invariant

# The relative error with which a variable must follow from the tabulated masses and widths.
CONSISTENCY_LIMIT = 1e-4


def transport_error(quasiparticles: xr.Dataset, transport: xr.Dataset) -> float:
    """Return the largest relative distance of eta and sigma from the masses' and widths' own."""
    masses, widths = _over_t(quasiparticles, "mass"), _over_t(quasiparticles, "width")
    vertices = [np.asarray(transport.get(name, 1)) for name in ("vertex_shear", "vertex_current")]
    return _largest_error(transport, kubo_transport(masses, widths, *vertices))


def zero_density_error(dense: xr.Dataset, setup: xr.Dataset) -> float | None:
    """Return the largest relative distance of the two, or None if they share no node."""
    shared = np.intersect1d(dense["temperature"], setup["temperature"])
    origin = {dim: 0 for dim in dense.dims if dim != "temperature"}
    if not len(shared) or not all(0 in dense[dim] for dim in origin):
        return None
    expected = {
        str(name): setup[name].sel(temperature=shared).values
        for name in dense
        if name in setup and "flag_values" not in dense[name].attrs
    }
    return _largest_error(dense.sel(origin).sel(temperature=shared), expected)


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
    return float(sum((variable < 0).sum() for variable in table.values()))


def _count_not_positive(table: xr.Dataset) -> float:
    matrix = charge_matrix({name: table[name].values for name in DIFFUSION})
    # Sylvester's minors do not mind that a cold gas's elements differ by many orders of magnitude.
    minors = [np.linalg.slogdet(matrix[..., :size, :size]).sign for size in (1, 2, 3)]
    return float((np.min(minors, axis=0) <= 0).sum())


POSITIVE_DIFFUSION = Invariant("diffusion matrices that are not positive", 0, _count_not_positive)
NOT_NEGATIVE = Invariant("negative coefficients", 0, _count_negative)
THERMODYNAMICS_FOLLOW = Invariant(
    "s and chi against the tabulated masses and widths",
    CONSISTENCY_LIMIT,
    _thermodynamics_error,
    needs=("mu_gain",),
)
