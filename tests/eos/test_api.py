import pickle
import shutil

import numpy as np
import pytest
import xarray as xr
from support.eos import evaluate_table, models_release
from support.serving import serving

from qgptables import EquationOfState, OutOfRangeError, QgpTablesError, ValidationWarning
from qgptables.core.units import HBARC_GEV_FM
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_freeze_out
from qgptables.store.contents.registry import hash_files, write_registry

pytestmark = pytest.mark.filterwarnings("ignore::qgptables.ValidationWarning")


@pytest.fixture(scope="module")
def eos():
    return EquationOfState()


@pytest.fixture
def release(tmp_path):
    return models_release(tmp_path / "tables" / "v1")


def forward(eos, points):
    return eos.forward(points[:, 0], mu_b=points[:, 1], mu_q=points[:, 2], mu_s=points[:, 3])


def backward(eos, energy, charges, **options):
    names = ("baryon_density", "charge_density", "strangeness_density")
    return eos.inverse(energy, **dict(zip(names, charges, strict=True)), **options)


def test_it_gives_the_table_and_arguments_broadcast(eos, shipped, domain):
    axes = {"temperature": [*domain.t_range_gev], "mu_b": [-0.05, 0, domain.box.mu_b_gev]}
    table = evaluate_table("eos", shipped, **axes, mu_q=[0], mu_s=[0.05]).squeeze()
    state = eos.forward(table["temperature"].values[:, None], mu_b=table["mu_b"].values, mu_s=0.05)
    for name in state._fields[4:]:
        stored = getattr(state, name).astype(table[name].dtype)
        np.testing.assert_allclose(stored, table[name], rtol=1e-6, atol=1e-44, err_msg=name)
    assert isinstance(eos.forward(0.2).pressure, float)
    assert eos.forward(0.2013).baryon_density == 0
    assert not eos.inverse([0.01, 0.5, 20]).mu_b.any()
    for look_up in (eos.forward, eos.inverse, eos.neutral):
        assert look_up([]).pressure.shape == (0,)
    with pytest.raises(QgpTablesError, match="different dimensions"):
        eos.forward(table["temperature"], mu_b=table["mu_b"][:2])


@pytest.mark.parametrize("sample", ["sample", "sample_edges"])
def test_the_round_trip_never_fails(eos, domain, sample):
    points = getattr(domain, sample)(20_000, seed=2)
    state = forward(eos, points)
    back = backward(eos, state.energy_density, state[7:10])
    np.testing.assert_allclose(np.column_stack(back[:4]), points, rtol=0, atol=1e-9)
    np.testing.assert_allclose(back.pressure, state.pressure, rtol=1e-6)


def test_the_round_trip_holds_in_the_corner_of_cold_dense_matter(eos):
    t_gev, mu_s = np.meshgrid(np.linspace(0.036, 0.044, 17), np.linspace(-0.05, 0.28, 34))
    state = eos.forward(t_gev, mu_b=0.8, mu_q=-0.073, mu_s=mu_s, outside="nan")
    inside = np.isfinite(state.pressure)
    assert inside.sum() > 400
    back = backward(eos, state.energy_density[inside], np.array(state[7:10])[:, inside])
    np.testing.assert_allclose(back.temperature, t_gev[inside], rtol=0, atol=1e-9)


def test_every_corner_of_the_ranges_is_inside_even_in_single_precision(eos):
    corners = np.stack(np.meshgrid(*eos.ranges.values()), axis=-1).reshape(-1, 4)
    exact = forward(eos, corners).pressure
    np.testing.assert_allclose(forward(eos, np.float32(corners)).pressure, exact, rtol=1e-5)


@pytest.mark.parametrize(
    "look_up",
    [
        lambda eos, **more: eos.forward([0.2, 155], **more),
        lambda eos, **more: eos.forward([0.2, 0], **more),
        lambda eos, **more: eos.forward([0.2, np.nan], **more),
        lambda eos, **more: eos.forward(0.1, mu_q=[0, eos.ranges["mu_q"][1] + 1e-5], **more),
        lambda eos, **more: eos.forward(np.ma.array([0.2, 0.3], mask=[0, 1]), **more),
        lambda eos, **more: eos.inverse([1, 1e6], **more),
        lambda eos, **more: eos.inverse([1, 0], **more),
        lambda eos, **more: eos.inverse([1, -1], **more),
        lambda eos, **more: eos.inverse([1, np.inf], **more),
        lambda eos, **more: eos.inverse(1, baryon_density=[0, 5], **more),
        lambda eos, **more: eos.inverse(1, strangeness_density=[0, np.nan], **more),
        lambda eos, **more: eos.neutral(0.2, mu_b=[0.1, 300], **more),
        lambda eos, **more: eos.neutral([0.2, np.inf], **more),
        lambda eos, **more: eos.isentrope(0.2, entropy_per_baryon=[100, 0.5], **more),
        lambda eos, **more: eos.isentrope(0.2, entropy_per_baryon=[100, np.nan], **more),
    ],
)
def test_nothing_is_clamped(eos, domain, look_up):
    with pytest.raises(OutOfRangeError, match="1 of 2 points fail") as refusal:
        look_up(eos)
    assert domain.description in str(refusal.value)
    state = look_up(eos, outside="nan")
    values = [field for name, field in state._asdict().items() if name != "status"]
    assert np.isnan(values).tolist() == [[False, True]] * len(values)
    assert state.status.tolist() == [0, 2]


