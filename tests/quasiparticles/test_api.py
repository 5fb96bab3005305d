"""`Transport`, as a user calls it."""

import pickle

import numpy as np
import pytest
import xarray as xr

from qgptables import OutOfRangeError, QgpTablesError, Release, Transport
from qgptables.core.arrays import rms

T_GEV = np.array([0.158, 0.19, 0.22, 0.35])
CHANNELS = ("eta_over_s", "zeta_over_s", "sigma_over_t")


@pytest.fixture(scope="module")
def transport():
    return Transport()


def moved(transport, **choice):
    """Return the logarithms over the central fit's, as (channels, temperatures)."""
    own, central = Transport(**choice).at(T_GEV), transport.at(T_GEV)
    return np.log([getattr(own, name) / getattr(central, name) for name in CHANNELS])


def test_arguments_broadcast_and_keep_their_units(transport):
    assert transport.setup == "collisions"
    found = transport.at([[0.2], [0.3]], [0, 0.1, 0.2], mu_s=0.05)
    assert {np.shape(field) for field in found} == {(2, 3)}
    one = transport.at(xr.DataArray(300, attrs={"units": "MeV"}), 0.1, 0, 0.05)
    assert isinstance(one.g2, float)
    assert one.g2 == pytest.approx(found.g2[1, 1])
    assert transport.at([]).kappa_bb.shape == (0,)


def test_many_points_give_what_each_gives_alone(transport):
    t_gev = np.random.default_rng(0).uniform(0.1, 1, 20_000)
    assert transport.at(t_gev, 0.3).zeta_over_s[-1] == pytest.approx(
        transport.at(t_gev[-1], 0.3).zeta_over_s
    )


@pytest.mark.parametrize(
    ("point", "flags"),
    [
        ((0.158,), [0, 0, 1]),
        ((0.2, 0.025), [0, 0, 1]),
        ((0.22,), [0, 1, 1]),
        ((0.221,), [1, 1, 1]),
        ((0.157,), [1, 1, 1]),
        ((0.18, -0.1), [1, 1, 1]),
        ((0.18, 0, 0, 0.1), [1, 1, 1]),
    ],
)
def test_status_0_ends_with_the_data(transport, point, flags):
    found = transport.at(*point)
    assert [found.status, found.status_zeta, found.status_predictions] == flags


@pytest.mark.parametrize(
    "point", [(200,), (0.001,), (-0.2,), (np.nan,), (0.15, 400), (0.15, 0, 0, np.inf), (0.2, 1e200)]
)
def test_a_point_outside_is_refused_or_nan(transport, point):
    with pytest.raises(OutOfRangeError, match=r"The domain is T from 0\.005 to 1\.2 GeV"):
        transport.at(*point)
    found = transport.at(*point, outside="nan")
    assert np.isnan(found[4:-3]).all()
    assert found[-3:] == (2, 2, 2)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        ({"member": 9}, "its members are 0 to 8"),
        ({"member": -1}, "no member -1"),
        ({"member": 1.5}, "no member 1.5"),
        ({"member": 1, "variation": [1]}, "not both"),
        ({"variation": [0] * 10}, "too long"),
        ({"variation": [50]}, "between -10 and 10"),
        ({"variation": [np.nan]}, "between -10 and 10"),
    ],
)
def test_a_bad_choice_is_refused(choice, message):
    with pytest.raises(QgpTablesError, match=message):
        Transport(**choice)


def test_each_parameter_moves_its_own_coefficient(transport):
    size, slope, bulk, current = (moved(transport, variation=each) for each in np.eye(4))
    assert size[0].min() > 0.2
    assert slope[0, 1] == pytest.approx(0, abs=0.002)
    assert slope[0, 2] - slope[0, 0] > 0.1
    assert bulk[1].min() > 0.5
    assert current[2].min() > 0.3
    others = [size[1:], slope[1:], bulk[[0, 2]], current[:2]]
    np.testing.assert_allclose(others, 0, atol=1e-6)


def test_the_modes_span_the_members_band(transport):
    of_modes = np.linalg.norm([moved(transport, variation=each) for each in np.eye(9)], axis=0)
    of_members = rms(np.array([moved(transport, member=k) for k in range(1, 9)]), axis=0)
    np.testing.assert_allclose(of_modes, of_members, rtol=0.03)


def test_no_variation_changes_the_speed_of_a_signal(transport):
    central, wild = (
        each.at([0.12, 0.2], 0.4) for each in (transport, Transport(variation=[9, -9, 9, 9]))
    )
    for name, time in [("eta_over_s", "shear"), ("zeta_over_s", "bulk"), ("kappa_ss", "diffusion")]:
        first, second = (getattr(x, name) / getattr(x, f"tau_{time}") for x in (central, wild))
        np.testing.assert_allclose(first, second, rtol=1e-6)


@pytest.mark.parametrize("choice", [{}, {"member": 3}, {"variation": [1, -1]}])
def test_it_goes_to_another_process(choice):
    own = Transport(**choice)
    before = own.at(0.2, 0.3).zeta_over_s
    packed = pickle.dumps(own)
    assert pickle.loads(packed).at(0.2, 0.3).zeta_over_s == before
    assert len(packed) < 200_000


def test_it_has_the_tables_variables_and_values(coarse_release):
    table = Release(coarse_release).table("transport_dense").sel(member=5).load()
    grid = xr.broadcast(*(table[dim] for dim in table["status"].dims))
    found = Transport(coarse_release, member=5).at(*grid, outside="nan")._asdict()
    is_sound = table["status"].values < 2
    assert is_sound.mean() > 0.9
    for name in (name for name in table if not name.endswith(("_low", "_high"))):
        stored = table[name].broadcast_like(table["status"]).transpose(*table["status"].dims).values
        np.testing.assert_allclose(stored[is_sound], found[name][is_sound], rtol=1e-6, atol=1e-30)
    np.testing.assert_array_equal(found["status"], table["status"])


def test_eval_gives_the_model_itself_past_the_grid(coarse_release, transport):
    point = {"temperature": [0.05, 0.1437, 0.9], "mu_b": [0.7, -0.33, 5], "mu_s": 0.02}
    release = Release(coarse_release)
    found = release.evaluate("transport_dense", member=[0, 3, 3], **point)
    assert found["kappa_bs"][0] == transport.at(**point).kappa_bs[0]
    np.testing.assert_array_equal(found["g2"][1:], Transport(member=3).at(**point).g2[1:])
    alone = release.evaluate("transport_dense", variables="g2", member=[0, 3, 3], **point)
    np.testing.assert_array_equal(alone["g2"], found["g2"])
    middle = np.sqrt(found["eta_over_s_low"] * found["eta_over_s_high"])
    np.testing.assert_allclose(middle, transport.at(**point).eta_over_s)


def test_the_tables_at_zero_density_have_the_members_too(coarse_release):
    found = Release(coarse_release).evaluate("transport", temperature=0.212, member=[0, 6])
    expected = [Transport(member=k).at(0.212).zeta_over_s for k in (0, 6)]
    np.testing.assert_allclose(found["zeta_over_s"], expected, rtol=1e-4)
