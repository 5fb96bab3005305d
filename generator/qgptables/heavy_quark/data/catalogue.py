"""The published R_AA, and the other reference data of the heavy-quark model."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from qgptables.core.arrays import Array
from qgptables.heavy_quark.data.hepdata import qualifiers_in
from qgptables.heavy_quark.data.qualifiers import global_error
from qgptables.heavy_quark.forward.observables import Upsilon
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.store.references import Reference

_COPIES = "boundino/drawRAAplots/07893b357644beca13f2347a6818fa2bc8e9e39f/Alltime/dat_dqRAA"
_EPS09S_SHAPE = (8, 51, 51, 4)  # flavour, Q, x, coefficient
_EPS09S_GLUON = 7
T_MATRIX_GEV = 0.293
_T_MATRIX_COLUMNS = (0, 3)  # r, and V_R at that temperature


class _RaaTable(NamedTuple):
    system: str
    state: Upsilon
    axis: Literal["centrality", "pt"]
    file: str
    sha256: str
    source: str
    global_error: float | None = None  # from the paper, where the copy of the table has lost it

    @property
    def reference(self) -> Reference:
        return Reference(f"{_COPIES}/Upsilon{self.file}.csv", self.sha256, self.source)


_RAA_TABLES = (
    _RaaTable(
        system="pbpb_5020",
        state="1S",
        axis="centrality",
        file="1S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
        sha256="acf653aac7afaab6beda011473459ab57b7248bcd4c69f1c5c4ef0f92f1b2727",
        source="CMS, arXiv:1805.09215",
    ),
    _RaaTable(
        system="pbpb_5020",
        state="1S",
        axis="pt",
        file="1S_RAA_pT_PbPb_5TeV_CMS_cent-0-100_absy-lt-2p4",
        sha256="93a622788e3b88991985bff57cbc5eacd6598451975842e8c8e0bc35515807a9",
        source="CMS, arXiv:1805.09215",
    ),
    _RaaTable(
        system="pbpb_5020",
        state="2S",
        axis="centrality",
        file="2S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
        sha256="f5884c8ac08c615e814268ab1b3a91187922c0dbad6c3d900295bf5d19898b2e",
        source="CMS, arXiv:2303.17026",
    ),
    _RaaTable(
        system="pbpb_5020",
        state="2S",
        axis="pt",
        file="2S_RAA_pT_PbPb_5TeV_CMS_cent-0-90_absy-lt-2p4",
        sha256="383fd68994303d63761c757acbc1cbb341cf6547771663058279df073bfb7c09",
        source="CMS, arXiv:2303.17026",
    ),
    _RaaTable(
        system="pbpb_5020",
        state="3S",
        axis="centrality",
        file="3S_RAA_cent_PbPb_5TeV_CMS_pT-lt-30_absy-lt-2p4",
        sha256="2f7654e484064999773307fe087f32fc4e86e4944cd7314dcd8899fa7ab9d7b5",
        source="CMS, arXiv:2303.17026",
    ),
    _RaaTable(
        system="pbpb_5020",
        state="3S",
        axis="pt",
        file="3S_RAA_pT_PbPb_5TeV_CMS_cent-0-90_absy-lt-2p4",
        sha256="9ae40993d30d1b8e342bb6c0826ed2c9151d2ae85197628d232b07611e336e7b",
        source="CMS, arXiv:2303.17026",
    ),
    _RaaTable(
        system="pbpb_2760",
        state="1S",
        axis="centrality",
        file="1S_RAA_cent_PbPb_2p76TeV_CMS_pT-lt-20_absy-lt-2p4",
        sha256="c6a69f9a7bce2edb8b2e57aadde8b555d238fa885253a86e44aab6156419cc13",
        source="CMS, arXiv:1611.01510",
    ),
    _RaaTable(
        system="pbpb_2760",
        state="1S",
        axis="pt",
        file="1S_RAA_pT_PbPb_2p76TeV_CMS_cent-0-100_absy-lt-2p4",
        sha256="9dfa04a505866857961c46b33d080b2708bed298d785c3bf321925858b0bdb94",
        source="CMS, arXiv:1611.01510",
    ),
    _RaaTable(
        system="pbpb_2760",
        state="2S",
        axis="centrality",
        file="2S_RAA_cent_PbPb_2p76TeV_CMS_pT-lt-20_absy-lt-2p4",
        sha256="caa6fa25dd512d1c54184654f77ba4fe40e357a68f84b5f3c79b534a1a1c695d",
        source="CMS, arXiv:1611.01510",
    ),
    _RaaTable(
        system="pbpb_2760",
        state="2S",
        axis="pt",
        file="2S_RAA_pT_PbPb_2p76TeV_CMS_cent-0-100_absy-lt-2p4",
        sha256="81f7d71c7b2957c2c1b4ea12b03182acc5d39b6bd8f6ebbbdcfffcf2abed46a6",
        source="CMS, arXiv:1611.01510",
    ),
    _RaaTable(
        system="auau_200",
        state="1S",
        axis="centrality",
        file="1S_RAA_cent_AuAu_200GeV_STAR_pT-lt-10_absy-lt-1",
        sha256="bf2551228b24e0cb5b16410f8394f0fd3c066307216bec8bc55cf8b154124181",
        source="STAR, arXiv:2207.06568",
        global_error=0.2,
    ),
    _RaaTable(
        system="auau_200",
        state="1S",
        axis="pt",
        file="1S_RAA_pT_AuAu_200GeV_STAR_cent-0-60_absy-lt-1",
        sha256="554cd438e1ae49d8924956d0e83e176515a38fab1b1b931326a7045219914431",
        source="STAR, arXiv:2207.06568",
        global_error=0.068,
    ),
    _RaaTable(
        system="auau_200",
        state="2S",
        axis="centrality",
        file="2S_RAA_cent_AuAu_200GeV_STAR_pT-lt-10_absy-lt-1",
        sha256="e6f2abb61ae90c1da77af576adf22402a9376354566aec7ee82aead423b0dcdb",
        source="STAR, arXiv:2207.06568",
        global_error=0.205,
    ),
    _RaaTable(
        system="auau_200",
        state="2S",
        axis="pt",
        file="2S_RAA_pT_AuAu_200GeV_STAR_cent-0-60_absy-lt-1",
        sha256="d03dd467dcef9326d4d7202f7045151e048499e73db5ca76021129ce4fe8a294",
        source="STAR, arXiv:2207.06568",
        global_error=0.068,
    ),
)
MEASURED_SYSTEMS = frozenset(table.system for table in _RAA_TABLES)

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


def raa_references(systems: Collection[str]) -> list[Reference]:
    """Return the published tables of these systems."""
    return [table.reference for table in _RAA_TABLES if table.system in systems]


def read_raa(files: Mapping[Reference, Path]) -> list[DataSet]:
    """Return the published sets that `files` has."""
    tables = (table for table in _RAA_TABLES if table.reference in files)
    return [_read_set(table, files[table.reference]) for table in tables]


def _read_set(table: _RaaTable, path: Path) -> DataSet:
    lines = path.read_text(encoding="utf-8").splitlines()
    _centre, low, high, raa, *errors = np.loadtxt(lines).T
    stat_up, stat_down, syst_up, syst_down = np.abs(errors)
    return DataSet(
        name=f"{table.state} against {table.axis} ({table.source})",
        system=table.system,
        state=table.state,
        axis=table.axis,
        low=low.tolist(),
        high=high.tolist(),
        raa=raa.tolist(),
        error=np.hypot((stat_up + stat_down) / 2, (syst_up + syst_down) / 2).tolist(),
        global_error=table.global_error or global_error(qualifiers_in(lines), table.state) or 0.0,
    )


def read_gluon_shadowing(path: Path) -> Array:
    """Return EPS09s's coefficients of the gluon, (Q, x, coefficient)."""
    return np.loadtxt(path, skiprows=1).reshape(_EPS09S_SHAPE)[_EPS09S_GLUON]


def read_t_matrix(path: Path) -> tuple[Array, Array]:
    """Return r in fm, and the T-matrix model's V_R in GeV at `T_MATRIX_GEV`."""
    r_fm, real_gev = np.loadtxt(path, usecols=_T_MATRIX_COLUMNS, unpack=True)
    return r_fm, real_gev
