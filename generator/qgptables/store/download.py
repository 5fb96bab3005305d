"""Verified downloads into the user's cache, from a URL or a folder."""

import os
import shutil
import time
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch
import requests
from urllib3.exceptions import MaxRetryError

from qgptables.core.errors import DownloadError, MismatchError, NoNetworkError, QgpTablesError

_TIMEOUT_S = (4, 30)  # to connect, and between two blocks of data
_PAUSES_S = (0.5, 2.0)  # before each further try
_BLOCK_BYTES = 2**20


def cache_dir() -> Path:
    return (
        Path(os.environ.get("QGPTABLES_CACHE") or pooch.os_cache("qgptables"))
        .expanduser()
        .absolute()
    )


def local_folder(base: str) -> Path | None:
    """Return the folder that `base` names, or None if it is a web address."""
    url = urlsplit(base)
    if url.scheme in ("http", "https"):
        return None
    if url.scheme != "file" and "://" in base:
        raise QgpTablesError(
            f"Cannot read from {base}. Give a folder, or the http(s) address that serves it."
        )
    return Path(url2pathname(url.path) if url.scheme == "file" else base).expanduser()


def download(base: str, name: str, sha256: str | None, target: Path) -> Path:
    """Copy the file `name` under `base` to `target`, unless that has this hash already."""
    folder = local_folder(base)
    origin = str(folder / name) if folder else f"{base.rstrip('/')}/{name}"
    if target.is_file() and (sha256 is None or pooch.file_hash(target) == sha256):
        return target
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
        raise DownloadError(f"There is no file {origin}.")
    shutil.copyfile(origin, output)


def _get(url: str, output: str, _pooch: object) -> None:
    """Try again if the server answered and then failed. In other cases that would only delay."""
    for pause in (*_PAUSES_S, None):
        try:
            pooch.HTTPDownloader(timeout=_TIMEOUT_S, chunk_size=_BLOCK_BYTES)(url, output, None)
            return
        except requests.RequestException as error:
            if _never_connected(error):
                host = urlsplit(url).netloc
                raise NoNetworkError(f"Cannot reach {host} ({type(error).__name__}).") from error
            code = None if error.response is None else error.response.status_code
            if pause is None or not _may_pass(code):
                cause = f"HTTP {code}" if code else "the server stalled or hung up"
                raise DownloadError(f"Cannot download {url}: {cause}.") from error
            time.sleep(pause)


def _never_connected(error: requests.RequestException) -> bool:
    bad_address = isinstance(error, ValueError | requests.exceptions.SSLError)
    return bad_address or any(isinstance(cause, MaxRetryError) for cause in error.args)


def _may_pass(code: int | None) -> bool:
    """Return whether a failure with this HTTP status, or with none, is worth another try."""
    if code is None:
        return True
    return code == HTTPStatus.TOO_MANY_REQUESTS or code >= HTTPStatus.INTERNAL_SERVER_ERROR
