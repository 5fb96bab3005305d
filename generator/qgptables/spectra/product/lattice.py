"""The default method on real correlators, and how its peaks compare with other analyses."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from qgptables.lattice.data.wilson_lines import WILSON_LINES, WILSON_SOURCE, EffectiveMass
from qgptables.pipeline.product import Built
from qgptables.pipeline.stage import Job, Stage
from qgptables.spectra.data import catalogue
from qgptables.spectra.methods.preparation import prepare
from qgptables.spectra.methods.reconstruction import Request, reconstruction_of
from qgptables.spectra.methods.window import Window
from qgptables.spectra.product import results
from qgptables.spectra.product.results import LatticeStage
from qgptables.spectra.product.schemas import WILSON_FIGURES
from qgptables.spectra.product.settings import SpectraSettings
from qgptables.store.contents.checks import Check, judge
from qgptables.store.result import Result

_SECONDS_PER_CORRELATOR = 0.2  # on one core
_MOST_GROUND_STATE_ERROR = 0.02
_MOST_GROUND_STATE_PULL = 2
_MOST_GROUND_STATE_UNCERTAINTY = 0.01
_WILSON_LIMITS = {2: 1, 4: 0}  # by a number of sigmas, how many of the twelve may be further off


def stage(settings: SpectraSettings) -> Stage:
    names = settings.lattice.correlators
    return Stage(
        name=results.LATTICE,
        version=4,
        spec=LatticeStage(lattice=settings.lattice, method=settings.method),
        compute=_reconstruct,
        seconds=(len(names) + len(WILSON_LINES)) * _SECONDS_PER_CORRELATOR,
        references=catalogue.references_for(names),
    )


def _reconstruct(spec: LatticeStage, job: Job) -> Result:
    window = Window(omega_min=0, omega_top=spec.lattice.omega_top)
    spectra = []
    methods = {}
    for name in job.track(spec.lattice.correlators):
        source = catalogue.SOURCES[name]
        measured = source.read(job.files[source.reference])
        correlator = prepare(measured, source.kernel, tau_min=spec.lattice.tau_min.get(name))
        found = reconstruction_of(correlator, source.kernel, window, Request(), spec.method)
        spectrum = xr.Dataset({curve: ("omega", values) for curve, values in found.curves.items()})
        spectra.append(
            spectrum.assign(found.figures).assign(
                smearing=found.smearing,
                chi2=found.chi2,
                times=len(correlator.tau),
                positive_fits=found.positive_fits,
            )
        )
        methods[name] = found.method
    labels = results.lattice_labels(spec.lattice, spec.method.nodes)
    shape = (len(labels["temperature"]), len(labels["distance"]))
    lines = [_wilson_line(spec, job, *place) for place in sorted(WILSON_LINES)]
    wilson = {
        name: (("temperature", "distance"), np.reshape([line[name] for line in lines], shape))
        for name in lines[0]
    }
    data = xr.concat(spectra, "correlator").assign(wilson).assign_coords(labels)
    return Result(data, {"method": methods})


def _wilson_line(spec: LatticeStage, job: Job, t_gev: float, r_fm: float) -> dict[str, float]:
    path = job.files[WILSON_LINES[t_gev, r_fm]]
    correlator = catalogue.read_wilson_line(path)
    found = reconstruction_of(correlator, catalogue.WILSON_KERNEL, Window(), Request(), spec.method)
    peak = found.lowest_peak
    figures = (peak.energy.value, peak.energy.error, peak.width.value, peak.width.error)
    intercept, error = EffectiveMass.read(path).intercept(t_gev)
    pull = (peak.energy.value - intercept) / np.hypot(peak.energy.error, error)
    return dict(zip(WILSON_FIGURES, figures, strict=True)) | {"wilson_pull": pull}


def checks(built: Built) -> Iterator[Check]:
    data = built.results[results.LATTICE].data
    yield from _ground_state_checks(data)
    if "wilson_pull" in data:  # formats 1 and 2 have no Wilson lines
        yield from _wilson_checks(data)


def _wilson_checks(data: xr.Dataset) -> Iterator[Check]:
    for sigmas, most in _WILSON_LIMITS.items():
        misses = (~(abs(data["wilson_pull"]) <= sigmas)).sum().item()
        title = (
            f"Wilson lines: peaks that are not named within {sigmas} sigma of the effective "
            f"mass's intercept ({WILSON_SOURCE})"
        )
        yield judge(title, "validation", "fitted", misses, most)


def _ground_state_checks(data: xr.Dataset) -> Iterator[Check]:
    for name in data["correlator"].values.tolist():
        published = catalogue.SOURCES[name].ground_state
        if published is None:
            continue
        known = round(published.value, 4)
        peak, error = (data[f"lowest_peak{x}"].sel(correlator=name).item() for x in ("", "_error"))
        yield judge(
            f"{name}: relative distance of the lowest peak from aE = {known}",
            "validation",
            "independent",
            abs(peak / known - 1),
            _MOST_GROUND_STATE_ERROR,
        )
        if np.isfinite(error):
            pull = abs(peak - published.value) / np.hypot(error, published.error)
            yield judge(
                f"{name}: pull of that peak",
                "validation",
                "independent",
                pull,
                _MOST_GROUND_STATE_PULL,
            )
            title = f"{name}: relative error of that peak"
            yield judge(title, "finding", "identity", error / known, _MOST_GROUND_STATE_UNCERTAINTY)
