"""The forward model, for a potential of the user's own."""

from pathlib import Path
from typing import Literal

import numpy as np
import xarray as xr

from qgptables.core.errors import OutOfRangeError, QgpTablesError
from qgptables.heavy_quark.collisions import IMPACT_FM, PT_GEV, SYSTEMS
from qgptables.heavy_quark.forward_stages import dipoles_from, name
from qgptables.heavy_quark.potential import COLDEST_SWITCH_GEV, PARAMETERS, VALID_RANGES, Potential
from qgptables.heavy_quark.schroedinger import crank_nicolson, split_operator
from qgptables.heavy_quark.suppression import UPSILONS, VARIANTS, raa
from qgptables.pipeline.cache import SHIPPED
from qgptables.store.models import open_models
from qgptables.store.result import Result

_SOLVERS = {"fast": split_operator, "crank_nicolson": crank_nicolson}


def upsilon_raa(
    potential: Potential,
    *,
    system: str,
    variant: Literal["full", "paper"] = "full",
    solver: Literal["fast", "crank_nicolson"] = "fast",
    release_dir: str | Path | None = None,
) -> xr.Dataset:
    """Return `raa_n_part` and `raa_pt` of prompt Upsilon states, from the Schroedinger equation.

    For another functional form, subclass `Potential` and override `hot`. The medium is that of the default
    recipe, or of the release in `release_dir`. The variant "paper" leaves out transitions and the size of shadowing.
    """
    for what, given, choices in [
        ("system", system, SYSTEMS),
        ("variant", variant, VARIANTS),
        ("solver", solver, _SOLVERS),
    ]:
        if given not in choices:
            raise QgpTablesError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
    _require_absorbing(potential)
    standard = type(potential) is Potential
    for parameter, value, (low, high) in zip(PARAMETERS, potential, VALID_RANGES, strict=True):
        if not low <= value <= high and (
            parameter == "t_switch" or (standard and solver == "fast")
        ):
            cure = "give GeV" if parameter == "t_switch" else 'pass solver="crank_nicolson"'
            raise OutOfRangeError(
                f"{parameter} = {value} is outside the tested range, {low} to {high}; {cure}."
            )
    stage = name("dipoles", system)
    results = (
        open_models(Path(release_dir))
        if release_dir
        else {stage: Result.load(next(SHIPPED.glob(f"{stage}-*")))}
    )
    if stage not in results:
        raise QgpTablesError(f"{release_dir} holds no heavy-quark model. Build it without --only.")
    values = raa(potential, dipoles_from(results, system), _SOLVERS[solver])[
        VARIANTS.index(variant)
    ]
    by_impact, by_pt = np.split(values, [len(IMPACT_FM)], axis=1)
    return xr.Dataset(
        {
            "raa_n_part": (("state", "n_part"), by_impact[:, ::-1]),
            "raa_pt": (("state", "pt"), by_pt),
        },
        {
            "state": list(UPSILONS),
            "n_part": SYSTEMS[system].participants(IMPACT_FM[::-1]),
            "impact_parameter": ("n_part", IMPACT_FM[::-1], {"units": "fm"}),
            "pt": ("pt", PT_GEV, {"units": "GeV"}),
        },
    )


def _require_absorbing(potential: Potential) -> None:
    if not isinstance(potential, Potential) or any(np.ndim(value) for value in potential):
        raise QgpTablesError("Give a Potential, with one number for each of its six parameters.")
    with np.errstate(all="ignore"):
        real, imaginary = potential.hot(
            np.linspace(COLDEST_SWITCH_GEV, 0.6, 44)[:, None], np.linspace(0.03, 6, 200)
        )
    if not np.isfinite(real + imaginary).all():
        raise QgpTablesError(
            "The potential is not finite for all T to 0.6 GeV and r to 6 fm. Is a4 zero?"
        )
    if np.any(imaginary > 0):
        raise QgpTablesError(
            "V_I is positive somewhere, which would create bottomonium. Our sign is V_I <= 0."
        )
