"""The C reader, as a function from cells (n, 4) to its fields by their names."""

import re
import subprocess
from pathlib import Path

import numpy as np

from support.needs import need_programs

SOURCE = Path(__file__).parents[1] / "fluid" / "answer.c"
STRICT = ("-Wall", "-Wextra", "-pedantic", "-Werror")
SANITISED = ("-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all")
DENSITIES = ("energy_density", "baryon_density", "charge_density", "strangeness_density")
FIELDS = [
    "status_transport" if (struct, name) == ("t", "status") else name
    for struct, name in re.findall(r"\b([st])\.(\w+)", SOURCE.read_text())
]


def run(*command, **more):
    done = subprocess.run(list(map(str, command)), capture_output=True, **more)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def built(folder, program, *flags):
    need_programs("cc", "nc-config")
    run("cc", "-std=c99", *STRICT, *flags, "-I", folder, SOURCE, "-o", program, "-lnetcdf", "-lm")
    return program


def answers(program, file, cells):
    printed = run(program, file, input=np.asarray(cells, dtype=float).tobytes())
    return dict(zip(FIELDS, np.frombuffer(printed).reshape(len(cells), -1).T, strict=True))


def cells_of(state):
    return np.column_stack([getattr(state, name) for name in DENSITIES])


def wild_cells(count, seed):
    """A third span all doubles, a third lie around the model, and the rest are special cases."""
    rng = np.random.default_rng(seed)
    third = count // 3
    absurd = 10 ** rng.uniform(-323, 307, (third, 4)) * rng.choice([-1, 0, 1], (third, 4))
    energy = 10 ** rng.uniform(-7, 6, count - third)
    sizes = energy / (0.5 + energy**0.25) * 10 ** rng.normal(-0.3, 0.7, len(energy))
    near = np.column_stack([energy, sizes[:, None] * rng.normal(size=(len(energy), 3))])
    special = near[third:]
    special[:, 1:] *= rng.random((len(special), 3)) < 0.6
    special[::3, 2:] = np.outer(special[::3, 1], [0.4, 0])
    cells = np.vstack([absurd, near])
    cells[:, 0] = np.abs(cells[:, 0])
    return cells
