"""Which lattice points are trained on. Everything else in the catalogue is kept for testing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from qgptables.lattice.data import catalogue, fourth_order
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.fit.spec import DataWeights
from qgptables.store.references import Reference

TRAINING_REFERENCES = (
    catalogue.WB_EOS,
    catalogue.WB_BARYON,
    catalogue.WB_SECOND_ORDER,
    catalogue.WB_OFF_DIAGONAL,
    catalogue.WB_NEUTRAL,
    catalogue.WB_HIGHER_ORDER,
    catalogue.WB_FOURTH_ORDER,
)


def training_set(files: Mapping[Reference, Path], trust: DataWeights) -> list[Measurement]:
    """Return all that the fit may see. It is all at zero chemical potential."""
    measurements = [
        measurement
        for reference in TRAINING_REFERENCES
        for measurement in _trained_on(reference, files[reference], trust)
    ]
    for each in fourth_order.MEASUREMENTS:
        # With the value's sign, a shift by the errors scales these related curves alike.
        error = np.copysign(np.hypot(each.error, trust.fourth_order_error * each.value), each.value)
        measurements.append(replace(each, error=error))
    return measurements


def _trained_on(reference: Reference, path: Path, trust: DataWeights) -> list[Measurement]:
    if reference == catalogue.WB_NEUTRAL:
        return [read_finite_density(reference, path)[0.0]["SS"]]
    table = read_zero_density(reference, path)
    if reference == catalogue.WB_HIGHER_ORDER:
        chi_400 = table["BBBB"]
        error = np.hypot(chi_400.error, trust.finite_spacing_error * chi_400.value)
        return [replace(chi_400, error=error)]
    if reference == catalogue.WB_FOURTH_ORDER:
        return [table["BBBB"].between(trust.old_chi4_from_gev)]
    # The energy density follows from the pressure and the trace anomaly, so it would count twice.
    return [measurement for quantity, measurement in table.items() if quantity != "energy"]
