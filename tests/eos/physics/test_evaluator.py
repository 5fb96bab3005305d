import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from numba import njit
from scipy.integrate import quad
from scipy.special import expit
from support.eos import random_model, with_regions
from support.plain_eos import nested_autograd, parton_pressure, torch_jets

from qgptables.core.exponential import exp
from qgptables.eos.physics.evaluator import ideal_gas
from qgptables.eos.physics.spec import MASS_NETWORKS, ChargeCurvatures, Features
from qgptables.eos.physics.trained import GasBlend
from qgptables.eos.training import ideal_gas as torch_gas


@njit
def exponentials(values):
    return [exp(x) for x in values]


@njit
def gas_pressures(mass, mu):
    return ideal_gas.quark_partials(mass, mu)[0], ideal_gas.gluon_partials(mass)[0]


def assert_equals_torch(model, points):
    state, masses = model.with_masses(points)
    pressure, gradient, hessian, torch_masses = torch_jets(model, points)
    np.testing.assert_allclose(state.pressure_over_t4, pressure, rtol=1e-12)
    # A derivative that passes through zero is judged by the size of the pressure.
    for ours, theirs in [(state.gradient, gradient), (state.hessian, hessian)]:
        np.testing.assert_allclose(ours.T / pressure, theirs.T / pressure, rtol=1e-10, atol=1e-12)
    expected = np.where(model.is_gas(points), 0, torch_masses.T)
    np.testing.assert_allclose([masses[name] for name in MASS_NETWORKS], expected, rtol=1e-12)


def test_the_exponential_is_exact_to_rounding():
    x = np.r_[np.linspace(-700, 700, 100_001), np.linspace(-1, 1, 10_001), np.nan]
    np.testing.assert_allclose(exponentials(x), np.exp(x), rtol=2 * np.finfo(float).eps)


def test_the_exponential_never_overflows():
    values = exponentials(np.array([-np.inf, -1e4, 1e4, np.inf]))
    np.testing.assert_allclose(np.log(values), [-700, -700, 700, 700])


@pytest.mark.parametrize(("mass", "mu"), [(0.01, 0), (0.7, 4.4), (2, 5), (10, 8), (15, 3)])
def test_the_quadrature_equals_the_partition_function(mass, mu):
    def integral(sign, mu):
        def integrand(k):
            return sign * k**2 * np.log1p(sign * np.exp(mu - np.hypot(k, mass))) / (2 * np.pi**2)

        return quad(integrand, 0, 100, epsabs=0, epsrel=1e-12, limit=200)[0]

    quarks = pytest.approx(6 * (integral(1, mu) + integral(1, -mu)), rel=1e-9)
    gluons = pytest.approx(16 * integral(-1, 0), rel=1e-9)
    m, x = np.array([[mass], [mu]], dtype=float)
    assert gas_pressures(float(mass), float(mu)) == (quarks, gluons)
    assert torch_gas.quark_partials(torch.tensor(m), torch.tensor(x))[0].item() == quarks
    assert torch_gas.gluon_partials(torch.tensor(m))[0].item() == gluons


def test_massless_partons_are_the_free_gas(domain):
    points = domain.regions["ball"].sample(50, (0.17, 0.8), seed=0)
    state = random_model("default", layers=1, output=-40, factor=1)(points)
    mu_b, mu_q, mu_s = (points[:, 1:] / points[:, :1]).T
    quarks = np.array([mu_b / 3 + 2 * mu_q / 3, mu_b / 3 - mu_q / 3, mu_b / 3 - mu_q / 3 - mu_s])
    exact = 19 * np.pi**2 / 36 + (quarks**2 / 2 + quarks**4 / (4 * np.pi**2)).sum(axis=0)
    np.testing.assert_allclose(state.pressure_over_t4, exact, rtol=1e-10)
    np.testing.assert_allclose(state.cs2, 1 / 3, rtol=1e-10)
    np.testing.assert_allclose(state.trace_over_t4, 0, atol=1e-9)


