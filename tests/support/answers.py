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
FORMAT_2_POINTS = [
    "eos T=0.031 mu_b=0.55 --nan",
    "eos T=0.06 mu_b=0.55 mu_s=-0.2",
    "eos T=0.24 mu_b=0.6 mu_q=0.1 mu_s=-0.25",
    "eos T=0.53",
    "eos e=0.7 nB=0.15 nQ=0.06",
    "eos_neutral member=1 T=0.09 mu_b=0.15",
    "eos_matched afterburner=urqmd T=0.14 mu_b=0.1",
    "eos_matched afterburner=urqmd T=0.17 mu_b=0.3",
    "eos_matched afterburner=urqmd T=0.3 mu_b=0.2",
    "susceptibilities member=3 T=0.21",
    "eos_inverse t_tilde=0.3 mu_b_tilde=0.05",
    "quasiparticles setup=dqpm T=0.31",
    "transport_dense T=0.23 mu_b=0.31",
    "hq_posterior chain=1 draw=4",
    "hq_states state=1S T=0.25 quantile=0.84",
    "spectra case=para_i noise=1e-3 omega=2.03",
    "spectra_lattice correlator=eta_s omega=0.5",
    "diffusion T=0.2 noise=1e-6 --nan",
]
FORMAT_2_EXPORTS = [
    "music-viscosity --member 2",
    "music-viscosity --setup dqpm",
]
SAMPLES_PER_FILE = 100


def printed_by(*arguments):
    with redirect_stdout(io.StringIO()) as output, suppress(SystemExit):
        app(list(map(str, arguments)))
    return output.getvalue()


def evaluated(release):
    for table, point in POINTS.items():
        yield from at_point(release, f"{table} {point}", title=table)


def at_point(release, arguments, title):
    for line in printed_by("eval", release, *arguments.split()).splitlines():
        name, value, *_ = line.split()
        with suppress(ValueError):  # a label
            yield f"eval {title} {name}", float(value)


def exported(release, to):
    for arguments in ("music-1d", "music-generic --member 3", "music-viscosity --setup B"):
        format, *options = arguments.split()
        printed_by("export", format, release, "--to", to, "--allow-failed", *options)
    for path in sorted((to / "EOS").rglob("*.*")):
        yield f"export {path.name}", sample_of(np.fromfile(path))


def sample_of(numbers):
    every = len(numbers) // SAMPLES_PER_FILE | 1  # odd, so that it meets every column
    return numbers[::every]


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


def format_2_answers(release, scratch):
    """Return the `answers`, and those to the questions that format 1 cannot be asked."""
    found = answers(release, scratch / "first")
    for arguments in FORMAT_2_POINTS:
        found.update(at_point(release, arguments, title=arguments))
    for index, arguments in enumerate(FORMAT_2_EXPORTS):
        found.update(exported_alone(release, arguments, scratch / str(index)))
    return found | dict([*of_each_model(release), *suppression_with_ingredients(release)])


def exported_alone(release, arguments, to):
    format, *options = arguments.split()
    printed_by("export", format, release, "--to", to, "--allow-failed", *options)
    for path in sorted((to / "EOS").rglob("*.*")):
        yield f"export {arguments} {path.name}", sample_of(np.fromfile(path))


def of_each_model(release):
    t_gev = np.array([0.01, 0.12, 0.16, 0.24, 0.7])
    for member, afterburner in [(2, None), (0, "urqmd")]:
        eos = qgptables.EquationOfState(
            release.name, release.parent, member=member, afterburner=afterburner
        )
        states = {
            "neutral": eos.neutral(t_gev, mu_b=0.75),
            "isentrope": eos.isentrope(t_gev[1:], entropy_per_baryon=30),
            "continued": eos.forward(t_gev, mu_b=0.2, mu_q=0.12, outside="continue"),
        }
        for name, state in states.items():
            yield (
                f"{name} {member} {afterburner}",
                np.array(state[: state._fields.index("status") + 1]),
            )


def suppression_with_ingredients(release):
    potential = qgptables.Potential(a0=1.2, a1=0.1, a2=0.5, a3=2.5, a4=0.6, t_switch=0.16)
    calls = {
        "own": {"potential": potential, "system": "oo_5360", "sigma_abs": 2, "regeneration": 0.05},
        "joint": {"potential": "joint", "system": "pbpb_2760"},
        "paper": {"potential": "paper", "system": "auau_200", "draws": 6},
    }
    for name, call in calls.items():
        raa = qgptables.upsilon_raa(**call, centrality_bins=[0, 30, 60], release_dir=release)
        yield f"upsilon_raa {name}", raa["raa_centrality_bin"].values
