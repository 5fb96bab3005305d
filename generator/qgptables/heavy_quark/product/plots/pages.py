"""The report's pages on the heavy-quark potential."""

from collections.abc import Iterator, Sequence
from itertools import combinations_with_replacement

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import gaussian_filter

from qgptables.core.arrays import Array
from qgptables.heavy_quark.data import catalogue
from qgptables.heavy_quark.forward.quarkonium.potential import (
    PAPER_BEST_FIT,
    PAPER_MOCK,
    PARAMETERS,
    Potential,
)
from qgptables.heavy_quark.product.bands import COMPARISON_T_GEV, PotentialDraws
from qgptables.heavy_quark.product.checks import emulated_and_true
from qgptables.heavy_quark.product.plots.drawing import BANDS, colours_of, draw_bands
from qgptables.heavy_quark.product.plots.labels import (
    IMAGINARY_PART,
    LABELS,
    RAA,
    RADIUS,
    REAL_PART,
    fit_label,
    system_label,
)
from qgptables.heavy_quark.product.plots.physics import physics_plots
from qgptables.heavy_quark.product.plots.raa import raa_plots
from qgptables.heavy_quark.product.results import (
    closure_from,
    draws_from,
    extras_from,
    prior_of,
)
from qgptables.heavy_quark.product.schemas import EXTRAS
from qgptables.heavy_quark.product.settings import FITS_TO_ALL, JOINT
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.store.result import Results

_RADII_FM = np.linspace(0.08, 1.3, 50)
_CONTOUR_SHARES = (0.95, 0.68)
_PUBLISHED = "the paper's best fit"
_DENSITY = "probability density"
_TRACED_CHAINS = 4
_COLUMNS = 3


def plots(built: Built) -> Iterator[Plot]:
    yield from raa_plots(built)
    yield from physics_plots(built)
    yield Plot(
        name="potential",
        title="The potential",
        caption=f"At T = {COMPARISON_T_GEV} GeV. {BANDS} "
        "The T-matrix curve is a model fitted to HotQCD data, not lattice points.",
        figure=_potentials(built),
    )
    yield Plot(
        name="corner",
        title="The posterior",
        caption="Contours hold 68% and 95%, and the diagonal has the marginal posteriors.",
        figure=_corner(built.results),
    )
    yield Plot(
        name="systems",
        title="Each collision system on its own",
        caption="Marginal posteriors, across the prior.",
        figure=_marginals(built.results, [JOINT, *built.settings.measured_systems]),
    )
    yield Plot(
        name="nuisances",
        title="What the joint fit finds beside the potential",
        caption="Marginal posteriors. Shifts are in units of their errors, so their prior is a "
        "unit Gaussian.",
        figure=_extras(built.results),
    )
    yield Plot(
        name="traces",
        title="Traces of the joint fit",
        caption="Four of the chains.",
        figure=_traces(built.results),
    )
    yield Plot(
        name="emulator",
        title="Emulator against truth",
        caption="Potentials that no emulator was trained on.",
        figure=_emulator_errors(built.results, built.settings.emulated_systems),
    )
    yield Plot(
        name="closure",
        title="Closure tests",
        caption="Left: where the truth falls in the posteriors of noisy mock data; flat is right. "
        "Others: the paper's mock.",
        figure=_closure(built.results),
    )


def _draw_potential(panels: Sequence[Axes], draws: PotentialDraws, colour: str, label: str) -> None:
    for axes, quantiles in zip(panels, draws.bands(COMPARISON_T_GEV, _RADII_FM), strict=True):
        draw_bands(axes, _RADII_FM, quantiles, colour, label)


def _draw_reference(panels: Sequence[Axes], reference: Potential, label: str) -> None:
    curves = reference(COMPARISON_T_GEV, _RADII_FM)
    for axes, curve, part in zip(panels, curves, (REAL_PART, IMAGINARY_PART), strict=True):
        axes.plot(_RADII_FM, curve, "k--", label=label)
        axes.set(title=f"$T$ = {COMPARISON_T_GEV:g} GeV", xlabel=RADIUS, ylabel=part)


def _potentials(built: Built) -> Figure:
    figure, panels = plotting.panels(2, 2, height=4.2)
    real_panel = panels[0]
    colours = colours_of(built.results, FITS_TO_ALL)
    draws = {fit: PotentialDraws.of_fit(built.results, fit) for fit in colours}
    for fit, colour in colours.items():
        _draw_potential(panels, draws[fit], colour, fit_label(fit))
    _draw_reference(panels, PAPER_BEST_FIT, _PUBLISHED)
    real_panel.plot(_RADII_FM, draws[JOINT].vacuum(_RADII_FM), "k:", label="vacuum")
    if path := built.files.get(catalogue.T_MATRIX):
        r_fm, real_gev = catalogue.read_t_matrix(path)
        shown = (r_fm >= _RADII_FM[0]) & (r_fm <= _RADII_FM[-1])
        label = f"T-matrix model at {catalogue.T_MATRIX_GEV} GeV, arXiv:2310.18864"
        real_panel.plot(r_fm[shown], real_gev[shown], color=plotting.DATA_COLOURS[1], label=label)
    plotting.legend_above(figure)
    return figure


def _by_parameter(results: Results, fit: str) -> dict[str, Array]:
    """Return each parameter's draws, (chain, draw)."""
    return dict(zip(PARAMETERS, np.moveaxis(draws_from(results, fit), -1, 0), strict=True))


