"""Takes what qgptables 0.1.0 wrote, in format 1, to format 2.

Its models were defined partly by constants in the code, which `format_1.toml` holds, and its
results had neither specs nor labels. Only those that evaluation needs are given them.
"""

from collections.abc import Callable, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.migrations.format_2 import with_one_prior
from qgptables.store.recipe_file import merged, read_toml
from qgptables.store.result import Loaders, Result, read_archive

Keys = dict[str, Any]

_FUNCTIONS = [
    *("pressure", "uu", "ss", "ud", "us"),
    *("uuuu", "ssss", "uuud", "uudd", "uuus", "uuds", "uuss", "udss", "usss"),
]
_MASS_NETWORKS = ["light", "strange", "gluon"]
_MASS_INPUTS = {
    "default": ["log_t", "light", "isospin", "strange", "mixed"],
    "paper": ["temperature", "mu_b", "mu_q", "mu_s"],
}
_PAPER_TESTED_GEV = [0.05, 0.4]
_SETUP_AXES = ("input", "hidden_0", "hidden_1", "hidden_2", "output")
_WIDTHS = ["width_gluon", "width_light", "width_strange"]
_SETUP_OUTPUTS = {
    "coupling": ["coupling"],
    "all": ["factor_gluon", "factor_light", "coupling", *_WIDTHS],
}
_PARAMETERS = ["a0", "a1", "a2", "a3", "a4", "t_switch"]


def upgrade_recipe(recipe: Keys) -> tuple[Keys, list[str]]:
    """It had no matched models, and one prior for all heavy-quark fits."""
    implied = {"eos": {"afterburners": dict.fromkeys(["smash", "smash33", "urqmd"], False)}}
    difference = (
        "format 1 had no keys for the domain, the losses, the physics of the heavy quarks or the "
        "spectral methods, so these, and all keys that it leaves out, are now today's"
    )
    return merged(implied, with_one_prior(recipe)), [difference]


def with_constants(recipe: Keys) -> Keys:
    return merged(read_toml(Path(__file__).with_suffix(".toml")), recipe)


def upgrade_results(paths: Mapping[str, Callable[[], Path]], recipe: Keys) -> Loaders:
    upgrades = {
        "hadron_gas": _gas,
        "lattice_fit": _curves,
        "eos_": _equation_of_state,
        "quasiparticles_setup_": _setup,
        "hq_dipoles_": _dipoles,
        "hq_design_": _design,
        "hq_fit_": _fit,
        "hq_predictive": _predictive,
    }
    keys = with_constants(recipe)
    return {
        stage: partial(_load, upgrade, path, stage.removeprefix(prefix), keys)
        for stage, path in paths.items()
        for prefix, upgrade in upgrades.items()
        if stage.startswith(prefix)
    }


def _load(
    upgrade: Callable[..., Result], path: Callable[[], Path], name: str, keys: Keys
) -> Result:
    info, arrays = read_archive(path(), "info_json")
    return upgrade(name, info | arrays, keys)


def _gas(_name: str, stored: Keys, _keys: Keys) -> Result:
    variables = {
        "charges": (("sector", "charge"), stored["charges"]),
        "threshold_gev": (("sector",), stored["threshold_gev"]),
        "log_pressure": (("sector", "log_temperature"), stored["log_pressure"]),
    }
    log_temperature = np.linspace(np.log(1e-4), np.log(0.2), 500)
    labels = {"charge": ["B", "Q", "S"], "log_temperature": log_temperature}
    return Result(xr.Dataset(variables, labels))


def _curves(_name: str, stored: Keys, keys: Keys) -> Result:
    variables = {"coefficients": (("function", "inverse_temperature"), stored["coefficients"])}
    return Result(xr.Dataset(variables, {"function": _FUNCTIONS}), spec=keys["lattice"])


