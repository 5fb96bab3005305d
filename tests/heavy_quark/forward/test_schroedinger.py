from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from qgptables import Potential
from qgptables.heavy_quark.forward.dipoles import Dipoles
from qgptables.heavy_quark.forward.observables import ByNode
from qgptables.heavy_quark.forward.quarkonium import schroedinger
from qgptables.heavy_quark.forward.quarkonium.potential import PAPER_BEST_FIT, PAPER_MOCK, Cornell

SCREENED = Potential(a0=2, a1=0, a2=0.2, a3=2, a4=1, t_switch=0.17)


class Vacuum(Potential):
    def hot(self, t_gev, r_fm):
        return self.vacuum(r_fm), 0


@pytest.fixture(scope="module")
def spec(settings):
    return settings.bottomonium.schroedinger


def test_vacuum_masses(spec):
    s_wave, p_wave = (
        schroedinger.vacuum_levels(spec, PAPER_MOCK, wave).energies_gev for wave in (0, 1)
    )
    masses = 2 * spec.quark_mass_gev + np.r_[s_wave[:3], p_wave[:2]]
    np.testing.assert_allclose(masses, [9.4729, 9.9199, 10.2458, 9.7915, 10.1332], atol=6e-5)


def test_a_linear_potential_has_the_levels_of_airy(spec):
    vacuum = Cornell(alpha=1e-9, sigma_gev2=0.3)
    airy_zeros = np.array([2.33811, 4.08795, 5.52056])
    expected = airy_zeros * np.cbrt(vacuum.sigma_gev2**2 / spec.quark_mass_gev)
    found = schroedinger.vacuum_levels(spec, PAPER_MOCK.with_vacuum(vacuum), 0).energies_gev[:3]
    np.testing.assert_allclose(found, expected, rtol=3e-3)  # (k dr)^2/12 is up to 0.4%


@pytest.mark.parametrize("solver", [schroedinger.crank_nicolson, schroedinger.split_operator])
def test_every_state_survives_in_the_vacuum(spec, solver):
    histories = schroedinger.Histories(np.full((1, 60), 0.3), step_fm=0.1)
    (probabilities,) = solver(spec, Vacuum(*PAPER_MOCK), histories)
    np.testing.assert_allclose(probabilities, np.eye(5), atol=1e-4)


@pytest.mark.parametrize("vacuum", [Potential.vacuum, Cornell(alpha=0.4, sigma_gev2=0.15)])
def test_weak_screening_tends_to_the_vacuum(vacuum):
    r_fm = np.linspace(0.1, 2, 20)
    real, _ = PAPER_MOCK._replace(a4=1e-5).with_vacuum(vacuum)(0.3, r_fm)
    np.testing.assert_allclose(real, vacuum(r_fm), atol=1e-6)


@pytest.mark.parametrize(
    ("potential", "expected"),
    [
        (PAPER_BEST_FIT, [0.31716, 0.08658, 0.02848, 0.00596, 0.00161]),
        (PAPER_MOCK, [0.57554, 0.33285, 0.20377, 0.08984, 0.04455]),
        (SCREENED, [0.85943, 0.52458, 0.28356, 0.02371, 0.01334]),
    ],
)
def test_crank_nicolson_gives_independently_computed_values(spec, potential, expected):
    t_gev = 0.45 * np.cbrt(0.6 / (0.61 + 0.02 * np.arange(400)))
    probabilities = schroedinger.evolve_on_grid(spec, potential, t_gev, dt_fm=0.02)
    np.testing.assert_allclose(np.diag(probabilities), expected, atol=1e-5)


def test_the_fast_path_equals_crank_nicolson_in_every_corner(settings, forward):
    model = forward["pbpb_5020"]
    histories = model.dipoles.histories
    cold_to_hot = np.argsort(histories.t_gev.sum(axis=1))
    six = histories._replace(t_gev=histories.t_gev[cold_to_hot[99::100]])
    evenly = np.full((1, 6), 1 / 6)
    model = replace(model, dipoles=Dipoles(six, ByNode(evenly, evenly), ByNode(1, 1)))

    prior = settings.prior.bounds()
    inside = np.random.default_rng(0).uniform(*prior, (16, 6))
    corners = [*product(*prior.T), *product(*settings.design.tested_ranges.bounds().T)]
    for parameters in (*corners, *inside):
        potential = Potential(*parameters)
        fast = model.raa(potential, schroedinger.split_operator)
        slow = model.raa(potential, schroedinger.crank_nicolson)
        np.testing.assert_allclose(fast.impact, slow.impact, atol=0.003, err_msg=str(potential))


def test_feed_down_gives_the_prompt_cross_sections(settings):
    feed_down = settings.bottomonium.feed_down
    prompt_nb = feed_down.matrix() @ feed_down.direct()
    np.testing.assert_allclose(prompt_nb, [57.6, 33.51, 19, 29.42, 6.8], atol=0.01)
