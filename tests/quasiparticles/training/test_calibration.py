"""The setup `calibrated`: why it needs a mean field, and that it is converged."""

import numpy as np
import pytest
from scipy.optimize import brentq

from qgptables import EquationOfState, QgpTablesError
from qgptables.core.arrays import rms
from qgptables.core.band import with_bands
from qgptables.core.units import from_per_fm3
from qgptables.lattice.product.results import curves_from
from qgptables.quasiparticles.physics.setups.calibrated import SeriesAnsatz
from qgptables.quasiparticles.physics.thermodynamics import closed_form
from qgptables.quasiparticles.product import series
from qgptables.quasiparticles.training.calibration import fit_calibrated

STAGE = series.stage_of("calibrated")
T_GEV = np.linspace(0.158, 0.5, 58)


@pytest.fixture(scope="module")
def families(results):
    names = ("seed", "member", "lattice_member")
    return {name: series.ensemble_from(results, "calibrated", name)(T_GEV) for name in names}


def refit(settings, results, seed):
    ansatz = SeriesAnsatz(series=settings.calibrated.series, dqpm=settings.dqpm)
    return fit_calibrated(
        settings.calibrated, ansatz, curves_from(results), prior_member=0, seed=seed
    )


@pytest.mark.parametrize("width_over_t", [0.05, 0.5, 2.0])
def test_without_a_mean_field_the_quarks_alone_have_too_much_entropy(results, width_over_t):
    """Each flavour has the mass that its susceptibility asks for, and there are no gluons."""
    curves = curves_from(results)
    entropy, chi_b, chi_s = (curves(name, np.array(0.166)) for name in ("entropy", "BB", "SS"))

    def entropy_of_flavour(chi):
        def per_state(mass):
            return closed_form(np.array(mass), np.array(width_over_t))

        mass = brentq(lambda mass: 6 * per_state(mass).susceptibility - chi, 0.1, 20)
        return 12 * per_state(mass).fermion_entropy

    quarks = 2 * entropy_of_flavour((9 * chi_b - chi_s) / 2) + entropy_of_flavour(chi_s)
    assert quarks > 1.09 * entropy


def test_it_agrees_with_the_equation_of_state(families):
    state = EquationOfState().forward(T_GEV)
    central = {name: values[0] for name, values in families["seed"].items()}
    entropy, pressure = (from_per_fm3(x) for x in (state.entropy_density, state.pressure))
    np.testing.assert_allclose(central["entropy_over_t3"], entropy / T_GEV**3, rtol=0.01)
    np.testing.assert_allclose(central["pressure_over_t4"], pressure / T_GEV**4, rtol=0.01)
    np.testing.assert_allclose(central["cs2"], state.cs2, atol=0.005)


def test_another_seed_and_four_times_the_steps_give_the_shipped_fit(settings, changed, results):
    longer = changed(calibrated={"steps": 4 * settings.calibrated.steps})
    shipped = results[STAGE].data["seed_coefficients"].isel(seed=0)
    np.testing.assert_allclose(refit(longer, results, seed=77).coefficients, shipped, atol=1e-5)


def test_a_fit_that_has_not_converged_is_refused(changed, results):
    with pytest.raises(QgpTablesError, match="not converged in 3 steps"):
        refit(changed(calibrated={"steps": 3}), results, seed=0)


@pytest.mark.parametrize("member", [1, 2, 5, 8])
def test_a_member_goes_with_that_of_the_equation_of_state(families, member):
    def distance(other):
        entropy = from_per_fm3(EquationOfState(member=other).forward(T_GEV).entropy_density)
        return rms(families["member"]["entropy_over_t3"][member - 1] * T_GEV**3 / entropy - 1)

    assert min(range(9), key=distance) == member


def test_the_members_follow_the_recipes_equation_of_state(recipe, settings, stages_of):
    eos = recipe.settings.eos
    fewer = eos.model_copy(update={"members": eos.members.model_copy(update={"count": 3})})
    assert stages_of(settings, fewer)[STAGE].spec.members.count == 3


def test_the_band_is_mostly_the_priors(settings, families):
    """The conductivity goes as 1/width, so its band is about the spread of the widths' prior."""
    central = families["seed"]["sigma_over_t"][0]
    whole, of_lattice = (
        rms(np.log(families[name]["sigma_over_t"] / central), axis=0)
        for name in ("member", "lattice_member")
    )
    assert np.median(whole) == pytest.approx(settings.calibrated.spread.width, rel=0.2)
    assert np.all(of_lattice < whole / 2)


def test_a_band_holds_68_percent_of_gaussian_members():
    draws = np.random.default_rng(0).normal(size=(4000, 1))
    members = {"eta_over_s": 0.2 * np.exp(0.4 * draws), "kappa_bq": 0.01 * draws}
    kinds = {"eta_over_s": "logarithmic", "kappa_bq": "linear"}
    band = with_bands({"eta_over_s": np.array([0.2]), "kappa_bq": np.zeros(1)}, members, kinds)
    for name, values in members.items():
        inside = (band[f"{name}_low"] < values) & (values < band[f"{name}_high"])
        assert inside.mean() == pytest.approx(0.68, abs=0.02)
