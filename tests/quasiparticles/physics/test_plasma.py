"""The compiled model at finite density, against closed forms, thermodynamics and causality."""

import numpy as np
import pytest
from scipy.optimize import brentq
from support.plain_quasiparticles import coefficients_of, moments_of

from qgptables import EquationOfState
from qgptables.core.units import from_fm, from_per_fm3
from qgptables.eos.product.results import model_from
from qgptables.lattice.flavour import QUARK_MU
from qgptables.quasiparticles.physics import moments
from qgptables.quasiparticles.physics.causality import charge_matrix, diffusion_front, sound_front
from qgptables.quasiparticles.physics.coefficients import DIFFUSION
from qgptables.quasiparticles.physics.dense.lines import bare_susceptibilities
from qgptables.quasiparticles.product.checks.dense import turns
from qgptables.quasiparticles.product.choice import Fits
from qgptables.store.access.models import shipped_results

STATES = np.array([16, 12, 12, 12])
SPECIES = [0, 1, 1, 2]


@pytest.fixture(scope="module")
def fits(settings, results):
    return Fits(settings, results, "collisions")


@pytest.fixture(scope="module")
def whole_domain():
    domain = model_from(shipped_results()).domain
    return np.vstack([domain.sample(6000, seed=1), domain.sample_edges(6000, seed=2)])


def along(t_gev, *mu_gev):
    return np.column_stack(np.broadcast_arrays(t_gev, *mu_gev, *[0.0] * (3 - len(mu_gev))))


def plain_gas(plasma, t_gev, *quark_mu_gev):
    """Return the masses, widths, mu and densities over powers of T, and the partons at T0."""
    mu = np.array(quark_mu_gev) / t_gev

    def excess(foot_gev):
        light, strange = plasma.curvatures(np.array([foot_gev]))[:, 0]
        return foot_gev**2 - t_gev**2 * (1 + 2 * mu**2 @ [light, light, strange])

    partons = plasma.partons(np.array([brentq(excess, 0.152, 1.4 * t_gev + 0.05, xtol=1e-15)]))
    gain = partons.mu_gain.item()
    masses = partons.masses[0, SPECIES] * np.sqrt(1 + np.r_[np.mean(mu**2), mu**2] / np.pi**2)
    widths = partons.widths[0, SPECIES]
    linear = 12 * moments_of(masses, widths, np.r_[0, gain * mu])[1:, moments.DENSITY]
    excess_density = mu**2 @ linear / (mu**2 @ bare_susceptibilities(partons)[[0, 0, 1], 0]) - 1
    feedback = (gain - 1) * excess_density
    felt = np.r_[0, gain * mu] * (1 + feedback / np.hypot(1, feedback / plasma.most_feedback))
    integrals = moments_of(masses, widths, felt)
    densities = STATES * felt * integrals[:, moments.DENSITY]
    densities[0] = STATES @ integrals[:, moments.ENTROPY]
    return masses, widths, felt, densities, partons


def plain_values(plasma, point):
    """Follow an expansion by central differences in T and mu, with no table."""
    here = np.r_[point[0], QUARK_MU @ point[1:]]

    def state(at):
        masses, _, felt, densities, _ = plain_gas(plasma, *at)
        return np.r_[densities * at[0] ** 3, np.log(at[0]), np.log(masses), felt]

    step = 1e-4 * point[0]
    slopes = np.transpose([state(here + x) - state(here - x) for x in step * np.eye(4)]) / (
        2 * step
    )
    rates = slopes[4:] @ np.linalg.solve(slopes[:4], state(here)[:4])
    masses, widths, felt, densities, partons = plain_gas(plasma, *here)
    bare = coefficients_of(masses, widths, felt, (rates[0], rates[1:5], rates[5:]))
    return {
        "eta_over_s": partons.vertex_shear * bare["eta"] / densities[0],
        "zeta_over_s": partons.vertex_bulk * bare["zeta"] / densities[0],
        "g2": partons.g2,
        "mass_up": masses[1] * point[0],
        "baryon_density_over_t3": densities[1:].sum() / 3,
        **{name: partons.vertex_current * bare[name] for name in DIFFUSION},
    }


