"""The report's pages on the heavy-quark potential."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from qgptables.core.arrays import Array
from qgptables.heavy_quark import catalogue
from qgptables.heavy_quark.checks import emulated_and_true
from qgptables.heavy_quark.collisions import SYSTEMS
from qgptables.heavy_quark.fit_stages import CLOSURE, PREDICTIVE, data_sets, draws_from, fit_from
from qgptables.heavy_quark.potential import (
    PAPER_BEST_FIT,
    PAPER_MOCK,
    PARAMETERS,
    Potential,
    cornell,
)
from qgptables.heavy_quark.schemas import QUANTILES
from qgptables.heavy_quark.suppression import UPSILONS
from qgptables.heavy_quark.tables import potential_quantiles, raa_curves
from qgptables.pipeline.product import Evidence, Plot
from qgptables.pipeline.report import plotting
from qgptables.store.result import Results

_T_GEV, _R_FM = 0.3, np.linspace(0.08, 1.3, 50)
_BANDS = "Bands hold 68% and 95%."


def plots(evidence: Evidence) -> Iterator[Plot]:
    results = evidence.results
    caption = f"The joint posterior through the Schroedinger equation. {_BANDS} Error bars leave out global errors."
    yield Plot("raa", "Upsilon suppression against data", caption, _raa(evidence))
    caption = f"At T = {_T_GEV} GeV. {_BANDS} The T-matrix curve is a model fitted to HotQCD data, not lattice points."
    yield Plot("potential", "The potential", caption, _potentials(evidence))
    caption = "Red is joint and blue is paper. Contours hold 68% and 95%; crosses mark the paper's best fit."
    yield Plot("corner", "The posterior", caption, _corner(evidence))
    yield Plot(
        "systems",
        "Each collision system on its own",
        "Marginal posteriors, across the prior.",
        _systems(evidence),
    )
    yield Plot("traces", "Traces of the joint fit", "Four of the chains.", _traces(results))
    yield Plot(
        "emulator",
        "Emulator against truth",
        "Potentials that no emulator was trained on.",
        _emulator(results),
    )
    caption = "Left: where the truth falls in the posteriors of noisy mock data; flat is right. Others: the paper's mock."
    yield Plot("closure", "Closure tests", caption, _closure(results))


def _bands(axes: Axes, x: Array, quantiles: Array, colour: str, label: str) -> None:
    axes.plot(x, quantiles[2], color=colour, label=label)
    for low in (0, 1):
        axes.fill_between(
            x, quantiles[low], quantiles[-1 - low], color=colour, alpha=0.18, linewidth=0
        )


def _raa(evidence: Evidence) -> Figure:
    figure, panels = plotting.panels(6, 3)
    for index, (name, system) in enumerate(SYSTEMS.items()):
        grids = (np.linspace(3, system.participants(0), 80), np.linspace(0, system.pt_max_gev, 30))
        curves = raa_curves(evidence.results[PREDICTIVE].arrays["raa"][:, index], name, *grids)
        for axes, x, curve, label in zip(
            panels[index::3], grids, curves, ("N_part", "pT [GeV]"), strict=True
        ):
            for i, state in enumerate(UPSILONS):
                _bands(axes, x, np.quantile(curve[:, i], QUANTILES, axis=0), f"C{i}", state)
            axes.set(title=name, xlabel=label, ylabel="R_AA", ylim=(0, 1.3))
    for data in data_sets(evidence.settings, evidence.files):
        axes = panels[list(SYSTEMS).index(data.system) + 3 * (data.axis == "pt")]
        axes.errorbar(
            data.centres(),
            data.raa,
            data.error,
            fmt="o",
            markersize=3,
            color=f"C{UPSILONS.index(data.state)}",
        )
    panels[0].legend()
    return figure


def _draw_potentials(
    panels: list[Axes], draws: dict[str, Array], reference: Potential, label: str
) -> None:
    for (name, values), colour in zip(
        draws.items(), (plotting.MODEL_COLOUR, plotting.DATA_COLOURS[0]), strict=False
    ):
        for axes, quantiles in zip(panels, potential_quantiles(values, _T_GEV, _R_FM), strict=True):
            _bands(axes, _R_FM, quantiles, colour, name)
    for axes, curve, title in zip(
        panels, reference(_T_GEV, _R_FM), ("V_R [GeV]", "V_I [GeV]"), strict=True
    ):
        axes.plot(_R_FM, curve, "k--", label=label)
        axes.set(title=title, xlabel="r [fm]")
    panels[0].plot(_R_FM, cornell(_R_FM), "k:", label="vacuum")


def _potentials(evidence: Evidence) -> Figure:
    figure, panels = plotting.panels(2, 2, height=4.2)
    draws = {fit: draws_from(evidence.results, fit) for fit in ("joint", "paper")}
    _draw_potentials(panels, draws, PAPER_BEST_FIT, "the paper's best fit")
    if path := evidence.files.get(catalogue.T_MATRIX):
        rows = np.loadtxt(path)
        rows = rows[(rows[:, 0] >= _R_FM[0]) & (rows[:, 0] <= _R_FM[-1])]
        panels[0].plot(
            rows[:, 0],
            rows[:, 3],
            color=plotting.DATA_COLOURS[1],
            label="T-matrix model at 0.293 GeV, arXiv:2310.18864",
        )
    panels[0].legend()
    return figure


def _corner(evidence: Evidence) -> Figure:
    figure, bounds = Figure((13, 11)), evidence.settings.prior.bounds().T
    figure.subplots_adjust(0.06, 0.05, 0.98, 0.98, wspace=0.22, hspace=0.15)
    for row, column in (pair for pair in product(range(6), repeat=2) if pair[1] <= pair[0]):
        axes = figure.add_subplot(6, 6, 6 * row + column + 1, xlim=bounds[column])
        for fit, colour in [("joint", plotting.MODEL_COLOUR), ("paper", plotting.DATA_COLOURS[0])]:
            draws = draws_from(evidence.results, fit)
            if row == column:
                axes.stairs(
                    *np.histogram(draws[:, row], 30, tuple(bounds[row]), density=True), color=colour
                )
                continue
            counts, *edges = np.histogram2d(
                draws[:, column], draws[:, row], 16, bounds[[column, row]]
            )
            counts = gaussian_filter(counts, 0.8)
            falling = np.sort(counts, axis=None)[::-1]
            levels = np.unique(
                falling[np.searchsorted(np.cumsum(falling), [0.95 * len(draws), 0.68 * len(draws)])]
            )
            axes.contour(
                *((edge[1:] + edge[:-1]) / 2 for edge in edges),
                counts.T,
                levels,
                colors=colour,
                linewidths=1,
            )
        if row != column:
            axes.plot(PAPER_BEST_FIT[column], PAPER_BEST_FIT[row], "kx", clip_on=False)
            axes.set_ylim(*bounds[row])
        axes.set_xlabel(PARAMETERS[column]) if row == 5 else axes.set_xticks([])
        axes.set_ylabel(PARAMETERS[row]) if column == 0 and row else axes.set_yticks([])
    return figure


def _systems(evidence: Evidence) -> Figure:
    figure, panels = plotting.panels(6, 3, height=2.4)
    for i, (axes, bounds) in enumerate(
        zip(panels, evidence.settings.prior.bounds().T, strict=True)
    ):
        for fit in (fit for fit in evidence.settings.fits if fit != "paper"):
            heights, edges = np.histogram(
                draws_from(evidence.results, fit)[:, i], 25, tuple(bounds), density=True
            )
            axes.stairs(heights, edges, label=fit, linewidth=2.5 if fit == "joint" else 1)
        axes.set(xlabel=PARAMETERS[i], yticks=[])
    panels[1].legend()
    return figure


def _traces(results: Results) -> Figure:
    figure, panels = plotting.panels(6, 3, height=2.2)
    for i, axes in enumerate(panels):
        axes.plot(fit_from(results, "joint").arrays["draws"][:4, :, i].T, linewidth=0.4)
        axes.set(ylabel=PARAMETERS[i], xlabel="draw")
    return figure


def _emulator(results: Results) -> Figure:
    figure, panels = plotting.panels(3, 3)
    for system, axes in zip(SYSTEMS, panels, strict=True):
        emulated, true = emulated_and_true(results, system)
        axes.plot(
            true.ravel(), (emulated - true).ravel(), ",", color=plotting.DATA_COLOURS[0], alpha=0.5
        )
        axes.set(title=system, xlabel="R_AA from the Schroedinger equation", ylabel="CNN - truth")
    return figure


def _closure(results: Results) -> Figure:
    figure, (ranks, *panels) = plotting.panels(3, 3)
    ranks.hist(
        results[CLOSURE].arrays["ranks"].ravel(),
        10,
        range=(0, 1),
        density=True,
        color=plotting.DATA_COLOURS[0],
    )
    ranks.axhline(1, color="k", linestyle=":")
    ranks.set(title="all six parameters", xlabel="posterior quantile of the truth")
    _draw_potentials(
        panels, {"recovered": results[CLOSURE].arrays["paper_draws"]}, PAPER_MOCK, "truth"
    )
    panels[0].legend()
    return figure
