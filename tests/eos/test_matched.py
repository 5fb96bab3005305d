"""Matched models and variations, as a user asks for them."""

import numpy as np
import pytest
from scipy.optimize import brentq
from support.plain_eos import exact_gas_pressure

from qgptables import EquationOfState, OutOfRangeError, QgpTablesError, Release
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.matching.correction import Surface
from qgptables.eos.physics.variation import mixture
from qgptables.eos.product.checks.collisions import turning_points
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.hadron_lists import read_built_in

CHOICES = [("urqmd", 0.35, 0), ("smash33", 0.5, 5), ("smash", 0.15, 2)]
LISTS = {"urqmd": "UrQMD", "smash": "SMASH", "smash33": "SMASH3.3"}
DENSITIES = ("baryon_density", "charge_density", "strangeness_density")


@pytest.fixture(scope="module", params=CHOICES, ids=str)
def matched(request):
    afterburner, switch, member = request.param
    return EquationOfState(afterburner=afterburner, switch=switch, member=member), *request.param


def backward(eos, state):
    return eos.inverse(state.energy_density, **{name: getattr(state, name) for name in DENSITIES})


def test_up_to_the_switch_it_is_the_sum_over_its_hadrons(matched, files):
    eos, afterburner, switch, _ = matched
    energy = switch * np.array([0.3, 1, 1, 1])
    baryons = energy * np.array([0.3, 0, 0.4, 0.75])
    state = eos.inverse(energy, baryon_density=baryons, charge_density=0.4 * baryons)
    assert state.mu_b.max() > 0.65
    hadrons = read_built_in(LISTS[afterburner], files)
    for point, pressure in zip(np.transpose(state[:4]), state.pressure, strict=True):
        exact = to_per_fm3(exact_gas_pressure(hadrons, point) * point[0] ** 4)
        assert pressure == pytest.approx(exact, rel=1e-6)


@pytest.mark.parametrize("mu_b", [0, 0.3, 0.7])
def test_nothing_jumps_at_the_switch_and_cs2_has_no_kink(matched, mu_b):
    eos, _, switch, _ = matched
    t_gev = brentq(lambda t: eos.neutral(t, mu_b=mu_b).energy_density - switch, 0.06, 0.2)
    step = 1e-6
    state = eos.neutral(t_gev + step * np.arange(-1, 2), mu_b=mu_b)
    for name in ("pressure", "energy_density", "mu_s", "cs2", "chi_bb"):
        below, above = np.diff(getattr(state, name)) / step
        assert above == pytest.approx(below, rel=1e-3, abs=0.03), name


def test_isentropes_have_one_softest_point(matched):
    t_gev = np.linspace(0.125, 0.3, 351)
    for ratio in (np.inf, 40, 22, 17.5):
        assert turning_points(matched[0].isentrope(t_gev, entropy_per_baryon=ratio).cs2) <= 1


def test_the_whole_domain_is_stable_and_inverts(matched):
    eos = matched[0]
    domain = eos._prepared.model.domain
    points = np.vstack([domain.sample(3000, seed=5), domain.sample_edges(3000, seed=5)])
    state = eos.forward(points[:, 0], mu_b=points[:, 1], mu_q=points[:, 2], mu_s=points[:, 3])
    assert state.cs2.max() < 0.4
    np.testing.assert_allclose(np.transpose(backward(eos, state)[:4]), points, atol=1e-9)


def test_hot_matter_is_the_default_models():
    t_gev = np.linspace(0.25, 0.6, 15)[:, None]
    state = EquationOfState().neutral(t_gev, mu_b=t_gev * np.linspace(0, 6.9, 12))
    found = backward(EquationOfState(afterburner="urqmd"), state)
    np.testing.assert_allclose(found.temperature, state.temperature, rtol=0.003)


def test_symmetric_nuclear_matter_needs_no_mu_q(matched):
    """Only the hadrons' own mass differences break isospin."""
    t_gev = np.linspace(0.16, 0.4, 25)
    state = matched[0].neutral(t_gev, mu_b=6 * t_gev, charge_per_baryon=0.5)
    assert np.abs(state.mu_q).max() < 5e-4


def test_the_small_ball_ends_where_pions_would_condense():
    eos = EquationOfState(afterburner="urqmd")
    assert eos.forward([0.145, 0.16], mu_q=[0.11, 0.39]).status.tolist() == [1, 1]
    with pytest.raises(OutOfRangeError, match=r"if \|mu_Q\| <= 0.11"):
        eos.forward(0.145, mu_q=0.2)


