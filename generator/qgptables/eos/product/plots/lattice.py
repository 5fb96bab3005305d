"""Plots of the model against lattice data."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.core.arrays import Array
from qgptables.eos.physics.model import Model
from qgptables.eos.physics.susceptibilities import HIGHER_ORDER, susceptibilities
from qgptables.eos.product.comparisons import COMPARISONS, DENSITY_RATIOS, predict
from qgptables.eos.product.plots.labels import TEMPERATURE, label
from qgptables.eos.product.results import gas_to_compare
from qgptables.lattice import flavour
from qgptables.lattice.data import catalogue, fourth_order
from qgptables.lattice.data.readers import read_parametrisation
from qgptables.lattice.fit.measurement import Measurement
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting

_COLDEST_GEV = 0.1
_GAS_UNTIL_GEV = 0.145
_PARAMETRISATION_RANGE_GEV = (0.135, 0.5)
_FINITE_DENSITY_RANGE_GEV = (0.135, 0.275)
_TICKS_GEV = (0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1)
_PULLS = (
    "A pull is (model - data) / sqrt(error^2 + (0.02 data)^2); for chi_4^B, 0.10 replaces 0.02."
)
_BAND = "The band is the members' rms spread."


def temperature_axis(axes: Axes) -> None:
    plotting.log_x_axis(axes, TEMPERATURE, _TICKS_GEV)


def lattice_plots(built: Built, models: Sequence[Model]) -> Iterator[Plot]:
    def at_zero_density(name: str, title: str, quantities: Sequence[str]) -> Plot:
        caption = f"{_BAND} Open points were not trained on. {_PULLS}"
        return Plot(name, title, caption, _at_zero_density(built, models, quantities))

    def at_finite_density(name: str, condition: str, source: str, *, neutral: bool) -> Plot:
        return Plot(
            name,
            f"Finite density at {condition} and mu_Q = 0: not trained on",
            f"Lines are the model. Bands, where present, are {source}. {_PULLS}",
            _at_finite_density(built, models[0], neutral=neutral),
        )

    thermal = (flavour.PRESSURE, "entropy", "trace", "cs2")
    second_order = (*flavour.SECOND_ORDER, "us", "c_bs")
    yield at_zero_density("thermodynamics", "Thermodynamics at zero density", thermal)
    yield at_zero_density("second_order", "Second-order susceptibilities", second_order)
    yield at_zero_density(
        "baryon_orders", "Higher baryon susceptibilities", ("BBBB", *HIGHER_ORDER)
    )
    yield Plot(
        "fourth_order",
        "The other fourth-order susceptibilities",
        f"The points are from {fourth_order.SOURCE}. The dashed parametrisation, which has no "
        f"errors, is a loose prior. {_BAND}",
        _fourth_order(built, models),
    )
    source = catalogue.WB_FINITE_DENSITY.source
    yield at_finite_density("finite_density", "mu_S = 0", source, neutral=False)
    yield at_finite_density("neutral", "n_S = 0", catalogue.WB_NEUTRAL.source, neutral=True)


def _temperatures(model: Model) -> Array:
    return np.geomspace(_COLDEST_GEV, model.domain.t_range_gev[1], num=130)


def _at_zero_density(built: Built, models: Sequence[Model], quantities: Sequence[str]) -> Figure:
    central = models[0]
    t_gev = _temperatures(central)
    figure, pairs = plotting.panels_with_pulls(len(quantities), columns=min(len(quantities), 4))
    for quantity, (main, strip) in zip(quantities, pairs, strict=True):
        curves = [predict(model, quantity, t_gev) for model in models]
        plotting.ensemble(main, t_gev, curves)
        relevant = [
            each for each in COMPARISONS if each.quantity == quantity and not each.mu_b_over_t
        ]
        for comparison, colour in zip(relevant, plotting.DATA_COLOURS, strict=False):
            data = comparison.data(built.files, central.domain)
            if data is None:
                continue
            style: dict[str, Any] = {
                "marker": "o",
                "markersize": 2.5,
                "linestyle": "",
                "color": colour,
                "markerfacecolor": colour if comparison.evidence == "fitted" else "white",
            }
            source = _short_source(data)
            main.errorbar(data.t_gev, data.value, data.error, elinewidth=0.6, label=source, **style)
            strip.plot(data.t_gev, data.pulls(comparison.predict(central, data.t_gev)), **style)
        main.set_ylabel(label(quantity))
        rises = curves[0][-1] > curves[0].mean()
        main.legend(fontsize=8, loc="lower right" if rises else "upper right")
        temperature_axis(strip)
        strip.set_xlim(t_gev[0], t_gev[-1])
    return figure


def _short_source(data: Measurement) -> str:
    collaboration = "HotQCD" if "HotQCD" in data.source else "WB"
    arxiv_number = data.source.rpartition(":")[2]
    return f"{collaboration} {arxiv_number}"


def _fourth_order(built: Built, models: Sequence[Model]) -> Figure:
    names = [name for name in flavour.FOURTH_ORDER if name != "BBBB"]
    t_gev = _temperatures(models[0])
    values = [susceptibilities(model, t_gev) for model in models]
    gas = gas_to_compare(models[0], built.results)
    cold_gev = t_gev[t_gev < _GAS_UNTIL_GEV]
    low, high = _PARAMETRISATION_RANGE_GEV
    prior_gev = t_gev[(t_gev > low) & (t_gev < high)]
    path = built.files.get(catalogue.PARAMETRISATION)
    prior = read_parametrisation(path, prior_gev) if path else None

    measured = {data.quantity: data for data in fourth_order.MEASUREMENTS}

    figure, panels = plotting.panels(len(names), columns=4, height=2.5)
    for name, axes in zip(names, panels, strict=True):
        plotting.ensemble(axes, t_gev, [chi[name] for chi in values])
        axes.plot(cold_gev, gas.susceptibility(name, cold_gev), "k:", label="hadron gas")
        free = flavour.weights(name) @ flavour.STEFAN_BOLTZMANN
        axes.axhline(free, color="0.6", linewidth=0.8, label="free gas")
        if prior:
            colour = plotting.DATA_COLOURS[0]
            axes.plot(prior_gev, prior[name], "--", color=colour, label="arXiv:1902.06723")
        data = measured[name]
        axes.errorbar(data.t_gev, data.value, data.error, fmt="ko", markersize=3, label="lattice")
        axes.set_ylabel(label(name))
        temperature_axis(axes)
    handles, labels = panels[0].get_legend_handles_labels()
    figure.legend(handles, labels, loc="lower right", bbox_to_anchor=(0.8, 0.07))
    return figure


def _at_finite_density(built: Built, model: Model, *, neutral: bool) -> Figure:
    relevant = [each for each in COMPARISONS if each.mu_b_over_t and each.neutral == neutral]
    quantities = list(dict.fromkeys(each.quantity for each in relevant))
    colours = dict(plotting.shades(DENSITY_RATIOS))
    t_gev = np.linspace(*_FINITE_DENSITY_RANGE_GEV, num=57)

    figure, pairs = plotting.panels_with_pulls(len(quantities), columns=len(quantities))
    for comparison in relevant:
        main, strip = pairs[quantities.index(comparison.quantity)]
        colour = colours[comparison.mu_b_over_t]
        inside = comparison.is_inside(model.domain, t_gev)
        curve = np.full(len(t_gev), np.nan)
        curve[inside] = comparison.predict(model, t_gev[inside])
        main.plot(t_gev, curve, color=colour, label=rf"$\mu_B/T$ = {comparison.mu_b_over_t:g}")
        if data := comparison.data(built.files, model.domain):
            band = (data.value - data.error, data.value + data.error)
            main.fill_between(data.t_gev, *band, color=colour, alpha=0.2, linewidth=0)
            pulls = data.pulls(comparison.predict(model, data.t_gev))
            strip.plot(data.t_gev, pulls, color=colour, linewidth=1)
        main.set_ylabel(label(comparison.quantity))
        strip.set_xlabel(TEMPERATURE)
    plotting.legend_above(figure)
    return figure
