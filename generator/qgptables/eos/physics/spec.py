"""What turns a set of weights into an equation of state. A stored model carries one of these."""

from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from qgptables.core.arrays import Array
from qgptables.core.compiling import shared
from qgptables.core.spec import Interval, Positive, Spec
from qgptables.eos.physics.domain import Domain
from qgptables.eos.physics.limits import SLACK

MASS_NETWORKS = ("light", "strange", "gluon")  # the species, in the order of their networks


class Scales(NamedTuple):
    """`Features`, as kernels take them."""

    reference_gev: float
    log_t_factor: float
    light_scale: float
    isospin_scale: float
    strange_scale: float
    mixed_scale: float


class Bounds(NamedTuple):
    """A `Window`, as kernels take it. The last six are its curvatures, per GeV."""

    low_gev: float
    high_gev: float
    steepness: float
    bb: float
    qq: float
    ss: float
    bq: float
    bs: float
    qs: float


NO_WINDOW = Bounds(-np.inf, -np.inf, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)  # quasi-partons at any T


@shared
def shifted_temperature(window: Bounds, point: Any) -> Any:
    """Return the T in GeV that, at zero density, is as far from the crossover as the point."""
    t, b, q, s = point
    with_b = window.bb * b + window.bq * q + window.bs * s
    return t + b * with_b + q * (window.qq * q + window.qs * s) + s * window.ss * s


@shared
def is_gas(window: Bounds, point: Any) -> Any:
    """Return whether the gas alone applies."""
    return shifted_temperature(window, point) <= window.low_gev * SLACK


class Features(Spec):
    """The networks' inputs, each of order one: ln T, and four invariants of the quarks' mu.

    With l = (mu_u + mu_d)/2T, i = (mu_u - mu_d)/2T and s = mu_s/T, the products l^2, i^2, s^2 and
    l s are even under charge conjugation and isospin. Each enters as asinh(product / scale).
    """

    reference_gev: Positive
    """The temperature at which the first input is 0."""
    log_t_factor: Positive
    """The first input is this times ln(T / reference_gev)."""
    light_scale: Positive
    """The scale of the product l^2."""
    isospin_scale: Positive
    """The scale of the product i^2."""
    strange_scale: Positive
    """The scale of the product s^2."""
    mixed_scale: Positive
    """The scale of the product l s."""

    @property
    def scales(self) -> Scales:
        return Scales(**dict(self))


class ChargeCurvatures(Spec):
    """The factors, per GeV, of the other products of chemical potentials in the shifted T."""

    qq: float
    """The factor of mu_Q^2, in 1/GeV."""
    ss: float
    """The factor of mu_S^2, in 1/GeV."""
    bq: float
    """The factor of mu_B mu_Q, in 1/GeV."""
    bs: float
    """The factor of mu_B mu_S, in 1/GeV."""
    qs: float
    """The factor of mu_Q mu_S, in 1/GeV."""


class Window(Spec):
    """Where the hadron gas hands over to the quasi-partons.

    With u running from -1 to 1 across the window, the quasi-partons' share of the pressure is
    sigmoid(steepness u / (1 - u^2)). It is infinitely smooth, and exactly 0 and 1 outside.
    """

    t_range_gev: Interval
    """The ends of the window, in the shifted temperature T + curvature mu_B^2."""
    curvature_per_gev: float = Field(ge=0, le=1)
    """The factor of mu_B^2 in the shifted temperature."""
    steepness: float = Field(ge=1.5, le=20)
    """How quickly the quasi-partons' share rises in the middle of the window."""
    charges: ChargeCurvatures
    """Further terms of the shifted temperature, for a window that follows the energy density."""

    @property
    def bounds(self) -> Bounds:
        return Bounds(
            *self.t_range_gev, self.steepness, self.curvature_per_gev, **dict(self.charges)
        )

    def shifted_temperature(self, points: Array) -> Array:
        return shifted_temperature(self.bounds, np.moveaxis(points, -1, 0))

    def needs_gas(self, points: Array) -> NDArray[np.bool_]:
        """Return where the gas has a share."""
        return self.shifted_temperature(points) < self.t_range_gev[1]

    def is_gas(self, points: Array) -> NDArray[np.bool_]:
        return is_gas(self.bounds, np.moveaxis(points, -1, 0))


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