def test_smash33_is_smashs_list_without_the_sigma(files):
    own = EquationOfState(afterburner=files[catalogue.SMASH_3_3])
    assert "400 states" in own.description
    # The ideal gas of that file, by an independent sum.
    assert own.forward(0.14, mu_b=0.3).baryon_density == pytest.approx(0.0701309, rel=2e-6)
    built_in = EquationOfState(afterburner="smash33")
    assert built_in.forward(0.14, mu_b=0.3).baryon_density == pytest.approx(0.0701309, rel=2e-6)
    sigma = own.forward(0.15).energy_density / built_in.forward(0.15).energy_density - 1
    assert 0.005 < sigma < 0.015


def test_a_list_is_fitted_once_and_a_damaged_cache_does_no_harm(cache, files, monkeypatch):
    path = str(files[catalogue.SMASH_3_3])
    first = EquationOfState(afterburner=path).forward(0.18, mu_b=0.2)
    with monkeypatch.context() as patch:
        patch.delattr(Surface, "distance_from")
        assert EquationOfState(afterburner=path).forward(0.18, mu_b=0.2) == first
    (file,) = cache.glob("matched/*")
    file.write_bytes(file.read_bytes()[:1000])
    found = Release().evaluate("eos", energy_density=1.0, afterburner=path)
    state = EquationOfState(afterburner=path).inverse(1.0)
    assert float(found["pressure"]) == pytest.approx(state.pressure, rel=1e-9)
    assert state.mu_b == state.mu_q == state.mu_s == 0


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("x heavy 0 - 333", "line 7"),
        ("", "does not reach e = 0.35"),
        ("\n".join(f"x 0.77 0 - {1000 * k + 100119}" for k in range(0, 6000, 100)), "stably"),
    ],
    ids=["malformed", "too few", "too many"],
)
def test_a_list_that_cannot_be_matched_says_why(tmp_path, more, message):
    path = tmp_path / "list.txt"
    lines = ["p 0.138 0 - 111", "p 0.138 0 - 211", "K 0.494 0 - 311", "K 0.494 0 - 321"]
    path.write_text("\n".join([*lines, "N 0.938 0 + 2112 2212", "L 1.116 0 + 3122", more]))
    with pytest.raises(QgpTablesError, match=message):
        EquationOfState(afterburner=path, switch=0.5 if "reach" not in message else 0.35)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"afterburner": "urqmd", "switch": 350}, "from 0.15 to 0.5"),
        ({"afterburner": "urqmd", "switch": np.nan}, "one finite number"),
        ({"switch": 0.3}, "needs an afterburner"),
        ({"afterburner": "particles.txt"}, "no such file"),
        ({"variation": [0] * 9}, "too long"),
        ({"variation": [[1, 2]]}, "one list of numbers"),
        ({"variation": [np.nan]}, "one list of numbers"),
        ({"variation": [1], "member": 2}, "not both"),
        ({"variation": [9] * 8}, "gives an unstable model"),
    ],
)
def test_a_wrong_choice_says_why(options, message):
    with pytest.raises(QgpTablesError, match=message):
        EquationOfState(**options)


def test_the_modes_add_up_to_the_members_spread(models, shipped):
    def values(state):
        return np.array([state.pressure_over_t4, state.entropy_over_t3, state.cs2])

    points = models[0].domain.sample_collisions(300, seed=3)
    central, *members = (values(model(points)) for model in models)
    modes = shipped["eos_modes"].arrays["modes"]
    changes = [values(mixture(models, modes, unit)(points)) / central - 1 for unit in np.eye(8)]
    spread = np.sqrt(np.mean((np.array(members) / central - 1) ** 2, axis=0))
    np.testing.assert_allclose(np.linalg.norm(changes, axis=0), spread, rtol=0.05)
    sizes = np.linalg.norm(np.reshape(changes, (8, -1)), axis=1)
    assert np.all(np.diff(sizes) < 0)


def test_a_variation_can_be_any_member(models, shipped):
    normals = np.sqrt(8) * shipped["eos_modes"].arrays["modes"][:, 3]
    t_gev = np.linspace(0.05, 0.4, 30)
    found = EquationOfState(variation=normals).neutral(t_gev, mu_b=0.3)
    np.testing.assert_allclose(found.cs2, EquationOfState(member=4).neutral(t_gev, mu_b=0.3).cs2)
    assert EquationOfState(variation=[0, 0]).forward(0.2) == EquationOfState().forward(0.2)


def test_a_matched_variation_is_its_gas_and_then_its_own_base():
    normals = [1.5, -1, 0.5]
    varied = EquationOfState(afterburner="urqmd", variation=normals)
    assert varied.forward(0.15) == EquationOfState(afterburner="urqmd").forward(0.15)
    hot = EquationOfState(variation=normals).forward(0.3)
    assert backward(varied, hot).temperature == pytest.approx(0.3, rel=0.003)
    assert hot.pressure != pytest.approx(EquationOfState().forward(0.3).pressure, rel=0.01)
