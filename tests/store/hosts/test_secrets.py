"""A password or a token in an address reaches its server, and nothing else."""

import base64
import traceback
from urllib.parse import quote

import pytest
from support.command import run
from support.hosts import failing
from support.serving import Quiet, serving
from support.toy import TOY_TABLES

from qgptables import QgpTablesError, Release, fetch
from qgptables.store.hosts.address import Address
from qgptables.store.references import Reference, References
from qgptables.store.writing.publishing import publish

SECRET = "hunter2"
PASSWORD = f"{SECRET}/€@"
FORMS = [f"http://ann:{quote(PASSWORD, safe='')}@HOST", f"http://HOST/?token={SECRET}"]


class Guarded(Quiet):
    def send_head(self):
        login = "Basic " + base64.b64encode(f"ann:{PASSWORD}".encode()).decode()
        if self.headers["Authorization"] == login or self.path.endswith(f"?token={SECRET}"):
            return super().send_head()
        return self.send_error(401)


def at(url, form):
    return form.replace("HOST", url.removeprefix("http://"))


def told(call, *arguments, **options):
    """Return all that Python would print of the error."""
    with pytest.raises(QgpTablesError) as caught:
        call(*arguments, **options)
    return "".join(traceback.format_exception(caught.value)) + repr(caught.value)


@pytest.mark.parametrize("form", FORMS)
def test_it_opens_the_source_and_is_not_stored(site, cache, monkeypatch, form):
    with serving(site, Guarded) as url:
        monkeypatch.setenv("QGPTABLES_SOURCE", at(url, form))
        release = Release("v1")
        assert release.table("line", "zarr")["y"].max() == 6
        assert "~/.netrc" in told(Release, "v1", url)
    stored = [str(path).encode() for path in cache.rglob("*")]
    stored += [path.read_bytes() for path in cache.rglob("*") if path.is_file()]
    assert SECRET.encode() not in b"".join(stored)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("status", [200, 403, 404, 500])
@pytest.mark.parametrize("ending", ["registry.txt", ".nc"])
def test_a_failed_download_does_not_tell_it(site, form, status, ending):
    with serving(site, failing(Guarded, ending, [status] * 3)) as url:
        text = told(fetch, "line", release="v1", source=at(url, form))
    assert url in text
    assert SECRET not in text


@pytest.mark.parametrize(
    "form",
    [
        *FORMS,
        f"HTTP://{SECRET}@HOST",
        f"http://ann:{SECRET}/x@HOST",
        f"http://ann:12#{SECRET}@HOST",
        f"http://ann:x@{SECRET}/y@HOST",
        f"http://ann:x {SECRET}@HOST",
        f"http://ann:[{SECRET}@HOST",
        f"http:/ann:{SECRET}@HOST",
        f"htp://ann:{SECRET}@HOST",
        f"ann:{SECRET}@HOST",
        f"s3://ann:{SECRET}@tables",
    ],
)
def test_nor_does_an_address_that_leads_nowhere(release, cache, closed_url, monkeypatch, form):
    monkeypatch.setenv("AWS_ENDPOINT_URL", closed_url)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    address = at(closed_url, form)
    assert SECRET not in told(Release, "v1", address)
    assert SECRET not in told(Release, address, "tables")
    assert SECRET not in told(publish, release, address, TOY_TABLES)
    monkeypatch.setenv("QGPTABLES_REFERENCE_URL", address)
    assert SECRET not in told(lambda: References().path(Reference("a.dat", "0" * 64, "")))


@pytest.mark.parametrize("command", ["info", "check", "validate"])
@pytest.mark.parametrize("tail", ["v1", "v1/line.nc"])
def test_nor_does_a_command_that_wants_a_path(capsys, closed_url, command, tail):
    status, printed = run(capsys, command, f"{at(closed_url, FORMS[0])}/{tail}")
    assert status == 1
    assert SECRET not in printed


def test_nor_does_a_publication(release, capsys):
    status, printed = run(capsys, "publish", release, "--to", f"memory://ann:{SECRET}@loft/site")
    assert status == 0, printed
    assert SECRET not in printed


def test_what_may_choose_other_files_has_a_mirror_of_its_own(monkeypatch):
    def identity(text):
        return Address.of(text).identity

    assert identity("http://ann:old@host") == identity("http://ann:new@host")
    assert identity("http://ann:old@host") != identity("http://bob:old@host")
    assert identity("http://host?ref=a") != identity("http://host?ref=b")
    before = identity("s3://tables")
    monkeypatch.setenv("AWS_ENDPOINT_URL", "http://127.0.0.1:1")
    assert identity("s3://tables") != before
