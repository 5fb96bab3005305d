"""The lattice points that the networks are fitted to, and the curves that they are compared with."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.lattice.data import catalogue as lattice
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import Measurement
from qgptables.quasiparticles.data import catalogue
from qgptables.quasiparticles.physics.dqpm import T_C_GEV
from qgptables.store.references import Reference

LATTICE_REFERENCES = (
    lattice.WB_EOS,
    lattice.WB_BARYON,
    lattice.WB_NEUTRAL,
    lattice.WB_SECOND_ORDER,
)
_FROM_GEV = 0.1555  # the authors take the points above 155 MeV

# Per variable of the tables: the file, and the column of the first of its two bounds.
_ENVELOPES = {
    "entropy_over_t3": (catalogue.AUTHORS_THERMODYNAMICS, 1),
    "chi2_b": (catalogue.AUTHORS_THERMODYNAMICS, 3),
    "chi2_s": (catalogue.AUTHORS_THERMODYNAMICS, 5),
    **{
        f"mass_{name}": (catalogue.AUTHORS_MASSES, 1 + 2 * i)
        for i, name in enumerate(("gluon", "light", "strange"))
    },
    **{
        f"width_{name}": (catalogue.AUTHORS_WIDTHS, 1 + 2 * i)
        for i, name in enumerate(("gluon", "light", "strange"))
    },
    "g2": (catalogue.AUTHORS_COUPLING, 1),
    "eta_over_s_paper": (catalogue.AUTHORS_SHEAR, 1),
    "sigma_strange_over_t_paper": (catalogue.AUTHORS_CONDUCTIVITY, 1),
    "sigma_over_t_paper": (catalogue.AUTHORS_CONDUCTIVITY, 3),
}


class Band(NamedTuple):
    t_gev: Array
    low: Array
    high: Array


def lattice_points(files: Mapping[Reference, Path]) -> dict[str, Measurement]:
    """Return s/T^3, chi2_B and chi2_S; nothing if a file is missing."""
    if not all(reference in files for reference in LATTICE_REFERENCES):
        return {}
    newer = read_finite_density(lattice.WB_NEUTRAL, files[lattice.WB_NEUTRAL])[0.0]["SS"]
    older = read_zero_density(lattice.WB_SECOND_ORDER, files[lattice.WB_SECOND_ORDER])[
        "SS"
    ].between(0.276)
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(m, name) for m in (newer, older)])
        for name in ("t_gev", "value", "error")
    }
    points = {
        "entropy_over_t3": read_zero_density(lattice.WB_EOS, files[lattice.WB_EOS])["entropy"],
        "chi2_b": read_zero_density(lattice.WB_BARYON, files[lattice.WB_BARYON])["BB"],
        "chi2_s": replace(newer, **joined),
    }
    return {name: measurement.between(_FROM_GEV) for name, measurement in points.items()}


def authors_envelope(name: str, files: Mapping[Reference, Path]) -> Band | None:
    """Return the least and the greatest value over the authors' seeds of setup A, if we have them."""
    if name not in _ENVELOPES or _ENVELOPES[name][0] not in files:
        return None
    reference, column = _ENVELOPES[name]
    rows = np.loadtxt(files[reference])
    bounds = rows[:, column : column + 2]  # the files differ in which comes first
    return Band(rows[:, 0] * T_C_GEV, bounds.min(axis=1), bounds.max(axis=1))


def jetscape_band(name: str, files: Mapping[Reference, Path]) -> Band | None:
    reference = {
        "eta_over_s": catalogue.JETSCAPE_SHEAR,
        "zeta_over_s": catalogue.JETSCAPE_BULK,
    }.get(name.removesuffix("_paper"))
    return Band(*np.loadtxt(files[reference]).T) if reference and reference in files else None


def lattice_couplings(files: Mapping[Reference, Path]) -> list[Measurement]:
    """Return g^2 = 4 pi alpha_s. It depends on its definition, so it is only for the eye."""
    found = []
    for reference in (catalogue.ALPHA_S_QUENCHED, catalogue.ALPHA_S_TWO, catalogue.ALPHA_S_THREE):
        if reference in files:
            t, *columns = np.loadtxt(files[reference]).T
            alpha = columns[reference == catalogue.ALPHA_S_QUENCHED]
            error = (
                (columns[1] - columns[2]) / 2
                if reference == catalogue.ALPHA_S_THREE
                else columns[2]
            )
            found.append(
                Measurement(
                    "g2",
                    reference.source,
                    t * T_C_GEV,
                    4 * np.pi * alpha,
                    4 * np.pi * np.abs(error),
                )
            )
    return found
