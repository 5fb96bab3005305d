"""Data that no fit sees: HotQCD's Wilson lines, and CMS's R_pPb."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.core.units import GEV_PER_MEV, to_fm
from qgptables.heavy_quark.data.hepdata import qualifiers_in
from qgptables.heavy_quark.data.qualifiers import global_error
from qgptables.heavy_quark.forward.observables import Upsilon
from qgptables.store.references import Reference

_WILSON_FOLDER = (
    "yenjie/HeftyTest/a4baca70385986ac6bf82d7f0cb7c02a4a079900/"
    "lattice/benchmark_wlc/data_subtracted"
)
_WILSON_HASHES = {  # by T in MeV, and r in thousandths of a fm
    (195, 224): "3ca08f7fd03e4eee13312eea1431b6533a068d12168b00ee1e9164526cc95d89",
    (195, 505): "a3613afcc12e8c18a0bf0f67c5c4c910ff53f06ae1f01aa9ead186327c3dbc37",
    (195, 757): "ce91228f1a2b53a27530d033c5227912df4818ea2bb5f0d8c69877936d9ac118",
    (251, 224): "81e6a34a0eb19de9bd4957e797e573ec1181a6b0f764d614ebb6a61760bea61b",
    (251, 505): "cb98001fd22617616cf71277a526d0d03cdec66b5e3e35c87dba6ad512b61734",
    (251, 757): "bfd1a4ba5692f73d2dcb514728dee9d21e0cbed32fa3be33e5b95973e2c292f6",
    (293, 224): "fac9316a29552d10a9830e5e022030bf09117a0ec8b165117720a99781fef8c6",
    (293, 505): "8a6939229295e982725ee85e0823e61f97c7265b8645a05da0d4ac39be94f18c",
    (293, 757): "7e3329a62d7294abf49aa113abf9214fe3218d59d817604ce7a60052e9201921",
    (352, 224): "a66cf41261116b9d09a38276df6d0e1ac6e6bf611842e511dc9ce195943f661b",
    (352, 505): "38cc3c523f3863fe8a1e0d79f9158fa290577d89fe9827b1474b6f49df671f31",
    (352, 757): "e130dfaa1d2027f3121fb032e44fac0b615aa5dcb7778edde1069aecd6d62ac9",
}
WILSON_SOURCE = "HotQCD, arXiv:2308.16587"
WILSON_LINES = {  # by T in GeV, and r in fm
    (t_mev * GEV_PER_MEV, radius / 1000): Reference(
        f"{_WILSON_FOLDER}/Meff_sub_T{t_mev}_r0p{radius}.txt", sha256, WILSON_SOURCE
    )
    for (t_mev, radius), sha256 in _WILSON_HASHES.items()
}
_LINEAR_UP_TO_TAU_T = 0.4  # later, the effective mass bends down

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

ALL = (*WILSON_LINES.values(), *R_PPB.values())


class Value(NamedTuple):
    value: float
    error: float


def wilson_intercepts(files: Mapping[Reference, Path]) -> dict[tuple[float, float], Value]:
    """Return V_R by T and r, or nothing if a file is missing."""
    if not set(WILSON_LINES.values()) <= set(files):
        return {}
    return {
        (t_gev, r_fm): read_wilson_intercept(files[reference], t_gev)
        for (t_gev, r_fm), reference in WILSON_LINES.items()
    }


def read_wilson_intercept(path: Path, t_gev: float) -> Value:
    """Return V_R in GeV, up to a constant: the subtracted effective mass, taken to tau = 0.

    The errors are strongly correlated and no covariance is published, so the first stands for all.
    """
    tau_fm, mass_gev, error_gev = np.loadtxt(path, unpack=True)
    early = tau_fm <= to_fm(_LINEAR_UP_TO_TAU_T / t_gev)
    _, intercept_gev = np.polyfit(tau_fm[early], mass_gev[early], 1, w=1 / error_gev[early])
    return Value(intercept_gev, error_gev[0])


def read_r_ppb(path: Path, state: Upsilon) -> Value:
    """Return the mean over all rapidities, with the systematic errors taken as common."""
    lines = path.read_text(encoding="utf-8").splitlines()
    _, _, _, ratio, statistical, _, systematic, _ = np.loadtxt(lines).T
    weights = statistical**-2
    mean = float(np.average(ratio, weights=weights))
    common = mean * (global_error(qualifiers_in(lines), state) or 0)
    errors = [weights.sum() ** -0.5, np.average(systematic, weights=weights), common]
    return Value(mean, float(np.linalg.norm(errors)))
