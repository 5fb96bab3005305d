"""The hadron lists that a recipe can name."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import numpy as np

from qgptables.core.units import GEV_PER_MEV
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hadron_files import read_hadrons
from qgptables.lattice.hadrons.gas import Hadrons
from qgptables.store.references import Reference

HadronListName = Literal["QMHRG2020", "PDG2025", "SMASH", "SMASH3.3", "UrQMD"]
# Each list's file, then that of its chosen particles if it has one.
HADRON_LISTS: dict[HadronListName, tuple[Reference, ...]] = {
    "QMHRG2020": (catalogue.QMHRG2020,),
    "PDG2025": (catalogue.PDG2025,),
    "SMASH": (catalogue.ISS_SMASH, catalogue.ISS_SMASH_CHOSEN),
    "SMASH3.3": (catalogue.SMASH_3_3,),
    "UrQMD": (catalogue.ISS_URQMD, catalogue.ISS_URQMD_CHOSEN),
}
_SIGMA = 9000221  # its PDG code. SMASH's own sampler leaves this meson out.


def read_built_in(name: HadronListName, files: Mapping[Reference, Path]) -> Hadrons:
    path, *chosen = (files[reference] for reference in HADRON_LISTS[name])
    if name == "QMHRG2020":
        return read_qmhrg(path)
    without = [_SIGMA] if name == "SMASH3.3" else []
    hadrons, _ = read_hadrons(path, chosen[0] if chosen else None, without=without)
    return hadrons


def read_qmhrg(path: Path) -> Hadrons:
    rows = np.loadtxt(path, comments=("#", "%"), usecols=(1, 6, 3, 2, 4))
    mass_mev, degeneracy, *charges = rows.T
    return Hadrons(mass_mev * GEV_PER_MEV, degeneracy, np.column_stack(charges))
