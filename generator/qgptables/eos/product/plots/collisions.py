"""Plots of neutral matter along the lines that a collision follows."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.core.units import to_per_fm3
from qgptables.eos.physics.cumulants import baryon_cumulants
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.neutrality import CHARGE_PER_BARYON
from qgptables.eos.physics.state import State
from qgptables.eos.product.choice import Models
from qgptables.eos.product.plots.labels import COLLISION_ENERGY, LABELS, MU_B, TEMPERATURE
from qgptables.eos.product.results import gas_to_compare
from qgptables.eos.product.surfaces import (
    common_reach_gev,
    energy_gev_fm3,
    equal_energy_surfaces,
    excess_over_gas,
    isentrope,
    neutral_state,
)
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_freeze_out
from qgptables.lattice.hadrons.gas import HadronGas
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting

_NEUTRAL = f"With n_S = 0 and n_Q = {CHARGE_PER_BARYON} n_B."
_LINE_STYLES = ("-", "--", ":", "-.")  # of the default model, and then of the matched ones

_ENTROPIES_PER_BARYON = (420, 144, 51, 30, 17.5)  # from sqrt(s) = 200 down to 7.7 GeV
_ISENTROPE_T_GEV = np.geomspace(0.08, 0.4, num=90)
_SMOOTHNESS_T_GEV = np.linspace(0.1, 0.22, num=241)
_SMOOTHNESS_ENTROPIES = (51, 17.5)
_PLOTTED_SWITCHES_GEV_FM3 = (0.35, 0.5)
_SMOOTHNESS_SHARES = np.array([0, 0.75])  # of the largest mu_B

# The chiral crossover of neutral matter, T_c (1 - kappa (mu_B/T_c)^2): arXiv:1812.08235.
_CROSSOVER_GEV = 0.1565
_CROSSOVER_ERROR_GEV = 0.0015
_KAPPA = 0.012
_KAPPA_ERROR = 0.004
_CROSSOVER_UNTIL_MU_B_GEV = 0.3

_SWITCHES_GEV_FM3 = (0.18, 0.26, 0.35, 0.5)
_LINEAR_WITHIN_PERCENT = 1
_AFTERBURNERS = {"smash": "SMASH", "smash33": "SMASH 3.3", "urqmd": "UrQMD"}


def energy_axis(axes: Axes) -> None:
    plotting.log_x_axis(axes, COLLISION_ENERGY, ticks=(10, 20, 50, 100, 200))


def collision_plots(built: Built, models: Sequence[Model]) -> Iterator[Plot]:
    results = built.results
    central = models[0]
    stored = Models(results)
    centrals = {"default": central} | {
        _AFTERBURNERS.get(name, name): stored.chosen(0, name).model for name in stored.afterburners
    }
    gases = {name: gas_to_compare(model, results) for name, model in centrals.items()}
    yield Plot(
        "isentropes",
        "Isentropes, and the speed of sound along them",
        f"{_NEUTRAL} A line stops where it leaves the domain.",
        _isentropes(centrals),
    )
    yield Plot(
        "smoothness",
        "The speed of sound and the kurtosis of every member",
        f"{_NEUTRAL} The central model is black, and the grid is 0.5 MeV. None of the models has a "
        "critical point, so a spike or a second dip here would be an artefact.",
        _smoothness(models),
    )
    if stored.afterburners and stored.matching:
        name = stored.afterburners[-1]
        for switch in _PLOTTED_SWITCHES_GEV_FM3:
            matched = [stored.chosen(member, name, switch).model for member in range(len(models))]
            yield Plot(
                f"smoothness_matched_{switch:g}".replace(".", "_"),
                f"The same for the model matched to {name}, up to e = {switch:g} GeV/fm^3",
                "In dense matter cs2 must rise steeply from the gas's value, to rejoin the default "
                "model. The kurtosis swings there, which is why `eos_matched` does not hold it.",
                _smoothness(matched),
            )
    yield Plot(
        "crossover",
        "The pseudo-critical line",
        f"{_NEUTRAL} The model has no chiral condensate. Its line keeps the energy density that it "
        f"has at T = {_CROSSOVER_GEV} GeV and mu = 0, as the lattice's does (arXiv:1812.08235). "
        "The model's bands are the members' rms spread.",
        _crossover(models),
    )
    if path := built.files.get(catalogue.FREEZE_OUT):
        yield Plot(
            "cumulants",
            "Net-baryon cumulant ratios on the freeze-out line",
            f"{_NEUTRAL} The band is the members' rms spread. These are grand-canonical, with no "
            "acceptance cuts, so they are not the net-proton ratios that experiments measure.",
            _cumulants(models, gases["default"], path),
        )
    yield Plot(
        "switching",
        "Each model against each gas, on the switching surfaces",
        f"{_NEUTRAL} A sampler that takes a surface's T and mu loses this much of it. Solid lines "
        "are e, dashed ones p and dotted ones nB. The scale is linear within "
        f"{_LINEAR_WITHIN_PERCENT}%, and logarithmic beyond.",
        _switching(centrals, gases),
    )


def _isentropes(models: Mapping[str, Model]) -> Figure:
    figure, (plane, sound) = plotting.panels(2, columns=2, height=4.5)
    for index, (name, model) in enumerate(models.items()):
        style = _LINE_STYLES[index % len(_LINE_STYLES)]
        for ratio, colour in plotting.shades(_ENTROPIES_PER_BARYON):
            state = isentrope(model, _ISENTROPE_T_GEV, ratio)
            label = f"{ratio:g}" if index == 0 else None
            plane.plot(state.points[:, 1], state.t_gev, style, color=colour, label=label)
            sound.plot(state.t_gev, state.cs2, style, color=colour, linewidth=1)
        sound.plot([], [], style, color="k", label=f"{name} model")
    plane.set(xlabel=MU_B, ylabel=TEMPERATURE)
    plane.legend(title="$s/n_B$")
    sound.set(xlabel=TEMPERATURE, ylabel=LABELS["cs2"])
    sound.legend()
    return figure


def _smoothness(models: Sequence[Model]) -> Figure:
    """Each column is one line through the phase diagram, and each curve one model."""
    t_gev = _SMOOTHNESS_T_GEV
    lines: dict[str, Callable[[Model], State]] = {
        f"$s/n_B$ = {ratio:g}": partial(isentrope, t_gev=t_gev, entropy_per_baryon=ratio)
        for ratio in _SMOOTHNESS_ENTROPIES
    }
    for mu_b_gev in _SMOOTHNESS_SHARES * common_reach_gev(models[0]):
        title = rf"$\mu_B$ = {mu_b_gev:g} GeV"
        lines[title] = partial(neutral_state, t_gev=t_gev, mu_b_gev=mu_b_gev)
    labels = (LABELS["cs2"], "$dc_s^2/dT$ (1/GeV)", r"$\chi_4^B/\chi_2^B$")
    figure, panels = plotting.panels(len(labels) * len(lines), columns=len(lines), height=2.8)
    for index, (title, line) in enumerate(lines.items()):
        column = panels[index :: len(lines)]
        for member, model in reversed(list(enumerate(models))):
            state = line(model)
            if len(state.t_gev) < 2:  # the domain does not hold this line
                continue
            chi = baryon_cumulants(model, state)
            curves = (state.cs2, np.gradient(state.cs2, state.t_gev), chi.chi_b4 / chi.chi_b2)
            for axes, curve in zip(column, curves, strict=True):
                axes.plot(state.t_gev, curve, color=f"C{member}" if member else "k", linewidth=0.9)
        column[0].set_title(title)
        for axes, label in zip(column, labels, strict=True):
            axes.set(xlabel=TEMPERATURE, ylabel=label)
    return figure


def _crossover(models: Sequence[Model]) -> Figure:
    figure, (plane, entropy, sound) = plotting.panels(3, columns=3)
    mu_b_gev = np.linspace(0, common_reach_gev(models[0]), num=17)
    lines = []
    for model in models:
        energy = energy_gev_fm3(model(np.array([[_CROSSOVER_GEV, 0, 0, 0]])))
        lines.append(equal_energy_surfaces(model, energy, mu_b_gev))
    plotting.ensemble(plane, mu_b_gev, [line.t_gev[0] for line in lines])
    entropies = [to_per_fm3(line.entropy_over_t3 * line.t_gev**3)[0] for line in lines]
    plotting.ensemble(entropy, mu_b_gev, entropies)
    plotting.ensemble(sound, mu_b_gev, [line.cs2[0] for line in lines])

    known_gev = np.linspace(0, _CROSSOVER_UNTIL_MU_B_GEV)
    lever_gev = known_gev**2 / _CROSSOVER_GEV
    t_gev = _CROSSOVER_GEV - _KAPPA * lever_gev
    error_gev = np.hypot(_CROSSOVER_ERROR_GEV, _KAPPA_ERROR * lever_gev)
    edges_gev = (t_gev - error_gev, t_gev + error_gev)
    colour = plotting.DATA_COLOURS[0]
    plane.fill_between(known_gev, *edges_gev, color=colour, alpha=0.3, linewidth=0, label="HotQCD")
    plane.legend()
    for axes, label in [(plane, TEMPERATURE), (entropy, "$s$ (fm$^{-3}$)"), (sound, LABELS["cs2"])]:
        axes.set(xlabel=MU_B, ylabel=label)
    return figure


def _cumulants(models: Sequence[Model], gas: HadronGas, path: Path) -> Figure:
    sqrt_s_gev, t_gev, mu_b_gev = read_freeze_out(path)
    inside = mu_b_gev <= common_reach_gev(models[0])
    states = [neutral_state(model, t_gev[inside], mu_b_gev[inside]) for model in models]
    ratios = [_cumulant_ratios(*pair) for pair in zip(models, states, strict=True)]
    # In a Boltzmann gas of baryons, the even cumulants are all equal, and so are the odd ones.
    _, gradient, hessian = gas.derivatives(states[0].points)
    odd_over_even = gradient[:, 1] / hessian[:, 1, 1]
    baselines = (odd_over_even, odd_over_even, np.ones_like(odd_over_even))

    figure, panels = plotting.panels(3, columns=3)
    for axes, label, baseline in zip(panels, ratios[0], baselines, strict=True):
        plotting.ensemble(axes, sqrt_s_gev[inside], [each[label] for each in ratios])
        axes.plot(sqrt_s_gev[inside], baseline, "k:o", markersize=3, label="Boltzmann hadron gas")
        axes.set_ylabel(label)
        energy_axis(axes)
    panels[0].legend()
    return figure


def _cumulant_ratios(model: Model, state: State) -> dict[str, Array]:
    chi = baryon_cumulants(model, state)
    return {
        r"$\chi_1^B/\chi_2^B$": state.baryons_over_t3 / chi.chi_b2,
        r"$\chi_3^B/\chi_2^B$": chi.chi_b3 / chi.chi_b2,
        r"$\chi_4^B/\chi_2^B$": chi.chi_b4 / chi.chi_b2,
    }


def _switching(models: Mapping[str, Model], gases: Mapping[str, HadronGas]) -> Figure:
    figure, panels = plotting.panels(len(models) * len(gases), columns=len(gases))
    remaining = iter(panels)
    for model_name, model in models.items():
        mu_b_gev = np.linspace(0, common_reach_gev(model), num=33)
        state = equal_energy_surfaces(model, np.array(_SWITCHES_GEV_FM3), mu_b_gev)
        for gas_name, gas in gases.items():
            axes = next(remaining)
            percents = {name: 100 * each for name, each in excess_over_gas(state, gas).items()}
            for row, (energy, colour) in enumerate(plotting.shades(_SWITCHES_GEV_FM3)):
                axes.plot(mu_b_gev, percents["e"][row], color=colour, label=f"{energy:g}")
                axes.plot(mu_b_gev, percents["p"][row], "--", color=colour, linewidth=1)
                axes.plot(mu_b_gev, percents["nB"][row], ":", color=colour, linewidth=1)
            axes.set_yscale("symlog", linthresh=_LINEAR_WITHIN_PERCENT)
            axes.yaxis.set_major_formatter("{x:g}")
            title = f"{model_name} model\nagainst {gas_name} gas"
            axes.set(title=title, xlabel=MU_B, ylabel="excess over the gas (%)", ylim=(-100, 100))
    panels[0].legend(title="$e$ (GeV/fm$^3$)", fontsize=8, ncols=2, loc="upper center")
    return figure
