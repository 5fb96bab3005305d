"""Fits the setup `collisions`: seven factors on the DQPM, to data on transport.

Four of them move the prior's centre, around which the masses and widths are fitted to the lattice
curves anew. The others are the vertex factors. The posterior is taken as Gaussian around its peak.
"""

from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from qgptables.core.arrays import Array
from qgptables.lattice.fit.curves import Curves
from qgptables.quasiparticles.physics.setups.calibrated import SeriesAnsatz
from qgptables.quasiparticles.physics.species import VERTICES
from qgptables.quasiparticles.training import calibration
from qgptables.quasiparticles.training.calibration import Fit, Prior, by_function
from qgptables.quasiparticles.training.series_spec import Collisions

_SHAPES = ("quark_width", "width_slope", "gluon_width", "mass_ratio")
FACTORS = (*_SHAPES, *VERTICES)
_STEP = 1e-3  # of the forward differences, in sigmas of the prior
_CONVERGED = 1e-6


class Posterior(NamedTuple):
    peak: Array  # the logarithms of the `FACTORS`, in sigmas of their prior
    root: Array  # of their covariance
    best: Fit


@dataclass(frozen=True)
class Problem:
    spec: Collisions
    ansatz: SeriesAnsatz

    def posterior(self, curves: Curves, seed: int) -> Posterior:
        first = np.random.default_rng(seed).uniform(-1, 1, len(FACTORS))
        latest = calibration.random_start(self.spec, self.ansatz, self._prior(first), seed)

        @cache
        def of_shapes(*shapes: float) -> Fit:
            nonlocal latest
            fit = self.fitted(curves, np.r_[shapes, np.zeros(len(VERTICES))], start=latest)
            latest = fit.coefficients
            return fit

        def fit_at(normals: Array) -> Fit:
            fit = of_shapes(*normals[: len(_SHAPES)])
            return fit._replace(log_vertices=self._logarithms(normals)[len(_SHAPES) :])

        def pulls(normals: Array) -> Array:
            return np.r_[normals, self.data_pulls(fit_at(normals))]

        def jacobian(normals: Array) -> Array:
            moved = [pulls(normals + step) for step in _STEP * np.eye(len(FACTORS))]
            return (moved - pulls(normals)).T / _STEP

        found = least_squares(pulls, first, jacobian, ftol=_CONVERGED, max_nfev=self.spec.steps)
        calibration.require_converged(found.success, self.spec)
        slopes = np.asarray(found.jac)
        root = np.linalg.cholesky(np.linalg.inv(slopes.T @ slopes))
        return Posterior(found.x, root, fit_at(found.x)._replace(loss=found.cost))

    def member(self, posterior: Posterior, curves: Curves, member: int) -> Fit:
        """Return one of the fits whose factors have the posterior's mean and covariance."""
        normals = posterior.peak + posterior.root @ calibration.member_signs(member)
        return self.fitted(curves, normals, posterior.best.coefficients)

    def fitted(self, curves: Curves, normals: Array, start: Array) -> Fit:
        fit = calibration.fit(self.spec, self.ansatz, curves, self._prior(normals), start)
        return fit._replace(log_vertices=self._logarithms(normals)[len(_SHAPES) :])

    def data_pulls(self, fit: Fit) -> Array:
        partons = partial(self.ansatz.partons, fit.coefficients[:, None], fit.log_vertices[:, None])
        return self.spec.data.pulls(partons)

    def _logarithms(self, normals: Array) -> Array:
        return normals * [getattr(self.spec.prior, name) for name in FACTORS]

    def _prior(self, normals: Array) -> Prior:
        quark_width, slope, gluon_width, mass_ratio, *_ = self._logarithms(normals)
        tilt = slope * (1 - self.spec.prior.pivot_gev / calibration.nodes_gev(self.spec))
        widths = [tilt + gluon_width, tilt + quark_width, tilt + quark_width]
        roughness = self.spec.roughness
        return Prior(
            centre=calibration.prior_centre(mass_ratio, widths),
            leeway=by_function(self.spec.leeway, of_coupling=np.inf)[:, None],
            roughness=by_function(roughness, of_coupling=roughness.mass_factor),
        )