def test_any_cell_is_continued_within_physical_bounds(eos):
    rng = np.random.default_rng(0)
    energy = np.r_[0, 0, 10 ** rng.uniform(-320, 308, 100), 10 ** rng.uniform(-6, 4, 100)]
    sizes = np.r_[0, 1, 10 ** rng.uniform(-320, 307, 100), energy[-100:] ** 0.75]
    state = backward(eos, energy, sizes * rng.normal(size=(3, len(sizes))), outside="continue")
    assert np.isfinite(state).all()
    assert np.all((state.temperature >= 0) & (state.entropy_density >= 0))
    assert np.all((state.pressure >= 0) & (state.pressure <= energy))
    assert state.temperature[:2].tolist() == [0, 0]
    assert np.all(state.status[:2] == 2)
    with pytest.raises(OutOfRangeError, match="e >= 0"):
        eos.inverse(-1, outside="continue")


def test_the_continuation_joins_the_model(eos, domain):
    coldest, hottest = domain.t_range_gev
    box = domain.box
    edges = np.array(
        [
            [coldest, 0, 0, 0],
            [hottest, 0, 0, 0],
            [hottest, hottest, 0, 0],
            [0.12, 0.1, box.mu_q_gev, 0],
            [0.08, box.mu_b_gev, box.mu_q_gev, -box.mu_s_gev],  # no line from n = 0 leads here
            [0.3, 0, 0, 0.3 * domain.regions["ball"].mu_over_t],
        ]
    )
    state = forward(eos, edges)
    energy = state.energy_density * [0.999, 1.0001, 1.0001, 1, 1, 1]
    past = backward(eos, energy, np.multiply(state[7:10], 1.0001), outside="continue")
    assert np.all(past.status == 2)
    for name in ("temperature", "pressure", "entropy_density"):
        np.testing.assert_allclose(getattr(past, name), getattr(state, name), rtol=0.01)


def largest_jump(look_up, start, stop):
    """Halve each line towards its steepest place, and return what change is left in T, p and s."""

    def logs(given):
        state = look_up(given)
        return np.log([state.temperature, state.pressure, state.entropy_density]).T

    at_start, at_stop = logs(start), logs(stop)
    for _ in range(24):
        middle = (start + stop) / 2
        at_middle = logs(middle)
        first, second = (np.abs(at_middle - end).max(axis=1) for end in (at_start, at_stop))
        keep = (first > second)[:, None]
        start, at_start = np.where(keep, start, middle), np.where(keep, at_start, at_middle)
        stop, at_stop = np.where(keep, middle, stop), np.where(keep, at_middle, at_stop)
    return np.abs(at_stop - at_start).max()


def test_the_continuation_has_no_jump_around_the_edge(eos, domain):
    rng = np.random.default_rng(0)
    edges = domain.sample_edges(300, seed=3)
    edges = edges[edges[:, 0] > 0.03]  # colder, the model itself is too steep for this test
    state = forward(eos, edges)
    cells = np.column_stack([state.energy_density, *state[7:10]])

    def by_densities(given):
        return backward(eos, given[:, 0], given[:, 1:].T, outside="continue")

    def by_points(given):
        mu = dict(zip(("mu_b", "mu_q", "mu_s"), given[:, 1:].T, strict=True))
        return eos.forward(given[:, 0], **mu, outside="continue")

    for look_up, start in [(by_densities, cells), (by_points, edges)]:
        stop = start * np.exp(rng.normal(scale=0.7, size=start.shape))
        assert np.mean(look_up(stop).status == 2) > 0.5
        assert largest_jump(look_up, start, stop) < 1e-3


