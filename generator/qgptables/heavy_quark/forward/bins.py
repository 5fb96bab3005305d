"""A user's own bins of centrality or pT."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.heavy_quark.forward import glauber
from qgptables.heavy_quark.forward.observables import ByNode, Nodes, pt_bin
from qgptables.heavy_quark.forward.systems import System

_UNITS = {"centrality": "%", "pt": "GeV"}


class Bins(NamedTuple):
    axis: str
    low: Array
    high: Array

    @classmethod
    def of(cls, axis: str, given: ArrayLike, nodes: Nodes) -> Self:
        """Take rising edges, or one pair of them for each bin."""
        advice = f"Give {axis}_bins as rising edges, or as pairs of a low and a high edge."
        try:
            edges = np.asarray(given, dtype=float)
        except (TypeError, ValueError) as error:
            raise QgpTablesError(advice) from error
        pairs = np.column_stack([edges[:-1], edges[1:]]) if edges.ndim == 1 else edges
        if pairs.shape[1:] != (2,) or not len(pairs) or not (pairs[:, 0] < pairs[:, 1]).all():
            raise QgpTablesError(advice)
        top = nodes.pt_gev[-1] if axis == "pt" else 100
        if pairs.min() < 0 or pairs.max() > top:
            raise OutOfRangeError(
                f"{axis}_bins from {pairs.min():g} to {pairs.max():g} are outside the model's "
                f"range, 0 to {top:g} {_UNITS[axis]}."
            )
        return cls(axis, *pairs.T)

    @property
    def unit(self) -> str:
        return _UNITS[self.axis]

    def averages(self, raa: ByNode, system: System, nodes: Nodes) -> Array:
        """Take R_AA from (..., node) to (..., bin), averaged by yield."""
        edges = list(zip(self.low, self.high, strict=True))
        if self.axis == "pt":
            weights = [nodes.pt_average(pt_bin(system.spectrum, *pair)) for pair in edges]
            return raa.pt @ np.transpose(weights)
        weights = [nodes.impact_average(glauber.centrality_bin(system, *pair)) for pair in edges]
        return 1 + (raa.impact - 1) @ np.transpose(weights)
