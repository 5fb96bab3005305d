import shutil

import numpy as np
import pytest
import xarray as xr
from support.stages import compute

from qgptables import QgpTablesError
from qgptables.heavy_quark.data.music import read_music
from qgptables.heavy_quark.product.results import media_from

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


def test_music_files_replace_the_solver(tmp_path, settings, medium_stage, crosscheck):
    (tmp_path / "small.dat").write_bytes(music_bytes([0.3, 0.16, 0.145]))
    stage = medium_stage([crosscheck / NATIVE] * 12 + ["small.dat"])
    results = {stage.name: compute(stage, {}, {})}
    first, *_, last = media_from(results, "auau_200", settings.nodes)
    start = np.array([0.6])
    assert first(start, 0, 0) == pytest.approx(0.442, rel=0.01)  # the run's central temperature
    assert last(start, 0, 0) == pytest.approx(0.3)
    assert last.t_gev.shape == (4, 4, 4)


def test_only_the_contents_of_a_file_are_in_the_key(tmp_path, medium_stage):
    (tmp_path / "here.dat").write_bytes(music_bytes([0.3, 0.16, 0.145]))
    shutil.copy(tmp_path / "here.dat", tmp_path / "there.dat")
    stage = medium_stage(["here.dat"] * 13)
    assert medium_stage(["there.dat"] * 13).key == stage.key
    assert "here.dat" not in str(compute(stage, {}, {}).spec)

    (tmp_path / "here.dat").write_bytes(music_bytes([0.31, 0.16, 0.145]))
    assert medium_stage(["here.dat"] * 13).key != stage.key
    with pytest.raises(QgpTablesError, match="is not the file that the recipe records"):
        compute(stage, {}, {})


def test_a_stored_recipe_opens_without_its_files(tmp_path, load):
    (tmp_path / "b.dat").write_bytes(music_bytes([0.3, 0.16, 0.145]))
    stored = load(f"[heavy_quark.medium.music]\nauau_200 = {['b.dat'] * 13}").to_toml()
    (tmp_path / "b.dat").unlink()
    assert load(stored).to_toml() == stored
