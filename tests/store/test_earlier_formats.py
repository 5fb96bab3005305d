"""Releases of versions 0.1.0 and 0.2.0. Never rebuild them: they stand for what users have on disk.

Each `whole` has every table, mostly from small models that are not the default ones, and the
`answers.npz` beside it holds what its version made of it. `tiny` has only `eos`. None has plots.
"""

import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from support.answers import answers, format_2_answers
from support.command import run
from support.exports import neos_reader
from support.plots import without_plots

from qgptables import QgpTablesError, Release, Transport, open_table
from qgptables.core import spec
from qgptables.core.spec import Spec, stored_as
from qgptables.pipeline.cache import SHIPPED, stored
from qgptables.pipeline.recipe import load_recipe
from qgptables.pipeline.validation import validate
from qgptables.products import PRODUCTS
from qgptables.store import result
from qgptables.store.contents.checks import read_checks
from qgptables.store.contents.manifest import read_manifest
from qgptables.store.recipe_file import read_toml

DATA = Path(__file__).parents[1] / "data"
ARCHIVES = {"format_1.zip": "1", "format_1_whole.tar.xz": "1", "format_2_whole.tar.xz": "2"}
pytestmark = pytest.mark.filterwarnings("ignore::qgptables.ValidationWarning")


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("earlier")
    for name, version in ARCHIVES.items():
        shutil.unpack_archive(DATA / name, folder / version)
    return folder


@pytest.fixture(params=["1/tiny", "1/whole", "2/whole"])
def release(archive, request):
    return archive / request.param


def test_check_info_and_diff_accept_it(release, capsys):
    assert run(capsys, "check", release)[0] == 0
    assert f"format {release.parent.name}" in run(capsys, "info", release)[1]
    assert "eos: identical" in run(capsys, "diff", release, release)[1]
    assert open_table("eos", release=release.name, source=release.parent, format="zarr")["cs2"].size


def test_a_table_on_its_own_is_not_asked_for_later_variables(release, tmp_path, capsys):
    copies = [shutil.copy(table, tmp_path) for table in release.glob("*.nc")]
    for copy in [*copies, shutil.copytree(release / "eos.zarr", tmp_path / "eos.zarr")]:
        status, printed = run(capsys, "check", copy)
        assert status == 0, printed


def test_a_file_on_its_own_is_evaluated_by_the_rules_of_its_release(release, tmp_path):
    rules = {"default", "discrete", "own_flag", "is_flag", "is_quantile", "at_most", "at_least"}
    for name, entry in read_manifest(release).tables.items():
        alone = Release(shutil.copy(release / f"{name}.nc", tmp_path))
        assert alone.verdict().state != "passed"  # it holds no hash
        for key, variable in entry.description.everything.items():
            found = alone.schema(name).everything[key]
            assert found.model_dump(include=rules) == variable.model_dump(include=rules), key
    with pytest.raises(QgpTablesError, match="Give its release"):
        Release(tmp_path / "eos.nc").evaluate("eos", temperature=0.2)


def test_a_table_on_its_own_is_still_held_to_the_invariants(archive, tmp_path, capsys):
    table = xr.load_dataset(archive / "2/whole/transport_dense.nc").drop_encoding()
    spoilt = {
        "outside their own bounds": table.assign(
            eta_over_s=table["eta_over_s"].copy(data=table["eta_over_s"] * 9)
        ),
        "kappa_bs": table.drop_vars("kappa_bs"),
    }
    for message, copy in spoilt.items():
        copy.to_netcdf(tmp_path / "copy.nc")
        status, printed = run(capsys, "check", tmp_path / "copy.nc")
        assert (status, message in printed) == (1, True)


def test_format_1_gives_the_answers_that_it_gave(archive, tmp_path):
    now = answers(archive / "1/whole", tmp_path)
    for name, then in np.load(archive / "1/answers.npz").items():
        # R_AA, and the nodes of that version's look-ups, are in single precision.
        precision = 1e-8 if name.startswith(("eval", "export")) else 2e-5
        if not name.startswith("eval eos"):  # it interpolated these; a later test holds the model
            np.testing.assert_allclose(now[name], then, rtol=precision, err_msg=name)


