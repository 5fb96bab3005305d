import numpy as np
import pytest
from scipy.integrate import simpson

from qgptables import OutOfRangeError
from qgptables.quasiparticles.data import catalogue
from qgptables.quasiparticles.physics.coefficients import at_zero_density
from qgptables.quasiparticles.physics.ensemble import Ensemble, is_physical
from qgptables.quasiparticles.physics.setups.dqpm import partons_of_coupling
from qgptables.quasiparticles.product.results import ensemble_from


def toy_ensemble(settings, coupling, shift_gev):
    def partons(t_gev):
        g = coupling(t_gev)[None]
        return partons_of_coupling(g, settings.dqpm, shift_over_t=shift_gev / t_gev)

    return Ensemble(
        partons=partons, domain=settings.domain, pressure_at_t_c_gev4=0, best=0, data_end_gev=0.4
    )


def test_the_dqpm_formulas_give_the_authors_masses_and_widths(settings, files):
    t_gev, _, _, *expected, alpha = np.loadtxt(files[catalogue.AUTHORS_DQPM], unpack=True)
    g = np.sqrt(4 * np.pi * alpha)
    partons = partons_of_coupling(g, settings.dqpm, shift_over_t=0.03 / t_gev)
    found = np.column_stack([partons.masses, partons.widths[:, :2]]).T * t_gev
    np.testing.assert_allclose(found, expected, rtol=2e-4)


def test_pressure_and_cs2_follow_from_the_entropy(settings, results):
    t_gev = settings.temperature.nodes()
    ensemble = ensemble_from(settings, results, "A")
    best = {name: values[ensemble.best] for name, values in ensemble(t_gev).items()}
    entropy = best["entropy_over_t3"] * t_gev**3
    pressure = best["pressure_over_t4"] * t_gev**4
    energy = best["energy_over_t4"] * t_gev**4
    assert pressure[0] == pytest.approx(4.7569e-4)
    assert pressure[-1] - pressure[0] == pytest.approx(simpson(entropy, x=t_gev), rel=1e-6)
    dp_de = np.gradient(pressure) / np.gradient(energy)
    np.testing.assert_allclose(best["cs2"][1:-1], dp_de[1:-1], rtol=2e-3)


def test_a_constant_coupling_gives_a_conformal_plasma(settings):
    values = toy_ensemble(settings, np.ones_like, shift_gev=0)(np.array([0.2, 0.4]))
    np.testing.assert_allclose(values["cs2"], 1 / 3, rtol=1e-9)
    np.testing.assert_allclose(values["zeta_over_s"], 0, atol=1e-15)


def test_zeta_takes_the_slopes_of_the_masses(settings):
    """With g = 1/sqrt(T), ln(m/T) has the slope -1/2 in ln T."""
    t_gev = np.array([0.2, 0.4])
    ensemble = toy_ensemble(settings, lambda t_gev: t_gev**-0.5, shift_gev=0)
    values = ensemble(t_gev)
    partons = ensemble.partons(t_gev)
    cs2 = values["cs2"]
    slopes = np.full_like(partons.masses, -0.5)
    zeta = at_zero_density(partons.masses, partons.widths, cs2, slopes)["zeta"]
    np.testing.assert_allclose(values["zeta_over_s"], zeta / values["entropy_over_t3"], rtol=1e-8)


def test_a_collapsing_coupling_is_flagged_and_stays_finite(settings):
    t_gev = np.array([0.2, 0.3, 0.4])
    values = toy_ensemble(settings, lambda t_gev: 20 * abs(0.4 - t_gev), shift_gev=0.03)(t_gev)
    assert is_physical(values, t_gev, settings.physical).tolist() == [[True, True, False]]
    assert np.isfinite(list(values.values())).all()


@pytest.mark.parametrize("t_gev", [0.15, 0.51])
def test_the_model_is_not_evaluated_outside_its_domain(settings, results, t_gev):
    with pytest.raises(OutOfRangeError, match=r"holds from 0\.158 to 0\.5056 GeV"):
        ensemble_from(settings, results, "A")(np.array([t_gev, 0.2]))
