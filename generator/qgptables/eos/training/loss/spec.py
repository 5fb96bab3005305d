"""The points and tolerances of each term of the loss. Counts are those at a density of 1."""

from typing import Annotated, Literal

import numpy as np
from pydantic import AfterValidator, Field, Strict

from qgptables.core.arrays import Array
from qgptables.core.spec import Interval, Many, NonNegative, Positive, Spec
from qgptables.eos.physics.state import MAX_CS2


def _not_zero(direction: tuple[float, ...]) -> tuple[float, ...]:
    if not any(direction):
        raise ValueError("a direction cannot be zero")
    return direction


def _around_zero(bounds: tuple[float, float]) -> tuple[float, float]:
    if not -1 < bounds[0] < 0 < bounds[1]:
        raise ValueError("give [low, high], with low between -1 and 0, and high above 0")
    return bounds


Count = Annotated[int, Field(ge=1, le=100_000)]
Direction = Annotated[tuple[float, float, float], Strict(False), AfterValidator(_not_zero)]


class Patch(Spec):
    """Quasi-random points in one part of the domain."""

    region: Literal[
        "box", "shifted_box", "kaon_edge", "ball", "small_ball", "band", "shifted_band", "mu_b_axis"
    ]
    """`box` and `band` leave out the points at which the gas is alone. In the `shifted` ones the
    temperatures are the window's shifted ones. `kaon_edge` is the edge of that box at the largest
    mu_Q and mu_S, where kaons are nearest to condensing and stability is hardest to keep.
    `mu_b_axis` has mu_Q = mu_S = 0, and mu_B/T from 0 to `reach`."""
    points: Count
    """This number is also added to the seed."""
    t_range_gev: Interval
    reach: float = Field(ge=0, le=10)
    """Scales the ball. For a box, values above 1 move more points onto its faces and corners."""


Patches = Annotated[Many[Patch], Field(min_length=1)]


class Loosening(Spec):
    """A factor 1 + (below_gev/T)^power on a tolerance."""

    below_gev: Positive
    power: NonNegative

    def at(self, t_gev: Array) -> Array:
        return 1 + (self.below_gev / t_gev) ** self.power


class Fading(Spec):
    """A tolerance hot + cold min(1, from_gev/T)^power. At high T the curves near their limits."""

    hot: Positive
    cold: NonNegative
    from_gev: Positive
    power: NonNegative

    def at(self, t_gev: Array) -> Array:
        return self.hot + self.cold * np.minimum(self.from_gev / t_gev, 1) ** self.power


class SecondOrder(Spec):
    """The thermodynamics, the second-order susceptibilities and the masses, at zero density."""

    temperatures: Count
    """Even in ln T, from the window's lower end."""
    pressure_tolerance: Positive
    """Relative, as are the next three."""
    entropy_tolerance: Positive
    heat_capacity_tolerance: Positive
    chi_tolerance: Positive
    chi_floor: NonNegative
    """An absolute tolerance that is added, for a direction of unit length."""
    directions: Many[Direction] = Field(min_length=1)
    """In (mu_B, mu_Q, mu_S). Isospin leaves four independent ones."""
    loosening: Loosening
    """Where the gas dominates, the networks must not fight it."""
    mass_tolerance: Positive
    """Of the mass constraints."""
    mass_drift_tolerance: Positive
    """Of each mass's relative Laplacian in mu/T. One pressure cannot fix three masses, so of all
    that fit, we prefer those that vary least with mu."""


class FourthOrder(Spec):
    """The fourth-order susceptibilities."""

    temperatures: Count
    """Even in 1/T."""
    coldest_gev: Positive
    directions: Many[Direction] = Field(min_length=1)
    """In (mu_B, mu_Q, mu_S). Isospin leaves nine independent ones; more spread the misfit."""
    step: float = Field(gt=0, le=0.5)
    """The mu/T at which they are read off."""
    tolerance: Fading
    """Relative to their size plus the free gas's value."""


class HigherOrders(Spec):
    """chi_600 and chi_800, from the T' expansion or the gas. They would else be left to chance."""

    temperatures: Count
    """Even in 1/T."""
    coldest_gev: Positive
    mu_b_over_t: Many[Positive] = Field(min_length=4, max_length=8)
    """An odd polynomial through n_B at these points gives the two."""
    chi_600_tolerance: Positive
    chi_800_tolerance: Positive
    factor: Fading
    """Multiplies both tolerances, which are absolute."""


class GasMatch(Spec):
    """The quasi-partons alone against the gas: a mismatch inside the window would show in cs2."""

    patches: Patches
    tolerance: Positive
    """Relative."""
    tight_until_gev: Positive
    """Above this shifted temperature the gas stops being QCD, and the tolerance grows."""
    loose_width_gev: Positive
    loose_tolerance: NonNegative
    """What has been added at `loose_width_gev` above it. It grows as the square."""


