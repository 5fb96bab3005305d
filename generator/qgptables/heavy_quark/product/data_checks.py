"""The fit `joint` against data: R_AA that were fitted or left out, 3S/2S, p+Pb and Wilson lines."""

from collections.abc import Iterator

import numpy as np

from qgptables.core.arrays import Array, rms
from qgptables.heavy_quark.data import catalogue, comparisons
from qgptables.heavy_quark.forward.cold_matter import mean_shadowing_effect
from qgptables.heavy_quark.forward.observables import UPSILONS
from qgptables.heavy_quark.forward.quarkonium.potential import Potential
from qgptables.heavy_quark.inference.measurements import DataSet
from qgptables.heavy_quark.inference.wilson_lines import WilsonLines
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.bands import PotentialDraws, predicted_system
from qgptables.heavy_quark.product.settings import JOINT
from qgptables.lattice.data.wilson_lines import WILSON_LINES, WILSON_SOURCE
from qgptables.pipeline.product import Built
from qgptables.store.contents.checks import Check, Evidence, judge
from qgptables.store.result import Results

_MOST_CHI2_PER_POINT = 0.8
_MOST_OF_ONE_SET = 1.7
_MOST_LEFT_OUT = 1.5
_MOST_NUISANCE_SIGMAS = 1
_MOST_P_PB_SIGMAS = 2
_MOST_WILSON_PULL = 1.2
_MOST_RATIO_CHI2 = 1.5
_SUPPRESSED_BELOW = 0.8


def data_checks(built: Built) -> Iterator[Check]:
    yield from _median_against_data(built)
    yield from _nuisances(built.results)
    yield from _left_out(built)
    yield from _cold_matter(built)
    yield _wilson_lines(built)
    yield from _ratio_against_data(built)
    yield _order_of_suppression(built)


def fitted_sets(built: Built) -> list[DataSet] | None:
    """Return None if some of the published ones are not to be had."""
    data = built.settings.data
    if not data.published:
        return list(data.sets)
    references = catalogue.raa_references(built.settings.systems)
    if not set(references) <= set(built.files):
        return None
    published = catalogue.read_raa({each: built.files[each] for each in references})
    return [*published, *data.sets]


def _median_against_data(built: Built) -> Iterator[Check]:
    overall = worst = None
    if sets := fitted_sets(built):
        squares = [_squared_pulls(built.results, data) for data in sets]
        overall = np.concatenate(squares).mean()
        worst = max(each.mean() for each in squares)
    subject = "the median R_AA against data, with no shifts and point-to-point errors only"
    yield judge(
        f"{subject}: chi-squared per point", "validation", "fitted", overall, _MOST_CHI2_PER_POINT
    )
    yield judge(
        f"{subject}: that of the worst set", "validation", "fitted", worst, _MOST_OF_ONE_SET
    )


def _squared_pulls(stored: Results, data: DataSet) -> Array:
    state = UPSILONS.index(data.state)
    raa = results.predictive_from(stored, data.system).map(lambda part: part[:, state])
    in_bins = data.bins.averages(raa, *predicted_system(stored, data.system))
    return ((np.median(in_bins, axis=0) - data.raa) / data.error) ** 2


def _nuisances(stored: Results) -> Iterator[Check]:
    extras = results.extras_from(stored, JOINT)
    sigmas = {name: draws.mean() for name, draws in extras.items()}
    sigma_mb = sigmas.pop("sigma_abs")
    del sigmas["regeneration"]  # its prior has no centre
    if absorption := results.assumptions_of(stored, JOINT).absorption:
        sigmas["sigma_abs"] = (sigma_mb - absorption.mean_mb) / absorption.error_mb
    for name, shift in sigmas.items():
        title = f"{JOINT}: {name}, in sigma from its prior's centre"
        yield judge(title, "finding", "fitted", abs(shift), _MOST_NUISANCE_SIGMAS)


def _left_out(built: Built) -> Iterator[Check]:
    scores = {
        name: built.results[results.stage_name("left_out", name)].data
        for name in built.settings.left_out_systems
    }
    gains: dict[str, float] = {}
    for name, score in scores.items():
        whole = score.sel(without=results.WHOLE_MODEL)
        title = f"{name}, predicted from the other systems: chi-squared per point, with the band"
        yield judge(
            title, "validation", "independent", whole["chi2_per_point"].item(), _MOST_LEFT_OUT
        )
        for part, density in score["log_density"].to_series().drop(results.WHOLE_MODEL).items():
            gains[str(part)] = gains.get(str(part), 0) + whole["log_density"].item() - density
    for part, gain in gains.items():
        title = f"gain by {part} in the log density of the left-out systems"
        yield judge(title, "finding", "independent", gain, None, lower_limit=0)


