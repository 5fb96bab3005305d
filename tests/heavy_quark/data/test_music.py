import shutil

import numpy as np
import pytest
import xarray as xr
from scipy.special import expit
from support.stages import compute

from qgptables import QgpTablesError
from qgptables.heavy_quark.data.music import read_music
from qgptables.heavy_quark.data.music_series import Series
from qgptables.heavy_quark.forward.collision.medium import Medium
from qgptables.heavy_quark.product.results import media_from

IMPACT_FM = (1.2 * np.arange(13)).round(1)
NATIVE = "music_native_evolution_all_xyeta.dat"


def music_bytes(temperatures, steps=range(9), qs_flag=()):
    header = [0.6, 0.2, 3, 1, -1, 3, 1, -1, 1, 0.1, 0, 0, 0, 0, 0, 11, *qs_flag]
    cells = [
        [step, ix, 1, 0, 1, 0.3, t, 0.3, 0, 0, 0]
        for step, t in zip(steps, temperatures, strict=False)
        for ix in (1, 3)
    ]
    return np.array([*header, *np.ravel(cells)], "<f4").tobytes()


@pytest.fixture
def medium_stage(load):
    def of_files(paths):
        recipe = load(f"[heavy_quark.medium.music]\nauau_200 = {list(map(str, paths))}")
        (stage,) = recipe.stages_named(["hq_medium_auau_200"])
        return stage

    return of_files


def test_musics_own_file_is_read(settings, crosscheck):
    native = read_music(crosscheck / NATIVE, settings.medium_span, floor_gev=0.14)
    theirs = xr.load_dataset(crosscheck / "music_PbPb_b8.4_etas0.08.nc")
    ratio = native(*np.meshgrid(theirs.tau, theirs.x, theirs.y, indexing="ij")) / theirs["T"].values
    assert np.sqrt(np.mean((ratio[theirs["T"] > 0.17] - 1) ** 2)) < 0.01


@pytest.mark.parametrize("qs_flag", [[], [0], [1]], ids=["public_stable", "XSCAPE", "XSCAPE_QS"])
def test_the_header_of_either_branch_is_read(tmp_path, settings, qs_flag):
    (tmp_path / "b.dat").write_bytes(music_bytes([0.3, 0.16, 0.145], qs_flag=qs_flag))
    medium = read_music(tmp_path / "b.dat", settings.medium_span, floor_gev=0.14)
    assert medium(np.array([0.6, 0.8, 1]), 0, 0) == pytest.approx([0.3, 0.16, 0.145])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (music_bytes([0.3, 0.2, 0.16])[:-6], "in the middle of a record"),
        (music_bytes([0.3, 0.2, 0.16])[:-40], "in the middle of a record"),
        (music_bytes([0.3, 0.25, 0.2]), "still hotter than 0.155"),
        (music_bytes([0.3, 0.3, 0.15]), "cut short"),
        (music_bytes([300, 160]), "not in GeV"),
        (music_bytes([0.3, 0.16, 0.145], steps=[0, 1, 3]), "from time index 1 to 3"),
        (music_bytes([0.3, 0.16, 0.145], steps=[0, 1, 0]), "from time index 1 to 0"),
        (b"tau x y T\n" * 20, "does not start like"),
        (b"", "does not start like"),
    ],
    ids=range(9),
)
def test_a_recipe_that_names_a_broken_file_is_refused(tmp_path, medium_stage, content, message):
    (tmp_path / "b.dat").write_bytes(content)
    with pytest.raises(QgpTablesError, match=message):
        medium_stage(["b.dat"] * 13)


def test_a_mistyped_path_is_one_fault(medium_stage):
    with pytest.raises(QgpTablesError, match="there is no file") as caught:
        medium_stage([f"b{index}.dat" for index in range(13)])
    assert len(str(caught.value).splitlines()) == 2


def almond(b_fm, t_gev=0.4, radius_fm=6.4):
    """Two soft discs, which is not our own initial condition."""
    x, y = np.meshgrid(np.arange(-12, 13), np.arange(-12, 13), indexing="ij")
    left, right = (
        expit((radius_fm - np.hypot(x + shift, y)) / 0.9) for shift in (-b_fm / 2, b_fm / 2)
    )
    return t_gev * np.cbrt(left * right)


