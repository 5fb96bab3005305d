"""Plots of the model across its domain."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from qgptables.core.arrays import Array
from qgptables.core.status import Status
from qgptables.eos.physics import domain
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import solve_neutral
from qgptables.eos.physics.state import State
from qgptables.eos.product.lattice_plots import lattice_plots, temperature_axis
from qgptables.eos.product.stages import all_models
from qgptables.eos.product.tables import status
from qgptables.eos.training.network import SPECIES
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_freeze_out
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.results import fit_from, gas_from
from qgptables.pipeline.product import Evidence, Plot
from qgptables.pipeline.report import plotting

_CHARGES = ("mu_B", "mu_Q", "mu_S")
_THERMAL = ("p/T^4", "e/T^4", "s/T^3")
_STATUS_COLOURS = ("#a8dbb5", "#f7dd8f", "#c0392b")


def plots(evidence: Evidence) -> Iterator[Plot]:
    models = all_models(evidence.settings, evidence.results)
    central = models[0]
    yield Plot(
        "status",
        "Where to trust the tables",
        "The flag `status`, with the other two potentials at zero.",
        _status(central),
    )
    yield from lattice_plots(evidence, models)
    yield Plot(
        "diagonal",
        "Along muB/sqrt(2) = muQ = muS, against the T' expansion",
        "Dashed: the T' expansion of our lattice fit, which the default model takes as a soft prior. Lines stop "
        "where they leave the domain, as muQ nears the pion mass. Pulls are in units of 2% of the expansion.",
        _diagonal(central, fit_from(evidence.results).central),
    )
    yield Plot(
        "planes", "The three (T, mu) planes", "The other two potentials are zero.", _planes(central)
    )
    yield Plot(
        "sound",
        "Heat capacity and speed of sound",
        "At fixed densities, and at fixed n_X/s.",
        _sound(central),
    )
    yield Plot(
        "masses",
        "Quasi-parton masses",
        "They are parameters of the model, not pole masses, and are shown where the hadron gas plays no part.",
        _masses(models),
    )
    if path := evidence.files.get(catalogue.FREEZE_OUT):
        yield Plot(
            "freeze_out",
            "On the freeze-out line of central Au+Au collisions",
            "With n_S = 0 and n_Q = 0.4 n_B. Right: the jump that particlisation into the ideal hadron gas at the "
            "same T and mu would make. We lack STAR's C_BS points and the NEOS tables, which the paper overlays.",
            _freeze_out(models, gas_from(evidence.results), *read_freeze_out(path)),
        )


def _plane(axis: int, t_gev: Array, mu_gev: Array) -> Array:
    """Return the points (mu, T, 4) at which only one chemical potential is not zero."""
    points = np.zeros((len(mu_gev), len(t_gev), 4))
    points[..., 0], points[..., axis + 1] = t_gev, mu_gev[:, None]
    return points


def _thermal(state: State) -> tuple[Array, Array, Array]:
    return state.pressure, state.energy, state.gradient[..., 0]


def _status(model: Model) -> Figure:
    figure, panels = plotting.panels(3, 3)
    t_gev = np.geomspace(*domain.T_RANGE_GEV, 150)
    for axis, axes in enumerate(panels):
        mu_gev = np.linspace(0, domain.BOX_GEV[axis], 60)
        flags = status(model, model(_plane(axis, t_gev, mu_gev)))
        axes.pcolormesh(t_gev, mu_gev, flags, cmap=ListedColormap(_STATUS_COLOURS), vmin=0, vmax=2)
        axes.set_ylabel(f"{_CHARGES[axis]} [GeV]")
        temperature_axis(axes)
    patches = [
        Patch(color=colour, label=s.name.lower())
        for s, colour in zip(Status, _STATUS_COLOURS, strict=True)
    ]
    figure.legend(handles=patches, loc="outside upper center", ncols=3)
    return figure


def _diagonal(model: Model, curves: Curves) -> Figure:
    figure, pairs = plotting.panels_with_pulls(3, 3)
    for ratio, colour in plotting.shades(np.arange(0, 3.6, 0.5).tolist()):
        mu_over_t = ratio * np.array([np.sqrt(0.5), 0.5, 0.5])
        points = np.geomspace(0.06, 0.6, 150)[:, None] * np.r_[1, mu_over_t]
        inside = domain.contains(points)
        t_gev, step = points[:, 0], 1e-4
        below, pressure, above = (
            t_prime.pressure_over_t4(curves, t_gev * np.exp(h), mu_over_t) for h in (-step, 0, step)
        )
        energy = 3 * pressure + (above - below) / (2 * step)
        expansion = (
            pressure,
            energy,
            energy + pressure - t_prime.radial_slope(curves, t_gev, mu_over_t),
        )
        for (main, strip), values, reference in zip(
            pairs, _thermal(model(points[inside])), expansion, strict=True
        ):
            masked = np.full(len(t_gev), np.nan)
            masked[inside] = values
            main.plot(t_gev, masked, color=colour, label=f"{ratio:g}")
            main.plot(t_gev, np.where(inside, reference, np.nan), "k--", linewidth=0.7)
            strip.plot(t_gev, (masked / reference - 1) / 0.02, color=colour, linewidth=1)
    for (main, strip), title in zip(pairs, _THERMAL, strict=True):
        main.set_title(title)
        temperature_axis(strip)
    pairs[0][0].legend(title="|mu|/T", fontsize=8, ncols=2)
    return figure


def _planes(model: Model) -> Figure:
    figure, panels = plotting.panels(9, 3, height=2.9)
    t_gev = np.linspace(0.05, 0.4, 71)
    for axis in range(3):
        mu_gev = np.linspace(0, domain.BOX_GEV[axis], 25)
        thermal = _thermal(model(_plane(axis, t_gev, mu_gev)))
        for axes, values, title in zip(panels[3 * axis :], thermal, _THERMAL, strict=False):
            figure.colorbar(axes.contourf(t_gev, mu_gev, values, levels=20))
            axes.set(title=title, xlabel="T [GeV]", ylabel=f"{_CHARGES[axis]} [GeV]")
    return figure


def _sound(model: Model) -> Figure:
    figure, panels = plotting.panels(6, 3)
    t_gev = np.geomspace(0.05, 0.8, 300)
    for axis in range(3):
        mu_gev = np.linspace(0, domain.BOX_GEV[axis], 5)
        state = model(_plane(axis, t_gev, mu_gev))
        for axes, values, title in [
            (panels[axis], state.heat_capacity, "C_V/T^3"),
            (panels[3 + axis], state.cs2, "cs2"),
        ]:
            for (mu, colour), curve in zip(plotting.shades(mu_gev.tolist()), values, strict=True):
                axes.plot(t_gev, curve, color=colour, label=f"{mu:g}")
            axes.set_title(title)
            temperature_axis(axes)
        panels[axis].legend(title=f"{_CHARGES[axis]} [GeV]", fontsize=8)
    return figure


def _masses(models: Sequence[Model]) -> Figure:
    figure, panels = plotting.panels(3, 3)
    t_gev, mu_gev = np.geomspace(domain.WINDOW_GEV[1], 0.8, 100), np.array([0, 0.3, 0.6])
    masses = np.array([model.with_masses(_plane(0, t_gev, mu_gev))[1] for model in models])
    for species, axes in enumerate(panels):
        for row, (mu, colour) in enumerate(plotting.shades(mu_gev.tolist())):
            plotting.ensemble(axes, t_gev, list(masses[:, row, :, species]), f"{mu:g}", colour)
        axes.set(title=SPECIES[species], ylabel="mass [GeV]")
        temperature_axis(axes)
    panels[0].legend(title="mu_B [GeV]")
    return figure


def _freeze_out(
    models: Sequence[Model], gas: HadronGas, sqrt_s: Array, t_gev: Array, mu_b_gev: Array
) -> Figure:
    figure, (by_energy, by_mu, distance) = plotting.panels(3, 3)
    states = [model(solve_neutral(model, t_gev, mu_b_gev)[0]) for model in models]
    gases = [State(state.points, *gas.derivatives(state.points)) for state in states]
    for axes, x in [(by_energy, sqrt_s), (by_mu, mu_b_gev)]:
        plotting.ensemble(axes, x, [state.c_bs for state in states])
        axes.plot(x, gases[0].c_bs, "k:o", markersize=3, label="hadron gas")
        axes.set_title("C_BS")
    ratios = np.array(
        [
            [
                state.pressure / exact.pressure,
                state.energy / exact.energy,
                state.gradient[:, 1] / exact.gradient[:, 1],
            ]
            for state, exact in zip(states, gases, strict=True)
        ]
    )
    for i, name in enumerate(("p", "e", "nB")):
        plotting.ensemble(
            distance, sqrt_s, list(100 * (ratios[:, i] - 1)), name, plotting.DATA_COLOURS[i]
        )
    by_mu.set_xlabel("mu_B [GeV]")
    distance.set_title("model / hadron gas - 1 [%]")
    for axes in (by_energy, distance):
        plotting.log_x_axis(axes, "sqrt(s_NN) [GeV]", (10, 20, 50, 100, 200))
        axes.legend()
    return figure
