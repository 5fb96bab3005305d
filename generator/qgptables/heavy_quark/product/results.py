"""How the heavy-quark stages' results are stored, and the parts of them that others can use."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from qgptables.core.arrays import Array
from qgptables.heavy_quark.forward.collision.medium import Medium, Storage
from qgptables.heavy_quark.forward.dipoles import Dipoles, Timing
from qgptables.heavy_quark.forward.observables import PARTS, UPSILONS, ByNode, Nodes
from qgptables.heavy_quark.forward.quarkonium.potential import PARAMETERS, Ranges
from qgptables.heavy_quark.forward.quarkonium.schroedinger import Histories
from qgptables.heavy_quark.forward.suppression import Bottomonium
from qgptables.heavy_quark.inference.design import Solved
from qgptables.heavy_quark.inference.emulator import Cnn, Emulator, Layer, Layers, OutputLayout
from qgptables.heavy_quark.inference.measurements import Coverage
from qgptables.heavy_quark.inference.posterior import Closure, FittedSet, Posterior
from qgptables.heavy_quark.inference.spec import Assumptions
from qgptables.pipeline.stage import Input
from qgptables.store.result import Result, Results

CLOSURE_STAGE = "hq_closure"
PREDICTIVE_STAGE = "hq_predictive"
WHOLE_MODEL = "nothing"  # what the model that predicts a left-out system goes without

Step = Literal["medium", "dipoles", "design", "emulator", "fit", "left_out", "prediction", "states"]
Role = Literal["training", "held_out"]  # of a potential in the design

_Variables = dict[str, tuple[tuple[str, ...], Any]]
_MEDIUM_AXES = ("tau", "x", "y")
_CELL_DIMS = ("impact_parameter", "pt", "history")
_RAA_DIMS = ("variant", "state")
_HIDDEN_LAYERS = ("first", "second", "dense")
_LABELS: dict[str, list[Any]] = {
    "variant": list(PARTS),
    "state": list(UPSILONS),
    "parameter": list(PARAMETERS),
}


def stage_name(step: Step, subject: str) -> str:
    """`subject` is the name of a system, or of a fit."""
    return f"hq_{step}_{subject}"


def subjects_in(results: Results, step: Step) -> list[str]:
    """Return the systems or fits for which these results hold this step."""
    prefix = stage_name(step, "")
    return sorted(name.removeprefix(prefix) for name in results if name.startswith(prefix))


# Each input is all that the reader of the same name needs.


def media_input(system: str) -> Input:
    return Input(stage_name("medium", system), spec=["storage"])


def dipoles_input(system: str) -> Input:
    return Input(stage_name("dipoles", system), spec=["nodes", "timing"])


def solved_input(system: str, role: Role) -> Input:
    variables = [f"{role}_scaled", f"{role}_raa_impact", f"{role}_raa_pt"]
    return Input(stage_name("design", system), variables, spec=["nodes"])


def emulator_input(system: str) -> Input:
    return Input(stage_name("emulator", system), spec=["nodes", "ranges", "offset"])


def draws_input(fit: str) -> Input:
    return Input(stage_name("fit", fit), ["draws", "extras"], spec=[])


def media_from(results: Results, system: str, nodes: Nodes) -> list[Medium]:
    """Return the medium at each node of impact parameter."""
    result = results[stage_name("medium", system)]
    storage = result.spec_of("storage", Storage)
    media = []
    for b_fm in nodes.impact_fm:
        data = result.data.sel(impact_parameter=b_fm, axis=list(_MEDIUM_AXES))
        filled = dict(zip(_MEDIUM_AXES, map(slice, data["size"].values), strict=True))
        quanta = data["temperature_quanta"].isel(filled).transpose(*_MEDIUM_AXES)
        medium = Medium(
            t_gev=storage.quantum_gev * quanta.values,
            origin_fm=data["origin_fm"].values,
            step_fm=data["step_fm"].values,
            floor_gev=storage.floor_gev,
        )
        media.append(medium)
    return media


def hottest_medium_gev(results: Results, system: str) -> float:
    result = results[stage_name("medium", system)]
    quanta = float(result.data["temperature_quanta"].max())
    return result.spec_of("storage", Storage).quantum_gev * quanta


def dipoles_from(results: Results, system: str) -> Dipoles:
    result = results[stage_name("dipoles", system)]
    timing = result.spec_of("timing", Timing)
    t_gev = _read(result.data, "temperature_gev", ("history", "time"))
    has_cells = "cell_weight" in result.data
    nodes = result.spec_of("nodes", Nodes)
    return Dipoles(
        histories=Histories(t_gev, timing.step_fm, timing.formation_fm),
        weights=_read_by_node(result, "weight", ("history",)).map(np.transpose),
        shadowing=_read_by_node(result, "shadowing", ()),
        cell_weights=_read(result.data, "cell_weight", _CELL_DIMS, nodes) if has_cells else None,
    )


def solved_from(results: Results, system: str, role: Role) -> Solved:
    result = results[stage_name("design", system)]
    return Solved(
        scaled=_read(result.data, f"{role}_scaled", (role, "parameter")),
        raa=_read_by_node(result, f"{role}_raa", (role, *_RAA_DIMS)),
    )


def emulator_from(results: Results, system: str) -> Emulator:
    result = results[stage_name("emulator", system)]
    layout = OutputLayout(result.spec_of("nodes", Nodes))

    def outputs(name: str, *dims: str) -> Array:
        return layout.flatten(_read_by_node(result, name, (*dims, *_RAA_DIMS)))

    layers = {
        name: Layer(result.data[f"{name}_weight"].values, result.data[f"{name}_bias"].values)
        for name in _HIDDEN_LAYERS
    }
    layers["output"] = Layer(outputs("output_weight", "dense_unit"), outputs("output_bias"))
    return Emulator(
        cnn=Cnn(Layers(**layers), result.spec_of("offset", float)),
        layout=layout,
        ranges=result.spec_of("ranges", Ranges),
        residuals=outputs("residual", "check"),
    )


def draws_from(results: Results, fit: str) -> Array:
    """Return the parameters (chain, draw, parameter)."""
    return _read(results[stage_name("fit", fit)].data, "draws", ("chain", "draw", "parameter"))


def pooled_draws_from(results: Results, fit: str) -> Array:
    """Return the parameters (draw, parameter), one chain after another."""
    return np.concatenate(draws_from(results, fit))


def extras_from(results: Results, fit: str) -> dict[str, Array]:
    """Return what was fitted beside the potential, by name, each as (chain, draw)."""
    extras = results[stage_name("fit", fit)].data["extras"].transpose("extra", "chain", "draw")
    return dict(zip(extras["extra"].values.tolist(), extras.values.astype(float), strict=True))


def posterior_from(results: Results, fit: str) -> Posterior:
    data = results[stage_name("fit", fit)].data
    sets = [_fitted_set(data.isel(data_set=index)) for index in range(data.sizes["data_set"])]
    return Posterior(
        draws=draws_from(results, fit),
        extras=extras_from(results, fit),
        log_likelihood=_read(data, "log_likelihood", ("chain", "draw")),
        best=_read(data, "best", ("parameter",)),
        importance_means=_read(data, "importance_means", ("parameter",)),
        chi2=data["chi2"].item(),
        sets=sets,
    )


def _fitted_set(row: xr.Dataset) -> FittedSet:
    return FittedSet(
        name=row["set_name"].item(),
        system=row["set_system"].item(),
        state=row["set_state"].item(),
        points=row["set_points"].item(),
        coverage=Coverage(*(row[f"covered_{field}"].item() for field in Coverage._fields)),
        chi2=row["set_chi2"].item(),
    )


def assumptions_of(results: Results, fit: str) -> Assumptions:
    return results[stage_name("fit", fit)].spec_of("assumptions", Assumptions)


def prior_of(results: Results, fit: str) -> Ranges:
    return results[stage_name("fit", fit)].spec_of("prior", Ranges)


def bottomonium_of(results: Results, fit: str) -> Bottomonium:
    return results[stage_name("fit", fit)].spec_of("bottomonium", Bottomonium)


def closure_from(results: Results) -> Closure:
    data = results[CLOSURE_STAGE].data
    return Closure(
        ranks=_read(data, "ranks", ("held_out", "parameter")),
        paper_draws=_read(data, "paper_draws", ("draw", "parameter")),
    )


def predictive_of(results: Results, system: str) -> Result:
    """Return the result that holds this system's R_AA."""
    own = stage_name("prediction", system)
    return results[own if own in results else PREDICTIVE_STAGE]