def write_series(folder, starts):
    header = [0.6, 0.2, 25, 1, -12, 25, 1, -12, 1, 0.1, 0, 0, 0, 0, 0, 11]
    for index, start in enumerate(starts):
        frames = [start, np.minimum(start, 0.16), np.minimum(start, 0.145)]
        cells = [
            [step, ix, iy, 0, 1, 0.3, frame[ix, iy], 0.3, 0, 0, 0]
            for step, frame in enumerate(frames)
            for ix, iy in np.argwhere(frame > 0.141)
        ]
        np.array([*header, *np.ravel(cells)], "<f4").tofile(folder / f"b{index}.dat")
    return [f"b{index}.dat" for index in range(len(starts))]


def test_music_files_replace_the_solver(tmp_path, settings, medium_stage):
    starts = [almond(b_fm) for b_fm in IMPACT_FM]
    stage = medium_stage(write_series(tmp_path, starts))
    media = media_from({stage.name: compute(stage, {}, {})}, "auau_200", settings.nodes)
    for medium, start in list(zip(media, starts, strict=True))[:10]:
        assert medium(np.array([0.6]), 1, 2) == pytest.approx(start[13, 14], rel=1e-3)


@pytest.mark.parametrize(
    ("starts", "message"),
    [
        ([almond(b) for b in IMPACT_FM[::-1]], "b = 0 fm, but its width|b = 1.2 fm, but it holds"),
        ([almond(b) for b in sorted(IMPACT_FM, key=str)], "b = 2.4 fm, but its"),
        ([almond(0)] * 13, "b = 1.2 fm, but it is the same"),
        ([almond(b, radius_fm=3) for b in IMPACT_FM], "b = 0 fm, but its width"),
        ([almond(b).T for b in IMPACT_FM], "its width along"),
        ([almond(b, 0.4 if b < 6 else 0.25) for b in IMPACT_FM], "b = 6 fm, but its peak"),
        ([almond(b if b < 14 else 11) for b in IMPACT_FM], "b = 14.4 fm, but it holds more"),
    ],
    ids=["reversed", "by name", "one run", "small nuclei", "b along y", "two energies", "last"],
)
def test_media_that_contradict_their_impact_parameters(tmp_path, medium_stage, starts, message):
    with pytest.raises(QgpTablesError, match=message):
        medium_stage(write_series(tmp_path, starts))


def test_musics_own_run_fits_only_its_impact_parameter(settings, crosscheck):
    central = xr.load_dataset(crosscheck / "music_PbPb_b0_etas0.08.nc")
    axes = np.array([central[name][:2] for name in ("tau", "x", "y")])
    first = Medium(
        t_gev=np.maximum(central["T"].values, 0.14),
        origin_fm=axes[:, 0],
        step_fm=np.diff(axes).ravel(),
        floor_gev=0.14,
    )
    media = [first, read_music(crosscheck / NATIVE, settings.medium_span, floor_gev=0.14)]
    series = Series(settings.systems["pbpb_5020"], [0, 8.4], binary_share=0.15)
    series.require_plausible("ab", media)
    with pytest.raises(QgpTablesError, match="its width along x"):
        series._replace(impact_fm=[0, 2.4]).require_plausible("ab", media)


def test_only_the_contents_of_a_file_are_in_the_key(tmp_path, medium_stage):
    starts = [almond(b_fm) for b_fm in IMPACT_FM]
    names = write_series(tmp_path, starts)
    shutil.copy(tmp_path / "b0.dat", tmp_path / "there.dat")
    stage = medium_stage(names)
    assert medium_stage(["there.dat", *names[1:]]).key == stage.key
    assert "b0.dat" not in str(compute(stage, {}, {}).spec)

    write_series(tmp_path, [1.01 * starts[0]])
    assert medium_stage(names).key != stage.key
    with pytest.raises(QgpTablesError, match="is not the file that the recipe records"):
        compute(stage, {}, {})


def test_a_stored_recipe_has_no_absolute_path_and_needs_no_file(tmp_path, tmp_path_factory, load):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    names = write_series(elsewhere, [almond(b_fm) for b_fm in IMPACT_FM])
    paths = [str(elsewhere / name) for name in names]
    stored = load(f"[heavy_quark.medium.music]\nauau_200 = {paths}").to_toml()
    assert "elsewhere" not in stored
    assert str(tmp_path) not in stored
    shutil.rmtree(elsewhere)
    assert load(stored).to_toml() == stored
