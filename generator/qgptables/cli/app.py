"""The `qgptables` commands. Each imports what it needs when it runs, which keeps `--help` quick."""

import errno
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from qgptables import __version__
from qgptables.cli.build import build, references, train
from qgptables.cli.check import check, diff, info, validate
from qgptables.cli.evaluate import evaluate
from qgptables.cli.export import export
from qgptables.cli.output import print_error
from qgptables.cli.publish import fetch, publish
from qgptables.cli.reconstruct import reconstruct
from qgptables.core.errors import QgpTablesError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

_PANELS: dict[str, dict[str, Callable[..., None]]] = {
    "Make": {"build": build, "train": train, "references": references},
    "Examine": {"info": info, "check": check, "validate": validate, "diff": diff},
    "Use": {"eval": evaluate, "export": export, "reconstruct": reconstruct},
    "Share": {"publish": publish, "fetch": fetch},
}
for _panel, _commands in _PANELS.items():
    for _name, _command in _commands.items():
        app.command(_name, rich_help_panel=_panel)(_command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"qgptables {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Build, check and read tables of quark-gluon-plasma properties."""


_ELSEWHERE = "choose another folder with --out, --to or QGPTABLES_CACHE."
_CURES = {
    errno.ENOSPC: f"The disk is full: make room, or {_ELSEWHERE}",
    errno.EDQUOT: f"The disk quota is used up: make room, or {_ELSEWHERE}",
    errno.EROFS: f"Nothing can be written there: {_ELSEWHERE}",
    errno.EACCES: f"Change its permissions, or {_ELSEWHERE}",
    errno.ENOTDIR: "A file stands where a folder is needed: choose another path.",
    errno.EEXIST: "A file stands where a folder is needed: choose another path.",
}


def _run() -> None:
    try:
        app()
    finally:
        _flush_output()


def _flush_output() -> None:
    """Output that is sent to a full disk must fail now, and not as Python exits."""
    try:
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # drop what is left
        raise OSError(error.errno, error.strerror, "Standard output") from error


def main() -> None:
    try:
        _run()
    except QgpTablesError as error:
        print_error(str(error))
        sys.exit(1)
    except OSError as error:
        cure = _CURES.get(error.errno or 0, "")
        print_error(f"{error.filename or 'A file'}: {error.strerror or error}. {cure}")
        sys.exit(1)