@pytest.mark.parametrize("method", ["default", "paper"])
@pytest.mark.parametrize("layers", [1, 3])
def test_any_networks_give_what_torch_and_nested_autograd_give(domain, method, layers):
    model = random_model(method, layers=layers)
    points = domain.sample(200, seed=2)
    assert_equals_torch(model, points)
    state = model(points)
    expected = nested_autograd(partial(parton_pressure, model), points)
    found = (state.pressure_over_t4, state.gradient, state.hessian)
    for got, want in zip(found, expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-11)


def test_the_shipped_models_give_what_torch_gives(models, domain):
    for seed, model in enumerate(models):
        corners = domain.box.sample(500, (0.05, 0.15), seed=seed, reach=2)
        assert_equals_torch(model, np.vstack([domain.sample(1000, seed=seed), corners]))


def test_both_follow_other_features_and_another_window(model, domain):
    features = Features(
        reference_gev=0.2,
        log_t_factor=2.5,
        light_scale=3,
        isospin_scale=5,
        strange_scale=7,
        mixed_scale=6,
    )
    changes = {"t_range_gev": (0.12, 0.165), "curvature_per_gev": 0.2, "steepness": 2}
    window = model.blend.window.model_copy(update=changes)
    other = replace(model, features=features, blend=GasBlend(model.blend.gas, window))
    # In the small ball, so high a window would have pions condense.
    points = with_regions(domain, small_ball=None).sample(500, seed=3)
    assert_equals_torch(other, points)
    hot = points[~window.needs_gas(points)]
    np.testing.assert_allclose(
        other(hot).pressure_gev4, parton_pressure(other, torch.tensor(hot)), rtol=1e-12
    )


def test_the_blend_is_the_windows_formula(model, domain):
    gas, window = model.blend
    charges = {"qq": 0.05, "ss": 0.1, "bq": 0.02, "bs": -0.07, "qs": 0.03}
    window = window.model_copy(update={"charges": ChargeCurvatures(**charges)})
    points = domain.box.sample(300, (0.06, 0.15), seed=4)
    t, b, q, s = points.T
    shifted = t + window.curvature_per_gev * b**2
    shifted += 0.05 * q**2 + 0.1 * s**2 + 0.02 * b * q - 0.07 * b * s + 0.03 * q * s
    low, high = window.t_range_gev
    u = ((2 * shifted - low - high) / (high - low)).clip(-0.9999, 0.9999)
    share = expit(window.steepness * u / (1 - u**2))
    assert np.sum((share > 0.01) & (share < 0.99)) > 20
    partons = parton_pressure(model, torch.tensor(points)).numpy()
    expected = share * partons + (1 - share) * gas.derivatives(points)[0] * t**4
    found = replace(model, blend=GasBlend(gas, window))(points).pressure_gev4
    np.testing.assert_allclose(found, expected, rtol=1e-11)


def test_the_blend_is_differentiated_with_the_rest(model, domain):
    points = domain.box.sample(300, (0.06, 0.145), seed=4)
    state = model(points)
    for axis, step in enumerate(1e-6 * np.eye(4)):
        up, down = (model.unchecked(points + sign * step * points[:, :1]) for sign in (1, -1))
        slope = (up.gradient * (1 + step[0]) ** 3 - down.gradient * (1 - step[0]) ** 3) / 2e-6
        np.testing.assert_allclose(slope, state.hessian[:, axis], rtol=1e-5, atol=1e-6)


def test_points_may_have_any_shape(model, domain):
    points = domain.sample(24, seed=5)
    hessian = model(points).hessian
    assert model(np.empty((0, 4))).hessian.shape == (0, 4, 4)
    np.testing.assert_allclose(model(points[7]).hessian, hessian[7], rtol=1e-11)
    np.testing.assert_allclose(model(points[::-2]).hessian, hessian[::-2], rtol=1e-11)
    np.testing.assert_array_equal(model(points.reshape(2, 12, 4)).hessian[1], hessian[12:])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(
    "pool",
    [
        ThreadPoolExecutor,
        partial(ProcessPoolExecutor, mp_context=multiprocessing.get_context("fork")),
    ],
)
def test_threads_and_forked_processes_give_the_same_numbers(model, domain, pool):
    parts = np.split(domain.sample(8000, seed=6), 4)
    expected = [model(part).hessian for part in parts]
    with pool(2) as workers:
        found = [state.hessian for state in workers.map(model, parts, timeout=60)]
    np.testing.assert_array_equal(found, expected)
