"""Takes what qgptables 0.2.0 wrote, in format 2, to format 3."""

import copy
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from qgptables.store.recipe_file import NO_BASE, default_section, merged
from qgptables.store.result import Loaders, Result

Keys = dict[str, Any]
_BOUND_SUFFIXES = {"low": "at_most", "min": "at_most", "high": "at_least", "max": "at_least"}
# What its manifests said of these coordinates, and its files did not.
_DEFAULTS = {"fit": "joint", "algorithm": "default", "quantile": 0.5, "member": 0.0, "draw": 0.0}
_DEFAULTS |= {f"mu_{charge}{tilde}": 0.0 for charge in "bqs" for tilde in ("", "_tilde")}
_DISCRETE = ("quantile", "noise")
_NO_CHARGES = {"charges": dict.fromkeys(["qq", "ss", "bq", "bs", "qs"], 0.0)}
_PLAIN_SEARCH = {"overtime": 0, "rank_by": "all", "edge_points": 0}
_NO_ABSORPTION = {"absorption": False}
# What a key that format 2 left out meant.
_LEFT_OUT = {
    "eos": {
        "afterburners": {},
        "window": _NO_CHARGES,
        "loss": {"stability": {"search": _PLAIN_SEARCH}},
        "members": {
            "next_order": 0.0,
            "use_other_gas": False,
            "loss": {"search": {"rank_by": "all"}},
        },
    },
    "heavy_quark": {"assumptions": {"joint": _NO_ABSORPTION, "paper": _NO_ABSORPTION}},
}
_FLAG_KEYS = (
    "eos.domain.tested",
    "eos.matching.tested_from_gev",
    "quasiparticles.dense.tested_mu_b_over_t",
    "quasiparticles.dense.near_crossover_over_t_c",
    "quasiparticles.dense.tested_near_crossover",
)
_TRAINING_KEYS = (
    *("eos.loss.leeway", "eos.loss.rising_heat", "eos.loss.mixing"),
    *("eos.loss.stability.search.by_sound", "eos.members.loss.search.by_sound"),
    "eos.loss.gas.shift_share",
)
_MATCHING_KEYS = (
    *("steps", "window", "gas", "leeway", "rising_heat", "mixing", "pressure_tolerance"),
    *("t_prime_patches", "stability_patches", "smoothness_patches"),
)
_SPECTRA_KEYS = tuple(
    f"spectra.method.solvers.default.descriptions.{name}"
    for name in ("ladder", "discrete", "threshold")
)
# Its fits without regeneration have none of it, whatever these are.
_REGENERATION = {"binding_share": 0.0, "reference_gev": 0.17, "reference_fm": 5.0, "unit": 0.05}
# Its viscosities kept their values below Tc, and without a hadronic phase they started there. It
# had no diffusion there and no mu_Q or mu_S, so the rest changes none of its numbers.
_TRANSPORT = {
    "hadronic": {
        "easing_gev": 0.0,
        "bulk_width_gev": 0.0,
        "carriers": {"baryon_gev": 1.0, "charge_gev": 0.2, "strange_gev": 0.55},
    },
    "reach": {"t_range_gev": [0.005, 1.2], "mu_gev": 0.46, "mu_over_t": 4.0},
}
_T_C_GEV, _SERIES_LOWEST_GEV, _EASING_GEV = 0.158, 0.148, 0.006
_VERTICES = ["vertex_shear", "vertex_bulk", "vertex_current"]
_CUMULANTS_MU_B_OVER_T = 1.0
_ANY_AMOUNT = 1e9
_A4_PRIOR = [0.1, 1.5]
_POTENTIAL_GRID_ENDS = {
    "temperature": {"start": 0.17, "stop": 0.5},
    "radius": {"start": 0.05, "stop": 1.5},
}
_STEP_ROUNDING = 1e-6


