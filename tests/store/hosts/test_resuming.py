"""Downloads that are dropped, or stopped by the user."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest
from support.hosts import failing
from support.serving import Quiet, serving

from qgptables import QgpTablesError, fetch
from qgptables.store.hosts import transfer

PIECE = 500  # bytes
PATIENCE_S = 20  # less than a stalled download takes to fail by itself


def dropping(ending, starts, *, takes_ranges=True, before_hanging_up=lambda: None):
    """Return a handler that sends one piece of such a file at a time, and notes where it began."""

    class Dropping(Quiet):
        def do_GET(self):
            if not self.path.endswith(ending):
                return super().do_GET()
            content = Path(self.translate_path(self.path)).read_bytes()
            asked = self.headers["Range"] if takes_ranges else None
            start = int(asked.removeprefix("bytes=").removesuffix("-")) if asked else 0
            starts.append(start)
            if start >= len(content):
                return self.send_error(416)
            self.send_response(206 if asked else 200)
            self.send_header("Content-Length", len(content) - start)
            self.end_headers()
            self.wfile.write(content[start : start + PIECE])
            return before_hanging_up()

    return Dropping


@pytest.mark.parametrize(
    ("name", "format"),
    [("line.nc", "netcdf"), ("line.zarr.zip", "zarr"), ("registry.txt", "netcdf")],
)
def test_a_dropped_download_goes_on_where_it_stopped(site, cache, name, format):
    starts = []
    with serving(site, dropping(name, starts)) as url:
        assert fetch("line", release="v1", source=url, format=format).exists()
    assert starts == list(range(0, (site / "v1" / name).stat().st_size, PIECE))
    assert not list(cache.rglob(".unfinished"))


def test_a_host_that_always_drops_at_one_place_is_given_up(site):
    handler = dropping(".nc", [], takes_ranges=False)
    with serving(site, handler) as url, pytest.raises(QgpTablesError, match="hung up"):
        fetch("line", release="v1", source=url)


@pytest.mark.parametrize("left", [b"<html>", bytes(10**6)], ids=["short", "long"])
def test_a_beginning_of_something_else_is_discarded(release, site, left):
    with serving(site, dropping(".nc", [])) as url:
        unfinished = fetch("report", release="v1", source=url).parents[2] / ".unfinished"
        unfinished.mkdir()
        (unfinished / "line.nc").write_bytes(left)
        fetched = fetch("line", release="v1", source=url)
    assert fetched.read_bytes() == (release / "line.nc").read_bytes()


def test_jobs_that_share_a_cache_do_not_mix_their_pieces(release, site):
    with serving(site, dropping(".nc", [])) as url, ThreadPoolExecutor() as pool:
        jobs = [pool.submit(fetch, "line", release="v1", source=url) for _ in range(4)]
        (fetched,) = {job.result() for job in jobs}
    assert fetched.read_bytes() == (release / "line.nc").read_bytes()


def test_only_a_slow_download_shows_its_progress(site, monkeypatch, capsys):
    with serving(site) as url:
        monkeypatch.setattr(transfer, "_QUIET_S", 1000)
        fetch("report", release="v1", source=url)
        assert capsys.readouterr() == ("", "")
        monkeypatch.setattr(transfer, "_QUIET_S", 0)
        fetch("line", release="v1", source=url)
    assert capsys.readouterr() == ("", "Downloaded 0 of 1 files, and 0.0 of 0.0 MB of line.nc\n")


def fetching(url):
    command = ["fetch", "all", "--release", "v1", "--source", url]
    return subprocess.Popen(
        [sys.executable, "-m", "qgptables", *command],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_one_signal_ends_a_stalled_download_and_the_next_run_resumes(site, cache, stop):
    starts, has_ended = [], Event()
    with serving(site, dropping(".nc", starts, before_hanging_up=has_ended.wait)) as url:
        with fetching(url) as process:
            try:
                while not any(part.stat().st_size for part in cache.glob("*/*/*/.un*/line.nc")):
                    assert process.poll() is None
                    time.sleep(0.05)
                process.send_signal(stop)
                assert process.wait(PATIENCE_S) == 130
            finally:
                has_ended.set()
        assert fetch("all", release="v1", source=url).is_dir()
    assert starts[:2] == [0, PIECE]


def test_a_wait_is_announced_and_one_signal_ends_it(site):
    with serving(site, failing(Quiet, ".nc", [429], "100")) as url, fetching(url) as process:
        said = next(line for line in process.stderr if line.startswith("Waiting"))
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE_S) == 130
    assert said == "Waiting 100 s to try again: HTTP 429 from 127.0.0.1\n"
