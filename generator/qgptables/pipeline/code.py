"""Which code a process runs, so that a worker with any other computes nothing.

A version number cannot tell: two commits share one, and a worker may outlive an upgrade.
"""

import hashlib
import pickle
import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle
import psutil
from distributed import get_worker

OTHER_CODE = "other code"  # the message of a worker's ImportError, whose `name` is its address
_PACKAGE = Path(__file__).parents[1]
_START_ERROR_S = 2  # of the time at which a process started


def _sha256_on_disk() -> str:
    sources = sorted(path for path in _PACKAGE.rglob("*") if path.suffix in (".py", ".jinja"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()


CODE_SHA256 = _sha256_on_disk()


def on_this_code(task: Callable[[], Any]) -> Callable[[], Any]:
    """Return a task that fails on a worker with other code, or with no qgptables at all.

    So it is a closure, which travels by value, and the task is unpickled only after the test.
    """
    wanted = CODE_SHA256
    pickled = cloudpickle.dumps(task)

    def require_this_code() -> None:
        try:
            from qgptables.pipeline.code import is_running
        except ImportError as error:
            raise ImportError(OTHER_CODE, name=get_worker().address) from error
        if not is_running(wanted):
            raise ImportError(OTHER_CODE, name=get_worker().address)

    def run() -> Any:
        require_this_code()
        result = pickle.loads(pickled)()
        require_this_code()  # the task may have imported more
        return result

    return run


def is_running(code_sha256: str) -> bool:
    """The files on disk stand for the loaded modules only if they are older than this process."""
    loaded = [name for name in list(sys.modules) if name.partition(".")[0] == "qgptables"]
    return code_sha256 == CODE_SHA256 and not any(map(_changed_since_start, loaded))


@cache
def _changed_since_start(module: str) -> bool:
    source = Path(str(sys.modules[module].__file__))
    started = psutil.Process().create_time() + _START_ERROR_S
    return not source.is_file() or started < source.stat().st_mtime <= time.time()
