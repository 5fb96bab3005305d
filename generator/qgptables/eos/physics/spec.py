"""What turns a set of weights into an equation of state. A stored model carries one of these."""

from typing import ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.eos.physics.domain import Domain, in_range

MASS_NETWORKS = ("light", "strange", "gluon")  # the species, in the order of their networks


class Features(Spec):
    """The networks' inputs, each of order one: ln T, and four invariants of the quarks' mu.

    With l = (mu_u + mu_d)/2T, i = (mu_u - mu_d)/2T and s = mu_s/T, the products l^2, i^2, s^2 and
    l s are even under charge conjugation and isospin. Each enters as asinh(product / scale).
    """

    reference_gev: Positive
    log_t_factor: Positive
    """The first input is this times ln(T / reference_gev)."""
    light_scale: Positive
    isospin_scale: Positive
    strange_scale: Positive
    mixed_scale: Positive


class ChargeCurvatures(Spec):
    """The factors, per GeV, of the other products of chemical potentials in the shifted T."""

    qq: float
    ss: float
    bq: float
    bs: float
    qs: float


class Window(Spec):
    """Where the hadron gas hands over to the quasi-partons.

    With u running from -1 to 1 across the window, the quasi-partons' share of the pressure is
    sigmoid(steepness u / (1 - u^2)). It is infinitely smooth, and exactly 0 and 1 outside.
    """

    t_range_gev: Interval
    """In the shifted temperature, T + curvature mu_B^2."""
    curvature_per_gev: float = Field(ge=0, le=1)
    steepness: float = Field(ge=1.5, le=20)
    charges: ChargeCurvatures
    """Further terms of the shifted temperature, for a window that follows the energy density."""

    @property
    def curvatures_per_gev(self) -> Array:
        """The symmetric matrix C in (B, Q, S) of the shifted temperature, T + mu C mu."""
        more = self.charges
        upper = np.array(
            [[self.curvature_per_gev, more.bq, more.bs], [0, more.qq, more.qs], [0, 0, more.ss]]
        )
        return (upper + upper.T) / 2

    def shifted_temperature(self, points: Array) -> Array:
        """Return the T in GeV that, at zero density, is as far from the crossover as the point."""
        mu_gev = points[..., 1:]
        return points[..., 0] + (mu_gev @ self.curvatures_per_gev * mu_gev).sum(axis=-1)

    def shifted_derivatives(self, points: Array) -> tuple[Array, Array, Array]:
        """Return that temperature, with its gradient and Hessian in (T, mu)/T, at points (n, 4)."""
        t_gev = points[:, :1]
        curvature = np.pad(2 * self.curvatures_per_gev, (1, 0))
        gradient = t_gev * (points @ curvature + [1, 0, 0, 0])
        return self.shifted_temperature(points), gradient, t_gev[..., None] ** 2 * curvature

    def needs_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the gas has a share."""
        return self.shifted_temperature(points) < self.t_range_gev[1]

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the gas alone applies."""
        return in_range(self.shifted_temperature(points), (0, self.t_range_gev[0]))


# Past this |u| the window's share is 0 or 1 in float64, for any steepness that `Window` allows.
WINDOW_EDGE = 0.999


class BlendedModel(Spec):
    """Networks from `Features` to masses over T, blended with a hadron gas at low T."""

    inputs: ClassVar = ("log_t", "light", "isospin", "strange", "mixed")

    method: Literal["default"]
    domain: Domain
    features: Features
    window: Window
    gas_stage: str
    """The name of the stage that holds the gas."""


class PaperModel(Spec):
    """As in arXiv:2604.22352: networks from T and mu to masses, all in GeV, and no gas."""

    inputs: ClassVar = ("temperature", "mu_b", "mu_q", "mu_s")

    method: Literal["paper"]
    domain: Domain


ModelSpec = BlendedModel | PaperModel