def predictive_from(results: Results, system: str) -> ByNode:
    """Return the R_AA of draws of the joint posterior, (draw, state, node)."""
    own = Input(PREDICTIVE_STAGE, labels={"system": system}).part_of(predictive_of(results, system))
    return _read_by_node(own, "raa", ("draw", "state"))


def media_result(media: Sequence[Medium], impact_fm: Sequence[float], storage: Storage) -> Result:
    """Each medium has its own grid. Past its `size`, the common array holds zeros."""
    sizes = np.array([medium.t_gev.shape for medium in media])
    quanta = np.zeros((len(media), *sizes.max(axis=0)), np.uint16)
    for padded, medium in zip(quanta, media, strict=True):
        padded[tuple(map(slice, medium.t_gev.shape))] = np.round(medium.t_gev / storage.quantum_gev)
    per_axis = ("impact_parameter", "axis")
    variables = {
        "temperature_quanta": (("impact_parameter", *_MEDIUM_AXES), quanta),
        "size": (per_axis, sizes),
        "origin_fm": (per_axis, [medium.origin_fm for medium in media]),
        "step_fm": (per_axis, [medium.step_fm for medium in media]),
    }
    labels = {"impact_parameter": list(impact_fm), "axis": list(_MEDIUM_AXES)}
    return Result(xr.Dataset(variables, labels))


