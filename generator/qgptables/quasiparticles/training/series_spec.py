"""What defines the fits of the setups `calibrated` and `collisions`."""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from qgptables.core.arrays import Array
from qgptables.core.spec import Many, NonNegative, Positive, Seed, Spec
from qgptables.quasiparticles.physics.ensemble import local_values
from qgptables.quasiparticles.physics.kubo import CONDUCTIVITY_UNIT
from qgptables.quasiparticles.physics.spec import CALIBRATED, COLLISIONS, Domain, Dqpm, Series
from qgptables.quasiparticles.physics.species import PartonsAt
from qgptables.quasiparticles.training.spec import Steps

_NEARBY_GEV = 0.005  # an interval also tests this much colder matter


class Leeway(Spec):
    """How far the fitted functions may stray: one sigma at each temperature."""

    mass_factor: Positive
    """One sigma of the logarithm of A in m = A g T."""
    mass_shift_gev: Positive
    """One sigma of m_s - m_l, about zero."""
    width: Positive
    """One sigma of the logarithm of each width, at the setup's own g."""
    mu_gain: Positive
    """One sigma of the logarithm of the mean field's gain. A tiny one turns the field off."""


class PriorSpread(Spec):
    """How the members' priors differ: each has one sigma more or less of each logarithm here."""

    width: NonNegative
    """All widths together."""
    width_slope: NonNegative
    """Their slope in ln T."""
    gluon_width: NonNegative
    """The gluons' width alone."""
    strange_width: NonNegative
    """The strange quarks' width alone."""
    mass_ratio: NonNegative
    """The gluons' mass factor over the light quarks'."""
    mass_leeway: NonNegative
    """The leeway of the mass factors, against that of the mean field."""
    width_leeway: NonNegative
    """The leeway of the widths."""
    pivot_gev: Positive
    """The temperature at which `width_slope` changes nothing."""


class SeriesFit(Spec):
    """A least-squares fit of the masses and widths to our own lattice curves."""

    series: Series
    """The Chebyshev series in 1/T of the fitted functions."""
    nodes: int = Field(ge=20, le=1000)
    """At how many temperatures, even in 1/T, the curves and the prior are imposed."""
    data_end_gev: Positive
    """Above this the curves have no data, and the exports end."""
    tolerance: Positive
    """The relative misfit of s, chi2_B or chi2_S that costs as much as one sigma of the prior."""
    steps: Steps
    """The most steps that a fit may take. One that has not converged by then is an error."""
    seeds: int = Field(ge=1, le=200)
    """From how many random starts the central fit is made. Each member has a further one."""
    first_seed: Seed
    """The seed of the first random start. The others follow it."""
    leeway: Leeway
    """How far the fitted functions may stray from the prior's centre, which for `calibrated` is the
    DQPM."""

    @property
    def all_seeds(self) -> range:
        return range(self.first_seed, self.first_seed + self.seeds)


class Calibration(SeriesFit):
    """The setup `calibrated`, which knows thermodynamics alone."""

    spread: PriorSpread


class CollisionPrior(Spec):
    """One sigma of the logarithm of each factor that `collisions` fits. All centre on 1."""

    quark_width: Positive
    """The quarks' widths over the DQPM's."""
    width_slope: Positive
    """All widths, times 1 - pivot_gev/T. That is about ln(T/pivot_gev), but levels off."""
    gluon_width: Positive
    """The gluons' width over the DQPM's."""
    mass_ratio: Positive
    """The gluons' mass factor over the light quarks'."""
    vertex_shear: Positive
    """The factor on eta, which stands for the vertex corrections that the Kubo formula lacks."""
    vertex_bulk: Positive
    """The same for zeta."""
    vertex_current: Positive
    """The same for the conductivity and the diffusion matrix."""
    pivot_gev: Positive
    """The temperature at which `width_slope` changes nothing."""


