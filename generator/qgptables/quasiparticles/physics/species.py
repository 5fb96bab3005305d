"""The three kinds of quasi-particle, and their properties at some temperatures."""

from collections.abc import Callable
from typing import NamedTuple

from qgptables.quasiparticles.physics.namespace import Values


class Species(NamedTuple):
    name: str
    place: int  # on the last axis of masses and widths
    states: int  # spins, colours, flavours and antiparticles
    is_boson: bool
    casimir: float  # of its colour representation

    def of(self, values: Values) -> Values:
        """Return this species' part of masses, widths or the like."""
        return values[..., self.place]


COLOURS = 3
QUARK_BARYON_NUMBER = 1 / 3
GLUON = Species("gluon", place=0, states=16, is_boson=True, casimir=3)
LIGHT = Species("light", place=1, states=24, is_boson=False, casimir=4 / 3)
STRANGE = Species("strange", place=2, states=12, is_boson=False, casimir=4 / 3)
SPECIES = (GLUON, LIGHT, STRANGE)
VERTICES = ("vertex_shear", "vertex_bulk", "vertex_current")


def in_gev(masses: Values, widths: Values, t_gev: Values) -> dict[str, Values]:
    """Take masses and widths over T, as (..., species), to the tables' variables."""
    return {
        f"{kind}_{species.name}": species.of(values) * t_gev
        for species in SPECIES
        for kind, values in [("mass", masses), ("width", widths)]
    }


class Partons(NamedTuple):
    g2: Values  # the squared coupling, (...)
    gluon_factor: Values  # A in m = A g T, (...)
    light_factor: Values
    masses: Values  # over T, (..., species)
    widths: Values  # half widths over T, (..., species)
    mu_gain: Values  # the factor by which a mean field raises the quarks' mu, (...)
    # Factors on eta, zeta and the currents' coefficients, which stand for vertex corrections.
    vertex_shear: Values
    vertex_bulk: Values
    vertex_current: Values

    def at(self, index: int | tuple[slice, ...]) -> "Partons":
        """Return the partons at this index of the leading axes."""
        return Partons(*(values[index] for values in self))

    def scaled(self, factors: Values) -> "Partons":
        """Return the partons with their `VERTICES` multiplied by these, on a first axis."""
        pairs = zip(VERTICES, factors, strict=True)
        return self._replace(**{name: getattr(self, name) * factor for name, factor in pairs})


PartonsAt = Callable[[Values], Partons]  # from T in GeV, at zero density
