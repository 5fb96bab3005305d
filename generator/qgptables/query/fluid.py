"""The table `fluid` at given densities."""

from collections.abc import Sequence
from functools import cache, partial

import numpy as np
import xarray as xr

from qgptables.fluid.reader import Fluid
from qgptables.fluid.schema import MODEL
from qgptables.query.evaluation import Values
from qgptables.query.points import DENSITIES

_LARGEST = 1e308


class FluidEvaluator:
    def __init__(self, table: xr.Dataset, names: Sequence[str]) -> None:
        self._names = names
        self._afterburners = table[MODEL].values
        self._fluid = cache(partial(Fluid, table))

    def axes(self) -> Values:
        """Return the ends of each axis."""
        energy, *charges = DENSITIES
        any_charge = dict.fromkeys(charges, np.array([-_LARGEST, _LARGEST]))
        return {MODEL: self._afterburners, energy: np.array([0, _LARGEST]), **any_charge}

    def __call__(self, given: Values) -> Values:
        densities = np.column_stack([given[name] for name in DENSITIES])
        values = {name: np.empty(len(densities)) for name in self._names}
        for afterburner in np.unique(given[MODEL]):
            rows = given[MODEL] == afterburner
            found = self._fluid(afterburner)(densities[rows], self._names)
            for name in self._names:
                values[name][rows] = found[name]
        return values
