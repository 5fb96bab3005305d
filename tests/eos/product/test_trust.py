"""Status 0 follows from the comparisons with the lattice, and from nothing else."""

from dataclasses import replace

import numpy as np
import pytest
from support.eos import settings_with

from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.domain import grid_points
from qgptables.eos.product import comparisons
from qgptables.eos.product.choice import Models
from qgptables.eos.product.comparisons import COMPARISONS
from qgptables.eos.product.trust import earned_trust

RULES = settings_with().status


def status(model, t_gev, mu_b_over_t=0.0):
    t_gev = np.atleast_1d(t_gev)
    state = model(np.outer(t_gev, [1, mu_b_over_t, 0, 0]))
    return model.status(state.points, state.is_physical)


def judged(model, files, monkeypatch, error):
    """Return the model, flagged as if `error(comparison, t_gev)` were its relative error."""
    predict = comparisons.Comparison.predict
    monkeypatch.setattr(
        comparisons.Comparison,
        "predict",
        lambda self, model, t_gev: predict(self, model, t_gev) * (1 + error(self, t_gev)),
    )
    return replace(model, trust=earned_trust(model, files, RULES))


def test_the_shipped_flags_are_what_the_data_give(model, files):
    for name, region in earned_trust(model, files, RULES).tested.items():
        np.testing.assert_allclose(model.trust.tested[name], region, atol=1e-9)


@pytest.mark.parametrize(
    ("afterburner", "switch", "least_points"),
    [(None, None, 500), ("urqmd", 0.35, 100), ("smash33", 0.5, 100)],
)
def test_where_the_status_is_0_the_pressure_and_its_derivatives_agree(
    shipped, files, afterburner, switch, least_points
):
    model = Models(shipped).chosen(0, afterburner, switch).model
    points = 0
    for comparison in COMPARISONS:
        if comparison.quantity in ("pressure", "entropy", "trace", "cs2", "baryon_density"):
            data = comparison.data(files, model.domain)
            pulls = data.pulls(comparison.predict(model, data.t_gev))
            trusted = pulls[status(model, data.t_gev, comparison.mu_b_over_t) == 0]
            assert (abs(trusted) <= RULES.most_pull).all(), comparison
            points += len(trusted)
    assert points > least_points


def test_a_miss_at_finite_density_shrinks_the_region(model, files, monkeypatch):
    missing = judged(model, files, monkeypatch, lambda each, _: 0.2 * (each.mu_b_over_t == 1.5))
    assert [status(model, 0.2, ratio) for ratio in (1, 1.5, 2)] == [0, 0, 0]
    assert [status(missing, 0.2, ratio) for ratio in (1, 1.5, 2)] == [0, 1, 1]


def test_a_miss_at_one_temperature_takes_only_that(model, files, monkeypatch):
    def error(comparison, t_gev):
        return 0.3 * (comparison.quantity == "entropy") * (abs(t_gev - 0.3) < 0.015)

    missing = judged(model, files, monkeypatch, error)
    assert status(missing, [0.25, 0.3, 0.35]).tolist() == [0, 1, 0]


def test_a_miss_in_the_susceptibilities_leaves_only_zero_density(model, files, monkeypatch):
    missing = judged(model, files, monkeypatch, lambda each, _: 0.3 * (each.quantity == "QQ"))
    assert [status(missing, 0.2, ratio) for ratio in (0, 0.1)] == [0, 1]


def test_the_gas_is_trusted_only_where_baryons_are_few(model):
    t_gev, mu_b_gev = np.linspace(0.01, 0.11, 41), np.linspace(0, 0.8, 41)
    state = model(grid_points(t_gev, mu_b_gev, [0.0], [0.0]).reshape(-1, 4))
    trusted = model.status(state.points, state.is_physical) == 0
    baryon_density = to_per_fm3(state.densities[:, 1])
    nuclear_per_fm3 = 0.16
    assert 100 < trusted.sum() < len(trusted)
    assert abs(baryon_density[trusted]).max() < nuclear_per_fm3 / 7 < abs(baryon_density).max()
