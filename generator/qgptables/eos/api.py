"""Fast look-ups of the equation of state, in both directions. They need no torch."""

from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.status import Status
from qgptables.core.threads import in_threads
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics import lookup_kernels as kernels
from qgptables.eos.physics.arguments import rounded_onto_edges, stacked
from qgptables.eos.physics.variables import COLDEST_GEV, DENSITIES, HESSIAN, POINT
from qgptables.store.reading import open_table, slabs

Outside = Literal["raise", "nan"]


class Thermodynamics(NamedTuple):
    """Named and measured as in the table `eos`: GeV, GeV fm^-3 and fm^-3."""

    temperature: Array
    mu_b: Array
    mu_q: Array
    mu_s: Array
    pressure: Array
    energy_density: Array
    entropy_density: Array
    baryon_density: Array
    charge_density: Array
    strangeness_density: Array
    cs2: Array
    status: NDArray[np.int8]  # the worst of the surrounding nodes; 2 where the values are NaN


class EquationOfState:
    """Interpolates a release's `eos` table from T = 0.1 GeV up. Opened like `open_table`.

    A point outside the table, or beside an unphysical node, raises `OutOfRangeError`; with
    outside="nan" it gives NaN. Nothing is clamped.
    """

    def __init__(
        self, *, release: str, source: str | Path | None = None, registry_sha256: str | None = None
    ) -> None:
        whole = open_table("eos", release=release, source=source, registry_sha256=registry_sha256)
        with whole:
            table = whole.sel(temperature=slice(COLDEST_GEV, None))
            axes = [table[name].values for name in POINT]
            if min(map(len, axes)) < 2:
                raise QgpTablesError(
                    "Look-ups need two nodes on each axis of eos, "
                    f"and from T = {COLDEST_GEV} GeV up."
                )
            flags = table["status"].values
            nodes = _nodes(table)
            dilute = table.sel(dict.fromkeys(POINT[1:], 0), method="nearest")
            self._dilute_energy = np.maximum.accumulate(dilute["energy_density"].values)
            self._dilute_t_gev = dilute["temperature"].values
        self._low = np.array([axis[0] for axis in axes])
        self._high = np.array([axis[-1] for axis in axes])
        step = (self._high - self._low) / (np.array(flags.shape) - 1)
        self._grid = (nodes, flags, self._low, self._high, step)

    @property
    def ranges(self) -> dict[str, tuple[float, float]]:
        """The least and greatest temperature, mu_b, mu_q and mu_s, in GeV."""
        return {
            name: (float(low), float(high))
            for name, low, high in zip(POINT, self._low, self._high, strict=True)
        }

    def forward(
        self,
        temperature: ArrayLike,
        *,
        mu_b: ArrayLike = 0,
        mu_q: ArrayLike = 0,
        mu_s: ArrayLike = 0,
        outside: Outside = "raise",
    ) -> Thermodynamics:
        """Return the state at T and mu, in GeV. The arguments broadcast against each other."""
        points = rounded_onto_edges(stacked(temperature, mu_b, mu_q, mu_s), self._low, self._high)
        results, status = _blank(points)
        work = partial(kernels.forward, *self._grid, points.reshape(4, -1), results, status)
        in_threads(work, len(status))
        return self._finish("(T, mu_b, mu_q, mu_s) in GeV", points, results, status, outside)

    def inverse(
        self,
        energy_density: ArrayLike,
        *,
        baryon_density: ArrayLike = 0,
        charge_density: ArrayLike = 0,
        strangeness_density: ArrayLike = 0,
        outside: Outside = "raise",
    ) -> Thermodynamics:
        """Return the state with this energy density in GeV fm^-3, and net densities in fm^-3."""
        given = stacked(energy_density, baryon_density, charge_density, strangeness_density)
        results, status = _blank(given)
        first_t = np.interp(given[0].ravel(), self._dilute_energy, self._dilute_t_gev)
        work = partial(kernels.inverse, *self._grid, given.reshape(4, -1), first_t, results, status)
        in_threads(work, len(status))
        return self._finish(
            "(e, n_b, n_q, n_s) in GeV fm^-3 and fm^-3", given, results, status, outside
        )

    def _finish(
        self, names: str, given: Array, results: Array, status: NDArray[np.int8], outside: Outside
    ) -> Thermodynamics:
        if outside not in ("raise", "nan"):
            raise QgpTablesError(f'outside must be "raise" or "nan", not {outside!r}.')
        failed = np.flatnonzero((status == kernels.OUTSIDE) | (status == Status.UNPHYSICAL))
        if len(failed) and outside == "raise":
            first = failed[0]
            is_outside = status[first] == kernels.OUTSIDE
            cause = "outside the table" if is_outside else "beside an unphysical node of the table"
            ranges = ", ".join(
                f"{name} from {low:g} to {high:g}" for name, (low, high) in self.ranges.items()
            )
            raise OutOfRangeError(
                f"{names} = {given.reshape(4, -1)[:, first].tolist()} is {cause} "
                f"({len(failed)} of {len(status)} points fail). Look-ups cover {ranges} GeV. "
                'Check the units, or pass outside="nan".'
            )
        results[:, failed] = np.nan
        status[failed] = Status.UNPHYSICAL
        return Thermodynamics._make(row.reshape(given.shape[1:])[()] for row in (*results, status))


def _nodes(table: xr.Dataset) -> Array:
    """Return one row for each node of the table: ln p, its gradient, its Hessian and cs2."""
    nodes = np.zeros((*table["status"].shape, 16), dtype=np.float32)
    done = 0
    for slab in slabs(table[["pressure", "cs2", *DENSITIES, *HESSIAN]], "temperature"):
        t_gev = slab["temperature"].values[:, None, None, None]
        pressure = slab["pressure"].values
        slopes = [slab[name].values / pressure for name in DENSITIES]
        scale = to_per_fm3(t_gev**2) / pressure
        bends = [
            slab[name].values * scale - slopes[i] * slopes[j] for name, (i, j) in HESSIAN.items()
        ]
        columns = [np.log(pressure), *slopes, *bends, slab["cs2"].values]
        nodes[done : done + len(t_gev)] = np.stack(columns, axis=-1)
        done += len(t_gev)
    return nodes.reshape(-1, 16)


def _blank(given: Array) -> tuple[Array, NDArray[np.int8]]:
    """Return room for the results, and for the status."""
    count = given[0].size
    return np.empty((len(Thermodynamics._fields) - 1, count)), np.empty(count, dtype=np.int8)
