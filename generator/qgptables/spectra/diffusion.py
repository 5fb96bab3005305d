"""The paper's test on heavy-quark diffusion: a transport peak under a known continuum. Energies are in GeV."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares
from scipy.special import roots_legendre

from qgptables.core.arrays import Array
from qgptables.spectra.correlator import Correlator
from qgptables.spectra.kernel import Kernel
from qgptables.spectra.linear import TruncatedSvd
from qgptables.spectra.problem import NODES, Problem

MASS_GEV = 1.0
TRUE_2PI_T_D = 2 * np.pi / 0.9  # the drag is 0.9 T^2/M, and D = T/(M drag)
OMEGA_GEV = (np.arange(1, NODES + 1) / NODES).round(12)
_READ_AT_GEV = 0.01  # the paper's cut, below which it finds its result unstable
_SHAPE_GEV = 0.4
_SEARCH = np.log(100)  # of the drag, around T
_NODES, _WEIGHTS = roots_legendre(400)
_UNIT, _UNIT_WEIGHTS = (_NODES + 1) / 2, _WEIGHTS / 2


def susceptibility(t_gev: float) -> float:
    """chi = (12/T) Int d^3p/(2 pi)^3 n (1 - n)."""
    p = 8 * _UNIT
    return (
        12
        / t_gev
        * 8
        * _UNIT_WEIGHTS
        @ (p / (2 * np.cosh(np.hypot(p, MASS_GEV) / (2 * t_gev)))) ** 2
        / (2 * np.pi**2)
    )


def true_drag(t_gev: float) -> float:
    return 0.9 * t_gev**2 / MASS_GEV


def transport_peak(omega: Array, t_gev: float, drag: float) -> Array:
    return 6 * susceptibility(t_gev) * t_gev / MASS_GEV * omega * drag / (omega**2 + drag**2)


def _peak_correlator(tau: Array, t_gev: float, drag: float, start_gev: float = 0.0) -> Array:
    """Integrate in the peak's own angle, so that any width is resolved."""
    first, last = np.arctan(start_gev / drag), np.arctan(400 * t_gev / drag)
    angle = first + (last - first) * (1 - (1 - _UNIT) ** 3)
    omega, weights = (
        drag * np.tan(angle),
        drag / np.cos(angle) ** 2 * (last - first) * 3 * (1 - _UNIT) ** 2 * _UNIT_WEIGHTS,
    )
    return Kernel("thermal", 1 / t_gev)(tau, omega) @ (weights * transport_peak(omega, t_gev, drag))


def _continuum_correlator(tau: Array, t_gev: float, mass_gev: float) -> Array:
    """It diverges at tau = 0, so the integral ends 400 T above the threshold."""
    omega, weights = 2 * mass_gev + 400 * t_gev * _UNIT**2, 800 * t_gev * _UNIT * _UNIT_WEIGHTS
    ratio = (2 * mass_gev / omega) ** 2
    rho = (
        3
        / (2 * np.pi)
        * omega**2
        * np.tanh(omega / (4 * t_gev))
        * np.sqrt(1 - ratio)
        * (1 + ratio / 2)
    )
    return Kernel("thermal", 1 / t_gev)(tau, omega) @ (weights * rho)


def by_rbf(t_gev: float, mass_gev: float = MASS_GEV) -> tuple[Array, float]:
    """Return rho below 1 GeV, and 2 pi T D, as the paper finds them.

    All above 1 GeV is subtracted from a noiseless correlator, with `mass_gev` in the continuum. We take its 30 times
    within 1/T: the paper's range, 0 to 10, passes 1/T above 0.1 GeV.
    """
    tau, drag = np.linspace(0, 1 / t_gev, 30), true_drag(t_gev)
    below = _peak_correlator(tau, t_gev, drag) - _peak_correlator(tau, t_gev, drag, OMEGA_GEV[-1])
    value = below + (
        _continuum_correlator(tau, t_gev, MASS_GEV) - _continuum_correlator(tau, t_gev, mass_gev)
    )
    problem = Problem.of(
        Correlator.with_errors(tau, value, np.ones(len(tau))),
        Kernel("thermal", 1 / t_gev),
        OMEGA_GEV[-1],
    )
    # The network represents rho/w, since the kernel diverges at w = 0 unless rho vanishes there.
    slope = (
        TruncatedSvd(replace(problem, kernel=problem.kernel * OMEGA_GEV), "gaussian", _SHAPE_GEV)
        .solve()
        .rho
    )
    return slope * OMEGA_GEV, 2 * np.pi * t_gev * np.interp(_READ_AT_GEV, OMEGA_GEV, slope) / (
        6 * susceptibility(t_gev)
    )


def by_model_fit(t_gev: float, noise: float, rng: np.random.Generator) -> tuple[float, float]:
    """Return 2 pi T D and its standard error, from fitting the exact model to 15 noisy points in (0, 1/2T].

    The drag is free, and so are the sizes of the peak and of the continuum. It is sought within a factor of 100 of T.
    """
    tau = np.arange(1, 16) / (30 * t_gev)
    continuum = _continuum_correlator(tau, t_gev, MASS_GEV)
    exact = _peak_correlator(tau, t_gev, true_drag(t_gev)) + continuum
    data = exact * (1 + noise * rng.standard_normal(len(tau)))

    def residuals(parameters: Array) -> Array:
        log_drag, peak, rest = parameters
        return (
            peak * _peak_correlator(tau, t_gev, t_gev * np.exp(log_drag)) + rest * continuum - data
        ) / (noise * exact)

    bounds = ([-_SEARCH, -np.inf, -np.inf], [_SEARCH, np.inf, np.inf])
    fit = least_squares(
        residuals,
        [0, 1, 1],
        "3-point",
        bounds,
        x_scale="jac",
        xtol=1e-12,
        diff_step=np.full(3, 1e-4),
    )
    two_pi_t_d = 2 * np.pi * t_gev / (MASS_GEV * np.exp(fit.x[0]))
    return two_pi_t_d, two_pi_t_d * float(np.linalg.norm(np.linalg.pinv(np.asarray(fit.jac))[0]))


def on_the_edge(two_pi_t_d: Array, t_gev: Array) -> NDArray[np.bool_]:
    """Return where `by_model_fit` gave the limit of its search, and not a fit."""
    return np.abs(np.log(2 * np.pi * t_gev / (MASS_GEV * two_pi_t_d))) > 0.999 * _SEARCH