@pytest.mark.parametrize(
    "point",
    [(0.15, 0.45, -0.01, 0.12), (0.11, -0.8, 0.03, -0.1), (0.2, 0.1, 0.5, -0.4), (1.1, 3, -2, 1)],
)
def test_the_tables_give_the_closed_forms(fits, point):
    plasma = fits.plasma(2)
    found = plasma(np.array([point]))
    for name, expected in plain_values(plasma, np.array(point)).items():
        is_a_difference = name in ("zeta_over_s", "kappa_bq")
        assert found[name] == pytest.approx(expected, rel=1e-3 if is_a_difference else 2e-4), name


def test_at_zero_density_it_is_the_table_transport(fits):
    t_gev = np.linspace(0.158, 0.5, 40)
    expected = fits.seeds.of_best(fits.seeds(t_gev))
    found = fits.plasma()(along(t_gev))
    for name in found.keys() & expected.keys():
        np.testing.assert_allclose(found[name], expected[name], rtol=1e-4, err_msg=name)


def test_at_zero_density_two_numbers_give_the_whole_matrix(fits):
    values = {name: x.item() for name, x in fits.plasma()(along(0.2)).items()}
    strange = values["kappa_ss"]
    light = (9 * values["sigma_over_t"] / (4 * np.pi / 137.036) - strange) / 5
    expected = [(2 * light + strange) / 9, (light - strange) / 9, -strange / 3, strange / 3]
    assert [values[f"kappa_{pair}"] for pair in ("bb", "bq", "bs", "qs")] == pytest.approx(expected)


def test_antimatter_has_the_same_coefficients(fits, whole_domain):
    plasma = fits.plasma()
    matter, antimatter = (plasma(whole_domain[::20] * [1, s, s, s]) for s in (1, -1))
    antimatter["baryon_density_over_t3"] *= -1
    for name, values in matter.items():
        np.testing.assert_allclose(antimatter[name], values, rtol=2e-4, err_msg=name)


@pytest.mark.parametrize("direction", [(1, 0, 0), (0, 1, 0), (0, 0, 1)])
def test_maxwells_relation_holds_at_small_mu_in_calibrated(settings, results, direction):
    plasma = Fits(settings, results, "calibrated").plasma()
    per_flavour = QUARK_MU @ direction
    step = 1e-4

    def densities(t_gev, mu_gev):
        entropy, *quarks = plain_gas(plasma, t_gev, *(mu_gev * per_flavour))[3] * t_gev**3
        return np.array([entropy, per_flavour @ quarks])

    for t_gev in (0.165, 0.3):
        by_mu, _ = densities(t_gev, 0.004 + step) - densities(t_gev, 0.004 - step)
        _, by_t = densities(t_gev + step, 0.004) - densities(t_gev - step, 0.004)
        assert by_mu == pytest.approx(by_t, rel=2e-3)


def test_the_densities_follow_the_equation_of_state_unfitted(fits):
    t_gev, ratio = np.meshgrid(np.geomspace(1.1 * 0.158, 1.2, 30), np.linspace(0.1, 2.5, 9))
    t_gev, mu_b_gev = t_gev.ravel(), (ratio * t_gev).ravel()
    ours = fits.plasma()(along(t_gev, mu_b_gev))
    state = EquationOfState().forward(t_gev, mu_b=mu_b_gev)
    for name, theirs, tolerance in [
        ("baryon_density", state.baryon_density, 0.1),
        ("entropy", state.entropy_density, 0.05),
    ]:
        np.testing.assert_allclose(
            ours[f"{name}_over_t3"] * t_gev**3, from_per_fm3(theirs), rtol=tolerance
        )


