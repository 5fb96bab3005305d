"""The hadron lists that a recipe can name."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from qgptables.core.units import GEV_PER_MEV
from qgptables.lattice.data import catalogue
from qgptables.lattice.hadrons.gas import Hadrons
from qgptables.store.references import Reference


def read_qmhrg(path: Path) -> Hadrons:
    rows = np.loadtxt(path, comments=("#", "%"), usecols=(1, 6, 3, 2, 4))
    mass_mev, degeneracy, *charges = rows.T
    return Hadrons(mass_mev * GEV_PER_MEV, degeneracy, np.column_stack(charges))


def read_thermal_fist(path: Path) -> Hadrons:
    """Such a list leaves antiparticles out, and switches states off by a degeneracy of 0."""
    rows = np.loadtxt(path, usecols=(3, 4, 6, 7, 8))  # mass, degeneracy, B, Q, S
    particles = rows[rows[:, 1] > 0]
    antiparticles = particles[particles[:, 2:].any(axis=1)] * [1, 1, -1, -1, -1]
    mass_gev, degeneracy, *charges = np.vstack([particles, antiparticles]).T
    return Hadrons(mass_gev, degeneracy, np.column_stack(charges))


class HadronList(NamedTuple):
    reference: Reference
    read: Callable[[Path], Hadrons]


HadronListName = Literal["QMHRG2020", "PDG2025"]
HADRON_LISTS: dict[HadronListName, HadronList] = {
    "QMHRG2020": HadronList(catalogue.QMHRG2020, read_qmhrg),
    "PDG2025": HadronList(catalogue.PDG2025, read_thermal_fist),
}
