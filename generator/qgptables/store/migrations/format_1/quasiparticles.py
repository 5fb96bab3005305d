"""Gives format 1's quasi-particle networks their specs and their axes' labels."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.result import Result

_LAYER_AXES = ("input", "hidden_0", "hidden_1", "hidden_2", "output")
_OUTPUTS = {
    "coupling": ["coupling"],
    "all": [
        *("factor_gluon", "factor_light", "coupling"),
        *("width_gluon", "width_light", "width_strange"),
    ],
}
_SURROGATE_LABELS = {
    "network": ["entropy", "susceptibility"],
    "input": ["mass_over_t", "width_over_t"],
    "output": ["first", "second"],
}


def upgrade(
    stage: str, arrays: Mapping[str, Any], info: Mapping[str, Any], recipe: Mapping[str, Any]
) -> Result:
    section = recipe["quasiparticles"]
    if stage == "quasiparticles_surrogate":
        return _surrogate(arrays, section)
    setup = section["setups"][stage.removeprefix("quasiparticles_setup_")]
    return Result(_setup_data(arrays, info, section, setup), spec=_setup_spec(section, setup))


def _surrogate(arrays: Mapping[str, Any], section: Mapping[str, Any]) -> Result:
    spec = {
        "centre": section["surrogate_centre"],
        "architecture": section["architecture"],
        "optimiser": section["optimiser"],
        "training": section["surrogate"],
    }
    return Result(_networks(arrays, _SURROGATE_LABELS, batch="network"), spec=spec)


def _setup_spec(section: Mapping[str, Any], setup: Mapping[str, Any]) -> dict[str, Any]:
    shared = ["domain", "dqpm", "data", "architecture", "optimiser", "training"]
    if setup["outputs"] == "all" and setup["regulariser"] > 0:
        shared.append("prior")
    return {"setup": setup} | {name: section[name] for name in shared}


def _setup_data(
    arrays: Mapping[str, Any],
    info: Mapping[str, Any],
    section: Mapping[str, Any],
    setup: Mapping[str, Any],
) -> xr.Dataset:
    labels = {
        "seed": section["training"]["first_seed"] + np.arange(section["training"]["seeds"]),
        "input": ["temperature_gev"],
        "output": _OUTPUTS[setup["outputs"]],
    }
    data = _networks(arrays, labels, batch="seed")
    return data.assign(loss=("seed", info["losses"]), data_end_gev=info["data_end_gev"])


def _networks(arrays: Mapping[str, Any], labels: Mapping[str, Any], batch: str) -> xr.Dataset:
    data = xr.Dataset(coords=labels)
    for layer, (inputs, outputs) in enumerate(pairwise(_LAYER_AXES)):
        data[f"weight_{layer}"] = ((batch, inputs, outputs), arrays[f"weight_{layer}"])
        data[f"bias_{layer}"] = ((batch, outputs), arrays[f"bias_{layer}"].squeeze(axis=1))
    return data
