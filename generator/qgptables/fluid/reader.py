"""Reads the table as `qgptables.h` does, with SciPy's splines. It needs no model."""

from collections.abc import Collection
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy import ndimage

from qgptables.cells.axes import Axes, ChargeAxis, EnergyAxis
from qgptables.cells.spline import Spline
from qgptables.cells.state import StateSpline, as_matter, shapes_of
from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.core.status import Status
from qgptables.fluid import schema
from qgptables.fluid.schema import POINT, STATE, TRANSPORT
from qgptables.fluid.transport import plain_form, smooth_form


class Fluid:
    """One model of the table. Densities are (n, 4), finite and with e >= 0, in GeV and fm."""

    def __init__(self, table: xr.Dataset, afterburner: str) -> None:
        if table.attrs["layout"] != str(schema.LAYOUT):
            raise QgpTablesError(
                f"This table has layout {table.attrs['layout']}. Upgrade qgptables."
            )
        self._table = table.sel({schema.MODEL: afterburner})
        charges = np.transpose([self._values(name) for name in schema.CHARGE_AXIS])
        self.axes = Axes(
            energy=EnergyAxis(*(self._values(name).item() for name in schema.ENERGY_AXIS)),
            charges=tuple(ChargeAxis(*each) for each in charges),
            charge_per_baryon=self._values("charge_per_baryon").item(),
            nodes=tuple(self._values(name) for name in schema.FINE),
        )

    def __call__(self, densities: Array, names: Collection[str]) -> dict[str, NDArray[Any]]:
        """Return at least these variables, and the flags."""
        matter, _ = as_matter(densities)
        places = self.axes.places_of(matter)
        status = self._status(places)
        predicted = status.clip(min=int(Status.EXTRAPOLATED))
        found: dict[str, NDArray[Any]] = {"status": status, schema.TRANSPORT_FLAG: predicted}
        if set(names) & set(STATE):
            points, *others = self._state(densities)
            found |= dict(zip(STATE, [*points.T, *others], strict=True))
        if set(names) & set(TRANSPORT):
            found |= plain_form(self._transport(places / schema.SPACINGS))
            found |= {name: found[name] / matter[:, 0] ** 0.25 for name in schema.TIMES}
        return found

    def _status(self, places: Array) -> NDArray[np.int8]:
        places = places.clip(0, np.subtract(self.axes.shape, 1)).T
        sides = zip(np.floor(places).astype(int), np.ceil(places).astype(int), strict=True)
        flags, reach = self._trust
        worst = np.max([flags[corner] for corner in product(*sides)], axis=0)
        is_inside = ndimage.map_coordinates(reach, places, order=1, mode="nearest") <= 1
        return np.where(is_inside, worst.clip(max=int(Status.EXTRAPOLATED)), worst)

    @cached_property
    def _trust(self) -> tuple[NDArray[np.int8], Array]:
        return self._table["status"].values, self._values("reach")

    @cached_property
    def _state(self) -> StateSpline:
        points = np.stack([self._values(name) for name in POINT], axis=-1)
        energy = self.axes.energies[:, None, None, None]
        shapes = shapes_of(points, self._values("pressure"), self._values("cs2"), energy)
        return StateSpline(self.axes, shapes)

    @cached_property
    def _transport(self) -> Spline:
        """Past the ends of x_e the times then go as 1/T, which keeps the signals causal."""
        values = {name: self._values(name) for name in TRANSPORT}
        root = self.axes.energies[:, None, None, None] ** 0.25
        return Spline(smooth_form(values | {name: values[name] * root for name in schema.TIMES}))

    def _values(self, name: str) -> Array:
        return self._table[name].values.astype(float)
