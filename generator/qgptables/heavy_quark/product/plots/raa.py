"""The report's pages on R_AA."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
from matplotlib.figure import Figure

from qgptables.heavy_quark.forward.collision import glauber
from qgptables.heavy_quark.forward.observables import UPSILONS, ByNode
from qgptables.heavy_quark.forward.suppression import of_variant
from qgptables.heavy_quark.inference.design import to_scaled
from qgptables.heavy_quark.product import results
from qgptables.heavy_quark.product.bands import predicted_system, quantiles_by_state, raa_curves
from qgptables.heavy_quark.product.data_checks import fitted_sets
from qgptables.heavy_quark.product.plots.drawing import BANDS, draw_bands
from qgptables.heavy_quark.product.plots.labels import LABELS, RAA, state_label, system_label
from qgptables.heavy_quark.product.settings import PAPER
from qgptables.pipeline.product import Built, Plot
from qgptables.pipeline.report import plotting
from qgptables.store.result import Results

_STATE_COLOURS = {state: f"C{index}" for index, state in enumerate(UPSILONS)}
_EVERY_NTH_DRAW = 10


def raa_plots(built: Built) -> Iterator[Plot]:
    measured = built.settings.measured_systems
    joint = partial(results.predictive_from, built.results)
    yield Plot(
        name="raa",
        title="Upsilon suppression against data",
        caption=f"The joint posterior through the Schroedinger equation. {BANDS} "
        "Error bars leave out global errors.",
        figure=_raa(built, measured, joint),
    )
    if predicted := [name for name in built.settings.systems if name not in measured]:
        yield Plot(
            name="raa_predictions",
            title="Predictions",
            caption=f"The same for the systems of which no data were fitted. {BANDS}",
            figure=_raa(built, predicted, joint),
        )
    yield Plot(
        name="raa_paper",
        title="The fit with the paper's assumptions",
        caption=f"Its posterior through the emulators. {BANDS}",
        figure=_raa(built, measured, partial(_of_paper_fit, built.results)),
    )


def _of_paper_fit(stored: Results, system: str) -> ByNode:
    emulator = results.emulator_from(stored, system)
    draws = results.pooled_draws_from(stored, PAPER)[::_EVERY_NTH_DRAW]
    assumptions = results.assumptions_of(stored, PAPER)
    return of_variant(emulator(to_scaled(draws, emulator.ranges)), assumptions.variant)


def _raa(built: Built, names: Sequence[str], draws_of: Callable[[str], ByNode]) -> Figure:
    """One column for each system: against N_part above, and against pT below."""
    sets = fitted_sets(built) or []
    figure, panels = plotting.panels(2 * len(names), len(names))
    for column, name in enumerate(names):
        system, nodes = predicted_system(built.results, name)
        n_part = np.linspace(3, glauber.participants(system, b_fm=0), 80)
        pt_gev = np.linspace(0, system.acceptance.pt_max_gev, 30)
        curves = raa_curves(draws_of(name), system, nodes, n_part, pt_gev)
        upper, lower = panels[column :: len(names)]
        for axes, x, axis in [(upper, n_part, "n_part"), (lower, pt_gev, "pt")]:
            for state, quantiles in zip(UPSILONS, quantiles_by_state(curves[axis]), strict=True):
                draw_bands(axes, x, quantiles, _STATE_COLOURS[state], state_label(state))
            axes.set(title=system_label(name), xlabel=LABELS[axis], ylabel=RAA, ylim=(0, 1.3))
        for data in (data for data in sets if data.system == name):
            axes = lower if data.axis == "pt" else upper
            colour = _STATE_COLOURS[data.state]
            x = data.centres(system)
            axes.errorbar(x, data.raa, data.error, fmt="o", markersize=3, color=colour)
    panels[0].legend()
    return figure
