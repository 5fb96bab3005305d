"""The lattice points that the networks are fitted to."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from qgptables.lattice.data.catalogue import WB_BARYON, WB_EOS, WB_NEUTRAL, WB_SECOND_ORDER
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import Measurement
from qgptables.quasiparticles.training.spec import DataSelection
from qgptables.store.references import Reference

LATTICE_REFERENCES = (WB_EOS, WB_BARYON, WB_NEUTRAL, WB_SECOND_ORDER)


def lattice_points(
    files: Mapping[Reference, Path], selection: DataSelection
) -> dict[str, Measurement]:
    """Return s/T^3, chi2_B and chi2_S, named as in the tables; nothing if a file is missing."""
    if not all(reference in files for reference in LATTICE_REFERENCES):
        return {}
    new_chi2_s = read_finite_density(WB_NEUTRAL, files[WB_NEUTRAL])[0.0]["SS"]
    old_chi2_s = read_zero_density(WB_SECOND_ORDER, files[WB_SECOND_ORDER])["SS"]
    points = {
        "entropy_over_t3": read_zero_density(WB_EOS, files[WB_EOS])["entropy"],
        "chi2_b": read_zero_density(WB_BARYON, files[WB_BARYON])["BB"],
        "chi2_s": _joined(new_chi2_s, old_chi2_s.between(selection.old_chi2_s_from_gev)),
    }
    return {name: measurement.between(selection.from_gev) for name, measurement in points.items()}


def _joined(first: Measurement, second: Measurement) -> Measurement:
    return replace(
        first,
        t_gev=np.concatenate([first.t_gev, second.t_gev]),
        value=np.concatenate([first.value, second.value]),
        error=np.concatenate([first.error, second.error]),
    )
