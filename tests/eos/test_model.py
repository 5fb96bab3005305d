from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from scipy.integrate import quad
from scipy.optimize import root
from support.plain_eos import nested_autograd, parton_pressure

from qgptables import OutOfRangeError
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import NAMES, susceptibilities
from qgptables.eos.product.tables import status
from qgptables.eos.training import ideal_gas, network


def random_model(*, symmetric):
    weights = network.initial_weights(
        inputs=5 if symmetric else 4, layers=3, width=6, output=0.1, seed=1
    )
    return Model({name: 3 * w for name, w in weights.items()}, symmetric, None, (0.05, 0.4))


@pytest.mark.parametrize(("mass", "mu"), [(0.01, 0), (0.7, 4.4), (2, 5), (10, 8), (15, 3)])
def test_the_quadrature_equals_the_partition_function(mass, mu):
    def integral(sign, mu):
        def integrand(k):
            return sign * k**2 * np.log1p(sign * np.exp(mu - np.hypot(k, mass))) / (2 * np.pi**2)

        return quad(integrand, 0, 100, epsabs=0, epsrel=1e-12, limit=200)[0]

    m, x = torch.tensor([mass, mu], dtype=torch.float64)
    assert ideal_gas.quark_partials(m, x)[0] == pytest.approx(
        6 * (integral(1, mu) + integral(1, -mu)), rel=1e-9
    )
    assert ideal_gas.gluon_partials(m)[0] == pytest.approx(16 * integral(-1, 0), rel=1e-9)


def test_massless_partons_are_the_free_gas():
    weights = network.initial_weights(inputs=5, layers=1, width=2, output=-40, seed=0)
    points = domain.sample_ball(50, (0.17, 0.8), seed=0)
    state = Model(weights, True, None, (0, 1))(points)
    mu_b, mu_q, mu_s = (points[:, 1:] / points[:, :1]).T
    quarks = np.array([mu_b / 3 + 2 * mu_q / 3, mu_b / 3 - mu_q / 3, mu_b / 3 - mu_q / 3 - mu_s])
    exact = 19 * np.pi**2 / 36 + (quarks**2 / 2 + quarks**4 / (4 * np.pi**2)).sum(axis=0)
    np.testing.assert_allclose(state.pressure, exact, rtol=1e-10)
    np.testing.assert_allclose(state.cs2, 1 / 3, rtol=1e-10)
    np.testing.assert_allclose(state.trace, 0, atol=1e-9)


@pytest.mark.parametrize("symmetric", [True, False])
def test_jets_equal_nested_autograd(symmetric):
    model, points = random_model(symmetric=symmetric), domain.sample(200, seed=2)
    state = model(points)
    expected = nested_autograd(partial(parton_pressure, model), points)
    for got, want in zip((state.pressure, state.gradient, state.hessian), expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=1e-9, atol=1e-11)


def test_charge_conjugation_and_isospin_hold_for_any_weights():
    model, points = random_model(symmetric=True), domain.sample(200, seed=3)
    t, mu_b, mu_q, mu_s = points.T
    swapped = np.column_stack([t, mu_b + mu_q, -mu_q, mu_s + mu_q])  # exchanges mu_u and mu_d
    for image in (points * [1, -1, -1, -1], swapped):
        np.testing.assert_allclose(
            model.with_masses(image)[0].pressure, model(points).pressure, rtol=1e-12
        )


def test_susceptibilities_equal_nested_autograd(model):
    """Each derivative of the polynomial magnifies rounding, so the sixth order has a wider tolerance."""
    t_gev = np.array([0.15, 0.2, 0.5])
    results = susceptibilities(model, t_gev)
    for charges in NAMES[:-1]:
        mu = torch.zeros(3, 3, dtype=torch.float64, requires_grad=True)
        t = torch.tensor(t_gev)
        value = parton_pressure(model, torch.column_stack([t, mu * t[:, None]])) / t**4
        for charge in charges:
            value = torch.autograd.grad(value.sum(), mu, create_graph=True)[0][
                :, "BQS".index(charge)
            ]
        np.testing.assert_allclose(
            results[charges],
            value.detach(),
            rtol=1e-6,
            atol=1e-9 * 30 ** (len(charges) > 4),
            err_msg=charges,
        )


def test_susceptibilities_to_eighth_order_are_those_of_the_gas_at_low_temperature(model):
    t_gev = np.array([0.03, 0.06, 0.095])
    for charges, values in susceptibilities(model, t_gev).items():
        exact = model.gas.susceptibility(
            charges, t_gev
        )  # as little as 1e-16, so allow for rounding
        np.testing.assert_allclose(values, exact, rtol=1e-4, atol=1e-18, err_msg=charges)


