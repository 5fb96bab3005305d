"""The flat layout, on hosts that have no folders or hide dotfiles."""

import shutil
import zipfile

import pytest
import xarray as xr
from support.command import run
from support.hosts import DOI, Pages, Releases, Zenodo, recording, route_to
from support.serving import serving
from support.toy import TOY_TABLES, build_toy

from qgptables import QgpTablesError, Release, fetch, open_table
from qgptables.store.checking.release_checks import check_path
from qgptables.store.hosts import web
from qgptables.store.writing.publishing import publish


@pytest.fixture
def release(tmp_path, workers, cache):
    build_toy(tmp_path / "tables", workers)
    web._archive.cache_clear()
    return tmp_path / "tables/v1"


@pytest.fixture
def flat(release, tmp_path):
    publish(release, str(tmp_path / "site"), TOY_TABLES, is_flat=True)
    return tmp_path / "site/v1"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_it_has_no_folders_and_no_dotfiles_and_the_same_pin(release, flat, tmp_path):
    assert all(path.is_file() and path.name[0].isalnum() for path in flat.iterdir())
    pin = publish(release, str(tmp_path / "tree"), TOY_TABLES)
    assert publish(release, str(tmp_path / "again"), TOY_TABLES, is_flat=True) == pin
    assert contents(tmp_path / "again/v1") == contents(flat)
    assert fetch("line", release="v1", source=flat.parent, registry_sha256=pin).is_file()


@pytest.mark.parametrize(
    ("host", "serves_the_site", "path"),
    [(Pages, True, ""), (Pages, False, ""), (Releases, False, "/download")],
)
def test_all_of_it_comes_back_byte_for_byte(release, flat, host, serves_the_site, path):
    with serving(flat.parent if serves_the_site else flat, host) as url:
        fetched = fetch("all", release="v1", source=url + path)
    assert contents(fetched) == contents(release)
    assert {check.status for check in check_path(fetched, TOY_TABLES)} == {"passed"}
    offline = open_table("line", release="v1", source=url + path, format="zarr")
    assert offline.equals(open_table("line", release="v1", source=release.parent))


def test_a_doi_is_resolved_once(release, flat, monkeypatch):
    served = []
    with serving(flat, recording(Zenodo, served)) as url:
        route_to(url, monkeypatch)
        assert contents(fetch("all", release="v1", source=DOI)) == contents(release)
        with pytest.raises(QgpTablesError, match="holds the release v1, not v2"):
            fetch("line", release="v2", source=DOI)
        with pytest.raises(QgpTablesError, match=r"HTTP 404 from doi\.org"):
            fetch("line", release="v1", source=DOI + "0")
    assert served.count("1") == 2  # the landing page, and the API
    web._archive.cache_clear()
    assert fetch("line", release="v1", source=DOI).is_file()  # offline


def test_a_table_brings_no_other_large_file(flat):
    served = []
    with serving(flat.parent, recording(Pages, served)) as url:
        fetch("line", release="v1", source=url)
    small = ["flat.txt", "registry.txt", "manifest.json", "report-checks.json"]
    assert served == [*small, "line.nc"]


def test_a_mirror_finds_its_folder_from_anywhere(flat, monkeypatch):
    monkeypatch.chdir(flat.parent.parent)
    mirror = fetch("report", release="v1", source="site").parents[1]
    monkeypatch.chdir(flat)
    assert Release(mirror).table("line")["y"].max() == 6


def test_a_host_that_hides_dotfiles_names_the_cure(release, tmp_path, cache):
    site = tmp_path / "site"
    publish(release, str(site), TOY_TABLES)
    with serving(site, Pages) as url:
        assert fetch("line", release="v1", source=url).exists()
        with pytest.raises(QgpTablesError, match="with --flat"):
            fetch("line", release="v1", source=url, format="zarr")
        shutil.rmtree(site)
        shutil.rmtree(cache / "releases")
        publish(release, str(site), TOY_TABLES, is_flat=True)
        assert fetch("line", release="v1", source=url, format="zarr").is_dir()


