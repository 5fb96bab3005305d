"""The quasi-particle model against the lattice, and against the results of its authors."""

from collections.abc import Iterator

import numpy as np
import torch

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.pipeline.product import Evidence
from qgptables.quasiparticles.data.comparisons import Band, authors_envelope, lattice_points
from qgptables.quasiparticles.physics import plasma
from qgptables.quasiparticles.physics.dqpm import T_C_GEV, T_MAX_GEV
from qgptables.quasiparticles.product.settings import PLAIN, RECOMMENDED
from qgptables.quasiparticles.product.stages import SURROGATE, ensemble_from, weights_of
from qgptables.quasiparticles.product.tables import largest_error, masses_and_widths
from qgptables.quasiparticles.training import stand_ins
from qgptables.store.checks import Check, Kind, judge

_PULLS: tuple[tuple[str, str, Kind, float], ...] = (
    *((setup, "entropy_over_t3", "validation", 1.0) for setup in (PLAIN, "I", "A", "B")),
    ("II", "chi2_b", "validation", 1.0),
    ("III", "chi2_s", "validation", 1.0),
    ("A", "chi2_b", "finding", 1.0),
    ("A", "chi2_s", "finding", 1.0),
)
_BANDS = {
    **dict.fromkeys(("entropy_over_t3", "chi2_b", "chi2_s"), 0.04),
    **dict.fromkeys(
        ("mass_gluon", "mass_light", "mass_strange", "eta_over_s_paper", "sigma_over_t_paper"), 0.15
    ),
}


def checks(evidence: Evidence) -> Iterator[Check]:
    yield from _against_the_lattice(evidence)
    yield from _against_the_authors(evidence)
    for name in ("quasiparticles", "transport"):
        if name in evidence.tables:
            count = float(
                (evidence.tables[name]["status"].sel(setup=RECOMMENDED) == Status.UNPHYSICAL).sum()
            )
            yield judge(
                f"{name}: unphysical nodes of setup {RECOMMENDED}",
                "validation",
                count,
                0,
                tables=(name,),
            )
    if {"quasiparticles", "transport"} <= set(evidence.tables):
        table = evidence.tables["quasiparticles"]
        expected = plasma.kubo_transport(
            *masses_and_widths(table), torch.tensor(table["entropy_over_t3"].values)
        )
        error = largest_error(evidence.tables["transport"], expected)
        yield judge(
            "eta and sigma against the tabulated masses and widths",
            "invariant",
            error,
            1e-4,
            tables=("transport",),
        )
    if SURROGATE in evidence.results:
        yield from _surrogate(evidence)


def _against_the_lattice(evidence: Evidence) -> Iterator[Check]:
    points = lattice_points(evidence.files)

    def pulls(setup: str, name: str) -> Array:
        ensemble, data = (
            ensemble_from(evidence.results, setup),
            points[name].between(T_C_GEV, T_MAX_GEV),
        )
        partons = ensemble.partons(torch.tensor(data.t_gev))
        return data.pulls(
            plasma.thermodynamics(partons.masses[ensemble.best], partons.widths[ensemble.best])[
                name
            ].numpy()
        )

    for setup, name, kind, limit in _PULLS:
        rms = np.sqrt(np.mean(pulls(setup, name) ** 2)) if points else None
        yield judge(f"setup {setup}: {name}, rms pull (Wuppertal-Budapest)", kind, rms, limit)
    for setup in ("II", "III"):
        mean = pulls(setup, "entropy_over_t3").mean() if points else None
        yield judge(
            f"setup {setup} overshoots the entropy, as in the paper: mean pull",
            "finding",
            mean,
            None,
            lower_limit=1,
        )


def _against_the_authors(evidence: Evidence) -> Iterator[Check]:
    t_gev = np.linspace(1.05, 3, 60) * T_C_GEV
    values = ensemble_from(evidence.results, RECOMMENDED)(t_gev)
    for name, limit in _BANDS.items():
        band = authors_envelope(name, evidence.files)
        distance = _distance(np.median(values[name], axis=0), t_gev, band) if band else None
        title = f"setup A: median {name} from 1.05 to 3 Tc, largest relative distance from the authors' envelope"
        yield judge(title, "finding", distance, limit)


def _distance(values: Array, t_gev: Array, band: Band) -> float:
    nearest = values.clip(*(np.interp(t_gev, band.t_gev, edge) for edge in (band.low, band.high)))
    return float(np.abs(values / nearest - 1).max())


def _surrogate(evidence: Evidence) -> Iterator[Check]:
    surrogate = stand_ins.surrogate(weights_of(evidence.results[SURROGATE]))
    partons = ensemble_from(evidence.results, RECOMMENDED).partons(
        torch.linspace(T_C_GEV, T_MAX_GEV, 50, dtype=torch.float64)
    )
    exact = plasma.thermodynamics(partons.masses, partons.widths)
    for name, value in plasma.thermodynamics(partons.masses, partons.widths, surrogate).items():
        error = float((value / exact[name] - 1).abs().max())
        yield judge(
            f"surrogate against the closed form on setup A: {name}, largest relative error",
            "finding",
            error,
            0.022,
        )
