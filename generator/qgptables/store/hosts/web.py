"""A file from a web server or a DOI's record, through busy spells and dropped lines."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from http import HTTPStatus
from pathlib import Path
from threading import Lock
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import requests
from pooch.downloaders import REQUESTS_HEADERS, doi_to_repository
from urllib3 import Retry
from urllib3.exceptions import HTTPError, InvalidHeader, MaxRetryError

from qgptables.core.errors import DownloadError, ForbiddenError, MissingFileError, NoNetworkError
from qgptables.store.hosts.address import DOI_PREFIX, Address
from qgptables.store.hosts.transfer import Transfer, bytes_in

_TIMEOUT_S = (4, 30)  # to connect, and between two blocks of data
_PAUSES_S = (0.5, 2.0)  # before each further try, unless the server says how long
_LONGEST_WAIT_S = 120  # the sum of what a server may ask for, while nothing of a file arrives
_BLOCK_BYTES = 2**20
_BUSY = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_LOG_IN = "If it needs a password, give it in the source's URL or in ~/.netrc."
_resolving = Lock()  # so that one thread asks for all


def copy_from_web(base: Address, name: str, part: Path, transfer: Transfer) -> None:
    """Complete `part`, which may hold the beginning of the file already."""

    def attempt() -> None:
        _get_rest(_address_in_archive(base, name) if base.is_doi else base / name, part, transfer)

    _patiently(attempt, base / name, part, transfer)


def _get_rest(file: Address, part: Path, transfer: Transfer) -> None:
    had = bytes_in(part)
    rest = {"Range": f"bytes={had}-", "Accept-Encoding": "identity"} if had else {}
    login = unquote_to_bytes(file.login).decode("latin-1")  # requests encodes it back that way
    user, _, password = login.partition(":")
    with requests.get(
        file.public,
        params=file.query,
        auth=(user, password) if login else None,
        headers=REQUESTS_HEADERS | rest,
        timeout=_TIMEOUT_S,
        stream=True,
    ) as response:
        if had and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            transfer.write(part, [], start=had, size=had)  # nothing is left
            return
        response.raise_for_status()
        start = had if response.status_code == HTTPStatus.PARTIAL_CONTENT else 0
        length = response.raw.length_remaining
        # Unlike `iter_content`, this hands over what came of a block before the line dropped.
        blocks = iter(partial(response.raw.read1, _BLOCK_BYTES, decode_content=True), b"")
        transfer.write(part, blocks, start=start, size=length and start + length)


def _address_in_archive(base: Address, name: str) -> Address:
    with _resolving:
        try:
            return Address(_archive(base.public.removeprefix(DOI_PREFIX)).download_url(name))
        except Exception as error:
            _archive.cache_clear()  # pooch would go on using the answer that failed
            if isinstance(error, requests.RequestException):
                raise
            raise MissingFileError(f"{base} is no record that has the file {name}.") from error


@cache
def _archive(doi: str) -> Any:
    """pooch's own downloader resolves the DOI anew for each file, and hosts limit such requests."""
    # Without the hook, pooch takes the text of an error for the record.
    hooks = {"response": lambda response, **_: response.raise_for_status()}
    return doi_to_repository(doi, timeout=_TIMEOUT_S, headers=REQUESTS_HEADERS, hooks=hooks)


def _patiently(attempt: Callable[[], None], file: Address, part: Path, transfer: Transfer) -> None:
    """Try again while that may help.

    urllib3's own retries reach neither a body that is cut short, nor pooch's requests.
    """
    most_bytes = bytes_in(part)
    pauses, patience_s = list(_PAUSES_S), float(_LONGEST_WAIT_S)
    was_reached = False
    while True:
        try:
            return attempt()
        except (requests.RequestException, HTTPError) as error:
            # Each `from None` hides a cause that quotes the URL with its token.
            if _never_connected(error) and not was_reached:
                raise _unreachable(error, file) from None
            was_reached = True
            response = getattr(error, "response", None)
            if bytes_in(part) > most_bytes:
                most_bytes = bytes_in(part)
                pauses, patience_s = list(_PAUSES_S), _LONGEST_WAIT_S
            elif asked_s := _retry_after(response):
                patience_s -= asked_s
                if patience_s < 0:
                    raise NoNetworkError(
                        f"Cannot download {file}: {_cause(error)}. Try again in {asked_s:.0f} s."
                    ) from None
                transfer.wait(asked_s, _cause(error))
            elif pauses and _may_pass(response):
                transfer.wait(pauses.pop(0), _cause(error))
            else:
                raise _failure(f"Cannot download {file}: {_cause(error)}.", response) from None


def _never_connected(error: Exception) -> bool:
    if isinstance(error, requests.JSONDecodeError):
        return False
    bad_address = isinstance(error, ValueError | requests.exceptions.SSLError)
    return bad_address or any(isinstance(cause, MaxRetryError) for cause in error.args)


def _unreachable(error: Exception, file: Address) -> NoNetworkError:
    request = getattr(error, "request", None)
    host = urlsplit(request.url if request else file.public).netloc.rpartition("@")[2]
    return NoNetworkError(f"Cannot reach {host or file} ({type(error).__name__}).")


def _retry_after(response: requests.Response | None) -> float | None:
    if response is not None and "Retry-After" in response.headers:
        with suppress(InvalidHeader):
            return Retry().parse_retry_after(response.headers["Retry-After"])
    return None


def _may_pass(response: requests.Response | None) -> bool:
    """Return whether a failure with this answer, or with none, is worth another try."""
    if response is None:
        return True
    return response.status_code in _BUSY or response.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and error.response is not None:
        return f"HTTP {error.response.status_code} from {urlsplit(error.response.url).hostname}"
    if isinstance(error, requests.JSONDecodeError):
        return "a web page stands in the place of the record"
    if isinstance(error, requests.TooManyRedirects):
        return "the server redirects without end"
    return "the server stalled or hung up"


def _failure(message: str, response: requests.Response | None) -> DownloadError:
    match None if response is None else response.status_code:
        case HTTPStatus.NOT_FOUND | HTTPStatus.GONE:
            return MissingFileError(message)
        case HTTPStatus.FORBIDDEN:
            return ForbiddenError(f"{message} {_LOG_IN}")
        case HTTPStatus.UNAUTHORIZED:
            return DownloadError(f"{message} {_LOG_IN}")
        case _:
            return DownloadError(f"{message} Try again later.")
