"""The numbers that define the matching. A release carries them."""

from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeVar

import numpy as np
from pydantic import Field, Strict, model_validator
from scipy.linalg import block_diag

from qgptables.core.arrays import Array
from qgptables.core.spec import Many, NonNegative, Positive, Spec
from qgptables.lattice.hadrons.gas import GasTable

Item = TypeVar("Item")
Triple = Annotated[tuple[Item, Item, Item], Strict(False)]
SWITCH_RANGE_GEV_FM3 = (0.15, 0.5)
ORDERS = np.arange(4)  # of the derivatives in z that meet the gas's. With three, cs2 has no kink.


class Fade(Spec):
    """A sum of exp(-rate z) for four rates: `slow`, `fast`, and `middle` +- i `frequency`."""

    slow: Positive
    """The slowest rate, which sets how long the correction lasts."""
    middle: Positive
    """The rate of the two terms that oscillate."""
    frequency: Positive
    """Their frequency in z."""
    fast: Positive
    """The fastest rate, which sets how sharply cs2 turns away from the gas's."""

    @model_validator(mode="after")
    def _has_distinct_rates(self) -> Self:
        if self.slow >= self.fast:
            raise ValueError("slow must be below fast")
        return self

    @property
    def terms(self) -> Array:
        """Four such sums, as kernels take them. At z = 0, sum number p starts as z^p/p!.

        The first row has the rates. Then for the value and two derivatives, each sum has a row
        that says how much of each term is in it.
        """
        # Differentiating mixes the cosine and the sine, and only scales the others.
        turning = np.array([[-self.middle, self.frequency], [-self.frequency, -self.middle]])
        differentiate = block_diag([-self.slow], [-self.fast], turning)
        derivatives = np.array([np.linalg.matrix_power(differentiate, order) for order in ORDERS])
        at_zero = np.array([1, 1, 1, 0]) @ derivatives
        amplitudes = derivatives[:3] @ np.linalg.inv(at_zero)
        rates = [self.slow, self.fast, self.middle, self.frequency]
        return np.ascontiguousarray(np.vstack([rates, *amplitudes.mT]))


class Decay(Spec):
    """How the correction dies out above one switch."""

    switch_gev_fm3: Positive
    """The switch for which these numbers hold."""
    zero_density: Fade
    """How the correction at mu = 0 dies out."""
    finite_density: Fade
    """How what the chemical potentials add to it dies out."""
    closing: Triple[NonNegative]
    """That part is taken from y = (mu/T) exp(-closing z^4) at the switch, for B, Q and S."""


class Penalties(Spec):
    """Weights on the differences of a spline's neighbouring coefficients."""

    roughness: Positive
    """The weight on the third differences."""
    levelling: Positive
    """The weight on the first differences, which decide where there are no states."""


class Splines(Spec):
    """How the gas's distance from the base is tabulated against y."""

    scales: Triple[Positive]
    """The knots are even in tanh(y/scale), for B, Q and S."""
    cells: Triple[Annotated[int, Field(ge=2, le=40)]]
    """The number of cells between the knots, for B, Q and S."""
    points: int = Field(ge=100, le=10**5)
    """States at the switch that they are fitted to, in each region of the domain."""
    widening: float = Field(ge=1, le=1.5)
    """Those come from a domain this many times as wide."""
    tight: Penalties
    """The penalties for the value and the slope in z, which keep T, mu and p continuous."""
    loose: Penalties
    """For the two higher derivatives. Far from neutral matter they hold ripples of the base's own
    window, which would make the model unstable if they were carried upwards."""


class Matching(Spec):
    """The formula that joins an afterburner's gas to a trained model. Nothing in it is trained."""

    switch_gev_fm3: float = Field(ge=SWITCH_RANGE_GEV_FM3[0], le=SWITCH_RANGE_GEV_FM3[1])
    """The energy density up to which a matched model is its gas, unless the user asks otherwise."""
    gas_table: GasTable
    """The temperatures at which each afterburner's gas is tabulated."""
    decays: Many[Decay] = Field(min_length=1)
    """How the correction dies out, for some switches. Between those every number moves linearly,
    and outside them the nearest holds."""
    splines: Splines
    seam: Positive
    """Up to this z = ln(e/switch) the gas's state fades out, which hides the splines' errors."""
    ball_from_gev: Positive
    """The ball starts well above the gas, whose pions would condense in its far parts."""
    mu_q_gev: Positive
    """The largest |mu_Q| in the part of the small ball that is gas."""
    mu_s_gev: Positive
    """The largest |mu_S| in the part of the small ball that is gas."""
    most_change: Positive
    """The base's status 0 carries over where matching changes it by no more, relatively."""

    def decay_at(self, switch_gev_fm3: float) -> Decay:
        decays = sorted(self.decays, key=lambda each: each.switch_gev_fm3)
        switches = [each.switch_gev_fm3 for each in decays]

        def between(values: Sequence[Any]) -> Any:
            if isinstance(values[0], dict):
                return {name: between([each[name] for each in values]) for name in values[0]}
            if isinstance(values[0], tuple):
                return tuple(map(between, zip(*values, strict=True)))
            return float(np.interp(switch_gev_fm3, switches, values))

        return Decay.model_validate(between([each.model_dump() for each in decays]))
