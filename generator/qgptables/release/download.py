"""Verified downloads into the user's cache, from a URL or a folder."""

import os
import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pooch
import requests

from qgptables.errors import DownloadError, QgpTablesError

_TIMEOUT_S = (4, 30)  # to connect, and between two blocks of data


def cache_dir() -> Path:
    return Path(os.environ.get("QGPTABLES_CACHE") or pooch.os_cache("qgptables")).expanduser().absolute()


def local_folder(base: str) -> Path | None:
    """Return the folder that `base` names, or None if it is a web address."""
    url = urlsplit(base)
    if url.scheme in ("http", "https"):
        return None
    return Path(url2pathname(url.path) if url.scheme == "file" else base).expanduser()


def download(base: str, name: str, sha256: str | None, target: Path) -> Path:
    """Make `target` a copy of the file `name` under `base`, unless it already has this hash."""
    folder = local_folder(base)
    origin = str(folder / name) if folder else f"{base.rstrip('/')}/{name}"

    def copy(_url: str, output: str, _pooch: object) -> None:
        if not Path(origin).is_file():
            raise DownloadError(f"There is no file {origin}.")
        shutil.copyfile(origin, output)

    if target.is_file() and sha256 and pooch.file_hash(target) == sha256:
        return target
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().setLevel("WARNING")
    downloader = copy if folder else pooch.HTTPDownloader(timeout=_TIMEOUT_S)
    try:
        pooch.retrieve(origin, sha256, fname=target.name, path=target.parent, downloader=downloader)
    except requests.HTTPError as error:
        raise DownloadError(f"Cannot download: {error}.") from error
    except requests.RequestException as error:
        raise DownloadError(f"Cannot reach {base} ({type(error).__name__}).") from error
    except ValueError as error:
        raise QgpTablesError(
            f"{origin} is corrupt: its SHA-256 is not the expected one, so it was discarded. "
            "Try again, or use another mirror."
        ) from error
    target.chmod(0o644)  # pooch leaves 0600, which would lock others out of a shared cache
    return target
