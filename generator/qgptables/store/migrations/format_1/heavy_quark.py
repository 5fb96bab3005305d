"""Gives format 1's results of `heavy_quark` their specs and their axes' labels.

Format 1 lined R_AA up by variant, then state, then 13 impact parameters followed by 9 momenta.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.result import Result

_Keys = Mapping[str, Any]
_Variables = dict[str, tuple[tuple[str, ...], Any]]

_SYSTEMS = ["pbpb_5020", "pbpb_2760", "auau_200"]
_IMPACT_FM = [0.0, 1.2, 2.4, 3.6, 4.8, 6.0, 7.2, 8.4, 9.6, 10.8, 12.0, 13.2, 14.4]
_LABELS: dict[str, list[Any]] = {
    "system": _SYSTEMS,
    "variant": ["full", "paper"],
    "state": ["1S", "2S", "3S"],
    "impact_parameter": _IMPACT_FM,
    "pt": [0.0, 2.0, 4.0, 6.0, 9.0, 12.0, 16.0, 22.0, 30.0],
    "parameter": ["a0", "a1", "a2", "a3", "a4", "t_switch"],
    "extra": ["sigma_abs", "regeneration"],
    "axis": ["tau", "x", "y"],
}


def upgrade(stage: str, arrays: _Keys, info: _Keys, recipe: _Keys) -> Result:
    section = recipe["heavy_quark"]
    step, _, name = stage.removeprefix("hq_").partition("_")
    match step:
        case "medium":
            return Result(_medium(arrays), spec=_medium_spec(section, name))
        case "dipoles":
            spec = _system_spec(section, name) | section["dipoles"]
            return Result(_dipoles(arrays, spec["timing"]), spec=spec)
        case "design":
            spec = _system_spec(section, name) | section["design"] | _only(section, ["bottomonium"])
            return Result(_design(arrays, info["held_out"]), spec=spec)
        case "emulator":
            spec = _system_spec(section, name) | section["emulator"]
            return Result(_emulator(arrays), info, spec | _only(section["design"], ["ranges"]))
        case "fit":
            spec = _fit_spec(section, name)
            return Result(_fit(arrays, info), _only(info, ["importance_size"]), spec)
        case "closure":
            return Result(_closure(arrays), spec=_closure_spec(section))
        case _:
            return Result(_predictive(arrays), spec=_predictive_spec(section))


def _only(keys: _Keys, names: Iterable[str]) -> dict[str, Any]:
    return {name: keys[name] for name in names}


def _forward_system(section: _Keys, name: str) -> dict[str, Any]:
    system = section["systems"][name]
    return _only(system, (key for key in system if key != "shadowing_error"))


def _system_spec(section: _Keys, name: str) -> dict[str, Any]:
    return {"name": name, "system": _forward_system(section, name), "nodes": section["nodes"]}


def _medium_spec(section: _Keys, name: str) -> dict[str, Any]:
    medium = section["medium"]
    common = {"impact_fm": _IMPACT_FM, "storage": medium["storage"]}
    if name in medium["music"]:
        span = {
            "latest_start_fm": section["dipoles"]["timing"]["formation_fm"],
            "coldest_switch_gev": min(section["design"]["tested_ranges"]["t_switch"]),
        }
        hashes = [file["sha256"] for file in medium["music"][name]]
        return {**common, "music_sha256": hashes, "span": span}
    collision = ["nucleus", "cross_section_fm2", "central_temperature_gev"]
    system = _only(section["systems"][name], collision)
    return {**common, "system": system, **_only(medium, ["dx_fm", "hydro"])}


def _comparison_spec(section: _Keys, systems: Iterable[str]) -> dict[str, Any]:
    data = section["data"]
    own_sets = [each for each in data["sets"] if each["system"] in systems]
    with_own_sets = {each["system"] for each in own_sets}
    measured = [name for name in systems if data["published"] or name in with_own_sets]
    return {
        "systems": _only(section["systems"], measured),
        "published": data["published"],
        "own_sets": own_sets,
        **_only(section, ["nodes", "bottomonium"]),
    }


def _fit_spec(section: _Keys, fit: str) -> dict[str, Any]:
    return {
        **_comparison_spec(section, [fit] if fit in _SYSTEMS else _SYSTEMS),
        "assumptions": section["assumptions"]["paper" if fit == "paper" else "joint"],
        **_only(section, ["prior", "sampling"]),
    }


def _closure_spec(section: _Keys) -> dict[str, Any]:
    return {
        **_comparison_spec(section, _SYSTEMS),
        "assumptions": section["assumptions"],
        "steps": section["closure_steps"],
        **_only(section["sampling"], ["seed", "tempering"]),
    }


def _predictive_spec(section: _Keys) -> dict[str, Any]:
    return {
        "systems": section["systems"],
        "assumptions": section["assumptions"]["joint"],
        "draws": section["predictive_draws"],
        **_only(section, ["nodes", "bottomonium"]),
    }


def _labelled(variables: _Variables) -> xr.Dataset:
    data = xr.Dataset(variables)
    return data.assign_coords({dim: at for dim, at in _LABELS.items() if dim in data.dims})


def _by_node(name: str, dims: tuple[str, ...], values: Any) -> _Variables:
    """Split a last axis of impact parameters and momenta."""
    impact, pt = np.split(values, [len(_IMPACT_FM)], axis=-1)
    return {
        f"{name}_impact": ((*dims, "impact_parameter"), impact),
        f"{name}_pt": ((*dims, "pt"), pt),
    }


def _by_output(name: str, dims: tuple[str, ...], values: Any) -> _Variables:
    """Split a last axis of all variants, states and nodes."""
    shape = (*values.shape[:-1], len(_LABELS["variant"]), len(_LABELS["state"]), -1)
    return _by_node(name, (*dims, "variant", "state"), values.reshape(shape))


def _medium(arrays: _Keys) -> xr.Dataset:
    fields = [arrays[f"t_{index}"] for index in range(len(_IMPACT_FM))]
    sizes = np.array([field.shape for field in fields])
    padded = [
        np.pad(field, [(0, missing) for missing in sizes.max(axis=0) - field.shape])
        for field in fields
    ]
    origins, steps = arrays["axes"].swapaxes(0, 1)
    per_axis = ("impact_parameter", "axis")
    variables: _Variables = {
        "temperature_quanta": (("impact_parameter", "tau", "x", "y"), np.array(padded)),
        "size": (per_axis, sizes),
        "origin_fm": (per_axis, origins),
        "step_fm": (per_axis, steps),
    }
    return _labelled(variables)


def _dipoles(arrays: _Keys, timing: _Keys) -> xr.Dataset:
    variables = {
        "temperature_gev": (("history", "time"), arrays["histories"]),
        **_by_node("weight", ("history",), arrays["weights"].T),
        **_by_node("shadowing", (), arrays["shadowing"]),
    }
    steps = np.arange(arrays["histories"].shape[1])
    times_fm = timing["formation_fm"] + timing["step_fm"] * steps
    return _labelled(variables).assign_coords(time=times_fm)


def _design(arrays: _Keys, held_out: int) -> xr.Dataset:
    roles = {"training": slice(None, -held_out), "held_out": slice(-held_out, None)}
    variables: _Variables = {}
    for role, rows in roles.items():
        variables[f"{role}_scaled"] = ((role, "parameter"), arrays["x"][rows])
        variables |= _by_output(f"{role}_raa", (role,), arrays["raa"][rows])
    return _labelled(variables)


def _emulator(arrays: _Keys) -> xr.Dataset:
    variables = {
        **_by_output("output_weight", ("dense_unit",), arrays["weight_3"]),
        **_by_output("output_bias", (), arrays["bias_3"]),
        **_by_output("residual", ("check",), arrays["residuals"]),
    }
    for index, layer in enumerate(["first", "second", "dense"]):
        units = f"{layer}_unit"
        variables[f"{layer}_weight"] = ((f"{layer}_input", units), arrays[f"weight_{index}"])
        variables[f"{layer}_bias"] = ((units,), arrays[f"bias_{index}"])
    return _labelled(variables)


def _fit(arrays: _Keys, info: _Keys) -> xr.Dataset:
    variables: _Variables = {
        "draws": (("chain", "draw", "parameter"), arrays["draws"]),
        "extras": (
            ("extra", "chain", "draw"),
            np.zeros((2, *arrays["draws"].shape[:2]), np.float32),
        ),
        "log_likelihood": (("chain", "draw"), arrays["log_likelihood"]),
        "best": (("parameter",), arrays["map"]),
        "importance_means": (("parameter",), arrays["importance_means"]),
        "chi2": ((), np.float32(info["chi2"])),
        "set_chi2": (("data_set",), np.array([each["chi2"] for each in info["sets"]], np.float32)),
    }
    for field in ("name", "system", "state", "points"):
        variables[f"set_{field}"] = (("data_set",), [each[field] for each in info["sets"]])
    for index, field in enumerate(["axis", "low", "high"]):
        values = [each["covers"][index] for each in info["sets"]]
        variables[f"covered_{field}"] = (("data_set",), values)
    return _labelled(variables).set_coords(["set_name", "set_system", "set_state", "covered_axis"])


def _closure(arrays: _Keys) -> xr.Dataset:
    variables: _Variables = {
        "ranks": (("held_out", "parameter"), arrays["ranks"]),
        "paper_draws": (("draw", "parameter"), arrays["paper_draws"]),
    }
    return _labelled(variables)


def _predictive(arrays: _Keys) -> xr.Dataset:
    return _labelled(_by_node("raa", ("system", "draw", "state"), arrays["raa"].swapaxes(0, 1)))
