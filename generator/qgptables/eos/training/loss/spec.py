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
    """The number of points, at a density of 1. It is also added to the seed."""
    t_range_gev: Interval
    """The lowest and the highest temperature of the points."""
    reach: float = Field(ge=0, le=10)
    """Scales the ball. For a box, values above 1 move more points onto its faces and corners."""


Patches = Annotated[Many[Patch], Field(min_length=1)]


class Loosening(Spec):
    """A factor 1 + (below_gev/T)^power on a tolerance."""

    below_gev: Positive
    """Below this temperature the factor grows quickly."""
    power: NonNegative
    """The power of 1/T with which it grows."""

    def at(self, t_gev: Array) -> Array:
        return 1 + (self.below_gev / t_gev) ** self.power


class Fading(Spec):
    """A tolerance hot + cold min(1, from_gev/T)^power. At high T the curves near their limits."""

    hot: Positive
    """The tolerance at very high temperatures."""
    cold: NonNegative
    """What is added to it at and below `from_gev`."""
    from_gev: Positive
    """Above this temperature the addition fades."""
    power: NonNegative
    """The power of 1/T with which it fades."""

    def at(self, t_gev: Array) -> Array:
        return self.hot + self.cold * np.minimum(self.from_gev / t_gev, 1) ** self.power


class SecondOrder(Spec):
    """The thermodynamics, the second-order susceptibilities and the masses, at zero density."""

    temperatures: Count
    """The number of temperatures, even in ln T, from the window's lower end."""
    pressure_tolerance: Positive
    """The relative tolerance on the pressure."""
    entropy_tolerance: Positive
    """The relative tolerance on the entropy density."""
    heat_capacity_tolerance: Positive
    """The relative tolerance on the heat capacity."""
    chi_tolerance: Positive
    """The relative tolerance on the second-order susceptibilities."""
    chi_floor: NonNegative
    """An absolute tolerance that is added to that, for a direction of unit length."""
    directions: Many[Direction] = Field(min_length=1)
    """The directions in (mu_B, mu_Q, mu_S) along which the susceptibility is fitted. Isospin leaves
    four independent ones."""
    loosening: Loosening
    """Widens these tolerances where the gas dominates, so that the networks do not fight it."""
    mass_tolerance: Positive
    """The tolerance on the constraints of `eos.masses`."""
    mass_drift_tolerance: Positive
    """The tolerance on each mass's relative Laplacian in mu/T. One pressure cannot fix three
    masses, so of all that fit, we prefer those that vary least with mu."""


class FourthOrder(Spec):
    """The fourth-order susceptibilities."""

    temperatures: Count
    """The number of temperatures, even in 1/T."""
    coldest_gev: Positive
    """The lowest of those temperatures."""
    directions: Many[Direction] = Field(min_length=1)
    """The directions in (mu_B, mu_Q, mu_S) along which they are fitted. Isospin leaves nine
    independent ones; more spread the misfit."""
    step: float = Field(gt=0, le=0.5)
    """The mu/T at which they are read off."""
    tolerance: Fading
    """The tolerance, relative to their size plus the free gas's value."""


class HigherOrders(Spec):
    """chi_600 and chi_800, from the T' expansion or the gas. They would else be left to chance."""

    temperatures: Count
    """The number of temperatures, even in 1/T."""
    coldest_gev: Positive
    """The lowest of those temperatures."""
    mu_b_over_t: Many[Positive] = Field(min_length=4, max_length=8)
    """An odd polynomial through n_B at these points gives the two."""
    chi_600_tolerance: Positive
    """The absolute tolerance on chi_600."""
    chi_800_tolerance: Positive
    """The absolute tolerance on chi_800."""
    factor: Fading
    """Multiplies both tolerances, and tightens them at high T."""


class GasMatch(Spec):
    """The quasi-partons alone against the gas: a mismatch inside the window would show in cs2."""

    patches: Patches
    """The points at which the two are compared."""
    tolerance: Positive
    """The relative tolerance on the pressure and the densities."""
    tight_until_gev: Positive
    """Above this shifted temperature the gas stops being QCD, and the tolerance grows."""
    loose_width_gev: Positive
    """The distance above that temperature at which `loose_tolerance` has been added."""
    loose_tolerance: NonNegative
    """What is added to the tolerance over that distance. It grows as the square."""


