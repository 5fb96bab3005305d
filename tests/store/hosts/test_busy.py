"""A failed answer is named, waited out if the server says how long, and never remembered."""

import json
import time
from email.utils import formatdate

import pytest
from support.hosts import DOI, Zenodo, failing, route_to
from support.serving import Quiet, serving

from qgptables import QgpTablesError, Release, fetch
from qgptables.store.hosts.transfer import Transfer
from qgptables.store.references import Reference, References

ALWAYS = 99


def is_usable(source, **pin):
    release = Release("v1", source, **pin)
    return release.verdict().state == "passed" and release.table("line", "zarr")["y"].max() == 6


@pytest.fixture
def waits(monkeypatch):
    seconds = []
    monkeypatch.setattr(Transfer, "wait", lambda _self, asked, _cause: seconds.append(asked))
    return seconds


@pytest.mark.parametrize("ending", ["/zenodo.1", "/api/records/1", "/flat.txt"])
@pytest.mark.parametrize("status", [403, 404, 429, 500])
def test_a_records_failure_is_named_and_forgotten(site, monkeypatch, ending, status):
    statuses = [status] * ALWAYS
    with serving(site / "v1", failing(Zenodo, ending, statuses)) as url:
        route_to(url, monkeypatch)
        with pytest.raises(QgpTablesError, match=f"HTTP {status}"):
            is_usable(DOI)
        statuses.clear()
        assert is_usable(DOI)


@pytest.mark.parametrize("status", [200, 429, 500])
def test_one_bad_answer_of_the_api_does_not_stick(site, monkeypatch, status):
    with serving(site / "v1", failing(Zenodo, "/api/records/1", [status])) as url:
        route_to(url, monkeypatch)
        if status == 200:  # but not with a record
            with pytest.raises(QgpTablesError, match="no record"):
                is_usable(DOI)
        assert is_usable(DOI)


@pytest.mark.parametrize("name", ["flat.txt", "registry.txt", "manifest.json", "line.zarr.zip"])
@pytest.mark.parametrize("status", [401, 403, 503])
def test_a_mirrors_failure_is_named_and_forgotten(site, name, status):
    pin = (site / "v1/flat.txt").read_text().strip()
    statuses = [status] * ALWAYS
    with serving(site, failing(Quiet, f"/v1/{name}", statuses)) as url:
        with pytest.raises(QgpTablesError, match=f"{name}: HTTP {status}"):
            is_usable(url, registry_sha256=pin)
        statuses.clear()
        assert is_usable(url, registry_sha256=pin)


def test_a_failure_to_get_the_checks_is_not_taken_for_their_absence(site):
    with serving(site, failing(Quiet, "checks.json", [500] * 3)) as url:
        with pytest.raises(QgpTablesError, match="HTTP 500"):
            is_usable(url)
        assert is_usable(url)


@pytest.mark.parametrize("status", [200, 404])
def test_a_layout_that_rests_on_a_wrong_answer_is_put_right(site, cache, status):
    with serving(site, failing(Quiet, "/v1/flat.txt", [status])) as url:
        assert Release("v1", url).verdict().state == "unknown"
        assert is_usable(url)
    (origin,) = cache.rglob("origin.json")
    assert json.loads(origin.read_text())[1]


def test_a_host_that_forbids_what_it_lacks_serves_the_ordinary_layout(release, cache):
    class ObjectStore(Quiet):
        def send_error(self, *_):
            super().send_error(403)

    with serving(release.parent, ObjectStore) as url:
        assert is_usable(url)


@pytest.mark.parametrize("ending", ["/api/records/1", "/line.nc"])
@pytest.mark.parametrize(
    ("statuses", "retry_after", "expected"),
    [([429], "120", [120]), ([503] * 5, "7", [7] * 5), ([429], "soon", [0])],
)
def test_it_waits_as_asked(site, monkeypatch, waits, ending, statuses, retry_after, expected):
    with serving(site / "v1", failing(Zenodo, ending, list(statuses), retry_after)) as url:
        route_to(url, monkeypatch)
        assert fetch("line", release="v1", source=DOI).is_file()
    assert waits == expected


def test_the_wait_may_be_given_as_a_date(site, waits):
    date = formatdate(time.time() + 100, usegmt=True)
    with serving(site, failing(Quiet, ".nc", [503], date)) as url:
        fetch("line", release="v1", source=url)
    assert waits == [pytest.approx(75, abs=25)]


@pytest.mark.parametrize(("retry_after", "expected"), [("121", []), ("50", [50, 50])])
def test_it_waits_two_minutes_at_most(site, monkeypatch, waits, retry_after, expected):
    with serving(site, failing(Quiet, ".dat", [429] * ALWAYS, retry_after)) as url:
        monkeypatch.setenv("QGPTABLES_REFERENCE_URL", url)
        files = [Reference(name, "0" * 64, "") for name in ("one.dat", "two.dat")]
        with pytest.raises(QgpTablesError, match=f"HTTP 429.*again in {retry_after} s"):
            References().paths(files)
    assert waits == expected
