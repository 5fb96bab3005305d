"""`transport_dense` and its model, against the other tables, and for shape and causality."""

import math
from collections.abc import Iterator, Mapping

import numpy as np
import xarray as xr

from qgptables.core.arrays import Array
from qgptables.core.shape import turning_points
from qgptables.core.status import Status
from qgptables.core.units import from_fm, from_per_fm3
from qgptables.pipeline.product import Built
from qgptables.quasiparticles.physics.causality import charge_matrix, diffusion_front, sound_front
from qgptables.quasiparticles.physics.coefficients import DIFFUSION
from qgptables.quasiparticles.physics.dense.plasma import WITHOUT_STRANGENESS
from qgptables.quasiparticles.physics.spec import COLLISIONS
from qgptables.quasiparticles.product.checks.invariants import zero_density_error
from qgptables.quasiparticles.product.choice import Fits, dense_fits
from qgptables.quasiparticles.product.dense_table import POINT, SCHEMA
from qgptables.quasiparticles.product.schemas import RELAXATION_TIMES
from qgptables.store.contents.checks import Check, Kind, judge

_DENSE = SCHEMA.name
_OWN = (_DENSE,)
_ZERO_DENSITY_LIMIT = 1e-3  # one has the integrals in closed form, and the other from a table
_DENSITY_LIMIT = 0.1
# The model is held to that limit up to this mu_B/T, and to a smaller one just above Tc(0).
_MU_B_OVER_T = 3.0
_NEAR_CROSSOVER_OVER_T_C = 1.1
_NEAR_CROSSOVER_MU_B_OVER_T = 1.8
_COMPARED_UNTIL_GEV = 0.5
_SLACK = 1e-9  # so that rounding does not put a node on a limit beyond it
# The variable of `eos` that each of ours is over T^3.
_OF_EOS = {"entropy_over_t3": "entropy_density", "baryon_density_over_t3": "baryon_density"}
_SUSCEPTIBILITIES = [name.replace("kappa", "chi") for name in DIFFUSION]
_STATES = 100_000
_STATES_AT_ONCE = 5000  # so many fit the processor's cache
# Along T, eta may have a minimum and zeta a peak. A turn counts if it is deeper than this share.
_MOST_TURNS = {"eta_t_over_enthalpy": 1, "zeta_t_over_enthalpy": 1, "kappa_bb": 0, "kappa_qq": 0}
_MOST_TURNS |= dict.fromkeys(RELAXATION_TIMES, 1)  # times T, which follows the coupling
_FLAT = 1e-3
_SHAPE_T_GEV = np.geomspace(0.1, 1.2, 1000)
_SHAPE_MU_GEV = np.outer([0, 0.2, 0.4, 0.6], WITHOUT_STRANGENESS)


def checks(built: Built) -> Iterator[Check]:
    fits = dense_fits(built.settings, built.results)
    tables = built.tables
    if _DENSE not in tables or fits is None:
        return
    for name in ("quasiparticles", "transport"):
        if name in tables:
            error = zero_density_error(tables[_DENSE], tables[name].sel(setup=fits.setup))
            if error is not None:
                title = f"{_DENSE} at zero density against {name}"
                yield judge(title, "invariant", "identity", error, _ZERO_DENSITY_LIMIT, tables=_OWN)
    if "eos" in tables:
        yield from _densities(fits, tables["eos"])
        yield from _causality(fits, tables["eos"])
    if fits.setup == COLLISIONS:
        yield _shape(fits)


