import numpy as np
import pytest

from qgptables.eos.physics.neutrality import solve_isentrope, solve_neutral


@pytest.mark.parametrize("ratio", [0.4, 0.5])
def test_the_band_is_solved_from_the_coldest_to_the_hottest(model, ratio):
    temperatures = [0.005, 0.007, 0.01, 0.02, 0.05, 0.08, 0.4, 0.8]
    t_gev, share = (each.ravel() for each in np.meshgrid(temperatures, np.linspace(-1, 1, 40)))
    mu_b_gev = share * model.domain.neutral_reach_gev(t_gev)
    points, solved = solve_neutral(model, t_gev, mu_b_gev, charge_per_baryon=ratio)
    _, n_b, n_q, n_s = model(points).gradient.T
    assert solved.all()
    np.testing.assert_array_equal(points[:, 1], mu_b_gev)
    np.testing.assert_allclose(n_q / n_b, ratio, rtol=1e-9)
    np.testing.assert_allclose(n_s / n_b, 0, atol=1e-9)


def test_matter_that_the_domain_lacks_is_not_solved(model):
    points, solved = solve_neutral(model, np.array([0.05]), np.array([0.8]), charge_per_baryon=3)
    assert not solved.any()
    assert model.domain.contains(points).all()


def test_an_isentrope_has_its_entropy_per_baryon(model):
    t_gev = np.array([0.02, 0.1, 0.15, 0.3, 0.3, 0.3])
    wanted = np.array([30, 17.5, -51, 420, np.inf, 1])
    points, solved = solve_isentrope(model, t_gev, wanted)
    s, n_b, _, _ = model(points).gradient.T
    assert solved.tolist() == [True] * 5 + [False]
    np.testing.assert_allclose((n_b / s)[solved], 1 / wanted[solved], rtol=1e-9, atol=1e-15)
