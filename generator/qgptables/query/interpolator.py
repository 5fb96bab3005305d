"""Interpolates the variables of a table, and keeps the order among those that have one."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.core.status import Status
from qgptables.query.evaluation import Values, flags_of
from qgptables.query.interpolation import Stencil, gather, interpolate, worst_status
from qgptables.store.contents.schema import TableSchema, is_status

_QUANTILE = "quantile"
# X_min and X_low stay under X, and X_max and X_high over it.
_BOUNDS = {"min": np.minimum, "low": np.minimum, "max": np.maximum, "high": np.maximum}


class Interpolator:
    def __init__(self, table: xr.Dataset, schema: TableSchema, names: Sequence[str]) -> None:
        self._schema = schema
        self._names = names
        centres = [centre for name in names if (centre := self._centre_of(name))]
        self._table = table[list({*names, *centres})].compute()

    def __call__(self, points: Values) -> Values:
        """Return the variables at points inside the table, which lie on its discrete nodes."""
        stencils = {dim: self._stencil(dim, x) for dim, x in points.items()}
        values = {}
        is_clear = {}  # by flag: whether a point's cubic would reach no stand-in
        for name in filter(is_status, self._names):
            own = [stencils[dim] for dim in self._schema.variables[name].dims]
            block = gather(self._table[name].values, own)
            is_clear[name] = (block != Status.UNPHYSICAL).reshape(len(block), -1).all(axis=1)
            values[name] = worst_status(block, own)
        for name in (name for name in self._names if name not in values):
            smooth = np.ones(len(next(iter(points.values()))), dtype=bool)
            for flag in flags_of(self._schema, name, is_clear):
                smooth &= is_clear[flag]
            values[name] = self._in_order(name, stencils, smooth)
            if centre := self._centre_of(name):
                bound = _BOUNDS[name.rpartition("_")[2]]
                values[name] = bound(values[name], self._in_order(centre, stencils, smooth))
        return values

    def _centre_of(self, name: str) -> str | None:
        """Return the variable that this one is a bound of, if any."""
        centre, _, suffix = name.rpartition("_")
        return centre if suffix in _BOUNDS and centre in self._schema.variables else None

    def _stencil(self, dim: str, x: np.ndarray) -> Stencil:
        axis = self._table[dim].values
        if self._schema.coordinates[dim].is_discrete:
            return Stencil.at(pd.Index(axis).get_indexer(x))
        return Stencil.around(axis, x)

    def _in_order(self, name: str, stencils: dict[str, Stencil], smooth: np.ndarray) -> np.ndarray:
        """Cubics through two quantiles can cross, so all are interpolated and then sorted."""
        if _QUANTILE not in self._schema.variables[name].dims:
            return self._interpolated(name, stencils, smooth)
        wanted = stencils[_QUANTILE].indices[:, 0]
        at_each = [
            self._interpolated(name, stencils | {_QUANTILE: Stencil.at(0 * wanted + index)}, smooth)
            for index in range(self._table.sizes[_QUANTILE])
        ]
        return np.sort(at_each, axis=0)[wanted, np.arange(len(wanted))]

    def _interpolated(
        self, name: str, stencils: dict[str, Stencil], smooth: np.ndarray
    ) -> np.ndarray:
        own = [stencils[dim] for dim in self._schema.variables[name].dims]
        return interpolate(gather(self._table[name].values, own), own, smooth)
