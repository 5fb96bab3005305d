import numpy as np
import pytest
import torch
from support.eos import random_model, settings_with, tiny_settings
from support.stages import compute, compute_all

from qgptables.eos.physics.domain import at_zero_density
from qgptables.eos.product.comparisons import predict
from qgptables.eos.product.results import model_from
from qgptables.eos.product.stages import stages
from qgptables.eos.training import paper
from qgptables.eos.training.least_squares import Term, minimise
from qgptables.eos.training.loss import likeness, penalties
from qgptables.eos.training.loss.points import Problem
from qgptables.eos.training.member_targets import Targets, member_targets
from qgptables.eos.training.network import networks_from, weights_from
from qgptables.eos.training.schedule import fit_terms
from qgptables.lattice.product.results import curves_from, fit_from, gas_from

SETTINGS = settings_with()


def problem_of(shipped, *, density):
    return Problem(
        model=SETTINGS.model,
        curves=curves_from(shipped),
        gas=gas_from(shipped),
        density=density,
        seed=0,
    )


def shape_terms(shipped, *, density):
    problem = problem_of(shipped, density=density)
    central = likeness.Central(weights_from(model_from(shipped).networks), problem.gas)
    return [
        likeness.sound_shape(problem, central, SETTINGS.members.loss.sound_shape),
        likeness.kurtosis_shape(problem, central, SETTINGS.members.loss.kurtosis_shape),
    ]


def all_terms(shipped, *, density):
    problem = problem_of(shipped, density=density)
    return [
        *shape_terms(shipped, density=density),
        *fit_terms(problem, SETTINGS.loss, SETTINGS.masses),
        penalties.stability(problem, SETTINGS.loss.stability),
        penalties.smoothness(problem, SETTINGS.loss.smoothness),
        penalties.mixing(problem, SETTINGS.members.loss.mixing),
    ]


def test_least_squares_follows_a_curved_valley():
    def rosenbrock(weights, steepness):
        x, y = weights["xy"]
        return torch.stack([steepness * (y - x**2), (1 - x) * torch.ones_like(steepness)], dim=-1)

    start = {"xy": torch.tensor([-1.2, 1.0], dtype=torch.float64)}
    term = Term("valley", rosenbrock, [torch.tensor([100.0], dtype=torch.float64)])
    found = minimise(start, [term], steps=60, decay=0, damping=1e4, on_step=lambda: None)
    np.testing.assert_allclose(found["xy"], [1, 1], atol=1e-8)


def test_a_step_that_breaks_the_linear_algebra_is_tried_again_shorter():
    def root(weights, target):  # the first step leads to x < 0, which has no Cholesky factor
        return torch.linalg.cholesky(weights["x"])[0] - target[..., None]

    start = {"x": torch.tensor([[4.0]], dtype=torch.float64)}
    term = Term("root", root, [torch.tensor([0.5], dtype=torch.float64)])
    found = minimise(start, [term], steps=20, decay=0, damping=1e-3, on_step=lambda: None)
    assert found["x"].item() == pytest.approx(0.25)


def test_the_worst_rows_of_a_search_join_a_term():
    def term(values):
        return Term("rows", lambda _, row: row[..., None], [torch.tensor(values)])

    joined = term([1.0]).with_worst_of(term([0.1, -7.0, 3.0, 0.0]), {}, 2, slice(None))
    assert joined.evaluate({}).flatten().tolist() == [1, -7, 3]


def test_jacobians_equal_differences(model, shipped):
    weights = weights_from(model.networks)
    generator = torch.Generator().manual_seed(0)
    move = {
        name: 1e-5 * torch.randn(weight.shape, generator=generator, dtype=weight.dtype)
        for name, weight in weights.items()
    }
    flat_move = torch.cat([each.flatten() for each in move.values()]).numpy()
    for term in all_terms(shipped, density=0.01):
        up, down = (
            term.evaluate({name: weights[name] + sign * move[name] for name in weights})
            for sign in (1, -1)
        )
        linear = np.concatenate(list(term.jacobian(weights))) @ flat_move
        np.testing.assert_allclose(
            (up - down).flatten() / 2, linear, atol=1e-4 * np.abs(linear).max(), err_msg=term.name
        )


def test_the_shipped_model_meets_the_tolerances_of_its_loss(model, shipped):
    weights = weights_from(model.networks)
    *terms, only_for_others = all_terms(shipped, density=0.2)
    assert only_for_others.name == "flavour mixing"
    for term in terms:
        assert term.evaluate(weights).square().mean().sqrt() < 1.5, term.name


