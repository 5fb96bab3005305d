"""Errors that a user can cure. The command line prints them without a traceback."""

import inspect
import re
import traceback
import warnings
from collections.abc import Collection
from itertools import takewhile

_SCHEME = r"\w\w:/+"  # a Path keeps only one of the slashes
_LOGIN = re.compile(rf"({_SCHEME})(?:[^\s/]*:\S*|[^/\n]*)@")
_QUERY = re.compile(rf"({_SCHEME}[^\s?]*)\?\S*[^\s.,:']")


def without_secrets(text: str) -> str:
    """Return the text with no URL's user, password or query, which may be a token."""
    return _QUERY.sub(r"\1", _LOGIN.sub(r"\1", text))


class QgpTablesError(Exception):
    """A fault in the input or the environment. The message names the cause and the cure."""

    def __str__(self) -> str:
        return without_secrets(super().__str__())  # a URL may be given wherever a path is


class OutOfRangeError(QgpTablesError, ValueError):
    """A point lies outside the range in which a model or a table is defined."""


class MismatchError(QgpTablesError):
    """A download does not have the hash that it should."""


class DownloadError(QgpTablesError):
    """A file could not be reached."""


class MissingFileError(DownloadError):
    """The server or the folder was reached, but has no such file."""


class ForbiddenError(MissingFileError):
    """The server refused. An object store does so for a missing file, to those who may not list."""


class NoNetworkError(DownloadError):
    """A server is out of reach, or asks for too long a wait, so none of its files can be had."""


class ValidationWarning(UserWarning):
    """A table failed validation, or is not fully validated."""


class FitWarning(UserWarning):
    """A reconstructed spectrum does not describe its data."""


class ExportWarning(UserWarning):
    """An export is not what was asked for, or leaves the user a choice to make."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line, however deep in the package this is called."""
    frames = traceback.walk_stack(inspect.currentframe())
    callers = (frame.f_globals.get("__name__", "") for frame, _ in frames)
    ours = takewhile(lambda module: module.partition(".")[0] == "qgptables", callers)
    warnings.warn(message, category, stacklevel=1 + len(list(ours)))


def require_choice(what: str, given: object, choices: Collection[str]) -> None:
    if given not in choices:
        raise QgpTablesError(f"There is no {what} {given!r}. Choose from {', '.join(choices)}.")