@pytest.mark.parametrize(
    "point", [(0.08, 0.5, -0.02, 0.1), (0.125, 0.2, 0.03, -0.1), (0.2, 0.4, -0.05, 0.2)]
)
def test_cs2_and_heat_capacity_follow_their_definitions(model, point):
    def physical(x):
        state = model(np.array(x))
        return state.pressure * x[0] ** 4, state.energy * x[0] ** 4, state.gradient * x[0] ** 3

    def move(factor, held):
        t = point[0] * factor
        solution = root(
            lambda mu: held(physical([t, *mu])[2]) / held(physical(point)[2]) - 1,
            point[1:],
            tol=1e-12,
        )
        return np.array(physical([t, *solution.x])[:2])

    state = model(np.array(point))
    dp, de = move(1 + 1e-4, lambda g: g[1:] / g[0]) - move(1 - 1e-4, lambda g: g[1:] / g[0])
    assert state.cs2 == pytest.approx(dp / de, rel=1e-5)
    _, de = move(1 + 1e-4, lambda g: g[1:]) - move(1 - 1e-4, lambda g: g[1:])
    assert state.heat_capacity == pytest.approx(de / 2e-4 / point[0] ** 4, rel=1e-5)


def test_the_blend_is_differentiated_with_the_rest(model):
    points = domain.sample_box(300, (0.06, 0.145), seed=4)
    state = model(points)
    for axis, step in enumerate(1e-6 * np.eye(4)):
        up, down = (model.with_masses(points + sign * step * points[:, :1])[0] for sign in (1, -1))
        slope = (up.gradient * (1 + step[0]) ** 3 - down.gradient * (1 - step[0]) ** 3) / 2e-6
        np.testing.assert_allclose(slope, state.hessian[:, axis], rtol=1e-5, atol=1e-6)


def test_every_member_is_stable_and_causal_even_in_the_corners(models):
    corners = domain.sample_box(10_000, (0.05, 0.2), seed=2**33, reach=3)
    rim = domain.sample_ball(10_000, (0.17, 0.4), seed=2**33)
    rim[:, 1:] *= 4 * rim[:, :1] / np.linalg.norm(rim[:, 1:], axis=1, keepdims=True)
    for member in models:
        assert member(np.vstack([corners, rim, domain.sample(100_000, seed=2**34)])).physical.all()


def test_neutrality_is_exact_even_where_baryons_are_rare(model):
    t_gev, mu_b = (a.ravel() for a in np.meshgrid([0.03, 0.06, 0.12, 0.16, 0.8], [-0.3, 0.01, 0.6]))
    points, solved = solve_neutral(model, t_gev, mu_b)
    _, n_b, n_q, n_s = model(points).gradient.T
    assert solved.all()
    np.testing.assert_allclose(n_q / n_b, 0.4, rtol=1e-8)
    np.testing.assert_allclose(n_s / n_b, 0, atol=1e-8)
    assert points[-1, 3] == pytest.approx(
        0.2, rel=0.05
    )  # free quarks: mu_s = 0, so mu_S is near mu_B/3


@pytest.mark.parametrize(
    "point",
    [(155, 0, 0, 0), (0.02, 0, 0, 0), (0.1, 0, 0.14, 0), (0.2, 0.81, 0, 0), (np.nan, 0, 0, 0)],
)
def test_the_model_is_not_evaluated_outside_its_domain(model, point):
    with pytest.raises(OutOfRangeError, match="outside the model's domain"):
        model(np.array([point]))


def test_status_follows_the_data(model):
    cases = {
        (0.05, 0.6, 0.1, 0): 0,
        (0.2, 0.6, 0.1, 0.24): 0,
        (0.51, 0, 0, 0): 0,
        (0.515, 0, 0, 0): 1,
        (0.15, 0.6, 0, 0): 1,
        (0.15, 0, 0.1, 0): 1,
        (0.2, 0, 0, 0.25): 1,
    }
    state = model(np.array(list(cases)))
    assert status(model, state).tolist() == list(cases.values())
    for hessian in (
        state.hessian * (1 - 2 * np.diag([0, 1, 0, 0])),
        state.hessian / 10,
        state.hessian * np.nan,
    ):
        assert (status(model, replace(state, hessian=hessian)) == 2).all()


def test_positive_cs2_does_not_hide_an_instability():
    state = State(
        np.array([0.2, 0, 0, 0]),
        np.array(1.0),
        np.array([4.0, 0, 0, 0]),
        np.diag([12.0, -1, -1, 1]),
    )
    assert state.cs2 == pytest.approx(1 / 3)
    assert not state.physical