def _densities(fits: Fits, eos: xr.Dataset) -> Iterator[Check]:
    if 0 not in eos["mu_q"] or 0 not in eos["mu_s"]:
        return
    plane = eos[list(_OF_EOS.values())].sel(mu_q=0, mu_s=0)
    t_gev, mu_b_gev = np.meshgrid(plane["temperature"], plane["mu_b"], indexing="ij")
    points = np.stack([t_gev, mu_b_gev, 0 * t_gev, 0 * t_gev], axis=-1)
    plasma = fits.plasmas[0]
    is_near = t_gev < _NEAR_CROSSOVER_OVER_T_C * plasma.t_c_gev
    reach = np.where(is_near, _NEAR_CROSSOVER_MU_B_OVER_T, _MU_B_OVER_T)
    compared = (mu_b_gev > 0) & (mu_b_gev / t_gev <= reach + _SLACK)
    compared &= (t_gev >= plasma.crossover_gev(points[..., 1:])) & (t_gev <= _COMPARED_UNTIL_GEV)
    if not compared.any():
        return
    ours = plasma(points[compared])
    for name, density in _OF_EOS.items():
        theirs = from_per_fm3(plane[density].values) / t_gev**3
        error = np.abs(ours[name] / theirs[compared] - 1).max()
        span = f"to muB/T = {_MU_B_OVER_T:g}, and {_NEAR_CROSSOVER_MU_B_OVER_T:g} near Tc"
        title = f"{_DENSE}: {name} {span}, largest relative distance from eos"
        yield judge(title, "validation", "fitted", error, _DENSITY_LIMIT, tables=_OWN)


def _shape(fits: Fits) -> Check:
    extra = 0
    for plasma in fits.plasmas:
        for mu_gev in _SHAPE_MU_GEV:
            points = np.column_stack([_SHAPE_T_GEV, np.tile(mu_gev, (len(_SHAPE_T_GEV), 1))])
            points = points[plasma.holds(points)]
            values = plasma(points)
            values |= {name: values[name] * points[:, 0] for name in RELAXATION_TIMES}
            extra += sum(max(turns(values[name]) - most, 0) for name, most in _MOST_TURNS.items())
    title = f"{_DENSE}: turning points along T in all members, beyond one in a viscosity or a time"
    return judge(title, "validation", "identity", extra, limit=0, tables=_OWN)


def turns(curve: Array) -> int:
    """Return how often a positive curve changes its direction by more than a ripple of `_FLAT`."""
    return turning_points(np.log(curve), _FLAT)


def _causality(fits: Fits, eos: xr.Dataset) -> Iterator[Check]:
    """Judge every member on the central equation of state, at random nodes of its table."""
    sound_nodes = np.argwhere(eos["status"].transpose(*POINT).values != Status.UNPHYSICAL)
    points = np.column_stack(
        [eos[dim].values[each] for dim, each in zip(POINT, sound_nodes.T, strict=True)]
    )
    within_reach = np.flatnonzero(fits.plasmas[0].holds(points))
    chosen = np.random.default_rng(0).permutation(within_reach)[:_STATES]
    if not len(chosen):
        return
    points, nodes = points[chosen], tuple(sound_nodes[chosen].T)
    state = {
        name: eos[name].transpose(*POINT).values[nodes] for name in ("cs2", *_SUSCEPTIBILITIES)
    }
    blocks = np.array_split(np.arange(len(points)), math.ceil(len(points) / _STATES_AT_ONCE))
    fastest = [
        _fastest(fits, points[rows], {name: each[rows] for name, each in state.items()})
        for rows in blocks
    ]
    sound, diffusion = np.transpose(fastest)
    # Beside an unstable state chi vanishes, and no diffusion is causal. That fault is the table's.
    kind: Kind = "invariant" if len(sound_nodes) == eos["status"].size else "validation"
    for name, speeds in [("sound", sound), ("diffusion", diffusion)]:
        title = f"{_DENSE}: largest squared speed of {name} in all members, on states of eos"
        yield judge(title, kind, "identity", np.max(speeds), limit=1, tables=_OWN)


def _fastest(fits: Fits, points: Array, state: Mapping[str, Array]) -> tuple[float, float]:
    """Return the largest squared speeds of sound and of diffusion, in any member."""
    found = [plasma(points) for plasma in fits.plasmas]
    values = {name: np.array([each[name] for each in found]) for name in found[0]}
    exists = np.isfinite(values["zeta_over_s"])  # a recipe may reach too far
    t_gev = points[:, 0]
    sound = sound_front(values, t_gev, state["cs2"])
    kappa = np.where(exists[..., None, None], charge_matrix(values), 0)
    tau_times_t = from_fm(values["tau_diffusion"]) * t_gev
    diffusion = diffusion_front(kappa, tau_times_t, charge_matrix(state, "chi"))
    return sound[exists].max(initial=0), diffusion[exists].max(initial=0)
