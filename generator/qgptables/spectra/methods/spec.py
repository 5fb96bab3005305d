"""What defines the methods: their grid, priors and tolerances.

Frequencies enter only as shares of the window, and amplitudes only relative to the data, so no
result depends on units.
"""

from typing import Annotated

from pydantic import Field

from qgptables.core.spec import Many, NonNegative, Positive, Spec
from qgptables.spectra.methods.descriptions.spec import Descriptions
from qgptables.spectra.methods.names import Algorithm

Nodes = Annotated[int, Field(ge=50, le=2000)]
Share = Annotated[float, Field(gt=0, le=1)]


class WindowRule(Spec):
    """Where the window ends, if nobody says where the spectrum does."""

    top_times_step: Positive
    """It ends at this over the step in tau, or sooner: a heavier state hardly survives one step."""
    top_times_last_tau: Positive
    """With many times it ends at this over the last tau, since closer ones add only precision."""
    top_over_decay_rate: Positive
    """It then still reaches this many times the correlator's first decay rate."""
    decay_e_folds: Positive
    """That rate is measured over a fall by this many e-folds."""
    most_top_times_last_tau: Positive
    """Lest its cells be too coarse, it ends by this over the last tau, unless G falls too fast."""
    reach_below_times_last_tau: Positive
    """If rho reaches below zero, the window starts this far under G's slowest rate of decay."""


class Tail(Spec):
    """Cells above the window, which catch the weight there and are not reported."""

    nodes: int = Field(ge=1, le=200)
    """The number of such cells."""
    reach: float = Field(gt=1, le=100)
    """They end at this many times the top of the window that suits the data."""


class FitRules(Spec):
    """How a spectrum is compared with the data."""

    trusted_share: Share
    """The correlation matrix has this many trusted eigenvalues per sample, or per unit of rank."""
    least_p_value: float = Field(gt=0, lt=1)
    """A spectrum fits if the chance of a worse chi-squared is above this."""
    signed_p_value: float = Field(ge=0, lt=1)
    """Positivity is rejected if a signed spectrum gains more than chance allows at this level."""
    off_node_gain: NonNegative
    """States are moved off the grid's nodes only if that lowers chi-squared by more than this."""
    most_cell_over_data: Positive
    """No cell of a prior's spectrum may by itself give more than this many times the data."""
    cold_noise: Positive
    """With the kernel zero, a lattice seems cold if G's last relative error is above this."""
    cold_noise_growth: Positive
    """That error must also be this many times the least one."""


class EntropyPrior(Spec):
    """The default model of maximum entropy, and the search for the entropy's weight alpha."""

    knee: Positive
    """The default model rises as w below this share of the window, and is flat above."""
    alpha_ratio: float = Field(ge=1.5, le=100)
    """Each alpha that is tried is this many times smaller than the last."""
    evidence_drop: Positive
    """The search ends where the logarithm of the evidence is this far below its best."""
    chi2_gain: NonNegative
    """Until the data are fitted, a smaller alpha wins if it lowers chi-squared by this much."""


class DefaultSolver(Spec):
    """The default method, which averages many descriptions of rho."""

    descriptions: Descriptions
    entropy: EntropyPrior
    """Maximum entropy, as the default method's fallback and as the method `mem`."""
    sharp_gain: NonNegative
    """Maximum entropy replaces descriptions that fail, if it lowers chi-squared by this much."""


class Solvers(Spec):
    """The settings of the single methods."""

    default: DefaultSolver
    picard_sigmas: Positive
    """The Picard criterion takes a coefficient for noise if it is under this many errors."""


class PeakRule(Spec):
    """When the data need a peak, and which lobe of a smooth spectrum is the lowest one."""

    least_gain: NonNegative
    """Every spectrum without a peak must have a chi-squared that is worse by this much."""
    unlikely_share: float = Field(ge=0, lt=0.5)
    """Or, if the lattice seems cold, the descriptions without one have under this share."""
    least_reach: NonNegative
    """Such a spectrum never falls until the next rise, nor within this over the last tau."""
    least_over_t: NonNegative
    """With the thermal kernel, a peak below this many T is transport."""
    thermal_top_share: Positive
    """And one above this share of the window is taken for the lattice's own."""
    least_dip: Share
    """After its top, a lobe must fall by this share."""
    least_signal: Share
    """At some time it must make up this share of G."""
    signal_sigmas: NonNegative
    """At that time it must also give this many times the error of G."""
    width_share: NonNegative
    """This share of its width is added to the error of its position."""
    shape_error: NonNegative
    """The relative error of any peak's full width, since the data fix at most its variance."""


class Analysis(Spec):
    """What is reported of a measured correlator, beside its spectrum."""

    smearing_share: Share
    """The standard deviation of the smearing, as a share of the window, unless one is given."""
    rbf_shape_share: Share
    """The same for the RBF network's a."""
    transport_smearing_over_t: Positive
    """The standard deviation of the transport coefficient's half Gaussian, unless one is given."""
    rivals: Many[Algorithm]
    """The spread between methods is taken over these, the default and the chosen one."""
    peak: PeakRule


class MethodSpec(Spec):
    """The grid, priors and tolerances of the methods. `reconstruct` always has the default ones."""

    nodes: Nodes
    """The number of even cells in the window."""
    window: WindowRule
    tail: Tail
    fit: FitRules
    solvers: Solvers
    analysis: Analysis
