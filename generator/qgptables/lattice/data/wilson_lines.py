"""HotQCD's Wilson lines, as effective masses from which the continuum has been subtracted."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from qgptables.core.arrays import Array
from qgptables.core.units import GEV_PER_MEV, HBARC_GEV_FM
from qgptables.store.references import Reference

_FOLDER = (
    "yenjie/HeftyTest/a4baca70385986ac6bf82d7f0cb7c02a4a079900/"
    "lattice/benchmark_wlc/data_subtracted"
)
_HASHES = {  # by T in MeV, and r in thousandths of a fm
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
        f"{_FOLDER}/Meff_sub_T{t_mev}_r0p{radius}.txt", sha256, WILSON_SOURCE
    )
    for (t_mev, radius), sha256 in _HASHES.items()
}
_LINEAR_UP_TO_TAU_T = 0.4  # later, the effective mass bends down


class EffectiveMass(NamedTuple):
    """The decay rate of one Wilson line from each time to the next, up to a common constant."""

    tau_per_gev: Array
    mass_gev: Array
    error_gev: Array

    @classmethod
    def read(cls, path: Path) -> Self:
        tau_fm, mass_gev, error_gev = np.loadtxt(path, unpack=True)
        return cls(tau_fm / HBARC_GEV_FM, mass_gev, error_gev)

    def intercept(self, t_gev: float) -> tuple[float, float]:
        """Return V_R and its error in GeV: the straight line through the early times, at tau = 0.

        The errors are strongly correlated and have no published covariance, so the first stands
        for all.
        """
        _, intercept_gev = self._line(t_gev)
        return intercept_gev, self.error_gev[0]

    def fall_per_step_gev(self, t_gev: float) -> float:
        """Return by how much that line falls in one step of the lattice."""
        slope, _ = self._line(t_gev)
        return abs(slope) * (self.tau_per_gev[1] - self.tau_per_gev[0])

    def _line(self, t_gev: float) -> Array:
        early = self.tau_per_gev * t_gev <= _LINEAR_UP_TO_TAU_T
        weights = 1 / self.error_gev[early]
        return np.polyfit(self.tau_per_gev[early], self.mass_gev[early], 1, w=weights)
