"""What the default model is trained on. Each residual is divided by the misfit that we tolerate.

Only curves at zero chemical potential and the hadron gas enter: no lattice data at finite density.
"""

import numpy as np
import torch
from torch import Tensor

from qgptables.core.arrays import Array
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import gas_jet
from qgptables.eos.training import jet, pressure
from qgptables.eos.training.least_squares import Term
from qgptables.eos.training.mass_constraints import mass_constraints
from qgptables.eos.training.network import Weights
from qgptables.lattice import flavour
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.hadrons.gas import HadronGas

_T_TOP_GEV = 0.85  # train a little past the domain, whose edge would otherwise be fitted worst
_STEP = 0.02  # mu/T at which fourth derivatives are read off
_RIPPLE_STEP = 0.025  # in ln T
_RAY = np.linspace(
    0.15, 0.75, 5
)  # mu_B/T; an odd polynomial through n_B there gives chi_600 and chi_800
_FROM_RAY = torch.tensor(np.linalg.inv(_RAY[:, None] ** np.arange(1, 10, 2))[2:4].T * [120, 5040])
_CS2_LIMIT = 0.38
# Second order: B, Q, S and the light quarks together. Fourth order needs nine directions; more is kinder.
_SECOND = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1]], dtype=float)
_FOURTH = np.array(
    [
        *([1, 0, 0], [0, 1, 0], [0, 0, 1], [3, 0, 1], [2, 1, 0], [2, -1, 0], [2, 0, -1], [3, 0, 2]),
        *([0, 1, 1], [0, 1, -1], [2, 1, 1], [2, -1, 1], [2, 1, -1]),
    ],
    dtype=float,
)


