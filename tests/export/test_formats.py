"""Each format on its shipped grid, read by a plain reader of its own, against `EquationOfState`."""

import numpy as np
import pytest
from scipy.interpolate import RegularGridInterpolator
from support.exports import neos_reader, notes

from qgptables import EquationOfState, Release
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.state import State
from qgptables.export.formats import ccake
from qgptables.lattice.product.results import gas_from

MUSIC_GEV3_FM3 = 0.19733**3
NUCLEON_GEV = 0.938
NEAR_MEV = (540, 450, 100, 200)
HOTQCD = {"urqmd": "hrg_hotqcd_eos_binary.dat", "smash": "hrg_hotqcd_eos_SMASH_binary.dat"}


def sampled(shipped, afterburner, points):
    """Return e, n_B, n_Q and n_S of the hadrons that a sampler makes at these T and mu."""
    gas = gas_from(shipped, f"hadron_gas_{afterburner}")
    return to_per_fm3(State.of(points, *gas.derivatives(points)).densities).T


def test_music_1d_holds_each_afterburners_model_and_conserves_energy(exported, shipped):
    folder = exported("music-1d")
    for afterburner, file in HOTQCD.items():
        rows = np.fromfile(folder / "EOS/hotQCD" / file).reshape(100_000, 4)
        np.testing.assert_allclose(np.diff(rows[:, 0]), rows[1, 0] - rows[0, 0], rtol=1e-9)
        some = rows[np.unique(np.geomspace(1, 99_999, 300).astype(int))]
        state = EquationOfState(afterburner=afterburner).inverse(some[:, 0])
        expected = [state.pressure, state.entropy_density, state.temperature]
        np.testing.assert_allclose(some[:, 1:].T, expected, rtol=2e-4)

        switch = np.array([0.18, 0.26, 0.35])
        t_gev = np.interp(switch, rows[:, 0], rows[:, 3] ** 5) ** 0.2
        energy, *_ = sampled(shipped, afterburner, np.outer(t_gev, [1, 0, 0, 0]))
        np.testing.assert_allclose(energy, switch, rtol=0.002)


def test_a_hot_line_obeys_the_first_law_past_the_domain(exported, narrow_release):
    folder = exported("music-1d", narrow_release)
    energy, _, entropy, t_gev = (
        np.fromfile(folder / "EOS/hotQCD" / HOTQCD["urqmd"]).reshape(-1, 4).T
    )
    slope = np.gradient(energy) / np.gradient(entropy)
    np.testing.assert_allclose(slope[1000:-1], t_gev[1000:-1], rtol=1e-6)
    assert "Above T = 0.6 GeV it continues" in notes(folder, "music-1d")


def test_music_generic_is_in_powers_of_gev(exported):
    rows = np.fromfile(exported("music-generic") / "EOS/EoS_1DGen.bin").reshape(200, 3)
    root, pressure, t_gev = rows.T
    state = EquationOfState(afterburner="urqmd").inverse(root**4 / MUSIC_GEV3_FM3)
    np.testing.assert_allclose(
        [pressure / MUSIC_GEV3_FM3, t_gev], [state.pressure, state.temperature], rtol=2e-4
    )


@pytest.mark.parametrize(("ratio", "switch"), [(0.4, 0.26), (0.5, 0.35), (0.4, 0.5)])
def test_music_neos_conserves_energy_and_charges_at_the_switch(exported, shipped, ratio, switch):
    folder = exported("music-neos", "--charge-per-baryon", ratio, "--switch", switch)
    look_up, _ = neos_reader(folder)
    baryons = switch * np.linspace(0.02, 0.77, 40)  # to mu_B = 0.7 GeV, as at 7.7 GeV and below
    found = look_up(switch, baryons)
    assert found[:, 1].max() > 0.68
    energy, n_b, n_q, n_s = sampled(shipped, "urqmd", found[:, :4])
    np.testing.assert_allclose(energy, switch, rtol=0.01)
    np.testing.assert_allclose(n_b, baryons, rtol=0.01)
    np.testing.assert_allclose(n_q / n_b, ratio, atol=0.002 if switch < 0.5 else 0.003)
    assert np.abs(n_s / n_b).max() < 0.01