@pytest.mark.parametrize("damage", ["web page", "cut off", "other chunk", "no chunk"])
def test_a_damaged_archive_is_refused(flat, damage):
    archive = flat / "line.zarr.zip"
    with zipfile.ZipFile(archive) as packed:
        files = {name: packed.read(name) for name in packed.namelist()}
    if damage == "web page":
        archive.write_text("<html>Sign in</html>")
    elif damage == "cut off":
        archive.write_bytes(archive.read_bytes()[:-50])
    else:
        chunk = files.pop("y/0.0")
        files |= {"y/0.0": chunk[::-1]} if damage == "other chunk" else {}
        with zipfile.ZipFile(archive, "w") as packed:
            for name, content in files.items():
                packed.writestr(name, content)
    for _ in range(2):  # what the first try kept must not pass for the table
        with pytest.raises(QgpTablesError, match=r"line\.zarr\.zip is corrupt"):
            fetch("line", release="v1", source=flat, format="zarr")


def test_a_file_that_was_unpacked_is_still_verified(release, flat):
    chunk = fetch("line", release="v1", source=flat, format="zarr") / "y/0.0"
    chunk.write_bytes(b"scribble")
    fetch("line", release="v1", source=flat, format="zarr")
    assert chunk.read_bytes() == (release / "line.zarr/y/0.0").read_bytes()


def test_a_registry_that_is_cut_off_is_refused(flat):
    registry = flat / "registry.txt"
    registry.write_text("".join(registry.read_text().splitlines(keepends=True)[:-1]))
    with pytest.raises(QgpTablesError, match="is cut off"):
        fetch("line", release="v1", source=flat)


def test_no_command_calls_a_flat_folder_damaged(flat, capsys, tmp_path):
    assert "validation: passed" in run(capsys, "info", flat)[1]
    for command, *options in [("check",), ("validate",), ("publish", "--to", tmp_path / "again")]:
        status, printed = run(capsys, command, flat, *options)
        assert status == 1
        assert f"fetch all --release v1 --source {flat}" in printed


def test_one_place_holds_one_layout(release, flat, tmp_path):
    with pytest.raises(QgpTablesError, match="other layout"):
        publish(release, str(flat.parent), TOY_TABLES)
    publish(release, str(tmp_path / "tree"), TOY_TABLES)
    with pytest.raises(QgpTablesError, match="other layout"):
        publish(release, str(tmp_path / "tree"), TOY_TABLES, is_flat=True)


def test_xarray_opens_a_zipped_table(release, flat):
    zipped = xr.open_zarr(f"zip::{flat}/line.zarr.zip")
    assert zipped.identical(xr.open_zarr(release / "line.zarr"))


def test_the_archives_of_earlier_versions_are_read_and_left_as_published(release, flat):
    archive = flat / "line.zarr.zip"
    with zipfile.ZipFile(archive, "w") as packed:
        for name, content in contents(release / "line.zarr").items():
            packed.writestr(f"line.zarr/{name}", content)
    published = archive.read_bytes()
    publish(release, str(flat.parent), TOY_TABLES, is_flat=True)
    assert archive.read_bytes() == published
    assert contents(fetch("all", release="v1", source=flat)) == contents(release)
    archive.write_bytes(published.replace(b"zarr_format", b"ZARR_FORMAT"))
    publish(release, str(flat.parent), TOY_TABLES, is_flat=True)
    assert b"ZARR_FORMAT" not in archive.read_bytes()


@pytest.mark.parametrize(
    "pasted",
    [
        "10.5072/zenodo.1",
        "DOI: 10.5072/zenodo.1.",
        "doi:10.5072/zenodo.1/",
        "doi:https://doi.org/10.5072/zenodo.1",
        " <https://doi.org/10.5072/zenodo.1>\n",
        "http://dx.doi.org/10.5072%2Fzenodo.1?from=mail",
        "doi.org/10.5072/zenodo.1",
        "https://zenodo.org/doi/10.5072/zenodo.1",
        "https://zenodo.org/records/1",
        "https://www.zenodo.org/record/1/#.Yabc",
        "zenodo.org/records/1?preview_file=README.md",
        "https://zenodo.org/records/1/files/line.nc?download=1",
        "https://zenodo.org/api/records/1/files-archive",
    ],
)
def test_a_record_is_taken_as_it_is_pasted(release, flat, monkeypatch, pasted):
    with serving(flat, Zenodo) as url:
        route_to(url, monkeypatch)
        assert contents(fetch("all", release="v1", source=pasted)) == contents(release)
        for misplaced in (pasted, DOI):
            with pytest.raises(QgpTablesError, match="as its source"):
                Release(misplaced)