def test_the_shape_terms_pass_the_central_model_and_notice_a_missed_gas(model, models, shipped):
    """Member 2's networks are for its own gas, and these terms blend them with the central one."""
    for term in shape_terms(shipped, density=0.2):
        assert term.evaluate(weights_from(model.networks)).abs().max() < 1e-6, term.name
        assert term.evaluate(weights_from(models[2].networks)).abs().max() > 3, term.name


def test_weights_survive_the_way_to_torch_and_back(model):
    np.testing.assert_equal(networks_from(weights_from(model.networks)), model.networks)


def test_the_shipped_members_follow_their_own_curves(models, shipped):
    t_gev = np.geomspace(0.15, 0.8, 30)
    tolerances = {"pressure": 1e-3, "cs2": 5e-3, "BB": 5e-3, "QQ": 3e-3, "BS": 0.01, "BBBB": 0.04}
    central = Targets(curves_from(shipped), gas_from(shipped))
    for index, member in enumerate(models):
        suffix = "_other" if index in (2, 4, 6, 8) else ""
        curves = fit_from(shipped, f"lattice_fit{suffix}").member(index, count=8, seed=0)
        drawn = Targets(curves, gas_from(shipped, f"hadron_gas{suffix}"))
        curves = member_targets(drawn, central, SETTINGS.members.easing).curves
        for quantity, tolerance in tolerances.items():
            found = predict(member, quantity, t_gev)
            np.testing.assert_allclose(found, curves(quantity, t_gev), tolerance, err_msg=quantity)


def test_the_masses_obey_the_thermal_loop_constraints(model):
    _, masses = model.with_masses(at_zero_density(np.array([0.4, 0.8])))
    np.testing.assert_allclose(masses["gluon"] / masses["light"], 1.5, rtol=0.02)
    np.testing.assert_allclose(masses["strange"] - masses["light"], 0.09, rtol=0.02)


def test_the_paper_loss_has_no_misfit_on_the_model_that_made_the_targets():
    model = random_model("paper", layers=2, output=-0.5, factor=1)

    def own_curves(name, t_gev):
        return predict(model, name, t_gev)

    loss = paper.loss_function(own_curves, SETTINGS.paper, SETTINGS.masses, density=0.1)
    t_gev = np.linspace(0.05, 0.4, 7)
    state, masses = model.with_masses(at_zero_density(t_gev))
    # What is left: the net densities, and Eq. (17) of arXiv:2604.22352.
    left = [
        *state.gradient[:, 1:].T,
        (masses["gluon"] / masses["light"] - 1.5) * (t_gev > 2.5 * 0.15),
        (masses["strange"] - masses["light"]) / 0.09 - 1,
    ]
    found = loss(weights_from(model.networks)).item()
    assert found == pytest.approx(np.abs(left).sum() / 7, abs=2e-4)  # the stencil errs by step^2


def test_training_finds_the_pressure(shipped):
    training = {"layers": 2, "width": 6, "steps": 24, "density": 0.05, "seed": 1}
    central, *_ = stages(settings_with({"training": training}))
    model = model_from(compute_all([central], {}, shipped))
    t_gev = np.linspace(0.15, 0.8, 14)
    expected = curves_from(shipped)("pressure", t_gev)
    np.testing.assert_allclose(predict(model, "pressure", t_gev), expected, rtol=0.03)


def test_training_is_repeatable(shipped):
    central, *_ = stages(tiny_settings({"training": {"steps": 2}}))
    first, second = (compute(central, shipped, {}) for _ in range(2))
    assert first.data.identical(second.data)


def test_the_papers_method_nears_the_curves_and_its_members_start_from_it(shipped, files):
    def trained(steps):
        settings = tiny_settings({"training": {"method": "paper", "steps": steps}})
        return compute_all(stages(settings)[:3], files, shipped)

    def misfit(model):
        loss = paper.loss_function(curves_from(shipped), SETTINGS.paper, SETTINGS.masses, density=1)
        return loss(weights_from(model.networks)).item()

    results = trained(steps=40)
    central, member = (model_from(results, index) for index in (0, 1))
    assert misfit(central) < 0.9 * misfit(model_from(trained(steps=1)))
    assert central.blend is None
    # Adam's first step moves each weight by the learning rate.
    moves = member.networks["light"].first_bias - central.networks["light"].first_bias
    np.testing.assert_allclose(np.abs(moves), SETTINGS.paper.first_learning_rate, rtol=1e-3)
