"""What defines a collision system. Each class adds what a later step of the model needs."""

from collections.abc import Mapping
from typing import Literal, TypeVar

from pydantic import Field

from qgptables.core.spec import NonNegative, Positive, Spec

# Between these, x = mT/sqrt(s) lies within the shadowing tables.
LOWEST_ENERGY_GEV = 50
HIGHEST_ENERGY_GEV = 100_000


class Nucleus(Spec):
    """A Woods-Saxon density, proportional to (1 + w r^2/radius^2)/(1 + exp((r - radius)/skin))."""

    mass_number: int = Field(ge=4, le=250)
    """The number of nucleons."""
    radius_fm: float = Field(ge=1, le=7.5)
    """The radius at which the Woods-Saxon factor is one half."""
    skin_fm: float = Field(ge=0.2, le=0.8)
    """The thickness of the surface."""
    w: float = Field(default=0.0, ge=-0.5, le=0.5)
    """The factor of the quadratic term. The density is 0 where a negative w would make it
    negative."""


class PtSpectrum(Spec):
    """Upsilon production in pp: dN/d^2pT goes as (1 + pT^2/((n - 2) <pT^2>))^-n. Eq. (8)."""

    mean_square_gev2: Positive
    """The mean square of pT."""
    power: float = Field(gt=2, le=20)
    """The power n of the spectrum's fall."""


class Acceptance(Spec):
    """The ranges that a measurement sums over."""

    pt_max_gev: Positive
    """R_AA against centrality is integrated over pT up to this."""
    centrality_max_percent: float = Field(gt=0, le=100)
    """R_AA against pT is integrated over centrality up to this."""


class ParticipantFit(Spec):
    """N_part = 2 + scale exp(-linear c - quadratic c^2 - quartic c^4), at centrality c from 0 to 1.

    It is fitted to the Monte Carlo Glauber figures that the experiments quote. An optical model
    has up to 16 participants fewer, which would shift R_AA against their N_part by 20%.
    """

    scale: Positive
    """N_part less 2, in the most central collisions."""
    linear: Positive
    """The factor of c in the exponent."""
    quadratic: NonNegative
    """The factor of c^2 in the exponent."""
    quartic: NonNegative
    """The factor of c^4 in the exponent."""


class ShadowingError(Spec):
    """The uncertainty of shadowing, the change of the gluon density inside a nucleus."""

    size: float = Field(ge=0, lt=1)
    """One sigma of the shadowing factor, averaged over centrality, at pT = 0."""
    group: Literal["rhic", "lhc"]
    """The systems of one group probe similar x, so they share one shift."""


class Collision(Spec):
    """Two equal nuclei, and the medium that they make."""

    nucleus: Nucleus
    """The nucleus of both beams."""
    cross_section_fm2: float = Field(ge=1, le=12)
    """The inelastic cross section of two nucleons. 1 fm^2 is 10 mb."""
    central_temperature_gev: float = Field(ge=0.16, le=1)
    """The temperature at the centre of a head-on collision, when the hydrodynamics starts."""


class System(Collision):
    """A collision, and how Upsilon is produced and counted in it."""

    energy_gev: float = Field(ge=LOWEST_ENERGY_GEV, le=HIGHEST_ENERGY_GEV)
    """The collision energy, sqrt(s_NN)."""
    spectrum: PtSpectrum
    """The pT spectrum of Upsilon states in pp."""
    acceptance: Acceptance
    """The ranges of pT and centrality that the measurements sum over."""
    participants: ParticipantFit
    """The number of participants against centrality, as the experiments quote it."""


class MeasuredSystem(System):
    """A system, and what a comparison with data needs besides."""

    shadowing_error: ShadowingError
    """The uncertainty of shadowing in this system."""


Part = TypeVar("Part", bound=Collision)
AnySystem = TypeVar("AnySystem", bound=System)


def narrowed(system: Collision, kind: type[Part]) -> Part:
    """Return only the fields of this kind, so that the others are in no stage's key."""
    return kind(**{name: getattr(system, name) for name in kind.model_fields})


def by_falling_energy(systems: Mapping[str, AnySystem]) -> dict[str, AnySystem]:
    """Return the systems in an order that does not depend on how a recipe lists them."""
    names = sorted(systems, key=lambda name: (-systems[name].energy_gev, name))
    return {name: systems[name] for name in names}