class TPrime(Spec):
    """The sum of mu_X n_X against the T' expansion of arXiv:2504.01881, as a soft prior."""

    shift_bounds: Annotated[Interval, AfterValidator(_around_zero)]
    """The relative shift of the temperature, T'/T - 1, levels off at these bounds."""
    patches: Patches
    """The points at which the model is compared with the expansion."""
    tolerance: Positive
    """The relative tolerance at zero density."""
    density_tolerance: NonNegative
    """What is added for each unit of the sum of the quarks' (mu/T)^2."""
    loosening: Loosening
    """Widens that addition near the crossover, where the expansion loses accuracy sooner."""


class Cumulants(Spec):
    """chi4_B at finite mu_B against the T' expansion."""

    patches: Patches
    """The points at which the model is compared with the expansion."""
    step: float = Field(gt=0, le=1)
    """The step in mu_B/T of the second differences of chi2_B, which give chi4_B."""
    tolerance: Positive
    """The absolute tolerance on chi4_B."""


class Search(Spec):
    """Every few steps, fresh points are searched for unstable ones, which then join the loss."""

    every: int = Field(ge=1)
    """The number of training steps between two searches."""
    density: float = Field(ge=1, le=100)
    """The number of points that are searched, as a multiple of the patches' own."""
    most_added: Count
    """The most points that one search may add to the loss."""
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
    """The points at which stability and causality are asked for."""
    cs2_limit: float = Field(gt=1 / 3, le=MAX_CS2)
    """The c that training aims for. The tables flag a node only from 0.5."""
    hessian_margin: NonNegative
    """The least eigenvalue that is asked of H, in units of the free gas's at equal pressure."""
    sound_margin: NonNegative
    """The same for the second matrix."""
    softness: Positive
    """The width of each hinge, in those units."""
    tolerance: Positive
    """The tolerance on what an eigenvalue lacks of its margin, in widths of the hinge."""
    negligible: NonNegative
    """Points with smaller residuals are left out of the Jacobian."""
    search: Search
    """The search for unstable points while the central model is trained."""


class Smoothness(Spec):
    """Irons out ripples in T. The T' expansion has some at large mu, and the blend adds more."""

    patches: Patches
    """The points at which ripples are penalised."""
    step: float = Field(gt=0, le=0.2)
    """The step in ln T of the second differences."""
    cs2_tolerance: Positive
    """The tolerance on the second derivative of cs2 in ln T."""
    determinant_tolerance: Positive
    """The same for ln det(H/p)."""
    outlier: Positive
    """Larger residuals count only by their logarithm, so that they do not dominate."""


class Mixing(Spec):
    """Keeps n_S >= 0 where strange quarks have no chemical potential, as chi_us < 0 demands.

    That keeps neutral matter at mu_S <= (mu_B - mu_Q)/3, inside the band.
    """

    patches: Patches
    """Where it is asked for. The patches give T and mu_B."""
    mu_q_over_mu_b: Many[float] = Field(min_length=1)
    """The range of mu_Q/mu_B at those points."""
    tolerance: Positive
    """The tolerance on a negative n_S/n_B."""


class SoundShape(Spec):
    """Keeps kinks out of a member's cs2: it may differ from the central one, but only smoothly."""

    patches: Patches
    """The points at which the member is compared with the central model."""
    step: float = Field(gt=0, le=0.2)
    """The step in ln T of the finite differences."""
    tolerance: Positive
    """The tolerance on the third derivative in ln T of the difference in cs2."""


class KurtosisShape(Spec):
    """Keeps a member's chi4_B/chi2_B near the central one, where `Cumulants` has no target."""

    patches: Patches
    """The points at which the member is compared with the central model."""
    step: float = Field(gt=0, le=1)
    """The step in mu_B/T of the second differences of chi2_B, which give chi4_B."""
    tolerance: Positive
    """The absolute tolerance on the difference in chi4_B/chi2_B."""


class Outskirts(Spec):
    """More points for the penalty on instability, just outside the domain, where solvers step."""

    widening: float = Field(ge=1, le=1.1)
    """The patches lie in regions that are so many times as wide as the domain's."""
    patches: Patches
    """The further points at which stability is asked for."""


class Loss(Spec):
    """The terms of the default method's loss. Each misfit is measured in its own tolerance."""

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
