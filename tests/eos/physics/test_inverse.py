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


def test_cold_matter_is_found_though_its_densities_span_decades(model):
    points = np.vstack([model.domain.sample(8000, seed=4), model.domain.sample_edges(8000, seed=5)])
    corner = [0.0066, -0.6, -0.1, 0.25]  # one hyperon carries nearly all of B and S
    state = model(np.vstack([points[points[:, 0] < 0.02], corner]))
    solution = inverse.Solver(model).solve(state.densities)
    assert solution.is_solved().all()
    np.testing.assert_allclose(solution.state.points, state.points, rtol=0, atol=1e-10)
