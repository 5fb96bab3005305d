"""Data that no fit sees: HotQCD's Wilson lines, and CMS's R_pPb."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from qgptables.heavy_quark.data.hepdata import qualifiers_in
from qgptables.heavy_quark.data.qualifiers import global_error
from qgptables.heavy_quark.forward.observables import Upsilon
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

ALL = (*WILSON_LINES.values(), *R_PPB.values())


class Value(NamedTuple):
    value: float
    error: float


def wilson_intercepts(files: Mapping[Reference, Path]) -> dict[tuple[float, float], Value]:
    """Return V_R by T and r, or nothing if a file is missing."""
    if not set(WILSON_LINES.values()) <= set(files):
        return {}
    return {
        (t_gev, r_fm): Value(*EffectiveMass.read(files[reference]).intercept(t_gev))
        for (t_gev, r_fm), reference in WILSON_LINES.items()
    }


def read_r_ppb(path: Path, state: Upsilon) -> Value:
    """Return the mean over all rapidities, with the systematic errors taken as common."""
    lines = path.read_text(encoding="utf-8").splitlines()
    _, _, _, ratio, statistical, _, systematic, _ = np.loadtxt(lines).T
    weights = statistical**-2
    mean = float(np.average(ratio, weights=weights))
    common = mean * (global_error(qualifiers_in(lines), state) or 0)
    errors = [weights.sum() ** -0.5, np.average(systematic, weights=weights), common]
    return Value(mean, float(np.linalg.norm(errors)))