class Bounds(Spec):
    """A published interval of a coefficient at zero density."""

    t_gev: float = Field(ge=0.1, le=1)
    """The temperature at which it holds."""
    low: Positive
    """The lower end of the interval."""
    high: Positive
    """The upper end of the interval."""

    @model_validator(mode="after")
    def _rising(self) -> Self:
        if self.low >= self.high:
            raise ValueError("low must be below high")
        return self


class Evidence(Spec):
    """What is known of one coefficient. Each interval is taken as log-normal and independent."""

    source: str = Field(min_length=1, max_length=200)
    """Whose intervals these are, for the tables' texts."""
    intervals: Many[Bounds] = Field(min_length=1, max_length=10)
    """The published intervals. Give no more of them than the analysis has degrees of freedom."""
    sigmas: Positive
    """How many standard deviations lie between an interval's centre and its ends."""
    shared_error: NonNegative
    """A further error of the logarithm, common to all: how far the analysis itself may be off."""

    @property
    def tested_gev(self) -> tuple[float, float]:
        """The temperatures that they speak for."""
        t_gev = [each.t_gev for each in self.intervals]
        return round(min(t_gev) - _NEARBY_GEV, 6), max(t_gev)

    def pulls(self, model: Callable[[Array], Array]) -> Array:
        """Return the misfits of a function of T in GeV, made independent and of unit variance."""
        t_gev = np.array([each.t_gev for each in self.intervals])
        low, high = np.log([[each.low, each.high] for each in self.intervals]).T
        own_errors = (high - low) / (2 * self.sigmas)
        covariance = np.diag(own_errors**2) + self.shared_error**2
        misfits = np.log(model(t_gev)) - (low + high) / 2
        return np.linalg.solve(np.linalg.cholesky(covariance), misfits)


class TransportData(Spec):
    """The published transport coefficients that `collisions` is fitted to."""

    eta_over_s: Evidence
    """What is known of the shear viscosity over the entropy density."""
    zeta_over_s: Evidence
    """What is known of the bulk viscosity over the entropy density."""
    conductivity: Evidence
    """What is known of the electric conductivity, as sigma/(C T) with C = 4 pi alpha 2/3."""
    mu_gev: NonNegative
    """The collisions test the viscosities where no chemical potential is larger."""

    def pulls(self, partons: PartonsAt) -> Array:
        """Return those of one fit to all the data."""

        def model(name: str, unit: float = 1) -> Callable[[Array], Array]:
            return lambda t_gev: local_values(partons, t_gev)[name].ravel() / unit

        return np.r_[
            self.eta_over_s.pulls(model("eta_over_s")),
            self.zeta_over_s.pulls(model("zeta_over_s")),
            self.conductivity.pulls(model("sigma_over_t", CONDUCTIVITY_UNIT)),
        ]


class Collisions(SeriesFit):
    """The setup `collisions`, which is fitted to transport data too."""

    roughness: Leeway
    """How large the third derivative of each function may be, with its series running from -1 to 1.
    zeta would magnify any ripple."""
    prior: CollisionPrior
    data: TransportData
    curvature_power: float = Field(ge=0, le=10)
    """The curvature of the lines of constant coupling falls as this power of T."""
    most_feedback: Positive
    """At high density, the mean field's further gain levels off at this share of mu."""


class LatticeMembers(Spec):
    """Which shifted lattice curves there are. They are those of the equation of state."""

    count: int
    seed: Seed
    use_other_gas: bool


class CalibrationSpec(Spec):
    """All that such a setup depends on, and all that is needed to evaluate it."""

    calibration: Calibration | Collisions
    members: LatticeMembers
    domain: Domain
    dqpm: Dqpm

    def recipe_key(self, key: str) -> str:
        """A recipe holds `calibration` under its setup's name."""
        setup = COLLISIONS if isinstance(self.calibration, Collisions) else CALIBRATED
        return key.replace("calibration.", f"{setup}.", 1)
