"""The command's process. It is ready for Ctrl-C before it imports any library."""

import logging
import os
import signal
import sys
import threading
from types import FrameType
from typing import Any

from qgptables.core.garbage import collect_less_garbage

_INTERRUPTED = 130  # as a shell reports it
_STDERR = 2
_RETRY_S = 0.05
_READING_COMMANDS = {"check", "diff", "eval", "export", "fetch", "info", "reconstruct"}
_ARRAY_LIBRARIES = ("dask", "pint")
_stopping = threading.Event()


def main() -> None:
    signal.signal(signal.SIGTERM, _stop)  # clean up when a batch system stops us, too
    if signal.getsignal(signal.SIGINT) != signal.SIG_IGN:  # as it is in a background job
        signal.signal(signal.SIGINT, _stop)
    # HDF5 reads this as it loads. We write only under temporary names, so its locks guard nothing.
    os.environ["HDF5_USE_FILE_LOCKING"] = "FALSE"
    # Our matrices are small, and we share the work among the cores ourselves.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_less_garbage()
    _show_notices()
    try:
        if _READING_COMMANDS.intersection(sys.argv[1:2]) and "--help" not in sys.argv:
            _load_xarray_alone()
        from qgptables.cli import app

        app.main()
    finally:
        if _stopping.is_set():
            sys.exit(_INTERRUPTED)  # whatever a library has made of the interruption


def _show_notices() -> None:
    """They say what a command waits for."""
    logger = logging.getLogger("qgptables")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)


def _load_xarray_alone() -> None:
    """Hide the libraries that xarray would import, for 0.25 s, only to recognise their arrays.

    It looks for them once. These commands hand it none of those, and can still import them.
    """
    hidden: dict[str, Any] = {name: None for name in _ARRAY_LIBRARIES if name not in sys.modules}
    sys.modules.update(hidden)
    import xarray as xr

    xr.Variable("x", [0]).to_numpy()
    for name in hidden:
        del sys.modules[name]


def _stop(_signal: int, _frame: FrameType | None) -> None:
    """Unwind in silence. Libraries that are cut short complain, from any thread and until exit."""
    _stopping.set()
    os.dup2(os.open(os.devnull, os.O_WRONLY), _STDERR)
    sys.unraisablehook = _stop_again
    raise KeyboardInterrupt


def _stop_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an interruption that lands in a destructor, or in a call back from C."""
    if lost.exc_type is KeyboardInterrupt:
        threading.Timer(_RETRY_S, os.kill, (os.getpid(), signal.SIGTERM)).start()


if __name__ == "__main__":
    main()
