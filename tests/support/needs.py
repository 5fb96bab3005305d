import os
import shutil

import pytest


def missing(what):
    """Skip the test; in CI, where everything must be there, fail it."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def need_programs(*names):
    for name in names:
        if not shutil.which(name):
            missing(f"{name}: .ci/run lists the Debian packages")
