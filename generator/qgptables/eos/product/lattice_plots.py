"""Plots of the model against lattice data."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qgptables.eos.physics.model import Model
from qgptables.eos.physics.susceptibilities import susceptibilities
from qgptables.eos.product.comparisons import COMPARISONS, DENSITY_RATIOS, label, predict
from qgptables.lattice import flavour
from qgptables.lattice.data import catalogue
from qgptables.lattice.data.readers import read_parametrisation
from qgptables.lattice.fit.measurement import Measurement
from qgptables.lattice.product.results import gas_from
from qgptables.pipeline.product import Evidence, Plot
from qgptables.pipeline.report import plotting

_T_GEV = np.geomspace(0.1, 0.8, 130)
_PULLS = (
    "A pull is (model - data) / sqrt(error^2 + (0.02 data)^2); for chi_400, 0.10 replaces 0.02."
)
_BAND = "The band is the members' rms spread."


def temperature_axis(axes: Axes) -> None:
    plotting.log_x_axis(axes, "T [GeV]", (0.03, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.8))


def lattice_plots(evidence: Evidence, models: Sequence[Model]) -> Iterator[Plot]:
    for name, title, quantities, columns in [
        ("thermodynamics", "Thermodynamics at zero density", ("", "entropy", "trace", "cs2"), 4),
        ("second_order", "Second-order susceptibilities", (*flavour.SECOND_ORDER, "us", "c_bs"), 4),
        ("baryon_orders", "Higher baryon susceptibilities", ("BBBB", "B" * 6, "B" * 8), 3),
    ]:
        caption = f"{_BAND} Open points were not trained on. {_PULLS}"
        yield Plot(name, title, caption, _at_zero_density(evidence, models, quantities, columns))
    yield Plot(
        "fourth_order",
        "The other fourth-order susceptibilities",
        f"These have no lattice points: the dashed parametrisation, which has no errors, is a loose prior. {_BAND}",
        _fourth_order(evidence, models),
    )
    for name, condition, neutral in [
        ("finite_density", "mu_S = 0", False),
        ("neutral", "n_S = 0", True),
    ]:
        source = (catalogue.WB_NEUTRAL if neutral else catalogue.WB_FINITE_DENSITY).source
        yield Plot(
            name,
            f"Finite density at {condition} and mu_Q = 0: not trained on",
            f"Lines are the model. Bands, where present, are {source}. {_PULLS}",
            _at_finite_density(evidence, models[0], neutral=neutral),
        )


def _at_zero_density(
    evidence: Evidence, models: Sequence[Model], quantities: Sequence[str], columns: int
) -> Figure:
    figure, pairs = plotting.panels_with_pulls(len(quantities), columns)
    for quantity, (main, strip) in zip(quantities, pairs, strict=True):
        plotting.ensemble(main, _T_GEV, [predict(model, quantity, _T_GEV) for model in models])
        relevant = [c for c in COMPARISONS if c.quantity == quantity and not c.mu_b_over_t]
        for comparison, colour in zip(relevant, plotting.DATA_COLOURS, strict=False):
            if data := comparison.data(evidence.files):
                style = {"marker": "o", "markersize": 2.5, "linestyle": "", "color": colour}
                style["markerfacecolor"] = colour if comparison.trained else "white"
                main.errorbar(
                    data.t_gev, data.value, data.error, elinewidth=0.6, label=_short(data), **style
                )  # type: ignore[arg-type]
                strip.plot(
                    data.t_gev, data.pulls(comparison.predict(models[0], data.t_gev)), **style
                )  # type: ignore[arg-type]
        main.set_title(label(quantity))
        main.legend(fontsize=8)
        temperature_axis(strip)
        strip.set_xlim(_T_GEV[0], _T_GEV[-1])
    return figure


def _short(data: Measurement) -> str:
    return f"{'HotQCD' if 'HotQCD' in data.source else 'WB'} {data.source.rpartition(':')[2]}"


def _fourth_order(evidence: Evidence, models: Sequence[Model]) -> Figure:
    names = flavour.FOURTH_ORDER[1:]
    figure, panels = plotting.panels(len(names), 4, height=2.5)
    values = [susceptibilities(model, _T_GEV) for model in models]
    cold, fitted = _T_GEV[_T_GEV < 0.145], _T_GEV[(_T_GEV > 0.135) & (_T_GEV < 0.5)]
    path = evidence.files.get(catalogue.PARAMETRISATION)
    for charges, axes in zip(names, panels, strict=True):
        plotting.ensemble(axes, _T_GEV, [chi[charges] for chi in values])
        axes.plot(
            cold, gas_from(evidence.results).susceptibility(charges, cold), "k:", label="hadron gas"
        )
        axes.axhline(
            flavour.weights(charges) @ flavour.STEFAN_BOLTZMANN,
            color="0.6",
            linewidth=0.8,
            label="free gas",
        )
        if path:
            prior = read_parametrisation(path, fitted)[charges]
            axes.plot(fitted, prior, "--", color=plotting.DATA_COLOURS[0], label="arXiv:1902.06723")
        axes.set_title(label(charges))
        temperature_axis(axes)
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="lower right", bbox_to_anchor=(0.8, 0.07)
    )
    return figure


def _at_finite_density(evidence: Evidence, model: Model, *, neutral: bool) -> Figure:
    relevant = [c for c in COMPARISONS if c.mu_b_over_t and c.neutral == neutral]
    quantities = list(dict.fromkeys(c.quantity for c in relevant))
    figure, pairs = plotting.panels_with_pulls(len(quantities), len(quantities))
    colours, t_gev = dict(plotting.shades(DENSITY_RATIOS)), np.linspace(0.135, 0.275, 57)
    for comparison in relevant:
        (main, strip), colour = (
            pairs[quantities.index(comparison.quantity)],
            colours[comparison.mu_b_over_t],
        )
        main.plot(
            t_gev,
            comparison.predict(model, t_gev),
            color=colour,
            label=f"{comparison.mu_b_over_t:g}",
        )
        if data := comparison.data(evidence.files):
            main.fill_between(
                data.t_gev,
                data.value - data.error,
                data.value + data.error,
                color=colour,
                alpha=0.2,
                linewidth=0,
            )
            strip.plot(
                data.t_gev,
                data.pulls(comparison.predict(model, data.t_gev)),
                color=colour,
                linewidth=1,
            )
        main.set_title(label(comparison.quantity))
        strip.set_xlabel("T [GeV]")
    pairs[0][0].legend(title="muB/T", fontsize=8, ncols=2)
    return figure
