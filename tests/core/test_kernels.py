import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from numba.core.caching import IndexDataCacheFile

from qgptables.core.compiling import compiled
from qgptables.core.threads import in_threads


def double(x):
    return 2 * x


def halve(x):
    return x / 2


def test_compiled_code_is_kept():
    assert compiled(double)(2) == 4
    again = compiled(double)
    assert again(2) == 4
    assert again.stats.cache_hits


def test_a_command_says_once_that_it_waits_for_the_compiler(tmp_path):
    command = [sys.executable, "-m", "qgptables", "export", "music-1d", "--to"]
    fresh = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "compiled")}
    first, second = (
        subprocess.run([*command, tmp_path / name], env=fresh, capture_output=True, check=True)
        for name in ("first", "second")
    )
    assert first.stderr.count(b"Compiling") == 1
    assert b"Compiling" not in second.stderr


def test_a_used_up_quota_stops_no_kernel(monkeypatch):
    def refuse(*_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", refuse)
    assert compiled(halve)(3) == 1.5


@pytest.mark.parametrize("count", [0, 1, 8192, 8193, 50_000])
def test_threads_visit_each_point_once(count):
    visits = np.zeros(count)

    def visit(start, stop):
        visits[start:stop] += 1

    in_threads(visit, count)
    assert (visits == 1).all()
