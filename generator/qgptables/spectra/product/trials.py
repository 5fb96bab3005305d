"""The default method on random spectra of every family, and what its claims are worth there."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd
import xarray as xr

from qgptables.core.arrays import Array, rms
from qgptables.core.errors import QgpTablesError
from qgptables.pipeline.stage import Job, Stage
from qgptables.spectra.data.families import Family, draw_mock
from qgptables.spectra.data.mocks import relative_error
from qgptables.spectra.data.truth import Truth
from qgptables.spectra.methods.figures.observables import SIGMAS_FOR_95_PERCENT
from qgptables.spectra.methods.figures.transport import half_gaussian
from qgptables.spectra.methods.preparation import prepare
from qgptables.spectra.methods.reconstruction import Reconstruction, Request, reconstruction_of
from qgptables.spectra.methods.window import Window
from qgptables.spectra.product import results
from qgptables.spectra.product.results import TrialsStage
from qgptables.spectra.product.settings import SpectraSettings
from qgptables.store.contents.checks import Check, judge
from qgptables.store.result import Result

_SECONDS_PER_MOCK = 0.1  # on one core
_SIGNAL_SHARE = 0.1  # the signal is where the smeared truth is above this share of its maximum
_FAR_OFF_SIGMAS = 5

_MOST_MEDIAN_ERRORS = {  # by a family's kind
    "breit_wigner": 0.06,
    "state_and_continuum": 0.33,
    "discrete": 0.20,
    "vector": 0.10,
    "electric": 0.10,
}
_WITH_A_STATE = ("state_and_continuum", "broad_peak", "discrete", "tower")
_MOST_MISSES = 0.1  # of a band or an interval, and of a state that is not named
_MOST_FAR_OFF = 0.02
_MOST_INVENTED = 0.03
_WRONG_SIGMAS = 4
_MOST_WRONG = 0.01
_MOST_BIAS = 0.4  # in sigmas
_RMS_PULLS = (0.6, 1.3)
_MOST_TRANSPORT_ERROR = 0.08


def stage(settings: SpectraSettings) -> Stage:
    spec = TrialsStage(trials=settings.trials, families=settings.families, method=settings.method)
    return Stage(
        name=results.TRIALS,
        version=2,
        spec=spec,
        compute=_score_families,
        seconds=len(spec.families) * spec.trials.mocks * _SECONDS_PER_MOCK,
    )


def _score_families(spec: TrialsStage, job: Job) -> Result:
    seeds = spec.trials.seed + np.arange(spec.trials.mocks)
    mocks = list(product(spec.families.values(), seeds))
    scores = [_score(family, int(seed), spec) for family, seed in job.track(mocks)]
    table = pd.DataFrame(scores)
    shape = (len(spec.families), len(seeds))
    variables = {
        name: (("family", "seed"), table[name].to_numpy().reshape(shape)) for name in table
    }
    return Result(xr.Dataset(variables, {"family": list(spec.families), "seed": seeds}))


def _score(family: Family, seed: int, spec: TrialsStage) -> dict[str, float]:
    try:
        truth, correlator = draw_mock(family, seed)
    except QgpTablesError:  # a chain that is refused as too short
        return {"peak": np.nan, "true_peak": 0.0}
    analysis = spec.method.analysis.model_copy(update={"rivals": ()})
    found = reconstruction_of(
        prepare(correlator, truth.kernel),
        truth.kernel,
        Window(),
        Request(smearing=spec.trials.smearing, oscillating=truth.partner_weights is not None),
        spec.method.model_copy(update={"analysis": analysis}),
    )
    peak, width = found.lowest_peak.energy, found.lowest_peak.width
    true_transport = truth.integral(lambda w: half_gaussian(w, found.transport_smearing) / w)
    transport_miss = found.transport.value - float(true_transport)
    return _score_band(truth, found) | {
        "describes_data": float(found.describes_data),
        "true_peak": truth.lowest_peak,
        "peak": peak.value,
        "peak_pull": (peak.value - truth.lowest_peak) / peak.error,
        "width_pull": (width.value - truth.lowest_width) / width.error,
        "transport_pull": transport_miss / found.transport.error,
        "transport_error": abs(transport_miss / float(true_transport)),
    }


def _score_band(truth: Truth, found: Reconstruction) -> dict[str, float]:
    omega = found.omega
    true = truth.smeared(omega, found.smearing)
    value, low, high = (found.curves[f"rho_smeared{edge}"] for edge in ("", "_low", "_high"))
    sigma = (high - low) / (2 * SIGMAS_FOR_95_PERCENT)
    is_covered = (low <= true) & (true <= high)
    has_peak = np.isfinite(truth.lowest_peak)
    top = np.abs(omega - truth.lowest_peak).argmin()
    return {
        "relative_error": float(relative_error(value, true)),
        "band_width": float(np.linalg.norm(high - low) / (2 * np.linalg.norm(true))),
        "coverage": is_covered[true > _SIGNAL_SHARE * true.max()].mean(),
        "covers_top": float(is_covered[top]) if has_peak else np.nan,
        "largest_pull": (np.abs(value - true) / sigma).max(),
    }


def checks(result: Result) -> Iterator[Check]:
    for name in result.data["family"].values.tolist():
        family = result.spec["families"][name]
        scores = {str(key): values.values for key, values in result.data.sel(family=name).items()}
        yield from _band_checks(name, family["kind"], scores)
        yield from _peak_checks(name, family["kind"], scores)
        if family["kind"] == "broad_peak":
            yield from _bias_checks(name, scores["peak_pull"])
        if "configurations" in family["noise"]:
            yield _pull_check(f"{name}: rms pull of the lowest peak", scores["peak_pull"])
        if np.isfinite(scores["transport_pull"]).any():
            yield from _transport_checks(name, scores)


def _band_checks(name: str, kind: str, scores: dict[str, Array]) -> Iterator[Check]:
    if most := _MOST_MEDIAN_ERRORS.get(kind):
        median = float(np.nanmedian(scores["relative_error"]))
        yield judge(f"{name}: median error of rho_smeared", "finding", "prior", median, most)
    misses = 1 - np.nanmean(scores["coverage"])
    yield judge(
        f"{name}: share of the signal outside the band", "validation", "prior", misses, _MOST_MISSES
    )
    far_off = (scores["largest_pull"] > _FAR_OFF_SIGMAS).mean()
    title = f"{name}: share of mocks with a point over {_FAR_OFF_SIGMAS} sigma off"
    yield judge(title, "validation", "prior", far_off, _MOST_FAR_OFF)


def _peak_checks(name: str, kind: str, scores: dict[str, Array]) -> Iterator[Check]:
    is_named = np.isfinite(scores["peak"])
    if np.isnan(scores["true_peak"]).all():
        title = f"{name}: share of mocks with an invented peak"
        yield judge(title, "validation", "prior", is_named.mean(), _MOST_INVENTED)
        return
    title = f"{name}: share of lowest peaks' tops outside the band"
    yield judge(title, "validation", "prior", 1 - np.nanmean(scores["covers_top"]), _MOST_MISSES)
    if kind in _WITH_A_STATE:
        title = f"{name}: share of lowest states not named"
        yield judge(title, "finding", "prior", 1 - is_named.mean(), _MOST_MISSES)
    for figures, variable in [("named peaks", "peak_pull"), ("their widths", "width_pull")]:
        if len(pulls := _finite(scores[variable])):
            title = f"{name}: share of {figures} over 2 sigma off"
            yield judge(title, "validation", "prior", (np.abs(pulls) > 2).mean(), _MOST_MISSES)


def _bias_checks(name: str, all_pulls: Array) -> Iterator[Check]:
    """A bias would be published as a thermal shift of the mass."""
    if not len(pulls := _finite(all_pulls)):
        return
    title = f"{name}: share of named peaks over {_WRONG_SIGMAS} sigma off"
    yield judge(title, "validation", "prior", (np.abs(pulls) > _WRONG_SIGMAS).mean(), _MOST_WRONG)
    title = f"{name}: mean pull of the lowest peak"
    yield judge(title, "validation", "prior", pulls.mean(), _MOST_BIAS, lower_limit=-_MOST_BIAS)


def _pull_check(title: str, pulls: Array) -> Check:
    least, most = _RMS_PULLS
    rms_pull = rms(_finite(pulls)) if np.isfinite(pulls).any() else None
    return judge(title, "validation", "prior", rms_pull, most, lower_limit=least)


def _finite(values: Array) -> Array:
    return values[np.isfinite(values)]


def _transport_checks(name: str, scores: dict[str, Array]) -> Iterator[Check]:
    yield _pull_check(f"{name}: rms pull of the transport coefficient", scores["transport_pull"])
    title = f"{name}: median error of the transport coefficient"
    median = float(np.nanmedian(scores["transport_error"]))
    yield judge(title, "finding", "prior", median, _MOST_TRANSPORT_ERROR)
