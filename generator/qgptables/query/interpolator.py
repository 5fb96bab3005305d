"""Interpolates the variables of a table, and keeps the order among those that have one."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.core.status import Status
from qgptables.query.evaluation import Values, flags_of
from qgptables.query.interpolation import Stencil, gather, interpolate, worst_status
from qgptables.store.contents.schema import TableSchema


class Interpolator:
    def __init__(self, table: xr.Dataset, schema: TableSchema, names: Sequence[str]) -> None:
        self._schema = schema
        self._names = names
        self._flags = {name: flags_of(schema, name, names) for name in names}
        chosen = [schema.variables[name] for name in names]
        centres = [centre for each in chosen if (centre := each.at_most or each.at_least)]
        needed = table[list({*names, *centres})].variables
        self._arrays = {name: np.ascontiguousarray(each) for name, each in needed.items()}

    def __call__(self, points: Values) -> Values:
        """Return the variables at points inside the table, which lie on its discrete nodes."""
        stencils = {dim: self._stencil(dim, x) for dim, x in points.items()}
        count = len(next(iter(points.values())))
        values = {}
        is_clear = {}  # by flag: whether a point's cubic would reach no stand-in
        for name in (name for name in self._names if name in self._schema.flags):
            own = [stencils[dim] for dim in self._schema.variables[name].dims]
            block = gather(self._arrays[name], own)
            is_clear[name] = (block != Status.UNPHYSICAL).reshape(-1, count).all(axis=0)
            values[name] = worst_status(block, own)

        @cache  # each bound needs its centre too
        def found(name: str, *flags: str) -> np.ndarray:
            smooth = np.all([np.ones(count, bool), *(is_clear[flag] for flag in flags)], axis=0)
            return self._in_order(name, stencils, smooth)

        for name in (name for name in self._names if name not in values):
            flags = self._flags[name]
            values[name] = found(name, *flags)
            variable = self._schema.variables[name]
            if centre := variable.at_most or variable.at_least:
                bound = np.minimum if variable.at_most else np.maximum
                values[name] = bound(values[name], found(centre, *flags))
        return values

    def _stencil(self, dim: str, x: np.ndarray) -> Stencil:
        axis = self._arrays[dim]
        if self._schema.coordinates[dim].is_discrete:
            return Stencil.at(pd.Index(axis).get_indexer(x))
        return Stencil.around(axis, x)

    def _in_order(self, name: str, stencils: dict[str, Stencil], smooth: np.ndarray) -> np.ndarray:
        """Cubics through two quantiles can cross, so all are interpolated and then sorted."""
        dims = self._schema.variables[name].dims
        dim = next((dim for dim in dims if self._schema.coordinates[dim].is_quantile), None)
        if dim is None:
            return self._interpolated(name, stencils, smooth)
        wanted = stencils[dim].indices[0]
        at_each = [
            self._interpolated(name, stencils | {dim: Stencil.at(0 * wanted + index)}, smooth)
            for index in range(len(self._arrays[dim]))
        ]
        return np.sort(at_each, axis=0)[wanted, np.arange(len(wanted))]

    def _interpolated(
        self, name: str, stencils: dict[str, Stencil], smooth: np.ndarray
    ) -> np.ndarray:
        own = [stencils[dim] for dim in self._schema.variables[name].dims]
        return interpolate(gather(self._arrays[name], own), own, smooth)