def upgrade_recipe(recipe: Keys) -> tuple[Keys, list[str]]:
    if recipe.get("based_on") == NO_BASE:
        recipe = merged(_LEFT_OUT, with_one_prior(recipe))
    recipe = copy.deepcopy(recipe)
    differences = []
    if dropped := _drop(recipe, _FLAG_KEYS):
        differences.append(f"status 0 now follows from the data, and not from {dropped}")
    if dropped := _drop(recipe, _TRAINING_KEYS):
        differences.append(f"the training now goes without {dropped}")
    if dropped := _drop(recipe, _matching_keys(recipe)):
        differences.append(f"matched models now follow from a formula, and go without {dropped}")
    if dropped := _drop(recipe, ("eos.inverse",)):
        differences.append(f"the table fluid replaces eos_inverse, and goes without {dropped}")
    if dropped := _drop(recipe, _SPECTRA_KEYS):
        differences.append(f"spectra now have other descriptions, and go without {dropped}")
    differences += _fit_heavy_quark_keys(recipe.get("heavy_quark"))
    return _with_room_below_t_c(recipe), differences


def _fit_heavy_quark_keys(section: Any) -> Iterator[str]:
    """Keep the earlier default of a key where today's would not fit those that are given."""
    match section:
        case {"design": {"ranges": {"a4": [float(least), _]}}}:
            today = default_section("heavy_quark")["prior"]["a4"]
            if least > today[0] and "a4" not in section.get("prior", {}):
                section.setdefault("prior", {})["a4"] = list(_A4_PRIOR)
                yield f"the prior of a4 is {_A4_PRIOR}, since the design does not reach today's"
    for name, ends in _POTENTIAL_GRID_ENDS.items():
        match section:
            case {"grid": dict(grid)} if isinstance(given := grid.get(name), dict):
                today = default_section("heavy_quark")["grid"][name]
                if _has_whole_steps(today | ends | given) and not _has_whole_steps(today | given):
                    grid[name] = ends | given
                    yield f"heavy_quark.grid.{name} keeps its shorter range, which fits its step"


def _has_whole_steps(axis: Keys) -> bool:
    match axis:
        case {"start": float() | int(), "stop": float() | int(), "step": float(step)} if step > 0:
            steps = (axis["stop"] - axis["start"]) / step
            return bool(np.isclose(steps, np.round(steps), rtol=0, atol=_STEP_ROUNDING))
    return False


def _with_room_below_t_c(recipe: Keys) -> Keys:
    """A recipe that lowers Tc knew nothing of the keys that must go down with it."""
    match recipe:
        case {"quasiparticles": {"domain": {"t_c_gev": float(t_c_gev)}} as section}:
            match section:
                case {"calibrated": {"series": {"lowest_gev": float(lowest_gev)}}}:
                    room_gev = t_c_gev - lowest_gev
                case _:
                    room_gev = t_c_gev - _SERIES_LOWEST_GEV
            if t_c_gev < _T_C_GEV or room_gev < _EASING_GEV:
                easing_gev = round(min(max(room_gev, 0.0), _EASING_GEV), 6)
                series = {"lowest_gev": round(t_c_gev - _EASING_GEV, 6)}
                lower = {"hadronic": {"easing_gev": easing_gev}, "collisions": {"series": series}}
                return merged({"quasiparticles": lower}, recipe)
    return recipe


def _matching_keys(recipe: Keys) -> tuple[str, ...]:
    paths = [f"eos.matching.{name}" for name in _MATCHING_KEYS]
    match recipe:
        case {"eos": {"afterburners": dict(afterburners)}}:
            paths += [f"eos.afterburners.{name}.members" for name in afterburners]
    return tuple(paths)


def with_one_prior(recipe: Keys) -> Keys:
    """Without a `paper_prior`, the paper's fit had the prior of the others."""
    match recipe:
        case {"heavy_quark": {"prior": prior}}:
            return merged({"heavy_quark": {"paper_prior": prior}}, recipe)
    return recipe


def _drop(recipe: Keys, paths: tuple[str, ...]) -> str:
    """Remove these keys, and return the names of those that were there."""
    dropped = []
    for path in paths:
        *names, last = path.split(".")
        table: Any = recipe
        for name in names:
            table = table.get(name) if isinstance(table, dict) else None
        if isinstance(table, dict) and table.pop(last, None) is not None:
            dropped.append(path)
    return ", ".join(dropped)


def evaluation_keys(recipe: Keys) -> Keys:
    return merged({"quasiparticles": _TRANSPORT}, recipe)


def upgrade_results(loaders: Loaders) -> Loaders:
    upgraded = {name: partial(_upgraded, load) for name, load in loaders.items()}
    for name, load in loaders.items():
        if name.startswith("eos_") and name.endswith("_central"):
            upgraded[name.removesuffix("central") + "status"] = partial(_status_of, load)
    return upgraded


