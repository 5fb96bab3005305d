"""Gives format 1's equations of state their specs, and their weights labelled axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.result import Result

_CENTRAL = "eos_central"
_MASS_NETWORKS = ["light", "strange", "gluon"]
_INPUTS = {
    "default": ["log_t", "light", "isospin", "strange", "mixed"],
    "paper": ["temperature", "mu_b", "mu_q", "mu_s"],
}


def upgrade(
    stage: str, arrays: Mapping[str, Any], info: Mapping[str, Any], recipe: Mapping[str, Any]
) -> Result:
    section = recipe["eos"]
    return Result(_networks(arrays, info["method"]), spec=_spec(stage, section))


def _spec(stage: str, section: Mapping[str, Any]) -> dict[str, Any]:
    training = section["training"]
    members = section["members"]
    spec = _paper_spec(section) if training["method"] == "paper" else _default_spec(section)
    run = {"density": float(training["density"]), "seed": training["seed"]}
    if stage == _CENTRAL:
        return spec | {
            "run": run | {"steps": training["steps"]},
            "shape": {"layers": training["layers"], "width": training["width"]},
        }
    member = int(stage.removeprefix("eos_member_"))
    return spec | {
        "run": run | {"steps": members["steps"]},
        "draw": {"member": member, "count": members["count"], "seed": members["seed"]},
        "central_stage": _CENTRAL,
    }


def _default_spec(section: Mapping[str, Any]) -> dict[str, Any]:
    model = {name: section[name] for name in ("domain", "features", "window")}
    return {
        "model": {"method": "default", "gas_stage": "hadron_gas", **model},
        "method": {name: section[name] for name in ("masses", "loss", "schedule")},
    }


def _paper_spec(section: Mapping[str, Any]) -> dict[str, Any]:
    domain = section["domain"]
    tested = domain["tested"] | {"t_range_gev": section["paper"]["t_range_gev"]}
    return {
        "model": {"method": "paper", "domain": domain | {"tested": tested}},
        "method": {name: section[name] for name in ("masses", "paper")},
    }


def _networks(arrays: Mapping[str, Any], method: str) -> xr.Dataset:
    """Format 1 had one array for each of "light_weight_0", "light_bias_0", "light_weight_1", ..."""
    last = sum(name.startswith("light_bias_") for name in arrays) - 1
    units = len(arrays["light_bias_0"])

    def layer(kind: str, index: int) -> Any:
        return np.array([arrays[f"{species}_{kind}_{index}"] for species in _MASS_NETWORKS])

    def residual(kind: str, *shape: int) -> Any:
        layers = [[arrays[f"{each}_{kind}_{i}"] for i in range(1, last)] for each in _MASS_NETWORKS]
        return np.reshape(layers, (len(_MASS_NETWORKS), last - 1, *shape))

    variables = {
        "first_weight": (("species", "input", "unit"), layer("weight", 0)),
        "first_bias": (("species", "unit"), layer("bias", 0)),
        "residual_weight": (
            ("species", "layer", "from_unit", "unit"),
            residual("weight", units, units),
        ),
        "residual_bias": (("species", "layer", "unit"), residual("bias", units)),
        "output_weight": (("species", "unit"), layer("weight", last)[..., 0]),
        "output_bias": (("species",), layer("bias", last)[..., 0]),
    }
    return xr.Dataset(variables, {"species": _MASS_NETWORKS, "input": _INPUTS[method]})
