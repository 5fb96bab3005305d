"""The pieces of the matching formula, each against an independent route."""

import numpy as np
import pytest
from numba import njit
from scipy.interpolate import NdBSpline
from scipy.linalg import expm

from qgptables.core import jet
from qgptables.core.fours import Four, four_at, with_t
from qgptables.eos.physics import state as states
from qgptables.eos.physics.matching import correction, potential, spline
from qgptables.eos.physics.matching.spec import Fade, Penalties
from qgptables.eos.product.choice import Models


@njit
def there_and_back(rows):
    back = rows.copy()
    for n in range(len(rows)):
        point, pressure = states.state_at(rows, n)
        logarithm = potential.log_potential(point, pressure)
        energy = states.densities_of(point, pressure).t
        point, pressure = potential.state_of(logarithm, energy, with_t(0.0, point / point.t))
        states.put_state(back, n, point, pressure)
    return back


@njit
def profiles(terms, z):
    return [correction.profiles(terms, each) for each in z]


@njit
def weighted_sum(coefficients, weights, places):
    jets = np.empty((len(places), jet.SIZE))
    basis = np.empty(spline.BASIS_SHAPE)
    for n, (b, q, s) in enumerate(places):
        own = four_at(weights[n], 0, 0), four_at(weights[n], 1, 0), four_at(weights[n], 2, 0)
        total = spline.weighted_sum(coefficients, own, Four(0.0, b, q, s), basis)
        jet.put_jet(jets, n, total)
    return jets


def test_the_potential_gives_its_state_back(model):
    rows = model(model.domain.box.sample(200, (0.1, 0.5), seed=1)).rows
    np.testing.assert_allclose(there_and_back(rows), rows, rtol=1e-8, atol=1e-11)


def test_a_fade_solves_its_differential_equation():
    fade = Fade(slow=0.7, middle=2.0, frequency=1.5, fast=9.0)
    polynomial = np.poly([-0.7, -9, -2 + 1.5j, -2 - 1.5j]).real
    companion = np.vstack([np.eye(4)[1:], -polynomial[:0:-1]])
    z = np.array([0, 0.1, 1, 4])
    expected = [expm(companion * each)[:3] for each in z]
    np.testing.assert_allclose(profiles(fade.terms, z), expected, atol=1e-12)
    np.testing.assert_allclose(
        profiles(fade.terms, np.array([-0.5]))[0][0], [1, -0.5, 1 / 8, -1 / 48]
    )


def test_the_compiled_splines_are_scipys():
    rng = np.random.default_rng(0)
    cells = (5, 3, 4)
    coefficients = rng.normal(size=(9, 7, 8, 4))
    places = np.vstack([rng.random((50, 3)), np.zeros(3), np.ones(3)])
    weights = rng.normal(size=(len(places), 3, 4))
    plain = NdBSpline(tuple(np.arange(-4, n + 5) / n for n in cells), coefficients, 4)

    def derivative(*variables):
        in_z, *others = np.bincount(np.array(variables, dtype=int), minlength=4)
        return (plain(places, nu=others) * weights[:, in_z]).sum(axis=1)

    value, gradient, hessian = jet.parts_of(weighted_sum(coefficients, weights, places))
    np.testing.assert_allclose(value, derivative(), atol=1e-12)
    for i in range(4):
        np.testing.assert_allclose(gradient[:, i], derivative(i), atol=1e-11)
        for j in range(4):
            np.testing.assert_allclose(hessian[:, i, j], derivative(i, j), atol=1e-10)


def test_a_fit_finds_an_even_function_between_its_points():
    def function(places):
        x, y, z = (places - 0.5).T
        return np.column_stack([np.cos(3 * x + y), x * z, y**2, np.ones(len(x))])

    known, others = np.random.default_rng(1).random((2, 2000, 3))
    slight = Penalties(roughness=1e-5, levelling=1e-5)
    coefficients = spline.Smoother(known, (4, 3, 3), [slight] * 2).coefficients(function(known))
    found = weighted_sum(coefficients, np.ones((len(others), 3, 4)), others)[:, 0]
    np.testing.assert_allclose(found, function(others).sum(axis=1), atol=1e-3)


@pytest.mark.parametrize("switch", [0.15, 0.35, 0.5])
def test_a_matched_models_derivatives_are_those_of_its_pressure(shipped, switch):
    model = Models(shipped).chosen(0, "urqmd", switch).model
    points = model.domain.model_copy(update={"t_range_gev": (0.1, 0.3)}).sample(400, seed=2)
    state = model(points)
    depth = np.log(state.densities[:, 0] / model.switch_gev4) / model.seam
    beside_the_seam = np.abs(depth - 0.5) > 0.6
    step = 1e-5
    for axis, shift in enumerate(step * np.eye(4)):
        up, down = (model.unchecked(points + sign * shift * points[:, :1]) for sign in (1, -1))
        slope = (up.pressure_gev4 - down.pressure_gev4) / (2 * step * state.t_gev**4)
        densities = [each.gradient * each.points[:, :1] ** 3 for each in (up, down)]
        curvature = (densities[0] - densities[1]) / (2 * step * points[:, :1] ** 3)
        for found, expected in [(slope, state.gradient), (curvature, state.hessian)]:
            np.testing.assert_allclose(
                found[beside_the_seam], expected[beside_the_seam, axis], rtol=1e-5, atol=1e-6
            )
