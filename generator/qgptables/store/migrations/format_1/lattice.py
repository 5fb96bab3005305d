"""Gives format 1's hadron gas and lattice fit their specs and their axes' labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.result import Result

_LOG_TEMPERATURE = np.linspace(np.log(1e-4), np.log(0.2), 500)
_FIT_LABELS = {
    "function": [
        *("pressure", "uu", "ss", "ud", "us"),
        *("uuuu", "ssss", "uuud", "uudd", "uuus", "uuds", "uuss", "udss", "usss"),
    ],
    "inverse_temperature": np.arange(-0.5, 22.25, 0.5),
    "group": [
        "baryon",
        "charge",
        "flavour mixing",
        "fourth order, baryon",
        "fourth order, light",
        "fourth order, strange",
        "pressure",
        "strangeness",
    ],
    "phase": [0.0, np.pi / 2],
}


def upgrade(
    stage: str, arrays: Mapping[str, Any], info: Mapping[str, Any], recipe: Mapping[str, Any]
) -> Result:
    section = recipe["lattice"]
    if stage == "hadron_gas":
        spec = {name: section[name] for name in ("hadron_list", "gas_table")}
        return Result(_gas(arrays), spec=spec)
    return Result(_fit(arrays), spec={name: section[name] for name in ("basis", "fit")})


def _gas(arrays: Mapping[str, Any]) -> xr.Dataset:
    variables = {
        "charges": (("sector", "charge"), arrays["charges"]),
        "threshold_gev": (("sector",), arrays["threshold_gev"]),
        "log_pressure": (("sector", "log_temperature"), arrays["log_pressure"]),
    }
    return xr.Dataset(variables, {"charge": ["B", "Q", "S"], "log_temperature": _LOG_TEMPERATURE})


def _fit(arrays: Mapping[str, Any]) -> xr.Dataset:
    variables = {
        "coefficients": (("function", "inverse_temperature"), arrays["coefficients"]),
        "shifts": (("group", "phase", "function", "inverse_temperature"), arrays["shifts"]),
    }
    return xr.Dataset(variables, _FIT_LABELS)
