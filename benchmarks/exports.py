"""Each hydro export as a whole command, against one that only starts. Usage: exports.py"""

import subprocess
import sys
import tempfile
from functools import partial

from timing import best_seconds

from qgptables.export.run import FORMATS


def python(*arguments):
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


start_up = best_seconds(partial(python, "-c", "import qgptables.export.formats.music_1d"), repeat=2)
print(f"start-up alone: {start_up:.1f} s")
for name in (name for name in FORMATS if name != "csv"):
    with tempfile.TemporaryDirectory() as folder:
        export = partial(python, "-m", "qgptables", "export", name, "--to", folder)
        seconds = best_seconds(export, repeat=1)
    print(f"{name}: {seconds:.1f} s, {seconds / start_up:.1f}x")
