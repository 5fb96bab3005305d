"""Which lattice points are trained on. Everything else in the catalogue is kept for testing."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_finite_density, read_zero_density
from qgptables.lattice.fit.measurement import Measurement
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


def trained_on(reference: Reference, path: Path) -> list[Measurement]:
    """Return the part of one of `TRAINING_REFERENCES` that the fit may see."""
    if reference == catalogue.WB_NEUTRAL:
        return [read_finite_density(reference, path)[0.0]["SS"]]
    table = read_zero_density(reference, path)
    if reference == catalogue.WB_HIGHER_ORDER:
        return [table["BBBB"]]
    if reference == catalogue.WB_FOURTH_ORDER:
        return [table["BBBB"].between(0.225)]  # below, newer data put the peak 30% higher
    return [measurement for quantity, measurement in table.items() if quantity != "energy"]


def training_set(files: Mapping[Reference, Path]) -> list[Measurement]:
    measurements = []
    for reference in TRAINING_REFERENCES:
        for measurement in trained_on(reference, files[reference]):
            # These points are not continuum extrapolated, so their errors are too small.
            finite_spacing = reference == catalogue.WB_HIGHER_ORDER
            measurements.append(
                replace(measurement, error=measurement.tolerance) if finite_spacing else measurement
            )
    return measurements
