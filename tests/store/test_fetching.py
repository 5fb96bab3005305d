import hashlib
import shutil
import time

import pytest
from support.serving import Quiet, serving
from support.toy import TOY, TOY_TABLES, build_toy

from qgptables import QgpTablesError, fetch, open_table
from qgptables.core.errors import DownloadError
from qgptables.pipeline.validation import validate
from qgptables.store.checking.release_checks import check_path
from qgptables.store.hosts import web
from qgptables.store.references import Reference, References
from qgptables.store.writing.publishing import publish

CONTENT = b"110 0.242\n"
REFERENCE = Reference("owner/repo/abc/eos.dat", hashlib.sha256(CONTENT).hexdigest(), "someone")


@pytest.fixture
def mirror(tmp_path, cache):
    (tmp_path / "mirror/owner/repo/abc").mkdir(parents=True)
    (tmp_path / "mirror" / REFERENCE.path).write_bytes(CONTENT)
    return tmp_path / "mirror"


@pytest.fixture
def tables(tmp_path, workers, cache):
    build_toy(tmp_path / "tables", workers)
    return tmp_path / "tables"


def test_references_come_from_a_folder_or_a_server_and_then_from_the_cache(
    mirror, cache, monkeypatch, closed_url
):
    with serving(mirror) as url:
        for base in (str(mirror), mirror.as_uri(), url):
            shutil.rmtree(cache, ignore_errors=True)
            monkeypatch.setenv("QGPTABLES_REFERENCE_URL", base)
            assert References().path(REFERENCE).read_bytes() == CONTENT
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    assert References().path(REFERENCE).stat().st_mode & 0o044  # others can read a shared cache


def test_a_corrupt_download_is_refused_and_not_kept(mirror, cache, monkeypatch):
    (mirror / REFERENCE.path).write_text("<html>Sign in</html>")
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", str(mirror))
    with pytest.raises(QgpTablesError, match=r"eos\.dat is corrupt"):
        References().available([REFERENCE])
    assert not [path for path in cache.rglob("*") if path.is_file()]


def test_a_corrupt_cached_file_is_fetched_again(mirror, monkeypatch):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", str(mirror))
    References().path(REFERENCE).write_text("scribble")
    assert References().path(REFERENCE).read_bytes() == CONTENT


def test_with_no_network_the_error_says_how_to_get_the_data(cache, monkeypatch, closed_url):
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", closed_url)
    references = References()
    assert references.available([REFERENCE]) == {}
    with pytest.raises(DownloadError, match=r"Cannot reach .*qgptables references"):
        references.path(REFERENCE)


@pytest.mark.parametrize("format", ["netcdf", "zarr"])
def test_a_table_fetched_over_http_opens_offline_afterwards(tables, format):
    with serving(tables) as url:
        path = fetch("line", release="v1", source=url, format=format)
    assert tables not in path.parents
    assert open_table("line", release="v1", source=url, format=format)["y"].max() == 6


def test_the_source_defaults_to_the_variable_and_then_to_the_working_folder(tables, monkeypatch):
    monkeypatch.chdir(tables.parent)
    assert fetch("line", release="v1") == tables / "v1" / "line.nc"
    monkeypatch.setenv("QGPTABLES_SOURCE", str(tables / "elsewhere"))
    with pytest.raises(QgpTablesError, match="elsewhere/v1 is not a release"):
        fetch("line", release="v1")


def test_a_changed_table_is_never_handed_over(tables):
    with (tables / "v1" / "line.nc").open("ab") as file:
        file.write(b"x")
    with serving(tables) as url:
        for source in (tables, url):
            with pytest.raises(QgpTablesError, match=r"line\.nc is (changed|corrupt)"):
                fetch("line", release="v1", source=source)


def test_a_malformed_address_is_named():
    with pytest.raises(QgpTablesError, match="not a valid address"):
        fetch("line", release="v1", source="http://[::1")


def test_an_unknown_table_lists_the_known_ones(tables):
    with pytest.raises(QgpTablesError, match="It holds line"):
        fetch("eos", release="v1", source=tables)


@pytest.mark.parametrize(
    "registry", ["<html>Not here</html>", f"line.zarr/../../x {'0' * 64}", f"/x.nc {'0' * 64}"]
)
def test_a_bad_registry_is_refused_and_not_kept(tables, cache, registry):
    (tables / "v1" / "registry.txt").write_text(registry)
    with serving(tables) as url, pytest.raises(QgpTablesError, match="not a registry"):
        fetch("line", release="v1", source=url, format="zarr")
    assert not list(cache.rglob("registry.txt"))


def test_the_report_is_fetched_too(tables):
    with serving(tables) as url:
        assert "checks passed" in fetch("report", release="v1", source=url).read_text()