class Objective:
    """Builds the terms for one set of curves. `density` scales the number of points in each."""

    def __init__(self, curves: Curves, gas: HadronGas, *, density: float, seed: int) -> None:
        self.curves, self.gas, self.density, self.seed = curves, gas, density, seed

    def fit_terms(self) -> list[Term]:
        return [
            self._second_order(),
            self._fourth_order(),
            self._higher_orders(),
            self._hadron_gas(),
            self._t_prime(),
        ]

    def stability(self) -> Term:
        """Keep H - g g / (c (e + p)) positive definite, which means stable and cs2 < c."""
        points = np.vstack(
            [
                self._box(4000, (0.055, 0.2), reach=1.6),
                self._box(500, (0.2, _T_TOP_GEV), reach=1.4),
                self._kaon_edge(600, (0.115, 0.17)),
                self._ball(1500, (0.16, 0.3), radius=4.3),
                self._ball(500, (0.3, _T_TOP_GEV), radius=4.3),
            ]
        )
        free_pressure, free_hessian = _free_gas(points)
        whitening = np.linalg.inv(np.linalg.cholesky(free_hessian / free_pressure[:, None, None]))
        return Term(
            "stability", _stability_residuals, self._with_gas(points, whitening), negligible=1e-2
        )

    def smoothness(self) -> Term:
        """Iron out ripples in T: the T' expansion has some of its own at large mu, and the blend adds more."""
        centres = np.vstack(
            [
                self._box(750, (0.1, 0.23), reach=1.4, shifted=True),
                self._ball(250, (0.165, 0.3), radius=4.2),
            ]
        )
        points = np.repeat(centres, 3, axis=0)
        points[:, 0] *= np.tile(np.exp([-_RIPPLE_STEP, 0, _RIPPLE_STEP]), len(centres))
        triples = [column.unflatten(0, (-1, 3)) for column in self._with_gas(points)]
        return Term("smoothness", _smoothness_residuals, triples)

    def _second_order(self) -> Term:
        t_gev = np.geomspace(domain.WINDOW_GEV[0], _T_TOP_GEV, self._count(90))
        thermal = np.column_stack(
            [self.curves(name, t_gev) for name in ("", "entropy", "heat_capacity")]
        )
        chi = np.column_stack(
            [self.curves.combination(flavour.weights_along(v, v), t_gev) for v in _SECOND]
        )
        sigma = np.hstack(
            [thermal * [3e-4, 3e-4, 1e-3], 2e-4 * chi + 5e-5 * (_SECOND**2).sum(axis=1)]
        )
        sigma *= (
            1 + (0.125 / t_gev[:, None]) ** 12
        )  # where the gas dominates, the networks must not fight it
        points = np.column_stack([t_gev, np.zeros((len(t_gev), 3))])
        return Term(
            "second order",
            _second_order_residuals,
            self._with_gas(points, np.hstack([thermal, chi]), sigma),
        )

    def _fourth_order(self) -> Term:
        t_gev = np.repeat(1 / np.linspace(1 / 0.115, 1 / _T_TOP_GEV, self._count(36)), len(_FOURTH))
        directions = np.resize(
            _FOURTH / np.linalg.norm(_FOURTH, axis=1, keepdims=True), (len(t_gev), 3)
        )
        weights = flavour.weights_along(*[directions] * 4)
        target = self.curves.combination(weights, t_gev)
        tolerance = (
            0.0003 + 0.007 * np.minimum(0.25 / t_gev, 1) ** 4
        )  # at high T the curves are near their limits
        sigma = tolerance * (np.abs(target) + weights @ flavour.STEFAN_BOLTZMANN)
        points = t_gev[:, None] * np.column_stack([np.ones(len(t_gev)), _STEP * directions])
        return Term(
            "fourth order",
            _fourth_order_residuals,
            self._with_gas(points, directions, target, sigma),
        )

    def _higher_orders(self) -> Term:
        """Take chi_600 and chi_800 from the T' expansion or the gas. They are published, and else left to chance."""
        t_gev = 1 / np.linspace(1 / 0.11, 1 / _T_TOP_GEV, self._count(40))
        points = np.zeros((len(t_gev) * len(_RAY), 4))
        points[:, 0], points[:, 1] = t_gev.repeat(len(_RAY)), np.outer(t_gev, _RAY).ravel()
        tensor, gas, share = self._with_gas(points)
        expansion = t_prime.radial_slope(self.curves, points[:, 0], points[:, 1:] / points[:, :1])
        density = torch.lerp(
            gas[:, 2], torch.tensor(expansion * points[:, 0] / points[:, 1]), share[:, 0]
        )
        rays = [column.unflatten(0, (-1, len(_RAY))) for column in (tensor, gas, share, density)]
        tolerance = np.outer(0.02 + np.minimum(0.2 / t_gev, 1) ** 4, [0.005, 0.03])
        return Term("higher orders", _higher_order_residuals, [*rays, torch.tensor(tolerance)])

    def _hadron_gas(self) -> Term:
        """Match the quasi-partons alone to the gas: a mismatch inside the window would show in cs2."""
        points = self._box(400, (0.1, 0.14), reach=1.4, shifted=True)
        value, gradient, hessian = self.gas.derivatives(points)
        tolerance = (
            0.003 + 0.06 * (np.maximum(domain.shifted_temperature(points) - 0.118, 0) / 0.022) ** 2
        )
        # In the gas's own metric, a misfit of the densities counts by the T and mu that it would fake.
        metric = np.linalg.inv(np.linalg.cholesky(hessian * value[:, None, None]))
        return Term(
            "hadron gas", _gas_residuals, _tensors(points, value, gradient, metric, tolerance)
        )

    def _t_prime(self) -> Term:
        points = np.vstack(
            [
                self._box(700, (0.13, 0.3), reach=1.2, shifted=True),
                self._ball(900, (0.16, _T_TOP_GEV), radius=4.2),
            ]
        )
        mu_over_t = points[:, 1:] / points[:, :1]
        target = t_prime.radial_slope(self.curves, points[:, 0], mu_over_t)
        # The expansion loses accuracy with the quark chemical potentials, and sooner near the crossover.
        distance = ((mu_over_t @ flavour.QUARK_MU.T) ** 2).sum(axis=1)
        tolerance = 0.005 + 0.003 * distance * (1 + (0.2 / points[:, 0]) ** 4)
        return Term("T' expansion", _t_prime_residuals, self._with_gas(points, target, tolerance))

    def _count(self, count: int) -> int:
        return max(round(count * self.density), 8)

    def _box(
        self, count: int, t_gev: tuple[float, float], *, reach: float, shifted: bool = False
    ) -> Array:
        """Sample the box; if `shifted`, the range is that of `domain.shifted_temperature`."""
        points = domain.sample_box(self._count(count), t_gev, seed=self.seed + count, reach=reach)
        if shifted:
            points[:, 0] -= domain.shifted_temperature(points) - points[:, 0]
            return points
        return points[domain.shifted_temperature(points) > domain.WINDOW_GEV[0]]

    def _kaon_edge(self, count: int, t_gev: tuple[float, float]) -> Array:
        """Sample the edge of the box where kaons are nearest to condensing, and stability is hardest to keep."""
        points = self._box(count, t_gev, reach=1.1, shifted=True)
        points[:, 2:] = domain.BOX_GEV[1:]
        return points

    def _ball(self, count: int, t_gev: tuple[float, float], *, radius: float) -> Array:
        return domain.sample_ball(self._count(count), t_gev, seed=self.seed + count, radius=radius)

    def _with_gas(self, points: Array, *more: Array) -> list[Tensor]:
        """Return the points, the parts of the blend that no weight changes, and the other data."""
        cold = domain.needs_gas(points)
        gas = torch.zeros(15, len(points), dtype=torch.float64)
        gas[:, cold] = gas_jet(self.gas, points[cold])
        tensor, *rest = _tensors(points, *more)
        return [tensor, gas.T, pressure.parton_share(tensor).T, *rest]