def test_overcharged_nuclear_matter_cools_levels_off_and_keeps_eulers_relation(eos):
    edge = eos.neutral([0.06, 0.1, 0.15, 0.3], mu_b=[0.8, 0.8, 7 * 0.15, 7 * 0.3])
    charges = np.multiply.outer([1.02, 3, 100], edge[7:10]).swapaxes(0, 1)
    past = backward(eos, edge.energy_density, charges, outside="continue")
    near, far, farther = past.temperature / edge.temperature
    assert np.all((near > 0.8) & (near < 1) & (far > 0.3) & (far < near))
    np.testing.assert_allclose(far, farther, rtol=1e-9)
    heat = past.energy_density + past.pressure - (np.array(past[1:4]) * charges).sum(axis=0)
    np.testing.assert_allclose(past.temperature * past.entropy_density, heat)
    assert np.all(heat > 0)


def test_the_continued_pressure_rises_with_e_also_past_the_ends_of_the_splines_axes(eos):
    rng = np.random.default_rng(2)
    cells = np.array([1.023, -0.913, 0.803, 1.605]) * rng.lognormal(sigma=0.05, size=(5000, 4))
    cooler, hotter = (
        backward(eos, factor * cells[:, 0], cells[:, 1:].T, outside="continue").pressure
        for factor in (1, 1.001)
    )
    assert np.all(hotter > cooler)


def test_any_point_is_continued_to_rising_densities(eos):
    rng = np.random.default_rng(1)
    t_gev = 10 ** rng.uniform(-3, 1, 500)
    mu_gev = rng.normal(size=(3, 500)) * 10 ** rng.uniform(-1, 1, 500)
    mu = dict(zip(("mu_b", "mu_q", "mu_s"), mu_gev, strict=True))
    state = eos.forward(t_gev, **mu, outside="continue")
    assert np.all((state.entropy_density > 0) & (state.pressure > 0))
    assert np.all(state.pressure < state.energy_density)
    heat = state.energy_density + state.pressure - (mu_gev * state[7:10]).sum(axis=0)
    np.testing.assert_allclose(t_gev * state.entropy_density, heat, rtol=1e-6)
    # CCAKE's search needs this where pions would condense.
    past = eos.forward(0.12, mu_q=np.linspace(0, 0.4, 41), outside="continue")
    assert np.all(np.diff(past.charge_density) > 0)


def test_both_directions_continue_alike_without_charge(eos, domain):
    t_gev = np.multiply(domain.t_range_gev, [0.1, 3])
    state = eos.forward(t_gev, outside="continue")
    back = eos.inverse(state.energy_density, outside="continue")
    np.testing.assert_allclose(back.temperature, t_gev, rtol=1e-7)
    np.testing.assert_allclose(t_gev * back.entropy_density, back.energy_density + back.pressure)


def test_neutral_matter_and_its_isentropes(eos):
    t_gev = xr.DataArray([0.1, 0.15, 0.2], dims="cell")
    state = eos.isentrope(t_gev, entropy_per_baryon=51, charge_per_baryon=0.5)
    np.testing.assert_allclose(state.entropy_density, 51 * state.baryon_density)
    np.testing.assert_allclose(state.charge_density, 0.5 * state.baryon_density)
    np.testing.assert_allclose(state.strangeness_density, 0, atol=1e-12)
    neutral = eos.neutral(t_gev, mu_b=state.mu_b, charge_per_baryon=0.5)
    np.testing.assert_allclose(neutral, state, atol=1e-15)
    with pytest.raises(QgpTablesError, match="must be one of"):
        eos.neutral(0.2, outside="continue")


def test_members_and_afterburners_are_chosen_or_listed(release, models):
    shutil.copy(release / "models/eos_member_1.npz", release / "models/eos_mine_central.npz")
    shutil.copy(release / "models/eos_status.npz", release / "models/eos_mine_status.npz")
    write_registry(release, hash_files(release))
    matched = EquationOfState("v1", release.parent, afterburner="mine").forward(0.16)
    assert matched == EquationOfState(member=1).forward(0.16)
    assert matched != EquationOfState().forward(0.16)
    with pytest.raises(QgpTablesError, match="Choose from mine, none"):
        EquationOfState("v1", release.parent, afterburner="jam")
    with pytest.raises(QgpTablesError, match="trained matched models, which take no switch"):
        EquationOfState("v1", release.parent, afterburner="mine", switch=0.3)
    with pytest.raises(QgpTablesError, match="has no variations"):
        EquationOfState("v1", release.parent, variation=[1])
    for member in (len(models), -1, 1.0):
        with pytest.raises(QgpTablesError, match="Choose from 0, 1, 2"):
            EquationOfState(member=member)
    with pytest.raises(QgpTablesError, match="needs the release's name"):
        EquationOfState(source=release.parent)


def test_a_release_is_verified_and_its_verdict_told(release):
    with pytest.warns(ValidationWarning, match="not fully validated"):
        EquationOfState("v1", release.parent)
    with pytest.raises(QgpTablesError, match="pinned"):
        EquationOfState("v1", release.parent, "0" * 64)
    shutil.copy(release / "models/eos_member_1.npz", release / "models/eos_central.npz")
    with pytest.raises(QgpTablesError, match="is changed"):
        EquationOfState("v1", release.parent)