class TPrime(Spec):
    """The sum of mu_X n_X against the T' expansion of arXiv:2504.01881, as a soft prior."""

    shift_bounds: Annotated[Interval, AfterValidator(_around_zero)]
    """T'/T - 1 saturates at these."""
    patches: Patches
    tolerance: Positive
    """Relative, at zero density."""
    density_tolerance: NonNegative
    """What is added for each unit of the sum of the quarks' (mu/T)^2."""
    loosening: Loosening
    """Of that addition: near the crossover the expansion loses accuracy sooner."""


class Cumulants(Spec):
    """chi4_B at finite mu_B against the T' expansion."""

    patches: Patches
    step: float = Field(gt=0, le=1)
    """In mu_B/T, of the second differences of chi2_B."""
    tolerance: Positive
    """Absolute."""


class Search(Spec):
    """Every few steps, fresh points are searched for unstable ones, which then join the loss."""

    every: int = Field(ge=1)
    density: float = Field(ge=1, le=100)
    """As a multiple of the patches' own points."""
    most_added: Count
    overtime: int = Field(ge=0)
    """Training goes on for up to so many more steps, until a search finds no cs2 over its limit."""
    rank_by: Literal["all", "sound"]
    """With "sound", it ranks the points by cs2 alone. A cold gas is always short of the
    Hessian's margin, and else crowds out the points that are too fast."""
    edge_points: int = Field(ge=0, le=100_000)
    """Further points, on the faces and rims of the domain."""


class Stability(Spec):
    """Hinges that keep H and H - g g / (c (e + p)) positive definite: stable, and cs2 < c."""

    patches: Patches
    cs2_limit: float = Field(gt=1 / 3, le=MAX_CS2)
    """The c that training aims for. The tables flag a node only from 0.5."""
    hessian_margin: NonNegative
    """The least eigenvalue that is asked of H, in units of the free gas's at equal pressure."""
    sound_margin: NonNegative
    """The same for the second matrix."""
    softness: Positive
    """The width of each hinge, in those units."""
    tolerance: Positive
    """Of the shortfall, in widths."""
    negligible: NonNegative
    """Points with smaller residuals are left out of the Jacobian."""
    search: Search


class Smoothness(Spec):
    """Irons out ripples in T. The T' expansion has some at large mu, and the blend adds more."""

    patches: Patches
    step: float = Field(gt=0, le=0.2)
    """In ln T, of the second differences."""
    cs2_tolerance: Positive
    """Of the second derivative of cs2 in ln T."""
    determinant_tolerance: Positive
    """The same for ln det(H/p)."""
    outlier: Positive
    """Larger residuals count only by their logarithm, so that they do not dominate."""


class Mixing(Spec):
    """Keeps n_S >= 0 where strange quarks have no chemical potential, as chi_us < 0 demands.

    That keeps neutral matter at mu_S <= (mu_B - mu_Q)/3, inside the band.
    """

    patches: Patches
    """They give T and mu_B."""
    mu_q_over_mu_b: Many[float] = Field(min_length=1)
    tolerance: Positive
    """Of n_S/n_B."""


class SoundShape(Spec):
    """Keeps kinks out of a member's cs2: it may differ from the central one, but only smoothly."""

    patches: Patches
    step: float = Field(gt=0, le=0.2)
    """In ln T, of the third differences."""
    tolerance: Positive
    """Of the third derivative in ln T of that difference."""


class KurtosisShape(Spec):
    """Keeps a member's chi4_B/chi2_B near the central one, where `Cumulants` has no target."""

    patches: Patches
    step: float = Field(gt=0, le=1)
    """In mu_B/T, of the second differences of chi2_B."""
    tolerance: Positive
    """Absolute."""


class Outskirts(Spec):
    """More points for `Stability`, just outside the domain. Solvers and interpolation go there."""

    widening: float = Field(ge=1, le=1.1)
    """The patches lie in regions that are so many times as wide as the domain's."""
    patches: Patches


class Loss(Spec):
    hottest_gev: Positive
    """The terms at zero density end here: past the domain, whose edge would else fit worst."""
    second_order: SecondOrder
    fourth_order: FourthOrder
    higher_orders: HigherOrders
    gas: GasMatch
    t_prime: TPrime
    stability: Stability
    smoothness: Smoothness
    cumulants: Cumulants


class LossOfMember(Loss):
    """That of a member of the default model."""

    mixing: Mixing
    sound_shape: SoundShape
    kurtosis_shape: KurtosisShape
    outskirts: Outskirts
    t_prime_from_gev: NonNegative
