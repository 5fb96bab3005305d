"""What the stored numbers must satisfy, whichever model made them."""

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.eos.physics.state import MAX_CS2, positive_definite
from qgptables.eos.physics.variables import DENSITIES, HESSIAN, POINT
from qgptables.store.checks import Invariant


def hessian_of(table: xr.Dataset) -> Array:
    hessian = np.empty((*table["chi_tt"].shape, 4, 4))
    for name, (i, j) in HESSIAN.items():
        hessian[..., i, j] = hessian[..., j, i] = table[name].values
    return hessian


def _euler(table: xr.Dataset) -> float:
    pairs = zip(DENSITIES, POINT, strict=True)
    terms = [
        table["energy_density"],
        table["pressure"],
        *(-table[n] * table[mu] for n, mu in pairs),
    ]
    stacked = np.array(xr.broadcast(*terms))
    return float(np.max(np.abs(stacked.sum(axis=0)) / np.abs(stacked).sum(axis=0)))


def _unflagged(table: xr.Dataset, sound: xr.DataArray | NDArray[np.bool_]) -> float:
    return float(((table["status"] != Status.UNPHYSICAL) & np.logical_not(sound)).sum())


def _stable(table: xr.Dataset) -> float:
    return _unflagged(table, positive_definite(hessian_of(table)))


def _sound(table: xr.Dataset) -> float:
    positive = (
        (table["pressure"] > 0) & (table["entropy_density"] > 0) & (table["energy_density"] > 0)
    )
    return _unflagged(table, positive & (table["cs2"] > 0) & (table["cs2"] <= MAX_CS2))


def _neutral(table: xr.Dataset) -> float:
    excess = abs(table["strangeness_density"]) + abs(
        table["charge_density"] - CHARGE_PER_BARYON * table["baryon_density"]
    )
    return _unflagged(
        table, excess <= 1e-9 * abs(table["baryon_density"]) + 1e-13 * table["entropy_density"]
    )


def _fluctuations(table: xr.Dataset) -> float:
    return _unflagged(
        table,
        (table[["chi_000", "chi_200", "chi_020", "chi_002"]].to_dataarray() > 0).all("variable"),
    )


EULER = Invariant("Euler relation, relative error", 1e-10, _euler)
STABLE = Invariant("unflagged nodes whose Hessian is not positive definite", 0, _stable)
SOUND = Invariant("unflagged nodes without p, e, s > 0 and 0 < cs2 < 0.5", 0, _sound)
NEUTRAL = Invariant("unflagged nodes without n_S = 0 and n_Q = 0.4 n_B", 0, _neutral)
FLUCTUATIONS = Invariant(
    "unflagged nodes without positive pressure and variances", 0, _fluctuations
)
