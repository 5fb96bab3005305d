"""The published R_AA and the other reference data of the heavy-quark model."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.hepdata import global_error
from qgptables.heavy_quark.measurements import DataSet
from qgptables.store.references import Reference

_COPIES = "boundino/drawRAAplots/07893b357644beca13f2347a6818fa2bc8e9e39f/Alltime/dat_dqRAA/Upsilon"
_SYSTEMS = {"PbPb_5TeV": "pbpb_5020", "PbPb_2p76TeV": "pbpb_2760", "AuAu_200GeV": "auau_200"}
# The copies of STAR's tables lost their global errors: arXiv:2207.06568.
_STAR_GLOBAL = {
    ("1S", "centrality"): 0.2,
    ("2S", "centrality"): 0.205,
    ("1S", "pt"): 0.068,
    ("2S", "pt"): 0.068,
}

RAA = tuple(
    Reference(f"{_COPIES}{name}.csv", sha256, source)
    for name, sha256, source in [
        (
            "1S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
            "acf653aac7afaab6beda011473459ab57b7248bcd4c69f1c5c4ef0f92f1b2727",
            "CMS, arXiv:1805.09215",
        ),
        (
            "1S_RAA_pT_PbPb_5TeV_CMS_cent-0-100_absy-lt-2p4",
            "93a622788e3b88991985bff57cbc5eacd6598451975842e8c8e0bc35515807a9",
            "CMS, arXiv:1805.09215",
        ),
        (
            "2S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
            "f5884c8ac08c615e814268ab1b3a91187922c0dbad6c3d900295bf5d19898b2e",
            "CMS, arXiv:2303.17026",
        ),
        (
            "2S_RAA_pT_PbPb_5TeV_CMS_cent-0-90_absy-lt-2p4",
            "383fd68994303d63761c757acbc1cbb341cf6547771663058279df073bfb7c09",
            "CMS, arXiv:2303.17026",
        ),
        (
            "3S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
            "2f7654e484064999773307fe087f32fc4e86e4944cd7314dcd8899fa7ab9d7b5",
            "CMS, arXiv:2303.17026",
        ),
        (
            "3S_RAA_pT_PbPb_5TeV_CMS_cent-0-90_absy-lt-2p4",
            "9ae40993d30d1b8e342bb6c0826ed2c9151d2ae85197628d232b07611e336e7b",
            "CMS, arXiv:2303.17026",
        ),
        (
            "1S_RAA_cent_PbPb_2p76TeV_CMS_pT-lt-20_absy-lt-2p4",
            "c6a69f9a7bce2edb8b2e57aadde8b555d238fa885253a86e44aab6156419cc13",
            "CMS, arXiv:1611.01510",
        ),
        (
            "1S_RAA_pT_PbPb_2p76TeV_CMS_cent-0-100_absy-lt-2p4",
            "9dfa04a505866857961c46b33d080b2708bed298d785c3bf321925858b0bdb94",
            "CMS, arXiv:1611.01510",
        ),
        (
            "2S_RAA_cent_PbPb_2p76TeV_CMS_pT-lt-20_absy-lt-2p4",
            "caa6fa25dd512d1c54184654f77ba4fe40e357a68f84b5f3c79b534a1a1c695d",
            "CMS, arXiv:1611.01510",
        ),
        (
            "2S_RAA_pT_PbPb_2p76TeV_CMS_cent-0-100_absy-lt-2p4",
            "81f7d71c7b2957c2c1b4ea12b03182acc5d39b6bd8f6ebbbdcfffcf2abed46a6",
            "CMS, arXiv:1611.01510",
        ),
        (
            "1S_RAA_cent_AuAu_200GeV_STAR_pT-lt-10_absy-lt-1",
            "bf2551228b24e0cb5b16410f8394f0fd3c066307216bec8bc55cf8b154124181",
            "STAR, arXiv:2207.06568",
        ),
        (
            "1S_RAA_pT_AuAu_200GeV_STAR_cent-0-60_absy-lt-1",
            "554cd438e1ae49d8924956d0e83e176515a38fab1b1b931326a7045219914431",
            "STAR, arXiv:2207.06568",
        ),
        (
            "2S_RAA_cent_AuAu_200GeV_STAR_pT-lt-10_absy-lt-1",
            "e6f2abb61ae90c1da77af576adf22402a9376354566aec7ee82aead423b0dcdb",
            "STAR, arXiv:2207.06568",
        ),
        (
            "2S_RAA_pT_AuAu_200GeV_STAR_cent-0-60_absy-lt-1",
            "d03dd467dcef9326d4d7202f7045151e048499e73db5ca76021129ce4fe8a294",
            "STAR, arXiv:2207.06568",
        ),
    ]
)
EPS09S = Reference(
    "keweiyao/EPS09s-FONLL/fdffad6524a654b9916306a0b7aee3d116a29999/IP-dep/EPS09s-data/eps09sNLO1.dat",
    "0cb002f80e0b6ac2e4436cd9294626c4b755adb010a1ff73ad72e83db82dc055",
    "EPS09s, arXiv:1205.5359",
)
T_MATRIX = Reference(
    "yenjie/HeftyTest/a4baca70385986ac6bf82d7f0cb7c02a4a079900/data/external/arxiv/2310.18864v1/anc/Fig5.dat",
    "4d8d94b3eb42201d664cbdf7c57525d2043e7a1571614791fd24338ef0399e31",
    "T-matrix model, arXiv:2310.18864",
)


def read_raa(files: Mapping[Reference, Path]) -> list[DataSet]:
    """Return the sets that `files` has. Their columns are centre, low, high, R_AA, then +- stat and +- syst."""
    sets = []
    for reference in (reference for reference in RAA if reference in files):
        name, lines = (
            reference.path.removeprefix(_COPIES),
            files[reference].read_text(encoding="utf-8").splitlines(),
        )
        state, axis = name[:2], "pt" if "_RAA_pT_" in name else "centrality"
        _, low, high, raa, *errors = np.loadtxt(lines).T
        fields = {
            "name": f"{state} against {axis} ({reference.source})",
            "system": next(system for mark, system in _SYSTEMS.items() if mark in name),
            "error": np.hypot(*np.abs(errors).reshape(2, 2, -1).mean(axis=1)).tolist(),
            "global_error": _STAR_GLOBAL[state, axis] if "STAR" in name else global_error(lines),
        }
        bins = {"low": low.tolist(), "high": high.tolist(), "raa": raa.tolist()}
        sets.append(DataSet.model_validate({"state": state, "axis": axis, **fields, **bins}))
    return sets


def read_gluon_shadowing(path: Path) -> Array:
    """Return the coefficients (Q, x, 4) of the last of the eight flavours."""
    return np.loadtxt(path, skiprows=1).reshape(8, 51, 51, 4)[-1]
