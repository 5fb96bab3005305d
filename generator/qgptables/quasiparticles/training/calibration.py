"""Fits masses and widths to lattice curves under a prior, by least squares and to convergence."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial import chebyshev
from scipy.linalg import hadamard
from scipy.optimize import least_squares

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.lattice.fit.curves import Curves
from qgptables.quasiparticles.physics.setups.calibrated import Functions, SeriesAnsatz
from qgptables.quasiparticles.physics.species import VERTICES
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.quasiparticles.training.series_spec import Calibration, Leeway, SeriesFit

# The lattice fit's name of each fitted variable.
FITTED = {"entropy_over_t3": "entropy", "chi2_b": "BB", "chi2_s": "SS"}
# So many members vary the seven parts of the prior independently of each other.
BALANCED_MEMBERS = 8

_FUNCTIONS = len(Functions._fields)
_STARTING_COUPLING = 3.0
_STARTING_SCATTER = 0.5  # in units of the leeway
_STEP = 1e-5  # of the central differences
_CONVERGED = 1e-9
_ROUGH_ORDER = 3


class Prior(NamedTuple):
    centre: Array  # (functions, temperatures)
    leeway: Array  # (functions, 1)
    roughness: Array  # (functions,): the leeway of their third derivatives


class Fit(NamedTuple):
    coefficients: Array  # (functions, orders)
    loss: float
    log_vertices: Array = np.zeros(len(VERTICES))


def fit_calibrated(
    spec: Calibration, ansatz: SeriesAnsatz, curves: Curves, *, prior_member: int, seed: int
) -> Fit:
    """Fit these curves under one member's prior. Member 0 has the central one."""
    prior = _prior(spec, prior_member)
    return fit(spec, ansatz, curves, prior, random_start(spec, ansatz, prior, seed))


def fit(spec: SeriesFit, ansatz: SeriesAnsatz, curves: Curves, prior: Prior, start: Array) -> Fit:
    t_gev = nodes_gev(spec)
    basis = ansatz.basis(t_gev)
    wanted = np.log([curves(quantity, t_gev) for quantity in FITTED.values()])
    is_held = np.isfinite(prior.roughness)
    roughness = np.kron(np.diag(1 / prior.roughness)[is_held], _third_derivatives(spec))

    def local_pulls(functions: Array) -> Array:
        """Return (terms, temperatures). Each column depends on that of `functions` alone."""
        partons = ansatz.partons_of(Functions(*functions), t_gev)
        model = thermodynamics(partons.masses, partons.widths, mu_gain=partons.mu_gain)
        misfits = np.log([model[name] for name in FITTED]) - wanted
        return np.vstack([misfits / spec.tolerance, (functions - prior.centre) / prior.leeway])

    def functions_of(coefficients: Array) -> Array:
        return coefficients.reshape(_FUNCTIONS, -1) @ basis.T

    def pulls(coefficients: Array) -> Array:
        return np.r_[local_pulls(functions_of(coefficients)).ravel(), roughness @ coefficients]

    def jacobian(coefficients: Array) -> Array:
        here = functions_of(coefficients)
        steps = _STEP * np.eye(_FUNCTIONS)[..., None]
        changes = np.array([local_pulls(here + step) - local_pulls(here - step) for step in steps])
        slopes = np.einsum("fpt,to->ptfo", changes / (2 * _STEP), basis)
        return np.vstack([slopes.reshape(-1, coefficients.size), roughness])

    solution = least_squares(
        pulls, start.ravel(), jacobian, ftol=None, xtol=_CONVERGED, gtol=None, max_nfev=spec.steps
    )
    require_converged(solution.success, spec)
    return Fit(solution.x.reshape(start.shape), loss=solution.cost)


def require_converged(has_converged: bool, spec: SeriesFit) -> None:
    if not has_converged:
        setup = "calibrated" if isinstance(spec, Calibration) else "collisions"
        raise QgpTablesError(
            f"The setup {setup} has not converged in {spec.steps} steps. "
            f"Raise quasiparticles.{setup}.steps."
        )


def nodes_gev(spec: SeriesFit) -> Array:
    return 1 / np.linspace(1 / spec.series.lowest_gev, 1 / spec.series.highest_gev, spec.nodes)


def member_signs(member: int) -> Array:
    """Return seven signs, and zeros for member 0. Over the members, no two are correlated."""
    return hadamard(BALANCED_MEMBERS)[(member - 1) % BALANCED_MEMBERS, 1:] * float(member > 0)


def prior_centre(mass_ratio: float, widths: Sequence[Array]) -> Array:
    """Take the logarithms of factors on the DQPM: on its masses' ratio, and on its widths."""
    zero = np.zeros_like(widths[0])
    gluon_width, light_width, strange_width = widths
    centre = Functions(
        log_coupling=zero + np.log(_STARTING_COUPLING),
        log_gluon_factor=zero + mass_ratio / 2,
        log_light_factor=zero - mass_ratio / 2,
        mass_shift_gev=zero,
        log_gluon_width=gluon_width,
        log_light_width=light_width,
        log_strange_width=strange_width,
        log_mu_gain=zero,
    )
    return np.array(centre)


def by_function(leeway: Leeway, *, of_coupling: float) -> Array:
    each = Functions(
        log_coupling=of_coupling,
        log_gluon_factor=leeway.mass_factor,
        log_light_factor=leeway.mass_factor,
        mass_shift_gev=leeway.mass_shift_gev,
        log_gluon_width=leeway.width,
        log_light_width=leeway.width,
        log_strange_width=leeway.width,
        log_mu_gain=leeway.mu_gain,
    )
    return np.array(each)


def random_start(spec: SeriesFit, ansatz: SeriesAnsatz, prior: Prior, seed: int) -> Array:
    """Return the series closest to a random draw from the prior."""
    scatter = _STARTING_SCATTER * np.minimum(prior.leeway, 1)
    draw = np.random.default_rng(seed).normal(prior.centre, scatter)
    coefficients, *_ = np.linalg.lstsq(ansatz.basis(nodes_gev(spec)), draw.T)
    return coefficients.T


def _prior(spec: Calibration, member: int) -> Prior:
    width, slope, gluon, strange, ratio, mass_leeway, width_leeway = member_signs(member)
    spread = spec.spread
    log_t = np.log(nodes_gev(spec) / spread.pivot_gev)
    of_all = width * spread.width + slope * spread.width_slope * log_t
    widths = [of_all + gluon * spread.gluon_width, of_all, of_all + strange * spread.strange_width]
    own = {
        "mass_factor": spec.leeway.mass_factor * np.exp(mass_leeway * spread.mass_leeway),
        "width": spec.leeway.width * np.exp(width_leeway * spread.width_leeway),
    }
    return Prior(
        centre=prior_centre(ratio * spread.mass_ratio, widths),
        leeway=by_function(spec.leeway.model_copy(update=own), of_coupling=np.inf)[:, None],
        roughness=np.full(_FUNCTIONS, np.inf),
    )


def _third_derivatives(spec: SeriesFit) -> Array:
    """Return those of the polynomials at the nodes, as (temperatures, orders)."""
    derivatives = chebyshev.chebder(np.eye(spec.series.degree + 1), _ROUGH_ORDER)
    return chebyshev.chebval(np.linspace(-1, 1, spec.nodes), derivatives).T
