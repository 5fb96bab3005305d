"""The paper's setups against the lattice and their authors' results, and the tables of all setups.

A check on one of the paper's setups is left out if the recipe has no such setup.
"""

from collections.abc import Iterator, Mapping

import numpy as np

from qgptables.core.arrays import Array, rms
from qgptables.core.status import Status
from qgptables.lattice.fit.measurement import PULL_FLOOR, Measurement
from qgptables.pipeline.product import Built
from qgptables.quasiparticles.data.comparisons import (
    AUTHORS_SETUP,
    AUTHORS_T_C_GEV,
    Band,
    authors_envelope,
)
from qgptables.quasiparticles.data.selection import lattice_points
from qgptables.quasiparticles.physics.ensemble import Ensemble
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.quasiparticles.product.checks.invariants import CONSISTENCY_LIMIT, transport_error
from qgptables.quasiparticles.product.results import SURROGATE_STAGE, ensemble_from, surrogate_from
from qgptables.quasiparticles.product.settings import PLAIN
from qgptables.quasiparticles.training.calibration import FITTED
from qgptables.store.contents.checks import Check, Evidence, Kind, judge

_PULL_LIMIT = 1.0
_PULLS: tuple[tuple[str, str, Kind], ...] = (
    (PLAIN, "entropy_over_t3", "validation"),
    ("I", "entropy_over_t3", "validation"),
    ("A", "entropy_over_t3", "validation"),
    ("B", "entropy_over_t3", "validation"),
    ("II", "chi2_b", "validation"),
    ("III", "chi2_s", "validation"),
    ("A", "chi2_b", "finding"),
    ("A", "chi2_s", "finding"),
)
_OVERSHOOTING = ("II", "III")

_COMPARED_OVER_T_C = np.linspace(1.05, 3, 60)
# The data fix the thermodynamics, while the rest drifts with the training.
_FITTED_DISTANCE = 0.04
_DRIFTING_DISTANCE = 0.15
_DISTANCE_LIMITS = {
    "entropy_over_t3": _FITTED_DISTANCE,
    "chi2_b": _FITTED_DISTANCE,
    "chi2_s": _FITTED_DISTANCE,
    "mass_gluon": _DRIFTING_DISTANCE,
    "mass_light": _DRIFTING_DISTANCE,
    "mass_strange": _DRIFTING_DISTANCE,
    "eta_over_s_paper": _DRIFTING_DISTANCE,
    "sigma_over_t_paper": _DRIFTING_DISTANCE,
}

_SURROGATE_LIMIT = 0.022  # the error of the authors' own surrogate
_SURROGATE_NODES = 50


def checks(built: Built) -> Iterator[Check]:
    yield from _against_the_lattice(built)
    if AUTHORS_SETUP in built.settings.names:
        yield from _against_the_authors(built)
    yield from _of_the_tables(built)
    if SURROGATE_STAGE in built.results:
        yield from _of_the_surrogate(built)


def _ensemble(built: Built, setup: str) -> Ensemble:
    return ensemble_from(built.settings, built.results, setup)


def _against_the_lattice(built: Built) -> Iterator[Check]:
    points = lattice_points(built.files, built.settings.data)
    floor = f"{PULL_FLOOR:.0%} floor"
    for setup, name, kind in _PULLS:
        if setup in built.settings.names:
            pulls = _pulls(_ensemble(built, setup), name, points)
            rms_pull = None if pulls is None else rms(pulls)
            title = f"setup {setup}: {name}, rms pull, {floor} (Wuppertal-Budapest)"
            yield judge(title, kind, "fitted", rms_pull, _PULL_LIMIT)
    for setup in _OVERSHOOTING:
        if setup in built.settings.names:
            pulls = _pulls(_ensemble(built, setup), "entropy_over_t3", points)
            mean = None if pulls is None else pulls.mean()
            title = f"setup {setup} overshoots the entropy, as in the paper: mean pull, {floor}"
            yield judge(title, "finding", "prior", mean, limit=None, lower_limit=_PULL_LIMIT)


def _pulls(ensemble: Ensemble, name: str, points: Mapping[str, Measurement]) -> Array | None:
    """Return the best seed's pulls within its domain, or None without the reference data."""
    if name not in points:
        return None
    data = points[name].between(ensemble.domain.t_c_gev, ensemble.domain.highest_gev)
    best = ensemble.partons(data.t_gev).at(ensemble.best)
    return data.pulls(thermodynamics(best.masses, best.widths)[name])


def _against_the_authors(built: Built) -> Iterator[Check]:
    ensemble = _ensemble(built, AUTHORS_SETUP)
    t_c_gev = ensemble.domain.t_c_gev
    t_gev = (_COMPARED_OVER_T_C * AUTHORS_T_C_GEV).clip(t_c_gev, ensemble.domain.highest_gev)
    span = f"from {t_gev[0] / t_c_gev:.3g} to {t_gev[-1] / t_c_gev:.3g} Tc"
    values = ensemble(t_gev)
    for name, limit in _DISTANCE_LIMITS.items():
        evidence: Evidence = "fitted" if name in FITTED else "prior"
        band = authors_envelope(name, built.files)
        distance = _distance(np.median(values[name], axis=0), t_gev, band) if band else None
        title = (
            f"setup {AUTHORS_SETUP}: median {name} {span}, "
            "largest relative distance from the authors' envelope"
        )
        yield judge(title, "finding", evidence, distance, limit)


def _distance(values: Array, t_gev: Array, band: Band) -> float:
    low = np.interp(t_gev, band.t_gev, band.low)
    high = np.interp(t_gev, band.t_gev, band.high)
    return float(np.abs(values / values.clip(low, high) - 1).max())


def _of_the_tables(built: Built) -> Iterator[Check]:
    recommended = built.settings.recommended
    tables = built.tables
    for name in ("quasiparticles", "transport"):
        if name in tables:
            status = tables[name]["status"].sel(setup=recommended)
            count = float((status == Status.UNPHYSICAL).sum())
            title = f"{name}: unphysical nodes of setup {recommended}"
            yield judge(title, "validation", "identity", count, limit=0, tables=(name,))
    if "quasiparticles" in tables and "transport" in tables:
        error = transport_error(tables["quasiparticles"], tables["transport"])
        title = "eta and sigma against the tabulated masses and widths"
        yield judge(title, "invariant", "identity", error, CONSISTENCY_LIMIT, tables=("transport",))


def _of_the_surrogate(built: Built) -> Iterator[Check]:
    settings = built.settings
    setup = AUTHORS_SETUP if AUTHORS_SETUP in settings.names else settings.recommended
    ensemble = _ensemble(built, setup)
    partons = ensemble.partons(ensemble.domain.even_temperatures_gev(_SURROGATE_NODES))
    exact = thermodynamics(partons.masses, partons.widths)
    estimates = thermodynamics(partons.masses, partons.widths, surrogate_from(built.results))
    for name, estimate in estimates.items():
        error = float(np.abs(estimate / exact[name] - 1).max())
        title = (
            f"surrogate against the closed form on setup {setup}: {name}, largest relative error"
        )
        yield judge(title, "finding", "identity", error, _SURROGATE_LIMIT)