def _upgraded(load: Callable[[], Result]) -> Result:
    result = load()
    spec = copy.deepcopy(dict(result.spec))
    if "domain" in (model := spec.get("model", {})):
        names = [name for name in ("box", "ball", "small_ball", "band") if name in model["domain"]]
        regions = {name: model["domain"][name] for name in names}
        model["domain"] = {"t_range_gev": model["domain"]["t_range_gev"], "regions": regions}
    if "window" in model:
        model["window"] = _NO_CHARGES | model["window"]
    if "bottomonium" in spec:
        spec["bottomonium"].setdefault("regeneration", _REGENERATION)
    if "variant" in spec.get("assumptions", {}):
        spec["assumptions"] = _NO_ABSORPTION | {"wilson_lines": False} | spec["assumptions"]
    if "calibration" in spec and "seed_coefficients" in result.data:
        return replace(result, spec=spec, data=_without_vertex_corrections(result.data))
    if "peak_pull" in result.data:  # its trials gave no widths
        data = result.data.assign(width_pull=np.nan * result.data["peak_pull"])
        return replace(result, spec=spec, data=data)
    return replace(result, spec=spec)


def _without_vertex_corrections(data: xr.Dataset) -> xr.Dataset:
    zeros = xr.DataArray(np.zeros(len(_VERTICES)), {"vertex": _VERTICES})
    families = ("seed", "member", "lattice_member")
    return data.assign({f"{each}_log_vertices": zeros * data[each] for each in families})


def _status_of(load_central: Callable[[], Result]) -> Result:
    """Its status was 0 in one box of T and mu/T, and wherever the gas alone applied."""
    model = load_central().spec["model"]
    box = model["domain"]["tested"]
    along_mu_b = {
        "status": box["mu_b_over_t"],
        "status_second_order": box["mu_b_over_t"],
        "status_cumulants": min(box["mu_b_over_t"], _CUMULANTS_MU_B_OVER_T),
    }
    labels = {"flag": list(along_mu_b), "temperature": box["t_range_gev"]}
    everywhere = xr.DataArray(np.ones((len(along_mu_b), 2)), labels)
    variables = {
        "mu_b_over_t": everywhere * np.array([*along_mu_b.values()])[:, None],
        "mu_q_over_t": everywhere * box["mu_q_over_t"],
        "mu_s_over_t": everywhere * box["mu_s_over_t"],
        "neutral_mu_s_over_mu_b": everywhere * 0,
        "until_gev": model["window"]["t_range_gev"][0] if "window" in model else 0.0,
        "most_baryons_per_fm3": _ANY_AMOUNT,
        "most_baryon_share": _ANY_AMOUNT,
    }
    return Result(xr.Dataset(variables))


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
    if schema["name"] == "diffusion":
        schema["notes"] = {"caution": "These are the paper's mock data, and not QCD."}
    return schema


def schema_in_file(table: xr.Dataset) -> Keys:
    """Its files carry no schema, so describe what this one holds."""

    def described(array: xr.DataArray) -> Keys:
        dtype = "str" if array.dtype.kind in "UOT" else array.dtype.name
        known = {"dims": array.dims, "dtype": dtype, "long_name": "", "units": None}
        return known | {"own_flag": array.attrs.get("ancillary_variables")} | array.attrs

    def coordinate(name: Any) -> Keys:
        rules = {"default": defaults.get(name), "discrete": name in discrete}
        return described(table[name]) | rules

    defaults = _DEFAULTS | {"setup": table.attrs.get("recommended_setup", "A")}
    if table.attrs["table"] == "hq_posterior":
        del defaults["draw"]
    discrete = [*_DISCRETE, "temperature"] if table.attrs["table"] == "diffusion" else _DISCRETE

    largest = max(table.values(), key=lambda array: array.size)
    axes = dict.fromkeys([*largest.dims, *table.dims])  # the slabs are cut along the first
    return {
        "name": table.attrs["table"],
        **dict.fromkeys(["title", "summary", "cite"], ""),
        "limits": [],
        "coordinates": {name: coordinate(name) for name in axes},
        "variables": {name: described(table[name]) for name in table},
    }
