"""Bins of centrality, pT or N_part, and how R_AA at the model's nodes is averaged over them."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.quantities import numbers_in, stated_unit
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import ByNode, Nodes, pt_bin

_UNITS = {"centrality": "%", "pt": "GeV"}
_LEAST_WIDTH = 1e-9  # makes a point a narrow bin


class Bins(NamedTuple):
    axis: str
    low: Array
    high: Array

    @classmethod
    def of(cls, axis: str, given: ArrayLike, nodes: Nodes, name: str) -> Self:
        """Take a user's bins of centrality or pT: rising edges, or a pair of them for each."""
        advice = f"Give {name} as rising edges, or as pairs of a low and a high edge."
        edges = numbers_in(_UNITS[axis], given, name)
        pairs = np.column_stack([edges[:-1], edges[1:]]) if edges.ndim == 1 else edges
        if pairs.shape[1:] != (2,) or not len(pairs) or not (pairs[:, 0] < pairs[:, 1]).all():
            raise QgpTablesError(advice)
        if axis == "centrality" and pairs.max() <= 1 and not stated_unit(given):
            raise QgpTablesError(
                f"{name} has no edge above 1. Give per cent, not fractions. "
                "If you mean per cent, pass a DataArray with the units %."
            )
        top = nodes.pt_gev[-1] if axis == "pt" else 100
        if pairs.min() < 0 or pairs.max() > top:
            raise OutOfRangeError(
                f"{name} from {pairs.min():g} to {pairs.max():g} are outside the model's "
                f"range, 0 to {top:g} {_UNITS[axis]}."
            )
        return cls(axis, *pairs.T)

    @property
    def unit(self) -> str:
        return _UNITS[self.axis]

    def yields(self, system: System) -> list[glauber.Bin]:
        """Return the momenta or the impact parameters of each bin of pT or centrality."""
        edges = zip(self.low, self.high + _LEAST_WIDTH, strict=True)
        if self.axis == "pt":
            return [pt_bin(system.spectrum, low, high) for low, high in edges]
        return [glauber.centrality_bin(system, low, high) for low, high in edges]

    def weights(self, system: System, nodes: Nodes) -> ByNode:
        """Return W (bin, node) that takes R_AA - 1 at the nodes to each bin's mean, by yield."""
        impact = np.zeros((len(self.low), len(nodes.impact_fm)))
        pt = np.zeros((len(self.low), len(nodes.pt_gev)))
        if self.axis == "pt":
            pt[:] = [nodes.pt_average(each) for each in self.yields(system)]
        elif self.axis == "centrality":
            impact[:] = [nodes.impact_average(each) for each in self.yields(system)]
        else:
            impact[:] = nodes.impact_weights(glauber.impact_at(system, (self.low + self.high) / 2))
        return ByNode(impact, pt)

    def averages(self, raa: ByNode, system: System, nodes: Nodes) -> Array:
        """Take R_AA from (..., node) to (..., bin), averaged by yield."""
        weights = self.weights(system, nodes)
        return 1 + (raa.impact - 1) @ weights.impact.T + (raa.pt - 1) @ weights.pt.T
