"""Readers of the curves that we compare with. The files are pinned, so their layouts are known."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.quasiparticles.data import catalogue
from qgptables.store.references import Reference

AUTHORS_SETUP = "A"  # the one whose results they published
AUTHORS_T_C_GEV = 0.158  # their files give T/Tc

# The variables in each of the authors' files. After T/Tc, each has a pair of columns: its bounds.
_ENVELOPES = {
    catalogue.AUTHORS_THERMODYNAMICS: ("entropy_over_t3", "chi2_b", "chi2_s"),
    catalogue.AUTHORS_MASSES: ("mass_gluon", "mass_light", "mass_strange"),
    catalogue.AUTHORS_WIDTHS: ("width_gluon", "width_light", "width_strange"),
    catalogue.AUTHORS_COUPLING: ("g2",),
    catalogue.AUTHORS_SHEAR: ("eta_over_s_paper",),
    catalogue.AUTHORS_CONDUCTIVITY: ("sigma_strange_over_t_paper", "sigma_over_t_paper"),
}
_JETSCAPE = {
    "eta_over_s": catalogue.JETSCAPE_SHEAR,
    "eta_over_s_paper": catalogue.JETSCAPE_SHEAR,
    "zeta_over_s": catalogue.JETSCAPE_BULK,
}


class Band(NamedTuple):
    t_gev: Array
    low: Array
    high: Array


class Points(NamedTuple):
    source: str
    t_over_t_c: Array
    value: Array
    error: Array


PURE_GLUE_SHEAR = Points(
    source="pure glue, arXiv:0704.1801",
    t_over_t_c=np.array([1.65]),
    value=np.array([0.134]),
    error=np.array([0.033]),
)


class Interval(NamedTuple):
    """A published range of one of the tables' variables, at one temperature."""

    source: str
    paper: str
    name: str
    t_over_t_c: float
    low: float
    high: float


NOT_FITTED = (
    Interval("Duke's least value", "arXiv:1804.06469", "eta_over_s", 1.0, 0.059, 0.111),
    Interval("pure glue", "arXiv:2211.08230", "eta_over_s", 1.5, 0.15, 0.48),
    Interval("pure glue", "arXiv:2211.08230", "zeta_over_s", 1.5, 0.017, 0.059),
)
_HOLOGRAPHY_HOLDS_GEV = (0.13, 0.3)


def holographic_diffusion(files: Mapping[Reference, Path]) -> tuple[Array, Array] | None:
    """Return T in GeV and kappa_BB/T^2 = sigma_B/T at zero density, if we have them."""
    if catalogue.HOLOGRAPHIC_CONDUCTIVITY not in files:
        return None
    rows_gev = GEV_PER_MEV * np.loadtxt(files[catalogue.HOLOGRAPHIC_CONDUCTIVITY])
    t_gev, mu_b_gev, conductivity_gev = rows_gev.T
    low_gev, high_gev = _HOLOGRAPHY_HOLDS_GEV
    kept = (mu_b_gev == 0) & (t_gev >= low_gev) & (t_gev <= high_gev)
    return t_gev[kept], conductivity_gev[kept] / t_gev[kept]


def authors_envelope(name: str, files: Mapping[Reference, Path]) -> Band | None:
    """Return a variable's range over the authors' seeds, in the tables' units, if we have it."""
    for reference, names in _ENVELOPES.items():
        if name in names and reference in files:
            rows = np.loadtxt(files[reference])
            first = 1 + 2 * names.index(name)
            bounds = rows[:, first : first + 2]  # the files differ in which comes first
            return Band(rows[:, 0] * AUTHORS_T_C_GEV, bounds.min(axis=1), bounds.max(axis=1))
    return None


def jetscape_band(name: str, files: Mapping[Reference, Path]) -> Band | None:
    """Return the 90% credible band of a viscosity over s, if we have it."""
    if name not in _JETSCAPE or _JETSCAPE[name] not in files:
        return None
    return Band(*np.loadtxt(files[_JETSCAPE[name]], unpack=True))


def lattice_couplings(files: Mapping[Reference, Path]) -> list[Points]:
    """Return g^2 = 4 pi alpha_s. It depends on its definition, so it is only for the eye."""
    return [
        _coupling(reference, files[reference])
        for reference in (
            catalogue.ALPHA_S_QUENCHED,
            catalogue.ALPHA_S_TWO,
            catalogue.ALPHA_S_THREE,
        )
        if reference in files
    ]


def _coupling(reference: Reference, path: Path) -> Points:
    t_over_t_c, *columns = np.loadtxt(path, unpack=True)
    if reference == catalogue.ALPHA_S_QUENCHED:
        _t_gev, alpha, error = columns
    elif reference == catalogue.ALPHA_S_TWO:
        alpha, _highest, error = columns
    else:
        alpha, highest, lowest = columns
        error = (highest - lowest) / 2
    return Points(reference.source, t_over_t_c, 4 * np.pi * alpha, 4 * np.pi * np.abs(error))
