"""What a shared machine does to a program: forks, read-only folders, no locks, Ctrl-C."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import SoftFileLock
from support.needs import missing

import qgptables

COMMAND = (sys.executable, "-m", "qgptables")
BUILD = ("build", "--release", "v1", "--only", "diffusion", "--workers", "1")
FORKED_POOL = """
import multiprocessing, sys
import numpy as np
import qgptables

eos = qgptables.EquationOfState(release="v1", source=sys.argv[1])

def pressure(t_gev):
    return eos.forward(np.full(20_000, t_gev)).pressure[-1]

in_parent = [pressure(0.2), pressure(0.3)]
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(pressure, [0.2, 0.3]).get(120) == in_parent
print(qgptables.__file__)
"""
NO_LOCKS = """
#include <errno.h>
int flock(int file, int operation) { errno = FAULT; return -1; }
"""
# A disk of 1000 bytes for each file that HDF5 writes, or that is appended to.
FULL_DISK = """
#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>
static long full(void) { errno = FAULT; return -1; }
ssize_t pwrite(int file, const void *data, size_t size, off_t at) {
    return at + size > 1000 ? full() : syscall(SYS_pwrite64, file, data, size, at);
}
ssize_t pwrite64(int file, const void *data, size_t size, off_t at) {
    return pwrite(file, data, size, at);
}
int fsync(int file) { return fcntl(file, F_GETFL) & O_APPEND ? full() : 0; }
"""


def run(*command, cwd, **environment):
    ours = {name: value for name, value in os.environ.items() if not name.startswith("HDF5_")}
    return subprocess.run(
        list(map(str, command)), cwd=cwd, env=ours | environment, capture_output=True, text=True
    )


def library(folder, source, fault):
    """Compile stand-ins for some of the C library's functions, for LD_PRELOAD."""
    if sys.platform != "linux" or not shutil.which("gcc"):
        missing("gcc, on Linux")
    path = folder / "faults.so"
    command = ["gcc", "-shared", "-fPIC", f"-DFAULT={fault}", "-o", path, "-xc", "-"]
    subprocess.run(command, input=source, text=True, check=True)
    return str(path)


def test_look_ups_work_in_a_forked_pool_with_nowhere_to_write(coarse_release, tmp_path):
    # Permissions do not bind root, so files stand where the folders would be made.
    package = tmp_path / "site" / "qgptables"
    ignore = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(qgptables.__file__).parent, package, ignore=ignore)
    for module in list(package.rglob("__init__.py")):
        module.with_name("__pycache__").touch()
    home = tmp_path / "home"
    home.touch()
    unwritable = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "QGPTABLES_CACHE"), str(home))
    done = run(
        *(sys.executable, "-c", f"import qgptables.products\n{FORKED_POOL}", coarse_release.parent),
        cwd=tmp_path,
        PYTHONPATH=str(package.parent),
        NUMBA_NUM_THREADS="2",
        **unwritable,
    )
    assert done.stdout.startswith(str(package)), done.stderr


@pytest.mark.parametrize("fault", ["ENOLCK", "ENOSYS"])
def test_tables_are_built_and_read_without_locks(tmp_path, fault):
    no_locks = library(tmp_path, NO_LOCKS, fault)
    built = run(*COMMAND, *BUILD, cwd=tmp_path, LD_PRELOAD=no_locks)
    assert built.returncode == 0, built.stderr
    assert "lock" not in built.stderr.replace(str(tmp_path), "")
    code = "import netCDF4, qgptables; qgptables.open_table('diffusion', release='v1').load()"
    read = run(sys.executable, "-c", code, cwd=tmp_path, LD_PRELOAD=no_locks)
    assert (read.returncode, read.stderr) == (0, "")


def test_without_locks_a_second_build_is_refused(tmp_path):
    no_locks = library(tmp_path, NO_LOCKS, "ENOLCK")
    with SoftFileLock(tmp_path / "tables" / ".v1.building"):
        second = run(*COMMAND, *BUILD, cwd=tmp_path, LD_PRELOAD=no_locks)
    assert second.returncode == 1
    assert "Another build of tables/v1 is running" in second.stderr


def test_an_open_table_can_be_sent_to_another_process(coarse_release):
    with qgptables.open_table("transport", release="v1", source=coarse_release.parent) as table:
        assert pickle.loads(pickle.dumps(table)).identical(table)


def test_a_disk_that_fills_under_hdf5_is_called_full(tmp_path):
    built = run(*COMMAND, *BUILD, cwd=tmp_path, LD_PRELOAD=library(tmp_path, FULL_DISK, "ENOSPC"))
    assert built.returncode == 1
    assert "The disk is full" in built.stderr
    assert "Traceback" not in built.stderr


@pytest.mark.parametrize("arguments", [["--version"], ["--help"]])
def test_output_to_a_full_disk_is_called_that(arguments):
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*COMMAND, *arguments], stdout=full, stderr=subprocess.PIPE, text=True
        )
    assert done.returncode == 1
    assert "The disk is full" in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("process", "module"),
    [("-m", "typer"), ("-m", "xarray"), ("--multiprocessing-fork", "distributed")],
)
def test_ctrl_c_is_silent_while_the_command_or_a_worker_imports(tmp_path, process, module):
    (tmp_path / "sitecustomize.py").write_text(
        "import os, signal, sys\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def press(event, arguments):\n"
        f"    if event == 'import' and arguments[0] == {module!r}:\n"
        "        os.killpg(0, signal.SIGINT)\n"
        f"if {process!r} in sys.orig_argv:\n"
        "    sys.addaudithook(press)\n"
    )
    path = os.pathsep.join([str(tmp_path), str(Path(qgptables.__file__).parents[1])])
    done = subprocess.run(
        [*COMMAND, *BUILD],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
        start_new_session=True,  # its own group, which is what a terminal signals
    )
    assert (done.returncode, done.stderr) == (128 + signal.SIGINT, "")
    assert not (tmp_path / "tables" / "v1").exists()
