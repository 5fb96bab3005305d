"""Plots of the model across its domain."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.eos.physics.regions import points_at
from qgptables.eos.physics.spec import MASS_NETWORKS
from qgptables.eos.physics.state import State, gas_state
from qgptables.eos.product.plots.collisions import collision_plots, energy_axis
from qgptables.eos.product.plots.labels import LABELS, MASSES, MU_B, POTENTIALS, TEMPERATURE
from qgptables.eos.product.plots.lattice import lattice_plots, temperature_axis
from qgptables.eos.product.plots.status import status_plot
from qgptables.eos.product.results import all_models, gas_to_compare
from qgptables.eos.product.surfaces import box_plane, excess_over_gas, neutral_state
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_freeze_out
from qgptables.lattice.fit import t_prime
from qgptables.lattice.fit.curves import Curves
from qgptables.lattice.flavour import CHARGES, PRESSURE
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.lattice.product.results import curves_from
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting

_THERMAL = (LABELS[PRESSURE], LABELS["energy"], LABELS["entropy"])
_COLDEST_GEV = 0.05
_PLANES_UNTIL_GEV = 0.4
_DIAGONAL = np.array([np.sqrt(0.5), 0.5, 0.5])
_DIAGONAL_RANGE_GEV = (0.06, 0.6)
_DIAGONAL_MU_OVER_T = (0, 0.5, 1, 1.5, 2, 2.5, 3, 3.5)
_PULL_UNIT = 0.02
_LOG_T_STEP = 1e-4  # of the difference that gives the expansion's energy density


def plots(built: Built) -> Iterator[Plot]:
    models = all_models(built.results)
    central = models[0]
    settings = built.settings
    yield status_plot(central)
    yield from lattice_plots(built, models)
    yield Plot(
        "diagonal",
        "Along muB/sqrt(2) = muQ = muS, against the T' expansion",
        "Dashed: the T' expansion of our lattice fit, which the default model takes as a soft "
        "prior. Lines stop where they leave the domain, as muQ nears the pion mass. Pulls are in "
        f"units of {_PULL_UNIT:.0%} of the expansion.",
        _diagonal(central, curves_from(built.results), settings.loss.t_prime.shift_bounds),
    )
    yield Plot(
        "planes",
        "The three (T, mu) planes",
        "The other two potentials are zero.",
        _planes(central),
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
        "They are parameters of the model, not pole masses, and are shown where the hadron gas "
        "plays no part.",
        _masses(models, from_gev=settings.window.t_range_gev[1]),
    )
    yield from collision_plots(built, models)
    if path := built.files.get(catalogue.FREEZE_OUT):
        yield Plot(
            "freeze_out",
            "On the freeze-out line of central Au+Au collisions",
            f"With n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B. Right: the jump that particlisation "
            "into the ideal hadron gas at the same T and mu would make. We lack STAR's C_BS points "
            "and the NEOS tables, which the paper overlays.",
            _freeze_out(models, gas_to_compare(central, built.results), path),
        )


def _thermal(state: State) -> Array:
    return np.array([state.pressure_over_t4, state.energy_over_t4, state.entropy_over_t3])


def _diagonal(model: Model, curves: Curves, shift_bounds: tuple[float, float]) -> Figure:
    figure, pairs = plotting.panels_with_pulls(3, columns=3)
    t_gev = np.geomspace(*_DIAGONAL_RANGE_GEV, num=150)
    for ratio, colour in plotting.shades(_DIAGONAL_MU_OVER_T):
        points = points_at(t_gev, ratio * _DIAGONAL)
        inside = model.domain.contains(points)
        thermal = np.full((len(_THERMAL), len(t_gev)), np.nan)
        thermal[:, inside] = _thermal(model(points[inside]))
        expansion = _expansion(curves, t_gev, ratio * _DIAGONAL, shift_bounds)
        for (main, strip), values, reference in zip(pairs, thermal, expansion, strict=True):
            main.plot(t_gev, values, color=colour, label=f"{ratio:g}")
            main.plot(t_gev, np.where(inside, reference, np.nan), "k--", linewidth=0.7)
            strip.plot(t_gev, (values / reference - 1) / _PULL_UNIT, color=colour, linewidth=1)
    for (main, strip), label in zip(pairs, _THERMAL, strict=True):
        main.set_ylabel(label)
        temperature_axis(strip)
    first_panel, _ = pairs[0]
    first_panel.legend(title=r"$|\mu|/T$", fontsize=8, ncols=2)
    return figure


def _expansion(
    curves: Curves, t_gev: Array, mu_over_t: Array, shift_bounds: tuple[float, float]
) -> Array:
    """Return the T' expansion's values of `_THERMAL`."""
    colder, pressure, hotter = (
        t_prime.pressure_over_t4(curves, t_gev * factor, mu_over_t, shift_bounds=shift_bounds)
        for factor in np.exp([-_LOG_T_STEP, 0, _LOG_T_STEP])
    )
    energy = 3 * pressure + (hotter - colder) / (2 * _LOG_T_STEP)
    mu_times_n = t_prime.radial_slope(curves, t_gev, mu_over_t, shift_bounds=shift_bounds)
    return np.array([pressure, energy, energy + pressure - mu_times_n])


def _planes(model: Model) -> Figure:
    figure, panels = plotting.panels(9, columns=3, height=2.9)
    t_gev = np.linspace(_COLDEST_GEV, _PLANES_UNTIL_GEV, num=71)
    for charge, potential in enumerate(POTENTIALS):
        mu_gev, points = box_plane(model, charge, t_gev, lines=25)
        row = panels[3 * charge : 3 * (charge + 1)]
        for axes, values, title in zip(row, _thermal(model(points)), _THERMAL, strict=True):
            figure.colorbar(axes.contourf(t_gev, mu_gev, values, levels=20))
            axes.set(title=title, xlabel=TEMPERATURE, ylabel=potential)
    return figure


def _sound(model: Model) -> Figure:
    figure, panels = plotting.panels(6, columns=3)
    t_gev = np.geomspace(_COLDEST_GEV, model.domain.t_range_gev[1], num=300)
    for charge, potential in enumerate(POTENTIALS):
        mu_gev, points = box_plane(model, charge, t_gev, lines=5)
        state = model(points)
        quantities = {"heat_capacity": state.heat_capacity_over_t3, "cs2": state.cs2}
        column = panels[charge::3]
        for axes, (name, curves) in zip(column, quantities.items(), strict=True):
            for (mu, colour), curve in zip(plotting.shades(mu_gev.tolist()), curves, strict=True):
                axes.plot(t_gev, curve, color=colour, label=f"{mu:g}")
            axes.set_ylabel(LABELS[name])
            temperature_axis(axes)
        column[0].legend(title=potential, fontsize=8)
    return figure


def _masses(models: Sequence[Model], *, from_gev: float) -> Figure:
    figure, panels = plotting.panels(3, columns=3)
    central = models[0]
    t_gev = np.geomspace(from_gev, central.domain.t_range_gev[1], num=100)
    mu_b_gev, points = box_plane(central, CHARGES.index("B"), t_gev, lines=3)
    masses_gev = [model.with_masses(points)[1] for model in models]
    for species, axes in zip(MASS_NETWORKS, panels, strict=True):
        for line, (mu, colour) in enumerate(plotting.shades(mu_b_gev.tolist())):
            curves = [masses[species][line] for masses in masses_gev]
            plotting.ensemble(axes, t_gev, curves, f"{mu:g}", colour)
        axes.set_ylabel(MASSES[species])
        temperature_axis(axes)
    panels[0].legend(title=MU_B)
    return figure


def _freeze_out(models: Sequence[Model], gas: HadronGas, path: Path) -> Figure:
    sqrt_s_gev, t_gev, mu_b_gev = read_freeze_out(path)
    inside = mu_b_gev <= models[0].domain.box.mu_b_gev
    sqrt_s_gev, t_gev, mu_b_gev = (column[inside] for column in (sqrt_s_gev, t_gev, mu_b_gev))
    states = [neutral_state(model, t_gev, mu_b_gev) for model in models]
    ideal = gas_state(gas, states[0].points)

    figure, (by_energy, by_mu, jumps) = plotting.panels(3, columns=3)
    for axes, x in [(by_energy, sqrt_s_gev), (by_mu, mu_b_gev)]:
        plotting.ensemble(axes, x, [state.c_bs for state in states])
        axes.plot(x, ideal.c_bs, "k:o", markersize=3, label="hadron gas")
        axes.set_ylabel(LABELS["c_bs"])
    by_mu.set_xlabel(MU_B)

    excesses = [excess_over_gas(state, gas) for state in states]
    labels = {"p": "$p$", "e": "$e$", "nB": "$n_B$"}
    for (name, label), colour in zip(labels.items(), plotting.DATA_COLOURS, strict=False):
        percents = [100 * excess[name] for excess in excesses]
        plotting.ensemble(jumps, sqrt_s_gev, percents, label, colour)
    jumps.set_ylabel("excess over the hadron gas (%)")
    for axes in (by_energy, jumps):
        energy_axis(axes)
        axes.legend()
    return figure
