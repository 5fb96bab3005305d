"""How the table `eos` scales with workers and with its grid, and how long `--help` takes."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from build import measure
from timing import best_seconds

run = partial(subprocess.run, check=True, capture_output=True)
bare, with_help = (
    best_seconds(partial(run, [sys.executable, *more]))
    for more in (["-c", ""], ["-m", "qgptables", "--help"])
)
print(f"--help: {with_help:.2f} s, {with_help / bare:.0f} times a bare Python")

with tempfile.TemporaryDirectory() as folder:
    (larger := Path(folder) / "larger.toml").write_text(
        "[eos.grid]\ntemperature = { step = 0.001 }\nmu_b = { step = 0.0125 }"
    )
    one, two, tenfold = (
        measure(Path(folder) / name, "--only", "eos", *more)
        for name, more in [
            ("one", ["--workers", "1"]),
            ("two", ["--workers", "2"]),
            ("tenfold", ["--workers", "2", "--recipe", str(larger)]),
        ]
    )
print(f"two workers: {two.seconds:.0f} s, {one.seconds / two.seconds:.2f} times as fast as one")
time_ratio, memory_ratio = (more / less for more, less in zip(tenfold, two, strict=True))
print(f"9.85 times the nodes: {time_ratio:.1f} times the time, {memory_ratio:.2f} times the memory")