def _cold_matter(built: Built) -> Iterator[Check]:
    """Over all events and at mid-rapidity, the factor in A+A is the square of that in p+A."""
    name = comparisons.R_PPB_SYSTEM
    if name not in built.settings.systems:
        return
    system, nodes = predicted_system(built.results, name)
    in_aa = 1 + mean_shadowing_effect(system, nodes, results.dipoles_from(built.results, name))
    ours = np.sqrt(in_aa)
    our_error = system.shadowing_error.size / (2 * ours)
    for state, reference in comparisons.R_PPB.items():
        pull = None
        if path := built.files.get(reference):
            measured, error = comparisons.read_r_ppb(path, state)
            pull = abs(measured - ours) / np.hypot(error, our_error)
        title = f"cold-matter factor against R_pPb of the {state}: pull ({reference.source})"
        yield judge(title, "finding", "independent", pull, _MOST_P_PB_SIGMAS)


def wilson_lines_of(built: Built) -> WilsonLines | None:
    """Return them with the errors that `joint` gives them, or None if a file is not to be had."""
    if not set(WILSON_LINES.values()) <= set(built.files):
        return None
    fit = built.settings.assumptions.joint.wilson_lines
    return comparisons.read_wilson_lines(built.files, fit.extraction_steps if fit else 0)


def _wilson_lines(built: Built) -> Check:
    """Only changes with T count, from the coldest line at each r."""
    pull = None
    if lattice := wilson_lines_of(built):
        draws = PotentialDraws.of_fit(built.results, JOINT)
        potential = Potential(*draws.parameters.T)
        misses_gev = np.median(
            lattice.misses_gev(draws.vacuum, potential.a4, potential.t_switch), axis=0
        )
        errors_gev = np.hypot(lattice.error_gev[1:], lattice.error_gev[0])
        pull = rms((misses_gev[1:] - misses_gev[0]) / errors_gev)
    title = (
        f"{JOINT}: median V_R against the Wilson lines, in its change with T at each r: "
        f"rms pull, with the extraction's error ({WILSON_SOURCE})"
    )
    is_fitted = results.assumptions_of(built.results, JOINT).wilson_lines
    if not built.settings.data.published:  # a fit to the user's data alone does not claim V_R
        return judge(title, "finding", "independent", pull, _MOST_WILSON_PULL)
    evidence: Evidence = "fitted" if is_fitted else "independent"
    return judge(title, "validation", evidence, pull, _MOST_WILSON_PULL)


def _ratio_against_data(built: Built) -> Iterator[Check]:
    name = comparisons.RATIO_SYSTEM
    if name not in built.settings.systems:
        return
    chi2 = None
    if path := built.files.get(comparisons.RATIO_3S_2S):
        bins, measured, error = comparisons.read_ratio_3s_2s(path)
        raa = results.predictive_from(built.results, name)
        _, second, third = bins.averages(raa, *predicted_system(built.results, name)).swapaxes(0, 1)
        chi2 = np.mean(((np.median(third / second, axis=0) - measured) / error) ** 2)
    title = (
        "the median 3S/2S, which is not fitted but has the fitted events: chi-squared per point "
        f"({comparisons.RATIO_3S_2S.source})"
    )
    yield judge(title, "validation", "fitted", chi2, _MOST_RATIO_CHI2)


def _order_of_suppression(built: Built) -> Check:
    """The 3S is larger and less bound, so a medium that melts the 2S must melt it more."""
    ratios = [np.zeros(1)]
    for name in results.subjects_in(built.results, "dipoles"):
        raa = results.predictive_from(built.results, name)
        _, second, third = raa.joined().swapaxes(0, 1)
        is_suppressed = np.median(second, axis=0) < _SUPPRESSED_BELOW
        ratios.append(np.median(third / second, axis=0)[is_suppressed])
    title = f"largest median 3S/2S in any system, where the 2S is under {_SUPPRESSED_BELOW}"
    return judge(title, "validation", "identity", np.concatenate(ratios).max(), 1)
