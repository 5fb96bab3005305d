"""Transport coefficients at zero density. Masses and widths are over T, as (..., species)."""

import math

import numpy as np

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.integrals import (
    Vertex,
    occupation_slope,
    spectra_of,
    unit_gauss,
)
from qgptables.quasiparticles.physics.species import GLUON, LIGHT, SPECIES, STRANGE, Species

FINE_STRUCTURE = 1 / 137.036
E_SQUARED = 4 * math.pi * FINE_STRUCTURE
_LIGHT_CHARGE_SQUARED = ((2 / 3) ** 2 + (1 / 3) ** 2) / 2  # the mean of up and down
_STRANGE_CHARGE_SQUARED = (1 / 3) ** 2

QUARK_SHEAR = Vertex(p4=1 / 15)
GLUON_SHEAR = Vertex(w4=7 / 60, w2_p2=-10 / 60, p4=7 / 60)
CURRENT = Vertex(p2=1 / 3)
PAPER_CURRENT = Vertex(w2=1 / 6)  # half of ours, with w^2 in place of p^2

_MOMENTUM_NODES = 64
_MOMENTUM_REACH_OVER_T = 60.0  # the occupation there is exp(-60)


def kubo_transport(masses: Array, widths: Array, entropy_over_t3: Array) -> dict[str, Array]:
    """Return eta/s and sigma/T, named as in the tables: arXiv:2311.15984, Eqs. (21) and (25).

    For narrow widths they reduce to kinetic theory with the relaxation time 1/(2 gamma). Those
    named `_paper` are normalised as the paper's figures are, and have no such limit.
    """
    spectra = spectra_of(masses, widths)

    def kubo(species: Species, vertex: Vertex) -> Array:
        return species.states * spectra[species].kubo(vertex, boson=species.is_boson)

    eta_gluons = kubo(GLUON, GLUON_SHEAR)
    eta_quarks = kubo(LIGHT, QUARK_SHEAR) + kubo(STRANGE, QUARK_SHEAR)
    coefficients: dict[str, Array] = {
        "eta_over_s": (eta_quarks + eta_gluons) / entropy_over_t3,
        "eta_over_s_paper": (eta_quarks / 2 + 2 * eta_gluons) / entropy_over_t3,
    }
    for suffix, vertex in [("", CURRENT), ("_paper", PAPER_CURRENT)]:
        sigma_light = E_SQUARED * _LIGHT_CHARGE_SQUARED * kubo(LIGHT, vertex)
        sigma_strange = E_SQUARED * _STRANGE_CHARGE_SQUARED * kubo(STRANGE, vertex)
        coefficients[f"sigma_over_t{suffix}"] = sigma_light + sigma_strange
        coefficients[f"sigma_strange_over_t{suffix}"] = sigma_strange
    return coefficients


def bulk_viscosity_over_t3(
    masses: Array, widths: Array, *, mass_slopes: Array, cs2: Array
) -> Array:
    """Return zeta/T^3 of on-shell particles with the relaxation time 1/(2 gamma).

    zeta = (1/9T) Sum d Int d^3p/(2 pi)^3 F/(2 gamma E^2) (p^2 - 3 cs2 (E^2 - T^2 dm^2/dT^2))^2,
    where `mass_slopes` is dm^2/dT^2. The paper has no bulk viscosity.
    """
    momentum, measure = momentum_quadrature()
    total = np.zeros_like(cs2)
    for species in SPECIES:
        energy2 = momentum**2 + species.of(masses)[..., None] ** 2
        slope = species.of(mass_slopes)[..., None]
        source = momentum**2 - 3 * cs2[..., None] * (energy2 - slope)
        occupation = occupation_slope(np.sqrt(energy2), boson=species.is_boson)
        integral = (occupation * source**2 / energy2) @ measure
        relaxation_time = 1 / (2 * species.of(widths))
        total = total + species.states * relaxation_time * integral
    return total / 9


def momentum_quadrature() -> tuple[Array, Array]:
    """Return p/T, and the weights of Int d^3p/(2 pi)^3."""
    # p goes as the square of the node, which crowds the nodes where light bosons peak.
    nodes, weights = unit_gauss(_MOMENTUM_NODES)
    momentum = _MOMENTUM_REACH_OVER_T * nodes**2
    momentum_weights = 2 * _MOMENTUM_REACH_OVER_T * nodes * weights
    return momentum, momentum_weights * momentum**2 / (2 * math.pi**2)
