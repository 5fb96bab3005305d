"""A set of measured R_AA."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from qgptables.core.arrays import Array
from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.core.spec import Many, Spec
from qgptables.heavy_quark.forward.bins import Bins
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import Nodes, Upsilon

_PLAUSIBLE_RAA = (-1, 5)  # noise can take it below zero; far above one it is in per cent
_FEWEST_TO_RECOGNISE = 3  # fewer equal values may be chance


class Coverage(NamedTuple):
    axis: str  # "pt", in GeV, or "n_part"
    low: float
    high: float


class DataSet(Spec):
    """Bins from `low` to `high`: of centrality in per cent, of pT in GeV, or of N_part.

    A bin with equal edges is a point.
    """

    name: str = Field(max_length=200)
    """The set's name in plots and checks."""
    system: str
    """The name of its collision system."""
    state: Upsilon
    """The Upsilon state that was measured."""
    axis: Literal["centrality", "n_part", "pt"]
    """What the bins are bins of."""
    low: Many[float] = Field(min_length=1, max_length=200)
    """The lower edge of each bin."""
    high: Many[float]
    """The upper edge of each bin."""
    raa: Many[float]
    """The measured R_AA in each bin."""
    error: Many[float]
    """The statistical and point-to-point systematic error in each bin, added in quadrature."""
    global_error: float = Field(0.0, ge=0, lt=1)
    """The error that scales all points alike, as a fraction."""
    common_errors: Many[Many[float]] = ()
    """For each further error that all points share, the fraction by which it moves each."""

    @model_validator(mode="after")
    def _has_whole_points(self) -> Self:
        if not len(self.low) == len(self.high) == len(self.raa) == len(self.error):
            raise ValueError(f"{self.name}: low, high, raa and error must be equally long")
        if any(len(shifts) != len(self.raa) for shifts in self.common_errors):
            raise ValueError(f"{self.name}: each of common_errors must be as long as raa")
        least, most = _PLAUSIBLE_RAA
        for (low, high), raa, error in zip(self._edges, self.raa, self.error, strict=True):
            point = self._describe(low, high)
            if error <= 0:
                raise ValueError(f"{point} has no error; give one, or remove the point")
            if not least < raa < most:
                raise ValueError(f"{point} has R_AA = {raa:g}; give a ratio, not per cent")
        return self

    @property
    def bins(self) -> Bins:
        return Bins(self.axis, np.array(self.low), np.array(self.high))

    def listing(self) -> list[str]:
        """Return the set as lines of text."""
        lines = [f"Upsilon({self.state}) in {self.system}, global error {self.global_error:.2%}"]
        for row, (low, high) in enumerate(self._edges):
            common = "".join(f", common {each[row]:+.2%}" for each in self.common_errors)
            value = f"{self.raa[row]:g} +- {self.error[row]:.3g}"
            lines.append(f"{self.axis} {low:g} to {high:g}: R_AA = {value}{common}")
        return lines

    def require_within(self, system: System, nodes: Nodes) -> None:
        """Raise `OutOfRangeError` unless the model covers every bin."""
        ranges = {
            "centrality": (0, 100),
            "pt": (0, nodes.pt_gev[-1]),
            "n_part": tuple(glauber.participants(system, [nodes.impact_fm[-1], 0])),
        }
        start, stop = ranges[self.axis]
        for low, high in self._edges:
            if not start <= low <= high <= stop:
                raise OutOfRangeError(
                    f"{self._describe(low, high)} is outside the model's range, "
                    f"{start:.3g} to {stop:.3g}; remove it"
                )

    def coverage(self, system: System) -> Coverage:
        """Return the range of pT or of N_part that the set spans."""
        if self.axis != "centrality":
            return Coverage(self.axis, min(self.low), max(self.high))
        b_fm = glauber.centrality_bin(system, min(self.low), max(self.high)).points
        fewest, most = glauber.participants(system, b_fm[[-1, 0]])
        return Coverage("n_part", float(fewest), float(most))

    def centres(self, system: System) -> Array:
        """Return where to draw the points: the middle pT, or the mean N_part of the yield."""
        if self.axis != "centrality":
            return np.mean(self._edges, axis=1)
        bins = self.bins.yields(system)
        return np.array(
            [np.average(glauber.participants(system, b), weights=yields) for b, yields in bins]
        )

    @property
    def _edges(self) -> list[tuple[float, float]]:
        return list(zip(self.low, self.high, strict=True))

    def _describe(self, low: float, high: float) -> str:
        edges = f"{low:g}" if high == low else f"{low:g} to {high:g}"
        return f"{self.name}: the point at {self.axis} {edges}"


def require_distinct(sets: Sequence[DataSet]) -> None:
    """Refuse a measurement that stands in two sets, be it against another axis."""
    for one, other in combinations(sets, 2):
        if (one.system, one.state) != (other.system, other.state):
            continue
        points = [set(zip(each.low, each.high, each.raa, strict=True)) for each in (one, other)]
        shares_a_bin = one.axis == other.axis and bool(points[0] & points[1])
        fewer, more = sorted([set(one.raa), set(other.raa)], key=len)
        if shares_a_bin or (len(fewer) >= _FEWEST_TO_RECOGNISE and fewer <= more):
            raise QgpTablesError(
                f"The sets {one.name!r} and {other.name!r} hold the same points, which would count "
                "twice. List them once; if we have them among the published ones, not at all."
            )