def test_a_fetched_table_or_whole_release_passes_check(tables):
    with serving(tables) as url:
        for name in ("line", "all"):
            assert {
                check.status
                for check in check_path(fetch(name, release="v1", source=url), TOY_TABLES)
            } == {"passed"}


def test_a_release_rebuilt_behind_its_url_names_the_stale_cache(tables, workers, cache):
    with serving(tables) as url:
        fetch("report", release="v1", source=url)
        build_toy(tables, workers, slope=3.0, replace=True)
        with pytest.raises(QgpTablesError, match=f"delete {cache}"):
            fetch("line", release="v1", source=url)


def test_a_pinned_registry_admits_no_other_release(tables, workers):
    pin = hashlib.sha256((tables / "v1" / "registry.txt").read_bytes()).hexdigest()
    with serving(tables) as url:
        assert fetch("line", release="v1", source=url, registry_sha256=pin.upper()).exists()
        build_toy(tables, workers, slope=3.0, replace=True)
        assert (
            open_table("line", release="v1", source=url, registry_sha256=pin)["y"].max() == 6
        )  # from the cache
        for source, wrong in [(tables, pin), (url, "0" * 64), (url, "")]:
            with pytest.raises(QgpTablesError, match="SHA-256"):
                fetch("line", release="v1", source=source, registry_sha256=wrong)


def moody(moods):
    """Return a handler that meets the first requests for the table in these moods."""

    class Moody(Quiet):
        def do_GET(self):
            mood = moods.pop(0) if moods and self.path.endswith(".nc") else None
            if isinstance(mood, int):
                self.send_error(mood)
            elif mood:
                self.send_response(200)
                self.send_header("Content-Length", "13" if mood == "page" else "100000")
                self.end_headers()
                self.wfile.write(b"<html></html>")
                time.sleep(0.6 * (mood == "stall"))
            else:
                super().do_GET()

    return Moody


@pytest.mark.parametrize(
    ("moods", "unmet", "message"),
    [
        ([503, "stall"], 0, None),
        (["hang up", 429], 0, None),
        ([500] * 4, 1, "HTTP 500"),
        (["stall"] * 5, 1, "stalled or hung up"),  # the first brings a few bytes, and is free
        ([404, 404], 1, "HTTP 404"),
        (["page", "page"], 1, "a web page stands in its place"),
    ],
)
def test_a_failing_server_is_tried_again_where_that_helps(
    tables, cache, monkeypatch, moods, unmet, message
):
    monkeypatch.setattr(web, "_TIMEOUT_S", (4, 0.3))
    monkeypatch.setattr(web, "_PAUSES_S", (0, 0))
    with serving(tables, moody(moods)) as url:
        if message:
            with pytest.raises(QgpTablesError, match=message):
                fetch("line", release="v1", source=url)
        else:
            fetch("line", release="v1", source=url)
    kept = {path.name for path in cache.glob("releases/*/v1/*")}
    about_the_release = {"registry.txt", "manifest.json", "line.zarr", "report"}
    assert len(moods) == unmet
    assert kept - about_the_release == (set() if message else {"line.nc"})


def test_missing_references_are_all_named_and_hide_no_other(mirror, monkeypatch):
    lost = [Reference(f"owner/repo/abc/{name}", "0" * 64, "") for name in ("one", "two")]
    with serving(mirror) as url:
        for base in (url, str(mirror)):
            monkeypatch.setenv("QGPTABLES_REFERENCE_URL", base)
            assert list(References().available([*lost, REFERENCE])) == [REFERENCE]
            with pytest.raises(DownloadError, match=r"abc/one.*\n.*abc/two"):
                References().paths(lost)


@pytest.mark.parametrize("is_of_an_earlier_format", [False, True])
def test_a_registry_cut_at_any_line_is_not_kept(tables, cache, is_of_an_earlier_format):
    registry = tables / "v1" / "registry.txt"
    lines = registry.read_text().splitlines(keepends=True)
    if is_of_an_earlier_format:  # only the index then shows a cut after the manifest
        lines.sort()
        registry.write_text("".join(lines))
        publish(tables / "v1", str(tables), TOY_TABLES)
    with serving(tables) as url:
        for count in range(len(lines)):
            registry.write_text("".join(lines[:count]))
            with pytest.raises(QgpTablesError, match="cut off"):
                fetch("line", release="v1", source=url)
            assert not list(cache.rglob("registry.txt"))
        registry.write_text("".join(lines))
        assert fetch("line", release="v1", source=url).exists()


def test_validate_leaves_the_cached_copy_of_a_published_release_alone(tables, workers, tmp_path):
    with serving(tables) as url:
        cached = fetch("all", release="v1", source=url)
    with pytest.raises(QgpTablesError, match="validate the copy"):
        validate(cached, [TOY], workers)
    assert validate(shutil.copytree(cached, tmp_path / "v1"), [TOY], workers)
