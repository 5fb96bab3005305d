"""The setup `collisions`: its data, its posterior, and that it is converged."""

import numpy as np
import pytest

from qgptables import QgpTablesError
from qgptables.core.arrays import rms
from qgptables.lattice.product.results import curves_from
from qgptables.quasiparticles.data.comparisons import jetscape_band
from qgptables.quasiparticles.physics.setups.calibrated import SeriesAnsatz
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.training.calibration import member_signs
from qgptables.quasiparticles.training.collisions import FACTORS, Problem

SMALL = {"nodes": 20, "tolerance": 0.01, "series": {"degree": 4}}


def problem_of(settings):
    return Problem(
        settings.collisions, SeriesAnsatz(series=settings.collisions.series, dqpm=settings.dqpm)
    )


@pytest.mark.parametrize("name", ["eta_over_s", "zeta_over_s"])
def test_the_recipes_intervals_are_jetscapes(settings, files, name):
    band = jetscape_band(name, files)
    for each in getattr(settings.collisions.data, name).intervals:
        ends = [np.interp(each.t_gev, band.t_gev, end) for end in (band.low, band.high)]
        assert [each.low, each.high] == pytest.approx(ends, abs=6e-4)


def test_with_fixed_widths_the_posterior_is_that_of_a_weighted_mean(changed, results):
    """Then ln zeta is linear in one factor, and has one interval with a known error."""
    interval = {"t_gev": 0.18, "low": 0.1, "high": 0.1 * np.exp(0.6)}
    zeta = {"intervals": [interval], "sigmas": 1.0, "shared_error": 0.4}
    fixed = dict.fromkeys(FACTORS[:4], 1e-6)
    problem = problem_of(
        changed(collisions=SMALL | {"prior": fixed, "data": {"zeta_over_s": zeta}})
    )
    posterior = problem.posterior(curves_from(results), seed=0)

    data_error, prior_error = np.hypot(0.3, 0.4), 1.1
    without_factor = posterior.best._replace(log_vertices=np.zeros(3))
    wanted = -data_error * problem.data_pulls(without_factor)[2]
    weight = prior_error**2 / (prior_error**2 + data_error**2)
    assert posterior.best.log_vertices[1] == pytest.approx(weight * wanted, rel=1e-3)
    members = [problem.member(posterior, curves_from(results), k) for k in range(1, 9)]
    moves = np.array([each.log_vertices[1] for each in members]) - posterior.best.log_vertices[1]
    assert rms(moves) == pytest.approx(data_error * np.sqrt(weight), rel=1e-3)


def test_the_members_signs_have_no_mean_and_no_correlation():
    signs = np.array([member_signs(member) for member in range(1, 9)])
    np.testing.assert_array_equal(signs.sum(axis=0), 0)
    np.testing.assert_array_equal(signs.T @ signs, 8 * np.eye(len(FACTORS)))


def test_another_seed_and_four_times_the_steps_give_the_shipped_fit(settings, changed, results):
    longer = changed(collisions={"steps": 4 * settings.collisions.steps})
    found = problem_of(longer).posterior(curves_from(results), seed=77).best
    shipped = results[series.stage_of("collisions")].data.isel(seed=0)
    np.testing.assert_allclose(found.coefficients, shipped["seed_coefficients"], atol=1e-3)
    np.testing.assert_allclose(found.log_vertices, shipped["seed_log_vertices"], atol=1e-3)


def test_a_fit_that_has_not_converged_is_refused(changed, results):
    with pytest.raises(QgpTablesError, match=r"Raise quasiparticles\.collisions\.steps"):
        problem_of(changed(collisions={"steps": 3})).posterior(curves_from(results), seed=0)


def test_an_interval_the_wrong_way_round_is_refused(changed):
    backwards = {"intervals": [{"t_gev": 0.2, "low": 0.2, "high": 0.1}]}
    with pytest.raises(ValueError, match="low must be below high"):
        changed(collisions={"data": {"eta_over_s": backwards}})
