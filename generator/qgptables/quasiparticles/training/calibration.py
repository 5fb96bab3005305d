"""Fits the setup `calibrated` to lattice curves, by least squares and to convergence."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import hadamard
from scipy.optimize import least_squares

from qgptables.core.arrays import Array
from qgptables.core.errors import QgpTablesError
from qgptables.lattice.fit.curves import Curves
from qgptables.quasiparticles.physics.setups.calibrated import Functions, SeriesAnsatz
from qgptables.quasiparticles.physics.thermodynamics import thermodynamics
from qgptables.quasiparticles.training.spec import Calibration

# The lattice fit's name of each fitted variable.
FITTED = {"entropy_over_t3": "entropy", "chi2_b": "BB", "chi2_s": "SS"}
# So many members vary the seven parts of the prior independently of each other.
BALANCED_MEMBERS = 8

_FUNCTIONS = len(Functions._fields)
_STARTING_COUPLING = 3.0
_STARTING_SCATTER = 0.5  # in units of the leeway
_STEP = 1e-5  # of the central differences
_CONVERGED = 1e-12


class _Prior(NamedTuple):
    centre: Array  # (functions, temperatures)
    leeway: Array  # (functions, 1)


class Fit(NamedTuple):
    coefficients: Array  # (functions, orders)
    loss: float


def fit(
    spec: Calibration, ansatz: SeriesAnsatz, curves: Curves, *, prior_member: int, seed: int
) -> Fit:
    """Fit these curves under one member's prior. Member 0 has the central one."""
    t_gev = 1 / np.linspace(1 / spec.series.lowest_gev, 1 / spec.series.highest_gev, spec.nodes)
    basis = ansatz.basis(t_gev)
    wanted = np.log([curves(quantity, t_gev) for quantity in FITTED.values()])
    prior = _prior(spec, prior_member, t_gev)

    def local_pulls(functions: Array) -> Array:
        """Return (terms, temperatures). Each column depends on that of `functions` alone."""
        partons = ansatz.partons_of(Functions(*functions), t_gev)
        model = thermodynamics(partons.masses, partons.widths, mu_gain=partons.mu_gain)
        misfits = np.log([model[name] for name in FITTED]) - wanted
        return np.vstack([misfits / spec.tolerance, (functions - prior.centre) / prior.leeway])

    def functions_of(coefficients: Array) -> Array:
        return coefficients.reshape(_FUNCTIONS, -1) @ basis.T

    def pulls(coefficients: Array) -> Array:
        return local_pulls(functions_of(coefficients)).ravel()

    def jacobian(coefficients: Array) -> Array:
        here = functions_of(coefficients)
        steps = _STEP * np.eye(_FUNCTIONS)[..., None]
        changes = np.array([local_pulls(here + step) - local_pulls(here - step) for step in steps])
        slopes = np.einsum("fpt,to->ptfo", changes / (2 * _STEP), basis)
        return slopes.reshape(-1, coefficients.size)

    start = _start(prior, basis, seed)
    solution = least_squares(
        pulls, start.ravel(), jacobian, ftol=None, xtol=_CONVERGED, gtol=None, max_nfev=spec.steps
    )
    if not solution.success:
        raise QgpTablesError(
            f"The setup calibrated has not converged in {spec.steps} steps. "
            "Raise quasiparticles.calibrated.steps."
        )
    return Fit(solution.x.reshape(start.shape), loss=solution.cost)


def _prior(spec: Calibration, member: int, t_gev: Array) -> _Prior:
    """The members take their signs from a Hadamard matrix, so no two parts are correlated."""
    signs = hadamard(BALANCED_MEMBERS)[(member - 1) % BALANCED_MEMBERS, 1:] * (member > 0)
    width, slope, gluon, strange, ratio, mass_leeway, width_leeway = signs
    spread = spec.spread
    zero = np.zeros_like(t_gev)
    widths = width * spread.width + slope * spread.width_slope * np.log(t_gev / spread.pivot_gev)
    centre = Functions(
        log_coupling=zero + np.log(_STARTING_COUPLING),
        log_gluon_factor=zero + ratio * spread.mass_ratio / 2,
        log_light_factor=zero - ratio * spread.mass_ratio / 2,
        mass_shift_gev=zero,
        log_gluon_width=widths + gluon * spread.gluon_width,
        log_light_width=widths,
        log_strange_width=widths + strange * spread.strange_width,
        log_mu_gain=zero,
    )
    of_masses = spec.leeway.mass_factor * np.exp(mass_leeway * spread.mass_leeway)
    of_widths = spec.leeway.width * np.exp(width_leeway * spread.width_leeway)
    leeway = Functions(
        log_coupling=np.inf,
        log_gluon_factor=of_masses,
        log_light_factor=of_masses,
        mass_shift_gev=spec.leeway.mass_shift_gev,
        log_gluon_width=of_widths,
        log_light_width=of_widths,
        log_strange_width=of_widths,
        log_mu_gain=spec.leeway.mu_gain,
    )
    return _Prior(np.array(centre), np.array(leeway)[:, None])


def _start(prior: _Prior, basis: Array, seed: int) -> Array:
    """Return the series closest to a random draw from the prior."""
    scatter = _STARTING_SCATTER * np.minimum(prior.leeway, 1)
    draw = np.random.default_rng(seed).normal(prior.centre, scatter)
    coefficients, *_ = np.linalg.lstsq(basis, draw.T)
    return coefficients.T
