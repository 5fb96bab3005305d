import numpy as np
import pytest
from support.eos import fine_release

from qgptables import EquationOfState, OutOfRangeError, QgpTablesError, open_table
from qgptables.eos.physics.variables import DENSITIES
from qgptables.export.matter import Matter


@pytest.fixture(scope="module")
def source(tmp_path_factory, workers):
    return fine_release(tmp_path_factory.getbasetemp(), workers).parent


@pytest.fixture(scope="module")
def eos(source):
    return EquationOfState(release="v1", source=source)


@pytest.fixture
def table(source):
    with open_table("eos", release="v1", source=source) as table:
        yield table


@pytest.fixture
def sample(domain):
    """Points of the box, conjugated where that brings them into the table."""

    def sample(*arguments, **options):
        points = domain.box.sample(*arguments, **options)
        points[points[:, 1] < -0.04, 1:] *= -1
        return points

    return sample


def forward(eos, points):
    return eos.forward(points[:, 0], mu_b=points[:, 1], mu_q=points[:, 2], mu_s=points[:, 3])


def backward(eos, energy, charges):
    state = eos.inverse(
        energy, baryon_density=charges[0], charge_density=charges[1], strangeness_density=charges[2]
    )
    return np.column_stack(state[:4])


def test_forward_look_ups_equal_the_model(eos, model, sample):
    points = sample(50_000, (0.1, 0.8), seed=1)
    state = forward(eos, points)
    exact = Matter.of(model, points)
    np.testing.assert_allclose(state.pressure, exact.pressure, rtol=1e-3)
    np.testing.assert_allclose(state.energy_density, exact.energy, rtol=1e-3)
    np.testing.assert_allclose(state.entropy_density, exact.entropy, rtol=1e-3)


@pytest.mark.parametrize("reach", [1.0, 1.5])  # the second has most points on faces and corners
def test_the_round_trip_never_fails(eos, sample, reach):
    points = sample(100_000, (0.1, 0.8), seed=2, reach=reach)
    state = forward(eos, points)
    np.testing.assert_allclose(backward(eos, state.energy_density, state[7:10]), points, atol=1e-7)


def test_inverse_look_ups_equal_the_model(eos, model, sample):
    exact = Matter.of(model, sample(20_000, (0.101, 0.79), seed=3) * [1, 0.99, 0.98, 0.99])
    error = np.abs(backward(eos, exact.energy, exact.charges.T) - exact.points).max(axis=0)
    assert np.all(error < [1e-4, 5e-4, 5e-4, 5e-4])


def test_the_tables_own_edge_is_inside(eos, table):
    table = table.sel(temperature=[0.1, 0.16, 0.8]).load()
    state = eos.inverse(table["energy_density"], **{name: table[name] for name in DENSITIES[1:]})
    mu_b = table["mu_b"].broadcast_like(table["cs2"])
    np.testing.assert_allclose(state.mu_b, mu_b, atol=1e-5)  # float32
    with pytest.raises(QgpTablesError, match="different dimensions"):
        eos.forward(table["temperature"], mu_b=table["mu_b"][:3])


def test_nodes_give_the_table_and_arguments_broadcast(eos, table):
    table = table.sel(mu_q=0, mu_s=0.05)
    table = table.sel(temperature=[0.1, 0.155, 0.51, 0.8], mu_b=[-0.05, 0, 0.2, 0.6])
    state = eos.forward(table["temperature"].values[:, None], mu_b=table["mu_b"].values, mu_s=0.05)
    for name in state._fields[4:]:
        np.testing.assert_allclose(getattr(state, name), table[name], rtol=1e-6, err_msg=name)
    assert isinstance(eos.forward(0.2).pressure, float)
    assert eos.forward(0.2013).baryon_density == 0
    assert eos.forward([]).pressure.shape == (0,)


@pytest.mark.parametrize(
    "look_up",
    [
        lambda eos, **more: eos.forward([0.2, 155], **more),
        lambda eos, **more: eos.forward([0.2, 0.099], **more),
        lambda eos, **more: eos.forward([0.2, np.nan], **more),
        lambda eos, **more: eos.forward(0.2, mu_q=[0, 0.1001], **more),
        lambda eos, **more: eos.forward(np.ma.array([0.2, 0.3], mask=[0, 1]), **more),
        lambda eos, **more: eos.inverse([1, 1e4], **more),
        lambda eos, **more: eos.inverse([1, 0], **more),
        lambda eos, **more: eos.inverse([1, -1], **more),
        lambda eos, **more: eos.inverse([1, np.inf], **more),
        lambda eos, **more: eos.inverse(1, baryon_density=[0, 5], **more),
        lambda eos, **more: eos.inverse(1, strangeness_density=[0, np.nan], **more),
    ],
)
def test_nothing_is_clamped(eos, look_up):
    with pytest.raises(OutOfRangeError, match=r"1 of 2 points fail.*temperature from 0.1 to 0.8"):
        look_up(eos)
    state = look_up(eos, outside="nan")
    assert np.isnan(state[:-1]).tolist() == [[False, True]] * 11
    assert state.status.tolist() == [0, 2]


def test_an_edge_in_single_precision_is_inside(eos):
    state = eos.forward(np.float32(0.8), mu_b=np.float32(0.6))
    assert state.pressure == eos.forward(0.8, mu_b=0.6).pressure