def _tensors(*arrays: Array) -> list[Tensor]:
    return [torch.tensor(array) for array in arrays]


def _free_gas(points: Array) -> tuple[Array, Array]:
    """Return p/T^4 and the Hessian over T^2 of massless quarks and gluons."""
    quark_mu = points[:, 1:] @ flavour.QUARK_MU.T / points[:, :1]
    constant, square = flavour.STEFAN_BOLTZMANN[0], (quark_mu**2).sum(axis=1)
    hessian = np.empty((len(points), 4, 4))
    hessian[:, 0, 0] = 12 * constant + square
    hessian[:, 0, 1:] = hessian[:, 1:, 0] = 2 * quark_mu @ flavour.QUARK_MU
    hessian[:, 1:, 1:] = (
        flavour.QUARK_MU.T * (1 + 3 * quark_mu[:, None] ** 2 / np.pi**2) @ flavour.QUARK_MU
    )
    return constant + square / 2 + (quark_mu**4).sum(axis=1) / (4 * np.pi**2), hessian


def _blended(weights: Weights, points: Tensor, gas: Tensor, share: Tensor) -> tuple[Tensor, ...]:
    """Return the pressure, its gradient and Hessian, and the jets of the masses."""
    partons, masses = pressure.quasi_partons(weights, points, symmetric=True)
    return *jet.unpack(pressure.blend(partons, gas.movedim(-1, 0), share.movedim(-1, 0))), masses


def _second_order_residuals(
    weights: Weights, points: Tensor, gas: Tensor, share: Tensor, target: Tensor, sigma: Tensor
) -> Tensor:
    value, gradient, hessian, masses = _blended(weights, points, gas, share)
    directions = torch.from_numpy(_SECOND)
    chi = ((directions @ hessian[..., 1:, 1:]) * directions).sum(dim=-1)
    model = torch.cat([value[..., None], gradient[..., :1], hessian[..., 0, :1], chi], dim=-1)
    # One pressure cannot fix three masses. Of all that fit, prefer those that vary least with mu.
    drift = jet.unpack(masses)[2][..., 1:, 1:].diagonal(dim1=-2, dim2=-1).sum(dim=-1) / masses[0]
    constraints = mass_constraints(masses[0], points[..., 0])
    return torch.cat([(model - target) / sigma, constraints / 0.02, drift / 0.3], dim=-1)


