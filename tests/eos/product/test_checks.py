"""The checks of the models must pass the shipped ones, and notice those that are wrong."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support.eos import with_regions
from support.plots import without_plots
from support.recipes import recipe_from_parts

from qgptables.core.errors import QgpTablesError
from qgptables.eos.physics.matching.correction import Distance
from qgptables.eos.physics.matching.spec import Fade
from qgptables.eos.physics.trained import GasBlend
from qgptables.eos.product.checks import collisions, higher_orders, soundness
from qgptables.eos.product.checks.matched import matched_checks
from qgptables.eos.product.checks.members import spread_at_high_density
from qgptables.eos.product.choice import Models
from qgptables.eos.product.surfaces import energy_gev_fm3, equal_energy_surfaces
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.build import build


def failed(checks):
    return [check.describe() for check in checks if check.status != "passed"]


@pytest.fixture(scope="module")
def smash(shipped):
    return Models(shipped).chosen(0, "smash").model


def test_fourth_order_against_all_published_values(model, crosscheck):
    table = pd.read_csv(crosscheck / "fourth_order.csv", dtype={"bqs": str})
    measurements = [
        Measurement(
            "".join(charge * int(order) for charge, order in zip("BQS", orders, strict=True)),
            "Wuppertal-Budapest",
            rows["temperature_mev"].to_numpy() / 1000,
            rows["value"].to_numpy(),
            rows["error"].to_numpy(),
        )
        for orders, rows in table.groupby("bqs")
    ]
    assert len(measurements) == 15
    assert not failed(higher_orders.fourth_order_pulls(model, measurements))
    halved = [replace(data, value=data.value / 2) for data in measurements]
    assert len(failed(higher_orders.fourth_order_pulls(model, halved))) == 15


def test_the_expansion_starts_at_the_lattice_kurtosis(shipped, recipe):
    curves = curves_from(shipped)
    t_gev = np.array([0.15, 0.16, 0.2, 0.25])
    bounds = recipe.settings.eos.loss.t_prime.shift_bounds
    expanded = higher_orders.expanded_kurtosis(curves, t_gev, np.zeros(4), bounds)
    # The differences add 2e-4 chi_6/chi_2.
    np.testing.assert_allclose(expanded, curves("BBBB", t_gev) / curves("BB", t_gev), atol=1e-3)


def test_a_switching_surface_has_its_energy_density(smash):
    energies = np.array([0.1, 0.18, 0.26, 0.35, 0.5])
    state = equal_energy_surfaces(smash, energies, np.array([0, 0.35, 0.7]))
    np.testing.assert_allclose(energy_gev_fm3(state) / energies[:, None], 1, rtol=2e-3)


def test_a_correction_that_misses_the_gas_is_noticed(smash):
    assert not failed(matched_checks([smash], "smash"))
    at_zero_density, coefficients = smash.correction.distance
    halved = smash.correction._replace(distance=Distance(at_zero_density, coefficients / 2))
    faults = failed(matched_checks([smash, replace(smash, correction=halved)], "smash"))
    assert any("the seam must close" in fault for fault in faults)


def test_too_fast_a_fade_makes_a_spike(smash):
    fade = Fade(slow=8, middle=8, frequency=1, fast=9)
    decay = smash.correction.decay.model_copy(update={"zero_density": fade})
    abrupt = replace(smash, correction=smash.correction._replace(decay=decay))
    faults = failed(matched_checks([abrupt], "smash"))
    assert any("C_V/T^3" in fault for fault in faults)
    assert any("cs2: turning points" in fault for fault in faults)


def test_a_second_dip_is_counted_and_a_ripple_is_not():
    x = np.linspace(-1, 1, 400)
    bowl = 0.15 + 0.05 * x**2
    assert collisions.turning_points(bowl + 0.0005 * np.cos(60 * x + 1)) == 1
    assert collisions.turning_points(bowl + 0.006 * np.exp(-((x / 0.1) ** 2))) == 3


def test_an_abrupt_window_makes_false_structure(model):
    assert not failed(collisions.no_false_structure([model]))
    window = model.blend.window.model_copy(update={"t_range_gev": (0.135, 0.14)})
    abrupt = replace(model, blend=GasBlend(model.blend.gas, window))
    turns, kurtosis = failed(collisions.no_false_structure([model, abrupt]))
    assert "turning points" in turns
    assert "chi4_B/chi2_B" in kurtosis


def test_a_gas_like_stars_has_its_strangeness_at_freeze_out(smash):
    (check,) = collisions.strangeness_at_freeze_out(smash, "smash")
    assert check.status == "passed"


def test_a_band_that_misses_cold_matter_is_noticed(model):
    assert not failed(soundness.room_in_the_band([model]))
    band = model.domain.regions["band"].model_copy(update={"mu_s_over_mu_b": (0.05, 0.35)})
    narrow = replace(model, domain=with_regions(model.domain, band=band))
    (fault,) = failed(soundness.room_in_the_band([narrow]))
    assert "room in muS" in fault


def test_the_members_spread_grows_with_density(models):
    central, *members = models
    assert [check.status for check in spread_at_high_density(central, members)] == ["passed"] * 2


def test_a_list_that_cannot_be_matched_gives_no_table(tmp_path, workers, files):
    # Pions, kaons, nucleons, Lambdas and a thousand rho mesons: far more pressure than QCD has.
    states = ["0.138 1 0 0 0", "0.138 1 0 1 0", "0.494 1 0 1 1", "0.494 1 0 0 1"]
    states += ["0.938 2 1 1 0", "0.938 2 1 0 0", "1.116 2 1 0 -1"]
    states += [f"{0.77 + i / 10_000} 5 0 0 0" for i in range(200)]
    axis = {"start": 0.0, "stop": 0.0}
    changes = {
        "afterburners": {"mine": {"hadron_list": {"states": states}}},
        "members": {"count": 0},
        "grid": {"temperature": {"start": 0.2, "stop": 0.2}, "neutral_mu_b": axis},
    }
    recipe = recipe_from_parts("tiny", without_plots(), {"eos": changes})
    with pytest.raises(QgpTablesError, match=r"mine model.*cannot be matched stably"):
        build("v1", tmp_path, recipe, workers, only=["eos_matched"])
    assert not list(tmp_path.rglob("*.nc"))
