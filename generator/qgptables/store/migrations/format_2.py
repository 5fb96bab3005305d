"""Takes what qgptables 0.2.0 wrote, in format 2, to format 3."""

from typing import Any

import xarray as xr

Keys = dict[str, Any]
_BOUND_SUFFIXES = {"low": "at_most", "min": "at_most", "high": "at_least", "max": "at_least"}


def upgrade_schema(schema: Keys) -> Keys:
    """Declare what the names of its variables used to imply."""
    variables = schema["variables"]
    for name, variable in variables.items():
        variable["is_flag"] = name.startswith("status")
        centre, _, suffix = name.rpartition("_")
        if centre in variables and suffix in _BOUND_SUFFIXES:
            variable[_BOUND_SUFFIXES[suffix]] = centre
    for name, coordinate in schema["coordinates"].items():
        coordinate["is_quantile"] = name == "quantile"
    return schema


def schema_in_file(table: xr.Dataset) -> Keys:
    """Its files carry no schema, so describe what this one holds."""

    def described(array: xr.DataArray) -> Keys:
        dtype = "str" if array.dtype.kind in "UOT" else array.dtype.name
        return {"dims": array.dims, "dtype": dtype, "long_name": "", "units": None} | array.attrs

    largest = max(table.values(), key=lambda array: array.size)
    axes = dict.fromkeys([*largest.dims, *table.dims])  # the slabs are cut along the first
    return {
        "name": table.attrs["table"],
        **dict.fromkeys(["title", "summary", "cite"], ""),
        "limits": [],
        "coordinates": {name: described(table[name]) for name in axes},
        "variables": {name: described(table[name]) for name in table},
    }
