"""Units and masks, through every call that takes a user's numbers."""

import subprocess
import sys

import astropy.units as u
import numpy as np
import pandas as pd
import pint
import pytest
import xarray as xr
from astropy.utils.masked import Masked

from qgptables import (
    Correlator,
    EquationOfState,
    Kernel,
    Potential,
    QgpTablesError,
    Release,
    reconstruct,
    upsilon_raa,
)

UNITS = pint.UnitRegistry()
TAU = np.arange(1.0, 9)
G = 0.6**TAU
POTENTIAL = Potential(a0=1.6, a1=0.2, a2=0.3, a3=2.7, a4=0.3, t_switch=0.18)


def series(values, unit):
    found = pd.Series(values)
    found.attrs["units"] = unit
    return found


@pytest.fixture(scope="module")
def eos():
    return EquationOfState()


@pytest.mark.parametrize(
    "energy",
    [
        [500] * u.MeV / u.fm**3,
        [500 * u.MeV / u.fm**3],
        UNITS.Quantity([500], "MeV/fm^3"),
        xr.DataArray([500], attrs={"units": "MeV fm-3"}),
        xr.DataArray(UNITS.Quantity([500], "MeV/fm^3")),
        [xr.DataArray(0.5 / 0.1973269804, attrs={"units": "fm^-4"})],
        series([500], "MeV/fm^3"),
    ],
    ids=range(7),
)
def test_a_stated_unit_is_converted(eos, energy):
    wanted = pytest.approx([eos.inverse(0.5).temperature], rel=1e-9)
    assert eos.inverse(energy).temperature == wanted
    assert Release().evaluate("eos", energy_density=energy)["temperature"].values == wanted


@pytest.mark.parametrize("kind", [np.ma.array, Masked])
def test_a_masked_point_has_no_value(eos, kind):
    t_gev = kind([0.2, 0.3], mask=[False, True])
    assert np.isnan(eos.forward(t_gev, outside="nan").pressure).tolist() == [False, True]
    found = Release().evaluate("eos", temperature=t_gev, outside="nan", variables="pressure")
    assert np.isnan(found["pressure"].values).tolist() == [False, True]


def test_errors_are_taken_to_the_correlators_unit():
    found = Correlator.with_errors(TAU * u.fm, G * u.GeV, G * u.MeV)
    np.testing.assert_allclose(found.error, G / 1000)
    found = Correlator.with_covariance(TAU, G * u.GeV, np.diag(G**2) * u.MeV**2)
    np.testing.assert_allclose(found.error, G / 1000)


def test_a_potential_takes_units():
    t_mev = xr.DataArray([300.0], dims="t", attrs={"units": "MeV"})
    np.testing.assert_allclose(POTENTIAL(t_mev, 0.5 * u.fm), POTENTIAL(np.array([0.3]), 0.5))


def one_masked():
    samples = np.ma.array(G * np.random.default_rng(0).normal(1, 0.01, (6, len(TAU))))
    samples[2] = np.ma.masked
    return samples


def sound():
    return Correlator.with_errors(TAU, G, G / 100)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda eos: eos.forward(0.2 * u.fm), "temperature .* cannot be in fm"),
        (lambda eos: eos.forward(np.array([0.2 + 1j])), "complex"),
        (lambda eos: eos.neutral(0.2, charge_per_baryon=82), "is Z/A"),
        (lambda eos: eos.isentrope(0.2, entropy_per_baryon=50, charge_per_baryon=-1), "is Z/A"),
        (lambda _: Correlator.from_samples(TAU, one_masked(), "raw"), "masked"),
        (lambda _: Correlator.from_samples(TAU, list(one_masked()), "raw"), "masked"),
        (lambda _: Correlator.with_errors(TAU, G, G * u.percent), "per cent"),
        (lambda _: Correlator.with_errors(TAU, G, list(G * u.percent)), "per cent"),
        (lambda _: Release().evaluate("eos", T=0.2, mu_b=[1 * u.MeV, "1MeV"]), "text and a unit"),
        (lambda _: Release().evaluate("eos", T=pd.Series([0.2, pd.NA])), "as real numbers"),
        (lambda _: Correlator.with_errors(TAU, G, G * u.MeV), "cannot be in MeV"),
        (lambda _: sound().with_configurations(10.5), "whole number"),
        (lambda _: Kernel("thermal", 1 * u.fm), "period .* without a unit"),
        (lambda _: reconstruct(sound(), omega_max=3 * u.GeV), "omega_max .* without a unit"),
        (lambda _: reconstruct(sound(), tau_min=2 * u.fm), "tau_min .* without a unit"),
        (lambda _: upsilon_raa("joint", system="auau_200", centrality_bins=[0, 0.1]), "fractions"),
        (lambda _: upsilon_raa("joint", system="auau_200", pt_bins=[0, 5] * u.fm), "cannot be"),
        (
            lambda _: upsilon_raa(POTENTIAL._replace(t_switch=180 * u.MeV), system="auau_200"),
            "t_switch .* without a unit",
        ),
    ],
    ids=range(18),
)
def test_what_cannot_be_honoured_is_refused(eos, call, message):
    with pytest.raises(QgpTablesError, match=message):
        call(eos)


def test_numpy_integers_are_whole_numbers():
    assert sound().with_configurations(np.int64(10)).samples == 10
    draws = {"system": "auau_200", "pt_bins": [0, 5000] * u.MeV}
    found = upsilon_raa("joint", draws=np.int32(5), **draws)
    assert found["pt_high"].values == [5]
    assert EquationOfState(member=np.int8(1)).forward(0.2) == EquationOfState(member=1).forward(0.2)


def test_pint_is_loaded_only_for_another_unit():
    script = (
        "import sys; from qgptables.inputs.column import Column;"
        "Column('T', ['1'], 'GeV').numbers('GeV'); sys.exit('pint' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