def test_format_2_gives_the_answers_that_it_gave(archive, tmp_path):
    now = format_2_answers(archive / "2/whole", tmp_path)
    for name, then in np.load(archive / "2/answers.npz").items():
        # R_AA is in single precision. Neutral matter's n_S is all rounding.
        precision = 2e-5 if name.startswith("upsilon_raa") else 1e-7
        # An export's text fits the codes' keys anew. music-neos has other nodes, and the next test.
        if not name.endswith(" keys") and not name.startswith("export music-neos"):
            np.testing.assert_allclose(now[name], then, rtol=precision, atol=1e-12, err_msg=name)


def test_format_2s_music_neos_holds_the_states_that_its_model_gave(archive, tmp_path):
    Release(archive / "2/whole").export("music-neos", tmp_path, allow_failed=True)
    then = np.load(archive / "2/answers.npz")["neutral 0 urqmd"][:, 1:]  # from T = 0.12 GeV
    look_up, _ = neos_reader(tmp_path)
    np.testing.assert_allclose(look_up(then[5], then[7]).T, then[:5], rtol=1e-3, atol=1e-5)


def test_a_stand_in_of_eos_inverse_is_like_a_point_outside(archive, capsys):
    point = ("eval", archive / "2/whole", "eos_inverse", "t_tilde=0.06", "mu_b_tilde=3")
    status, printed = run(capsys, *point)
    assert status == 1
    assert "its status there is 2" in printed
    assert "pressure                     nan" in run(capsys, *point, "--nan")[1]


def test_the_three_charge_code_gives_format_2s_dense_table(archive):
    """That table came from the closed forms, with one mu for all flavours."""
    then = Release(archive / "2/whole").table("transport_dense").load()
    transport = Transport(archive / "2/whole")
    assert transport.setup == "calibrated"
    now = transport.at(*xr.broadcast(then["temperature"], then["mu_b"]))._asdict()
    is_plasma = then["status"].values < 2
    for name in now.keys() & then.keys() - {"status", "t_c"}:
        # The expansion behind zeta now conserves all three charges, and not only B.
        precision = 0.1 if name.startswith("zeta") else 1e-3
        np.testing.assert_allclose(
            now[name][is_plasma], then[name].values[is_plasma], rtol=precision, err_msg=name
        )
    with pytest.raises(QgpTablesError, match="no transport at finite density"):
        Transport(archive / "1/whole")


def test_a_recipe_with_a_lower_t_c_gets_room_for_the_continuation(tmp_path):
    (tmp_path / "mine.toml").write_text(
        "[quasiparticles.domain]\nt_c_gev = 0.15\nhighest_over_t_c = 3.4"
    )
    settings = load_recipe(tmp_path / "mine.toml", PRODUCTS).settings.quasiparticles
    assert (settings.hadronic.easing_gev, settings.collisions.series.lowest_gev) == (0.002, 0.144)