def dipoles_result(dipoles: Dipoles, nodes: Nodes, timing: Timing) -> Result:
    assert dipoles.cell_weights is not None
    t_gev = dipoles.histories.t_gev
    variables = {
        "temperature_gev": (("history", "time"), t_gev),
        **_by_node("weight", ("history",), dipoles.weights.map(np.transpose)),
        **_by_node("shadowing", (), dipoles.shadowing),
        "cell_weight": (_CELL_DIMS, _single_precision(dipoles.cell_weights)),
    }
    times_fm = timing.formation_fm + timing.step_fm * np.arange(t_gev.shape[1])
    return Result(_labelled(variables, nodes).assign_coords(time=times_fm))


def design_result(design: Mapping[Role, Solved], nodes: Nodes) -> Result:
    variables: _Variables = {}
    for role, (scaled, raa) in design.items():
        variables[f"{role}_scaled"] = ((role, "parameter"), scaled)
        variables |= _by_node(f"{role}_raa", (role, *_RAA_DIMS), raa.map(_single_precision))
    return Result(_labelled(variables, nodes))


def emulator_result(emulator: Emulator, components: int) -> Result:
    variables: _Variables = {}
    for name in _HIDDEN_LAYERS:
        weight, bias = getattr(emulator.cnn.layers, name)
        variables[f"{name}_weight"] = ((f"{name}_input", f"{name}_unit"), weight)
        variables[f"{name}_bias"] = ((f"{name}_unit",), bias)
    output = emulator.cnn.layers.output
    unflatten = emulator.layout.unflatten
    variables |= _by_node("output_weight", ("dense_unit", *_RAA_DIMS), unflatten(output.weight))
    variables |= _by_node("output_bias", _RAA_DIMS, unflatten(output.bias))
    variables |= _by_node("residual", ("check", *_RAA_DIMS), unflatten(emulator.residuals))
    return Result(_labelled(variables, emulator.layout.nodes), {"components": components})


