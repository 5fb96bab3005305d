import numpy as np
import pytest
import torch

from qgptables.eos.physics.model import Model
from qgptables.eos.product.comparisons import predict
from qgptables.eos.product.settings import Training
from qgptables.eos.training import network, paper
from qgptables.eos.training.least_squares import Term, minimise
from qgptables.eos.training.objective import Objective
from qgptables.eos.training.schedule import train
from qgptables.lattice.product.results import fit_from, gas_from


def test_least_squares_follows_a_curved_valley():
    def rosenbrock(weights, steepness):
        x, y = weights["xy"]
        return torch.stack([steepness * (y - x**2), (1 - x) * torch.ones_like(steepness)], dim=-1)

    start = {"xy": torch.tensor([-1.2, 1.0], dtype=torch.float64)}
    term = Term("valley", rosenbrock, [torch.tensor([100.0], dtype=torch.float64)])
    found = minimise(start, [term], steps=60, decay=0, on_step=lambda: None)
    np.testing.assert_allclose(found["xy"], [1, 1], atol=1e-8)


def test_jacobians_equal_differences(model, shipped):
    objective = Objective(fit_from(shipped).central, gas_from(shipped), density=0.01, seed=0)
    generator = torch.Generator().manual_seed(0)
    move = {
        name: 1e-5 * torch.randn(w.shape, generator=generator, dtype=w.dtype)
        for name, w in model.weights.items()
    }
    for term in [*objective.fit_terms(), objective.stability(), objective.smoothness()]:
        up, down = (
            term.evaluate({k: w + sign * move[k] for k, w in model.weights.items()})
            for sign in (1, -1)
        )
        linear = (
            np.concatenate(list(term.jacobian(model.weights)))
            @ torch.cat([m.flatten() for m in move.values()]).numpy()
        )
        np.testing.assert_allclose(
            (up - down).flatten() / 2, linear, atol=1e-4 * np.abs(linear).max(), err_msg=term.name
        )


def test_the_shipped_members_follow_their_own_curves(models, shipped):
    t_gev = np.geomspace(0.15, 0.8, 30)
    for index, member in enumerate(models):
        curves = fit_from(shipped).member(index, count=8, seed=0)
        for quantity, tolerance in [
            ("", 1e-3),
            ("cs2", 5e-3),
            ("BB", 5e-3),
            ("QQ", 3e-3),
            ("BS", 0.01),
            ("BBBB", 0.04),
        ]:
            np.testing.assert_allclose(
                predict(member, quantity, t_gev),
                curves(quantity, t_gev),
                rtol=tolerance,
                err_msg=quantity,
            )


def test_the_masses_obey_the_thermal_loop_constraints(model):
    light, strange, gluon = model.with_masses(np.array([[0.4, 0, 0, 0], [0.8, 0, 0, 0]]))[1].T
    np.testing.assert_allclose(gluon / light, 1.5, rtol=0.02)
    np.testing.assert_allclose(strange - light, 0.09, rtol=0.02)


def test_the_paper_loss_vanishes_on_the_model_that_made_the_targets(monkeypatch):
    weights = network.initial_weights(inputs=4, layers=2, width=4, output=-0.5, seed=0)
    model, losses = Model(weights, False, None, paper.T_RANGE_GEV), []
    monkeypatch.setattr(
        paper, "_loss", lambda *a, loss=paper._loss: losses.append(loss(*a)) or losses[-1]
    )
    monkeypatch.setattr(paper, "mass_constraints", lambda masses, _: 0 * masses)
    paper.train(
        weights, lambda name, t: predict(model, name, t), steps=1, density=0.1, on_step=lambda: None
    )
    densities = model(np.array([[t, 0, 0, 0] for t in np.linspace(0.05, 0.4, 7)])).gradient[:, 1:]
    assert losses[0].item() == pytest.approx(
        np.abs(densities).sum() / 7, abs=2e-4
    )  # stencil error: step^2


def test_training_is_repeatable_and_finds_the_pressure(shipped):
    curves, gas = fit_from(shipped).central, gas_from(shipped)
    settings = Training(method="default", layers=2, width=6, steps=24, density=0.05, seed=1)
    first, second = (
        train(curves, gas, settings, steps=24, start=None, report=lambda _: None) for _ in range(2)
    )
    assert all(torch.equal(first[name], second[name]) for name in first)
    t_gev = np.linspace(0.15, 0.8, 14)
    np.testing.assert_allclose(
        predict(Model(first, True, gas, (0, 1)), "", t_gev), curves("", t_gev), rtol=0.03
    )
