import numpy as np
import pytest
import torch
from scipy.optimize import root
from support.eos import random_model
from support.plain_eos import parton_pressure

from qgptables import OutOfRangeError
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.physics.susceptibilities import NAMES, susceptibilities
from qgptables.lattice.flavour import letters


def test_charge_conjugation_and_isospin_hold_for_any_weights(domain):
    model = random_model("default")
    points = domain.sample(200, seed=3)
    t, mu_b, mu_q, mu_s = points.T
    swapped = np.column_stack([t, mu_b + mu_q, -mu_q, mu_s + mu_q])  # exchanges mu_u and mu_d
    for image in (points * [1, -1, -1, -1], swapped):
        np.testing.assert_allclose(
            model.unchecked(image).pressure_over_t4, model(points).pressure_over_t4, rtol=1e-12
        )


def test_susceptibilities_equal_nested_autograd(model):
    """Each derivative of the polynomial magnifies rounding, so the sixth order is less exact."""
    t_gev = np.array([0.15, 0.2, 0.5])
    results = susceptibilities(model, t_gev)
    for charges in NAMES[:-1]:
        mu = torch.zeros(3, 3, dtype=torch.float64, requires_grad=True)
        t = torch.tensor(t_gev)
        value = parton_pressure(model, torch.column_stack([t, mu * t[:, None]])) / t**4
        for charge in letters(charges):
            (gradient,) = torch.autograd.grad(value.sum(), mu, create_graph=True)
            value = gradient[:, "BQS".index(charge)]
        rounding = 3e-8 if len(letters(charges)) > 4 else 1e-9
        np.testing.assert_allclose(
            results[charges], value.detach(), rtol=1e-6, atol=rounding, err_msg=charges
        )


def test_susceptibilities_to_eighth_order_are_those_of_the_gas_at_low_temperature(model):
    t_gev = np.array([0.03, 0.06, 0.095])
    for charges, values in susceptibilities(model, t_gev).items():
        exact = model.blend.gas.susceptibility(charges, t_gev)  # as little as 1e-16
        np.testing.assert_allclose(values, exact, rtol=1e-4, atol=1e-18, err_msg=charges)


@pytest.mark.parametrize(
    "point", [(0.08, 0.5, -0.02, 0.1), (0.125, 0.2, 0.03, -0.1), (0.2, 0.4, -0.05, 0.2)]
)
def test_cs2_and_heat_capacity_follow_their_definitions(model, point):
    def physical(x):
        state = model(np.array(x))
        return state.pressure_gev4, state.densities[0], state.gradient * x[0] ** 3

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
    assert state.heat_capacity_over_t3 == pytest.approx(de / 2e-4 / point[0] ** 4, rel=1e-5)


def test_every_member_is_stable_and_causal_even_in_the_corners(models, domain):
    corners = domain.box.sample(10_000, (0.05, 0.2), seed=2**33, reach=3)
    rim = domain.regions["ball"].sample(10_000, (0.17, 0.4), seed=2**33)
    rim[:, 1:] *= 4 * rim[:, :1] / np.linalg.norm(rim[:, 1:], axis=1, keepdims=True)
    points = np.vstack([corners, rim, domain.sample(100_000, seed=2**34)])
    for member in models:
        assert member(points).is_physical.all()


def test_neutrality_is_exact_even_where_baryons_are_rare(model):
    t_gev, mu_b = (a.ravel() for a in np.meshgrid([0.03, 0.06, 0.12, 0.16, 0.8], [-0.3, 0.01, 0.6]))
    points, solved = solve_neutral(model, t_gev, mu_b)
    _, n_b, n_q, n_s = model(points).gradient.T
    assert solved.all()
    np.testing.assert_allclose(n_q / n_b, 0.4, rtol=1e-8)
    np.testing.assert_allclose(n_s / n_b, 0, atol=1e-8)
    # Free quarks have mu_s = 0, so mu_S is near mu_B/3.
    assert points[-1, 3] == pytest.approx(0.2, rel=0.05)


@pytest.mark.parametrize(
    "point",
    [(155, 0, 0, 0), (0.004, 0, 0, 0), (0.1, 0, 0.14, 0), (0.2, 1.41, 0, 0), (np.nan, 0, 0, 0)],
)
def test_the_model_is_not_evaluated_outside_its_domain(model, point):
    with pytest.raises(OutOfRangeError, match="outside the model's domain"):
        model(np.array([point]))


def test_status_follows_the_data(model):
    cases = {
        (0.05, 0.6, 0.1, 0): 0,  # a dilute gas
        (0.01, 0.8, 0, 0): 1,  # baryons alone, whose forces the gas lacks
        (0.125, 0, 0, 0): 0,
        (0.125, 0.1, 0, 0): 1,  # the lattice has no susceptibilities so cold
        (0.2, 0.5, 0, 0): 0,
        (0.2, 0.5, -0.02, 0.15): 0,  # near neutral matter
        (0.2, 0.6, 0, 0): 1,
        (0.24, 0.84, 0, 0): 1,  # the lattice has data, and they disagree
        (0.51, 0, 0, 0): 0,
        (0.515, 0, 0, 0): 1,
        (0.15, 0, 0.1, 0): 1,
        (0.2, 0, 0, 0.25): 1,
    }
    state = model(np.array(list(cases)))
    assert model.status(state.points, state.is_physical).tolist() == list(cases.values())


def test_an_unstable_or_acausal_state_has_status_2(model):
    state = model(np.array([[0.05, 0.6, 0.1, 0], [0.2, 0.5, 0, 0], [0.515, 0, 0, 0]]))
    for hessian in (
        state.hessian * (1 - 2 * np.diag([0, 1, 0, 0])),
        state.hessian / 10,
        state.hessian * np.nan,
    ):
        spoilt = State.of(state.points, state.pressure_over_t4, state.gradient, hessian)
        assert (model.status(state.points, spoilt.is_physical) == 2).all()


def test_positive_cs2_does_not_hide_an_instability():
    state = State.of(
        points=np.array([0.2, 0, 0, 0]),
        pressure_over_t4=np.array(1.0),
        gradient=np.array([4.0, 0, 0, 0]),
        hessian=np.diag([12.0, -1, -1, 1]),
    )
    assert state.cs2 == pytest.approx(1 / 3)
    assert not state.is_physical


def test_samples_lie_in_the_domain_and_other_points_are_moved_onto_it(domain):
    inside = np.vstack([domain.sample(500, seed=0), domain.sample_collisions(500, seed=0)])
    assert domain.contains(inside).all()
    np.testing.assert_allclose(domain.nearest(inside), inside, rtol=1e-14)
    anywhere = np.random.default_rng(0).uniform([0, -4, -4, -4], [1, 4, 4, 4], (500, 4))
    assert domain.contains(domain.nearest(anywhere)).all()