def test_music_neos_is_sound_for_any_cell_and_continues_as_the_model_does(exported):
    look_up, starts = neos_reader(exported("music-neos"))
    for seam in starts[1:]:
        baryons = np.linspace(0, seam / NUCLEON_GEV, 2000)
        below, above = (look_up(seam * factor, baryons)[:, [0, 4]] for factor in (1 - 1e-9, 1))
        np.testing.assert_allclose(below, above, rtol=0.005)

    rng = np.random.default_rng(0)
    energy = 10 ** rng.uniform(-2, 3, 3000)
    baryons = energy * 10 ** rng.uniform(-3, 1, len(energy))
    t_gev, mu_b, mu_q, _, pressure = look_up(energy, baryons).T
    assert np.all(energy + pressure > (mu_b + 0.4 * mu_q) * baryons)
    state = EquationOfState(afterburner="urqmd").inverse(
        energy, baryon_density=baryons, charge_density=0.4 * baryons, outside="continue"
    )
    assert 0.2 < np.mean(state.status == 2) < 0.8
    np.testing.assert_allclose(t_gev, state.temperature, rtol=0.02)
    np.testing.assert_allclose(pressure, state.pressure, rtol=0.05)


def test_vhlle_serves_both_conventions(exported):
    folder = exported("vhlle")
    assert (folder / "eos/Laine_nf3.dat").read_text().startswith("0 0 0\n")
    rows, older = (
        np.loadtxt(folder / each / "chiralsmall.dat").reshape(201, 201, 8)  # n_B slowest
        for each in ("eos", "stable_ebe/eos")
    )
    np.testing.assert_allclose(older, rows * [1, 3, 1, 1, 1, 1, 1, 1], rtol=1e-6)
    assert len(list(folder.glob("stable_ebe/eos/*"))) == 3

    t, third, energy, pressure, baryons, entropy, mu_s, _ = rows[40, 120]
    assert (energy, baryons) == (6, 0.4)
    eos = EquationOfState(afterburner="smash33", switch=0.5)
    state = eos.forward(t / 1000, mu_b=3 * third / 1000, mu_s=mu_s / 1000)
    np.testing.assert_allclose(
        state[4:8], [0.146 * pressure, 0.146 * energy, 0.15 * entropy, 0.15 * baryons], rtol=1e-3
    )
    assert abs(state.strangeness_density) < 1e-3 * state.baryon_density
    assert rows[..., 5].min() >= 0

    # Inside the first interval, where a line from T = 0 would be 80% too low.
    dilute_mev = np.interp(0.001, 0.146 * rows[0, :, 2], rows[0, :, 0])
    assert dilute_mev / 1000 == pytest.approx(eos.inverse(0.001).temperature, rel=0.05)


