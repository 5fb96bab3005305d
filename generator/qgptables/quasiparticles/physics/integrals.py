"""Thermodynamic and Kubo integrals of one off-shell degree of freedom, in units of T.

The spectral function is rho = 4 gamma w / ((w^2 - p^2 - m^2)^2 + 4 gamma^2 w^2). Every momentum
integral has a closed form in M = sqrt(m^2 - w^2 - 2 i gamma w), which leaves one smooth integral
over the energy w. All are differentiable, and need m > 0 and gamma > 0.

Equations are those of arXiv:2311.15984, without the misprints: see docs/quasiparticles.md.
"""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.namespace import Values, namespace_of
from qgptables.quasiparticles.physics.species import SPECIES, Species

_REACH_OVER_T = 45.0  # energies this far above the mass are suppressed by exp(-45)
# These give five digits for m/T from 0.2 to 10 and gamma/T from 0.02 to 6.2.
_NODES_BELOW_MASS = 32
_NODES_ABOVE_MASS = 48
_MOMENTUM_NODES = 64
_MOMENTUM_REACH_OVER_T = 60.0  # the occupation there is exp(-60)


class Vertex(NamedTuple):
    """A polynomial in energy and momentum, by the coefficients of w^4, w^2 p^2 and so on."""

    w4: float = 0
    w2_p2: float = 0
    p4: float = 0
    w2: float = 0
    p2: float = 0


QUARK_SHEAR = Vertex(p4=1 / 15)
GLUON_SHEAR = Vertex(w4=7 / 60, w2_p2=-10 / 60, p4=7 / 60)
CURRENT = Vertex(p2=1 / 3)


@cache
def unit_gauss(count: int) -> tuple[Array, Array]:
    """Return the nodes and weights of Gauss-Legendre quadrature from 0 to 1."""
    nodes, weights = np.polynomial.legendre.leggauss(count)
    return (nodes + 1) / 2, weights / 2


def momentum_quadrature() -> tuple[Array, Array]:
    """Return p/T, and the weights of Int d^3p/(2 pi)^3."""
    # p goes as the square of the node, which crowds the nodes where light bosons peak.
    nodes, weights = unit_gauss(_MOMENTUM_NODES)
    momentum = _MOMENTUM_REACH_OVER_T * nodes**2
    momentum_weights = 2 * _MOMENTUM_REACH_OVER_T * nodes * weights
    return momentum, momentum_weights * momentum**2 / (2 * math.pi**2)


def occupation_slope(energy: Values, *, boson: bool) -> Values:
    """Return F = f (1 + f) for bosons and f (1 - f) for fermions, at this energy over T."""
    xp = namespace_of(energy)
    hyperbolic = xp.sinh if boson else xp.cosh
    return 1 / (2 * hyperbolic(energy / 2)) ** 2


@dataclass(frozen=True)
class Spectrum:
    """What the integrands need, as (..., nodes), for masses and widths of shape (...)."""

    energy: Values
    weights: Values  # of the quadrature over the energy
    real: Values  # Re M
    imaginary: Values  # |Im M|

    @classmethod
    def of(cls, mass: Values, width: Values) -> Self:
        """Take m/T and gamma/T."""
        xp = namespace_of(mass)
        mass = mass[..., None]
        width = width[..., None]
        # The integrands turn on at w = m within a width, so the nodes crowd there from both sides.
        scale = xp.minimum(mass, width)
        below, weights_below = _crowded_nodes(mass, scale, _NODES_BELOW_MASS)
        above, weights_above = _crowded_nodes(_REACH_OVER_T, scale, _NODES_ABOVE_MASS)
        offset = xp.concat([-below, above], axis=-1)
        weights = xp.concat([weights_below, weights_above], axis=-1)
        energy = mass + offset
        # m^2 - w^2 is factored, so that it keeps its digits beside the mass shell.
        distance = abs(offset) * (energy + mass)
        damping = 2 * width * energy
        # The root's two parts, which a complex square root would take four times as long to give.
        larger = xp.sqrt((xp.sqrt(distance**2 + damping**2) + distance) / 2)
        smaller = damping / (2 * larger)
        is_below = offset < 0
        real, imaginary = xp.where(is_below, larger, smaller), xp.where(is_below, smaller, larger)
        return cls(energy, weights, real, imaginary)

    def entropy(self, *, boson: bool) -> Values:
        """Return s/T^3 = (1/pi) Int dw w F |Im M|^3/(6 pi): Eq. (15a)."""
        return self._integral(self.energy * self.phase_space, boson=boson)

    def susceptibility(self) -> Values:
        """Return chi/T^2 = (2/pi) Int dw tanh(w/2) F |Im M|^3/(6 pi): Eq. (15b).

        It is that of a quark and its antiquark, of one spin and colour.
        """
        xp = namespace_of(self.energy)
        return self._integral(2 * xp.tanh(self.energy / 2) * self.phase_space, boson=False)

    def kubo(self, vertex: Vertex, *, boson: bool) -> Values:
        """Return K[v] = (1/pi) Int dw F Int dp p^2/(2 pi^2) v rho^2."""
        return self._integral(self.kubo_integrand(vertex), boson=boson)

    def kubo_integrand(self, vertex: Vertex) -> Values:
        """Return the momentum integral of K[v], at each energy node."""
        w2 = self.energy**2
        modulus2 = self.real**2 + self.imaginary**2
        # By residues, Int dp p^2 rho^2 = (pi/2) (Im M)^2 / (|M|^2 Re M). With a further p^2 it is
        # |M|^2 times as large, and with p^4 another |M|^2 + 4 (Re M)^2 times.
        without_p = (vertex.w4 * w2**2 + vertex.w2 * w2) / modulus2
        with_p2 = vertex.w2_p2 * w2 + vertex.p2
        with_p4 = vertex.p4 * (modulus2 + 4 * self.real**2)
        common = self.imaginary**2 / (4 * math.pi * self.real)
        return common * (without_p + with_p2 + with_p4)

    @cached_property
    def phase_space(self) -> Values:
        """The momentum integral of Eq. (15). NumPy squares far faster than it cubes."""
        return self.imaginary**2 * self.imaginary / (6 * math.pi)

    def _integral(self, integrand: Values, *, boson: bool) -> Values:
        slope = occupation_slope(self.energy, boson=boson)
        return (self.weights * slope * integrand / math.pi).sum(axis=-1)


def spectra_of(masses: Values, widths: Values) -> dict[Species, Spectrum]:
    """Take m/T and gamma/T as (..., species)."""
    return {each: Spectrum.of(each.of(masses), each.of(widths)) for each in SPECIES}


def _crowded_nodes(length: Values, scale: Values, count: int) -> tuple[Values, Values]:
    """Return nodes and weights from 0 to `length`: even up to `scale`, and logarithmic beyond."""
    xp = namespace_of(scale)
    nodes, weights = map(xp.asarray, unit_gauss(count))
    top = xp.asinh(length / scale)
    return scale * xp.sinh(top * nodes), scale * top * xp.cosh(top * nodes) * weights
