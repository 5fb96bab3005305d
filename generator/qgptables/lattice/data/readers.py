"""Readers of the reference files. The files are pinned by hash, so each reader knows one layout."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.polynomial.polynomial import polyval

from qgptables.core.constants import GEV_PER_MEV, Array
from qgptables.lattice.data import catalogue
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.flavour import FOURTH_ORDER, SECOND_ORDER
from qgptables.lattice.hadrons.gas import Hadrons
from qgptables.store.references import Reference


def _plain(path: Path) -> Array:
    return np.loadtxt(path)


def _csv(path: Path) -> Array:
    return np.loadtxt(path, delimiter=",", skiprows=1)


def _bracketed(path: Path) -> Array:
    """Read a printed table, in which 0.432(92) means 0.432 +- 0.092."""

    def as_pair(match: re.Match[str]) -> str:
        return f"{match[1]}.{match[2]} {match[3]}e-{len(match[2])}"

    text = path.read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-")
    return np.loadtxt(re.sub(r"(\d+)\.(\d+)\((\d+)\)", as_pair, text).splitlines())


def _tabbed(path: Path) -> Array:
    """Read the leading columns by tabs: empty cells would shift the rest under white-space splitting."""
    return np.genfromtxt(path, delimiter="\t", usecols=range(14))


_THERMODYNAMICS = ("trace", "", "energy", "entropy")
_BARYON_ORDERS = ("BB", "BBBB", "B" * 6, "B" * 8)
_AT_FINITE_DENSITY = ("", "baryon_density", "entropy", "energy")

# Per file: its parser, and the quantity in each (value, error) pair of columns. None skips a pair.
_LAYOUTS: dict[Reference, tuple[Callable[[Path], Array], Sequence[str | None]]] = {
    catalogue.WB_EOS: (_plain, (*_THERMODYNAMICS, "cs2")),
    catalogue.WB_BARYON: (_plain, ("BB",)),
    catalogue.WB_SECOND_ORDER: (_bracketed, (None, "uu", "QQ", "SS", "BB", "us", "c_bs")),
    catalogue.WB_OFF_DIAGONAL: (_bracketed, ("BQ", "QS", "BS")),
    catalogue.WB_HIGHER_ORDER: (
        _plain,
        (None, *_BARYON_ORDERS[1:]),
    ),  # its chi_200 is not continuum
    catalogue.WB_FOURTH_ORDER: (_plain, ("BBBB",)),
    catalogue.HOTQCD_EOS: (_csv, (*_THERMODYNAMICS, "heat_capacity", "cs2")),
    catalogue.HOTQCD_BARYON: (_plain, _BARYON_ORDERS),
    catalogue.WB_FINITE_DENSITY: (_tabbed, _AT_FINITE_DENSITY),
    catalogue.WB_NEUTRAL: (_tabbed, (*_AT_FINITE_DENSITY, "mu_s_over_mu_b", "SS")),
}


def _columns(reference: Reference, rows: Array) -> dict[str, Measurement]:
    found = {}
    for pair, quantity in enumerate(_LAYOUTS[reference][1]):
        if quantity is not None:
            columns = rows[:, [0, 2 * pair + 1, 2 * pair + 2]]
            t_mev, value, error = columns[np.isfinite(columns).all(axis=1)].T
            found[quantity] = Measurement(
                quantity, reference.source, t_mev * GEV_PER_MEV, value, error
            )
    return found


def read_zero_density(reference: Reference, path: Path) -> dict[str, Measurement]:
    """Return a table at zero chemical potential, by quantity."""
    return _columns(reference, _LAYOUTS[reference][0](path))


def read_finite_density(reference: Reference, path: Path) -> dict[float, dict[str, Measurement]]:
    """Return a table at finite density, by mu_B/T and quantity."""
    rows = _LAYOUTS[reference][0](path)
    return {
        ratio: {
            quantity: replace(measurement, mu_b_over_t=ratio)
            for quantity, measurement in _columns(reference, rows[rows[:, 0] == ratio, 1:]).items()
        }
        for ratio in np.unique(rows[:, 0]).tolist()
    }


def read_parametrisation(path: Path, t_gev: Array) -> dict[str, Array]:
    """Return the fourth-order susceptibilities of arXiv:1902.06723: ratios of polynomials in 154 MeV/T."""
    rows = np.loadtxt(path)[1 + len(SECOND_ORDER) :]
    u = 0.154 / t_gev
    return {
        charges: polyval(u, row[:10]) / polyval(u, row[10:20]) + row[20]
        for charges, row in zip(FOURTH_ORDER, rows, strict=True)
    }


def read_freeze_out(path: Path) -> tuple[Array, Array, Array]:
    """Return sqrt(s_NN), T and mu_B of central Au+Au collisions, all in GeV."""
    rows = np.loadtxt(path)
    return rows[:, 0], rows[:, 3] * GEV_PER_MEV, rows[:, 1] * GEV_PER_MEV


def read_qmhrg(path: Path) -> Hadrons:
    rows = np.loadtxt(path, comments=("#", "%"), usecols=(1, 6, 3, 2, 4))
    return Hadrons(rows[:, 0] * GEV_PER_MEV, rows[:, 1], rows[:, 2:])


def read_thermal_fist(path: Path) -> Hadrons:
    """Read a Thermal-FIST list, which leaves antiparticles out and switches states off by degeneracy 0."""
    rows = np.loadtxt(path, usecols=(3, 4, 6, 7, 8))
    rows = rows[rows[:, 1] > 0]
    rows = np.vstack([rows, rows[rows[:, 2:].any(axis=1)] * [1, 1, -1, -1, -1]])
    return Hadrons(rows[:, 0], rows[:, 1], rows[:, 2:])
