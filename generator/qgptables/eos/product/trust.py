"""The stage that compares a central model with the lattice, and so finds where it has status 0."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from qgptables.core.arrays import Array, rms
from qgptables.core.spec import NonNegative, Positive, Spec
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.spec import BlendedModel, ModelSpec
from qgptables.eos.physics.trained import TrainedModel
from qgptables.eos.physics.trust import NODE_DECIMALS, DiluteGas, TestedRegion, Trust
from qgptables.eos.product import comparisons, results
from qgptables.eos.product.comparisons import COMPARISONS, DENSITY_RATIOS, Comparison
from qgptables.lattice.flavour import PRESSURE, SECOND_ORDER
from qgptables.pipeline.stage import Input, Job, Stage
from qgptables.store.references import Reference
from qgptables.store.result import Result

_T_GEV = (np.arange(100, 601) / 1000).round(3)  # every domain holds these, and the data end sooner


class StatusRules(Spec):
    """How status 0 follows from the comparisons. Changing these retrains nothing."""

    most_pull: Positive
    """A lattice point at zero density that is further off takes status 0 from its temperature."""
    margin_over_t: NonNegative
    """Each mu/T may lie this far from the tested ones: the second order carries it there."""
    series_mu_b_over_t: NonNegative
    """The same for mu_B/T alone, where the tables at finite density have ended."""
    gas: DiluteGas


class StatusStage(StatusRules):
    central_stage: str


class _Subject(NamedTuple):
    """Quantities at zero density."""

    needed: Sequence[str]  # each must have data
    others: Sequence[str] = ()  # these too must agree, where they have any


_THERMODYNAMICS = _Subject((PRESSURE, "entropy", "cs2"), ("trace", "heat_capacity"))
# With isospin, four of the second-order susceptibilities fix all.
_SECOND_ORDER = _Subject(("BB", "QQ", "SS", "us"), (*SECOND_ORDER, "uu", "c_bs"))
_CUMULANTS = _Subject(("BBBB",))


class _Pulls(NamedTuple):
    comparison: Comparison
    t_gev: Array
    pulls: Array


def status_stage(model: ModelSpec, rules: StatusRules) -> Stage:
    central_stage = results.stage_name()
    gas = [Input(model.gas_stage, spec=[])] if isinstance(model, BlendedModel) else []
    return Stage(
        name=results.status_stage_name(),
        version=1,
        spec=StatusStage(**dict(rules), central_stage=central_stage),
        compute=_compute,
        seconds=2,
        inputs=[*gas, Input(central_stage, spec=["model"])],
        references=comparisons.REFERENCES,
    )


def _compute(spec: StatusStage, job: Job) -> Result:
    model = results.model_with(Trust({}, spec.gas), job.results, spec.central_stage)
    return results.trust_result(earned_trust(model, job.files, spec))


def earned_trust(model: TrainedModel, files: Mapping[Reference, Path], rules: StatusRules) -> Trust:
    found = list(_all_pulls(model, files))
    at_zero = [each for each in found if not each.comparison.mu_b_over_t]
    has_pressure = _agrees(_THERMODYNAMICS, at_zero, rules.most_pull)
    has_second_order = has_pressure & _agrees(_SECOND_ORDER, at_zero, rules.most_pull)
    has_cumulants = has_second_order & _agrees(_CUMULANTS, at_zero, rules.most_pull)
    neutral_ratio = np.nan_to_num(comparisons.predict(model, "c_bs", _T_GEV)) / 3

    def region(
        mu_b_over_t: Array | float, where: NDArray[np.bool_], otherwise: Array
    ) -> TestedRegion:
        margin = np.where(where, rules.margin_over_t, otherwise)
        along_mu_b = np.where(where, np.maximum(mu_b_over_t, margin), otherwise)
        return TestedRegion(_T_GEV, along_mu_b, margin, margin, neutral_ratio)

    nothing = np.full(len(_T_GEV), np.nan)
    zero_density_only = np.where(has_pressure, 0.0, np.nan)
    reach = _mu_b_reach(found, rules.series_mu_b_over_t)
    return Trust(
        tested={
            "status": region(reach, has_second_order, zero_density_only),
            "status_second_order": region(0, has_second_order, nothing),
            "status_cumulants": region(0, has_cumulants, nothing),
            "status_higher_orders": TestedRegion(_T_GEV, nothing, nothing, nothing, neutral_ratio),
        },
        gas=_followed_gas(model, rules.gas),
    )


def _all_pulls(model: Model, files: Mapping[Reference, Path]) -> Iterator[_Pulls]:
    for comparison in COMPARISONS:
        data = comparison.data(files, model.domain)
        if data and len(data.t_gev):
            pulls = data.pulls(comparison.predict(model, data.t_gev))
            yield _Pulls(comparison, data.t_gev.round(NODE_DECIMALS), pulls)


def _agrees(subject: _Subject, found: Sequence[_Pulls], most_pull: float) -> NDArray[np.bool_]:
    """Return the temperatures at which all that is needed has data, and none of them disagree."""
    agrees = np.ones(len(_T_GEV), dtype=bool)
    for quantity in subject.needed:
        sets = [each.t_gev for each in found if each.comparison.quantity == quantity]
        agrees &= _spanned_by(np.concatenate(sets))
    for each in found:
        if each.comparison.quantity in (*subject.needed, *subject.others):
            agrees &= np.interp(_T_GEV, each.t_gev, np.abs(each.pulls), 0, 0) <= most_pull
    return agrees


def _mu_b_reach(found: Sequence[_Pulls], series_mu_b_over_t: float) -> Array:
    """Return at each T the mu_B/T up to which every comparison at finite density passes."""
    reach = np.full(len(_T_GEV), series_mu_b_over_t)
    is_open = np.ones(len(_T_GEV), dtype=bool)
    for ratio in DENSITY_RATIOS:
        level = [each for each in found if each.comparison.mu_b_over_t == ratio]
        has_data = np.all([_spanned_by(each.t_gev) for each in level], axis=0) & bool(level)
        if ratio == DENSITY_RATIOS[0]:
            reach[has_data] = 0  # here the tables decide, and not the series
        is_open &= has_data & all(rms(each.pulls) <= each.comparison.limit for each in level)
        reach[is_open] = ratio
    return reach


def _spanned_by(t_gev: Array) -> NDArray[np.bool_]:
    return (t_gev.min() <= _T_GEV) & (t_gev.max() >= _T_GEV)


def _followed_gas(model: TrainedModel, gas: DiluteGas) -> DiluteGas:
    """A model that strays from its gas is trusted only where the gas alone applies."""
    if model.blend is None:
        return gas.model_copy(update={"until_gev": 0.0})
    distances = comparisons.distances_from_gas(model, model.blend.gas, gas.until_gev)
    if max(distances.values()) <= comparisons.MOST_DISTANCE_FROM_GAS:
        return gas
    alone_until_gev, _ = model.blend.window.t_range_gev
    return gas.model_copy(update={"until_gev": min(gas.until_gev, alone_until_gev)})
