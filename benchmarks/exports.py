"""Each export as a whole command, against a command that only starts up. Usage: exports.py RELEASE_DIR"""

import subprocess
import sys
import tempfile
from functools import partial

from timing import best_seconds

from qgptables.export.run import FORMATS

run = partial(subprocess.run, check=True, capture_output=True, text=True)
start_up = best_seconds(partial(run, [sys.executable, "-c", "import qgptables.export.run"]), 2)
print(f"start-up alone: {start_up:.1f} s")
for name in FORMATS:
    with tempfile.TemporaryDirectory() as folder:
        seconds = best_seconds(
            partial(
                run,
                [sys.executable, "-m", "qgptables", "export", name, sys.argv[1], "--to", folder],
            ),
            1,
        )
    print(f"{name}: {seconds:.1f} s, {seconds / start_up:.1f}x")
