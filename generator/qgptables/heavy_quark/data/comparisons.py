"""Data besides R_AA: HotQCD's Wilson lines, and what no fit sees."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV
from qgptables.heavy_quark.data.hepdata import qualifiers_in
from qgptables.heavy_quark.data.qualifiers import global_error
from qgptables.heavy_quark.forward.bins import Bins
from qgptables.heavy_quark.forward.observables import Upsilon
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines
from qgptables.lattice.data.wilson_lines import WILSON_LINES, EffectiveMass
from qgptables.store.references import Reference

_PPB_FOLDER = "boundino/drawRAAplots/07893b357644beca13f2347a6818fa2bc8e9e39f/Alltime/dat_dqRpA"
_PPB_HASHES: dict[Upsilon, str] = {
    "1S": "d3dbe3efef0c06afb58cdae49606917f7d76b06206bd83f399ab02dafcc13ae7",
    "2S": "69553802bcd136c7badac28495dc6b3698b2f09dc435b9bfb4b66c6731867405",
    "3S": "d5f0745df56387dc7d62f95f11e4424bb924e394a0b9ac3a8b29ab033723b6cf",
}
R_PPB = {
    state: Reference(
        f"{_PPB_FOLDER}/Upsilon{state}_RpA_ycm_pPb_5TeV_CMS__pT-lt-30.csv",
        sha256,
        "CMS, arXiv:2202.11807",
    )
    for state, sha256 in _PPB_HASHES.items()
}
R_PPB_SYSTEM = "pbpb_5020"  # has the same nucleus and energy

RATIO_3S_2S = Reference(
    "boundino/drawRAAplots/07893b357644beca13f2347a6818fa2bc8e9e39f/Alltime/dat_doubleratio/"
    "Upsilon3SToUpsilon2S_DoubleRatio_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4.csv",
    "f8e78914078614fe1186eb76c462a4c55e8084c243329ef5c1a877f8e30749e2",
    "CMS, arXiv:2303.17026",
)
RATIO_SYSTEM = "pbpb_5020"

KAPPA = Reference(
    "luhuhis/correlators_flow/dbb7901f6ac5810b9664d88bfc3024921140717f/spf_reconstruction/"
    "plot_fits/publication_specific/2024-BB-paper/kappa_qcd_E.dat",
    "9bac1c656d4764125f06811227a70c6e84cb2c1db6ac5e4953825cfc5556a854",
    "HotQCD, arXiv:2302.08501 and 2311.01525",
)
_WIDTHS_FOLDER = (
    "yenjie/HeftyTest/a4baca70385986ac6bf82d7f0cb7c02a4a079900/data/external/arxiv/2502.09044/anc"
)
_WIDTHS_HASHES: dict[Upsilon, str] = {
    "1S": "6612ba6d315f34922487a18b7a895fe7ad6fa9116cf5e5531ba59476cc99230e",
    "2S": "aaf677e387a4b3bfa6799aaa4f4b7fafff0454329ee3bf2a99983d2a9dd3bfd5",
    "3S": "1323d31446bf348b9573c5fa5aebb4e1ae439facafa07c7deba3b321a6fa105f",
}
WIDTHS_SOURCE = "T-matrix model, arXiv:2502.09044"
WIDTHS = {
    state: Reference(f"{_WIDTHS_FOLDER}/Figure4_lines_{state}.dat", sha256, WIDTHS_SOURCE)
    for state, sha256 in _WIDTHS_HASHES.items()
}

ALL = (*WILSON_LINES.values(), *R_PPB.values(), RATIO_3S_2S, KAPPA, *WIDTHS.values())


class Value(NamedTuple):
    value: float
    error: float


def read_wilson_lines(files: Mapping[Reference, Path], extraction_steps: float) -> WilsonLines:
    """Each error gains the fall of the effective mass over this many of the lattice's steps."""
    points = []
    for (t_gev, r_fm), reference in sorted(WILSON_LINES.items()):
        mass = EffectiveMass.read(files[reference])
        value, error = mass.intercept(t_gev)
        extraction_error = extraction_steps * mass.fall_per_step_gev(t_gev)
        points.append((t_gev, r_fm, value, np.hypot(error, extraction_error)))
    temperatures = len({t_gev for t_gev, _ in WILSON_LINES})
    t, r, values, errors = np.transpose(points).reshape(4, temperatures, -1)
    return WilsonLines(t_gev=t[:, :1], r_fm=r[0], value_gev=values, error_gev=errors)


def read_ratio_3s_2s(path: Path) -> tuple[Bins, Array, Array]:
    """Return the bins of centrality, the ratios and their errors."""
    _, low, high, ratio, statistical, _, systematic, _ = np.loadtxt(path).T
    return Bins("centrality", low, high), ratio, np.hypot(statistical, systematic)


def read_kappa(path: Path) -> tuple[Array, Array, Array]:
    """Return T in GeV, kappa/T^3 and its error."""
    t_mev, kappa, error = np.loadtxt(path, unpack=True)
    return t_mev * GEV_PER_MEV, kappa, error


def read_widths(path: Path) -> tuple[Array, Array]:
    """Return T and the width in GeV, where the state is bound."""
    t_gev, width_gev, binding_gev = np.loadtxt(path, skiprows=1, unpack=True)
    return t_gev[binding_gev > 0], width_gev[binding_gev > 0]


def read_r_ppb(path: Path, state: Upsilon) -> Value:
    """Return the mean over all rapidities, with the systematic errors taken as common."""
    lines = path.read_text(encoding="utf-8").splitlines()
    _, _, _, ratio, statistical, _, systematic, _ = np.loadtxt(lines).T
    weights = statistical**-2
    mean = float(np.average(ratio, weights=weights))
    common = mean * (global_error(qualifiers_in(lines), state) or 0)
    errors = [weights.sum() ** -0.5, np.average(systematic, weights=weights), common]
    return Value(mean, float(np.linalg.norm(errors)))
