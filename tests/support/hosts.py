"""Loopback stand-ins for the hosts where physicists publish, as their documentation has them."""

import io
import json
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from requests.adapters import HTTPAdapter

from support.serving import Quiet

DOI = "doi:10.5072/zenodo.1"  # 10.5072 is DataCite's prefix for tests
MOST_ZENODO_FILES = 100


def recording(handler, paths):
    """Return the handler, noting in `paths` each file that it delivers."""

    class Recording(handler):
        def copyfile(self, source, outputfile):
            paths.append(urlsplit(self.path).path.rpartition("/")[2])
            super().copyfile(source, outputfile)

    return Recording


def failing(handler, ending, statuses, retry_after=None):
    """Return the handler, using up `statuses` on the first requests whose paths end like this."""

    class Failing(handler):
        def send_head(self):
            if not (statuses and urlsplit(self.path).path.endswith(ending)):
                return super().send_head()
            self.send_response(statuses.pop(0))
            if retry_after is not None:
                self.send_header("Retry-After", retry_after)
            self.end_headers()
            return io.BytesIO(b'{"message": "Not now."}')

    return Failing


class Pages(Quiet):
    """GitHub Pages serves no file or folder whose name starts with a dot or an underscore."""

    def send_head(self):
        if any(part.startswith((".", "_")) for part in self.path.split("/")):
            return self.send_error(HTTPStatus.NOT_FOUND)
        return super().send_head()


class _FlatHost(Quiet):
    def send_file(self, name):
        if "/" in name or not Path(self.directory, name).is_file():
            return self.send_error(HTTPStatus.NOT_FOUND)
        self.path = f"/{name}"
        return super().send_head()

    def redirect(self, address):
        self.send_response(HTTPStatus.FOUND)
        self.send_header("Location", address)
        self.send_header("Content-Length", "0")
        self.end_headers()


class Releases(_FlatHost):
    """A GitHub release with the tag v1. Each of its assets redirects to a store."""

    def send_head(self):
        if self.path.startswith("/download/v1/"):
            return self.redirect("/store/" + self.path.removeprefix("/download/v1/"))
        return self.send_file(self.path.removeprefix("/store/"))


class Zenodo(_FlatHost):
    """One record, with its DOI, its landing page, its entry in the API and its files."""

    def send_head(self):
        path = urlsplit(self.path).path
        if path == f"/doi.org/{DOI.removeprefix('doi:')}":
            return self.redirect("https://zenodo.org/records/1")
        if path in ("/zenodo.org/records/1", "/zenodo.org/api/records/1"):
            return self.send_record()
        return self.send_file(path.removeprefix("/zenodo.org/records/1/files/"))

    def send_record(self):
        names = [path.name for path in Path(self.directory).iterdir() if path.is_file()]
        assert len(names) <= MOST_ZENODO_FILES
        files = [
            {"key": name, "links": {"self": f"https://zenodo.org/records/1/files/{name}"}}
            for name in names
        ]
        self.send_response(HTTPStatus.OK)
        self.end_headers()
        return io.BytesIO(json.dumps({"id": 1, "files": files}).encode())


def route_to(url, monkeypatch):
    """Send every request to this loopback server, with its own host as the first folder."""
    send = HTTPAdapter.send

    def rerouted(adapter, request, **options):
        local = request.copy()
        local.url = f"{url}/{request.url.partition('://')[2]}"
        response = send(adapter, local, **options | {"proxies": {}})
        response.url = request.url
        response.request = request
        return response

    monkeypatch.setattr(HTTPAdapter, "send", rerouted)