def _equation_of_state(_name: str, stored: Keys, keys: Keys) -> Result:
    """It had one array for each of "light_weight_0", "light_bias_0", "light_weight_1", ..."""
    last = sum(name.startswith("light_bias_") for name in stored) - 1
    units = len(stored["light_bias_0"])

    def layer(kind: str, index: int) -> Any:
        return np.array([stored[f"{species}_{kind}_{index}"] for species in _MASS_NETWORKS])

    def residual(kind: str, *shape: int) -> Any:
        layers = [layer(kind, index) for index in range(1, last)]
        return np.reshape(layers, (last - 1, len(_MASS_NETWORKS), *shape))

    variables = {
        "first_weight": (("species", "input", "unit"), layer("weight", 0)),
        "first_bias": (("species", "unit"), layer("bias", 0)),
        "residual_weight": (
            ("layer", "species", "from_unit", "unit"),
            residual("weight", units, units),
        ),
        "residual_bias": (("layer", "species", "unit"), residual("bias", units)),
        "output_weight": (("species", "unit"), layer("weight", last)[..., 0]),
        "output_bias": (("species",), layer("bias", last)[..., 0]),
    }
    method = stored["method"]
    model = {"method": method, "domain": keys["eos"]["domain"]}
    if method == "paper":
        model = merged(model, {"domain": {"tested": {"t_range_gev": _PAPER_TESTED_GEV}}})
    else:
        model |= {name: keys["eos"][name] for name in ("features", "window")}
        model["gas_stage"] = "hadron_gas"
    labels = {"species": _MASS_NETWORKS, "input": _MASS_INPUTS[method]}
    return Result(xr.Dataset(variables, labels), spec={"model": model})


def _setup(name: str, stored: Keys, keys: Keys) -> Result:
    section = keys["quasiparticles"]
    setup = section["setups"][name]
    labels = {"input": ["temperature_gev"], "output": _SETUP_OUTPUTS[setup["outputs"]]}
    data = xr.Dataset({"loss": ("seed", stored["losses"]), "data_end_gev": stored["data_end_gev"]})
    for layer, (inputs, outputs) in enumerate(pairwise(_SETUP_AXES)):
        data[f"weight_{layer}"] = (("seed", inputs, outputs), stored[f"weight_{layer}"])
        data[f"bias_{layer}"] = (("seed", outputs), stored[f"bias_{layer}"].squeeze(axis=1))
    return Result(data.assign_coords(labels), spec=section | {"setup": setup})


def _dipoles(_name: str, stored: Keys, keys: Keys) -> Result:
    """It lined its nodes up: the impact parameters, and then the momenta."""
    nodes = keys["heavy_quark"]["nodes"]
    labels = {"impact_parameter": nodes["impact_fm"], "pt": nodes["pt_gev"]}
    impacts = len(nodes["impact_fm"])
    variables = {
        "temperature_gev": (("history", "time"), stored["histories"]),
        "weight_impact": (("impact_parameter", "history"), stored["weights"][:impacts]),
        "weight_pt": (("pt", "history"), stored["weights"][impacts:]),
        "shadowing_impact": ("impact_parameter", stored["shadowing"][:impacts]),
        "shadowing_pt": ("pt", stored["shadowing"][impacts:]),
    }
    spec = {"nodes": nodes, "timing": keys["heavy_quark"]["dipoles"]["timing"]}
    return Result(xr.Dataset(variables, labels), spec=spec)


def _design(_name: str, _stored: Keys, keys: Keys) -> Result:
    return Result(xr.Dataset(), spec=keys["heavy_quark"]["design"])


def _fit(name: str, stored: Keys, _keys: Keys) -> Result:
    draws = stored["draws"]
    labels = {"parameter": _PARAMETERS, "extra": ["sigma_abs", "regeneration"]}
    variables = {
        "draws": (("chain", "draw", "parameter"), draws),
        "extras": (("chain", "draw", "extra"), np.zeros((*draws.shape[:2], 2))),
    }
    assumptions = {
        "variant": "paper" if name == "paper" else "full",
        "correlated_errors": name != "paper",
        "log_normal": False,
    }
    return Result(xr.Dataset(variables, labels), spec={"assumptions": assumptions})


def _predictive(_name: str, _stored: Keys, keys: Keys) -> Result:
    section = keys["heavy_quark"]
    spec = {name: section[name] for name in ("systems", "nodes", "bottomonium")}
    return Result(xr.Dataset(), spec=spec | {"draws": section["predictive_draws"]})
