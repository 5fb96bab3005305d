"""Two ways to recover 2 pi T D from the model's correlator: the paper's, and a fit of the model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.optimize import least_squares

from qgptables.core.arrays import Array
from qgptables.core.spec import NonNegative, Positive, Spec
from qgptables.spectra.methods.diffusion.model import DiffusionModel, thermal_kernel
from qgptables.spectra.methods.grid import Grid
from qgptables.spectra.methods.solvers.linear import TruncatedSvd, basis_matrix
from qgptables.spectra.methods.spec import Nodes

_FIT_TOLERANCE = 1e-12
_DERIVATIVE_STEP = 1e-4
_EDGE_SHARE = 0.999  # the fit comes close to its bounds, but never onto them


class PaperProcedure(Spec):
    """The RBF network on a correlator from which all above the window is subtracted."""

    times: int = Field(ge=4, le=200)
    """The number of times from 0 to 1/T. The paper's range, 0 to 10, passes 1/T above 0.1 GeV."""
    omega_max_gev: Positive
    """The top of the window."""
    nodes: Nodes
    """The number of frequencies in the window."""
    shape_gev: Positive
    """The width a of the RBF network's basis functions."""
    cutoff: int = Field(ge=1, le=200)
    """The number of singular values that are kept."""
    read_at_gev: Positive
    """D is read at this frequency, below which the paper finds its result unstable."""
    mass_noise_gev: NonNegative
    """The paper's only noise: a Gaussian error on the mass in the continuum that it subtracts."""
    mass_noise_sigmas: Positive
    """That Gaussian is cut at this many standard deviations."""

    def grid(self) -> Grid:
        return Grid.even(self.omega_max_gev, self.nodes)


class ModelFit(Spec):
    """A fit of the exact model. The drag is free, and so are the sizes of peak and continuum."""

    times: int = Field(ge=4, le=200)
    """The number of times. They are evenly spaced above 0, up to 1/2T."""
    search_factor: float = Field(gt=1, le=1e4)
    """The drag is sought within this factor of T."""

    def tau(self, t_gev: float) -> Array:
        return np.arange(1, self.times + 1) / (2 * self.times * t_gev)


class RbfOutcome(NamedTuple):
    rho_gev2: Array  # on the procedure's grid
    two_pi_t_d: float


class FitOutcome(NamedTuple):
    two_pi_t_d: float
    error: float  # its linearised standard error


def by_rbf(
    model: DiffusionModel, procedure: PaperProcedure, t_gev: float, *, mass_error_gev: float = 0.0
) -> RbfOutcome:
    """Return the transport peak and 2 pi T D, as arXiv:2106.08168 finds them."""
    tau = np.linspace(0, 1 / t_gev, procedure.times)
    grid = procedure.grid()
    drag_gev = model.drag_gev(t_gev)

    whole_peak = model.peak_correlator(tau, t_gev, drag_gev)
    peak_above = model.peak_correlator(tau, t_gev, drag_gev, above_gev=grid.top)
    continuum = model.continuum_correlator(tau, t_gev)
    assumed_continuum = model.continuum_correlator(tau, t_gev, mass_error_gev=mass_error_gev)
    remainder = (whole_peak - peak_above) + (continuum - assumed_continuum)

    # The network represents rho/w, since the kernel diverges at w = 0 unless rho vanishes there.
    response = thermal_kernel(t_gev)(tau, grid.omega) * grid.widths * grid.omega
    svd = TruncatedSvd(response, basis_matrix("gaussian", grid.omega, procedure.shape_gev))
    rho_over_omega = svd.inverse(procedure.cutoff) @ remainder

    kubo = model.kubo_two_pi_t_d(rho_over_omega, t_gev)
    two_pi_t_d = np.interp(procedure.read_at_gev, grid.omega, kubo)
    return RbfOutcome(rho_over_omega * grid.omega, float(two_pi_t_d))


def by_model_fit(
    model: DiffusionModel, fit: ModelFit, t_gev: float, noise: float, rng: np.random.Generator
) -> FitOutcome:
    """Return 2 pi T D from one draw of the correlator, whose relative errors are `noise`."""
    tau = fit.tau(t_gev)
    continuum = model.continuum_correlator(tau, t_gev)
    exact = model.correlator(tau, t_gev)
    data = exact * (1 + noise * rng.standard_normal(len(tau)))

    def pulls(parameters: Array) -> Array:
        log_drag_over_t, peak_size, continuum_size = parameters
        peak = model.peak_correlator(tau, t_gev, t_gev * np.exp(log_drag_over_t))
        return (peak_size * peak + continuum_size * continuum - data) / (noise * exact)

    start = np.array([0.0, 1.0, 1.0])
    limits = np.array([np.log(fit.search_factor), np.inf, np.inf])
    found = least_squares(
        pulls,
        start,
        jac="3-point",
        bounds=(-limits, limits),
        x_scale="jac",
        xtol=_FIT_TOLERANCE,
        diff_step=np.full_like(start, _DERIVATIVE_STEP),
    )
    drag_over_t = np.exp(found.x[0])
    relative_error = np.linalg.norm(np.linalg.pinv(np.asarray(found.jac))[0])
    two_pi_t_d = 2 * np.pi * t_gev / (model.mass_gev * drag_over_t)
    return FitOutcome(two_pi_t_d, error=two_pi_t_d * float(relative_error))


def is_on_edge(
    model: DiffusionModel, fit: ModelFit, two_pi_t_d: Array, t_gev: Array
) -> NDArray[np.bool_]:
    """Return where `by_model_fit` gave the limit of its search, and not a fit."""
    drag_over_t = 2 * np.pi * t_gev / (model.mass_gev * two_pi_t_d)
    return np.abs(np.log(drag_over_t)) > _EDGE_SHARE * np.log(fit.search_factor)
