"""Verified downloads into the user's cache, from a URL, a DOI or a folder."""

import os
import shutil
import time
from collections.abc import Callable
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch
import requests
from pooch.downloaders import REQUESTS_HEADERS, doi_to_repository
from urllib3.exceptions import MaxRetryError

from qgptables.core.errors import (
    DownloadError,
    MismatchError,
    MissingFileError,
    NoNetworkError,
    QgpTablesError,
)

_TIMEOUT_S = (4, 30)  # to connect, and between two blocks of data
_PAUSES_S = (0.5, 2.0)  # before each further try
_BLOCK_BYTES = 2**20
_DOI = "doi:"
# An object store answers "forbidden" for a missing file, to those who may not list it.
_MISSING = (HTTPStatus.NOT_FOUND, HTTPStatus.FORBIDDEN, HTTPStatus.GONE)

Answer = TypeVar("Answer")


def cache_dir() -> Path:
    return (
        Path(os.environ.get("QGPTABLES_CACHE") or pooch.os_cache("qgptables"))
        .expanduser()
        .absolute()
    )


def is_doi(base: str) -> bool:
    return base.lower().startswith(_DOI)


def is_on_the_web(base: str) -> bool:
    return base.lower().startswith(("http:", "https:", _DOI))


def local_folder(base: str) -> Path | None:
    """Return the folder that `base` names, or None if it is a web address or a DOI."""
    try:
        url = urlsplit(base)
    except ValueError as error:
        raise QgpTablesError(f"{base} is not a valid address: {error}.") from error
    if is_on_the_web(base):
        return None
    if url.scheme != "file" and "://" in base:
        raise QgpTablesError(
            f"Cannot read from {base}. Give a folder, its http(s) address, or a doi:."
        )
    return Path(url2pathname(url.path) if url.scheme == "file" else base).expanduser()


def download(base: str, name: str, sha256: str | None, target: Path) -> Path:
    """Copy the file `name` under `base` to `target`, unless that has this hash already."""
    folder = local_folder(base)
    origin = str(folder / name) if folder else f"{base.rstrip('/')}/{name}"
    if target.is_file() and (sha256 is None or pooch.file_hash(target) == sha256):
        return target
    if is_doi(base):
        origin = _address_in_archive(base, name)
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(
            origin,
            sha256,
            fname=target.name,
            path=target.parent,
            downloader=_copy if folder else _get,
        )
    except ValueError as error:
        raise MismatchError(
            f"{origin} is corrupt, or a web page stands in its place: its SHA-256 is not the "
            "expected one, so it was discarded. Try again, or use another mirror."
        ) from error
    target.chmod(0o644)  # pooch leaves 0600, which would lock others out of a shared cache
    return target


def _copy(origin: str, output: str, _pooch: object) -> None:
    if not Path(origin).is_file():
        raise MissingFileError(f"There is no file {origin}.")
    shutil.copyfile(origin, output)


def _get(url: str, output: str, _pooch: object) -> None:
    downloader = pooch.HTTPDownloader(
        timeout=_TIMEOUT_S, chunk_size=_BLOCK_BYTES, headers=REQUESTS_HEADERS
    )
    _patiently(partial(downloader, url, output, None), url)


def _address_in_archive(base: str, name: str) -> str:
    try:
        archive = _archive(base[len(_DOI) :])
        return _patiently(partial(archive.download_url, name), base)
    except (ValueError, KeyError, IndexError) as error:  # pooch's, for what it does not find
        raise MissingFileError(f"{base} is no record that has the file {name}.") from error


@cache
def _archive(doi: str) -> Any:
    """pooch's own downloader resolves the DOI anew for each file, and hosts limit such requests."""
    resolve = partial(doi_to_repository, doi, timeout=_TIMEOUT_S, headers=REQUESTS_HEADERS)
    return _patiently(resolve, f"https://doi.org/{doi}")


def _patiently(request: Callable[[], Answer], url: str) -> Answer:
    """Try again if the server answered and then failed. In other cases that would only delay."""
    pauses = list(_PAUSES_S)
    while True:
        try:
            return request()
        except requests.RequestException as error:
            if _never_connected(error):
                host = urlsplit(url).netloc or url
                raise NoNetworkError(f"Cannot reach {host} ({type(error).__name__}).") from error
            code = None if error.response is None else error.response.status_code
            if not pauses or not _may_pass(code):
                cause = f"HTTP {code}" if code else "the server stalled or hung up"
                kind = MissingFileError if code in _MISSING else DownloadError
                raise kind(f"Cannot download {url}: {cause}.") from error
            time.sleep(pauses.pop(0))


def _never_connected(error: requests.RequestException) -> bool:
    bad_address = isinstance(error, ValueError | requests.exceptions.SSLError)
    return bad_address or any(isinstance(cause, MaxRetryError) for cause in error.args)


def _may_pass(code: int | None) -> bool:
    """Return whether a failure with this HTTP status, or with none, is worth another try."""
    if code is None:
        return True
    return code == HTTPStatus.TOO_MANY_REQUESTS or code >= HTTPStatus.INTERNAL_SERVER_ERROR