def _corner(results: Results) -> Figure:
    figure = Figure((13, 11))
    figure.subplots_adjust(left=0.06, bottom=0.05, right=0.98, top=0.98, wspace=0.22, hspace=0.15)
    grid = figure.add_gridspec(len(PARAMETERS), len(PARAMETERS))
    prior = dict(prior_of(results, JOINT))
    colours = colours_of(results, FITS_TO_ALL)
    draws = {fit: _by_parameter(results, fit) for fit in colours}
    for (column, x), (row, y) in combinations_with_replacement(enumerate(PARAMETERS), 2):
        axes = figure.add_subplot(grid[row, column], xlim=prior[x])
        if x == y:
            for fit, colour in colours.items():
                heights, edges = np.histogram(draws[fit][x], 30, prior[x], density=True)
                axes.stairs(heights, edges, color=colour, label=fit_label(fit))
        else:
            for fit, colour in colours.items():
                _draw_contours(axes, draws[fit][x], draws[fit][y], colour)
            published = getattr(PAPER_BEST_FIT, x), getattr(PAPER_BEST_FIT, y)
            axes.plot(*published, "kx", clip_on=False, label=_PUBLISHED)
            axes.set_ylim(*prior[y])
        if y == PARAMETERS[-1]:
            axes.set_xlabel(LABELS[x])
            axes.locator_params("x", nbins=3)
        else:
            axes.set_xticks([])
        if column == 0 and x != y:
            axes.set_ylabel(LABELS[y])
        else:
            axes.set_yticks([])
    legend = plotting.legend_entries(figure.axes)
    figure.legend(legend.values(), legend, loc="upper right", fontsize="large")
    return figure


def _draw_contours(axes: Axes, x: Array, y: Array, colour: str) -> None:
    """The bins span the draws. Bins across the prior would smear a narrow posterior."""
    counts, x_edges, y_edges = np.histogram2d(x.ravel(), y.ravel(), bins=16)
    smooth = gaussian_filter(counts, sigma=0.8)
    falling = np.sort(smooth, axis=None)[::-1]
    enclosed = np.multiply(_CONTOUR_SHARES, x.size)
    levels = np.unique(falling[np.searchsorted(np.cumsum(falling), enclosed)])
    # A rim of zeros closes the contours that end at a face of the prior.
    x_nodes, y_nodes = (
        np.r_[edges[0], (edges[1:] + edges[:-1]) / 2, edges[-1]] for edges in (x_edges, y_edges)
    )
    axes.contour(x_nodes, y_nodes, np.pad(smooth, 1).T, levels, colors=colour, linewidths=1)


def _marginals(results: Results, fits: Sequence[str]) -> Figure:
    figure, panels = plotting.panels(len(PARAMETERS), _COLUMNS, height=2.4)
    for fit in fits:
        prior = dict(prior_of(results, fit))
        for axes, (name, draws) in zip(panels, _by_parameter(results, fit).items(), strict=True):
            heights, edges = np.histogram(draws, 25, prior[name], density=True)
            axes.stairs(heights, edges, label=fit_label(fit), linewidth=2.5 if fit == JOINT else 1)
            axes.set(xlabel=LABELS[name], ylabel=_DENSITY, yticks=[])
    plotting.legend_above(figure)
    return figure


def _extras(results: Results) -> Figure:
    extras = extras_from(results, JOINT)
    figure, panels = plotting.panels(len(EXTRAS), len(EXTRAS), height=2.4)
    for axes, name in zip(panels, EXTRAS, strict=True):
        axes.hist(np.ravel(extras.get(name, [])), 30, histtype="step", color=plotting.MODEL_COLOUR)
        axes.set(xlabel=LABELS[name], ylabel=_DENSITY, yticks=[])
    return figure


def _traces(results: Results) -> Figure:
    figure, panels = plotting.panels(len(PARAMETERS), _COLUMNS, height=2.2)
    for axes, (name, draws) in zip(panels, _by_parameter(results, JOINT).items(), strict=True):
        axes.plot(draws[:_TRACED_CHAINS].T, linewidth=0.4)
        axes.set(ylabel=LABELS[name], xlabel="draw")
    return figure


def _emulator_errors(results: Results, systems: Sequence[str]) -> Figure:
    figure, panels = plotting.panels(len(systems), _COLUMNS)
    for system, axes in zip(systems, panels, strict=True):
        emulated, true = emulated_and_true(results, system)
        errors = emulated - true
        axes.plot(true.ravel(), errors.ravel(), ",", color=plotting.DATA_COLOURS[0], alpha=0.5)
        axes.set(title=system_label(system), xlabel=f"{RAA} from the Schroedinger equation")
        axes.set_ylabel(f"the emulator's error in {RAA}")
    return figure


def _closure(results: Results) -> Figure:
    figure, (rank_panel, *panels) = plotting.panels(3, _COLUMNS)
    ranks = closure_from(results).ranks.ravel()
    rank_panel.hist(ranks, bins=10, range=(0, 1), density=True, color=plotting.DATA_COLOURS[0])
    rank_panel.axhline(1, color="k", linestyle=":")
    rank_panel.set(title="all six parameters", xlabel="posterior quantile of the truth")
    rank_panel.set_ylabel(_DENSITY)

    draws = PotentialDraws.of_paper_mock(results)
    _draw_potential(panels, draws, plotting.MODEL_COLOUR, "recovered")
    _draw_reference(panels, PAPER_MOCK.with_vacuum(draws.vacuum), "truth")
    panels[0].plot(_RADII_FM, draws.vacuum(_RADII_FM), "k:", label="vacuum")
    panels[0].legend()
    return figure
