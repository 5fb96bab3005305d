"""The recipe's keys for the axes of the tables."""

import numpy as np
from pydantic import Field, field_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.core.units import SURELY_MEV
from qgptables.eos.physics.domain import Domain, in_range
from qgptables.pipeline.settings import Axis

_PION_MASS_GEV = 0.1396
_STRETCH_POWER = 4
_MU_TILDE_DECIMALS = 4
_T_TILDE_DECIMALS = 6


class Grid(Spec):
    """Axes in GeV. `neutral_mu_b` is that of `eos_neutral`. Three tables share `temperature`."""

    temperature: Axis
    mu_b: Axis
    mu_q: Axis
    mu_s: Axis
    neutral_mu_b: Axis

    def require_inside(self, domain: Domain) -> None:
        low, high = domain.t_range_gev
        if not in_range(self.temperature.nodes(), domain.t_range_gev).all():
            hint = "; give GeV, not MeV" if self.temperature.stop > SURELY_MEV else ""
            raise ValueError(f"grid.temperature must lie between {low} and {high} GeV{hint}")

        reach = {name: max(abs(axis.start), abs(axis.stop)) for name, axis in self}
        corner = np.array([self.temperature.start, reach["mu_b"], reach["mu_q"], reach["mu_s"]])
        if not domain.contains(corner):
            hint = ""
            if corner.max() > SURELY_MEV:
                hint = "; give GeV, not MeV"
            elif reach["mu_q"] > _PION_MASS_GEV:
                hint = (
                    f"; at low T pions condense once mu_q passes their mass, {_PION_MASS_GEV} GeV"
                )
            raise ValueError(
                f"the grid's node (T, mu_b, mu_q, mu_s) = {corner.tolist()} GeV is outside the "
                f"model's domain{hint}. The domain is {domain.description}"
            )
        most_gev = max(domain.box.mu_b_gev, domain.neutral_region.mu_b_gev)
        if reach["neutral_mu_b"] > most_gev:
            raise ValueError(f"grid.neutral_mu_b must lie within +-{most_gev} GeV")


class StretchedAxis(Spec):
    """Nodes on both sides of zero: evenly spaced near it, then ever wider."""

    step: float = Field(ge=0.001, le=1)
    """The spacing near zero, in GeV."""
    nodes: int = Field(ge=1, le=200)
    """How many on each side of zero."""
    reach_gev: Positive
    """The last node, unless even steps reach further."""

    def values(self) -> Array:
        k = np.arange(-self.nodes, self.nodes + 1)
        last_stretch = max(self.reach_gev / (self.step * self.nodes), 1)
        stretch = last_stretch ** ((k / self.nodes) ** _STRETCH_POWER)
        return (self.step * k * stretch).round(_MU_TILDE_DECIMALS) + 0.0  # turns -0.0 into 0.0


class InterpolationLimits(Spec):
    """The largest errors of multilinear interpolation, in a cell with only status 0."""

    relative: float = Field(gt=0, le=1)
    """Of the temperature and of the pressure."""
    mu_gev: Positive


class InverseGrid(Spec):
    """The axes of `eos_inverse`. A check confirms that they enclose the domain from T = 0.1 GeV."""

    t_tilde_nodes: int = Field(ge=2, le=1000)
    """Evenly spaced in the logarithm."""
    t_tilde_range_gev: Interval
    mu_b_tilde: StretchedAxis
    mu_q_tilde: StretchedAxis
    mu_s_tilde: StretchedAxis
    interpolation: InterpolationLimits
    edge_search_quarks: Positive
    """A t_tilde with no solved node gets, as stand-ins, the ends of searches from the nodes whose
    |n_quark| / e^(3/4) is smaller than this."""

    @field_validator("t_tilde_range_gev")
    @classmethod
    def _is_positive(cls, ends: tuple[float, float]) -> tuple[float, float]:
        if ends[0] <= 0:
            raise ValueError("it must start above 0")
        return ends

    def axes(self) -> dict[str, Array]:
        t_tilde = np.geomspace(*self.t_tilde_range_gev, self.t_tilde_nodes)
        return {
            "t_tilde": t_tilde.round(_T_TILDE_DECIMALS),
            "mu_b_tilde": self.mu_b_tilde.values(),
            "mu_q_tilde": self.mu_q_tilde.values(),
            "mu_s_tilde": self.mu_s_tilde.values(),
        }
