import numpy as np
import pytest
from scipy.stats import norm

from qgptables.spectra.data.families import draw_mock
from qgptables.spectra.methods.algorithms import positive_batches
from qgptables.spectra.methods.descriptions.frame import Frame
from qgptables.spectra.methods.figures.observables import smearing_matrix
from qgptables.spectra.methods.grid import open_grid
from qgptables.spectra.methods.problem import Problem
from qgptables.spectra.methods.solvers import hlt


def problem_of(settings, family):
    method = settings.method
    truth, correlator = draw_mock(settings.families[family], seed=1)
    grid = open_grid(correlator, method.window, method.tail, method.nodes)
    return Problem.on_nodes(correlator, truth.kernel, grid, method.fit)


@pytest.mark.parametrize("family", ["state_and_continuum", "discrete", "vector"])
def test_the_slopes_of_every_description_equal_differences(settings, family):
    frame = Frame(problem_of(settings, family))
    rng = np.random.default_rng(0)
    for batch in positive_batches(frame, settings.method.solvers.default.descriptions, None):
        point, direction = rng.normal(scale=0.3, size=(2, *batch.prior_means().shape))
        value, slopes = batch.correlator_and_slopes(point)
        np.testing.assert_allclose(batch.correlator(point), value, rtol=1e-12)
        ahead, behind = (batch.correlator(point + step * direction) for step in (1e-5, -1e-5))
        expected = (ahead - behind) / (2e-5 * value)
        found = (slopes @ direction[..., None])[..., 0] / value
        np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=batch.group.kind)


def test_hlt_minimises_its_functional(settings):
    """The textbook form: g = (A + B)^-1 f, with A and f integrals of the kernel."""
    problem = problem_of(settings, "state_and_continuum")
    grid = problem.grid
    _, prior_error = max(hlt._priors(problem), key=lambda pair: pair[0])
    weight = (prior_error * grid.widths) ** 2  # dw times the weight, over lambda
    size = problem.correlator.error
    kernel = problem.kernel(problem.correlator.tau, grid.omega) / size[:, None]
    matrix = (kernel * weight) @ kernel.T + problem.correlator.covariance / np.outer(size, size)
    target = norm.pdf(grid.omega, grid.window[150], 0.3)
    coefficients = np.linalg.solve(matrix, (kernel * weight) @ target)

    found = smearing_matrix(grid, 0.3)[150] @ hlt.hansen_lupo_tantalo(problem).rho
    assert found == pytest.approx(coefficients @ (problem.correlator.value / size), rel=1e-2)
