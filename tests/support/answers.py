"""What a user gets out of a release, by the documented commands and functions alone.

So the same questions can be put to any version of the package.
"""

import io
from contextlib import redirect_stdout, suppress

import numpy as np

import qgptables
from qgptables.cli.app import app

POINTS = {
    "eos": "T=0.213 mu_b=0.17 mu_q=-0.02 mu_s=0.06",
    "eos_neutral": "member=2 T=0.33 mu_b=0.41",
    "transport": "T=251MeV",
    "hq_potential": "T=0.3 r=0.5",
    "hq_raa": "system=auau_200 state=2S pt=3.5",
}
SAMPLES_PER_FILE = 100


def printed_by(*arguments):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        app(list(map(str, arguments)))
    return output.getvalue()


def evaluated(release):
    for table, point in POINTS.items():
        for line in printed_by("eval", release, table, *point.split()).splitlines():
            name, value, *_ = line.split()
            with suppress(ValueError):  # a label
                yield f"eval {table} {name}", float(value)


def exported(release, to):
    for arguments in ("music-1d", "music-generic --member 3", "music-viscosity --setup B"):
        format, *options = arguments.split()
        printed_by("export", format, release, "--to", to, *options)
    for path in sorted((to / "EOS").rglob("*.*")):
        numbers = np.fromfile(path)
        every = len(numbers) // SAMPLES_PER_FILE | 1  # odd, so that it meets every column
        yield f"export {path.name}", numbers[::every]


def looked_up(release):
    eos = qgptables.EquationOfState(release=release.name, source=release.parent)
    # These are nodes of the table, where an interpolation and the model itself agree.
    state = eos.forward([0.15, 0.3], mu_b=0.3, mu_q=0.0, mu_s=0.25)
    for name in ("pressure", "energy_density", "baryon_density", "cs2"):
        yield f"forward {name}", getattr(state, name)
    back = eos.inverse(
        state.energy_density,
        baryon_density=state.baryon_density,
        charge_density=state.charge_density,
        strangeness_density=state.strangeness_density,
    )
    yield "inverse temperature", back.temperature


def suppression(release):
    potential = qgptables.Potential(a0=1.2, a1=0.1, a2=0.5, a3=2.5, a4=0.6, t_switch=0.175)
    for system, variant in [("pbpb_5020", "full"), ("pbpb_2760", "paper"), ("auau_200", "full")]:
        raa = qgptables.upsilon_raa(potential, system=system, variant=variant, release_dir=release)
        for name in ("n_part", "pt", "raa_n_part", "raa_pt"):
            yield f"upsilon_raa {system} {name}", raa[name].values


def answers(release, scratch):
    return dict(
        [
            *evaluated(release),
            *exported(release, scratch),
            *looked_up(release),
            *suppression(release),
        ]
    )
