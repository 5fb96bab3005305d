"""The forward model, for a potential of the user's own."""

from collections.abc import Collection
from pathlib import Path
from typing import Literal

import numpy as np
import xarray as xr

from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.heavy_quark.forward import glauber
from qgptables.heavy_quark.forward.observables import UPSILONS, VARIANTS, ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.potential import PARAMETERS, Potential, Ranges
from qgptables.heavy_quark.forward.schroedinger import crank_nicolson, split_operator
from qgptables.heavy_quark.forward.suppression import Bottomonium, ForwardModel, of_variant
from qgptables.heavy_quark.forward.systems import System
from qgptables.heavy_quark.product.results import dipoles_from, stage_name, systems_in
from qgptables.pipeline.cache import shipped_result
from qgptables.pipeline.recipe import default_section
from qgptables.store.models import open_models
from qgptables.store.result import Results

_SOLVERS = {"fast": split_operator, "crank_nicolson": crank_nicolson}
_PROBED_TEMPERATURES = 50


def upsilon_raa(
    potential: Potential,
    *,
    system: str,
    variant: Variant = "full",
    solver: Literal["fast", "crank_nicolson"] = "fast",
    release_dir: str | Path | None = None,
) -> xr.Dataset:
    """Return `raa_n_part` and `raa_pt` of prompt Upsilon states, from the Schroedinger equation.

    `pt` is in GeV, and `impact_parameter` in fm. For another functional form, subclass `Potential`
    and override `hot`. The variant "paper" leaves out transitions and the size of shadowing.
    The model is the package's own, or that of the release in `release_dir`.
    """
    _require_choice("variant", variant, VARIANTS)
    _require_choice("solver", solver, _SOLVERS)
    results = _released(system, Path(release_dir)) if release_dir else _shipped(system)
    design = results[stage_name("design", system)]
    model = ForwardModel(design.spec_of("bottomonium", Bottomonium), dipoles_from(results, system))
    tested = design.spec_of("tested_ranges", Ranges)
    _require_absorbing(potential, model, tested)
    _require_tested(potential, tested, solver)
    raa = of_variant(model.raa(potential, _SOLVERS[solver]), variant)
    return _labelled(raa, design.spec_of("system", System), design.spec_of("nodes", Nodes))


def _shipped(system: str) -> Results:
    _require_choice("system", system, default_section("heavy_quark")["systems"])
    stages = (stage_name("dipoles", system), stage_name("design", system))
    return {stage: result for stage in stages if (result := shipped_result(stage))}


def _released(system: str, release: Path) -> Results:
    results = open_models(release)
    systems = systems_in(results)
    if not systems:
        raise QgpTablesError(f"{release} holds no heavy-quark model. Build it without --only.")
    _require_choice("system", system, systems)
    return results


def _labelled(raa: ByNode, system: System, nodes: Nodes) -> xr.Dataset:
    impact_fm = np.array(nodes.impact_fm)
    variables = {
        "raa_n_part": (("state", "n_part"), raa.impact),
        "raa_pt": (("state", "pt"), raa.pt),
    }
    coordinates = {
        "state": list(UPSILONS),
        "n_part": glauber.participants(system, impact_fm),
        "impact_parameter": ("n_part", impact_fm, {"units": "fm"}),
        "pt": ("pt", np.array(nodes.pt_gev), {"units": "GeV"}),
    }
    return xr.Dataset(variables, coordinates).sortby("n_part")


def _require_choice(what: str, given: str, choices: Collection[str]) -> None:
    if given not in choices:
        raise QgpTablesError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")


def _require_absorbing(potential: Potential, model: ForwardModel, tested: Ranges) -> None:
    """Look at the potential wherever the dipoles can meet it."""
    if not isinstance(potential, Potential) or any(np.ndim(value) for value in potential):
        raise QgpTablesError("Give a Potential, with one number for each of its six parameters.")
    coldest_gev, _ = tested.t_switch
    hottest_gev = max(model.dipoles.histories.t_gev.max(), coldest_gev)
    t_gev = np.linspace(coldest_gev, hottest_gev, _PROBED_TEMPERATURES)
    r_fm = model.bottomonium.schroedinger.radii_fm
    with np.errstate(all="ignore"):
        real, imaginary = potential.with_vacuum(model.bottomonium.vacuum).hot(t_gev[:, None], r_fm)
    if not np.isfinite(real + imaginary).all():
        raise QgpTablesError(
            f"The potential is not finite for all T to {hottest_gev:.2g} GeV "
            f"and r to {r_fm[-1]:g} fm. Is a4 zero?"
        )
    if np.any(imaginary > 0):
        raise QgpTablesError(
            "V_I is positive somewhere, which would create bottomonium. Our sign is V_I <= 0."
        )


def _require_tested(potential: Potential, tested: Ranges, solver: str) -> None:
    """The medium limits the switch. The other ranges hold for the fast solver and our own form."""
    all_are_limited = type(potential) is Potential and solver == "fast"
    for name in PARAMETERS if all_are_limited else ["t_switch"]:
        value = getattr(potential, name)
        low, high = getattr(tested, name)
        if not low <= value <= high:
            cure = "give GeV" if name == "t_switch" else 'pass solver="crank_nicolson"'
            raise OutOfRangeError(
                f"{name} = {value} is outside the tested range, {low} to {high}; {cure}."
            )
