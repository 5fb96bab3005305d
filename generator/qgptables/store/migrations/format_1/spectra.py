"""Gives format 1's results of `spectra` their specs and their axes' labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from qgptables.store.result import Result

_Fields = Mapping[str, Any]

_CURVES = ("rho", "rho_low", "rho_high", "rho_smeared", "rho_smeared_low", "rho_smeared_high")
# Format 1's arrays had these orders, whatever the order in a recipe.
_CASES = ["para_i", "para_ii"]
_ALGORITHMS = ["default", "rbf_gaussian", "rbf_multiquadric", "tsvd", "tikhonov", "mem"]
_CORRELATORS = ["eta_s", "eta_b", "eta_b_off_diagonal", "vector"]
_LATER_FIGURES = (
    *("lowest_peak_error", "lowest_peak_weight", "lowest_peak_weight_error"),
    *("transport", "transport_error", "transport_smearing"),
)
_LABEL_DECIMALS = 12


def upgrade(stage: str, arrays: _Fields, info: _Fields, recipe: _Fields) -> Result:
    section = recipe["spectra"]
    if stage == "spectra_lattice":
        return _lattice(arrays, info, section)
    upgrades = {"spectra_mocks": _mocks, "spectra_survey": _survey, "spectra_diffusion": _diffusion}
    return upgrades[stage](arrays, section)


def _mocks(arrays: _Fields, section: _Fields) -> Result:
    mocks = section["mocks"]
    method = section["method"]
    run = ("case", "algorithm", "noise", "draw")
    curves = {name: ((*run, "omega"), arrays[name]) for name in _CURVES}
    scores = {name: (run, arrays[name]) for name in ("chi2", "status")}
    labels = {
        "case": _CASES,
        "algorithm": _ALGORITHMS,
        "noise": mocks["noise"],
        "draw": np.arange(mocks["draws"]),
        "omega": _frequencies(mocks["omega_max"], method["nodes"]),
    }
    spec = {
        **_pick(section, "mocks", "families", "benchmark"),
        **_pick(method, "nodes", "tail", "fit", "solvers"),
    }
    return Result(xr.Dataset({**curves, **scores}, labels), spec=spec)


def _survey(arrays: _Fields, section: _Fields) -> Result:
    method = section["method"]
    variables = {
        "relative_error": ("spectrum", arrays["errors"]),
        "coverage": ("spectrum", arrays["covered"]),
    }
    labels = {"spectrum": np.arange(section["survey"]["spectra"])}
    spec = {
        **_pick(section, "survey", "benchmark"),
        **_pick(method, "nodes", "window", "tail", "fit"),
        **_pick(method["solvers"], "default"),
    }
    return Result(xr.Dataset(variables, labels), spec=spec)


def _lattice(arrays: _Fields, info: _Fields, section: _Fields) -> Result:
    curves = (*_CURVES, "rho_smeared_spread")
    variables = {
        **{name: (("correlator", "omega"), arrays[name]) for name in curves},
        **{name: ("correlator", info[name]) for name in ("lowest_peak", "smearing", "chi2")},
        **{name: ("correlator", np.full(len(_CORRELATORS), np.nan)) for name in _LATER_FIGURES},
        "times": ("correlator", info["points"]),
        "positive_fits": ("correlator", np.array(info["positive_fits"], dtype=bool)),
    }
    labels = {"correlator": _CORRELATORS, "omega": arrays["omega"].round(_LABEL_DECIMALS)}
    methods = dict(zip(_CORRELATORS, info["method"], strict=True))
    spec = {
        **_pick(section, "lattice"),
        **_pick(section["method"], "nodes", "tail", "fit", "solvers", "analysis"),
    }
    return Result(xr.Dataset(variables, labels), {"method": methods}, spec)


def _diffusion(arrays: _Fields, section: _Fields) -> Result:
    diffusion = section["diffusion"]
    paper = diffusion["paper"]
    fit = ("temperature", "noise", "draw")
    value, error = np.moveaxis(arrays["fits"], -1, 0)
    unknown = np.full_like(arrays["rbf_noisy"], np.nan)
    variables = {
        "two_pi_t_d": (fit, value),
        "two_pi_t_d_error": (fit, error),
        "two_pi_t_d_paper": (("temperature",), arrays["rbf"]),
        "two_pi_t_d_paper_noisy": (("temperature", "draw"), arrays["rbf_noisy"]),
        "rho_paper": (("temperature", "omega"), arrays["rbf_rho"]),
        "two_pi_t_d_smeared": (("temperature", "draw"), unknown),
        "two_pi_t_d_smeared_error": (("temperature", "draw"), unknown),
        "two_pi_t_d_smeared_true": (("temperature",), unknown[:, 0]),
    }
    labels = {
        "temperature": diffusion["temperature"],
        "noise": diffusion["noise"],
        "draw": np.arange(diffusion["draws"]),
        "omega": _frequencies(paper["omega_max_gev"], paper["nodes"]),
    }
    spec = {
        **_pick(diffusion, "temperature", "noise", "smeared_noise", "draws", "seed"),
        **_pick(diffusion, "model", "paper", "fit"),
        **_pick(section, "method"),
    }
    return Result(xr.Dataset(variables, labels), spec=spec)


def _frequencies(top: float, nodes: int) -> NDArray[Any]:
    return (top * np.arange(1, nodes + 1) / nodes).round(_LABEL_DECIMALS)


def _pick(table: _Fields, *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys}