def test_music_4d_covers_hot_spots_and_charged_cells(exported):
    folder = exported("music-4d") / "EOS/neos4D"
    assert sum(path.stat().st_size for path in folder.iterdir()) < 400e6
    files = {
        quantity: np.fromfile(folder / f"neos4d_{quantity}_b.dat", "<f4")
        for quantity in ("t", "mub", "muq", "mus", "p", "cs")
    }
    origins, steps, counts = files["t"][:12].reshape(3, 4).astype(float)
    axes = [o + d * np.arange(n + 1) for o, d, n in zip(origins, steps, counts, strict=True)][::-1]

    def look_up(energy, n_b, n_q, n_s):
        t = (12 * energy * MUSIC_GEV3_FM3 / (19 * np.pi**2)) ** 0.25
        mixes = [2 * n_b - n_q + 2 * n_s, -n_b + 2 * n_q - n_s, 5 * n_b - n_q + 2 * n_s]
        wanted = np.column_stack([t, *(np.array(mixes) * MUSIC_GEV3_FM3 / t**2)])
        wanted[:, 0] = wanted[:, 0].clip(min=axes[0][0])
        shape = [len(axis) for axis in axes]
        return [
            RegularGridInterpolator(axes, v[12:].reshape(shape))(wanted) for v in files.values()
        ]

    eos = EquationOfState(afterburner="urqmd")
    t_gev, mu_b, mu_q, mu_s = np.transpose(
        [
            [0.12, 0.2, 0, 0],
            [0.12, 0.4, -0.05, 0.15],
            [0.25, -0.4, 0.2, -0.2],
            [0.25, -0.5, 0.3, -0.5],
            [0.95, 0.1, 0, 0],
        ]
    )
    state = eos.forward(t_gev, mu_b=mu_b, mu_q=mu_q, mu_s=mu_s)
    found = look_up(state.energy_density, *state[7:10])
    np.testing.assert_allclose(found[0], t_gev, rtol=0.01)
    np.testing.assert_allclose(found[1:4], [mu_b, mu_q, mu_s], atol=0.01)
    np.testing.assert_allclose(found[4:], [state.pressure, np.sqrt(state.cs2)], rtol=0.02)

    energy = np.geomspace(1e-14, 1500, 400)
    pressure = look_up(energy, *np.zeros((3, len(energy))))[4]
    assert np.all((pressure >= 0) & (pressure <= energy / 2))
    assert pressure[-1] == pytest.approx(eos.inverse(1500).pressure, rel=1e-3)


def test_ccake_resolves_the_highest_switch(tmp_path, monkeypatch):
    """Its largest errors are near the switch, so the table is cut down to that part."""
    pairs = zip(ccake._MATCHED_AXES_MEV, NEAR_MEV, strict=True)
    axes = [axis[np.abs(axis) <= most] for axis, most in pairs]
    monkeypatch.setattr(ccake, "_MATCHED_AXES_MEV", axes)
    errors = Release().export("ccake", tmp_path, afterburner="smash33", switch=0.5)
    assert errors[tmp_path]["p"] < 0.01


def test_ccake_holds_the_unmatched_model_and_the_seeds_of_its_search(exported):
    path = exported("ccake") / "EoS/qgptables/thermo.dat"
    with path.open() as file:
        shape = [int(count) for count in file.readline().split()]
        lines = file.readlines()
    assert len(lines) == np.prod(shape)
    first, last = (np.array(lines[end].split(), dtype=float)[:4] for end in (0, -1))
    assert np.all(last >= [1200, 600, 350, 400])

    point = np.array([252, -400, 350, -200])
    index = np.rint((point - first) / (last - first) * np.subtract(shape, 1)).astype(int)
    row = np.array(lines[np.ravel_multi_index(index, shape)].split(), dtype=float)
    np.testing.assert_allclose(row[:4], point)

    def state_at(point_gev):
        mu = dict(zip(("mu_b", "mu_q", "mu_s"), point_gev.T[1:], strict=True))
        return EquationOfState().forward(point_gev.T[0], **mu)

    t_gev = point[0] / 1000
    cube = to_per_fm3(t_gev**3)
    state = state_at(point / 1000)
    densities = np.array([state.entropy_density, *state[7:10]])  # s, B, Q, S
    step_gev = 1e-7
    moved = state_at(point / 1000 + step_gev * np.eye(4))
    hessian = (np.array([moved.entropy_density, *moved[7:10]]) - densities[:, None]) / step_gev
    pairs = ([1, 2, 3, 1, 1, 2, 0, 0, 0, 0], [1, 2, 3, 2, 3, 3, 1, 2, 3, 0])
    expected = [
        state.pressure / cube / t_gev,
        *densities[[0, 1, 3, 2]] / cube,
        state.energy_density / cube / t_gev,
        state.cs2,
        *hessian[pairs] * t_gev / cube,
    ]
    np.testing.assert_allclose(row[4:], expected, rtol=1e-4)
