"""The nodes at which the model computes R_AA, and how it is interpolated and averaged from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, get_args

import numpy as np
from pydantic import AfterValidator, Field, model_validator
from scipy.interpolate import CubicSpline

from qgptables.core.arrays import Array
from qgptables.core.spec import Many, Spec
from qgptables.heavy_quark.forward.collision.glauber import Bin, midpoints
from qgptables.heavy_quark.forward.collision.systems import PtSpectrum

UPSILON_MASS_GEV = 9.46

Upsilon = Literal["1S", "2S", "3S"]
UPSILONS: tuple[Upsilon, ...] = get_args(Upsilon)

# "full" counts transitions between states and the size of shadowing; "paper" has neither.
Variant = Literal["full", "paper"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)
# Beside the variants, the model gives the regenerated part of R_AA on its own.
REGENERATED = "regenerated"
PARTS = (*VARIANTS, REGENERATED)


@dataclass(frozen=True)
class ByNode:
    """One quantity at the nodes of impact parameter, and at those of pT."""

    impact: Array  # integrated over the system's acceptance in pT
    pt: Array  # integrated over its acceptance in centrality

    def map(self, function: Callable[..., Any], *others: "ByNode") -> "ByNode":
        """Apply the function to each part, together with the same part of the others."""
        return ByNode(
            impact=function(self.impact, *(other.impact for other in others)),
            pt=function(self.pt, *(other.pt for other in others)),
        )

    def joined(self) -> Array:
        """Return all nodes along the last axis: those of impact parameter, then those of pT."""
        return np.concatenate([self.impact, self.pt], axis=-1)

    @staticmethod
    def stack(items: "list[ByNode]") -> "ByNode":
        """Return the items along a new first axis."""
        return ByNode(
            impact=np.array([item.impact for item in items]),
            pt=np.array([item.pt for item in items]),
        )


def _rising_from_zero(nodes: tuple[float, ...]) -> tuple[float, ...]:
    if nodes[0] != 0 or np.any(np.diff(nodes) <= 0):
        raise ValueError("the nodes must start at 0 and rise")
    return nodes


_Axis = Annotated[
    Many[float], Field(min_length=3, max_length=100), AfterValidator(_rising_from_zero)
]


class Nodes(Spec):
    """Where R_AA is computed. Cubic splines interpolate between the nodes."""

    impact_fm: _Axis
    """The impact parameters."""
    no_medium_fm: float = Field(gt=0, le=20)
    """From this impact parameter on, no medium reaches the coldest switch, so R_AA = 1."""
    pt_gev: _Axis
    """The transverse momenta."""

    @model_validator(mode="after")
    def _ends_without_a_medium(self) -> Self:
        if self.no_medium_fm <= self.impact_fm[-1]:
            raise ValueError("no_medium_fm must lie past the last of impact_fm")
        return self

    def impact_weights(self, b_fm: Array) -> Array:
        """Return W such that W @ (R_AA - 1 at the nodes) is R_AA - 1 at these impact parameters."""
        knots = [*self.impact_fm, self.no_medium_fm]
        unit_values = np.eye(len(knots), len(self.impact_fm))  # all are zero at the last knot
        spline = CubicSpline(knots, unit_values, bc_type="clamped")
        return spline(np.minimum(b_fm, self.no_medium_fm))

    def pt_weights(self, pt_gev: Array) -> Array:
        """Return W such that W @ (R_AA at the nodes) is R_AA at these momenta."""
        return CubicSpline(self.pt_gev, np.eye(len(self.pt_gev)))(pt_gev)

    def impact_average(self, centralities: Bin) -> Array:
        """Return `impact_weights`, averaged over the bin by yield."""
        b_fm, yields = centralities
        return yields @ self.impact_weights(b_fm) / yields.sum()

    def pt_average(self, momenta: Bin) -> Array:
        """Return `pt_weights`, averaged over the bin by yield."""
        pt_gev, yields = momenta
        return yields @ self.pt_weights(pt_gev) / yields.sum()


def pt_bin(spectrum: PtSpectrum, low_gev: float, high_gev: float) -> Bin:
    """Return momenta in GeV, and their yields in pp collisions."""
    pt_gev, widths = midpoints(low_gev, high_gev)
    scale_gev2 = (spectrum.power - 2) * spectrum.mean_square_gev2
    return Bin(pt_gev, pt_gev * widths * (1 + pt_gev**2 / scale_gev2) ** -spectrum.power)
