"""Readers of the lattice tables. The files are pinned by hash, so each reader knows one layout."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from numpy.polynomial.polynomial import polyval

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.lattice.data import catalogue
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.flavour import FOURTH_ORDER, PRESSURE, SECOND_ORDER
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


@cache  # each is compared with dozens of times, and the parser is slow
def _tabbed(path: Path) -> Array:
    """Read the leading columns by tabs: split at white space, empty cells would shift the rest."""
    return np.genfromtxt(path, delimiter="\t", usecols=range(14))


_THERMODYNAMICS = ("trace", PRESSURE, "energy", "entropy")
_BARYON_ORDERS = ("BB", "BBBB", "B" * 6, "B" * 8)
_AT_FINITE_DENSITY = (PRESSURE, "baryon_density", "entropy", "energy")

# Per file: its parser, and the quantity in each pair of columns (value, error). None skips a pair.
_LAYOUTS: dict[Reference, tuple[Callable[[Path], Array], Sequence[str | None]]] = {
    catalogue.WB_EOS: (_plain, (*_THERMODYNAMICS, "cs2")),
    catalogue.WB_BARYON: (_plain, ("BB",)),
    catalogue.WB_SECOND_ORDER: (_bracketed, (None, "uu", "QQ", "SS", "BB", "us", "c_bs")),
    catalogue.WB_OFF_DIAGONAL: (_bracketed, ("BQ", "QS", "BS")),
    catalogue.WB_HIGHER_ORDER: (_plain, (None, *_BARYON_ORDERS[1:])),  # chi_200 is not continuum
    catalogue.WB_FOURTH_ORDER: (_plain, ("BBBB",)),
    catalogue.HOTQCD_EOS: (_csv, (*_THERMODYNAMICS, "heat_capacity", "cs2")),
    catalogue.HOTQCD_BARYON: (_plain, _BARYON_ORDERS),
    catalogue.WB_FINITE_DENSITY: (_tabbed, _AT_FINITE_DENSITY),
    catalogue.WB_NEUTRAL: (_tabbed, (*_AT_FINITE_DENSITY, "mu_s_over_mu_b", "SS")),
}


# arXiv:1902.06723 writes each susceptibility as a ratio of polynomials in Tc/T, plus a constant.
_PARAMETRISATION_T_C_GEV = 0.154
_POLYNOMIAL_TERMS = 10


def read_zero_density(reference: Reference, path: Path) -> dict[str, Measurement]:
    """Return a table at zero chemical potential, by quantity."""
    parse, _ = _LAYOUTS[reference]
    return _measurements(reference, parse(path))


def read_finite_density(reference: Reference, path: Path) -> dict[float, dict[str, Measurement]]:
    """Return a table at finite density, by mu_B/T and quantity."""
    parse, _ = _LAYOUTS[reference]
    rows = parse(path)
    return {
        ratio: _measurements(reference, rows[rows[:, 0] == ratio, 1:], ratio)
        for ratio in np.unique(rows[:, 0]).tolist()
    }


def _measurements(
    reference: Reference, rows: Array, mu_b_over_t: float = 0.0
) -> dict[str, Measurement]:
    _, quantities = _LAYOUTS[reference]
    found = {}
    for pair, quantity in enumerate(quantities):
        if quantity is not None:
            columns = rows[:, [0, 2 * pair + 1, 2 * pair + 2]]
            t_mev, value, error = columns[np.isfinite(columns).all(axis=1)].T
            t_gev = t_mev * GEV_PER_MEV
            found[quantity] = Measurement(
                quantity, reference.source, t_gev, value, error, mu_b_over_t
            )
    return found


def read_parametrisation(path: Path, t_gev: Array) -> dict[str, Array]:
    """Return the fourth-order susceptibilities of arXiv:1902.06723 at these temperatures."""
    rows = np.loadtxt(path)[1 + len(SECOND_ORDER) :]
    inverse_t = _PARAMETRISATION_T_C_GEV / t_gev
    values = {}
    for name, row in zip(FOURTH_ORDER, rows, strict=True):
        numerator, denominator, rest = np.split(row, [_POLYNOMIAL_TERMS, 2 * _POLYNOMIAL_TERMS])
        values[name] = polyval(inverse_t, numerator) / polyval(inverse_t, denominator) + rest[0]
    return values


def read_freeze_out(path: Path) -> tuple[Array, Array, Array]:
    """Return sqrt(s_NN), T and mu_B of central Au+Au collisions, all in GeV."""
    energy_gev, mu_b_mev, t_mev = np.loadtxt(path, usecols=(0, 1, 3), unpack=True)
    return energy_gev, t_mev * GEV_PER_MEV, mu_b_mev * GEV_PER_MEV
