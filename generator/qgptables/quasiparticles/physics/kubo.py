"""The shear viscosity and the electric conductivity at zero density, as in arXiv:2311.15984."""

import math

from qgptables.core.arrays import Array
from qgptables.quasiparticles.physics.integrals import (
    CURRENT,
    GLUON_SHEAR,
    QUARK_SHEAR,
    Vertex,
    spectra_of,
)
from qgptables.quasiparticles.physics.species import GLUON, LIGHT, STRANGE, Species
from qgptables.quasiparticles.physics.thermodynamics import entropy_over_t3

E_SQUARED = 4 * math.pi / 137.036
CONDUCTIVITY_UNIT = 2 / 3 * E_SQUARED  # the lattice's C, the sum of the flavours' squared charges
_PAPER_CURRENT = Vertex(w2=1 / 6)  # half of ours, with w^2 in place of p^2
_MEAN_SQUARED_CHARGE = {LIGHT: 5 / 18, STRANGE: 1 / 9}


def kubo_transport(
    masses: Array, widths: Array, vertex_shear: Array | float = 1, vertex_current: Array | float = 1
) -> dict[str, Array]:
    """Return eta/s and sigma/T, Eqs. (21) and (25), named as in the table `transport`.

    Masses and widths are over T, as (..., species). For narrow widths the results are those of
    kinetic theory with the relaxation time 1/(2 gamma), times the vertex factor. Those named
    `_paper` are normalised as the paper's figures are, and have no kinetic limit.
    """
    spectra = spectra_of(masses, widths)

    def kubo(species: Species, vertex: Vertex) -> Array:
        return species.states * spectra[species].kubo(vertex, boson=species.is_boson)

    per_entropy = vertex_shear / entropy_over_t3(spectra)
    of_gluons = per_entropy * kubo(GLUON, GLUON_SHEAR)
    of_quarks = per_entropy * (kubo(LIGHT, QUARK_SHEAR) + kubo(STRANGE, QUARK_SHEAR))
    values = {
        "eta_over_s": of_quarks + of_gluons,
        "eta_over_s_paper": of_quarks / 2 + 2 * of_gluons,
    }
    for suffix, vertex in [("", CURRENT), ("_paper", _PAPER_CURRENT)]:
        light, strange = (
            vertex_current * E_SQUARED * squared_charge * kubo(quarks, vertex)
            for quarks, squared_charge in _MEAN_SQUARED_CHARGE.items()
        )
        values[f"sigma_over_t{suffix}"] = light + strange
        values[f"sigma_strange_over_t{suffix}"] = strange
    return values
