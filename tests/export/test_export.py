import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from support.command import run
from support.eos import NARROW, TABLES, fine_release, redefined, settings_with

from qgptables import EquationOfState, QgpTablesError, open_table
from qgptables.eos.physics import domain
from qgptables.eos.physics.regions import Box
from qgptables.eos.product.results import model_from
from qgptables.export import csv, music_4d, surfaces
from qgptables.export.format import Source
from qgptables.export.matter import Matter
from qgptables.export.run import FORMATS
from qgptables.store import registry
from qgptables.store.models import save_models


@pytest.fixture
def export(coarse_release, tmp_path, capsys):
    def export(name, *more, release=coarse_release):
        return run(capsys, "export", name, release, "--to", tmp_path / "out", *more)

    return export


@pytest.fixture
def exported(export, tmp_path):
    def exported(name, *more, **options):
        status, printed = export(name, *more, **options)
        assert status == 0, printed
        subprocess.run(
            ["sha256sum", "--check", "--quiet", f"{name}.sha256"], cwd=tmp_path / "out", check=True
        )
        return tmp_path / "out"

    return exported


@pytest.fixture(scope="module")
def model(shipped):
    return model_from(shipped)


@pytest.fixture(scope="module")
def fine_source(tmp_path_factory, workers):
    return fine_release(tmp_path_factory.getbasetemp(), workers).parent


@pytest.fixture(scope="module")
def eos():
    return EquationOfState()


@pytest.fixture(scope="module")
def narrow_release(coarse_release, shipped, tmp_path_factory):
    """The same weights on a smaller domain, which also keeps the 4D formats quick."""
    release = shutil.copytree(coarse_release, tmp_path_factory.mktemp("narrow") / "v1")
    save_models(release, {"eos_central": redefined(shipped["eos_central"], settings_with(NARROW))})
    registry.write_registry(release, registry.hash_files(release))
    return release


def notes(folder, name):
    return " ".join((folder / f"{name}.txt").read_text().split())


def test_music_1d(exported, eos):
    rows = np.fromfile(exported("music-1d") / "EOS/hotQCD/hrg_hotqcd_eos_binary.dat").reshape(
        100_000, 4
    )
    np.testing.assert_allclose(np.diff(rows[:, 0]), rows[1, 0] - rows[0, 0], rtol=1e-9)
    state = eos.inverse(rows[10:30_000, 0])
    np.testing.assert_allclose(
        rows[10:30_000, 1:].T, [state.pressure, state.entropy_density, state.temperature], rtol=2e-4
    )
    # The first law holds on both sides of T = 0.8 GeV, where the continuation starts.
    np.testing.assert_allclose(
        (np.gradient(rows[:, 0]) / np.gradient(rows[:, 2]))[1000:-1], rows[1000:-1, 3], rtol=1e-6
    )


def test_music_generic_is_in_powers_of_gev(exported, eos):
    root, pressure, t_gev = (
        np.fromfile(exported("music-generic") / "EOS/EoS_1DGen.bin").reshape(200, 3)[20:-1].T
    )
    state = eos.inverse(root**4 / 0.19733**3)
    np.testing.assert_allclose(
        [pressure / 0.19733**3, t_gev], [state.pressure, state.temperature], rtol=2e-4
    )


def test_music_neos(exported, eos):
    folder = exported("music-neos") / "EOS/neos_bqs"
    top = 0
    for tag in range(1, 8):
        n_0, e_0, n_step, e_step, n_count, e_count = (
            (folder / f"neos{tag}qs_p.dat").read_text().split()[:6]
        )
        assert float(n_0) == 0
        assert float(e_0) == pytest.approx(top, abs=1e-12)  # no gap between sub-tables
        top = float(e_0) + float(e_step) * int(e_count)
        values = np.array(
            [
                np.loadtxt(folder / f"neos{tag}qs_{q}.dat", skiprows=2)
                for q in ("t", "mub", "muq", "mus", "p")
            ]
        )
        assert values.shape == (5, int(e_count) + 1, int(n_count) + 1)
        assert np.isfinite(values).all()
        if tag > 3:
            energy = float(e_0) + 70 * float(e_step)
            baryons = 50 * float(n_step)
            state = eos.inverse(energy, baryon_density=baryons, charge_density=0.4 * baryons)
            np.testing.assert_allclose(values[:, 70, 50], state[:5], rtol=1e-3, atol=1e-4)


@pytest.mark.parametrize("charge_per_baryon", [0.4, None])
def test_the_first_law_holds_inside_and_past_the_edge(model, charge_per_baryon):
    surface = surfaces.NeutralSurface(model, charge_per_baryon)
    for energy, factor in [(0.3, 0.5), (0.3, 1.2), (3.0, 0.5), (3.0, 1.5)]:
        steps = np.array([0.98, 1, 1.02])
        energies = energy * steps
        baryons = factor * surface.most_baryons(energy) * steps
        matter = surface.on_grid(energies, baryons)
        t, mu_b, mu_q, _ = matter.points[1, 1]
        assert (mu_b == pytest.approx(0.6)) == (factor > 1)
        by_energy, by_baryons = (
            slope[1, 1] for slope in np.gradient(matter.entropy, energies, baryons)
        )
        assert by_energy == pytest.approx(1 / t, rel=0.01)
        assert by_baryons == pytest.approx(-(mu_b + (charge_per_baryon or 0) * mu_q) / t, rel=0.01)


