"""What defines the fit of the lattice curves: how much it trusts each source of knowledge."""

from pydantic import Field

from qgptables.core.spec import Interval, NonNegative, Positive, Spec


class DataWeights(Spec):
    """How the lattice points count."""

    error_floor: NonNegative
    """This share of each value is added to its error, in quadrature."""
    correlation_per_gev: NonNegative
    """Points closer than this in 1/T count as one."""
    finite_spacing_error: NonNegative
    """The relative error floor for chi_400 of arXiv:1805.04445, which has no continuum limit."""
    old_chi4_from_gev: Positive
    """The older chi_400 is used from here up. Below, newer data put the peak 30% higher."""
    fourth_order_error: NonNegative
    """The relative error floor for the values of all fourth-order susceptibilities."""


class FinerShifts(Spec):
    """A second pair of shifts for each group, so that the members have more shapes in T."""

    turn_per_e_fold: Positive
    """Radians by which these shifts turn per unit of ln T."""
    variance_share: float = Field(gt=0, lt=1)
    """The share of the data's variance that these shifts carry."""


class Shifts(Spec):
    """How the smooth one-sigma shifts of the curves are found."""

    turn_per_e_fold: Positive
    """Radians by which a shift turns per unit of ln T. It sets the correlation length."""
    hold_grouped: Positive
    """A shift may stray by this many errors from the data that belong to some group."""
    hold_others: Positive
    """The same for the other data, which only keep the shifts within bounds."""
    finer: FinerShifts


class FourthOrderPrior(Spec):
    """Errors for the parametrisation of arXiv:1902.06723, which gives none."""

    t_range_gev: Interval
    """The temperatures over which the parametrisation serves as a prior."""
    nodes: int = Field(ge=2, le=200)
    """The number of temperatures, even in 1/T, at which it is imposed."""
    relative_error: NonNegative
    """Its error, as a share of its value."""
    peak_error: Positive
    """A further error at every T, as a share of the curve's largest value."""
    crossover_error: NonNegative
    """The same, in a Gaussian around the crossover, where the parametrisation is worst."""
    crossover_gev: Positive
    """The centre of that Gaussian."""
    crossover_width_gev: Positive
    """The distance from the centre at which that Gaussian has fallen by a factor e."""
    inflation: Positive
    """One misfit shows in many curves and at many T, so each point's error is this much larger."""


class GasJoin(Spec):
    """The curves are pinned to the hadron gas below the join, and let go of it quickly above."""

    join_gev: Positive
    """The temperature of the join."""
    highest_gev: Positive
    """The highest temperature at which the gas still pulls on the curves."""
    step_per_gev: float = Field(ge=0.01)
    """The distance of the points in 1/T."""
    tolerance: Positive
    """The relative misfit that is allowed below the join."""
    release_tolerance: NonNegative
    """What is added to it at `release_width_gev` above the join. It grows as the cube."""
    release_width_gev: Positive
    """The distance above the join at which the tolerance has grown by `release_tolerance`."""
    least_size: NonNegative
    """Misfits are relative to the curve's size plus this, so that rare hadrons do not dominate."""


class FreeGasTails(Spec):
    """Past the data, each curve nears the free gas by a running coupling or by powers of 1/T."""

    lowest_gev: Positive
    """The lowest temperature at which that shape is asked for."""
    nodes: int = Field(ge=5, le=200)
    """The number of temperatures, even in 1/T, at which it is asked for."""
    qcd_scale_gev: Positive
    """Lambda, in the coupling 1/ln(2 pi T/Lambda)."""
    tolerance: Positive
    """How far a susceptibility may stray from that shape at high T, in absolute terms."""
    loose_below_gev: Positive
    """Below this temperature the tolerance grows quickly."""
    loose_power: Positive
    """The tolerance is multiplied by 1 + (loose_below_gev/T) to this power."""
    pressure_factor: Positive
    """The pressure's tolerance is this many times that of the susceptibilities."""
    mixing_factor: Positive
    """The same for chi_ud - chi_us: flavour mixing forgets the quark masses."""


class Smoothness(Spec):
    """The allowed fourth differences of the coefficients: largest where the curves bend."""

    pressure: Positive
    """The allowed fourth difference for p/T^4. A smaller one gives a smoother curve."""
    second_order: Positive
    """The allowed fourth difference for the second-order susceptibilities."""
    fourth_order: Positive
    """The allowed fourth difference for the fourth-order susceptibilities."""
    off_diagonal_factor: Positive
    """Multiplies the allowance of a susceptibility that mixes quark flavours."""
    far_share: Positive
    """What is allowed far from the crossover, beside a Gaussian of height 1 around it."""
    centre_per_gev: Positive
    """The Gaussian's centre, in 1/T."""
    hot_width_per_gev: Positive
    """The Gaussian's width in 1/T on its hot side."""
    cold_width_per_gev: Positive
    """The Gaussian's width in 1/T on its cold side."""


class FitSpec(Spec):
    """The least-squares fit of the pressure and the susceptibilities at zero density."""

    data: DataWeights
    shifts: Shifts
    fourth_order_prior: FourthOrderPrior
    gas: GasJoin
    free_gas: FreeGasTails
    smoothness: Smoothness
