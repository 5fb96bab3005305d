"""The command: which model it takes, what it says, and what it refuses."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from support.command import run
from support.eos import with_regions
from support.exports import export_to, notes

from qgptables import EquationOfState, QgpTablesError, Release, Transport, __version__, open_table
from qgptables.eos.api import Matter
from qgptables.eos.product.assembly import EOS
from qgptables.eos.product.results import model_from
from qgptables.export import reading
from qgptables.export.formats import csv, music_1d
from qgptables.export.source import Source
from qgptables.fluid.assembly import FLUID
from qgptables.pipeline.product import tables_of

EOS_9 = "EOS/hotQCD/hrg_hotqcd_eos_binary.dat"
EOS_91 = "EOS/hotQCD/hrg_hotqcd_eos_SMASH_binary.dat"


@pytest.fixture
def export(coarse_release, tmp_path, capsys):
    def export(name, *more):
        return run(capsys, "export", name, coarse_release, "--to", tmp_path / "out", *more)

    return export


@pytest.fixture(scope="module")
def model(shipped):
    return model_from(shipped)


def pressure_at(path, t_gev):
    rows = np.fromfile(path).reshape(-1, 4)
    return np.interp(t_gev, rows[:, 3], rows[:, 1])


def test_an_export_records_the_version_and_its_models(exported, shipped):
    text = notes(exported("music-1d"), "music-1d")
    assert f"qgptables {__version__} wrote this from the models that it ships" in text
    for name in ("eos_central", "eos_matching", "hadron_gas_smash"):
        assert f"{shipped[name].sha256} {name}" in text


@pytest.mark.parametrize("afterburner", ["none", "SMASH"])
def test_an_afterburner_overrides_the_usual_ones(exported, afterburner):
    folder = exported("music-1d", "--afterburner", afterburner)
    eos = EquationOfState(afterburner=None if afterburner == "none" else "smash")
    for file in (EOS_9, EOS_91):
        assert pressure_at(folder / file, 0.3) == pytest.approx(eos.forward(0.3).pressure, rel=1e-6)


def test_a_switch_and_a_variation_reach_the_files_and_the_notes(exported):
    folder = exported("music-1d", "--switch", "0.2", "--variation", "-1,0.5")
    eos = EquationOfState(afterburner="urqmd", switch=0.2, variation=[-1, 0.5])
    for t_gev in (0.17, 0.3):
        expected = eos.forward(t_gev).pressure
        assert pressure_at(folder / EOS_9, t_gev) == pytest.approx(expected, rel=1e-4)
    text = notes(folder, "music-1d")
    assert "up to e = 0.2 GeV/fm^3, with iSS with its list for UrQMD" in text
    assert "with the variation -1,0.5" in text


def test_a_release_without_matched_models_says_what_that_costs(narrow_release, tmp_path, capsys):
    printed = export_to(tmp_path, capsys, "music-neos", narrow_release)
    assert "since none is matched to urqmd" in printed
    assert "too little energy" in printed
    text = notes(tmp_path, "music-neos")
    assert "up to T = 0.6 GeV" in text
    assert "follows the model to mu_B = max(0.15 GeV, 0.1 T)" in text
    t_gev = np.loadtxt(tmp_path / "EOS/neos_bqs/neos5qs_t.dat", skiprows=2)[0]
    assert t_gev[-1] == pytest.approx(t_gev[len(t_gev) // 2], rel=1e-3)  # it has levelled off


def test_all_members_go_into_folders(tmp_path, capsys):
    assert run(capsys, "export", "music-1d", "--member", "all", "--to", tmp_path)[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == [f"member_{k}" for k in range(9)]
    for member in (0, 8):
        expected = EquationOfState(member=member, afterburner="smash").forward(0.3).pressure
        found = pressure_at(tmp_path / f"member_{member}" / EOS_91, 0.3)
        assert found == pytest.approx(expected, rel=1e-6)


def test_the_scan_finds_each_kind_of_fault():
    energies = np.linspace(1, 2, 5)
    baryons = np.linspace(0, 1, 4)
    flat = np.ones((5, 4))
    sound = {"pressure": flat * energies[:, None] / 3, "t_gev": flat / 5, "mu_gev": flat}
    assert not +reading.plane_faults(energies, baryons, **sound)
    for change, fault in [
        ({"pressure": 4 * sound["pressure"]}, "p < 0 or p > e"),
        ({"pressure": sound["pressure"][::-1]}, "cs2 < 0 or cs2 > 1"),
        ({"t_gev": flat / energies[:, None]}, "T falling with e"),
        ({"mu_gev": 3 * flat}, "s < 0"),
        ({"t_gev": np.nan * flat}, "a value that is not finite"),
    ]:
        assert reading.plane_faults(energies, baryons, **sound | change)[fault]


def test_files_with_an_unsound_node_are_not_delivered(export, tmp_path, monkeypatch):
    honest = music_1d.MUSIC_GENERIC

    def write(source, folder):
        honest.write(source, folder)
        rows = np.fromfile(folder / "EOS/EoS_1DGen.bin")
        rows[-1] /= 2  # far hotter than any state of the sample that is judged
        rows.tofile(folder / "EOS/EoS_1DGen.bin")

    monkeypatch.setattr(music_1d, "MUSIC_GENERIC", replace(honest, write=write))
    assert "1 with T falling with e" in export("music-generic")[1]
    assert not list(tmp_path.glob("out/*"))


def test_the_packages_viscosities_are_those_of_a_release(exported, coarse_release):
    shipped = (exported("music-viscosity") / "EOS/bulk_1DGen.bin").read_bytes()
    folder = exported("music-viscosity", coarse_release, "--replace")
    assert (folder / "EOS/bulk_1DGen.bin").read_bytes() == shipped


def test_music_viscosity(exported, coarse_release):
    folder = exported("music-viscosity", coarse_release, "--setup", "B") / "EOS"
    table = open_table("transport", release="v1", source=coarse_release.parent).sel(setup="B")
    for file, name in [("shear", "eta_over_s"), ("bulk", "zeta_over_s")]:
        t_gev, values = np.fromfile(folder / f"{file}_1DGen.bin").reshape(100, 2).T
        nodes = table.sel(temperature=slice(None, t_gev[-1] + 1e-9))
        found = CubicSpline(t_gev[t_gev >= 0.158], values[t_gev >= 0.158])(nodes["temperature"])
        np.testing.assert_allclose(found, nodes[name], rtol=1e-4, atol=1e-6)
        assert t_gev[-1] == pytest.approx(0.4)  # where the fitted data end


def test_a_domain_with_no_room_for_neutrality_is_refused(model):
    box = model.domain.box.model_copy(update={"mu_s_gev": 0.05})
    cramped = replace(model, domain=with_regions(model.domain, box=box, band=None))
    with pytest.raises(QgpTablesError, match="no neutral state"):
        Matter.neutral(cramped, np.array([0.15]), np.array([0.5]), charge_per_baryon=0.4)

    in_ball = Matter.neutral(cramped, np.array([0.3]), np.array([0.5]), charge_per_baryon=0.4)
    np.testing.assert_allclose(in_ball.charges[0] / in_ball.charges[0, 0], [1, 0.4, 0], atol=1e-10)


def test_members_export_their_own_numbers(exported, coarse_release):
    folder = exported("csv", coarse_release, "--member", "3")
    assert sorted(path.name for path in folder.glob("*.csv")) == [
        "eos_matched.csv",
        "eos_neutral.csv",
        "quasiparticles.csv",
        "susceptibilities.csv",
        "transport.csv",
        "transport_dense.csv",
        "transport_dense_t_c.csv",
    ]
    transport = pd.read_csv(folder / "transport.csv").set_index(["setup", "temperature [GeV]"])
    expected = Transport(member=3).at(0.212).eta_over_s
    assert transport.loc["collisions", 0.212]["eta_over_s"] == pytest.approx(expected, rel=1e-4)
    row = (
        pd.read_csv(folder / "eos_neutral.csv")
        .set_index(["temperature [GeV]", "mu_b [GeV]"])
        .loc[0.3, 0]
    )
    table = open_table("eos_neutral", release="v1", source=coarse_release.parent).sel(
        temperature=0.3, mu_b=0
    )
    assert row["pressure [GeV fm^-3]"] == pytest.approx(table["pressure"][3].item(), rel=1e-12)
    exported("music-1d", coarse_release, "--member", "3", "--afterburner", "none")
    assert pressure_at(folder / EOS_9, 0.3) == pytest.approx(table["pressure"][3].item(), rel=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("music", "Choose from music-1d"),
        ("music-1d --member 9", "no member 9. Choose from 0, 1"),
        ("music-1d --member -1", "a number from 0 up, or all"),
        ("music-1d --afterburner jam", "Choose from smash, smash33, urqmd, none"),
        ("music-1d --switch 0.6", "from 0.15 to 0.5"),
        ("ccake --switch 0.3", "needs an afterburner"),
        ("music-1d --variation 1,2,3,4,5,6,7,8,9", "too long"),
        ("music-1d --variation 1,x", "variation as real numbers"),
        ("music-1d --variation 1 --member all", "a member or a variation"),
        ("music-viscosity --switch 0.3", "takes no --switch"),
        ("music-1d --charge-per-baryon 0.5", "takes no --charge-per-baryon"),
        ("music-neos --charge-per-baryon 8", "is Z/A"),
        ("music-neos --charge-per-baryon 1", "no neutral state"),
        ("music-1d --setup A", "takes no --setup"),
        ("music-viscosity --setup C", "no setup 'C'"),
        ("music-viscosity --member 9", "no member 9: its members are 0 to 8"),
        ("music-viscosity --setup A --member 21", "members are 0 to 20"),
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
    honest = music_1d.MUSIC_1D
    wrong = replace(
        honest, write=lambda source, folder: honest.write(replace(source, member=1), folder)
    )
    monkeypatch.setattr(music_1d, "MUSIC_1D", wrong)
    assert "Nothing was exported" in export("music-1d")[1]
    assert not list(tmp_path.glob("out/*"))


def test_csv_holds_every_small_table_with_a_file_per_set_of_dimensions(exported, coarse_release):
    names = {path.stem for path in exported("csv", coarse_release).glob("*.csv")}
    assert {"transport", "hq_raa", "hq_raa_raa_pt", "spectra", "diffusion"} < names


def test_csv_leaves_out_large_tables(coarse_release, recipe, monkeypatch):
    for product, name in [(EOS, "eos"), (FLUID, "fluid")]:
        default_axes = tables_of([product])[name].coordinates(recipe.section(product)).values()
        assert np.prod([len(axis) for axis in default_axes]) > csv._MOST_NODES_BY_DEFAULT
    nodes = open_table("eos", release="v1", source=coarse_release.parent)["cs2"].size
    monkeypatch.setattr(csv, "_MOST_NODES_BY_DEFAULT", nodes - 1)
    names = csv._tables(Source(release=Release(coarse_release)))
    assert "susceptibilities" in names
    assert "eos" not in names
