"""What the stored numbers must satisfy, whichever model made them."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.eos.physics.state import MAX_CS2, is_positive_definite
from qgptables.eos.physics.variables import GRADIENT, HESSIAN, POINT
from qgptables.store.contents.checks import Invariant

# Neutral matter may keep this much excess charge per baryon, and this much per unit of entropy.
_EXCESS_PER_BARYON = 1e-9
_EXCESS_PER_ENTROPY = 1e-13


def hessian_of(table: xr.Dataset) -> Array:
    """Return the Hessians (..., 4, 4) of the table `eos`, over T^2."""
    hessian = np.empty((*table["chi_tt"].shape, 4, 4))
    for name, (i, j) in HESSIAN.items():
        hessian[..., i, j] = hessian[..., j, i] = table[name].values
    return hessian


def _euler_error(table: xr.Dataset) -> float:
    products = [table[density] * table[x] for density, x in zip(GRADIENT, POINT, strict=True)]
    terms = np.array(xr.broadcast(-table["energy_density"], -table["pressure"], *products))
    return float(np.max(np.abs(terms.sum(axis=0)) / np.abs(terms).sum(axis=0)))


def _unflagged_without(table: xr.Dataset, holds: xr.DataArray | NDArray[np.bool_]) -> float:
    """Count the nodes at which a condition fails, though their status does not say so."""
    return float(((table["status"] != Status.UNPHYSICAL) & np.logical_not(holds)).sum())


def _are_positive(table: xr.Dataset, names: Sequence[str]) -> xr.DataArray:
    return (table[list(names)].to_dataarray() > 0).all("variable")


def _has_sound(table: xr.Dataset) -> xr.DataArray:
    """The limit itself is allowed, since float32 can round a value up to it."""
    return (table["cs2"] > 0) & (table["cs2"] <= MAX_CS2)


def _unstable(table: xr.Dataset) -> float:
    return _unflagged_without(table, is_positive_definite(hessian_of(table)))


def _unsound(table: xr.Dataset) -> float:
    positive = _are_positive(table, ["pressure", "entropy_density", "energy_density"])
    return _unflagged_without(table, positive & _has_sound(table))


def _charged(table: xr.Dataset) -> float:
    baryons = table["baryon_density"]
    excess_charge = table["charge_density"] - CHARGE_PER_BARYON * baryons
    excess = abs(table["strangeness_density"]) + abs(excess_charge)
    allowed = _EXCESS_PER_BARYON * abs(baryons) + _EXCESS_PER_ENTROPY * table["entropy_density"]
    return _unflagged_without(table, excess <= allowed)


def _not_fluctuating(table: xr.Dataset) -> float:
    positive = _are_positive(table, ["chi_000", "chi_200", "chi_020", "chi_002"])
    return _unflagged_without(table, positive)


EULER = Invariant("Euler relation, relative error", 1e-10, _euler_error)
STABLE = Invariant("unflagged nodes whose Hessian is not positive definite", 0, _unstable)
SOUND = Invariant(f"unflagged nodes without p, e, s > 0 and 0 < cs2 < {MAX_CS2}", 0, _unsound)
NEUTRAL = Invariant(
    f"unflagged nodes without n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B", 0, _charged
)
FLUCTUATIONS = Invariant(
    "unflagged nodes without positive pressure and variances", 0, _not_fluctuating
)
