"""The tables, from the stored reconstructions."""

import numpy as np
import xarray as xr

from qgptables.core.status import Status
from qgptables.pipeline.product import Arrays, Table
from qgptables.spectra import catalogue, diffusion, methods, mocks, schemas, stages
from qgptables.spectra.problem import NODES, WINDOW_TIMES_STEP
from qgptables.spectra.settings import SpectraSettings
from qgptables.store.checks import Invariant
from qgptables.store.result import Results

_CONSTRAINED_WITHIN = 0.3


def _mock_coordinates(settings: SpectraSettings) -> Arrays:
    labels = {"case": np.array(list(mocks.CASES)), "algorithm": np.array(methods.ALGORITHMS)}
    return {
        **labels,
        "noise": np.array(settings.mocks.noise),
        "draw": np.arange(settings.mocks.draws),
        "omega": mocks.OMEGA,
    }


def _mocks(_settings: SpectraSettings, results: Results, _coordinates: Arrays) -> Arrays:
    truth = np.array([mocks.breit_wigner(peaks, mocks.OMEGA) for peaks in mocks.CASES.values()])
    smeared = (
        truth
        @ methods.smearing_matrix(mocks.OMEGA, np.full(NODES, mocks.OMEGA[0]), mocks.SMEARING).T
    )
    return {**results[stages.MOCKS].arrays, "rho_true": truth, "rho_smeared_true": smeared}


def _lattice_coordinates(_settings: SpectraSettings) -> Arrays:
    return {
        "correlator": np.array(catalogue.CORRELATORS),
        "omega": (WINDOW_TIMES_STEP * np.arange(1, NODES + 1) / NODES).round(12),
    }


def _lattice(_settings: SpectraSettings, results: Results, _coordinates: Arrays) -> Arrays:
    result = results[stages.LATTICE]
    facts = {
        key: np.nan_to_num(result.info[key]) for key in ("lowest_peak", "smearing", "positive_fits")
    }
    return {
        **result.arrays,
        **facts,
        "chi2_per_point": np.divide(result.info["chi2"], result.info["points"]),
    }


def _diffusion_coordinates(settings: SpectraSettings) -> Arrays:
    section = settings.diffusion
    return {
        "temperature": np.array(section.temperature),
        "noise": np.array(section.noise),
        "draw": np.arange(section.draws),
    }


def diffusion_values(settings: SpectraSettings, results: Results, _coordinates: Arrays) -> Arrays:
    arrays = results[stages.DIFFUSION].arrays
    value, error = np.moveaxis(arrays["fits"], -1, 0)
    # By the worst draw: one that fluctuates to a wide peak claims a small error that the data cannot give.
    loose = (error / value).max(axis=2, keepdims=True) >= _CONSTRAINED_WITHIN
    stuck = diffusion.on_the_edge(value, np.array(settings.diffusion.temperature)[:, None, None])
    return {
        "two_pi_t_d": value,
        "two_pi_t_d_error": error,
        "two_pi_t_d_true": np.full(len(value), diffusion.TRUE_2PI_T_D),
        "two_pi_t_d_paper": arrays["rbf"],
        "two_pi_t_d_paper_error": np.sqrt(
            np.mean((arrays["rbf_noisy"] - arrays["rbf"][:, None]) ** 2, axis=1)
        ),
        "status": np.where(
            stuck, Status.UNPHYSICAL, np.where(loose, Status.EXTRAPOLATED, Status.CONSTRAINED)
        ),
    }


def _outside_band(table: xr.Dataset) -> float:
    return float(
        sum(
            ((table[n] < table[f"{n}_low"]) | (table[n] > table[f"{n}_high"])).sum()
            for n in ("rho", "rho_smeared")
        )
    )


_BANDS = Invariant("values outside their own bands", 0, _outside_band)
TABLES = (
    Table(schemas.SPECTRA, _mock_coordinates, _mocks, (_BANDS,), slab_nodes=None),
    Table(schemas.SPECTRA_LATTICE, _lattice_coordinates, _lattice, (_BANDS,), slab_nodes=None),
    Table(schemas.DIFFUSION, _diffusion_coordinates, diffusion_values, slab_nodes=None),
)