def _fourth_order_residuals(
    weights: Weights,
    points: Tensor,
    gas: Tensor,
    share: Tensor,
    direction: Tensor,
    target: Tensor,
    sigma: Tensor,
) -> Tensor:
    """At a small step h, P' = X2 h + X4 h^3/6 and P'' = X2 + X4 h^2/2: one point gives X4."""
    _, gradient, hessian, _ = _blended(weights, points, gas, share)
    excess = (hessian[..., 1:, 1:] * direction[..., None, :]).sum(dim=-1) - gradient[
        ..., 1:
    ] / _STEP
    fourth = 3 * (excess * direction).sum(dim=-1) / _STEP**2
    return ((fourth - target) / sigma)[..., None]


def _higher_order_residuals(
    weights: Weights, points: Tensor, gas: Tensor, share: Tensor, density: Tensor, tolerance: Tensor
) -> Tensor:
    return (_blended(weights, points, gas, share)[1][..., 1] - density) @ _FROM_RAY / tolerance


def _gas_residuals(
    weights: Weights,
    points: Tensor,
    value: Tensor,
    gradient: Tensor,
    metric: Tensor,
    tolerance: Tensor,
) -> Tensor:
    partons, slope, _ = jet.unpack(pressure.quasi_partons(weights, points, symmetric=True)[0])
    misfit = slope * (value / partons)[..., None] - gradient
    densities = (metric * misfit[..., None, :]).sum(dim=-1)
    return torch.cat([(partons / value).log()[..., None], densities], dim=-1) / tolerance[..., None]


def _t_prime_residuals(
    weights: Weights, points: Tensor, gas: Tensor, share: Tensor, target: Tensor, tolerance: Tensor
) -> Tensor:
    gradient = _blended(weights, points, gas, share)[1]
    slope = (gradient[..., 1:] * points[..., 1:]).sum(dim=-1) / points[..., 0]
    return ((slope / target - 1) / tolerance)[..., None]


def _stability_residuals(
    weights: Weights, points: Tensor, gas: Tensor, share: Tensor, whitening: Tensor
) -> Tensor:
    """Smooth hinges on the lowest eigenvalues, in units of the free gas's Hessian at equal pressure."""
    value, gradient, hessian, _ = _blended(weights, points, gas, share)
    enthalpy = (gradient * points).sum(dim=-1) / points[..., 0]
    acoustic = (
        gradient[..., :, None]
        * gradient[..., None, :]
        / (_CS2_LIMIT * enthalpy.abs()[..., None, None])
    )
    lowest = [
        torch.linalg.eigvalsh(whitening @ matrix @ whitening.mT)[..., 0] / value
        for matrix in (hessian, hessian - acoustic)
    ]
    shortfall = torch.stack([0.25 - lowest[0], 0.04 - lowest[1]], dim=-1)
    return torch.nn.functional.softplus(shortfall / 0.01) / 3


def _smoothness_residuals(weights: Weights, points: Tensor, gas: Tensor, share: Tensor) -> Tensor:
    """Second differences in ln T of cs2 and of the Hessian's determinant, over three neighbouring points."""
    value, gradient, hessian, _ = _blended(weights, points, gas, share)
    enthalpy = (gradient * points).sum(dim=-1) / points[..., 0]
    response = (torch.linalg.inv(hessian) * gradient[..., None, :]).sum(dim=-1)
    cs2 = (response * gradient).sum(dim=-1) / enthalpy
    log_determinant = torch.linalg.slogdet(hessian)[1] - 4 * value.log()
    below, centre, above = torch.stack([cs2 / 2, log_determinant / 40], dim=-1).unbind(dim=-2)
    return (
        (below - 2 * centre + above) / _RIPPLE_STEP**2 / 3
    ).asinh() * 3  # outliers must not dominate
