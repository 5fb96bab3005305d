"""The table `hq_potential`, whose central draw jumps at its switch temperature."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from qgptables.query.evaluation import Values
from qgptables.query.interpolator import Interpolator
from qgptables.store.contents.schema import TableSchema

CURVES = ("v_real_central", "v_imag_central")
_CUBIC_REACH = 2  # in steps of the axis


class PotentialInterpolator(Interpolator):
    """Where the nodes around a point may lie on both sides of the jump, it takes the formula."""

    def __init__(self, table: xr.Dataset, schema: TableSchema, names: Sequence[str]) -> None:
        super().__init__(table, schema, names)
        numbers = table[[name for name in table if table[name].dims == ("fit",)]]
        self._draws = numbers.to_dataframe().to_dict("index")
        self._reach_gev = _CUBIC_REACH * np.diff(table["temperature"]).max(initial=0)

    def __call__(self, points: Values) -> Values:
        values = super().__call__(points)
        t_gev, r_fm = points["temperature"], points["radius"]
        for fit, draw in self._draws.items():
            is_near = np.abs(t_gev - draw["t_switch_central"]) < self._reach_gev
            if (rows := is_near & (points["fit"] == fit)).any():
                from qgptables.heavy_quark.api import central_potential  # it is slow to import

                exact = central_potential(draw)(t_gev[rows], r_fm[rows])
                for name, curve in zip(CURVES, exact, strict=True):
                    if name in values:
                        values[name][rows] = curve
        return values
