"""Time, memory and disk of `qgptables build` with an empty cache. Arguments are passed on to it.

The baseline is xarray writing the same finished tables from memory, in the same two formats.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
import xarray as xr


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def tree_memory(process):
    total = 0
    with suppress(psutil.Error):
        for member in (process, *process.children(recursive=True)):
            total += member.memory_info().rss
    return total


def measure(out, *arguments):
    command = [
        sys.executable,
        "-m",
        "qgptables",
        "build",
        "--release",
        "v1",
        "--out",
        out,
        *arguments,
    ]
    start, peak = time.perf_counter(), 0
    process = psutil.Popen(
        command, env=os.environ | {"QGPTABLES_CACHE": str(out / "cache")}, stdin=subprocess.DEVNULL
    )
    while process.poll() is None:
        peak = max(peak, tree_memory(process))
        time.sleep(0.2)
    if process.returncode:
        sys.exit(process.returncode)
    return Cost(time.perf_counter() - start, peak)


def report(out, cost):
    disk = sum(path.stat().st_size for path in (out / "v1").rglob("*") if path.is_file())
    tables = {
        path.stem: xr.load_dataset(path).drop_encoding() for path in (out / "v1").glob("*.nc")
    }
    start = time.perf_counter()
    for name, table in tables.items():
        table.to_netcdf(
            out / f"{name}.nc",
            encoding={variable: {"zlib": True, "complevel": 1} for variable in table},
        )
        table.to_zarr(out / f"{name}.zarr", zarr_format=2)
    baseline = time.perf_counter() - start
    print(
        f"{cost.seconds:.0f} s, {cost.seconds / baseline:.0f} times "
        f"the {baseline:.1f} s of writing the tables alone"
    )
    print(
        f"peak memory of all processes {cost.peak_bytes / 1e9:.2f} GB; release {disk / 1e6:.0f} MB"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        report(Path(folder), measure(Path(folder), *sys.argv[1:]))