def test_music_4d(exported, eos, monkeypatch):
    # The format's own steps, but only to small mu: its whole range takes too long.
    axes = [
        axis._replace(origin_gev=-steps / 2 * axis.step_gev, steps=steps)
        for axis, steps in zip(music_4d._MU_AXES, (16, 4, 8), strict=True)
    ]
    monkeypatch.setattr(music_4d, "_MU_AXES", axes)
    monkeypatch.setattr(
        domain, "_COLLISION_BOX", Box(mu_b_gev=0.1, mu_q_gev=0.0125, mu_s_gev=0.0375)
    )
    folder = exported("music-4d") / "EOS/neos4D"
    assert "T~ = 0.735 GeV, which is T = 0.76 GeV" in notes(folder.parents[1], "music-4d")
    files = np.array(
        [
            np.fromfile(folder / f"neos4d_{q}_b.dat", "<f4")
            for q in ("t", "mub", "muq", "mus", "p", "cs")
        ]
    )
    assert np.isfinite(files).all()
    origins, steps, counts = files[0, :12].reshape(3, 4)
    index = np.array([13, 1, 6, 50])  # mu_B~, mu_Q~, mu_S~, T~
    b, q, s, t = origins + steps * index
    values = files[:, 12:].reshape(6, *(counts[::-1].astype(int) + 1))[:, *index[::-1]]
    energy, n_b, n_q, n_s = (
        np.array([19 * np.pi**2 / 4 * t**2, b - s, 2 * q + s, -b + q + 3 * s])
        * t**2
        / 3
        / 0.19733**3
    )
    state = eos.inverse(energy, baryon_density=n_b, charge_density=n_q, strangeness_density=n_s)
    np.testing.assert_allclose(values, [*state[:5], np.sqrt(state.cs2)], rtol=1e-3, atol=1e-4)


def test_music_viscosity(exported, coarse_release):
    folder = exported("music-viscosity", "--setup", "B") / "EOS"
    table = open_table("transport", release="v1", source=coarse_release.parent).sel(setup="B")
    for file, name in [("shear", "eta_over_s"), ("bulk", "zeta_over_s")]:
        t_gev, values = np.fromfile(folder / f"{file}_1DGen.bin").reshape(100, 2).T
        nodes = table.sel(temperature=slice(None, t_gev[-1] + 1e-9))
        found = CubicSpline(t_gev, values)(nodes["temperature"])
        np.testing.assert_allclose(found, nodes[name], rtol=1e-4, atol=1e-6)
        assert t_gev[-1] == pytest.approx(0.4)  # where the data end, and so status 0
        assert nodes["temperature"][-1] == table["temperature"].where(table["status"] == 0).max()


def test_vhlle(exported, eos):
    folder = exported("vhlle") / "eos"
    assert (folder / "Laine_nf3.dat").read_text().startswith("0 0 0\n")
    rows = np.loadtxt(folder / "chiralsmall.dat").reshape(201, 201, 8)  # n_B slowest
    t, third, energy, pressure, baryons, entropy, mu_s, _ = rows[40, 120]
    assert (energy, baryons) == (6, 0.4)
    state = eos.forward(t / 1000, mu_b=3 * third / 1000, mu_s=mu_s / 1000)
    np.testing.assert_allclose(
        state[4:8], [0.146 * pressure, 0.146 * energy, 0.15 * entropy, 0.15 * baryons], rtol=1e-3
    )
    assert abs(state.strangeness_density) < 1e-3 * state.baryon_density


def test_ccake(exported, fine_source, narrow_release):
    folder = exported("ccake", release=narrow_release)
    lines = (folder / "EoS/qgptables/thermo.dat").read_text().splitlines()
    shape = [int(count) for count in lines[0].split()]
    assert shape == [113, 7, 3, 7]
    assert "T from 40 to 600 MeV, |mu_B| to 150, |mu_Q| to 25" in notes(folder, "ccake")
    assert len(lines) == 1 + np.prod(shape)
    row = np.array(lines[1 + np.ravel_multi_index((24, 6, 0, 6), shape)].split(), dtype=float)
    np.testing.assert_allclose(row[:4], [160, 150, -25, 75])
    node = open_table("eos", release="v1", source=fine_source).sel(
        temperature=0.16, mu_b=0.15, mu_q=-0.025, mu_s=0.075
    )
    cube = (0.16 / 0.1973269804) ** 3
    densities = [
        node[f"{name}_density"] / cube for name in ("entropy", "baryon", "strangeness", "charge")
    ]
    second = [
        node[f"chi_{pair}"] for pair in ("bb", "qq", "ss", "bq", "bs", "qs", "tb", "tq", "ts", "tt")
    ]
    expected = [
        node["pressure"] / cube / 0.16,
        *densities,
        node["energy_density"] / cube / 0.16,
        node["cs2"],
        *second,
    ]
    np.testing.assert_allclose(row[4:], expected, rtol=1e-6)