def posterior_result(posterior: Posterior, importance_size: float) -> Result:
    sets = posterior.sets
    by_set = {
        "set_name": [data.name for data in sets],
        "set_system": [data.system for data in sets],
        "set_state": [data.state for data in sets],
        "set_points": [data.points for data in sets],
        "set_chi2": _single_precision([data.chi2 for data in sets]),
        "covered_axis": [data.coverage.axis for data in sets],
        "covered_low": [data.coverage.low for data in sets],
        "covered_high": [data.coverage.high for data in sets],
    }
    variables: _Variables = {
        "draws": (("chain", "draw", "parameter"), posterior.draws),
        "extras": (("extra", "chain", "draw"), _single_precision([*posterior.extras.values()])),
        "log_likelihood": (("chain", "draw"), posterior.log_likelihood),
        "best": (("parameter",), posterior.best),
        "importance_means": (("parameter",), posterior.importance_means),
        "chi2": ((), _single_precision(posterior.chi2)),
        **{name: (("data_set",), values) for name, values in by_set.items()},
    }
    data = _labelled(variables).set_coords(["set_name", "set_system", "set_state", "covered_axis"])
    data = data.assign_coords(extra=list(posterior.extras))
    return Result(data, {"importance_size": importance_size})


def closure_result(closure: Closure) -> Result:
    variables: _Variables = {
        "ranks": (("held_out", "parameter"), closure.ranks),
        "paper_draws": (("draw", "parameter"), closure.paper_draws),
    }
    return Result(_labelled(variables))


def predictive_result(raa: Mapping[str, ByNode], nodes: Nodes) -> Result:
    """`raa` is (draw, state, node) for each system."""
    stacked = ByNode.stack(list(raa.values())).map(_single_precision)
    variables = _by_node("raa", ("system", "draw", "state"), stacked)
    return Result(_labelled(variables, nodes).assign_coords(system=list(raa)))


def _single_precision(values: ArrayLike) -> Array:
    """The solver and the likelihood work in it, and what counts as rounding follows the type."""
    return np.asarray(values, np.float32)


def _by_node(name: str, dims: tuple[str, ...], values: ByNode) -> _Variables:
    return {
        f"{name}_impact": ((*dims, "impact_parameter"), values.impact),
        f"{name}_pt": ((*dims, "pt"), values.pt),
    }


def _labels_of(dims: Collection[Any], nodes: Nodes | None) -> dict[str, list[Any]]:
    labels = dict(_LABELS)
    if nodes:
        labels |= {"impact_parameter": list(nodes.impact_fm), "pt": list(nodes.pt_gev)}
    return {dim: at for dim, at in labels.items() if dim in dims}


def _labelled(variables: _Variables, nodes: Nodes | None = None) -> xr.Dataset:
    data = xr.Dataset(variables)
    return data.assign_coords(_labels_of(data.sizes, nodes))


def _read(data: xr.Dataset, name: str, dims: Sequence[str], nodes: Nodes | None = None) -> Array:
    """Return a variable with these axes, each in the order that the kernels use."""
    labels = _labels_of(dims, nodes)
    return np.ascontiguousarray(data[name].sel(labels).transpose(*dims).values)


def _read_by_node(result: Result, name: str, dims: Sequence[str]) -> ByNode:
    nodes = result.spec_of("nodes", Nodes)
    return ByNode(
        impact=_read(result.data, f"{name}_impact", (*dims, "impact_parameter"), nodes),
        pt=_read(result.data, f"{name}_pt", (*dims, "pt"), nodes),
    )
