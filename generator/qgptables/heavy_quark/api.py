"""The forward model, for a potential of the user's own or for the draws of a fit."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from qgptables.core.errors import OutOfRangeError, QgpTablesError, require_choice
from qgptables.core.quantities import numbers_in, one_number, whole_number
from qgptables.heavy_quark.forward.absorption import MOST_SIGMA_MB
from qgptables.heavy_quark.forward.bins import Bins
from qgptables.heavy_quark.forward.cold_matter import Combination, ForwardAssumptions, Ingredients
from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.collision.systems import System
from qgptables.heavy_quark.forward.observables import UPSILONS, VARIANTS, ByNode, Nodes, Variant
from qgptables.heavy_quark.forward.quarkonium.potential import (
    PARAMETERS,
    Cornell,
    Potential,
    Ranges,
)
from qgptables.heavy_quark.forward.quarkonium.schroedinger import (
    checked_split_operator,
    crank_nicolson,
    split_operator,
)
from qgptables.heavy_quark.forward.suppression import ForwardModel
from qgptables.heavy_quark.product.results import (
    pooled_draws_from,
    predictive_from,
    predictive_of,
    stage_name,
    subjects_in,
)
from qgptables.heavy_quark.product.schemas import QUANTILES
from qgptables.heavy_quark.product.settings import JOINT
from qgptables.heavy_quark.product.stages.predictive import Forward, forward_model, raa_of_draws
from qgptables.store.access.release import ReleaseLike, StoredRelease
from qgptables.store.result import Results

_SOLVERS = {"fast": split_operator, "crank_nicolson": crank_nicolson}
_N_PART_DECIMALS = 3
_PROBED_TEMPERATURES = 50
_FEWEST_DRAWS = 5
_USUAL_DRAWS = 400
_SURELY_MEV = 1  # no switch in GeV is above this


def upsilon_raa(
    potential: Potential | str,
    *,
    system: str,
    centrality_bins: ArrayLike | None = None,
    pt_bins: ArrayLike | None = None,
    pt_centrality: ArrayLike | None = None,
    sigma_abs: float = 0.0,
    regeneration: float = 0.0,
    draws: int | None = None,
    variant: Variant = "full",
    solver: Literal["fast", "crank_nicolson"] = "fast",
    release: ReleaseLike | None = None,
    release_dir: str | Path | None = None,
) -> xr.Dataset:
    """Return R_AA, the suppression of prompt Upsilon states in a nuclear collision, as a Dataset.

    Bottom pairs evolve by the Schroedinger equation in the expanding plasma. For the states 1S, 2S
    and 3S, `raa_n_part` is R_AA against the number of participants, and `raa_pt` against `pt` in
    GeV. `impact_parameter` is in fm. Beside each `raa_AXIS` are `double_ratio_AXIS`, which is each
    state's R_AA over that of the 1S, and `ratio_3s_2s_AXIS`. A fit's ratios are taken draw by draw.

    Args:
        potential: A `Potential`, or the name of a fit, such as "joint". A fit runs its draws, and
            gives each variable an axis `quantile`. For another functional form, subclass
            `Potential` and override `hot`.
        system: The nuclei and sqrt(s_NN) in GeV, as in "pbpb_5020", "auau_200" or "oo_5360".
        centrality_bins: In per cent: rising edges, or pairs of them. They add `raa_centrality_bin`.
        pt_bins: The same in GeV. They add `raa_pt_bin`.
        pt_centrality: The low and the high centrality, in per cent, of the events against pT. By
            default they are those of the system's acceptance.
        sigma_abs: The cross section for absorption in the nuclei, in mb. It acts at any energy,
            but the fits have it only at RHIC, so leave it out at the LHC.
        regeneration: How strongly unbound pairs bind again: the equilibrium number of 2S states
            over their direct yield in pp, as in the table `hq_posterior`. 0 leaves that out.
        draws: How many of a fit's draws are run: by default 400, or those of `hq_raa` if fewer.
            "joint" needs none, unless `pt_centrality` is given: it takes those of `hq_raa`.
        variant: "paper" leaves out transitions between states, and the size of shadowing.
        solver: For a form of your own, "fast" is checked against "crank_nicolson" on a few
            histories, and gives way to it if they differ.
        release: A `Release`, or its name or folder. Without it, the model is the package's own.
        release_dir: The same as `release`, for a folder.

    Example:
        >>> band = qgptables.upsilon_raa("joint", system="pbpb_5020", centrality_bins=[0, 20, 80])
        >>> print(band["raa_centrality_bin"].sel(state="1S", quantile=0.5).values.round(2))
        [0.33 0.46]
    """
    require_choice("variant", variant, VARIANTS)
    require_choice("solver", solver, _SOLVERS)
    if release and release_dir:
        raise QgpTablesError("Give release or release_dir, not both.")
    found = StoredRelease(Path(release_dir) if release_dir else release)
    results = found.models()
    systems = subjects_in(results, "dipoles")
    if not systems:
        raise QgpTablesError(f"{found} holds no heavy-quark model. Build it without --only.")
    require_choice("system", system, systems)
    found.warn_of("hq_raa")
    spec = Forward.picked_from(predictive_of(results, system).spec)
    bins = [
        Bins.of(axis, given, spec.nodes, f"{axis}_bins")
        for axis, given in [("centrality", centrality_bins), ("pt", pt_bins)]
        if given is not None
    ]
    centralities = None
    if pt_centrality is not None:
        centralities = _one_bin(pt_centrality, spec.systems[system], spec.nodes)

    sigma_abs = one_number(sigma_abs, "sigma_abs", "mb")
    regeneration = one_number(regeneration, "regeneration", "1")
    if isinstance(potential, str):
        if sigma_abs or regeneration or variant != "full" or solver != "fast":
            raise QgpTablesError(
                "A fit brings its own sigma_abs, regeneration, variant and solver. Leave them out."
            )
        raa = _of_fit(results, potential, system, spec, draws, centralities)
        by_draw = _labelled(raa, spec.systems[system], spec.nodes, bins, ("draw", "state"))
        return by_draw.quantile(QUANTILES, "draw", keep_attrs=True)
    if draws is not None:
        raise QgpTablesError('draws needs the name of a fit, such as "joint", for the potential.')

    model = forward_model(results, system, spec, centralities)
    tested = _tested_ranges(results)
    _require_absorbing(potential, model, tested)
    _require_tested(potential, tested, solver)
    _require_ingredients(sigma_abs, regeneration)
    absorbs_below_gev = np.inf if sigma_abs else 0
    combine = Combination.of(
        spec.systems[system], spec.nodes, model, variant, absorbs_below_gev, centralities
    )
    ingredients = Ingredients(np.array(sigma_abs), np.array(regeneration))
    is_untested = solver == "fast" and type(potential) is not Potential
    solve = checked_split_operator if is_untested else _SOLVERS[solver]
    raa = combine(model.raa(potential, solve), ingredients)
    return _labelled(raa, spec.systems[system], spec.nodes, bins, ("state",))


def _one_bin(edges: ArrayLike, system: System, nodes: Nodes) -> glauber.Bin:
    low_and_high = numbers_in("%", edges, "pt_centrality")
    if low_and_high.shape != (2,) or not low_and_high[0] < low_and_high[1]:
        raise QgpTablesError("Give pt_centrality as a low and a high edge, such as (0, 30).")
    (centralities,) = Bins.of("centrality", edges, nodes, "pt_centrality").yields(system)
    return centralities


def _of_fit(
    results: Results,
    fit: str,
    system: str,
    spec: Forward,
    draws: int | None,
    centralities: glauber.Bin | None,
) -> ByNode:
    require_choice("fit", fit, subjects_in(results, "fit"))
    if fit == JOINT and draws is None and centralities is None:
        return predictive_from(results, system).map(lambda part: part.astype(float))
    count = min(spec.draws, _USUAL_DRAWS) if draws is None else whole_number(draws, "draws")
    stored = len(pooled_draws_from(results, fit))
    if not _FEWEST_DRAWS <= count <= stored:
        raise QgpTablesError(f"draws must be a whole number from {_FEWEST_DRAWS} to {stored}.")
    assumptions = results[stage_name("fit", fit)].spec["assumptions"]
    wanted = spec.model_copy(update={"draws": count})
    forward = ForwardAssumptions.picked_from(assumptions)
    return raa_of_draws(results, fit, system, wanted, forward, centralities)


def _tested_ranges(results: Results) -> Ranges:
    """They are the same in every design."""
    first, *_ = subjects_in(results, "design")
    return results[stage_name("design", first)].spec_of("tested_ranges", Ranges)


def _labelled(
    raa: ByNode, system: System, nodes: Nodes, all_bins: Sequence[Bins], dims: tuple[str, ...]
) -> xr.Dataset:
    impact_fm = np.array(nodes.impact_fm)
    variables = {
        "raa_n_part": ((*dims, "n_part"), raa.impact),
        "raa_pt": ((*dims, "pt"), raa.pt),
    }
    coordinates = {
        "state": list(UPSILONS),
        "n_part": glauber.participants(system, impact_fm),
        "impact_parameter": ("n_part", impact_fm, {"units": "fm"}),
        "pt": ("pt", np.array(nodes.pt_gev), {"units": "GeV"}),
    }
    for bins in all_bins:
        dim = f"{bins.axis}_bin"
        variables[f"raa_{dim}"] = ((*dims, dim), bins.averages(raa, system, nodes))
        coordinates[f"{bins.axis}_low"] = (dim, bins.low, {"units": bins.unit})
        coordinates[f"{bins.axis}_high"] = (dim, bins.high, {"units": bins.unit})
    dataset = xr.Dataset(variables, coordinates)
    for values in list(dataset.data_vars.values()):
        axis = values.dims[-1]
        first, second, third = (values.sel(state=state, drop=True) for state in UPSILONS)
        dataset[f"double_ratio_{axis}"] = values / first
        dataset[f"ratio_3s_2s_{axis}"] = third / second
    # In a small system, the last impact parameters are past any collision.
    has_collisions = ~dataset.get_index("n_part").round(_N_PART_DECIMALS).duplicated()
    return dataset.isel(n_part=has_collisions).sortby("n_part")


def _require_ingredients(sigma_abs: float, regeneration: float) -> None:
    if not 0 <= sigma_abs <= MOST_SIGMA_MB:
        raise OutOfRangeError(f"sigma_abs must be from 0 to {MOST_SIGMA_MB:g} mb, not {sigma_abs}.")
    if regeneration < 0:
        raise OutOfRangeError(f"regeneration must be 0 or more, not {regeneration}.")


def _require_absorbing(potential: Potential, model: ForwardModel, tested: Ranges) -> None:
    """Look at the potential wherever the dipoles can meet it."""
    if not isinstance(potential, Potential) or any(np.ndim(value) for value in potential):
        raise QgpTablesError("Give a Potential, with one number for each of its six parameters.")
    for name, value in zip(PARAMETERS, potential, strict=True):
        one_number(value, name)
    coldest_gev, _ = tested.t_switch
    hottest_gev = max(model.dipoles.histories.t_gev.max(), coldest_gev)
    t_gev = np.linspace(coldest_gev, hottest_gev, _PROBED_TEMPERATURES)
    r_fm = model.bottomonium.schroedinger.radii_fm
    with np.errstate(all="ignore"):
        own = potential.with_vacuum(model.bottomonium.vacuum)
        real, imaginary = own.hot(t_gev[:, None], r_fm)
        cold = own.cold(r_fm)
    if not np.isfinite(real + imaginary).all():
        raise QgpTablesError(
            f"The potential is not finite for all T to {hottest_gev:.2g} GeV "
            f"and r to {r_fm[-1]:g} fm. Is a4 zero?"
        )
    if not np.isfinite(cold).all():
        raise QgpTablesError("The potential has no finite limit at T = 0. Override `cold` too.")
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
            cure = 'pass solver="crank_nicolson"'
            if name == "t_switch":
                cure = "give GeV" if value > _SURELY_MEV else "the stored medium serves no other"
            raise OutOfRangeError(
                f"{name} = {value} is outside the tested range, {low} to {high}; {cure}."
            )


def central_potential(numbers: Mapping[str, float]) -> Potential:
    """Return a fit's central draw, from its numbers as the table `hq_potential` names them."""
    vacuum = Cornell(alpha=numbers["alpha"], sigma_gev2=numbers["string_tension"])
    return Potential(*(numbers[f"{name}_central"] for name in PARAMETERS)).with_vacuum(vacuum)