def test_exports_end_where_the_releases_own_domain_does(exported, narrow_release, eos):
    folder = exported("music-generic", release=narrow_release)
    assert np.fromfile(folder / "EOS/EoS_1DGen.bin")[-1] == pytest.approx(0.6)
    assert "from T = 0.04 to 0.6 GeV" in notes(folder, "music-generic")

    exported("music-neos", release=narrow_release)
    assert np.loadtxt(folder / "EOS/neos_bqs/neos5qs_mub.dat", skiprows=2).max() == 0.15
    assert "up to T = 0.6 GeV. The table follows the model to mu_B = 0.15 GeV" in notes(
        folder, "music-neos"
    )

    narrow = Source(narrow_release).model
    top_gev = music_4d._t_axis(narrow).nodes()[-1]
    hottest = eos.inverse(19 * np.pi**2 / 12 * top_gev**4 / 0.19733**3).temperature
    assert 0.596 < hottest <= 0.6


def test_a_domain_with_no_room_for_neutrality_is_refused(model):
    box = model.domain.box.model_copy(update={"mu_s_gev": 0.05})
    cramped = replace(model, domain=model.domain.model_copy(update={"box": box}))
    with pytest.raises(QgpTablesError, match="no neutral state"):
        Matter.neutral(cramped, np.array([0.15]), np.array([0.5]), charge_per_baryon=0.4)

    in_ball = Matter.neutral(cramped, np.array([0.3]), np.array([0.5]), charge_per_baryon=0.4)
    np.testing.assert_allclose(in_ball.charges[0] / in_ball.charges[0, 0], [1, 0.4, 0], atol=1e-10)


def test_members_export_their_own_numbers(exported, coarse_release):
    folder = exported("csv", "--member", "3")
    assert sorted(path.name for path in folder.glob("*.csv")) == [
        "eos_neutral.csv",
        "susceptibilities.csv",
    ]
    row = (
        pd.read_csv(folder / "eos_neutral.csv")
        .set_index(["temperature [GeV]", "mu_b [GeV]"])
        .loc[0.3, 0]
    )
    table = open_table("eos_neutral", release="v1", source=coarse_release.parent).sel(
        temperature=0.3, mu_b=0
    )
    assert row["pressure [GeV fm^-3]"] == pytest.approx(table["pressure"][3].item(), rel=1e-12)
    rows = np.fromfile(
        exported("music-1d", "--member", "3") / "EOS/hotQCD/hrg_hotqcd_eos_binary.dat"
    ).reshape(-1, 4)
    assert np.interp(0.3, rows[:, 3], rows[:, 1]) == pytest.approx(
        table["pressure"][3].item(), rel=1e-6
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("music", "Choose from music-1d"),
        ("music-1d --member 9", "members are 0 to 8"),
        ("music-1d --setup A", "takes no --setup"),
        ("music-viscosity --setup C", "no setup 'C'"),
        ("music-viscosity --member 21", "members are 0 to 20"),
        ("csv --table eos --member 1", "has no member 1"),
        ("csv --table nothing", "has no table 'nothing'"),
    ],
)
def test_a_wrong_request_writes_nothing(export, tmp_path, arguments, message):
    status, printed = export(*arguments.split())
    assert status == 1
    assert message in printed
    assert not list(tmp_path.glob("out/*"))


def test_the_codes_own_table_is_overwritten_only_on_request(export, tmp_path):
    theirs = tmp_path / "out/EOS/EoS_1DGen.bin"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("theirs")
    for options in ([], ["--replace"]):
        assert "Move it away" in export("music-generic", *options)[1]
    assert theirs.read_text() == "theirs"
    theirs.unlink()
    assert export("music-generic", "--replace")[0] == 0
    assert theirs.stat().st_size == 4800


def test_files_that_do_not_read_back_are_not_delivered(export, tmp_path, monkeypatch):
    honest = FORMATS["music-1d"]
    wrong = replace(
        honest, write=lambda source, folder: honest.write(replace(source, member=1), folder)
    )
    monkeypatch.setitem(FORMATS, "music-1d", wrong)
    assert "Nothing was exported" in export("music-1d")[1]
    assert not list(tmp_path.glob("out/*"))


def test_csv_holds_every_small_table_with_a_file_per_set_of_dimensions(exported):
    names = {path.stem for path in exported("csv").glob("*.csv")}
    assert {"transport", "hq_raa", "hq_raa_raa_pt", "spectra", "diffusion"} < names


def test_csv_leaves_out_large_tables(coarse_release, monkeypatch):
    for name in ("eos", "eos_inverse"):
        default_axes = TABLES[name].coordinates(settings_with()).values()
        assert np.prod([len(axis) for axis in default_axes]) > csv._MOST_NODES_BY_DEFAULT
    monkeypatch.setattr(csv, "_MOST_NODES_BY_DEFAULT", 15_000)  # the coarse `eos` has more
    names = csv._small_tables(Source(coarse_release))
    assert "eos_neutral" in names
    assert "eos" not in names
