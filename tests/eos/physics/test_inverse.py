import numpy as np

from qgptables.eos.physics import inverse, tilde


def test_tilde_variables_are_those_of_music():
    t, b, q, s = 0.2, 0.3, -0.05, 0.11
    expected = [
        19 * np.pi**2 / 12 * t**4,
        t**2 * (b - s) / 3,
        t**2 * (2 * q + s) / 3,
        t**2 * (-b + q + 3 * s) / 3,
    ]
    np.testing.assert_allclose(tilde.densities_at(np.array([t, b, q, s])), expected)
    np.testing.assert_allclose(tilde.tilde_of(np.array(expected)), [t, b, q, s])


def test_the_solver_finds_every_state_of_the_domain(model, domain):
    points = domain.sample(6000, seed=4)
    state = model(points[points[:, 0] >= 0.1])
    solution = inverse.solve(model, state.densities)
    assert solution.solved.all()
    np.testing.assert_allclose(solution.points, state.points, atol=1e-10)
    np.testing.assert_allclose(solution.cs2, state.cs2, rtol=1e-8)