def test_only_the_files_of_one_model_are_downloaded(coarse_release, cache):
    with serving(coarse_release.parent) as url:
        state = EquationOfState("v1", url, member=2).forward(0.2)
    assert state == EquationOfState(member=2).forward(0.2)
    downloaded = {path.stem for path in cache.rglob("*.npz")}
    assert downloaded == {"eos_member_2", "eos_status"}
    assert not list(cache.rglob("*.nc"))


def test_the_susceptibilities_are_the_slopes_of_the_densities(eos):
    t_gev, step_gev = 0.17, 1e-5
    state = eos.inverse(eos.forward(t_gev).energy_density)
    moved = eos.forward(t_gev, mu_s=step_gev)
    per_t2 = HBARC_GEV_FM**3 / step_gev / t_gev**2
    assert state.chi_ss == pytest.approx(moved.strangeness_density * per_t2, rel=1e-6)
    assert state.chi_bs == pytest.approx(moved.baryon_density * per_t2, rel=1e-6)
    colder, hotter = eos.forward([t_gev - step_gev, t_gev + step_gev]).energy_density
    assert state.heat_capacity == pytest.approx((hotter - colder) / 2 * per_t2 / t_gev, rel=1e-6)


def test_continued_states_have_susceptibilities_too(eos):
    cells = eos.inverse([0, 1, 1e6], charge_density=[0, 50, 0], outside="continue")
    points = eos.forward([0, 0.2, 5], mu_q=[0, 3, 0], outside="continue")
    for state in (cells, points):
        assert (state.status == 2).all()
        assert np.isfinite(state).all()
        assert (np.array([state.heat_capacity, state.chi_bb, state.chi_qq, state.chi_ss]) > 0).all()


def test_freeze_out_is_where_star_finds_it(eos, files):
    energy_gev, t_gev, mu_b_gev = read_freeze_out(files[catalogue.FREEZE_OUT])
    state = eos.freeze_out(energy_gev)
    # The line is a fit to other analyses, so it agrees only to STAR's errors of 5 and 16 MeV.
    np.testing.assert_allclose(state.temperature, t_gev, atol=0.007)
    np.testing.assert_allclose(state.mu_b, mu_b_gev, atol=0.017)
    np.testing.assert_allclose(state.charge_density, 0.4 * state.baryon_density, rtol=1e-8)
    np.testing.assert_allclose(state.strangeness_density, 0, atol=1e-10)


def test_freeze_out_is_not_extrapolated_to_lower_energies(eos):
    with pytest.raises(OutOfRangeError, match=r"starts at sqrt\(s_NN\) = 2.7 GeV"):
        eos.freeze_out([200, 0.2])
    assert eos.freeze_out([2.7, 2.4, -1], outside="nan").status.tolist() == [1, 2, 2]


@pytest.mark.parametrize("afterburner", [None, "urqmd"])
def test_it_is_pickled_small_after_use_and_a_worker_keeps_its_copy(afterburner):
    eos = EquationOfState(afterburner=afterburner)
    expected = eos.inverse([0.01, 1], baryon_density=0.001)
    pickled = pickle.dumps(eos)
    assert len(pickled) < 500_000
    copy = pickle.loads(pickled)
    assert copy.description == eos.description
    np.testing.assert_array_equal(copy.inverse([0.01, 1], baryon_density=0.001), expected)
    assert pickle.loads(pickle.dumps(eos))._prepared is copy._prepared


class Labelled(EquationOfState):
    def __init__(self, label):
        super().__init__()
        self.label = label


def test_a_subclass_is_pickled_with_its_own_attributes():
    copies = pickle.loads(pickle.dumps([Labelled("a"), Labelled("b")]))
    assert [(type(copy), copy.label) for copy in copies] == [(Labelled, "a"), (Labelled, "b")]


@pytest.mark.parametrize("afterburner", [None, "urqmd"])
def test_one_point_gives_what_it_gives_among_many(afterburner):
    eos = EquationOfState(afterburner=afterburner)
    first = np.array([0.02, 0.12, 0.15, 0.3, 2.0])
    for method, keyword, others in [
        (eos.forward, "mu_b", first / 2),
        (eos.neutral, "mu_b", first / 2),
        (eos.inverse, "baryon_density", first / 10),
        (eos.isentrope, "entropy_per_baryon", 10 / first),
    ]:
        many = np.transpose(method(first, **{keyword: others}, outside="nan"))
        for one, other, expected in zip(first.tolist(), others.tolist(), many, strict=True):
            found = method(one, **{keyword: other}, outside="nan")
            assert found.status.dtype == np.int8
            np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-12)