@pytest.mark.parametrize(
    ("member", "afterburner"),
    [*((member, None) for member in range(9)), (0, "urqmd"), (4, "smash")],
)
def test_the_whole_domain_has_values_and_they_are_causal(fits, whole_domain, member, afterburner):
    t_gev, mu_b, mu_q, mu_s = whole_domain.T
    eos = EquationOfState(member=member, afterburner=afterburner)
    state = eos.forward(t_gev, mu_b=mu_b, mu_q=mu_q, mu_s=mu_s, outside="nan")
    values = fits.plasmas[member](whole_domain)
    assert np.isfinite([*values.values()]).all()

    exists = state.status < 2
    kappa = charge_matrix(values)[exists]
    np.linalg.cholesky(kappa)  # it raises unless they are positive
    susceptibility = charge_matrix(state._asdict(), "chi")[exists]
    tau_times_t = (from_fm(values["tau_diffusion"]) * t_gev)[exists]
    assert sound_front(values, t_gev, state.cs2)[exists].max() < 1
    assert diffusion_front(kappa, tau_times_t, susceptibility).max() < 1


def test_the_fronts_of_a_massless_gas():
    """With one relaxation time, shear adds 4/15 to cs2, and a charge's front has 1/3."""
    tau_fm = 1 / from_fm(0.2)
    values = {
        "eta_t_over_enthalpy": 0.2,
        "zeta_t_over_enthalpy": 0,
        "tau_shear": tau_fm,
        "tau_bulk": 1,
    }
    assert sound_front(values, 0.2, 1 / 3) == pytest.approx(3 / 5)
    susceptibility = QUARK_MU.T @ QUARK_MU
    assert diffusion_front(susceptibility / 3, 1, susceptibility) == pytest.approx(1 / 3)


@pytest.mark.parametrize("mu_b_gev", [0, 0.4])
def test_nothing_jumps_or_kinks_at_the_crossover(fits, mu_b_gev):
    for plasma in fits.plasmas:
        t_c_gev = plasma.crossover_gev(np.array([mu_b_gev, 0, 0.1]))
        values = plasma(along(t_c_gev + 1e-5 * np.arange(-1, 2), mu_b_gev, 0, 0.1))
        for name, curve in values.items():
            below, above = np.diff(curve) / (1e-5 * np.abs(curve[1]))
            assert below == pytest.approx(above, abs=0.1), name  # slopes are near 20 per GeV


def test_the_continuation_follows_the_crossover(fits):
    plasma = fits.plasma()
    t_c_gev = plasma.crossover_gev(np.outer([0, 0.4], [1, 0, 0]))
    assert t_c_gev == pytest.approx([0.158, 0.146], abs=0.001)
    for mu_b_gev, own_gev in zip([0, 0.4], t_c_gev, strict=True):
        at, below, far = plasma(along(own_gev - np.array([0, 0.04, 0.06]), mu_b_gev))["zeta_over_s"]
        assert far / below == pytest.approx(np.exp(4 - 9), rel=1e-4)
        assert below / at == pytest.approx(np.exp(-4), rel=0.25)


@pytest.mark.parametrize("entropy_per_baryon", [1e5, 50, 17.5])
def test_no_coefficient_wiggles_along_an_isentrope(fits, entropy_per_baryon):
    state = EquationOfState().isentrope(
        np.geomspace(0.13, 0.6, 600), entropy_per_baryon=entropy_per_baryon
    )
    most_turns = {
        "eta_t_over_enthalpy": 1,
        "zeta_t_over_enthalpy": 1,
        "sigma_over_t": 0,
        "kappa_bb": 0,
    }
    for plasma in fits.plasmas:
        values = plasma(np.column_stack(state[:4]))
        for name, most in most_turns.items():
            assert turns(values[name]) <= most, name


def test_the_small_difference_of_the_flavours_has_one_peak(fits):
    """Widths that took up the lattice curves' ripples made it swing through zero."""
    kappa_bq = fits.plasma()(along(np.geomspace(0.1, 0.5, 500)))["kappa_bq"]
    assert kappa_bq.min() > 0
    assert turns(kappa_bq) == 1


def test_turns_are_counted_but_ripples_are_not():
    x = np.linspace(0, 4 * np.pi, 1000)
    assert turns(2 + np.sin(x)) == 4
    assert turns(2 + 1e-4 * np.sin(x)) == 0