def test_a_recipe_with_replaced_descriptions_of_spectra_says_so(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text("[spectra.method.solvers.default.descriptions.discrete]\nlog_odds = 1.0")
    recipe = load_recipe(path, PRODUCTS)
    assert "go without spectra.method.solvers.default.descriptions.discrete" in recipe.readings[0]
    assert recipe.settings.spectra == load_recipe("default", PRODUCTS).settings.spectra


def test_a_heavy_quark_recipe_keeps_the_defaults_that_its_own_keys_need(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_text(
        "[heavy_quark]\ndesign.ranges.a4 = [0.05, 1.5]\n"
        "grid = { temperature = { step = 0.02 }, radius = { step = 0.05 } }"
    )
    recipe = load_recipe(path, PRODUCTS)
    settings = recipe.settings.heavy_quark
    assert settings.prior.a4 == (0.1, 1.5)
    assert (settings.grid.temperature.start, settings.grid.radius.stop) == (0.13, 1.5)
    assert len(recipe.readings) == 2


def test_the_mock_diffusion_coefficient_is_called_a_mock(archive, coarse_release, tmp_path, capsys):
    for release in (archive / "2/whole", coarse_release):
        assert (
            "mock data"
            in run(capsys, "eval", release, "diffusion", "T=0.2", "noise=1e-6", "--nan")[1]
        )
    Release(coarse_release).export("csv", tmp_path / "out", table="diffusion")
    assert "mock data" in " ".join((tmp_path / "out/csv.txt").read_text().split())


def test_its_models_still_give_its_tables_and_its_flags(release):
    for name in {"eos", "eos_neutral", "eos_matched"} & set(read_manifest(release).tables):
        then = Release(release).table(name).load()
        now = Release(release).evaluate(name, outside="nan", **then.coords)
        is_sound = then["status"] != 2
        for variable in then:
            tolerance = max(1e-6 * float(abs(then[variable]).max()), 1e-13)  # n_S is all rounding
            found = now[variable].transpose(*then[variable].dims).where(is_sound)
            np.testing.assert_allclose(found, then[variable].where(is_sound), atol=tolerance)


def specs_within(spec):
    yield type(spec)
    for _, value in spec:
        entries = value.values() if isinstance(value, dict) else [value]
        for entry in entries:
            if isinstance(entry, Spec):
                yield from specs_within(entry)


def test_reading_validates_nothing_of_the_training(archive, tmp_path, monkeypatch):
    """So a field that a loss, an optimiser or a sampler gains cannot break a stored release."""
    seen = set()

    def noting(kind, keys):
        part = stored_as(kind, keys)
        seen.update(specs_within(part) if isinstance(part, Spec) else ())
        return part

    for module in (spec, result):
        monkeypatch.setattr(module, "stored_as", noting)
    monkeypatch.setattr(Spec, "model_validate", None)  # all reading goes through `stored_as`
    format_2_answers(archive / "2/whole", tmp_path)
    modules = {kind.__module__ for kind in seen}
    assert len(modules) > 10
    assert [
        name for name in modules if re.search("training|inference|product.settings", name)
    ] == []


def test_its_recipe_opens_and_says_what_differs(release):
    recipe = load_recipe(release / "recipe.toml", PRODUCTS)
    keys = read_toml(release / "recipe.toml")
    assert recipe.settings.eos.grid.plain() == keys["eos"]["grid"]
    assert recipe.settings.eos.training.plain() == keys["eos"]["training"]
    assert recipe.settings.heavy_quark.prior.plain() == keys["heavy_quark"]["prior"]
    assert list(recipe.settings.eos.afterburners) == list(keys["eos"].get("afterburners", ()))
    expected = {"1": "are now today's", "2": "and not from eos.domain.tested"}
    assert expected[release.parent.name] in " ".join(recipe.readings)
    assert recipe.stages


def test_a_recipe_of_format_2_still_finds_the_shipped_models(archive, shipped):
    """That release took these stages from the default recipe."""
    stages = load_recipe(archive / "2/whole/recipe.toml", PRODUCTS).stages
    found = stored(stages, [SHIPPED])
    for name in ("lattice_fit_other", "eos_central", "eos_status", "hadron_gas_urqmd"):
        assert found[name].sha256 == shipped[name].sha256


def test_validate_finds_what_it_found_in_format_2(archive, tmp_path, files, workers):
    release = shutil.copytree(archive / "2/whole", tmp_path / "whole")
    then = {check.name: check for check in read_checks(release) if check.kind != "invariant"}
    now = [check for check in validate(release, without_plots(), workers) if check.name in then]
    assert len(now) > 150  # the others have new names, for the floor of their pulls
    for check in now:
        assert check.status == then[check.name].status, check.name
        assert check.value == pytest.approx(then[check.name].value, rel=1e-3, abs=1e-6), check.name
    assert read_manifest(release).format_version == 2
    # Its values stay. Its verdict need not, since there are more checks now.
    assert Release(release).table("eos").equals(Release(archive / "2/whole").table("eos"))


def test_validate_leaves_format_1_its_verdict(archive, workers):
    with pytest.raises(QgpTablesError, match=r"keeps its verdict.*--recipe .*recipe.toml"):
        validate(archive / "1/whole", PRODUCTS, workers)
